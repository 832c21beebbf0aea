import Foundation

extension Editor {
    /// Adds `value`, or updates the record with its id. A new property gets a new column.
    ///
    /// - Parameters:
    ///   - value: The value to store.
    ///   - layer: The layer, which is created if it is missing. By default it is named after the type.
    /// - Returns: The record's id, which is also the id of its marker.
    @discardableResult
    public func save<Row: Codable & Identifiable & Sendable>(_ value: Row, in layer: String? = nil) throws -> RecordID
    where Row.ID: Codable {
        let (mapping, cells) = try cells(of: value, in: layer ?? "\(Row.self)")
        let (schema, id) = (mapping.schema, try StoredValue(encoding: value.id))
        if let row = try rows.connection.row(withValueID: id, in: schema) {
            try rows.update(row, in: schema, to: cells)
            return RecordID(layer: schema.id, row: row)
        }
        guard try id.cell.string != nil || rows.connection.row(withValueID: id, in: schema, isRounded: true) == nil
        else {
            throw AmbitError(
                .wrongType, about: "id",
                "The id \(value.id) of \(Row.self) is too close to another's: an id must differ within its first 15 digits, or by a microsecond."
            )
        }
        let target = try rows.insert(cells.merging(["ambit_key": id.cell]) { $1 }, into: schema)
        // Swift never decodes `let id = UUID()`, so every fetch would return a new id. The layer's first save checks
        // for that.
        if target.row == 1, try fetch(Row.self, id: value.id, in: layer)?.id != value.id {
            throw AmbitError(
                .wrongType, about: "id",
                "\(Row.self) gets a new id each time that it is decoded. Declare its id with var, not let.")
        }
        return target
    }

    /// Writes the properties that the draft has changed, and leaves the others as they now are in the store.
    ///
    /// - Throws: ``AmbitError`` of kind `notFound` if the record has been deleted.
    public func save<Row: Codable & Identifiable & Sendable>(_ draft: Draft<Row>, in layer: String? = nil) throws
    where Row.ID: Codable {
        let name = layer ?? "\(Row.self)"
        let target = try recordID(of: Row.self, id: draft.original.id, in: name)
        guard draft.value.id == draft.original.id else {
            throw AmbitError(.invalidRequest, about: "id", "A draft cannot change its record's id.")
        }
        let (before, old) = try cells(of: draft.original, in: name)
        let (after, new) = try cells(of: draft.value, in: name)
        let schema = after.schema
        // A column that the new value has brought was null in the original.
        var changes = new.changes(from: old.merging(new.mapValues { _ in .null }) { known, _ in known })
        // An unchanged value may encode to different JSON, as one that contains a set does.
        for property in after.properties where !StoredProperty.isPlain(property.type) {
            // The JSON must also have the same characters in some order, since a type's `==` may compare only an id.
            guard let column = after.column(of: property).map({ schema.columns[$0].name }),
                let text = changes[column]?.string,
                text.sorted() == old[column]?.string?.sorted(), let earlier = before.example[property.name]?.value,
                (property.value as? any Equatable)?.isEqual(toAny: earlier) == true
            else { continue }
            changes[column] = nil
        }
        // A cell and its exact value go together, so that two writers' values never mix.
        for column in new.keys where changes[column] != nil || changes[StoredValue.exactColumn(of: column)] != nil {
            for name in [column, StoredValue.exactColumn(of: column)] { changes[name] = new[name] }
        }
        try rows.update(target.row, in: schema, to: changes)
    }

    /// Deletes the record with the id of `value`.
    ///
    /// - Returns: The record's id, with which it can be restored.
    @discardableResult
    public func delete<Row: Codable & Identifiable & Sendable>(_ value: Row, in layer: String? = nil) throws -> RecordID
    where Row.ID: Codable {
        let id = try recordID(of: Row.self, id: value.id, in: layer ?? "\(Row.self)")
        try delete(id)
        return id
    }

