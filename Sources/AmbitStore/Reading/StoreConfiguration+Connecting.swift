extension StoreConfiguration {
    /// Throws if the store is read-only. The message is for a visitor, so it does not name the file.
    func requireOwner() throws {
        if restriction != nil { throw AmbitError(.storage, "This map is read-only. Nothing was changed.") }
    }

    /// Opens a connection that is only asked for `data_version`.
    func connectForPolling(path: String, busyTimeout: Double) throws -> Connection {
        // A file that cannot be written anyway may need to be opened as immutable.
        guard restriction != nil, !FileState(of: path).isReadOnly else {
            return try StoreFile.connectForPolling(path: path, busyTimeout: busyTimeout)
        }
        let connection = try Connection(path: path, readOnly: true)
        connection.busyTimeout = busyTimeout
        try StoreFile.checkFormat(connection)
        return connection
    }

    /// Opens a connection for the pool of readers.
    func connectToRead(path: String) throws -> Connection {
        guard let restriction else { return try StoreFile.connect(path: path, writes: false, busyTimeout: busyTimeout) }
        let connection = try connectForPolling(path: path, busyTimeout: busyTimeout)
        guard try Migrations.format(of: connection) == StoreFile.formatVersion else {
            throw AmbitError(
                .storage, about: path,
                "\(path) is from an earlier version of Ambit, and cannot be upgraded while it is read-only. Run ambit info on it once."
            )
        }
        try connection.execute("PRAGMA cache_size = -2048; PRAGMA temp_store = MEMORY")
        try restriction.hideTables(on: connection)
        return connection
    }
}

extension Restriction {
    /// Ambit's own tables that hold the catalogue and the index. Any other, such as one that a later feature adds, is
    /// hidden.
    private static let neededTables = [
        "layers", "fields", "roles", "log", "indexes", "blocks", "block_columns", "chapters", "sheets", "settings",
    ].map { "ambit_" + $0 }

    /// Puts an empty temporary table in front of each hidden one, and a view in front of the settings. SQL finds those
    /// first, unless it says `main`.
    func hideTables(on connection: Connection) throws {
        try connection.transaction(writes: false) {
            let version = try connection.integer("PRAGMA main.schema_version") ?? 0
            let tables = try connection.texts(
                "SELECT name FROM main.sqlite_schema WHERE type = 'table' AND name GLOB 'ambit_*'")
            let isShown = (["0"] + settings.map { "name GLOB \($0.sqlText)" }).joined(separator: " OR ")
            return tables.filter { !Self.neededTables.contains($0) }.map(\.sqlName).map {
                "CREATE TEMP TABLE IF NOT EXISTS \($0) AS SELECT * FROM main.\($0) WHERE 0"
            } + [
                "CREATE TEMP VIEW IF NOT EXISTS ambit_settings AS SELECT * FROM main.ambit_settings WHERE \(isShown)",
                "PRAGMA temp.user_version = \(version)",
            ]
        }.forEach(connection.execute)
    }

    /// Whether the open transaction sees no table that has been made since ``hideTables(on:)``.
    func hidesTables(on connection: Connection) throws -> Bool {
        try connection.integer("PRAGMA temp.user_version") == connection.integer("PRAGMA main.schema_version")
    }
}
