import AmbitSupport
import Foundation

/// Something wrong with a store.
package struct Problem: Sendable {
    /// The layer that it is in, if it is in one.
    package let layer: String?
    package let message: String
    /// Whether `repair()` fixes it. A damaged row cannot be repaired, since its right values are unknown.
    package let isRepairable: Bool

    static let recoveryAdvice =
        "Go back to a backup, or save what is left with sqlite3's .recover or .dump, and repair the result."
}

extension Store {
    /// The layers whose table is gone, while their triggers are on a table of another name.
    private static let renamedLayers = """
        SELECT l.id, l.name, t.tbl_name FROM ambit_layers l JOIN sqlite_schema t ON t.name = 'ambit_' || l.id || '_insert'
        WHERE l.name NOT IN (SELECT name FROM sqlite_schema)
        """

    /// Checks the file, every row, and every index against its rows.
    package func check() throws -> [Problem] {
        let connection = try connectToRead()
        return try connection.transaction(writes: false) {
            var problems = try Self.damage(foundBy: "integrity_check", connection).map {
                Problem(layer: nil, message: "SQLite reports: \($0)", isRepairable: false)
            }
            // A damaged page fails only the part of the check that reads it, so that the other parts still report.
            func add(in layer: String? = nil, reading part: String, _ find: () throws -> [Problem]) throws {
                do { problems += try find() } catch is AmbitError where connection.foundCorruption {
                    let message = "\(part) cannot be read in full. \(Problem.recoveryAdvice)"
                    problems.append(Problem(layer: layer, message: message, isRepairable: false))
                }
            }
            var catalogue: Catalogue?
            try add(reading: "The list of layers") {
                let tables = try SystemTables(of: connection)
                guard tables.missing.isEmpty else {
                    return tables.missing.map {
                        Problem(
                            layer: nil, message: "Ambit's own \($0.name.quoted) is missing.",
                            isRepairable: tables.canBeCompleted)
                    }
                }
                catalogue = try Catalogue(reading: connection)
                return try hiddenLayers(besides: catalogue?.layers ?? [], connection)
            }
            try add(reading: "The attachments") {
                try catalogue.map { try badAttachments(in: AttachmentTable(connection: connection, catalogue: $0)) }
                    ?? []
            }
            let layers = catalogue?.layers ?? []
            let loader = IndexLoader(options: configuration.limitingCache(to: 8 << 20), layerCount: layers.count)
            for schema in layers {
                var hasReadRows = false
                try add(in: schema.name, reading: "Its rows") {
                    let messages = try badRows(in: schema, connection) + mistypedValues(in: schema, connection)
                    hasReadRows = true
                    return messages.map { Problem(layer: schema.name, message: $0, isRepairable: false) }
                }
                guard hasReadRows else { continue }
                try add(in: schema.name, reading: "Its index") {
                    try indexFault(in: schema, loader, connection).map {
                        [Problem(layer: schema.name, message: "The index cannot be used: \($0).", isRepairable: true)]
                    } ?? []
                }
            }
            return problems
        }
    }

    /// The messages of `integrity_check` or `quick_check`. Severe damage makes the check itself fail.
    private static func damage(foundBy pragma: String, _ connection: Connection) throws -> [String] {
        var lines: [String] = []
        do {
            try connection.statement("PRAGMA \(pragma)(10)").forEach([]) {
                lines += ($0.text(0) ?? "").split(separator: "\n").map { String($0).printable }
            }
        } catch is AmbitError where connection.foundCorruption {
            lines.append("the file is too damaged to be checked in full")
        }
        return lines.filter { $0 != "ok" && !$0.hasPrefix("***") }
    }

    /// Reports the layers that the catalogue leaves out: their table was renamed, or is not an ordinary table.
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

    /// Reports the attachments whose bytes have changed, and those that no record can show again.
    private func badAttachments(in table: AttachmentTable) throws -> [Problem] {
        let byLayer = try Dictionary(grouping: table.statuses(), by: \.record.layer)
        return try byLayer.sorted { $0.key < $1.key }.flatMap { layer, statuses in
            var (damaged, orphaned) = (RowSample(), RowSample())
            for status in statuses {
                if try table.verifiedData(of: status.id) == nil { damaged.append(Int64(status.id)) }
                if status.owner == .gone, !status.isRemoved { orphaned.append(Int64(status.id)) }
            }
            return [
                (damaged, "with damaged bytes. Take them from a backup"),
                (orphaned, "whose record another program has deleted. Put that back, or empty the trash"),
            ].filter { $0.0.count > 0 }.map { rows, what in
                Problem(
                    layer: table.catalogue.layer(id: layer)?.name, message: "\(rows) of ambit_attachments \(what).",
                    isRepairable: false)
            }
        }
    }

