import AmbitStore
import AmbitSupport

/// Remembers a few answers until the store changes.
final class AnswerCache: Sendable {
    private let capacity: Int
    private let state = Locked((version: Int64.min, known: [AnyHashable: any Sendable]()))

    init(capacity: Int) { self.capacity = capacity }

    func answer<Answer: Sendable>(to question: some Hashable, in snapshot: StoreSnapshot, _ work: () throws -> Answer)
        rethrows -> Answer
    {
        // A slow query may still be at an earlier version, and must not displace what is known of the latest.
        let earlier = state.withLock { state in
            if snapshot.version > state.version { state = (snapshot.version, [:]) }
            if state.known.count > capacity { state.known = [:] }
            return snapshot.version == state.version ? state.known[question] as? Answer : nil
        }
        if let earlier { return earlier }
        let answer = try work()
        state.withLock { if $0.version == snapshot.version { $0.known[question] = answer } }
        return answer
    }
}
