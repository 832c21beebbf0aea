import AmbitIndex

/// Something wrong with a store.
package struct Problem: Sendable {
    /// The layer that it is in, if it is in one.
    package let layer: String?
    package let message: String
    /// Whether rebuilding from the rows cures it. Nothing can be guessed about a damaged row.
    package let isRepairable: Bool
}

extension Store {
    /// The layers whose table is gone, while their triggers are on a table of another name.
    private static let renamedLayers = """
        SELECT l.id, l.name, t.tbl_name FROM ambit_layers l JOIN sqlite_schema t ON t.name = 'ambit_' || l.id || '_insert'
        WHERE NOT EXISTS (SELECT 1 FROM sqlite_schema WHERE name = l.name COLLATE NOCASE)
        """

    /// Checks the file, every row, and every index against its rows.
    package func check() throws -> [Problem] {
        try reader.read { snapshot in
            let report = try snapshot.connection.all("PRAGMA integrity_check(10)") { $0.text(0) ?? "" }
            var problems = report.filter { $0 != "ok" }.map {
                Problem(layer: nil, message: "SQLite reports: \($0.printable)", isRepairable: false)
            }
            problems += try snapshot.connection.all(Self.renamedLayers) {
                Problem(
                    layer: $0.text(1),
                    message: "Its table has been renamed to \(($0.text(2) ?? "").quoted), so it is hidden.",
                    isRepairable: true)
            }
            for schema in snapshot.catalogue.layers {
                problems += try badRows(in: schema, snapshot.connection).map {
                    Problem(layer: schema.name, message: $0, isRepairable: false)
                }
                if let fault = try indexFault(in: schema, snapshot.connection) {
                    problems.append(
                        Problem(layer: schema.name, message: "The index cannot be used: \(fault).", isRepairable: true))
                }
            }
            return problems
        }
    }

    /// Puts every layer's triggers back, and rebuilds its index from the rows.
    package func repair() throws {
        try writer.write { connection in
            for (id, name) in try connection.all(Self.renamedLayers, read: { ($0.value(0), $0.value(2)) }) {
                try connection.run("UPDATE ambit_layers SET name = ? WHERE id = ?", name, id)
            }
            for schema in try Catalogue(reading: connection).layers { try schema.installTriggers(connection) }
            for schema in try Catalogue(reading: connection).layers {
                try IndexWriter(connection: connection, options: options).rebuild(schema)
            }
        }
    }

    private func indexFault(in schema: LayerSchema, _ connection: Connection) throws -> String? {
        guard schema.isWatched else { return "the triggers that keep it up to date are missing or outdated" }
        guard try SavedIndex(of: schema, connection).fields != nil else { return "it is missing or outdated" }
        let loader = IndexLoader(connection, options: options)
        let rowCount = Int(try connection.integer("SELECT count(*) FROM \(schema.table)") ?? 0)
        do {
            let fault = try loader.index(of: schema).firstFault(rowCount: rowCount)
            return loader.distrusted.isEmpty ? fault : "it is damaged"
        } catch is DamagedIndex {
            return "it is damaged"
        }
    }

    /// Describes the rows whose position or time is there but cannot be read.
    private func badRows(in schema: LayerSchema, _ connection: Connection) throws -> [String] {
        let place =
            schema.kind == .shapes
            ? "\(schema.sql("geometry")), NULL" : "\(schema.sql("latitude")), \(schema.sql("longitude"))"
        var (positions, times): ([Int64], [Int64]) = ([], [])
        // An import keeps a time that it cannot read as it was written, and has said so already.
        let time =
            "CASE WHEN \(schema.sql("ambit_source")) ISNULL OR typeof(\(schema.sql("time"))) != 'text' THEN \(schema.sql("time")) END"
        try connection.statement("SELECT _rowid_, \(place), \(time) FROM \(schema.table)").forEach([]) { row in
            let isPlaced = schema.kind == .shapes ? row.geometry(1) != nil : row.coordinate(1) != nil
            if !isPlaced, schema.kind != .places || !row.isNull(1) || !row.isNull(2) {
                positions.append(row.integer(0))
            }
            if !row.isNull(3), row.seconds(3) == nil { times.append(row.integer(0)) }
        }
        let expected =
            schema.kind == .shapes ? "lines or polygons as WKB" : "a latitude in -90...90 and a longitude in -180...180"
        return [
            (positions, "position; expected \(expected)"), (times, "time; expected seconds since 1970 or ISO 8601"),
        ]
        .filter { !$0.0.isEmpty }.map { ids, what in
            let list = ids.prefix(5).map(String.init).joined(separator: ", ") + (ids.count > 5 ? ", …" : "")
            return "\(ids.count.counting("row")) (rowid \(list)) with an unreadable \(what)."
        }
    }
}
