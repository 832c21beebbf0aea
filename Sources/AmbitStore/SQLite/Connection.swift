import AmbitCSQLite
import AmbitSupport
import Foundation

/// One connection to SQLite. It has no lock of its own: its owner lets one thread at a time use it.
final class Connection {
    /// The path that opens a private, empty database in memory.
    static let memoryPath = ":memory:"
    private static let statementCacheLimit = 1500

    let path: String
    private let handle: OpaquePointer
    private var statements: [String: Statement] = [:]
    private var shouldStop: (() -> Bool)?
    /// The file's ``FileState/stamp`` when an immutable connection was opened. SQLite does not watch such a file for
    /// changes.
    private let stamp: [Int]?

    /// How long a statement waits for another writer, in seconds.
    var busyTimeout = 0.0 {
        didSet { sqlite3_busy_timeout(handle, Int32(max(0, min(busyTimeout, 2_000_000)) * 1000)) }
    }

    /// Opens an existing file. An `immutable` connection takes no lock and makes no side file.
    init(path: String, immutable: Bool = false, readOnly: Bool = false) throws {
        self.path = path
        stamp = immutable ? FileState(of: path).stamp : nil
        let escaped = path.addingPercentEncoding(withAllowedCharacters: .alphanumerics.union(["/", "."])) ?? path
        let flags =
            (immutable || readOnly ? SQLITE_OPEN_READONLY : SQLITE_OPEN_READWRITE) | SQLITE_OPEN_URI
            | SQLITE_OPEN_NOMUTEX
        var opened: OpaquePointer?
        let address = path == Self.memoryPath ? path : "file://\(escaped)\(immutable ? "?immutable=1" : "")"
        let code = sqlite3_open_v2(address, &opened, flags, nil)
        guard code == SQLITE_OK, let opened else {
            sqlite3_close(opened)
            throw AmbitError(.storage, about: path, "\(path) cannot be opened. Check that you may read it.")
        }
        handle = opened
        // Apple's SQLite is defensive by default. With it on everywhere, tests on Linux hold for both.
        setDefensive(true)
    }

    deinit {
        statements = [:]
        sqlite3_close_v2(handle)
    }

    var lastInsertedID: Int64 { sqlite3_last_insert_rowid(handle) }

    var errorCode: Int32 { sqlite3_errcode(handle) }

    var foundCorruption: Bool { errorCode == SQLITE_CORRUPT }

    var isNotADatabase: Bool { errorCode == SQLITE_NOTADB }

    /// Whether it is immutable and someone has written to the store, so that only a new connection sees the latest.
    var isOutdated: Bool {
        guard let stamp else { return false }
        let state = FileState(of: path)
        return state.stamp != stamp || state.hasSideChanges
    }

    /// A defensive connection silently ignores the statements that could damage a file, among them
    /// `PRAGMA journal_mode = OFF` and `PRAGMA schema_version = N`.
    func setDefensive(_ isOn: Bool) { ambit_set_defensive(handle, isOn ? 1 : 0) }

    /// Has the `-wal` and `-shm` files deleted if this is the last connection to close. Apple's SQLite would keep them.
    func disablePersistentWAL() {
        var persists: Int32 = 0
        sqlite3_file_control(handle, "main", SQLITE_FCNTL_PERSIST_WAL, &persists)
    }

    /// Runs one or more statements that take no values.
    func execute(_ sql: String) throws {
        guard sqlite3_exec(handle, sql, nil, nil, nil) == SQLITE_OK else { throw error() }
    }

    /// Switches to WAL mode, and retries while the file is busy. SQLite skips its busy handler here, because it asks
    /// for the write lock while it holds a read lock.
    func switchToWAL() throws {
        let deadline = ContinuousClock.now + .seconds(max(0, min(busyTimeout, 2_000_000)))
        while sqlite3_exec(handle, "PRAGMA journal_mode = WAL", nil, nil, nil) != SQLITE_OK {
            guard errorCode == SQLITE_BUSY, .now < deadline else { throw error() }
            sqlite3_sleep(2)
        }
    }

