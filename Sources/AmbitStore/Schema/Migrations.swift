/// The steps that take a file from each format to the next. A new store is an empty file that has taken them all.
///
/// A released step never changes, and spells its names out, since the code around it will.
struct Migrations: Sendable {
    typealias Step = @Sendable (Connection) throws -> Void

    static let released = Migrations(steps: [{ try $0.execute(format1) }, { try format2($0) }])

    /// The first makes format 1.
    let steps: [Step]

    var latestFormat: Int64 { Int64(steps.count) }

    /// Takes the steps that the file lacks, each in a transaction of its own, so a crash leaves it in some whole format.
    func apply(to connection: Connection) throws {
        for (format, step) in zip(Int64(1)..., steps) where try Self.format(of: connection) < format {
            try connection.transaction(writes: true) {
                // Another process may have been quicker.
                guard try Self.format(of: connection) < format else { return }
                if format == 1 {
                    try step(connection)
                } else {
                    try SavedIndex.vouching(connection) { try step(connection) }
                }
                try connection.execute("PRAGMA user_version = \(format)")
            }
        }
    }

    /// 0 for a file that is no store yet.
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
