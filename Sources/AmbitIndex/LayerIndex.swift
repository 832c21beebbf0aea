import AmbitGeometry
import Foundation

/// One layer's index at one committed state: its blocks in order, under a tree of summaries.
///
/// One query at a time may use it. Within that query, any thread may ask for columns and geometries.
package final class LayerIndex {
    package let setup: IndexSetup
    package let blocks: [Block]
    let tree: SummaryTree
    var fieldTrees: [ColumnKey: [FieldSummary]] = [:]
    /// The bins that each field was last counted in. An edit seldom changes them.
    var likelyLayouts: [ColumnKey: BinLayout] = [:]
    /// For a track, once a selection has been made of it.
    var course: Course?
    /// Those in the file, some of which changes may since have voided.
    package var chapters: [Chapter] = []
    var binTrees: [ColumnKey: BinTree] = [:]
    /// The sums of the state before, which hold for all but the stale nodes.
    var inherited: (stale: [Int], fieldTrees: [ColumnKey: [FieldSummary]], binTrees: [ColumnKey: BinTree]) = (
        [], [:], [:]
    )

    typealias BinTree = (layout: BinLayout, counts: [Int32])

    package convenience init(setup: IndexSetup, unordered blocks: [Block]) {
        self.init(setup: setup, blocks: blocks.sorted { $0.outline.firstKey < $1.outline.firstKey })
    }

    init(setup: IndexSetup, blocks: [Block]) {
        self.setup = setup
        self.blocks = blocks
        tree = SummaryTree(blocks: blocks, kind: setup.kind)
    }

    /// The index after a few of its blocks have each been replaced by one. Only the nodes above those are summed again.
    init(_ earlier: LayerIndex, replacing positions: [Int], in blocks: [Block]) {
        var tree = earlier.tree
        inherited = (tree.replace(positions, in: blocks), earlier.fieldTrees, earlier.binTrees)
        (setup, self.blocks, self.tree) = (earlier.setup, blocks, tree)
    }

    package var extent: Extent { tree.nodes.first?.extent ?? Extent() }

    func column(_ key: ColumnKey, of block: Block, keeping: Bool = true) throws -> Column {
        if case .memory(let columns) = block.origin, let column = columns[key] { return column }
        if let column = setup.cache.column(key, on: block.shelf) { return column }
        let column = try load(key, of: block)
        // The scanning kernels rely on this.
        guard column.count == block.count else { throw DamagedIndex() }
        if keeping { setup.cache.keep(column, as: key, on: block.shelf) }
        return column
    }

    func order(_ key: ColumnKey, of block: Block) throws -> ValueOrder {
        if let order = setup.cache.order(key, of: block) { return order }
        let order = try ValueOrder(
            column(key, of: block, keeping: false).numbers, at: column(.coarse, of: block, keeping: false).grid)
        setup.cache.keep(order, as: key, of: block)
        return order
    }

    func geometry(at row: Int, of block: Block) throws -> UnwrappedGeometry {
        if let geometry = setup.cache.geometry(at: row, of: block) { return geometry }
        let id = try column(.id, of: block).ids[row]
        guard let stored = try setup.storage.geometry(ofShape: id) else {
            throw DamagedIndex()
        }
        let geometry = UnwrappedGeometry(stored)
        setup.cache.keep(geometry, at: row, of: block)
        return geometry
    }

    private func load(_ key: ColumnKey, of block: Block) throws -> Column {
        if setup.carries(key) {
            switch block.origin {
            case .saved(let id):
                return try setup.storage.savedColumn(key, ofBlock: id)
            case .renewed(let base):
                return try column(key, of: base, keeping: false)
            case .patched(let base, let picks, let added):
                guard let extra = added[key] else { throw DamagedIndex() }
                return try column(key, of: base, keeping: false).picking(picks, extra: extra)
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
