import Foundation

/// The migrations from each file format to the next. A new store is made by running all of them on an empty file.
///
/// A released step never changes. It uses literal table names, so that it does not depend on code that may change.
struct Migrations: Sendable {
    typealias Step = @Sendable (Connection) throws -> Void

    static let released = Migrations(steps: [
        { try $0.execute(format1) }, { try format2($0) }, { try $0.execute(format3) },
        { try $0.execute(format4Tables + "ALTER TABLE ambit_recordings ADD COLUMN sport TEXT") },
    ])

    /// Step `n - 1` produces format `n`.
    let steps: [Step]

    var latestFormat: Int64 { Int64(steps.count) }

    /// Runs the missing steps, each in its own transaction, so that a crash leaves the file in a valid format.
    func apply(to connection: Connection) throws {
        for (format, step) in zip(Int64(1)..., steps) where try Self.format(of: connection) < format {
            try connection.transaction(writes: true) {
                // Another process may have been quicker.
                guard try Self.format(of: connection) < format else { return }
                if format == 1 {
                    try step(connection)
                } else {
                    try SavedIndex.trackingSchemaChanges(connection) { try step(connection) }
                }
                try connection.execute("PRAGMA user_version = \(format)")
            }
        }
    }

    /// The file's format number, or 0 if it is not yet a store.
    static func format(of connection: Connection) throws -> Int64 {
        try connection.integer("PRAGMA application_id") == 0
            ? 0 : max(1, connection.integer("PRAGMA user_version") ?? 0)
    }

    private static let format1 = """
        PRAGMA application_id = 0x414D4254;
        CREATE TABLE ambit_layers (
            id INTEGER PRIMARY KEY AUTOINCREMENT,
            name TEXT NOT NULL UNIQUE COLLATE NOCASE,
            kind TEXT NOT NULL,
            key_fields TEXT NOT NULL DEFAULT '[]');
        CREATE TABLE ambit_fields (
            layer INTEGER NOT NULL, name TEXT NOT NULL, column_name TEXT NOT NULL, label TEXT,
            PRIMARY KEY (layer, name));
        CREATE TABLE ambit_roles (
            layer INTEGER NOT NULL, role TEXT NOT NULL, column_name TEXT NOT NULL, is_chosen INTEGER NOT NULL,
            PRIMARY KEY (layer, role, column_name));
        CREATE TABLE ambit_sources (
            id INTEGER PRIMARY KEY AUTOINCREMENT,
            layer INTEGER NOT NULL, origin TEXT, location TEXT NOT NULL, part TEXT NOT NULL, format TEXT NOT NULL,
            credit TEXT, options TEXT NOT NULL, columns TEXT NOT NULL, fingerprint TEXT, imported_at INTEGER NOT NULL,
            UNIQUE (layer, location));
        CREATE TABLE ambit_settings (name TEXT PRIMARY KEY, value TEXT NOT NULL);
        CREATE TABLE ambit_recordings (
            id INTEGER PRIMARY KEY AUTOINCREMENT,
            layer INTEGER NOT NULL, key INTEGER NOT NULL, name TEXT, UNIQUE (layer, key));
        CREATE TABLE ambit_edits (
            layer INTEGER NOT NULL, record INTEGER NOT NULL, column_name TEXT NOT NULL, imported,
            PRIMARY KEY (layer, record, column_name)) WITHOUT ROWID;
        CREATE TABLE ambit_deletions (
            layer INTEGER NOT NULL, key NOT NULL, PRIMARY KEY (layer, key)) WITHOUT ROWID;
        CREATE TABLE ambit_trash (
            layer INTEGER NOT NULL, record INTEGER NOT NULL, column_name TEXT NOT NULL, value,
            PRIMARY KEY (layer, record, column_name)) WITHOUT ROWID;
        CREATE TABLE ambit_log (
            sequence INTEGER PRIMARY KEY AUTOINCREMENT,
            layer INTEGER, record INTEGER, existed INTEGER, latitude, longitude,
            copy_mark INTEGER,
            copy_1, copy_2, copy_3, copy_4, copy_5, copy_6, copy_7, copy_8, copy_9, copy_10, copy_11, copy_12,
            copy_13, copy_14, copy_15, copy_16, copy_17, copy_18, copy_19, copy_20, copy_21, copy_22,
            copy_23);
        CREATE TABLE ambit_indexes (
            layer INTEGER PRIMARY KEY, generation INTEGER NOT NULL, signature TEXT NOT NULL,
            schema_version INTEGER NOT NULL);
        CREATE TABLE ambit_blocks (id INTEGER PRIMARY KEY AUTOINCREMENT, layer INTEGER NOT NULL, header BLOB NOT NULL);
        CREATE INDEX ambit_blocks_by_layer ON ambit_blocks (layer);
        CREATE TABLE ambit_block_columns (id INTEGER PRIMARY KEY, data BLOB NOT NULL);
        CREATE TABLE ambit_chapters (id INTEGER PRIMARY KEY AUTOINCREMENT, layer INTEGER NOT NULL, header BLOB NOT NULL);
        CREATE TABLE ambit_sheets (id INTEGER PRIMARY KEY, data BLOB NOT NULL);
        """
}

