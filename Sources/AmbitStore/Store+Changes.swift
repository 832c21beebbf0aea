import AmbitSupport
import Foundation

extension Store {
    /// Returns what any writer has added, changed or deleted in a layer of your own type since a token.
    ///
    /// A value comes once, as it is now, however often it has changed. Save the token after you have dealt with the
    /// changes, so that a crash repeats them and loses none.
    ///
    /// - Parameters:
    ///   - type: The type of the values.
    ///   - layer: The layer. By default it is named after the type.
    ///   - token: The token of the last changes, or nil for all the values.
    ///   - peer: Leaves out what ``Editor/apply(_:from:in:)`` last wrote for this name, so that it is not sent back.
    ///   - limit: The most changes to return at once.
    /// - Returns: A page of changes. If the token is not this layer's, or has expired, it starts over.
    /// - Throws: ``AmbitError`` if a record is not a `Row`, if the token's layer has been dropped or renamed, or if the store cannot be written, since it notes what it has seen.
    /// - Complexity: Grows with the changes. The first call reads the whole layer, as does one after an import, a change
    ///   of the schema or some thousands of edits.
    public func changes<Row: Codable & Identifiable & Sendable>(
        of type: Row.Type, in layer: String? = nil, since token: String?, excluding peer: String? = nil,
        limit: Int = 1000
    ) async throws -> Changes<Row> where Row.ID: Codable & Sendable {
        try await changes(
            in: layer ?? "\(type)", since: token, excluding: peer, limit: limit, mayBeMissing: token == nil
        ) {
            try $0.decoded()
        } deletedID: { entry, schema, connection in
            let cells =
                entry.id == .null
                ? SyntheticID.candidates(forRow: entry.record.row).map { StoredValue(cell: $0) } : [entry.id]
            guard
                let (cell, id) = cells.lazy.compactMap({ cell in (try? cell.decoded(as: Row.ID.self)).map { (cell, $0) }
                }).first
            else { return nil }
            // Another record may have the id now.
            return try connection.row(withValueID: cell, in: schema) == nil ? id : nil
        }
    }

    /// Returns what any writer has added, changed or deleted in a layer since a token, as untyped records.
    ///
    /// It works as ``changes(of:in:since:excluding:limit:)`` does, but throws if there is no such layer.
    public func changes(in layer: String, since token: String?, limit: Int = 1000) async throws -> Changes<Record> {
        try await changes(in: layer, since: token, excluding: nil, limit: limit, mayBeMissing: false) {
            $0
        } deletedID: { entry, schema, connection in
            try connection.exists("SELECT 1 FROM \(schema.table) WHERE _rowid_ = ?", .integer(entry.record.row))
                ? nil : entry.record
        }
    }

    /// A type's layer is missing until its first save. Once a token has been given, a missing layer must not read as one
    /// whose values have all been deleted.
    private func changes<Row: Identifiable & Sendable>(
        in layer: String, since token: String?, excluding peer: String?, limit: Int, mayBeMissing: Bool,
        row: @escaping @Sendable (Record) throws -> Row,
        deletedID: @escaping @Sendable (ChangeFeed.Entry, LayerSchema, Connection) throws -> Row.ID?
    ) async throws -> Changes<Row> where Row.ID: Sendable {
        guard limit > 0 else {
            throw AmbitError(.invalidRequest, "The limit of changes is \(limit); expected 1 or more.")
        }
        // The records must be those that the feed has hashed, so both come from one transaction.
        @Sendable func page(of schema: LayerSchema, on connection: Connection) throws -> Changes<Row> {
            let page = try ChangeFeed(of: schema, on: connection).entries(since: token, excluding: peer, limit: limit)
            let reader = RecordReader(connection, layers: [schema])
            return try Changes(
                page.all.compactMap { try $0.isDeleted ? nil : reader.recordWithGeometry(at: $0.record).map(row) },
                deleting: page.all.compactMap { try $0.isDeleted ? deletedID($0, schema, connection) : nil }.uniqued(),
                token: page.token, hasMore: page.hasMore, startsOver: page.startsOver)
        }
        let current = try await asyncRead { snapshot -> Changes<Row>? in
            if mayBeMissing, snapshot.catalogue.layer(named: layer) == nil { return Changes([], startsOver: true) }
            let schema = try snapshot.catalogue.existingLayer(named: layer)
            let isCurrent = try ChangeFeed(of: schema, on: snapshot.connection).isCurrent
            return try isCurrent ? page(of: schema, on: snapshot.connection) : nil
        }
        if let current { return current }
        return try await edit(undoable: false) { editor in
            let schema = try editor.rows.layers.catalogue.existingLayer(named: layer)
            try ChangeFeed(of: schema, on: editor.rows.connection).scan()
            return try page(of: schema, on: editor.rows.connection)
        }
    }
}

extension Editor {
    /// Saves and deletes what another store or a back end has changed, and notes where those changes came from.
    ///
    /// Ask for this store's own changes with `excluding: peer`. Otherwise they would include these, and sending them back
    /// could overwrite a newer edit. It deletes only ``Changes/deletedIDs``, even if the changes start over.
    ///
    /// - Parameters:
    ///   - changes: The changes. Each overwrites the value that this store has.
    ///   - peer: A name of your choice for where they come from.
    ///   - layer: The layer, which is created if it is missing. By default it is named after the type.
    public func apply<Row: Codable & Identifiable & Sendable>(
        _ changes: Changes<Row>, from peer: String, in layer: String? = nil
    ) throws
    where Row.ID: Codable {
        guard !changes.values.isEmpty || !changes.deletedIDs.isEmpty else { return }
        func scan(from peer: String?) throws {
            guard let schema = try rows.layers.catalogue.layer(named: layer ?? "\(Row.self)") else { return }
            try ChangeFeed(of: schema, on: rows.connection).scan(from: peer)
        }
        try scan(from: nil)
        for id in changes.deletedIDs { try delete(Row.self, id: id, in: layer) }
        for value in changes.values { try save(value, in: layer) }
        try scan(from: peer)
    }
}
