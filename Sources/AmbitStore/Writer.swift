import Foundation

/// The writing side of a store. It connects at the first write, so a store that is only read may be read-only.
final class Writer: @unchecked Sendable {  // `lock` guards all mutable state, and the connection.
    /// Where edits wait their turn, so that waiting never takes a thread from the frames.
    let queue = DispatchQueue(label: "Ambit.writer", qos: .userInitiated)

    private let lock = NSLock()
    private let path: String
    private let options: Store.Options
    private let monitor: ChangeMonitor
    private let history: UndoHistory
    private var link: (connection: Connection, layers: SchemaEditor)?
    /// How many erasures the store had had at the latest edit.
    private var erasureCount: Int64?

    init(path: String, options: Store.Options, monitor: ChangeMonitor, history: UndoHistory) {
        (self.path, self.options, self.monitor, self.history) = (path, options, monitor, history)
    }

    /// Runs `body` in a transaction that is on disk when this returns, or leaves no trace if it throws.
    ///
    /// - Parameters:
    ///   - start: When the wait for other writers began.
    ///   - body: Does the writing.
    func write<Output>(since start: Date = Date(), _ body: (Connection) throws -> Output) throws -> Output {
        try locked(since: start) { connection, _ in
            try connection.transaction(writes: true) {
                try StoreFile.checkFormat(connection)
                return try SavedIndex.vouching(connection) { try body(connection) }
            }
        }
    }

    /// Like ``write(since:_:)``, for edits to rows. `committed` gets their journal before any other write can start.
    func edit<Output>(since start: Date, _ body: (RowWriter) throws -> Output, committed: ([RowEdit]) -> Void) throws
        -> Output
    {
        try locked(since: start) { connection, layers in
            let rows = RowWriter(connection, layers: layers)
            let output = try connection.transaction(writes: true) {
                try StoreFile.checkFormat(connection)
                try layers.refresh()
                forgetHistoryIfErased(connection)
                return try SavedIndex.vouching(connection) { try body(rows) }
            }
            committed(rows.journal)
            return output
        }
    }

    /// For the statements that SQLite refuses within a transaction, such as `VACUUM`.
    func withoutTransaction(_ body: (Connection) throws -> Void) throws {
        try locked(since: Date()) { connection, _ in try body(connection) }
    }

    /// The steps to undo hold old values, and would write back those that another process has erased.
    private func forgetHistoryIfErased(_ connection: Connection) {
        // A store that has lost its table of settings can still be edited.
        guard let count = try? ErasurePlan.count(on: connection), count != erasureCount else { return }
        history.removeAll()
        erasureCount = count
    }

    private func locked<Output>(since start: Date, _ body: (Connection, SchemaEditor) throws -> Output) throws -> Output
    {
        let deadline = start.addingTimeInterval(options.busyTimeout)
        guard lock.try() || lock.lock(before: deadline) else { throw AmbitError.busy(path, after: options.busyTimeout) }
        defer { lock.unlock() }
        let (connection, layers) = try link ?? connect()
        link = (connection, layers)
        connection.busyTimeout = deadline.timeIntervalSinceNow
        do {
            let output = try body(connection, layers)
            monitor.poll()
            return output
        } catch {
            // The schema's version can come round again after a rollback, so it no longer proves anything.
            try layers.refresh(afterRollback: true)
            throw (error as? AmbitError)?.kind == .busy ? AmbitError.busy(path, after: options.busyTimeout) : error
        }
    }

    private func connect() throws -> (Connection, SchemaEditor) {
        let connection = try StoreFile.connect(path: path, writes: true, busyTimeout: options.busyTimeout)
        return (connection, SchemaEditor(connection, options: options))
    }
}

extension AmbitError {
    static func busy(_ path: String, after seconds: Double) -> AmbitError {
        AmbitError(
            .busy, about: path,
            "\(path) is busy: another writer still held it after \(seconds.spelled) s. Nothing was changed.")
    }

    static func readOnly(_ path: String) -> AmbitError {
        AmbitError(
            .storage, about: path,
            "\(path) cannot be written: the file or its folder is read-only. Nothing was changed.")
    }
}
