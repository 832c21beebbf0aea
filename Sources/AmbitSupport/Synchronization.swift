import Foundation

/// A value that any thread may use, one at a time. It stands in for `Mutex`, which needs iOS 18.
@usableFromInline
package final class Locked<Value>: @unchecked Sendable {  // `lock` guards `state`.
    @usableFromInline let lock = NSLock()
    @usableFromInline @exclusivity(unchecked) var state: Value

    @inlinable
    package init(_ value: Value) { state = value }

    /// The lock is held for the whole of a change in place, such as `value.append(1)`.
    @inlinable
    package var value: Value {
        get { withLock { $0 } }
        _modify {
            lock.lock()
            defer { lock.unlock() }
            yield &state
        }
    }

    @inlinable @inline(__always)
    package func withLock<Output>(_ body: (inout Value) throws -> Output) rethrows -> Output {
        lock.lock()
        defer { lock.unlock() }
        return try body(&state)
    }

    /// For a lock that may be held for long. It stops waiting once `cancellation` is cancelled.
    package func withLock<Output>(unless cancellation: Cancellation?, _ body: (inout Value) throws -> Output) throws
        -> Output
    {
        repeat { try cancellation?.check() } while !lock.lock(before: Date(timeIntervalSinceNow: 0.005))
        defer { lock.unlock() }
        return try body(&state)
    }
}

/// Computes each key's value once. A thread waits only if another is computing the very value that it wants.
package final class Memo<Key: Hashable, Value>: @unchecked Sendable {  // `condition` guards all mutable state.
    private let condition = NSCondition()
    private var values: [Key: Value] = [:]
    private var inProgress: Set<Key> = []

    package init() {}

    /// The values that have been computed so far.
    package var known: [Key: Value] { condition.withLock { values } }

    /// If `compute` throws, nothing is kept, and the next thread that wants the value computes it.
    package func value(for key: Key, unless cancellation: Cancellation?, _ compute: () throws -> Value) throws -> Value
    {
        let found: Value? = try condition.withLock {
            while inProgress.contains(key) { try condition.wait(unless: cancellation) }
            if values[key] == nil { inProgress.insert(key) }
            return values[key]
        }
        if let found { return found }
        let result = Result(catching: compute)
        condition.withLock {
            if case .success(let value) = result { values[key] = value }
            inProgress.remove(key)
            condition.broadcast()
        }
        return try result.get()
    }
}

/// Functions to call when something has changed. Any thread may add to them or call them.
package final class Listeners: Sendable {
    private let table = Locked<[UUID: @Sendable () -> Void]>([:])

    package init() {}

    package var count: Int { table.value.count }

    /// Keeps `listener` until the result is released.
    package func add(_ listener: @escaping @Sendable () -> Void) -> Subscription {
        let id = UUID()
        table.withLock { $0[id] = listener }
        // The listener is released after the lock is, since it may own another subscription to this table.
        return Subscription { [table] in _ = table.withLock { $0.removeValue(forKey: id) } }
    }

    /// Holds no lock while they run, so a listener may come or go from within one.
    package func notify() { for listener in table.value.values { listener() } }
}

/// Keeps a listener attached for as long as it is held.
package final class Subscription: Sendable {
    private let end: @Sendable () -> Void

    fileprivate init(end: @escaping @Sendable () -> Void) { self.end = end }

    deinit { end() }
}
