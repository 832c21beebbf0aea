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
            let added = try connection.all(
                """
                SELECT t._rowid_ FROM ambit_revision_additions a JOIN \(schema.table) t ON t._rowid_ BETWEEN a.first AND a.last
                WHERE a.revision = ? AND a.layer = ?
                """, number, FieldValue(schema.id)
            ) { $0.integer(0) }
            _ = try revision.remove(added, from: schema)
            let records = try connection.all(
                "SELECT DISTINCT record FROM ambit_revision_cells WHERE revision = ? AND layer = ?", number,
                FieldValue(schema.id)
            ) { $0.integer(0) }
            for record in records {
                let cells = try connection.all(
                    "SELECT column_name, value FROM ambit_revision_cells WHERE revision = ? AND layer = ? AND record = ?",
                    number, FieldValue(schema.id), .integer(record)
                ) { (column: $0.text(0) ?? "", value: $0.value(1)) }
                let usable = cells.filter { schema.position(ofColumn: $0.column) != nil }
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
        // Either a later import has brought the record back already, or another record has come by its key.
        if holder == true { return }
        if holder == false { cells["ambit_key"] = nil }
        let list = names.map(\.sqlName).joined(separator: ", ")
        let marks = String(repeating: ", ?", count: names.count)
        // An app may have saved a value with the same id since, and that one stands.
        let inserted = try connection.statement(
            "INSERT OR IGNORE INTO \(schema.table) (_rowid_, \(list)) VALUES (?\(marks)) RETURNING 1"
        ).first([.integer(row)] + names.map { cells[$0] ?? .null }) { _ in true }
        guard inserted != nil else { return }
        try connection.run(
            "INSERT INTO ambit_log (layer, record, existed) VALUES (?, ?, 0)", FieldValue(schema.id), .integer(row))
        revision.noteAdded(row...row, to: schema.id)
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
