import AmbitStore
import Foundation

/// Server-sent events that say "changed" after each commit. A burst of commits gives a slow client one event.
package final class EventStream: @unchecked Sendable {  // `condition` guards all mutable state.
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

/// The streams that are open, so that a server which is stopping can end them.
final class EventStreams: @unchecked Sendable {  // `lock` guards all mutable state.
    private struct Entry {
        weak var stream: EventStream?
    }

    private let lock = NSLock()
    private var entries: [Entry] = []
    private var isClosed = false

    func add(_ stream: EventStream) {
        lock.withLock {
            if isClosed { stream.close() }
            entries = entries.filter { $0.stream != nil } + [Entry(stream: stream)]
        }
    }

    func closeAll() {
        lock.withLock {
            isClosed = true
            for entry in entries { entry.stream?.close() }
        }
    }
}
