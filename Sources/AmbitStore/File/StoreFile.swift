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
        try checkOrCreateFile(path: path, creates: creates)
        // A leftover journal may come from an interrupted creation. Rolling it back then leaves the file empty.
        guard creates, FileState(of: path).isEmpty || access(path + "-journal", F_OK) == 0 else { return }
        let connection = try open(path: path, busyTimeout: busyTimeout)
        guard try connection.integer("PRAGMA page_count") == 0 else { return }
        try createTables(connection)
        // WAL mode comes last, so that `application_id` and `user_version` are in the main file, where they can be read
        // without the WAL.
        try connection.switchToWAL()
    }

    static func requireRecentSQLite() throws {
        guard sqlite3_libversion_number() < 3_038_000 else { return }
        throw AmbitError(
            .storage, "Ambit needs SQLite 3.38 or later, and found \(String(cString: sqlite3_libversion())).")
    }

    private static func checkOrCreateFile(path: String, creates: Bool) throws {
        var status = stat()
        let exists = stat(path, &status) == 0
        guard exists || creates else { throw AmbitError(.notAStore, about: path, "There is no store at \(path).") }
        guard !exists || status.st_mode & S_IFMT == S_IFREG else { throw notAStore(path) }
        if exists, status.st_size > 0 || !creates {
            // The header is read through SQLite, since closing any other descriptor on the file would drop this
            // process's locks on it.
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
        guard descriptor >= 0 || errno == EEXIST else { throw AmbitError.notCreated(path) }
        if descriptor >= 0 { close(descriptor) }
    }

    /// Restricts an existing file to its owner. It does nothing on a file system without permissions.
    static func makePrivate(_ path: String) { chmod(path, 0o600) }

    /// Opens a connection that syncs its writes. Readers need that too: the last to close checkpoints the WAL.
    static func open(path: String, busyTimeout: Double, onlyPolls: Bool = false) throws -> Connection {
        let connection = try Connection(path: path)
        connection.busyTimeout = busyTimeout
        connection.disablePersistentWAL()
        if TemporaryFolder.contains(path) {
            try connection.execute("PRAGMA synchronous = OFF")
        } else if onlyPolls {
            // Setting `synchronous` parses the schema, and a checkpoint is synced at its default too. The read of the
            // version fails if SQLite cannot make its side files.
            try connection.execute("PRAGMA fullfsync = ON; PRAGMA schema_version")
        } else {
            // FULL syncs the WAL at every commit. With fullfsync, Apple's SQLite keeps the drive's writes in order.
            try connection.execute("PRAGMA fullfsync = ON; PRAGMA synchronous = FULL")
        }
        return connection
    }

    /// Opens a connection that is only asked for `data_version`. It does not parse the schema, which is the largest
    /// cost of opening a store with hundreds of layers.
    static func connectForPolling(path: String, busyTimeout: Double) throws -> Connection {
        let connection = try openToRead(path: path, busyTimeout: busyTimeout, onlyPolls: true)
        try checkFormat(connection)
        return connection
    }

    static func connect(path: String, writes: Bool, busyTimeout: Double) throws -> Connection {
        guard !writes || !FileState(of: path).isReadOnly else { throw AmbitError.readOnly(path) }
        let connection =
            try writes
            ? open(path: path, busyTimeout: busyTimeout)
            : openToRead(path: path, busyTimeout: busyTimeout, onlyPolls: false)
        try checkFormat(connection)
        if writes {
            // It may have been read-only when it was opened.
            try upgradeIfNeeded(connection)
            try connection.switchToWAL()
        } else if case let format = try Migrations.format(of: connection), format < formatVersion,
            FileState(of: path).isReadOnly
        {
            try Migrations.emulateLatestFormat(on: connection, from: format)
        }
        // A reader's cache is emptied by every commit, and a small one costs fewer page faults to fill again.
        try connection.execute(writes ? writerSettings : "PRAGMA query_only = ON; PRAGMA cache_size = -2048")
        return connection
    }

    /// Even a reader needs the `-wal` and `-shm` files. Where it cannot create them, it opens the main file as
    /// immutable, provided that no WAL or journal holds changes.
    private static func openToRead(path: String, busyTimeout: Double, onlyPolls: Bool) throws -> Connection {
        let state = FileState(of: path)
        // Side files made beside a read-only store would be read-only too, and would stay to block later writers.
        if state.isReadOnly, !state.hasSideFiles, !state.hasSideChanges {
            return try Connection(path: path, immutable: true)
        }
        do { return try open(path: path, busyTimeout: busyTimeout, onlyPolls: onlyPolls) } catch let error as AmbitError
        {
            guard error.kind == .storage else { throw error }
            guard FileState(of: path).hasSideChanges else { return try Connection(path: path, immutable: true) }
            guard state.isReadOnly, !state.hasSideFiles else { throw error }
            throw AmbitError(
                .storage, about: path,
                "\(path) has its latest changes in a file beside it, which cannot be read in a read-only folder. "
                    + "Copy all the files that start with its name to a folder that you may write to.")
        }
    }

    static func createTables(_ connection: Connection) throws {
        makePrivate(connection.path)
        try connection.execute("PRAGMA page_size = 16384")
        try Migrations.released.apply(to: connection)
    }

    /// Whether the file has a store's tables but no `application_id`, as after a restore from an SQL dump.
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

    private static func notAStore(_ path: String) -> AmbitError {
        AmbitError(.notAStore, about: path, "\(path) is not an Ambit store, so it was left untouched.")
    }

    /// Brings a store in an earlier format up to date, unless it is read-only.
    ///
    /// `connection` is used only to read the format. A write connection is opened only if there is work to do.
    static func upgradeIfNeeded(_ connection: Connection, by migrations: Migrations = .released) throws {
        let (path, format) = (connection.path, try Migrations.format(of: connection))
        guard format < migrations.latestFormat, !FileState(of: path).isReadOnly else { return }
        let writer = try open(path: path, busyTimeout: connection.busyTimeout)
        try writer.execute("PRAGMA secure_delete = ON")
        // A store that has lost one of its tables must still open, or it could not be repaired.
        try writer.transaction(writes: true) { try SystemTables(of: writer).complete(on: writer) }
        let heldSecrets = try !Migrations.sourcesWithSecrets(writer).isEmpty
        try migrations.apply(to: writer)
        try writer.transaction(writes: true) {
            try SavedIndex.trackingSchemaChanges(writer) {
                for schema in try Catalogue(reading: writer).layers where schema.logsChanges {
                    try schema.renewHistoryTriggers(writer)
                }
            }
        }
        // Old copies of a secret may remain in free pages. If the disk is too full to vacuum, the store must still
        // open.
        if heldSecrets { try? writer.execute("VACUUM; PRAGMA wal_checkpoint(TRUNCATE)") }
    }
}
