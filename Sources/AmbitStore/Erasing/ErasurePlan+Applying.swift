extension ErasurePlan {
    private static let countSetting = "erasures"

    /// How many erasures a store has had. It tells other processes that there has been one.
    static func count(on connection: Connection) throws -> Int64 {
        try connection.integer("SELECT value FROM ambit_settings WHERE name = ?", .text(countSetting)) ?? 0
    }

    /// Deletes all that the plan holds, and the saved index of each layer that could still show it.
    func apply(with rows: RowWriter) throws {
        let connection = rows.connection
        try connection.execute("PRAGMA secure_delete = ON")
        for part in parts { try part.apply(with: rows) }
        for id in messages { try MessageTable(connection: connection).erase(id) }
        if emptiesAllTrash {
            try Editor(rows: rows).emptyTrash()
            let layers = try connection.all("SELECT id FROM ambit_layers") { Int($0.integer(0)) }
            for dropped in Set(layers).subtracting(parts.map(\.schema.id)) {
                try SavedIndex.discard(layer: dropped, connection)
                for table in ["edits", "deletions", "deletion_digests", "recordings"] {
                    try connection.run("DELETE FROM ambit_\(table) WHERE layer = ?", FieldValue(dropped))
                }
            }
        }
        // The view that the explorer remembers has a position and the words of a search.
        try connection.saveSettings(["lastView": nil, "lastArea": nil])
        try connection.saveSettings([Self.countSetting: String(Self.count(on: connection) &+ 1)])
        // ANALYZE, if another program has run it, keeps samples of indexed values.
        if try connection.integer("SELECT 1 FROM sqlite_schema WHERE name = 'sqlite_stat4'") != nil {
            try connection.run("DELETE FROM sqlite_stat4")
        }
    }
}

extension ErasurePlan.Part {
    fileprivate func apply(with writer: RowWriter) throws {
        let (connection, layer, records) = (writer.connection, FieldValue(schema.id), records)
        let allCopies = copies.union(otherCopies)
        // The log holds old values, and the saved index holds rows that the log says are gone.
        let isLogged = try connection.integer("SELECT 1 FROM ambit_log WHERE layer = ?", layer) != nil
        guard
            emptiesTrash || isLogged || !schema.isWatched || !records.isEmpty || !allCopies.isEmpty || !skipped.isEmpty,
            let schema = try writer.layers.layer(id: schema.id)
        else { return }

        let keys = try self.keys(in: schema, on: connection)
        let (isListed, list) = ("IN (SELECT value FROM json_each(?))", FieldValue(listing: records))
        try connection.run("DELETE FROM \(schema.table) WHERE _rowid_ \(isListed)", list)
        for table in ["trash", "edits", "revision_cells"] {
            try connection.run("DELETE FROM ambit_\(table) WHERE layer = ? AND record \(isListed)", layer, list)
        }
        for copy in allCopies where !records.contains(copy.record) { try copy.erase(in: schema, on: connection) }
        try connection.run(
            "DELETE FROM ambit_skipped WHERE layer = ? AND key \(isListed)", layer, FieldValue(listing: skipped))
        let erased = ErasedKeys(layer: schema.id, connection: connection)
        for key in keys where key != .null { try erased.insert(key) }
        if schema.kind == .track { try eraseUnusedRecordings(of: schema, on: connection) }
        try SavedIndex.discard(layer: schema.id, connection)
    }

    /// The keys that must stay away. Those of rows that only a refresh has removed are not among them: if their source
    /// has them again one day, they are new.
    private func keys(in schema: LayerSchema, on connection: Connection) throws -> [FieldValue] {
        var keys = try connection.all(
            "SELECT ambit_key FROM \(schema.table) WHERE _rowid_ IN (SELECT value FROM json_each(?))",
            FieldValue(listing: rows)
        ) { $0.value(0) }
        if schema.kind != .track {
            let label = (RecordDigest.labelColumns(of: schema).map(\.sqlName) + ["NULL", "NULL"]).joined(
                separator: ", ")
            keys += try connection.all(
                "SELECT \(schema.positionSQL.joined(separator: ", ")), coalesce(\(label)) FROM \(schema.table) "
                    + "WHERE \(schema.sql("ambit_source")) NOTNULL AND _rowid_ IN (SELECT value FROM json_each(?))",
                FieldValue(listing: rows)
            ) { ErasedKeys.key(of: RecordDigest(first: $0.value(0), second: $0.value(1), label: $0.value(2))) ?? .null }
        }
        keys += copies.filter { $0.place == .edits }.map { ErasedKeys.key(ofImportedValuesOf: $0.record) }
        for copy in copies.union(otherCopies.filter { $0.place == .trash }) where copy.isWhole {
            keys.append(try copy.cells(in: schema, on: connection)["ambit_key"] ?? .null)
        }
        if emptiesTrash {
            // Of a record that another program has deleted, the key is all that is left.
            keys += try connection.all("SELECT key FROM ambit_deletions WHERE layer = ?", FieldValue(schema.id)) {
                $0.value(0)
            }
        }
        return keys + skipped.map(FieldValue.integer)
    }

    private func eraseUnusedRecordings(of schema: LayerSchema, on connection: Connection) throws {
        let copied = ["trash", "revision_cells"].map {
            "SELECT value FROM ambit_\($0) WHERE layer = ?1 AND column_name = 'ambit_recording' AND value NOTNULL"
        }
        let used = ["SELECT ambit_recording FROM \(schema.table) WHERE ambit_recording NOTNULL"] + copied
        try connection.run(
            "DELETE FROM ambit_recordings WHERE layer = ?1 AND id NOT IN (\(used.joined(separator: " UNION ")))",
            FieldValue(schema.id))
    }
}

extension FieldValue {
    /// A JSON array, from which `json_each` gives one statement any number of ids.
    init(listing ids: some Sequence<Int64>) { self = .text("[\(ids.map(String.init).joined(separator: ","))]") }
}
