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
    /// The bins that each field was last counted in. An edit seldom changes them, so a new block's histogram is counted
    /// in the same pass as its summary.
    let likelyLayouts: Locked<[ColumnKey: BinLayout]>
    /// The summaries and histograms of the previous state, which still hold for all nodes but `staleNodes`.
    let inherited: Locked<(summaries: [ColumnKey: [FieldSummary]], bins: [BinKey: [Int32]])>
    let staleNodes: [Int]

    package convenience init(unordered blocks: [Block], kind: IndexKind, fields: [ColumnKey]) {
        self.init(blocks: blocks.sorted { $0.header.firstKey < $1.header.firstKey }, kind: kind, fields: fields)
    }

    init(blocks: [Block], kind: IndexKind, fields: [ColumnKey], likelyLayouts: [ColumnKey: BinLayout] = [:]) {
        (self.fields, self.blocks, tree) = (fields, blocks, SummaryTree(blocks: blocks, kind: kind))
        (self.likelyLayouts, inherited, staleNodes) = (Locked(likelyLayouts), Locked(([:], [:])), [])
    }

    /// The state after a few blocks have each been replaced by one. Only the nodes above those are summed again.
    init(_ earlier: IndexState, replacing positions: [Int], in blocks: [Block]) {
        var tree = earlier.tree
        staleNodes = tree.replace(positions, in: blocks)
        (fields, self.blocks, self.tree) = (earlier.fields, blocks, tree)
        likelyLayouts = Locked(earlier.likelyLayouts.value)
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
        if let column = setup.cache.column(key, in: block.slot) { return column }
        try setup.cancellation?.check()
        let column = try load(key, of: block)
        // The scanning kernels rely on this.
        guard column.count == block.count else { throw DamagedIndex() }
        if keeping { setup.cache.keep(column, as: key, in: block.slot) }
        return column
    }

    /// A block's values of a numeric field in sorted order, which is computed on first use and cached.
    package func order(_ key: ColumnKey, of block: Block) throws -> ValueOrder {
        if let order = setup.cache.order(key, in: block.slot) { return order }
        try setup.cancellation?.check()
        let order = try ValueOrder(
            column(key, of: block, keeping: false).numbers, at: column(.coarse, of: block, keeping: false).grid)
        setup.cache.keep(order, as: key, in: block.slot)
        return order
    }

    package func topRows(_ key: ColumnKey, of block: Block) throws -> TopRows {
        try setup.cache.part(key.topRows, in: block.slot) {
            if let id = block.savedID, setup.carries(key) {
                return try setup.storage.savedPart(key.topRows, ofBlock: id)
            }
            return try TopRows(of: column(key, of: block).numbers, ids: column(.id, of: block).ids)
        }
    }

    package func topTexts(_ key: ColumnKey, of block: Block, descends: Bool) throws -> TopTexts {
        let name = TopTexts.Key(field: key, descends: descends)
        if let known = block.statistics.withLock({ $0.topTexts[name] }) { return known }
        try setup.cancellation?.check()
        let found = try TopTexts(of: column(key, of: block, keeping: false).text.strings, descends: descends)
        block.statistics.withLock { $0.topTexts[name] = found }
        return found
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
    func numbers(_ key: ColumnKey, of block: Block, at rows: RowMask) throws -> (Int) -> Double {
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
            let numbers = try setup.storage.rows([key], ids: ids[missing])[key]
            guard numbers.count == missing.count else { throw DamagedIndex() }
            known?.merge(zip(missing, numbers)) { $1 }
            block.statistics.withLock { $0.lookedUp[key] = known }
        }
        return { known?[$0] ?? .nan }
    }

    /// A value that another module derives from the whole index, once for each state.
    package func derived<Value: Sendable>(_ make: () throws -> Value) throws -> Value {
        try state.derived.value(for: ObjectIdentifier(Value.self), unless: setup.cancellation, make) as? Value ?? make()
    }

    private func load(_ key: ColumnKey, of block: Block) throws -> Column {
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
        var loaded = Column.numbers([])
        try setup.readRows([key], of: [column(.id, of: block).ids]) { _, table, rows in
            table.columns(at: rows)[key]
        } then: {
            loaded = $1 ?? loaded
        }
        return loaded
    }
}

// MARK: Summaries of fields