// Format 2 adds tables for revisions, skipped records, trackers' unreadable messages and erasures.
extension Migrations {
    private static func format2(_ connection: Connection) throws {
        try connection.execute(format2Tables)
        try connection.execute(
            """
            CREATE INDEX ambit_messages_by_digest ON ambit_messages (digest, size);
            ALTER TABLE ambit_recordings ADD COLUMN track INTEGER;
            ALTER TABLE ambit_fields ADD COLUMN is_json INTEGER
            """)
        for (id, origin, location) in try sourcesWithSecrets(connection) {
            let clean = URLSecrets(in: origin).redacted
            // The location of a file in an archive is the archive's address followed by the file's path.
            let member =
                location.hasPrefix(origin)
                ? clean + location.dropFirst(origin.count) : URLSecrets(in: location).redacted
            try connection.run(
                """
                UPDATE OR REPLACE ambit_sources SET origin = ?, location = ?,
                    options = iif(json_valid(options), json_insert(options, '$.secret', 'token'), options) WHERE id = ?
                """, .text(clean), .text(member),
                .integer(id))
        }
        let origins = try connection.all(
            "SELECT origin FROM ambit_sources WHERE iif(json_valid(options), json_extract(options, '$.secret'), NULL) NOTNULL"
        ) { URLComponents(string: $0.text(0) ?? "") }
        for case let origin? in origins { try TokenHost(TokenHost.name(of: origin), token: nil).save(connection) }
    }

    /// Format 1 knew only a few names of secrets, and stored the values of all others.
    static func sourcesWithSecrets(_ connection: Connection) throws -> [(id: Int64, origin: String, location: String)] {
        try connection.all("SELECT id, origin, location FROM ambit_sources WHERE origin LIKE 'http%'") {
            (id: $0.integer(0), origin: $0.text(1) ?? "", location: $0.text(2) ?? "")
        }.filter { !URLSecrets(in: $0.origin).values.isEmpty }
    }

    /// A temporary view that stands in for the column which format 2 adds to the fields.
    private static let format2Views = """
        CREATE TEMP VIEW ambit_fields AS SELECT rowid AS rowid, *, NULL AS is_json FROM main.ambit_fields;
        """

    private static let format2Tables = """
        CREATE TABLE ambit_revisions (
            id INTEGER PRIMARY KEY AUTOINCREMENT, made_at INTEGER NOT NULL, is_restore INTEGER NOT NULL);
        CREATE TABLE ambit_revision_cells (
            revision INTEGER NOT NULL, layer INTEGER NOT NULL, record INTEGER NOT NULL, column_name TEXT NOT NULL, value,
            PRIMARY KEY (revision, layer, record, column_name)) WITHOUT ROWID;
        CREATE TABLE ambit_revision_additions (
            revision INTEGER NOT NULL, layer INTEGER NOT NULL, first INTEGER NOT NULL, last INTEGER NOT NULL,
            PRIMARY KEY (revision, layer, first)) WITHOUT ROWID;
        CREATE TABLE ambit_deletion_digests (
            layer INTEGER NOT NULL, key NOT NULL, source INTEGER, id, position INTEGER, label INTEGER,
            PRIMARY KEY (layer, key)) WITHOUT ROWID;
        CREATE TABLE ambit_skipped (
            layer INTEGER NOT NULL, key INTEGER NOT NULL, source TEXT NOT NULL, place TEXT NOT NULL,
            reason TEXT NOT NULL, time REAL, content TEXT NOT NULL, UNIQUE (layer, key));
        CREATE TABLE ambit_token_hosts (host TEXT PRIMARY KEY, checksum INTEGER);
        CREATE TABLE ambit_messages (
            id INTEGER PRIMARY KEY AUTOINCREMENT,
            received_at REAL NOT NULL, tracker TEXT NOT NULL, layer_name TEXT NOT NULL, reason TEXT NOT NULL,
            digest INTEGER NOT NULL, size INTEGER NOT NULL, body BLOB NOT NULL);
        CREATE TABLE ambit_erasures (
            layer INTEGER NOT NULL, digest INTEGER NOT NULL, PRIMARY KEY (layer, digest)) WITHOUT ROWID;
        """
}

