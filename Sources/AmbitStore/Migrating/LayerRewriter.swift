/// Changes one layer's columns and values for a ``Migrator``, in its table and in the trash alike.
///
/// It works on the trash's cells in place. A trashed record cannot always be restored for that, since another may have
/// taken its id.
final class LayerRewriter {
    private(set) var schema: LayerSchema
    private let connection: Connection
    private let layers: SchemaEditor

    /// The column that holds a field's old values while it gets another type.
    private static let oldValues = "ambit_converted"

    init(_ schema: LayerSchema, connection: Connection, layers: SchemaEditor) {
        (self.schema, self.connection, self.layers) = (schema, connection, layers)
    }

    // MARK: Values

    func rewrite(_ change: (inout [String: FieldValue]) throws -> Void) throws {
        let columns = schema.fieldColumns
        try forEachRecord(reading: columns) { values in
            let old = Dictionary(zip(columns.map(\.fieldName), values).filter { $1 != .null }) { first, _ in first }
            var new = old
            try change(&new)
            var changes = old.mapValues { _ in FieldValue.null }.merging(new) { $1 }.filter { $1 != old[$0] ?? .null }
            // A position is checked and written as a whole.
            let axes = schema.kind == .shapes ? [] : ["latitude", "longitude"].compactMap(schema.column(named:))
            if axes.contains(where: { changes[$0.fieldName] != nil }) {
                for axis in axes { changes[axis.fieldName] = new[axis.fieldName] ?? .null }
            }
            return changes
        }
    }

    /// Reads `columns` of each record, and writes the fields that `changes` gives for those values.
    private func forEachRecord(
        reading columns: [LayerSchema.Column], _ changes: ([FieldValue]) throws -> [String: FieldValue]
    ) throws {
        try completeTrash()
        let inTrash = "FROM ambit_trash WHERE layer = \(schema.id)"
        let trashedCells = columns.map {
            "(SELECT value \(inTrash) AND record = ?1 AND column_name = \($0.name.sqlText))"
        }
        let liveCells = columns.map(\.name.sqlName).joined(separator: ", ")
        let places = [
            (
                false, "SELECT _rowid_ FROM \(schema.table)",
                "SELECT \(liveCells) FROM \(schema.table) WHERE _rowid_ = ?"
            ),
            (true, "SELECT DISTINCT record \(inTrash)", "SELECT \(trashedCells.joined(separator: ", "))"),
        ]
        for (isTrashed, list, read) in places {
            for row in try connection.integers(list).sorted() {
                let values = try connection.statement(read).first([.integer(row)]) { found in
                    columns.enumerated().map { found.value($0, as: $1.type) }
                }
                guard let fields = try values.map(changes), !fields.isEmpty else { continue }
                do { try write(cells(of: fields), to: row, isTrashed: isTrashed) } catch let error as AmbitError {
                    throw AmbitError(
                        error.kind, about: error.subject, "Record \(RecordID(layer: schema.id, row: row)): \(error)")
                }
            }
        }
    }

    /// A record that was deleted before a column was added would get the column's default when it is restored. It gets
    /// that now, so that the default is migrated too.
    private func completeTrash() throws {
        let defaults = try connection.all(
            "SELECT name, dflt_value FROM pragma_table_info(?) WHERE dflt_value NOTNULL", .text(schema.name)
        ) { ($0.text(0), $0.text(1) ?? "NULL") }
        for (column, expression) in defaults {
            try connection.run(
                "INSERT OR IGNORE INTO ambit_trash SELECT layer, record, ?, (\(expression)) FROM ambit_trash WHERE layer = ? GROUP BY record",
                FieldValue(column), FieldValue(schema.id))
        }
    }

    /// The cells of some fields, once the layer has a column for each.
    private func cells(of fields: [String: FieldValue]) throws -> Cells {
        for name in fields.keys.sorted() where schema.column(ofExactField: name) == nil {
            schema = try layers.alter(schema) { _ = try $0.column(for: name, type: fields[name]?.type) }
        }
        var cells = Cells()
        try cells.set(fields, in: schema)
        for name in cells.keys {
            if let exact = schema.column(named: name).flatMap(schema.exactColumn) { cells[exact] = .null }
        }
        return cells
    }

    private func write(_ cells: Cells, to row: Int64, isTrashed: Bool) throws {
        var cells = cells
        // An app's value has its id as its key too, and the old id must be free for another value.
        if let id = schema.column(ofField: "id").flatMap({ cells[$0.name] }), try !schema.isImported(connection) {
            cells["ambit_key"] = id
        }
        // Each row gets a writer of its own, so that no journal grows with the layer.
        guard isTrashed else { return try RowWriter(connection, layers: layers).update(row, in: schema, to: cells) }
        for (column, value) in cells {
            try connection.run(
                "REPLACE INTO ambit_trash VALUES (?, ?, ?, ?)", FieldValue(schema.id), .integer(row), .text(column),
                value)
        }
    }

