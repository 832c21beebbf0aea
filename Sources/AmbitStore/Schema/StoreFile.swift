import AmbitCSQLite
import Foundation

/// Recognises, creates and opens the file.
enum StoreFile {
    /// "AMBT".
    static let applicationID: Int64 = 0x414D_4254
    static let formatVersion = Migrations.released.latestFormat
    static let writerSettings = "PRAGMA cache_size = -32768; PRAGMA journal_size_limit = 16777216; PRAGMA threads = 2"

    /// Makes sure that `path` is a store which this version understands, without changing a file that is not.
    static func prepare(path: String, creates: Bool, busyTimeout: Double) throws {
        try requireRecentSQLite()
        if !MemoryFileSystem.holds(path) { try prepareOnDisk(path: path, creates: creates) }
        // A journal may be that of a creation which was cut short, and which leaves the file empty once undone.
        guard creates, FileState(of: path).isEmpty || access(path + "-journal", F_OK) == 0 else { return }
        let connection = try open(path: path, busyTimeout: busyTimeout)
        guard try connection.integer("PRAGMA page_count") == 0 else { return }
        try createTables(connection)
        // Only now, so that the marks are in the main file, where they can be read without the WAL.
        try connection.switchToWAL()
    }

    static func requireRecentSQLite() throws {
        guard sqlite3_libversion_number() < 3_038_000 else { return }
        throw AmbitError(
            .storage, "Ambit needs SQLite 3.38 or later, and found \(String(cString: sqlite3_libversion())).")
    }

    private static func prepareOnDisk(path: String, creates: Bool) throws {
        var status = stat()
        let exists = stat(path, &status) == 0
        guard exists || creates else { throw AmbitError(.notAStore, about: path, "There is no store at \(path).") }
        guard !exists || status.st_mode & S_IFMT == S_IFREG else { throw notAStore(path) }
        if exists, status.st_size > 0 || !creates {
            // Not read directly: closing any descriptor on the file would drop this process's SQLite locks on it.
            let peek = try Connection(path: path, immutable: true)
            do { try checkFormat(peek) } catch let error as AmbitError where error.kind == .storage {
                // A checkpoint in progress can make the file look damaged without its WAL.
                guard peek.errorCode == SQLITE_CORRUPT else { throw notAStore(path) }
            }
        } else if !exists {
            try createEmptyFile(at: path)
        }
    }

    /// A store shows where someone lives, so only its owner may read it. SQLite gives its side files the same mode.
    static func createEmptyFile(at path: String) throws {
        let descriptor = Foundation.open(path, O_CREAT | O_EXCL | O_WRONLY, 0o600)
        guard descriptor >= 0 || errno == EEXIST else { throw notCreated(path) }
        if descriptor >= 0 { close(descriptor) }
    }

    /// For a file that someone else has made. Some file systems have no modes, so it may do nothing.
    static func makePrivate(_ path: String) { chmod(path, 0o600) }

    /// A connection whose writes outlast a power cut. A reader needs that too: the last to close empties the WAL.
    static func open(path: String, busyTimeout: Double) throws -> Connection {
        let connection = try Connection(path: path)
        connection.busyTimeout = busyTimeout
        // FULL syncs the WAL at every commit, and fullfsync makes Apple's systems flush the drive's cache too.
        try connection.execute("PRAGMA fullfsync = ON; PRAGMA synchronous = FULL")
        return connection
    }

    static func connect(path: String, writes: Bool, busyTimeout: Double) throws -> Connection {
        guard !writes || !FileState(of: path).isReadOnly else { throw AmbitError.readOnly(path) }
        let connection = try (writes ? open : openToRead)(path, busyTimeout)
        try checkFormat(connection)
        if writes {
            // It may have been read-only when it was opened.
            try upgradeIfNeeded(connection)
            try connection.switchToWAL()
        } else if try Migrations.format(of: connection) == 1, FileState(of: path).isReadOnly {
            try Migrations.emulateFormat2(on: connection)
        }
        // A reader's cache is emptied by every commit, and a small one costs fewer page faults to fill again.
        try connection.execute(writes ? writerSettings : "PRAGMA query_only = ON; PRAGMA cache_size = -2048")
        return connection
    }

    /// Even a reader needs side files. Where it cannot make them, the main file is read alone, if that is all there is.
    private static func openToRead(path: String, busyTimeout: Double) throws -> Connection {
        let state = FileState(of: path)
        // Side files made beside a read-only store would be read-only too, and would stay to block later writers.
        if state.isReadOnly, !state.hasSideFiles, !state.hasSideChanges {
            return try Connection(path: path, immutable: true)
        }
        do { return try open(path: path, busyTimeout: busyTimeout) } catch let error as AmbitError {
            guard error.kind == .storage, !MemoryFileSystem.holds(path) else { throw error }
            guard FileState(of: path).hasSideChanges else { return try Connection(path: path, immutable: true) }
            guard state.isReadOnly, !state.hasSideFiles else { throw error }
            throw AmbitError(
                .storage, about: path,
                "\(path) has its latest changes in a file beside it, which cannot be read in a read-only folder. "
                    + "Copy all the files that start with its name to a folder that you may write to.")
        }
    }

    static func createTables(_ connection: Connection) throws {
        if !MemoryFileSystem.holds(connection.path) { makePrivate(connection.path) }
        try connection.execute("PRAGMA page_size = 16384")
        try Migrations.released.apply(to: connection)
    }

    /// Whether the file has a store's tables without its marks, as one that was restored from an SQL dump does.
    static func isRestoredDump(_ connection: Connection) -> Bool {
        let sql =
            "SELECT 1 FROM sqlite_schema, pragma_application_id WHERE name = 'ambit_layers' AND application_id = 0"
        return (try? connection.integer(sql)) == 1
    }

    /// A later release may upgrade a store that is open here, so each write and each new state is checked too.
    static func checkFormat(_ connection: Connection) throws {
        guard try connection.integer("PRAGMA application_id") == applicationID else {
            guard isRestoredDump(connection) else { throw notAStore(connection.path) }
            throw AmbitError(
                .notAStore, about: connection.path,
                "\(connection.path) looks like a store restored from a dump. ambit check --repair makes it whole.")
        }
        let version = try Migrations.format(of: connection)
        guard version <= formatVersion else {
            throw AmbitError(
                .newerFormat, about: connection.path,
                "\(connection.path) is in format \(version), from a newer version of Ambit. This version reads "
                    + "format \(formatVersion); upgrade Ambit to open it.")
        }
    }

    /// For a call that has just set `errno`.
    static func notCreated(_ path: String) -> AmbitError {
        AmbitError(.storage, about: path, "\(path) cannot be created: \(String(cString: strerror(errno))).")
    }

    private static func notAStore(_ path: String) -> AmbitError {
        AmbitError(.notAStore, about: path, "\(path) is not an Ambit store, so it was left untouched.")
    }
}
