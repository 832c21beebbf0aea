import AmbitStore
import AmbitSupport

/// Caches a few results until the store changes.
final class ResultCache: Sendable {
    private let capacity: Int
    private let state = Locked((version: Int64.min, known: [AnyHashable: any Sendable]()))

    init(capacity: Int) { self.capacity = capacity }

    func value<Value: Sendable>(for key: some Hashable, in snapshot: StoreSnapshot, _ compute: () throws -> Value)
        rethrows -> Value
    {
        // A slow query may still be at an earlier version, and must not displace the results of the latest.
        let earlier = state.withLock { state in
            if snapshot.version > state.version { state = (snapshot.version, [:]) }
            if state.known.count > capacity { state.known = [:] }
            return snapshot.version == state.version ? state.known[key] as? Value : nil
        }
        if let earlier { return earlier }
        let value = try compute()
        state.withLock { if $0.version == snapshot.version { $0.known[key] = value } }
        return value
    }
}
