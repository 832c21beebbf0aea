import AmbitSupport
import Foundation

/// Reads and updates the columns that one source fills, in the rows that a layer has already.
struct ImportedRows {
    struct Row {
        let id: Int64
        /// Nil if it was added here, and not by an import.
        let source: Int64?
        let stored: [FieldValue]
        /// The values as they were imported, before any edits.
        var imported: [FieldValue]
        /// The columns that have been edited here, by their place among the source's.
        var edited: Set<Int> = []
    }

    let schema: LayerSchema
    let columns: [String]
    let connection: Connection

    private let revision: RevisionWriter
    /// The columns that the source provides. A source without positions leaves out the first three, which hold the
    /// position.
    private let compared: Range<Int>
    private let labelColumns: [Int]
    /// The columns that hold the record's own values, as opposed to the `ambit_` ones.
    private let contentColumns: [Int]
    private let flagColumn: Int?
    private let selection: String
    private let statements: (byKey: Statement, edits: Statement)

    init(
        _ schema: LayerSchema, columns: [String], hasPositions: Bool, revision: RevisionWriter,
        on connection: Connection
    ) throws {
        (self.schema, self.columns, self.revision, self.connection) = (schema, columns, revision, connection)
        compared = (hasPositions ? 0 : 3)..<columns.count
        labelColumns = RecordDigest.labelColumns(of: schema).compactMap(columns.firstIndex)
        contentColumns = compared.filter { !columns[$0].hasPrefix("ambit_") }
        flagColumn = columns.firstIndex(of: "ambit_flag")
        selection =
            "SELECT _rowid_, ambit_source, \(columns.map(\.sqlName).joined(separator: ", ")) FROM \(schema.table)"
        statements = try (
            connection.statement(selection + " WHERE ambit_key = ?"),
            connection.statement(
                "SELECT column_name, imported FROM ambit_edits WHERE layer = \(schema.id) AND record = ?")
        )
    }

    func row(withKey key: FieldValue) throws -> Row? { try statements.byKey.first([key], read: read) }

    /// The first row that has `value` in `column`.
    func row(where column: String, is value: FieldValue) throws -> Row? {
        try connection.statement(selection + " WHERE \(column.sqlName) = ?").first([value], read: read)
    }

    /// Goes through the rows of one source, but for those in `seen`.
    func forEachRow(of source: Int64, besides seen: SeenRows, _ body: (Row) -> Void) throws {
        try connection.statement(selection + " WHERE ambit_source = ? ORDER BY _rowid_").forEach([.integer(source)]) {
            if !seen.contains($0.integer(0)) { body(try read($0)) }
        }
    }

    func digest(of values: [FieldValue]) -> RecordDigest {
        let label = labelColumns.first { values[$0] != .null }.map { values[$0] }
        return RecordDigest(first: values[0], second: values[1], label: label ?? .null)
    }

    /// A hash of the values, but for one column's.
    func content(of values: [FieldValue], without column: Int) -> UInt64 {
        var hash = StableHash()
        for index in contentColumns where index != column {
            if case .number(let number) = values[index] { hash.add(number) } else { hash.add(values[index].asText) }
        }
        return hash.value
    }

    /// The columns in which the source now says something else than it did, with their new values.
    func changes(to row: Row, in incoming: [FieldValue]) -> [(column: Int, value: FieldValue)] {
        compared.compactMap { column in
            var value = incoming[column]
            guard value != row.imported[column] else { return nil }
            // A stored flag may have been set by a user, which no trigger records, so it is never overwritten.
            if column == flagColumn, row.stored[column] != .null { return nil }
            // A column of numbers takes such text as the number.
            if let text = value.string, row.imported[column].double != nil, text == row.imported[column].asText {
                return nil
            }
            // An export spells bytes in base 64.
            if case .data = row.imported[column], let data = value.string.flatMap({ Data(base64Encoded: $0) }) {
                value = .data(data)
            }
            return value == row.imported[column] ? nil : (column, value)
        }
    }

    /// Writes changes, and returns whether the row is any different for it.
    ///
    /// An edited cell keeps its value. The source's new value goes into `ambit_edits` instead, unless the row's
    /// imported values have been erased.
    func write(_ changes: [(column: Int, value: FieldValue)], to row: Row) throws -> Bool {
        var edited = row.edited
        // If either half of the position was edited, neither follows the source.
        if schema.kind != .shapes, !edited.isDisjoint(with: 0...1) { edited.formUnion(0...1) }
        let erased = ErasedKeys(layer: schema.id, connection: connection)
        let keepsImported = try !edited.isEmpty && !erased.contains(ErasedKeys.key(ofImportedValuesOf: row.id))
        for (column, value) in changes where keepsImported && edited.contains(column) {
            try connection.run(
                "REPLACE INTO ambit_edits VALUES (?, ?, ?, ?)", FieldValue(schema.id), .integer(row.id),
                .text(columns[column]), value)
        }
        let written = changes.filter { !edited.contains($0.column) }
        guard !written.isEmpty else { return false }
        try revision.update(
            row.id, in: schema, written.map { (columns[$0.column], row.stored[$0.column], $0.value) })
        return true
    }

    private func read(_ found: Statement) throws -> Row {
        let values = columns.indices.map { found.value($0 + 2) }
        var row = Row(
            id: found.integer(0), source: found.isNull(1) ? nil : found.integer(1), stored: values, imported: values)
        try statements.edits.forEach([.integer(row.id)]) { edit in
            // An edit to a column that this source does not fill is recorded as -1, so that the row still counts as
            // edited.
            let column = columns.firstIndex(of: edit.text(0) ?? "")
            row.edited.insert(column ?? -1)
            if let column { row.imported[column] = edit.value(1) }
        }
        return row
    }
}

/// The rows of one layer that an import has added, or has found in a source again.
final class SeenRows {
    private let lastOldRow: Int64
    /// A bit for each old row, in words that exist only where one is set, since ids may be far apart.
    private var words: [Int64: UInt64] = [:]

    init(lastOldRow: Int64) { self.lastOldRow = lastOldRow }

    func insert(_ row: Int64) { words[row >> 6, default: 0] |= 1 << UInt64(row & 63) }

    func contains(_ row: Int64) -> Bool { row > lastOldRow || words[row >> 6, default: 0] >> UInt64(row & 63) & 1 == 1 }
}
