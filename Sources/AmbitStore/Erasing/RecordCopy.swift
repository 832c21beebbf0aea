import AmbitSupport

/// Values that a store keeps of a record apart from its row, so that they can be brought back.
struct RecordCopy: Hashable {
    enum Place: Hashable {
        case trash
        /// What an import has removed or overwritten.
        case revision(Int64)
        /// The imported values of cells that have been edited.
        case edits
    }

    let place: Place
    let record: Int64
    /// Whether it is all of a record that is no longer in its layer, and not just some earlier values.
    let isWhole: Bool

    static func all(of schema: LayerSchema, on connection: Connection) throws -> [RecordCopy] {
        let layer = FieldValue(schema.id)
        let trashed = try connection.all("SELECT DISTINCT record FROM ambit_trash WHERE layer = ?", layer) {
            RecordCopy(place: .trash, record: $0.integer(0), isWhole: true)
        }
        let edited = try connection.all("SELECT DISTINCT record FROM ambit_edits WHERE layer = ?", layer) {
            RecordCopy(place: .edits, record: $0.integer(0), isWhole: false)
        }
        // A removed row that has been restored is in its layer again, and its copy is then only an earlier version.
        let revised = try connection.all(
            """
            SELECT revision, record, max(column_name = '_rowid_') AND record NOT IN (SELECT _rowid_ FROM \(schema.table))
            FROM ambit_revision_cells WHERE layer = ? GROUP BY revision, record
            """, layer
        ) { RecordCopy(place: .revision($0.integer(0)), record: $0.integer(1), isWhole: $0.integer(2) == 1) }
        return trashed + edited + revised
    }

    func cells(in schema: LayerSchema, on connection: Connection) throws -> Cells {
        let (table, value, condition, values) = location(in: schema)
        var cells = Cells()
        try connection.statement("SELECT column_name, \(value) FROM \(table) WHERE \(condition)").forEach(values) {
            cells[$0.text(0) ?? ""] = $0.value(1)
        }
        return cells
    }

    /// An edited cell must still be known as edited, or a refresh would overwrite it.
    func erase(in schema: LayerSchema, on connection: Connection) throws {
        let (table, value, condition, values) = location(in: schema)
        let action = place == .edits ? "UPDATE \(table) SET \(value) = NULL" : "DELETE FROM \(table)"
        try connection.statement("\(action) WHERE \(condition)").run(values)
    }

    private func location(in schema: LayerSchema) -> (table: String, value: String, condition: String, [FieldValue]) {
        let (condition, values) = ("layer = ? AND record = ?", [FieldValue(schema.id), .integer(record)])
        return switch place {
        case .trash: ("ambit_trash", "value", condition, values)
        case .edits: ("ambit_edits", "imported", condition, values)
        case .revision(let number):
            ("ambit_revision_cells", "value", condition + " AND revision = ?", values + [.integer(number)])
        }
    }

    /// Runs `body` while each layer's table is shadowed by a temporary one, which holds its `copies` as rows 1, 2, 3
    /// and so on.
    ///
    /// Only this connection sees the temporary tables. This way, the same query code selects both records and copies.
    static func showing<Output>(
        _ copies: [[RecordCopy]], inPlaceOf layers: [LayerSchema], on connection: Connection,
        _ body: () throws -> Output
    ) throws -> Output {
        // Shadowing `ambit_indexes` too makes the query build its index from the temporary rows.
        let hidden = layers.map(\.table) + ["ambit_indexes"]
        for table in hidden {
            try connection.execute("CREATE TEMP TABLE \(table) AS SELECT * FROM main.\(table) WHERE 0")
        }
        for (schema, copies) in zip(layers, copies) {
            let marks = schema.columns.map { _ in "?" }.joined(separator: ", ")
            let insert = try connection.statement("INSERT INTO temp.\(schema.table) VALUES (\(marks))")
            let find = try connection.statement("SELECT * FROM main.\(schema.table) WHERE _rowid_ = ?")
            for copy in copies {
                let cells = try copy.cells(in: schema, on: connection)
                // A partial copy is completed with the record's current values.
                let current = try find.first([.integer(copy.record)]) { schema.columns.indices.map($0.value) }
                try insert.run(schema.columns.indices.map { cells[schema.columns[$0].name] ?? current?[$0] ?? .null })
            }
        }
        let output = try body()
        for table in hidden { try connection.execute("DROP TABLE temp.\(table)") }
        return output
    }
}
