import Foundation

/// Hears of every commit to a store, whoever made it.
///
/// SQLite's `data_version` moves when another connection commits, so the monitor has one of its own. This process's
/// writer polls it straight after each commit. For other writers a timer does, and only while someone is listening.
final class ChangeMonitor: @unchecked Sendable {  // `lock` guards all mutable state, and the connection.
    private static let interval = DispatchTimeInterval.milliseconds(25)

    private let lock = NSLock()
    private let queue = DispatchQueue(label: "Ambit.monitor", qos: .userInitiated)
    private let connection: Connection
    private var version: Int64?
    private var listeners: [UUID: @Sendable () -> Void] = [:]
    private var timer: (any DispatchSourceTimer)?
    /// Hears of changes like a listener, but does not keep the timer running.
    private var passiveListener: (@Sendable () -> Void)?

    init(path: String, options: Store.Options) throws {
        connection = try StoreFile.connect(path: path, writes: false, busyTimeout: options.busyTimeout)
        version = try connection.integer("PRAGMA data_version")
        // A poll that finds the file locked, as in recovery after a crash, just tries again next time.
        connection.busyTimeout = 0
    }

    var listenerCount: Int { lock.withLock { listeners.count } }

    /// Calls `listener` after each later commit, and perhaps once for an earlier one, until the result is released.
    func listen(_ listener: @escaping @Sendable () -> Void) -> Subscription {
        let id = UUID()
        lock.withLock {
            listeners[id] = listener
            guard timer == nil else { return }
            timer = DispatchSource.makeTimerSource(queue: queue)
            timer?.schedule(deadline: .now() + Self.interval, repeating: Self.interval, leeway: .milliseconds(5))
            timer?.setEventHandler { [weak self] in self?.poll() }
            timer?.resume()
        }
        return Subscription { [self] in
            lock.withLock {
                listeners[id] = nil
                if listeners.isEmpty { timer.take()?.cancel() }
            }
        }
    }

    func listenPassively(_ listener: @escaping @Sendable () -> Void) { lock.withLock { passiveListener = listener } }

    func poll() {
        let due: [@Sendable () -> Void] = lock.withLock {
            guard let latest = try? connection.integer("PRAGMA data_version"), latest != version else { return [] }
            version = latest
            return listeners.values + [passiveListener].compactMap { $0 }
        }
        for listener in due { listener() }
    }
}

/// Keeps a listener attached for as long as it is held.
package final class Subscription: Sendable {
    private let end: @Sendable () -> Void

    init(end: @escaping @Sendable () -> Void) { self.end = end }

    deinit { end() }
}

extension Store {
    /// Calls `listener`, on any thread, after each commit by any writer. It must return quickly.
    package func onChange(_ listener: @escaping @Sendable () -> Void) -> Subscription { monitor.listen(listener) }

    /// How many live queries and event streams are attached.
    package var listenerCount: Int { monitor.listenerCount }
}
