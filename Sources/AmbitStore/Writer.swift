import Foundation

/// The writing side of a store. It connects at the first write, so a store that is only read may be read-only.
final class Writer: @unchecked Sendable {  // `lock` guards all mutable state, and the connection.
    private let lock = NSLock()
    private let path: String
    private let options: Store.Options
    private var connection: Connection?

    init(path: String, options: Store.Options) { (self.path, self.options) = (path, options) }

    /// Runs `body` in a transaction that is on disk when this returns, or leaves no trace if it throws.
    ///
    /// - Parameter timeout: How long to wait for another writer, if not the store's own setting.
    func write<Output>(timeout: Double? = nil, _ body: (Connection) throws -> Output) throws -> Output {
        let timeout = timeout ?? options.busyTimeout
        guard lock.lock(before: Date(timeIntervalSinceNow: timeout)) else {
            throw AmbitError.busy(path, after: timeout)
        }
        defer { lock.unlock() }
        let connection = try connection ?? StoreFile.connect(path: path, writes: true, busyTimeout: timeout)
        self.connection = connection
        connection.busyTimeout = timeout
        return try connection.transaction(writes: true) { try body(connection) }
    }
}

extension AmbitError {
    static func busy(_ path: String, after seconds: Double) -> AmbitError {
        AmbitError(
            .busy, about: path,
            "\(path) is busy: another writer still held it after \(seconds.spelled) s. Nothing was changed.")
    }
}
