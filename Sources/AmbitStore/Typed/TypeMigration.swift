import Foundation

/// Migrates a layer to an app's own type, inside a write transaction: its columns, its position and its time.
///
/// Every record decodes to the same value afterwards as before. The migration makes filters, sorts and maps agree with
/// those values.
struct TypeMigration<Row: Codable & Identifiable> {
    private let connection: Connection
    private let layers: SchemaEditor
    private let example: Row

    init(to example: Row, _ rows: RowWriter) {
        (self.example, connection, layers) = (example, rows.connection, rows.layers)
    }

    /// Returns the mapping of the example once the layer exists and has all that the type needs.
    func apply(toLayer name: String) throws -> TypeMapping<Row> {
        let existing = try layers.catalogue.layer(named: name)?.kind
        // Most saves are of places, and need not take the value apart a second time.
        let isPlace = existing == .places && StatedLayout(of: Row.self).shape == nil
        let kind = try isPlace ? .places : Properties(of: example).layerKind(of: Row.self, existing: existing)
        return try apply(to: layers.layer(named: name, kind: kind))
    }

    private func apply(to schema: LayerSchema) throws -> TypeMapping<Row> {
        let old = try TypeMapping(example, onto: schema, connection)
        if try old.isUpToDate { return old }
        let hasRecords = try connection.exists("SELECT 1 FROM \(schema.table)")
        if old.movesPosition, let held = old.currentPosition, old.example[held.key] == nil,
            hasRecords
        {
            throw TypeMapping<Row>.refusal(
                about: held.key,
                "the records' positions were saved as \(held.description), which it no longer has. "
                    + "List a renamed property in its recordLayout")
        }
        var toFill: Set<String> = []
        var schema = try alter(schema) { table in
            try setAxisNames(to: nil, in: &table, from: old)
            for property in old.unmapped where try !addColumn(for: property, to: &table, from: old) {
                toFill.insert(property.name)
            }
            try old.position?.save(for: table.schema, connection)
            if let shape = old.shape { try table.schema.choose(shape, forRole: LayerSchema.shapeRole, connection) }
        }
        if old.movesPosition || !toFill.isEmpty {
            schema = try rewrite(toFill, movingPosition: old.movesPosition, from: old, to: schema)
        }
        schema = try alter(schema) { table in
            if old.movesPosition { try dropColumnsOfPosition(in: &table, from: old) }
            try setAxisNames(to: old.position, in: &table, from: old)
            if let time = try old.newTime { try setTime(time, in: &table) }
        }
        return try TypeMapping(example, onto: schema, connection)
    }

    /// Writes the value that a property decodes to into the rows where it is NULL.
    func fill(_ name: String, in mapping: TypeMapping<Row>) throws {
        guard let column = mapping.example[name].flatMap(mapping.column) else { return }
        let lacking = "\(mapping.schema.columns[column].name.sqlName) ISNULL"
        _ = try rewrite([name], movingPosition: false, from: mapping, to: mapping.schema, where: lacking)
    }

    /// A value's cells, once the layer has a column for each exact value among them.
    func cells(of mapping: TypeMapping<Row>, _ value: Row) throws -> (mapping: TypeMapping<Row>, cells: Cells) {
        let (cells, lacking) = try mapping.cells()
        guard !lacking.isEmpty else { return (mapping, cells) }
        let schema = try alter(mapping.schema) { table in
            for column in lacking { try table.exactColumn(of: column) }
        }
        let widened = try TypeMapping(value, onto: schema, connection)
        return (widened, try widened.cells().cells)
    }

    private func alter(_ schema: LayerSchema, _ change: (inout LayerTable) throws -> Void) throws -> LayerSchema {
        try layers.alter(schema) { table in
            // Triggers name every column. Making them again also tells readers that names and roles have changed.
            try table.schema.dropTriggers(connection)
            try change(&table)
        }
    }

    /// Adds or renames a property's column, and returns false if the existing rows must be rewritten to fill it.
    private func addColumn(for property: Property, to table: inout LayerTable, from old: TypeMapping<Row>) throws
        -> Bool
    {
        guard let type = TypeMapping<Row>.fieldType(of: property) else { return true }
        if let earlier = old.earlierColumn(of: property).map({ old.schema.columns[$0] }) {
            // A built-in column keeps its name and its meaning, so values that enter or leave one are copied.
            let isBuiltIn = old.schema.kind.isBuiltInField(earlier.name)
            guard !isBuiltIn, old.column(of: property) == nil else {
                if old.column(of: property) == nil { _ = try table.column(for: property.name, type: type) }
                return false
            }
            try connection.run(
                "DELETE FROM ambit_fields WHERE layer = ? AND column_name = ? AND NOT ?", FieldValue(old.schema.id),
                .text(earlier.name), .boolean(old.schema.isImported(connection)))
            try connection.run(
                "REPLACE INTO ambit_fields (layer, name, column_name) VALUES (?, ?, ?)", FieldValue(old.schema.id),
                .text(property.name), .text(earlier.name))
            try table.reload()
            return true
        }
        let wasPosition = old.currentPosition?.passes(through: property.name) == true
        let absent =
            property.name == "id" ? .constant(.null) : AbsentValue(of: property.name, in: Row.self, like: old.example)
        guard case .constant(let start) = absent, !wasPosition else {
            _ = try table.column(for: property.name, type: type)
            return false
        }
        // The column's default gives every record its value at once, and also those that other writers add.
        let position = try table.column(for: property.name, type: type, default: start.cell)
        if property.name == "id" { try table.createIDIndex(on: position, unique: true) }
        if let exact = start.exact { try table.exactColumn(of: table.schema.columns[position].name, default: exact) }
        return true
    }

