extension Store {
    /// Adds `value`, or updates the record with its id, as one step that can be undone.
    ///
    /// - Parameters:
    ///   - value: The value to store. A new property gets a new column.
    ///   - layer: The layer, which is created if it is missing. By default it is named after the type.
    /// - Returns: The record's id, which is also the id of its marker.
    @discardableResult
    public func save<Row: Codable & Identifiable & Sendable>(_ value: Row, in layer: String? = nil) async throws
        -> RecordID
    where Row.ID: Codable {
        try await edit { try $0.save(value, in: layer) }
    }

    /// Writes the properties that the draft has changed, as one step that can be undone.
    ///
    /// - Returns: The draft to carry on with, if the form stays open. It counts changes from this save on.
    @discardableResult
    public func save<Row: Codable & Identifiable & Sendable>(_ draft: Draft<Row>, in layer: String? = nil) async throws
        -> Draft<Row>
    where Row.ID: Codable {
        try await edit { try $0.save(draft, in: layer) }
        return Draft(draft.value)
    }

    /// Deletes the record with the id of `value`, as one step that can be undone.
    ///
    /// - Returns: The record's id, with which it can be restored.
    @discardableResult
    public func delete<Row: Codable & Identifiable & Sendable>(_ value: Row, in layer: String? = nil) async throws
        -> RecordID
    where Row.ID: Codable {
        try await edit { try $0.delete(value, in: layer) }
    }

    /// Returns the id of the record that holds `value`, by which its attachments are found.
    ///
    /// - Throws: ``AmbitError`` of kind `notFound` if no record has the value's id.
    public func recordID<Row: Codable & Identifiable & Sendable>(of value: Row, in layer: String? = nil) async throws
        -> RecordID
    where Row.ID: Codable {
        try await asyncRead {
            try $0.connection.recordID(of: Row.self, id: value.id, in: layer ?? "\(Row.self)", among: $0.catalogue)
        }
    }

    /// Returns the value with this id, or nil if there is none.
    public func fetch<Row: Codable & Identifiable & Sendable>(_ type: Row.Type, id: Row.ID, in layer: String? = nil)
        async throws -> Row?
    where Row.ID: Codable & Sendable {
        try await asyncRead { try $0.connection.fetch(type, id: id, in: $0.catalogue.layer(named: layer ?? "\(type)")) }
    }
}

extension Query where Row: Codable & Identifiable & Sendable {
    /// Creates a query for values of an app's own type. Until the first one is saved, its frames are empty.
    ///
    /// - Parameters:
    ///   - type: The type of the rows.
    ///   - layer: The layer. By default it is named after the type.
    ///   - viewport: What the map shows, or nil for everywhere.
    ///   - filter: The condition that values must meet.
    public init(_ type: Row.Type, in layer: String? = nil, viewport: Viewport? = nil, where filter: Filter<Row>? = nil)
    {
        self.init(viewport: viewport, layers: [layer ?? "\(type)"], filter: filter) { try $0.decoded() }
    }
}

extension Store {
    package func prepare<Row>(for query: Query<Row>, needsPosition: Bool) throws {
        try query.prepareLayers(needsPosition: needsPosition, reading: read) { try editNow(undoable: false, $0) }
    }
}

extension Query {
    typealias LayerChange = (Editor) throws -> Void

    /// Refuses a query that does not fit its type, and first migrates the layer if the answer depends on that.
    ///
    /// Only the first such query after a type has changed writes anything.
    func prepareLayers(
        needsPosition: Bool, reading read: ((StoreSnapshot) throws -> LayerChange?) throws -> LayerChange?,
        writing write: (LayerChange) throws -> Void
    ) throws {
        guard !isForArray else {
            throw AmbitError(
                .invalidRequest,
                "The query is an array source's; expected one from Query(\(Row.self).self) for a store.")
        }
        guard Row.self != Record.self, let type = Row.self as? any (Codable & Identifiable).Type else { return }
        try checkProperties(stored: true)
        guard needsPosition || !fieldNames.isEmpty || from != nil || to != nil else { return }
        for name in layers ?? [] {
            try read { try migration(to: type, of: name, needsPosition: needsPosition, in: $0) }.map(write)
        }
    }

    private func migration<Typed: Codable & Identifiable>(
        to type: Typed.Type, of layer: String, needsPosition: Bool, in snapshot: StoreSnapshot
    ) throws -> LayerChange? {
        guard let query = self as? Query<Typed>,
            let found = try QueryCheck(query, needsPosition: needsPosition, layer: layer, in: snapshot),
            found.needsMigration || !found.lacking.isEmpty
        else { return nil }
        return { editor in
            let migration = TypeMigration(to: found.example, editor.rows)
            let mapping = try migration.apply(toLayer: layer)
            for property in found.lacking { try migration.fill(property, in: mapping) }
        }
    }
}
