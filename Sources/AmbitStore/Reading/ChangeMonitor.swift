import AmbitSupport
import Foundation

/// Hears of every commit to a store, whoever made it.
///
/// SQLite's `data_version` moves when another connection commits, so the monitor has one of its own. This process's
/// writer polls it straight after each commit. For other writers a thread does, and only while someone is listening.
final class ChangeMonitor: @unchecked Sendable {  // `lock` guards all mutable state, and the connection.
    private static let interval = 0.02

    private let lock = NSLock()

    private var connection: Connection
    private var version: Int64?
    let listeners = Listeners()
    private var isPolling = false
    /// Hears of changes like a listener, but does not keep the thread running.
    private var passiveListener: (@Sendable () -> Void)?

    init(path: String, options: Store.Options) throws {
        connection = try StoreFile.connect(path: path, writes: false, busyTimeout: options.busyTimeout)
        version = try connection.integer("PRAGMA data_version")
        // A poll that finds the file locked, as in recovery after a crash, just tries again next time.
        connection.busyTimeout = 0
    }

    /// Calls `listener` after each later commit, and perhaps once for an earlier one, until the result is released.
    func listen(_ listener: @escaping @Sendable () -> Void) -> Subscription {
        let subscription = listeners.add(listener)
        lock.withLock {
            guard !isPolling else { return }
            isPolling = true
            // A sleeping thread wakes once per poll, where a dispatch timer wakes two.
            Thread.detachNewThread { [weak self] in
                repeat { Thread.sleep(forTimeInterval: Self.interval) } while self?.pollForListeners() == true
            }
        }
        return subscription
    }

    /// Returns whether anyone is still listening.
    private func pollForListeners() -> Bool {
        poll()
        return lock.withLock {
            isPolling = listeners.count > 0
            return isPolling
        }
    }

    func listenPassively(_ listener: @escaping @Sendable () -> Void) { lock.withLock { passiveListener = listener } }

    func poll() {
        let isNew = lock.withLock {
            if connection.isOutdated,
                let new = try? StoreFile.connect(path: connection.path, writes: false, busyTimeout: 0)
            {
                (connection, version) = (new, nil)
            }
            guard let latest = try? connection.integer("PRAGMA data_version"), latest != version else { return false }
            version = latest
            return true
        }
        guard isNew else { return }
        listeners.notify()
        lock.withLock { passiveListener }?()
    }
}