    private func indexFault(in schema: LayerSchema, _ loader: IndexLoader, _ connection: Connection) throws -> String? {
        guard schema.logsChanges else { return "the triggers that keep it up to date are missing or outdated" }
        let saved = try SavedIndex(of: schema, connection)
        // An outdated index is no problem: it is never read, and the next import or compaction replaces it.
        guard saved.fields != nil else { return saved.isOutdated ? nil : "it is missing" }
        loader.cache.tick()
        let rowCount = Int(try connection.integer("SELECT count(*) FROM \(schema.table)") ?? 0)
        do {
            let (index, ranges) = try loader.index(of: schema, on: ConnectionGroup(connection))
            let fault = try index.firstDifference(rowCount: rowCount)
            if fault == nil, schema.kind == .track { try index.verifyDerivedParts(and: ranges) }
            return loader.damagedGenerations.contains(saved.generation) ? "it is damaged" : fault
        } catch is DamagedIndex {
            return "it is damaged"
        }
    }

    /// Describes the rows whose position or time is there but cannot be read.
    private func badRows(in schema: LayerSchema, _ connection: Connection) throws -> [String] {
        let place = schema.positionSQL.joined(separator: ", ")
        var (positions, times) = (RowSample(), RowSample())
        // Imported rows are exempt: an import stores an unreadable time as written, and has already warned of it.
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
        .filter { $0.0.count > 0 }.map { rows, what in "\(rows) with an unreadable \(what)." }
    }

    /// Describes the rows that have text or a blob where a number belongs. Filters and sums take those for missing.
    private func mistypedValues(in schema: LayerSchema, _ connection: Connection) throws -> [String] {
        let columns = schema.fieldColumns.filter {
            ($0.type == .number || $0.type == .boolean) && !schema.positionSQL.contains($0.name.sqlName)
        }
        guard !columns.isEmpty else { return [] }
        var found = columns.map { _ in RowSample() }
        // In SQLite's order, text and blobs come after every number. Imported values such as "NA" are stored as
        // written, so they are reported only if someone has edited them.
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
        return zip(columns, found).filter { $1.count > 0 }.map { column, rows in
            "\(rows) with text or a blob in \(column.fieldName.quoted); expected \(column.type.noun)."
        }
    }

}

/// Counts faulty rows, and keeps the first few ids to show.
private struct RowSample: CustomStringConvertible {
    private(set) var count = 0
    private var ids: [String] = []

    mutating func append(_ id: Int64) {
        count += 1
        if count <= 5 { ids.append(String(id)) }
    }

    var description: String {
        "\(count.counting("row")) (rowid \(ids.joined(separator: ", "))\(count > 5 ? ", …" : ""))"
    }
}

extension Store {
    /// Sets `application_id` and `user_version` on a store that was restored from an SQL dump, which omits them. Any
    /// other file stays untouched.
    package static func markIfRestored(at url: URL, options: Options = Options()) throws {
        let path = url.absoluteURL.path
        guard !FileState(of: path).isEmpty, let peek = try? Connection(path: path, immutable: true),
            StoreFile.isRestoredDump(peek)
        else { return }
        // The dump has no format number, so the format is inferred from the tables.
        let tables = try SystemTables(of: peek)
        if let name = tables.unknown.first {
            throw AmbitError(
                .newerFormat, about: path,
                "\(path) has a table \(name.quoted) that is not as this version of Ambit makes it, so it was left "
                    + "untouched. Repair it with the version that it was dumped from.")
        }
        let connection = try StoreFile.open(path: path, busyTimeout: options.busyTimeout)
        try connection.transaction(writes: true) {
            try SystemTables(of: connection).complete(on: connection)
            // The dump may have lost rows that the saved indexes still hold.
            try connection.execute("DELETE FROM ambit_indexes")
            try connection.execute(
                "PRAGMA application_id = \(StoreFile.applicationID); PRAGMA user_version = \(tables.format)")
        }
        StoreFile.makePrivate(path)
        // Opening a store first reads these two values from the main file alone, without the WAL.
        try connection.execute("PRAGMA wal_checkpoint(TRUNCATE)")
    }

    /// Puts back Ambit's own tables and every layer's triggers, and rebuilds each index from the rows.
    package func repair() throws {
        try writer.write { connection in
            // Writing to damaged pages can destroy rows that could still be recovered. A row that only breaks a CHECK
            // constraint is no reason to refuse.
            try connection.execute("PRAGMA ignore_check_constraints = ON")
            let damage = Result { try Self.damage(foundBy: "quick_check", connection) }
            try connection.execute("PRAGMA ignore_check_constraints = OFF")
            guard try damage.get().isEmpty else {
                throw AmbitError(
                    .storage, about: connection.path,
                    "\(connection.path) has damaged pages, so it was left untouched. \(Problem.recoveryAdvice)")
            }
            try SystemTables(of: connection).complete(on: connection)
            // Columns whose block has been lost would otherwise stay, and could be taken for a new block's.
            try connection.execute("DELETE FROM ambit_block_columns")
            for (id, name) in try connection.all(Self.renamedLayers, read: { ($0.value(0), $0.value(2)) }) {
                try connection.run("UPDATE ambit_layers SET name = ? WHERE id = ?", name, id)
            }
            for schema in try Catalogue(reading: connection).layers { try schema.installTriggers(connection) }
            for schema in try Catalogue(reading: connection).layers {
                try IndexWriter(connection: connection, options: configuration).rebuild(schema)
            }
        }
    }
}
