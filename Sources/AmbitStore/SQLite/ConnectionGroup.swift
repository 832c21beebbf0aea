import Foundation

/// Connections that all see one state of the store, so that the threads of one query can read it side by side.
final class ConnectionGroup: @unchecked Sendable {  // `condition` guards all mutable state.
    private let condition = NSCondition()
    private var idle: [Connection]
    private var makeSecond: (() -> Connection?)?

    /// `second` is called at most once, when two threads first want a connection together. It returns nil if it cannot
    /// provide one that sees the same state.
    init(_ connection: Connection, second: (() -> Connection?)? = nil) { (idle, makeSecond) = ([connection], second) }

    /// Waits for a connection that no other thread is using. `body` must not ask for another.
    func use<Output>(_ body: (Connection) throws -> Output) rethrows -> Output {
        let second = condition.withLock { idle.isEmpty ? makeSecond.take() : nil }
        let connection =
            second?()
            ?? condition.withLock {
                while idle.isEmpty { condition.wait() }
                return idle.removeFirst()
            }
        defer {
            condition.withLock {
                idle.insert(connection, at: 0)
                condition.signal()
            }
        }
        return try body(connection)
    }

    /// Returns all its connections to the caller. No thread may still be using one.
    func finish() -> [Connection] {
        condition.withLock {
            defer { (idle, makeSecond) = ([], nil) }
            return idle
        }
    }
}
