import Foundation

// Format 2 keeps what imports remove, overwrite and skip, what trackers sent in vain, and what has been erased.
extension Migrations {
    static func format2(_ connection: Connection) throws {
        try connection.execute(format2Tables)
        try connection.execute(
            """
            CREATE INDEX ambit_messages_by_digest ON ambit_messages (digest, size);
            ALTER TABLE ambit_recordings ADD COLUMN track INTEGER;
            ALTER TABLE ambit_fields ADD COLUMN is_json INTEGER
            """)
        for (id, origin, location) in try sourcesWithSecrets(connection) {
            let clean = URLSecrets(in: origin).redacted
            // An archive's member is known by the archive's address, followed by its own path.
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

    /// Makes a format 1 store that cannot be written read like one of format 2, on this connection alone.
    static func emulateFormat2(on connection: Connection) throws {
        // AUTOINCREMENT would make a temporary sqlite_sequence, which would hide the store's own.
        let tables = format2Tables.replacing("CREATE TABLE", with: "CREATE TEMP TABLE")
            .replacing(" AUTOINCREMENT", with: "")
        try connection.execute(
            """
            PRAGMA temp_store = MEMORY;
            \(tables)
            CREATE TEMP VIEW ambit_recordings AS SELECT *, NULL AS track FROM main.ambit_recordings;
            CREATE TEMP VIEW ambit_fields AS SELECT rowid AS rowid, *, NULL AS is_json FROM main.ambit_fields
            """)
    }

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
