import AmbitStore
import AmbitSupport
import Foundation

/// A body that is sent as it is made.
protocol ResponseStream: AnyObject, Sendable {
    /// Waits for the next bytes. Nil ends the body, and an error breaks it off.
    func next() throws -> [UInt8]?
    /// Ends it early, as when the client has gone or the server is stopping.
    func close()
    /// Returns once a closed stream has stopped its work and cleared up.
    func waitUntilStopped()
}

extension ResponseStream {
    func waitUntilStopped() {}
}

/// The bytes that long work writes on a thread of its own. A slow client holds the work up, and one that has gone
/// cancels it.
final class WorkStream: ResponseStream, @unchecked Sendable {  // `condition` guards all mutable state.
    private let condition = NSCondition()
    private var pending: [UInt8] = []
    private var outcome: Result<Void, any Error>?
    private var isClosed = false
    /// The thread takes the closure out of here, so that what it captures, such as an uploaded file, is released before
    /// `outcome` is set.
    private var work: (@Sendable (WorkStream) throws -> Void)?
    /// What to send now and then while there is nothing else, since only a write shows that a client has gone.
    private let heartbeat: [UInt8]?

    init(heartbeat: [UInt8]? = nil, work: @escaping @Sendable (WorkStream) throws -> Void) {
        (self.heartbeat, self.work) = (heartbeat, work)
        let thread = Thread { [self] in
            let result = Result<Void, any Error> { try condition.withLock { self.work.take() }?(self) }
            update { outcome = result }
        }
        thread.stackSize = 4 << 20
        thread.start()
    }

    var isCancelled: Bool { condition.withLock { isClosed } }

    func send(_ bytes: [UInt8]) throws {
        try condition.withLock {
            while !isClosed, pending.count > 1 << 18 { condition.wait() }
            guard !isClosed else { throw CancellationError() }
            pending += bytes
            condition.broadcast()
        }
    }

    func next() throws -> [UInt8]? {
        try condition.withLock {
            while pending.isEmpty, outcome == nil, !isClosed {
                if !condition.wait(until: Date(timeIntervalSinceNow: 0.2)), let heartbeat { return heartbeat }
            }
            guard !isClosed else { throw CancellationError() }
            guard !pending.isEmpty else { return try outcome?.map { nil }.get() }
            defer { condition.broadcast() }
            defer { pending = [] }
            return pending
        }
    }

    func close() { update { isClosed = true } }

    func waitUntilStopped() { condition.withLock { while outcome == nil { condition.wait() } } }

    private func update(_ change: () -> Void) {
        condition.withLock {
            change()
            condition.broadcast()
        }
    }
}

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

/// The streams that are open, so that a server which is stopping can end them.
final class OpenStreams: Sendable {
    private struct Entry {
        weak var stream: (any ResponseStream)?
    }

    private let state = Locked((entries: [Entry](), isClosed: false))

    func add(_ stream: any ResponseStream) {
        state.withLock { state in
            if state.isClosed { stream.close() }
            state.entries = state.entries.filter { $0.stream != nil } + [Entry(stream: stream)]
        }
    }

    func closeAll() {
        state.withLock { state in
            state.isClosed = true
            for entry in state.entries { entry.stream?.close() }
        }
    }

    func waitForAll() { for entry in state.value.entries { entry.stream?.waitUntilStopped() } }
}
