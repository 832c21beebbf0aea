// Corrections and private zones are rows of Ambit's own tables, whose edits can be undone like those of records.
extension RowWriter {
    /// Adds a row to one of those tables, and returns its id.
    @discardableResult
    func insert(_ cells: Cells, intoSystemTable table: String) throws -> Int {
        let sorted = cells.sorted { $0.key < $1.key }
        let (names, marks) = (sorted.map(\.key.sqlName), sorted.map { _ in "?" })
        try connection.statement(
            "INSERT INTO \(table) (\(names.joined(separator: ", "))) VALUES (\(marks.joined(separator: ", ")))"
        ).run(sorted.map(\.value))
        let id = Int(connection.lastInsertedID)
        note(.addedSystemRow(table: table, id: id))
        return id
    }

    /// Deletes such a row, or returns false if there is none.
    @discardableResult
    func delete(_ id: Int, fromSystemTable table: String) throws -> Bool {
        let names = try connection.texts("SELECT name FROM pragma_table_info(?)", .text(table))
        let old = try connection.statement("SELECT * FROM \(table) WHERE id = ?").first([FieldValue(id)]) { row in
            Cells(uniqueKeysWithValues: names.enumerated().map { ($1, row.value($0)) })
        }
        guard let old else { return false }
        try connection.run("DELETE FROM \(table) WHERE id = ?", FieldValue(id))
        note(.deletedSystemRow(table: table, old))
        return true
    }
}

extension Editor {
    package func add(_ correction: CorrectionRow) throws {
        try rows.insert(correction.cells, intoSystemTable: CorrectionRow.table)
    }

    /// Returns false if there is no such correction.
    @discardableResult
    package func deleteCorrection(_ id: Int) throws -> Bool {
        try rows.delete(id, fromSystemTable: CorrectionRow.table)
    }
}