// Format 3 adds tables for attachments, an app's own migrations, mirrors and the change feed.
extension Migrations {
    // An attachment's bytes are its last column, so that SQLite reads the others without them.
    private static let format3 = """
        CREATE TABLE ambit_attachments (
            id INTEGER PRIMARY KEY AUTOINCREMENT,
            layer INTEGER NOT NULL, record INTEGER NOT NULL, is_removed INTEGER NOT NULL, name TEXT NOT NULL,
            media_type TEXT NOT NULL, added_at INTEGER NOT NULL, checksum INTEGER NOT NULL, data BLOB NOT NULL);
        CREATE INDEX ambit_attachments_by_record ON ambit_attachments (layer, record, is_removed);
        CREATE TABLE ambit_migrations (id INTEGER PRIMARY KEY, name TEXT NOT NULL UNIQUE, applied_at INTEGER NOT NULL);
        CREATE TABLE ambit_mirrors (
            layer INTEGER PRIMARY KEY, token TEXT, definition INTEGER, revision INTEGER NOT NULL, file_name TEXT);
        CREATE TABLE ambit_feed (
            layer INTEGER NOT NULL, sequence INTEGER NOT NULL, record INTEGER NOT NULL, id, exact_id TEXT, digest INTEGER,
            peer TEXT, PRIMARY KEY (layer, sequence)) WITHOUT ROWID;
        CREATE INDEX ambit_feed_by_record ON ambit_feed (layer, record) WHERE digest NOTNULL;
        CREATE TABLE ambit_feed_scans (
            layer INTEGER NOT NULL, sequence INTEGER NOT NULL, nonce INTEGER NOT NULL, log_identity TEXT,
            log_sequence INTEGER NOT NULL, PRIMARY KEY (layer, sequence)) WITHOUT ROWID;
        """
}

// Format 4 adds tables for the corrections of a location history and for private zones, and each recording's sport.
extension Migrations {
    private static let format4Tables = """
        CREATE TABLE ambit_corrections (
            id INTEGER PRIMARY KEY AUTOINCREMENT,
            kind TEXT NOT NULL, layer INTEGER NOT NULL, device TEXT, latitude REAL, longitude REAL, start_time REAL,
            end_time REAL, place TEXT, value TEXT);
        CREATE TABLE ambit_zones (
            id INTEGER PRIMARY KEY AUTOINCREMENT,
            name TEXT NOT NULL, latitude REAL NOT NULL, longitude REAL NOT NULL, radius REAL NOT NULL);
        """
}

extension Migrations {
    /// Makes a store of an earlier format that cannot be written read like a new one, on this connection alone.
    static func emulateLatestFormat(on connection: Connection, from format: Int64) throws {
        // AUTOINCREMENT would make a temporary sqlite_sequence, which would hide the store's own.
        let tables = [format2Tables + format2Views, format3, format4Tables].dropFirst(Int(format) - 1).joined()
            .replacing("CREATE TABLE", with: "CREATE TEMP TABLE").replacing(" AUTOINCREMENT", with: "")
        let added = (format < 2 ? "NULL AS track, " : "") + "NULL AS sport"
        let recordings = "CREATE TEMP VIEW ambit_recordings AS SELECT *, \(added) FROM main.ambit_recordings"
        try connection.execute("PRAGMA temp_store = MEMORY; " + tables + recordings)
    }
}
