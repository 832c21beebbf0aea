import AmbitSupport

/// Something wrong with a store.
package struct Problem: Sendable {
    /// The layer that it is in, if it is in one.
    package let layer: String?
    package let message: String
    /// Whether rebuilding from the rows cures it. Nothing can be guessed about a damaged row.
    package let isRepairable: Bool

    static let recoveryAdvice =
        "Go back to a backup, or save what is left with sqlite3's .recover or .dump, and repair the result."
}

extension Store {
    /// The layers whose table is gone, while their triggers are on a table of another name.
    static let renamedLayers = """
        SELECT l.id, l.name, t.tbl_name FROM ambit_layers l JOIN sqlite_schema t ON t.name = 'ambit_' || l.id || '_insert'
        WHERE NOT EXISTS (SELECT 1 FROM sqlite_schema WHERE name = l.name COLLATE NOCASE)
        """

    /// Checks the file, every row, and every index against its rows.
    package func check() throws -> [Problem] {
        let connection = try StoreFile.connect(
            path: url.absoluteURL.path, writes: false, busyTimeout: options.busyTimeout)
        return try connection.transaction(writes: false) {
            var problems = try Self.damage(foundBy: "integrity_check", connection).map {
                Problem(layer: nil, message: "SQLite reports: \($0)", isRepairable: false)
            }
            // What one damaged page keeps from being read must not hide the rest.
            func add(in layer: String? = nil, reading part: String, _ find: () throws -> [Problem]) throws {
                do { problems += try find() } catch is AmbitError where connection.hasMetDamage {
                    let message = "\(part) cannot be read in full. \(Problem.recoveryAdvice)"
                    problems.append(Problem(layer: layer, message: message, isRepairable: false))
                }
            }
            var layers: [LayerSchema] = []
            try add(reading: "The list of layers") {
                let tables = try OwnTables(of: connection)
                guard tables.missing.isEmpty else {
                    return tables.missing.map {
                        Problem(
                            layer: nil, message: "Ambit's own \($0.name.quoted) is missing.",
                            isRepairable: tables.canBeCompleted)
                    }
                }
                layers = try Catalogue(reading: connection).layers
                return try hiddenLayers(besides: layers, connection)
            }
            for schema in layers {
                var hasReadRows = false
                try add(in: schema.name, reading: "Its rows") {
                    let messages = try badRows(in: schema, connection) + mistypedValues(in: schema, connection)
                    hasReadRows = true
                    return messages.map { Problem(layer: schema.name, message: $0, isRepairable: false) }
                }
                guard hasReadRows else { continue }
                try add(in: schema.name, reading: "Its index") {
                    try indexFault(in: schema, connection).map {
                        [Problem(layer: schema.name, message: "The index cannot be used: \($0).", isRepairable: true)]
                    } ?? []
                }
            }
            return problems
        }
    }

    /// What one of SQLite's own checks finds. The worst damage stops the check itself.
    static func damage(foundBy pragma: String, _ connection: Connection) throws -> [String] {
        var lines: [String] = []
        do {
            try connection.statement("PRAGMA \(pragma)(10)").forEach([]) {
                lines += ($0.text(0) ?? "").split(separator: "\n").map { String($0).printable }
            }
        } catch is AmbitError where connection.hasMetDamage {
            lines.append("the file is too damaged to be checked in full")
        }
        return lines.filter { $0 != "ok" && !$0.hasPrefix("***") }
    }

    /// The layers whose rows are there, but in something that the catalogue passes over.
    private func hiddenLayers(besides shown: [LayerSchema], _ connection: Connection) throws -> [Problem] {
        let renamed = try connection.all(Self.renamedLayers) {
            Problem(
                layer: $0.text(1),
                message: "Its table has been renamed to \(($0.text(2) ?? "").quoted), so it is hidden.",
                isRepairable: true)
        }
        let named = "SELECT l.id, l.name FROM ambit_layers l JOIN sqlite_schema s ON s.name = l.name COLLATE NOCASE"
        let unusable = try connection.all(named) { (id: Int($0.integer(0)), name: $0.text(1)) }
            .filter { layer in !shown.contains { $0.id == layer.id } }
        return renamed
            + unusable.map {
                Problem(
                    layer: $0.name,
                    message: "It is hidden; expected an ordinary table with rowids, and a known kind in ambit_layers.",
                    isRepairable: false)
            }
    }

    private func indexFault(in schema: LayerSchema, _ connection: Connection) throws -> String? {
        guard schema.isWatched else { return "the triggers that keep it up to date are missing or outdated" }
        let saved = try SavedIndex(of: schema, connection)
        // An outdated index is never read, and the next import or quiet moment replaces it.
        guard saved.fields != nil else { return saved.isOutdated ? nil : "it is missing" }
        let loader = IndexLoader(options: options)
        let rowCount = Int(try connection.integer("SELECT count(*) FROM \(schema.table)") ?? 0)
        do {
            let (index, ranges) = try loader.index(of: schema, on: ConnectionGroup(connection))
            let fault = try index.firstFault(rowCount: rowCount)
            if fault == nil, schema.kind == .track { try index.verifyDerivedParts(and: ranges) }
            return loader.distrusted.isEmpty ? fault : "it is damaged"
        } catch is DamagedIndex {
            return "it is damaged"
        }
    }

    /// Describes the rows whose position or time is there but cannot be read.
    private func badRows(in schema: LayerSchema, _ connection: Connection) throws -> [String] {
        let place = schema.positionSQL.joined(separator: ", ")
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
        .filter { !$0.0.isEmpty }.map { ids, what in "\(Self.describe(rows: ids)) with an unreadable \(what)." }
    }

    /// Describes the rows that have text or a blob where a number belongs. Filters and sums take those for missing.
    private func mistypedValues(in schema: LayerSchema, _ connection: Connection) throws -> [String] {
        let columns = schema.valueColumns.map { schema.columns[$0] }.filter {
            ($0.type == .number || $0.type == .boolean) && !schema.positionSQL.contains($0.name.sqlName)
        }
        guard !columns.isEmpty else { return [] }
        var found = columns.map { _ in [Int64]() }
        // In SQLite's order, text and blobs come after every number. An import keeps "NA" and the like as written.
        let tests = columns.map { column in
            """
            CASE WHEN +data.\(column.name.sqlName) > 9e999 THEN \(schema.sql("ambit_source", of: "data.")) ISNULL OR EXISTS (
                SELECT 1 FROM ambit_edits
                WHERE layer = \(schema.id) AND record = data._rowid_ AND column_name = \(column.name.sqlText)) END
            """
        }.joined(separator: ", ")
        try connection.statement("SELECT _rowid_, \(tests) FROM \(schema.table) AS data").forEach([]) { row in
            for index in columns.indices where row.integer(index + 1) == 1 { found[index].append(row.integer(0)) }
        }
        return zip(columns, found).filter { !$1.isEmpty }.map { column, ids in
            "\(Self.describe(rows: ids)) with text or a blob in \(column.fieldName.quoted); expected \(column.type.noun)."
        }
    }

    private static func describe(rows ids: [Int64]) -> String {
        let list = ids.prefix(5).map(String.init).joined(separator: ", ") + (ids.count > 5 ? ", …" : "")
        return "\(ids.count.counting("row")) (rowid \(list))"
    }
}
