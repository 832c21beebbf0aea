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
    /// The layers in which something has been.
    private var layers: Set<Int> = []
    /// By layer, the ids of the rows that this import adds.
    private var additions: [Int: [ClosedRange<Int64>]] = [:]

    init(_ connection: Connection) { self.connection = connection }

    func update(_ row: Int64, in schema: LayerSchema, _ cells: [(column: String, old: FieldValue, new: FieldValue)])
        throws
    {
        for cell in cells { try keep(cell.old, column: cell.column, of: row, in: schema) }
        try connection.run(schema.sqlToLogRows(where: "_rowid_ = ?"), .integer(row))
        let assignments = cells.map { "\($0.column.sqlName) = ?" }.joined(separator: ", ")
        try connection.statement("UPDATE \(schema.table) SET \(assignments) WHERE _rowid_ = ?")
            .run(cells.map(\.new) + [.integer(row)])
    }

    /// Removes the rows that have not been edited here, and returns how many those were.
    func remove(_ rows: [Int64], from schema: LayerSchema) throws -> Int {
        let names = schema.columns.map(\.name).filter { $0 != "ambit_id" }
        let (read, log, delete) = try (
            connection.statement(
                "SELECT \(names.map(\.sqlName).joined(separator: ", ")) FROM \(schema.table) WHERE _rowid_ = ?1 "
                    + "AND NOT EXISTS (SELECT 1 FROM ambit_edits WHERE layer = \(schema.id) AND record = ?1)"),
            connection.statement(schema.sqlToLogRows(where: "_rowid_ = ?")),
            connection.statement("DELETE FROM \(schema.table) WHERE _rowid_ = ?")
        )
        return try rows.count { row in
            guard let values = try read.first([.integer(row)], read: { names.indices.map($0.value) }) else {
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

    func noteAdded(_ rows: ClosedRange<Int64>, to layer: Int) { additions[layer, default: []].append(rows) }

    /// Notes what took the place of the old records, since restoring them takes that away again.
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
