import AmbitSupport
import Foundation

/// Notifies listeners of every commit to a store, by any connection or process.
///
/// SQLite's `data_version` moves when another connection commits, so the monitor has one of its own. This process's
/// writer polls it straight after each commit. For other writers a thread does, and only while someone is listening.
final class ChangeMonitor: Sendable {
    private static let interval = 0.02

    let listeners = Listeners()
    private let polled: Locked<(connection: Connection, version: Int64?)>
    private let isPolling = Locked(false)
    /// Is notified like a listener, but does not keep the polling thread running.
    let passiveListener = Locked<(@Sendable () -> Void)?>(nil)
    private let options: StoreConfiguration

    init(path: String, options: StoreConfiguration) throws {
        self.options = options
        let connection = try options.connectForPolling(path: path, busyTimeout: options.busyTimeout)
        polled = Locked((connection, try connection.integer("PRAGMA data_version")))
        // A poll that finds the file locked, as in recovery after a crash, just tries again next time.
        connection.busyTimeout = 0
    }

    /// Calls `listener` after each later commit, and perhaps once for an earlier one, until the result is released.
    func listen(_ listener: @escaping @Sendable () -> Void) -> Subscription {
        let subscription = listeners.add(listener)
        isPolling.withLock { isPolling in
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
        withAutoreleasePool(poll)
        return isPolling.withLock {
            $0 = listeners.count > 0
            return $0
        }
    }

    func poll() {
        let isNew = polled.withLock { polled in
            if polled.connection.isOutdated,
                let new = try? options.connectForPolling(path: polled.connection.path, busyTimeout: 0)
            {
                polled = (new, nil)
            }
            let before = polled.version
            polled.version = (try? polled.connection.integer("PRAGMA data_version")) ?? before
            return polled.version != before
        }
        guard isNew else { return }
        listeners.notify()
        passiveListener.value?()
    }
}