    /// Checkpoints and truncates the WAL. It waits for readers of earlier states to finish.
    func truncateWAL() throws {
        let deadline = ContinuousClock.now + .seconds(max(0, min(busyTimeout, 2_000_000)))
        // SQLite does not wait for another connection's checkpoint.
        while try integer("PRAGMA wal_checkpoint(TRUNCATE)") != 0 {
            guard .now < deadline else { throw AmbitError.busy(path, after: busyTimeout) }
            sqlite3_sleep(10)
        }
    }

    /// A prepared statement, kept for the next time that the same SQL is asked for.
    func statement(_ sql: String) throws -> Statement {
        if let known = statements[sql] { return known }
        var prepared: OpaquePointer?
        guard sqlite3_prepare_v2(handle, sql, -1, &prepared, nil) == SQLITE_OK, let prepared else { throw error() }
        // A frame of many layers cycles through their statements. Evicting all, or the oldest, would miss every time.
        if statements.count >= Self.statementCacheLimit { statements = statements.filter { _ in Bool.random() } }
        let statement = Statement(prepared, on: self)
        statements[sql] = statement
        return statement
    }

    func run(_ sql: String, _ values: FieldValue...) throws { try statement(sql).run(values) }

    func all<Row>(_ sql: String, _ values: FieldValue..., read: (Statement) throws -> Row) throws -> [Row] {
        try statement(sql).all(values, read: read)
    }

    /// The first column of every row.
    func integers(_ sql: String, _ values: FieldValue...) throws -> [Int64] {
        try statement(sql).all(values) { $0.integer(0) }
    }

    /// The first column of every row, with an empty text for NULL.
    func texts(_ sql: String, _ values: FieldValue...) throws -> [String] {
        try statement(sql).all(values) { $0.text(0) ?? "" }
    }

    /// Whether the query has a row.
    func exists(_ sql: String, _ values: FieldValue...) throws -> Bool {
        try statement(sql).first(values) { _ in true } ?? false
    }

    /// The first column of the first row, unless there is none or it is NULL.
    func integer(_ sql: String, _ values: FieldValue...) throws -> Int64? {
        try statement(sql).first(values) { $0.isNull(0) ? nil : $0.integer(0) } ?? nil
    }

    /// Runs `body` in a transaction, which is rolled back if it throws.
    func transaction<Output>(writes: Bool, _ body: () throws -> Output) throws -> Output {
        try checkFile()
        try run(writes ? "BEGIN IMMEDIATE" : "BEGIN")
        do {
            let output = try body()
            if writes || stamp != nil { try checkFile() }
            // COMMIT fails once a damaged page has been met, even if `body` has dealt with that.
            try run(writes ? "COMMIT" : "ROLLBACK")
            return output
        } catch {
            // Some errors have rolled back already.
            try interrupting(when: nil) { if sqlite3_get_autocommit(handle) == 0 { try run("ROLLBACK") } }
            throw error
        }
    }

    /// Starts a read transaction, and fixes the state that it sees. It lasts until ``endReading()``.
    func beginReading() throws {
        try checkFile()
        try run("BEGIN")
        _ = try integer("PRAGMA data_version")
    }

    var isInTransaction: Bool { sqlite3_get_autocommit(handle) == 0 }

    func endReading() throws { if isInTransaction { try run("ROLLBACK") } }

    /// Frees the cache of pages.
    func releaseMemory() { sqlite3_db_release_memory(handle) }

    /// Throws if the file has been moved or deleted, since reads would then be stale and writes lost. On an immutable
    /// connection, it also throws if the file has changed.
    func checkFile() throws {
        var hasMoved: Int32 = 0
        sqlite3_file_control(handle, "main", SQLITE_FCNTL_HAS_MOVED, &hasMoved)
        guard hasMoved == 0 else {
            throw AmbitError(.storage, about: path, "\(path) has been moved, replaced or deleted. Open it again.")
        }
        guard stamp == nil || stamp == FileState(of: path).stamp else {
            throw AmbitError(.busy, about: path, "\(path) was written to while it was being read. Try again.")
        }
    }

