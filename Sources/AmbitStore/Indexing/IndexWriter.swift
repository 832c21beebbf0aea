import AmbitIndex
import AmbitSupport

/// Brings a layer's saved index up to date, inside a write transaction.
struct IndexWriter {
    let connection: Connection
    let options: Store.Options

    /// Gives a layer its triggers and a usable saved index, and returns it as it then is.
    ///
    /// - Parameters:
    ///   - schema: The layer.
    ///   - wasWatched: Whether every change so far was logged. If not, new triggers must not vouch for the old index.
    @discardableResult
    func restore(_ schema: LayerSchema, wasWatched: Bool) throws -> LayerSchema {
        if !wasWatched {
            try SavedIndex.discard(layer: schema.id, connection)
            try schema.renewKeyIndex(connection)
        }
        if !schema.hasCurrentTriggers { try schema.installTriggers(connection) }
        let current = try Catalogue(reading: connection).existingLayer(named: schema.name)
        if let fields = try SavedIndex(of: current, connection).fields {
            try current.startCopying(fields, connection)
        } else {
            try rebuild(current)
        }
        return current
    }

    /// Saves the blocks that the log has changed, and empties the log. Rebuilds if that cannot be done.
    func fold(_ schema: LayerSchema, progress: (Double) throws -> Void = { _ in }) throws {
        // A layer that grew by edits was indexed while empty, before it could be seen which fields are worth saving.
        guard let fields = try SavedIndex(of: schema, connection).fields,
            try Set(SavedIndex.chooseFields(of: schema, connection)).isSubset(of: fields)
        else {
            return try rebuild(schema, progress: progress)
        }
        do {
            let index = try loader().index(of: schema, on: ConnectionGroup(connection)).index
            let before = try connection.integer("SELECT max(id) FROM ambit_blocks") ?? 0
            try index.encodeUnsavedBlocks(measures: measures(among: fields, of: schema)) {
                try SavedIndex.save($0, layer: schema.id, connection)
            }
            let new = try connection.all("SELECT id FROM ambit_blocks WHERE id > ?", .integer(before)) { $0.integer(0) }
            try SavedIndex.discard(layer: schema.id, keeping: Set(index.blocks.compactMap(\.savedID) + new), connection)
            try SavedIndex.seal(schema, fields: fields, connection)
            try saveDerivedParts(of: schema, ofBlocksAfter: before, progress: progress)
        } catch is DamagedIndex {
            try rebuild(schema, progress: progress)
        }
    }

    func rebuild(_ schema: LayerSchema, progress: (Double) throws -> Void = { _ in }) throws {
        try SavedIndex.discard(layer: schema.id, connection)
        let fields = try SavedIndex.chooseFields(of: schema, connection)
        try loader().setup(for: schema, fields: fields, on: ConnectionGroup(connection)).build(
            measures: measures(among: fields, of: schema)
        ) {
            block, share in
            try SavedIndex.save(block, layer: schema.id, connection)
            try progress(schema.kind == .track ? share / 2 : share)
        }
        try SavedIndex.seal(schema, fields: fields, connection)
        try saveDerivedParts(of: schema, ofBlocksAfter: 0) { try progress((1 + $0) / 2) }
    }

    /// They come last, since each needs the blocks on both sides of its own.
    private func saveDerivedParts(of schema: LayerSchema, ofBlocksAfter id: Int64, progress: (Double) throws -> Void)
        throws
    {
        guard schema.kind == .track else { return }
        let state = try IndexState(
            unordered: SavedIndex.blocks(of: schema, reusing: [], connection), kind: .fixes, fields: [.time])
        let index = LayerIndex(
            state, setup: loader().setup(for: schema, fields: [.time], on: ConnectionGroup(connection)))
        try index.encodeDerivedParts(ofBlocksAfter: id) {
            try progress($0 / 2)
        } save: {
            try SavedIndex.save($2, as: $1, ofBlock: $0, connection)
        }
        try SavedIndex.renewRanges(in: index, of: schema, connection) { try progress((1 + $0) / 2) }
    }

    /// A loader of its own, since what it learns is void if the transaction rolls back.
    private func loader() -> IndexLoader {
        var options = options
        options.cacheSize = min(options.cacheSize, 64 << 20)
        return IndexLoader(options: options, isWriting: true)
    }

    private func measures(among fields: [ColumnKey], of schema: LayerSchema) -> [ColumnKey] {
        fields.filter { schema.source(of: $0)?.type == .number }
    }
}
