import Foundation

/// What one import or refresh removed and overwrote. The store keeps it until its trash is emptied.
public struct Revision: Hashable, Sendable, Identifiable {
    /// Its number, which rises from one to the next.
    public let id: Int
    /// When it was made.
    public let date: Date
    /// Whether it holds what restoring another revision displaced.
    public let isRestore: Bool
    /// The layers that it changed.
    public internal(set) var layers: [String] = []
    /// How many records it removed.
    public internal(set) var removed = 0
    /// How many records had values overwritten.
    public internal(set) var updated = 0
}

extension StoreSnapshot {
    package func revisions() throws -> [Revision] { try Revision.all(in: catalogue, connection) }
}

extension Revision {
    /// Those that still hold something of a layer that exists, newest first.
    static func all(in catalogue: Catalogue, _ connection: Connection) throws -> [Revision] {
        var revisions: [Revision] = []
        try connection.statement(
            """
            SELECT id, made_at, is_restore, layer, records, removed FROM ambit_revisions JOIN (
                SELECT revision, layer, count(DISTINCT record) AS records, sum(column_name = ?) AS removed
                FROM ambit_revision_cells GROUP BY revision, layer) ON revision = id ORDER BY id DESC, layer
            """
        ).forEach([.text(RevisionWriter.removalMark)]) { row in
            guard let layer = catalogue.layer(id: Int(row.integer(3))) else { return }
            if revisions.last?.id != Int(row.integer(0)) {
                let date = Date(timeIntervalSince1970: Double(row.integer(1)))
                revisions.append(Revision(id: Int(row.integer(0)), date: date, isRestore: row.integer(2) == 1))
            }
            revisions[revisions.count - 1].layers.append(layer.name)
            revisions[revisions.count - 1].removed += Int(row.integer(5))
            revisions[revisions.count - 1].updated += Int(row.integer(4) - row.integer(5))
        }
        return revisions
    }
}

/// Removes and overwrites rows for an import, and keeps what they held so that it can be restored.
///
/// The layer's triggers are off meanwhile, so it logs each change itself.
final class RevisionWriter {
    /// The cell that marks a whole row as removed.
    static let removalMark = "_rowid_"

    /// Nil until something has been removed or overwritten.
    private(set) var id: Int64?
    var isRestore = false

    private let connection: Connection
    /// The layers in which something has been removed or overwritten.
    private var layers: Set<Int> = []
    /// By layer, the ids of the rows that this import adds.
    private var additions: [Int: [ClosedRange<Int64>]] = [:]

    init(_ connection: Connection) { self.connection = connection }

    func update(_ row: Int64, in schema: LayerSchema, _ cells: [(column: String, old: FieldValue, new: FieldValue)])
        throws
    {
        for cell in cells { try keep(cell.old, column: cell.column, of: row, in: schema) }
        try connection.run(schema.sqlToLogRows(where: "_rowid_ = ?"), .integer(row))
        try schema.update(row: row, columns: cells.map(\.column), to: cells.map(\.new), connection)
    }

    /// Removes the rows that have not been edited or given an attachment here, and returns how many those were.
    func remove(_ rows: [Int64], from schema: LayerSchema) throws -> Int {
        let names = schema.columns.map(\.name).filter { $0 != "ambit_id" }
        let (read, log, delete) = try (
            connection.statement(
                "SELECT \(names.map(\.sqlName).joined(separator: ", ")) FROM \(schema.table) WHERE _rowid_ = ?1 "
                    + "AND NOT EXISTS (SELECT 1 FROM ambit_edits WHERE layer = \(schema.id) AND record = ?1)"),
            connection.statement(schema.sqlToLogRows(where: "_rowid_ = ?")),
            connection.statement("DELETE FROM \(schema.table) WHERE _rowid_ = ?")
        )
        let attached = try AttachmentTable.rowsWithAttachments(inLayer: schema.id, connection)
        return try rows.count { row in
            guard !attached.contains(row),
                let values = try read.first([.integer(row)], read: { names.indices.map($0.value) })
            else {
                return false
            }
            try keep(.integer(row), column: Self.removalMark, of: row, in: schema)
            for (name, value) in zip(names, values) where value != .null {
                try keep(value, column: name, of: row, in: schema)
            }
            try log.run([.integer(row)])
            try delete.run([.integer(row)])
            return true
        }
    }

    func recordAddition(_ rows: ClosedRange<Int64>, to layer: Int) { additions[layer, default: []].append(rows) }

    /// Stores the ranges of added rows, since restoring the revision removes them again.
    func finish() throws {
        guard let id else { return }
        for layer in layers {
            for rows in additions[layer, default: []] {
                try connection.run(
                    "REPLACE INTO ambit_revision_additions VALUES (?, ?, ?, ?)", .integer(id), FieldValue(layer),
                    .integer(rows.lowerBound), .integer(rows.upperBound))
            }
        }
    }

