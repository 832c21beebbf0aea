import AmbitStore
import AmbitSupport
import Foundation

/// Server-sent events that say "changed" after each commit. A burst of commits gives a slow client one event.
final class EventStream: ResponseStream, @unchecked Sendable {  // `condition` guards all mutable state.
    /// Writing something now and then is the only way to learn that a client has gone.
    private static let heartbeat = 5.0

    private let condition = NSCondition()
    private var subscription: Subscription?
    private var greeting: String? = "retry: 1000\n\n"
    private var hasChanged = false
    private var isClosed = false

    init(following store: Store) {
        subscription = store.onChange { [weak self] in self?.update { $0.hasChanged = true } }
    }

    /// Waits for the next few bytes to send, or gives nil once the stream is closed.
    func next() -> [UInt8]? {
        condition.withLock {
            if let greeting = greeting.take() { return Array(greeting.utf8) }
            let deadline = Date(timeIntervalSinceNow: Self.heartbeat)
            while !hasChanged, !isClosed, condition.wait(until: deadline) {}
            defer { hasChanged = false }
            return isClosed ? nil : Array((hasChanged ? "data: changed\n\n" : ":\n\n").utf8)
        }
    }

    func close() { update { $0.isClosed = true } }

    private func update(_ change: (EventStream) -> Void) {
        condition.withLock {
            change(self)
            condition.broadcast()
        }
    }
}
