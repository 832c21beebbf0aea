import AmbitIndex
import AmbitSupport

/// Brings a layer's saved index up to date, inside a write transaction.
struct IndexWriter {
    let connection: Connection
    let options: StoreConfiguration

    /// Gives a layer its triggers and a usable saved index, and returns it as it then is.
    ///
    /// - Parameters:
    ///   - schema: The layer.
    ///   - isLogComplete: Whether every change so far was logged. If not, the old index is discarded.
    @discardableResult
    func ensureIndex(_ schema: LayerSchema, isLogComplete: Bool) throws -> LayerSchema {
        if !isLogComplete {
            try SavedIndex.discard(layer: schema.id, connection)
            try schema.renewKeyIndex(connection)
        }
        if !schema.hasCurrentTriggers { try schema.installTriggers(connection) }
        let current = try Catalogue.layer(named: schema.name, connection)
        if let fields = try SavedIndex(of: current, connection).fields {
            try current.startCopying(fields, connection)
        } else {
            try rebuild(current)
        }
        return current
    }

    /// Merges the log into the saved index: it saves the changed blocks and empties the log. It rebuilds the index if
    /// that cannot be done.
    func mergeLog(_ schema: LayerSchema, progress: (Double) throws -> Void = { _ in }) throws {
        // A layer that was created empty chose its saved fields before it had any rows, so the choice is made again.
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
            let new = try connection.integers("SELECT id FROM ambit_blocks WHERE id > ?", .integer(before))
            try SavedIndex.discard(layer: schema.id, keeping: Set(index.blocks.compactMap(\.savedID) + new), connection)
            try SavedIndex.markComplete(schema, fields: fields, connection)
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
        try SavedIndex.markComplete(schema, fields: fields, connection)
        try saveDerivedParts(of: schema, ofBlocksAfter: 0) { try progress((1 + $0) / 2) }
    }

    /// Saves a track's strip trees, motion spans and rendered ranges. It runs after the blocks are saved, since each
    /// part depends on the neighbouring blocks.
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

    /// A separate loader, since what it caches would be wrong if the transaction rolled back.
    private func loader() -> IndexLoader { IndexLoader(options: options.limitingCache(to: 64 << 20), isWriting: true) }

    private func measures(among fields: [ColumnKey], of schema: LayerSchema) -> [ColumnKey] {
        fields.filter { schema.source(of: $0)?.type == .number }
    }
}
