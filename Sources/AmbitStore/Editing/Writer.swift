import AmbitSupport
import Foundation

/// The writing side of a store. It connects at the first write, so a store that is only read may be read-only.
final class Writer: @unchecked Sendable {  // `lock` guards all mutable state, and the connection.
    /// Edits queue here, so that waiting for the write lock never blocks a thread that queries need.
    let queue = DispatchQueue(label: "Ambit.writer", qos: .userInitiated)

    private let lock = NSLock()
    private let path: String
    private let options: StoreConfiguration
    private let monitor: ChangeMonitor
    private let history: UndoHistory
    private let migrations: MigrationList
    private var connected: (connection: Connection, layers: SchemaEditor)?
    /// How many erasures the store had had at the latest edit.
    private var erasureCount: Int64?

    init(
        path: String, options: StoreConfiguration, monitor: ChangeMonitor, history: UndoHistory,
        migrations: MigrationList
    ) {
        (self.path, self.options, self.monitor, self.history) = (path, options, monitor, history)
        self.migrations = migrations
    }

    /// Runs `body` in a transaction that is on disk when this returns, or leaves no trace if it throws.
    ///
    /// - Parameters:
    ///   - start: When the wait for other writers began.
    ///   - body: Does the writing.
    func write<Output>(since start: Date = Date(), _ body: (Connection) throws -> Output) throws -> Output {
        try locked(since: start) { connection, _ in
            try connection.transaction(writes: true) {
                try checkVersion(connection)
                return try SavedIndex.trackingSchemaChanges(connection) { try body(connection) }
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
                try checkVersion(connection)
                try layers.refresh()
                forgetHistoryIfErased(connection)
                return try SavedIndex.trackingSchemaChanges(connection) { try body(rows) }
            }
            committed(rows.journal)
            return output
        }
    }

    /// For the statements that SQLite refuses within a transaction, such as `VACUUM`.
    func withoutTransaction(_ body: (Connection) throws -> Void) throws {
        try locked(since: Date()) { connection, _ in try body(connection) }
    }

    /// A newer Ambit or a newer app may have migrated the store since it was opened here.
    private func checkVersion(_ connection: Connection) throws {
        try StoreFile.checkFormat(connection)
        try migrations.appliedCount(connection)
    }

    /// Clears the undo history after an erasure by any process, since undoing could write erased values back.
    private func forgetHistoryIfErased(_ connection: Connection) {
        // A store that has lost its table of settings can still be edited.
        guard let count = try? connection.erasureCount(), count != erasureCount else { return }
        history.removeAll()
        erasureCount = count
    }

    private func locked<Output>(since start: Date, _ body: (Connection, SchemaEditor) throws -> Output) throws -> Output
    {
        let deadline = start.addingTimeInterval(options.busyTimeout)
        guard lock.try() || lock.lock(before: deadline) else { throw AmbitError.busy(path, after: options.busyTimeout) }
        defer { lock.unlock() }
        let (connection, layers) = try connected ?? connect()
        connected = (connection, layers)
        connection.busyTimeout = deadline.timeIntervalSinceNow
        do {
            let output = try body(connection, layers)
            monitor.poll()
            return output
        } catch {
            // A rollback rewinds `schema_version`, so the same number may later name another schema than the cached
            // one.
            try layers.refresh(afterRollback: true)
            throw (error as? AmbitError)?.kind == .busy ? AmbitError.busy(path, after: options.busyTimeout) : error
        }
    }

    private func connect() throws -> (Connection, SchemaEditor) {
        try options.requireOwner()
        let connection = try StoreFile.connect(path: path, writes: true, busyTimeout: options.busyTimeout)
        return (connection, SchemaEditor(connection, options: options))
    }
}

/// The steps that can be undone and redone. They change only while the writer is locked, so they match its commits.
package final class UndoHistory: Sendable {
    package enum Direction {
        case undo, redo
    }

    private static let stepLimit = 1000

    private let steps = Locked<[Direction: [[RowEdit]]]>([:])

    func latest(_ direction: Direction) -> [RowEdit]? { steps.withLock { $0[direction]?.last } }

    func removeAll() { steps.withLock { $0 = [:] } }

    func record(_ step: [RowEdit]) {
        guard !step.isEmpty else { return }
        steps.withLock { steps in
            steps[.redo] = nil
            steps[.undo, default: []].append(step)
            if steps[.undo]?.count ?? 0 > Self.stepLimit { steps[.undo]?.removeFirst() }
        }
    }

    func replaceLatest(_ direction: Direction, withReversal reversal: [RowEdit]) {
        steps.withLock { steps in
            if steps[direction]?.popLast() != nil {
                steps[direction == .undo ? .redo : .undo, default: []].append(reversal)
            }
        }
    }
}