    // MARK: Columns

    /// Replaces a column with one of the same name, so that the field keeps its name, its label and its roles.
    func retype(_ column: LayerSchema.Column, as type: FieldType, _ convert: (FieldValue) throws -> FieldValue) throws {
        guard !schema.kind.isBuiltInField(column.name) else {
            throw AmbitError(
                .wrongType, about: column.fieldName,
                "The field \(column.fieldName.quoted) always holds \(column.type.noun), so it cannot hold \(type.noun)."
            )
        }
        let idIndex = try schema.idIndex(connection).flatMap { $0.column == column.name ? $0 : nil }
        try alter(column) { table in
            try schema.exactColumn(of: column).map(dropColumn)
            try renameColumn(column.name, to: Self.oldValues)
            try connection.execute("ALTER TABLE \(schema.table) ADD COLUMN \(column.name.sqlName) \(type.declaration)")
            try table.reload()
            guard let idIndex, let position = table.schema.position(ofColumn: column.name) else { return }
            try connection.execute("DROP INDEX ambit_\(schema.id)_ids")
            try table.createIDIndex(on: position, unique: idIndex.isUnique)
        }
        try forEachRecord(reading: [LayerSchema.Column(name: Self.oldValues, type: column.type)]) {
            try $0[0] == .null ? [:] : [column.fieldName: convert($0[0])]
        }
        try alter(column) { _ in try dropColumn(Self.oldValues) }
    }

    func rename(_ column: LayerSchema.Column, to field: String) throws {
        try alter(column) { table in
            let (layer, name) = (FieldValue(schema.id), table.unusedColumnName(like: field))
            try renameColumn(column.name, to: name)
            if let exact = schema.exactColumn(of: column) {
                try renameColumn(exact, to: StoredValue.exactColumn(of: name))
            }
            try connection.run(
                "DELETE FROM ambit_fields WHERE layer = ? AND column_name = ?", layer, .text(column.name))
            try connection.run(
                "REPLACE INTO ambit_fields (layer, name, column_name) VALUES (?, ?, ?)", layer, .text(field),
                .text(name))
            try connection.run(
                "UPDATE ambit_roles SET column_name = ? WHERE layer = ? AND column_name = ?", .text(name), layer,
                .text(column.name))
        }
    }

    func remove(_ column: LayerSchema.Column) throws {
        try alter(column) { _ in
            try schema.exactColumn(of: column).map(dropColumn)
            try dropColumn(column.name)
            try deleteRows(naming: column.name, from: ["fields", "roles"])
        }
    }

    /// Changes a column while the triggers, which name every column, are off.
    private func alter(_ column: LayerSchema.Column, _ change: (inout LayerTable) throws -> Void) throws {
        let filled = "SELECT 1 FROM ambit_sources, json_each(columns) WHERE layer = ? AND value = ?"
        guard try !connection.exists(filled, FieldValue(schema.id), .text(column.name)) else {
            throw AmbitError(
                .invalidRequest, about: column.fieldName,
                "The field \(column.fieldName.quoted) of \(schema.name.quoted) is imported, so a refresh would change it "
                    + "back. Write its values to a new field instead.")
        }
        schema = try layers.alter(schema) { table in
            try table.schema.dropTriggers(connection)
            try SavedIndex.discard(layer: schema.id, connection)
            try change(&table)
        }
    }

    /// The tables that keep a record's cells apart from its row, by the names of their columns.
    private static let tablesOfCells = ["trash", "edits", "revision_cells"]

    private func renameColumn(_ name: String, to newName: String) throws {
        try connection.execute("ALTER TABLE \(schema.table) RENAME COLUMN \(name.sqlName) TO \(newName.sqlName)")
        for table in Self.tablesOfCells {
            try connection.run(
                "UPDATE OR REPLACE ambit_\(table) SET column_name = ? WHERE layer = ? AND column_name = ?",
                .text(newName),
                FieldValue(schema.id), .text(name))
        }
    }

    private func dropColumn(_ name: String) throws {
        try connection.execute("ALTER TABLE \(schema.table) DROP COLUMN \(name.sqlName)")
        try deleteRows(naming: name, from: Self.tablesOfCells)
    }

    private func deleteRows(naming column: String, from tables: [String]) throws {
        for table in tables {
            try connection.run(
                "DELETE FROM ambit_\(table) WHERE layer = ? AND column_name = ?", FieldValue(schema.id), .text(column))
        }
    }
}

extension LayerSchema {
    /// Unlike a filter, a migration must not find a field in another letter case, or by the name that its column has
    /// kept from before the field was renamed. It would overwrite or remove the wrong values.
    func column(ofExactField name: String) -> Column? {
        column(ofField: name).flatMap {
            $0.fieldName == name || $0.fieldNames.contains(name) || $0.name == name && kind.isBuiltInField(name)
                ? $0 : nil
        }
    }
}
