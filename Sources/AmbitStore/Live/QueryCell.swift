import Foundation

/// The query of a live view, which any thread may change.
final class QueryCell<Row: Sendable>: @unchecked Sendable {  // `lock` guards all mutable state.
    private let lock = NSLock()
    private var value: Query<Row>
    private var changeCount = 0
    private var listeners: [UUID: @Sendable () -> Void] = [:]

    init(_ query: Query<Row>) { value = query }

    /// The query, and a number that tells it from every earlier one, even one that was equal.
    var current: (query: Query<Row>, revision: Int) { lock.withLock { (value, changeCount) } }

    func set(_ query: Query<Row>) {
        let due: [@Sendable () -> Void] = lock.withLock {
            guard query != value else { return [] }
            (value, changeCount) = (query, changeCount + 1)
            return Array(listeners.values)
        }
        for listener in due { listener() }
    }

    func listen(_ listener: @escaping @Sendable () -> Void) -> Subscription {
        let id = UUID()
        lock.withLock { listeners[id] = listener }
        return Subscription { [self] in lock.withLock { listeners[id] = nil } }
    }
}
