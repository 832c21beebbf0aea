import AmbitGeometry
import AmbitSupport

/// One layer's index at one committed state: its blocks in order, under a tree of summaries.
///
/// It is immutable, so all the queries of that state share it. Its memos only cache what is computed from the blocks.
package final class IndexState: Sendable {
    /// A field, and the fingerprint of the bins that it is counted in.
    struct BinKey: Hashable {
        let field: ColumnKey
        let layout: UInt64
    }

    package let fields: [ColumnKey]
    package let blocks: [Block]
    let tree: SummaryTree
    /// For a field, each node's summary, or its counts per bin.
    let summaries = Memo<ColumnKey, [FieldSummary]>()
    let bins = Memo<BinKey, [Int32]>()
    /// What other modules derive from the whole index, by its type.
    let derived = Memo<ObjectIdentifier, any Sendable>()
    let typicalRanges = Memo<ColumnKey, TypicalRange?>()
    /// The typical range that each field last had. An edit seldom changes it, so a new block's histogram is counted in
    /// the same pass as its summary.
    let earlierRanges: Locked<[ColumnKey: TypicalRange]>
    /// The summaries and histograms of the previous state, which still hold for all nodes but `staleNodes`.
    let inherited: Locked<(summaries: [ColumnKey: [FieldSummary]], bins: [BinKey: [Int32]])>
    let staleNodes: [Int]

    package convenience init(unordered blocks: [Block], kind: IndexKind, fields: [ColumnKey]) {
        self.init(blocks: blocks.sorted { $0.header.firstKey < $1.header.firstKey }, kind: kind, fields: fields)
    }

    init(blocks: [Block], kind: IndexKind, fields: [ColumnKey], earlierRanges: [ColumnKey: TypicalRange] = [:]) {
        (self.fields, self.blocks, tree) = (fields, blocks, SummaryTree(blocks: blocks, kind: kind))
        (self.earlierRanges, inherited, staleNodes) = (Locked(earlierRanges), Locked(([:], [:])), [])
    }

    /// The state after a few blocks have each been replaced by one. Only the nodes above those are summed again.
    init(_ earlier: IndexState, replacing positions: [Int], in blocks: [Block]) {
        var tree = earlier.tree
        staleNodes = tree.replace(positions, in: blocks)
        (fields, self.blocks, self.tree) = (earlier.fields, blocks, tree)
        earlierRanges = Locked(earlier.earlierRanges.value)
        inherited = Locked((earlier.summaries.known, earlier.bins.known))
    }

    package var extent: Extent { tree.nodes.first?.extent ?? Extent() }
}

