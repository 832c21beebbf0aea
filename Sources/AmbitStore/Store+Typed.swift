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
    /// Refuses a query that does not fit its type, and first migrates the layer if the answer depends on that.
    ///
    /// Only the first such query after a type has changed writes anything.
    package func prepare<Row>(for query: Query<Row>, needsPosition: Bool) throws {
        guard !query.isForArray else {
            throw AmbitError(
                .invalidRequest,
                "The query is an array source's; expected one from Query(\(Row.self).self) for a store.")
        }
        func open<Typed: Codable & Identifiable>(_ type: Typed.Type) throws {
            try (query as? Query<Typed>).map { try prepareLayer(for: $0, needsPosition: needsPosition) }
        }
        if Row.self != Record.self, let type = Row.self as? any (Codable & Identifiable).Type { try open(type) }
    }

    private func prepareLayer<Row: Codable & Identifiable>(for query: Query<Row>, needsPosition: Bool) throws {
        try query.checkProperties(stored: true)
        guard needsPosition || !query.fieldNames.isEmpty || query.from != nil || query.to != nil else { return }
        for name in query.layers ?? [] {
            let check = { try QueryCheck(query, needsPosition: needsPosition, layer: name, in: $0) }
            guard let found = try read(check), found.needsMigration || !found.lacking.isEmpty else { continue }
            try editNow(undoable: false) { editor in
                let migration = TypeMigration(to: found.example, editor.rows)
                let mapping = try migration.apply(to: editor.rows.layers.layer(named: name, kind: .places))
                for property in found.lacking { try migration.fill(property, in: mapping) }
            }
        }
    }
}