// Each block stores its summary as soon as that is computed, so the work of a cancelled query is not lost.
extension LayerIndex {
    /// Sums up a field over the whole layer.
    package func summary(of key: ColumnKey) throws -> FieldSummary { try summaries(of: key).first ?? FieldSummary() }

    /// A field's summary for each node of the tree.
    package func summaries(of key: ColumnKey) throws -> [FieldSummary] {
        try state.summaries.value(for: key, unless: setup.cancellation) {
            var summaries = state.inherited.withLock { $0.summaries.removeValue(forKey: key) } ?? []
            let outdated = summaries.isEmpty ? Array(tree.nodes.indices.reversed()) : state.staleNodes
            try summarize(key, of: blocks(at: outdated).filter { $0.statistics.withLock { $0.summaries[key] == nil } })
            if summaries.isEmpty { summaries = Array(repeating: FieldSummary(), count: tree.nodes.count) }
            for index in outdated {
                let node = tree.nodes[index]
                if node.isLeaf {
                    summaries[index] = blocks[node.block].statistics.withLock { $0.summaries[key] } ?? FieldSummary()
                } else {
                    summaries[index] = summaries[index + 1]
                    summaries[index].add(summaries[node.right])
                }
            }
            return summaries
        }
    }

    /// A field's count per bin for each node of the tree, one node after another.
    package func binCounts(of key: ColumnKey, in layout: BinLayout) throws -> [Int32] {
        let (name, width) = (IndexState.BinKey(field: key, layout: layout.fingerprint), layout.count)
        return try state.bins.value(for: name, unless: setup.cancellation) {
            state.likelyLayouts.withLock { $0[key] = layout }
            var counts = state.inherited.withLock { $0.bins.removeValue(forKey: name) } ?? []
            let outdated = counts.isEmpty ? Array(tree.nodes.indices.reversed()) : state.staleNodes
            let leaves = blocks(at: outdated)
            var found = leaves.map { $0.statistics.withLock { $0.bins[key] } }
            let missing = found.indices.filter { found[$0]?.layout != name.layout }
            let counted = try parallelMap(missing, ifMoreThan: 16) { leaf in
                let bins = try layout.bins(of: column(key, of: leaves[leaf], keeping: false).numbers)
                leaves[leaf].statistics.withLock { $0.bins[key] = bins }
                return bins
            }
            for (leaf, bins) in zip(missing, counted) { found[leaf] = bins }
            if counts.isEmpty { counts = Array(repeating: 0, count: tree.nodes.count * width) }
            for index in outdated {
                let (node, start) = (tree.nodes[index], index * width)
                if node.isLeaf {
                    for (bin, count) in zip(0..<width, found.removeLast()?.counts ?? []) {
                        counts[start + bin] = Int32(count)
                    }
                } else {
                    for bin in 0..<width {
                        counts[start + bin] = counts[start + width + bin] &+ counts[node.right * width + bin]
                    }
                }
            }
            return counts
        }
    }

    /// Computes and stores a field's summary for each of the blocks.
    private func summarize(_ key: ColumnKey, of missing: [Block]) throws {
        guard setup.carries(key) else {
            // One pass over the table is far quicker than looking up each block's scattered rows.
            let ids = try parallelMap(missing, ifMoreThan: 16) { try column(.id, of: $0).ids }
            return try setup.readRows([key], of: ids) { _, table, rows in
                table.columns(at: rows)[key].map { ($0, FieldSummary(of: $0)) }
            } then: { index, made in
                guard let (column, summary) = made else { return }
                missing[index].statistics.withLock { $0.summaries[key] = summary }
                setup.cache.keep(column, as: key, in: missing[index].slot)
            }
        }
        let layout = state.likelyLayouts.value[key]
        _ = try parallelMap(missing, ifMoreThan: 16) { block in
            try setup.cancellation?.check()
            let column = try column(key, of: block, keeping: false)
            let (summary, bins) = (FieldSummary(of: column), layout?.bins(of: column.numbers))
            block.statistics.withLock { ($0.summaries[key], $0.bins[key]) = (summary, bins) }
        }
    }

    /// The blocks of the leaves among `nodes`, in reverse order.
    private func blocks(at nodes: [Int]) -> [Block] {
        nodes.reversed().compactMap { tree.nodes[$0].isLeaf ? blocks[tree.nodes[$0].block] : nil }
    }
}