/// An ``IndexState`` as one query reads it, through that query's own storage. Any thread may use it.
package final class LayerIndex: Sendable {
    package let state: IndexState
    package let setup: IndexSetup
    package let blocks: [Block]
    package let tree: SummaryTree

    package init(_ state: IndexState, setup: IndexSetup) {
        (self.state, self.setup, blocks, tree) = (state, setup, state.blocks, state.tree)
    }

    package var extent: Extent { state.extent }

    /// One column of a block, from the cache or from storage. Unless `keeping` is false, it is then cached.
    package func column(_ key: ColumnKey, of block: Block, keeping: Bool = true) throws -> Column {
        if case .memory(let columns) = block.origin, let column = columns[key] { return column }
        if case .column(let column) = setup.cache.item(key, in: block.slot) { return column }
        try setup.cancellation?.check()
        let column = try load(key, of: block)
        // The scanning kernels rely on this.
        guard column.count == block.count else { throw DamagedIndex() }
        if keeping { setup.cache.keep(.column(column), byteCount: column.byteCount, as: key, in: block.slot) }
        return column
    }

    package func geometry(at row: Int, of block: Block) throws -> UnwrappedGeometry {
        if let geometry = setup.cache.geometry(at: row, in: block.slot) { return geometry }
        try setup.cancellation?.check()
        guard let stored = try setup.storage.geometry(ofShape: column(.id, of: block).ids[row]) else {
            throw DamagedIndex()
        }
        let geometry = UnwrappedGeometry(stored, forDrawing: true)
        setup.cache.keep(geometry, at: row, in: block.slot)
        return geometry
    }

    /// Returns a function that gives a column's numbers, but only for `rows`. The column is one that is not saved.
    ///
    /// A few rows are looked up, and remembered with the block. For more, one pass over the whole table is quicker.
    func lookUp(_ key: ColumnKey, of block: Block, at rows: RowMask) throws -> (Int) -> Double {
        var known = block.statistics.withLock { $0.summaries[key] == nil ? $0.lookedUp[key] ?? [:] : nil }
        var missing: [Int] = []
        rows.forEachRow { if known?[$0] == nil { missing.append($0) } }
        guard known != nil, (known?.count ?? 0) + missing.count <= block.count / 16 else {
            // Only a track's blocks have neighbouring rows, which are quick to read on their own.
            if known != nil, setup.kind != .fixes { _ = try summaries(of: key) }
            let numbers = try column(key, of: block).numbers
            return { numbers[$0] }
        }
        if !missing.isEmpty {
            let ids = try column(.id, of: block).ids
            missing.sort { ids[$0] < ids[$1] }
            let numbers = try read(key, ids: ids[missing]).numbers
            guard numbers.count == missing.count else { throw DamagedIndex() }
            known?.merge(zip(missing, numbers)) { $1 }
            block.statistics.withLock { $0.lookedUp[key] = known }
        }
        return { known?[$0] ?? .nan }
    }

    /// Reads a column for a few records straight from the rows. The ids must ascend.
    package func read(_ key: ColumnKey, ids: [Int64]) throws -> Column {
        let (source, derive) = self.source(of: key)
        let table = try setup.storage.rows([source], ids: ids)
        guard table.ids.count == ids.count, let column = table.columns(at: Array(ids.indices))[source] else {
            throw DamagedIndex()
        }
        return derive(column)
    }

    /// The first result that `find` gives for a field's texts, in the order of the rows.
    package func firstResult<Found>(inTextsOf key: ColumnKey, _ find: (String) -> Found?) throws -> Found? {
        var (next, limit) = (Int64?.some(.min), 64)
        while let first = next {
            try setup.cancellation?.check()
            let table = try setup.storage.rows([key], from: first, limit: limit)
            let texts = table.columns(at: Array(table.ids.indices))[key]?.text.strings ?? StringBuffer()
            for text in texts { if let found = find(text) { return found } }
            (next, limit) = (table.ids.last.flatMap { $0 < .max ? $0 + 1 : nil }, min(4 * limit, 16_384))
        }
        return nil
    }

    /// The column to read for a key, and what turns it into the key's own.
    func source(of key: ColumnKey) -> (key: ColumnKey, derive: (Column) -> Column) {
        guard let definition = setup.cache.derivedColumns[key] else { return (key, { $0 }) }
        return (definition.source, { definition.make(key, $0.text) })
    }

    /// A value that another module derives from the whole index, once for each state.
    package func derived<Value: Sendable>(_ make: () throws -> Value) throws -> Value {
        try state.derived.value(for: ObjectIdentifier(Value.self), unless: setup.cancellation, make) as? Value ?? make()
    }

    private func load(_ key: ColumnKey, of block: Block) throws -> Column {
        if case (let source, let derive) = source(of: key), source != key {
            return try derive(column(source, of: block, keeping: false))
        }
        if setup.carries(key) {
            switch block.origin {
            case .saved(let id):
                return try setup.storage.savedPart(key, ofBlock: id)
            case .renewed(let base):
                return try column(key, of: base, keeping: false)
            case .patched(let base, let rowMap, let added):
                guard let extra = added[key] else { throw DamagedIndex() }
                return try column(key, of: base, keeping: false).picking(rowMap, extra: extra)
            case .memory: break
            }
        }
        if let planes = cachedNumberPlanes(key, of: block) { return planes.column }
        var loaded = Column.numbers([])
        try setup.readRows([key], of: [column(.id, of: block).ids]) { _, table, rows in
            table.columns(at: rows)[key]
        } then: {
            loaded = $1 ?? loaded
        }
        return loaded
    }
}
