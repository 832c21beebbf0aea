import Foundation

/// The edits of one transaction. It is valid only inside ``Store/edit(undoable:_:)``.
public struct Editor {
    let rows: RowWriter

    /// Adds a place.
    ///
    /// - Parameters:
    ///   - coordinate: Where it is, or nil for a record without a position.
    ///   - fields: Its values. Every layer of places has `name`, `description` and `time`.
    ///   - layer: The layer, which is created if it is missing.
    /// - Returns: The new record's id.
    @discardableResult
    public func addPlace(at coordinate: Coordinate?, fields: [String: FieldValue] = [:], to layer: String) throws
        -> RecordID
    {
        try addPoint(at: coordinate, fields: fields, to: layer, kind: .places)
    }

    /// Adds a place or a fix.
    package func addPoint(at coordinate: Coordinate?, fields: [String: FieldValue], to layer: String, kind: Layer.Kind)
        throws -> RecordID
    {
        let schema = try rows.layers.layer(named: layer, kind: kind)
        var cells = try Cells(position: coordinate, in: schema)
        try cells.set(fields, in: schema)
        return try rows.insert(cells, into: schema)
    }

    /// Adds a field to a layer, unless it has it already. A missing layer is created, as a layer of places.
    public func addField(_ name: String, type: FieldType, to layer: String) throws {
        let schema = try rows.layers.layer(
            named: layer, kind: rows.layers.catalogue.layer(named: layer)?.kind ?? .places)
        guard let known = schema.field(named: name) else {
            _ = try rows.layers.alter(schema) { _ = try $0.column(for: name, type: type) }
            return
        }
        guard known.type == type else {
            throw AmbitError(
                .wrongType, about: name, "The field \(name.quoted) of \(layer.quoted) already holds \(known.type.noun)."
            )
        }
    }

    /// Removes a layer with all its records, its trash and its sources. It cannot be undone.
    ///
    /// Their bytes may stay in the file's free space until ``Store/erase(_:)`` clears it.
    public func dropLayer(_ name: String) throws {
        try rows.layers.drop(rows.layers.catalogue.existingLayer(named: name))
    }

    /// Gives a layer another name. Its records keep their ids. It is not a step that can be undone.
    public func renameLayer(_ name: String, to newName: String) throws {
        try rows.layers.rename(rows.layers.catalogue.existingLayer(named: name), to: newName)
    }

    /// Sets some of a record's fields, and leaves the others as they are.
    public func update(_ id: RecordID, fields: [String: FieldValue]) throws {
        let schema = try layer(of: id)
        var cells = Cells()
        try cells.set(fields, in: schema)
        try rows.update(id.row, in: schema, to: cells)
    }

    /// Moves a place or a fix. Nil takes a place's position away.
    public func move(_ id: RecordID, to coordinate: Coordinate?) throws {
        let schema = try layer(of: id)
        try rows.update(id.row, in: schema, to: Cells(position: coordinate, in: schema))
    }

    /// Writes what a draft of an untyped record has changed, and leaves the rest as it now is in the store.
    public func save(_ draft: Draft<Record>) throws {
        let (old, new) = (draft.original, draft.value)
        var fields = new.fields.filter { old.fields[$0] ?? .null != $1 }
        for (name, value) in old.fields where new.fields[name] == nil && value != .null { fields[name] = .null }
        if new.name != old.name { fields["name"] = FieldValue(new.name) }
        if new.time != old.time { fields["time"] = new.time.map(FieldValue.time) ?? .null }
        try update(old.id, fields: fields)
        if new.coordinate != old.coordinate { try move(old.id, to: new.coordinate) }
    }

    /// Deletes a record. It goes to the trash, from which it can be restored, and no import brings it back.
    public func delete(_ id: RecordID) throws {
        guard try rows.delete(id) else { throw AmbitError.notFound(id) }
    }

    /// Brings a deleted record back, with its id and all its values.
    public func restore(_ id: RecordID) throws {
        guard try rows.restore(id) else {
            throw AmbitError(
                .notFound, about: id.description,
                "Record \(id) cannot be restored: it is not in the trash, or another has taken its id.")
        }
    }

    /// Forgets all deleted records and removed attachments, and all that imports have removed, overwritten or skipped.
    ///
    /// None of it can then be restored. The attachments of deleted records go too, whichever program deleted those.
    public func emptyTrash() throws {
        try rows.attachments.erase(rows.attachments.statuses().filter(\.isTrash).map(\.id))
        for table in ["trash", "revisions", "revision_cells", "revision_additions", "skipped"] {
            try rows.connection.run("DELETE FROM ambit_\(table)")
        }
    }

    /// Adds fixes to a track, which is created if it is missing. A timed fix that it has already is not added again.
    ///
    /// Nor is one that has been deleted or erased from it.
    ///
    /// - Returns: How many were added.
    @discardableResult
    public func append(_ fixes: [Fix], to layer: String) throws -> Int {
        let schema = try rows.layers.layer(named: layer, kind: .track)
        let isKnown = try rows.knownKeyTest(for: schema)
        return try fixes.count { fix in
            let cells = try Cells(fix, in: schema)
            if let key = cells["ambit_key"], try isKnown(key) { return false }
            _ = try rows.insert(cells, into: schema)
            return true
        }
    }

    /// Returns a record as the transaction sees it, or nil if there is none.
    public func record(_ id: RecordID) throws -> Record? {
        guard let schema = try rows.layers.catalogue.layer(id: id.layer) else { return nil }
        return try RecordReader(rows.connection, layers: [schema]).record(at: id)
    }

    func layer(of id: RecordID) throws -> LayerSchema {
        guard let schema = try rows.layers.layer(id: id.layer) else { throw AmbitError.notFound(id) }
        return schema
    }
}

/// A copy of a value to edit in a form. Nothing changes in the store until it is saved.
///
/// Saving writes only the properties that were changed here, so it keeps what others have changed meanwhile.
@dynamicMemberLookup
public struct Draft<Row> {
    /// The value as it was when the draft was made.
    public let original: Row
    /// The value as it has been edited.
    public var value: Row

    /// Starts a draft of a value that is in a store.
    public init(_ original: Row) { (self.original, value) = (original, original) }

    /// A property of the edited value.
    public subscript<Value>(dynamicMember property: WritableKeyPath<Row, Value>) -> Value {
        get { value[keyPath: property] }
        set { value[keyPath: property] = newValue }
    }

    /// Throws the edits away.
    public mutating func revert() { value = original }
}

extension Draft: Sendable where Row: Sendable {}

extension Draft: Equatable where Row: Equatable {
    /// Whether there is anything to save.
    public var hasChanges: Bool { value != original }
}

extension Draft: Identifiable where Row: Identifiable {
    /// The id of the value.
    public var id: Row.ID { original.id }
}