    /// Decodes each record with the old mapping, and writes the named properties with the new one. Trashed records are
    /// rewritten too.
    private func rewrite(
        _ names: Set<String>, movingPosition: Bool, from old: TypeMapping<Row>, to new: LayerSchema,
        where condition: String = "1"
    ) throws -> LayerSchema {
        // These writes must not become an undo step, so each uses a throwaway ``RowWriter`` and journal.
        var rows: RowWriter { RowWriter(connection, layers: layers) }
        let recordID = { RecordID(layer: new.id, row: $0) }
        let trashed = try connection.all("SELECT DISTINCT record FROM ambit_trash WHERE layer = ?", FieldValue(new.id))
        {
            recordID($0.integer(0))
        }.filter(rows.restore)
        let isTrashed = Set(trashed)
        var schema = new
        for row in try connection.integers("SELECT _rowid_ FROM \(new.table) WHERE \(condition)") {
            guard let record = try RecordReader(connection, layers: [old.schema]).recordWithGeometry(at: recordID(row))
            else {
                continue
            }
            let value: Row
            do { value = try record.value(of: Row.self) } catch {
                // A record that is unreadable for an unrelated reason is skipped, and does not block the migration.
                let lacked = (error as? PropertyFault)?.path ?? ""
                let isNewPosition =
                    old.currentPosition == nil && movingPosition && old.position?.passes(through: lacked) == true
                let isLacking = (names.contains(lacked) || isNewPosition) && !isTrashed.contains(recordID(row))
                guard isLacking || movingPosition && record.coordinate != nil else { continue }
                throw AmbitError(
                    .wrongType, about: (error as? PropertyFault)?.path,
                    AmbitError.unreadable(record, as: Row.self, error).description)
            }
            let mapping = try TypeMapping(value, onto: schema, connection)
            let columns =
                names.compactMap { mapping.example[$0].flatMap(mapping.column) }.map { schema.columns[$0].name }
                + (movingPosition ? ["latitude", "longitude"] : [])
            let wanted = Set(columns + columns.map(StoredValue.exactColumn))
            let written = try cells(of: mapping, value)
            schema = written.mapping.schema
            var changes = written.cells.filter { wanted.contains($0.key) }
            for name in names {
                // Clears the old column, whose value would otherwise be used whenever the built-in column is NULL.
                guard let property = mapping.example[name], let earlier = mapping.earlierColumn(of: property) else {
                    continue
                }
                changes[schema.columns[earlier].name] = .null
            }
            try rows.update(row, in: schema, to: changes)
        }
        for record in trashed { _ = try rows.delete(record) }
        return schema
    }

    /// Lets filters and other programs find the position's columns by the names of the properties that they hold.
    private func setAxisNames(to position: PositionPath?, in table: inout LayerTable, from old: TypeMapping<Row>) throws
    {
        guard let position else {
            guard old.movesPosition, let held = old.currentPosition, held.owner == nil else { return }
            try connection.run(
                "DELETE FROM ambit_fields WHERE layer = ? AND name IN (?, ?)", FieldValue(old.schema.id),
                .text(held.latitude), .text(held.longitude))
            return try table.reload()
        }
        guard position.owner == nil, position != .plain else { return }
        _ = try table.column(for: position.latitude, type: .number, builtIn: "latitude")
        _ = try table.column(for: position.longitude, type: .number, builtIn: "longitude")
    }

    /// Drops the columns of properties that are now the position. A second copy would go stale when the record is
    /// moved.
    private func dropColumnsOfPosition(in table: inout LayerTable, from old: TypeMapping<Row>) throws {
        for position in old.properties.filter(old.isPosition).compactMap({ old.ownColumn(named: $0.name) }) {
            let column = old.schema.columns[position]
            for name in [column.name, old.schema.exactColumn(of: column)].compactMap({ $0 }) {
                try connection.execute("ALTER TABLE \(old.schema.table) DROP COLUMN \(name.sqlName)")
            }
            try connection.run(
                "DELETE FROM ambit_fields WHERE layer = ? AND column_name = ?", FieldValue(old.schema.id),
                .text(column.name))
            try SavedIndex.discard(layer: old.schema.id, connection)
        }
        try table.reload()
    }

    private func setTime(_ property: Property, in table: inout LayerTable) throws {
        let mapping = try TypeMapping(example, onto: table.schema, connection)
        guard let column = mapping.column(of: property).map({ table.schema.columns[$0].name }) else { return }
        let (layer, isStated) = (FieldValue(table.schema.id), mapping.layout.time != nil)
        // Someone who has chosen no time for the layer keeps that choice.
        if !isStated, column != "time" {
            return try table.schema.position(ofColumn: column).map { try table.suggest(.time, for: $0) } ?? ()
        }
        guard column != "time" else {
            return try connection.run("DELETE FROM ambit_roles WHERE layer = ? AND role = 'time'", layer)
        }
        try table.schema.choose(column, forRole: "time", connection)
        // A built-in column can be displaced from its role only if it has a field name, so it is given one.
        _ = try table.column(
            for: mapping.ownColumn(named: "time") == nil ? "time" : "ambit_time", type: .time, builtIn: "time")
    }
}