    /// Returns the value with this id as the transaction sees it, or nil if there is none.
    public func fetch<Row: Codable & Identifiable & Sendable>(_ type: Row.Type, id: Row.ID, in layer: String? = nil)
        throws -> Row?
    where Row.ID: Codable {
        try rows.connection.fetch(type, id: id, in: rows.layers.catalogue.layer(named: layer ?? "\(type)"))
    }

    /// Returns the id of the record that holds `value`, by which its attachments are found.
    ///
    /// - Throws: ``AmbitError`` of kind `notFound` if no record has the value's id.
    public func recordID<Row: Codable & Identifiable & Sendable>(of value: Row, in layer: String? = nil) throws
        -> RecordID
    where Row.ID: Codable {
        try recordID(of: Row.self, id: value.id, in: layer ?? "\(Row.self)")
    }

    private func recordID<Row: Codable & Identifiable & Sendable>(of type: Row.Type, id: Row.ID, in layer: String)
        throws
        -> RecordID
    where Row.ID: Codable {
        try rows.connection.recordID(of: type, id: id, in: layer, among: rows.layers.catalogue)
    }

    /// Migrates the layer to the value's type, and returns the value's cells with the mapping that gave them.
    private func cells<Row: Codable & Identifiable>(of value: Row, in layer: String) throws -> (
        mapping: TypeMapping<Row>, cells: Cells
    ) {
        let migration = TypeMigration(to: value, rows)
        let mapping = try migration.apply(toLayer: layer)
        try rows.layers.indexValueIDs(of: mapping.schema)
        return try migration.cells(of: mapping, value)
    }
}

extension Connection {
    func recordID<Row: Identifiable>(of type: Row.Type, id: Row.ID, in layer: String, among catalogue: Catalogue) throws
        -> RecordID
    where Row.ID: Codable {
        let id = try StoredValue(encoding: id)
        guard let schema = catalogue.layer(named: layer), let row = try row(withValueID: id, in: schema) else {
            throw AmbitError(
                .notFound, about: id.cell.asText,
                "There is no \(type) with the id \(id.cell.asText.quoted) in \(layer.quoted). It may have been deleted."
            )
        }
        return RecordID(layer: schema.id, row: row)
    }

    /// Finds the row of the value with this id. With `isRounded`, it finds any row whose id rounds to the same cell.
    func row(withValueID id: StoredValue, in schema: LayerSchema, isRounded: Bool = false) throws -> Int64? {
        let field = schema.column(ofField: "id")
        let column = field?.name.sqlName ?? "NULL"
        let exact = field.flatMap(schema.exactColumn)?.sqlName ?? "NULL"
        // Format 1 rounded every date, so one that has no exact value may be this one.
        let isSame = isRounded ? "1" : id.cell.date == nil ? "\(exact) IS ?1" : "(\(exact) IS ?1 OR \(exact) ISNULL)"
        for cell in id.cell.equalSpellings {
            let sql = "SELECT _rowid_ FROM \(schema.table) WHERE \(column) = ?2 AND \(isSame)"
            if let row = try integer(sql, FieldValue(id.exact), cell) { return row }
        }
        return try SyntheticID.row(of: id.cell).flatMap {
            try integer("SELECT _rowid_ FROM \(schema.table) WHERE _rowid_ = ? AND \(column) ISNULL", .integer($0))
        }
    }

    func fetch<Row: Codable & Identifiable & Sendable>(_ type: Row.Type, id: Row.ID, in schema: LayerSchema?) throws
        -> Row?
    where Row.ID: Codable {
        guard let schema, let row = try row(withValueID: StoredValue(encoding: id), in: schema) else { return nil }
        return try RecordReader(self, layers: [schema]).recordWithGeometry(at: RecordID(layer: schema.id, row: row))?
            .decoded(as: type)
    }
}

extension FieldValue {
    /// Swift takes the composed and decomposed forms of a text for equal, and SQLite does not.
    fileprivate var equalSpellings: [FieldValue] {
        guard let text = string, text.utf8.contains(where: { $0 >= 128 }) else { return [self] }
        return [text, text.precomposedStringWithCanonicalMapping, text.decomposedStringWithCanonicalMapping].map {
            .text($0)
        }
    }
}
