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
    ///   - limit: The most changes to return at once.
    /// - Returns: A page of changes. If the token is not this layer's, or has expired, it starts over.
    /// - Throws: ``AmbitError`` if a record is not a `Row`, or the store cannot be written, since it notes what it has seen.
    /// - Complexity: Grows with the changes. The first call reads the whole layer, as does one after an import, a change
    ///   of the schema or some thousands of edits.
    public func changes<Row: Codable & Identifiable & Sendable>(
        of type: Row.Type, in layer: String? = nil, since token: String?, limit: Int = 1000
    ) async throws -> Changes<Row> where Row.ID: Codable & Sendable {
        try await changes(in: layer ?? "\(type)", since: token, limit: limit) {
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
        } ?? Changes([], startsOver: true)
    }

    /// Returns what any writer has added, changed or deleted in a layer since a token, as untyped records.
    ///
    /// It works as ``changes(of:in:since:limit:)`` does, but throws if there is no such layer.
    public func changes(in layer: String, since token: String?, limit: Int = 1000) async throws -> Changes<Record> {
        let changes: Changes<Record>? = try await changes(in: layer, since: token, limit: limit) {
            $0
        } deletedID: { entry, schema, connection in
            try connection.exists("SELECT 1 FROM \(schema.table) WHERE _rowid_ = ?", .integer(entry.record.row))
                ? nil : entry.record
        }
        if let changes { return changes }
        throw try await asyncRead { AmbitError.unknownLayer(layer, among: $0.catalogue.layers.map(\.name)) }
    }

    /// Returns nil if there is no such layer.
    private func changes<Row: Identifiable & Sendable>(
        in layer: String, since token: String?, limit: Int, row: @escaping @Sendable (Record) throws -> Row,
        deletedID: @escaping @Sendable (ChangeFeed.Entry, LayerSchema, Connection) throws -> Row.ID?
    ) async throws -> Changes<Row>? where Row.ID: Sendable {
        guard limit > 0 else {
            throw AmbitError(.invalidRequest, "The limit of changes is \(limit); expected 1 or more.")
        }
        // The records must be those that the feed has hashed, so both come from one transaction.
        @Sendable func page(of schema: LayerSchema, on connection: Connection) throws -> Changes<Row> {
            let page = try ChangeFeed(of: schema, on: connection).entries(since: token, limit: limit)
            let reader = RecordReader(connection, layers: [schema])
            return try Changes(
                page.all.compactMap { try $0.isDeleted ? nil : reader.recordWithGeometry(at: $0.record).map(row) },
                deleting: page.all.compactMap { try $0.isDeleted ? deletedID($0, schema, connection) : nil }.uniqued(),
                token: page.token, hasMore: page.hasMore, startsOver: page.startsOver)
        }
        let (exists, current) = try await asyncRead { snapshot -> (Bool, Changes<Row>?) in
            guard let schema = snapshot.catalogue.layer(named: layer) else { return (false, nil) }
            let isCurrent = try ChangeFeed(of: schema, on: snapshot.connection).isCurrent
            return (true, try isCurrent ? page(of: schema, on: snapshot.connection) : nil)
        }
        guard exists, current == nil else { return current }
        return try await edit(undoable: false) { editor in
            guard let schema = try editor.rows.layers.catalogue.layer(named: layer) else { return nil }
            try ChangeFeed(of: schema, on: editor.rows.connection).scan()
            return try page(of: schema, on: editor.rows.connection)
        }
    }
}