    /// Makes `copy` the same, page for page, as the state that the open transaction sees.
    func copyPages(into copy: Connection, isCancelled: () -> Bool) throws {
        guard let backup = sqlite3_backup_init(copy.handle, "main", handle, "main") else { throw copy.error() }
        var code = SQLITE_OK
        while code == SQLITE_OK, !isCancelled() { code = sqlite3_backup_step(backup, 256) }
        guard sqlite3_backup_finish(backup) == SQLITE_OK else { throw copy.error() }
        guard code == SQLITE_DONE else {
            throw code == SQLITE_OK ? CancellationError() : AmbitError.busy(path, after: busyTimeout)
        }
    }

    /// Makes the statements of `body` throw `CancellationError` soon after `shouldStop` first returns true.
    func interrupting<Output>(when shouldStop: (() -> Bool)?, _ body: () throws -> Output) rethrows -> Output {
        let outer = self.shouldStop
        self.shouldStop = shouldStop
        defer { self.shouldStop = outer }
        // Unretained is safe: SQLite calls the handler only while one of this connection's statements runs.
        sqlite3_progress_handler(
            handle, 20_000,
            { $0.flatMap { Unmanaged<Connection>.fromOpaque($0).takeUnretainedValue().shouldStop?() } == true ? 1 : 0 },
            Unmanaged.passUnretained(self).toOpaque())
        return try body()
    }

    /// The error of the last call.
    func error() -> any Error {
        let detail = String(cString: sqlite3_errmsg(handle)).printable
        func failure(_ message: String) -> AmbitError { AmbitError(.storage, about: path, "\(path) \(message)") }
        return switch errorCode {
        case SQLITE_INTERRUPT: CancellationError()
        case SQLITE_BUSY: AmbitError.busy(path, after: busyTimeout)
        case SQLITE_CONSTRAINT: AmbitError(.invalidRequest, "The table refused the row: \(detail).")
        case SQLITE_FULL: failure("cannot be written: the disk is full. Nothing was changed.")
        case SQLITE_IOERR where ambit_failed_to_grow(handle) != 0:
            failure("cannot be written: the disk is full or failing, or a quota is used up. Nothing was changed.")
        case SQLITE_READONLY: AmbitError.readOnly(path)
        case SQLITE_CORRUPT, SQLITE_NOTADB: failure("is damaged: \(detail).")
        default: failure("could not be used: \(detail).")
        }
    }
}

extension String {
    /// The text as the name of a table or column. Backquotes, unlike double quotes, never turn into a string.
    var sqlName: String { enclosed(in: "`") }

    /// The text as an SQL string, for triggers, which cannot take bound values.
    var sqlText: String { enclosed(in: "'") }

    private func enclosed(in quote: String) -> String {
        // Replacing is slow, and opening a store quotes dozens of names for each layer.
        let hasQuote = utf8.contains { $0 == quote.utf8.first }
        return quote + (hasQuote ? replacingOccurrences(of: quote, with: quote + quote, options: .literal) : self)
            + quote
    }
}

extension AmbitError {
    static func busy(_ path: String, after seconds: Double) -> AmbitError {
        AmbitError(
            .busy, about: path,
            "\(path) is busy: another writer still held it after \(seconds.asText) s. Nothing was changed.")
    }

    static func readOnly(_ path: String) -> AmbitError {
        AmbitError(
            .storage, about: path,
            "\(path) cannot be written: the file or its folder is read-only. Nothing was changed.")
    }

    /// For a call that has just set `errno`.
    static func notCreated(_ path: String) -> AmbitError {
        AmbitError(.storage, about: path, "\(path) cannot be created: \(String(cString: strerror(errno))).")
    }
}