    private func keep(_ value: FieldValue, column: String, of row: Int64, in schema: LayerSchema) throws {
        if id == nil {
            try connection.run("INSERT INTO ambit_revisions VALUES (NULL, unixepoch(), ?)", .boolean(isRestore))
            id = connection.lastInsertedID
        }
        layers.insert(schema.id)
        // If two sources overwrite one cell, the first has seen the value to go back to.
        try connection.run(
            "INSERT OR IGNORE INTO ambit_revision_cells VALUES (?, ?, ?, ?, ?)", .integer(id ?? 0),
            FieldValue(schema.id), .integer(row), .text(column), value)
    }
}

extension ImportSession {
    func restore(revision id: Int?) throws -> Revision {
        let catalogue = try Catalogue(reading: connection)
        let all = try Revision.all(in: catalogue, connection)
        guard let chosen = all.first(where: { id == nil ? !$0.isRestore : $0.id == id }) else {
            let message =
                id.map { "There is no revision \($0). It may have been restored already." }
                ?? "There is nothing to restore: no import or refresh has removed or overwritten anything."
            throw AmbitError(.notFound, about: id.map(String.init), message)
        }
        revision.isRestore = true
        let number = FieldValue(chosen.id)
        for case let schema? in chosen.layers.map(catalogue.layer(named:)) {
            try suspend(schema)
            let added = try connection.integers(
                """
                SELECT t._rowid_ FROM ambit_revision_additions a JOIN \(schema.table) t ON t._rowid_ BETWEEN a.first AND a.last
                WHERE a.revision = ? AND a.layer = ?
                """, number, FieldValue(schema.id)
            )
            _ = try revision.remove(added, from: schema)
            let records = try connection.integers(
                "SELECT DISTINCT record FROM ambit_revision_cells WHERE revision = ? AND layer = ?", number,
                FieldValue(schema.id)
            )
            for record in records {
                let cells = try connection.all(
                    "SELECT column_name, value FROM ambit_revision_cells WHERE revision = ? AND layer = ? AND record = ?",
                    number, FieldValue(schema.id), .integer(record)
                ) { (column: $0.text(0) ?? "", value: $0.value(1)) }
                let usable = cells.filter { schema.hasColumn($0.column) }
                if cells.contains(where: { $0.column == RevisionWriter.removalMark }) {
                    try reinsert(record, usable, into: schema)
                } else {
                    try revert(record, to: usable, in: schema)
                }
            }
        }
        for table in ["ambit_revision_cells", "ambit_revision_additions"] {
            try connection.run("DELETE FROM \(table) WHERE revision = ?", number)
        }
        try connection.run("DELETE FROM ambit_revisions WHERE id = ?", number)
        return chosen
    }

    private func reinsert(_ row: Int64, _ saved: [(column: String, value: FieldValue)], into schema: LayerSchema) throws
    {
        // Every column is named, or one that was NULL would get its default.
        let names = schema.columns.map(\.name).filter { $0 != "ambit_id" }
        var cells = Cells(saved.map { ($0.column, $0.value) }) { first, _ in first }
        let position = schema.kind == .shapes ? [cells["geometry"], nil] : [cells["latitude"], cells["longitude"]]
        let isSamePlace = schema.positionSQL.map { "\($0) IS ?" }.joined(separator: " AND ")
        let holder = try connection.statement("SELECT \(isSamePlace) FROM \(schema.table) WHERE ambit_key = ?")
            .first((position + [cells["ambit_key"]]).map { $0 ?? .null }) { $0.integer(0) == 1 }
        // If a row has the key and the same position, a later import has restored the record already. If it has another
        // position, the key now belongs to a different record.
        if holder == true { return }
        if holder == false { cells["ambit_key"] = nil }
        let list = names.map(\.sqlName).joined(separator: ", ")
        let marks = String(repeating: ", ?", count: names.count)
        // If an app has since saved a value with the same id, that value wins.
        let inserted = try connection.statement(
            "INSERT OR IGNORE INTO \(schema.table) (_rowid_, \(list)) VALUES (?\(marks)) RETURNING 1"
        ).first([.integer(row)] + names.map { cells[$0] ?? .null }) { _ in true }
        guard inserted != nil else { return }
        try connection.run(
            "INSERT INTO ambit_log (layer, record, existed) VALUES (?, ?, 0)", FieldValue(schema.id), .integer(row))
        revision.recordAddition(row...row, to: schema.id)
    }

    private func revert(_ id: Int64, to saved: [(column: String, value: FieldValue)], in schema: LayerSchema) throws {
        // The position comes first, as it does among a source's columns.
        let placing = schema.kind == .shapes ? ["geometry"] : ["latitude", "longitude"]
        let columns = placing + saved.map(\.column).filter { !placing.contains($0) }
        let rows = try ImportedRows(schema, columns: columns, hasPositions: true, revision: revision, on: connection)
        guard let row = try rows.row(where: "_rowid_", is: .integer(id)) else { return }
        let changes = saved.compactMap { cell in
            columns.firstIndex(of: cell.column).map { (column: $0, value: cell.value) }
        }
        _ = try rows.write(changes.filter { row.imported[$0.column] != $0.value }, to: row)
    }
}
