import AmbitIndex
import AmbitSupport
import AmbitTracks

/// A square of cells on a grid on which the world is `1 << level` cells wide.
///
/// It may reach past any edge of the world. Columns then wrap around, and rows are empty.
package struct CellSquare: Sendable {
    package let level: Int
    package let left: Int
    package let top: Int
    package let side: Int

    package init(level: Int, left: Int, top: Int, side: Int) {
        (self.level, self.left, self.top, self.side) = (level, left, top, side)
    }

    /// How far east of the square's first column a column of the world is.
    fileprivate func offset(ofColumn column: Int) -> Int { (column &- left) & (1 &<< level &- 1) }

    fileprivate func touches(_ extent: Extent) -> Bool {
        let shift = 32 - level
        guard extent.placed > 0, Int(extent.high.y) >> shift >= top, Int(extent.low.y) >> shift < top + side else {
            return false
        }
        let (west, east) = (Int(extent.low.x) >> shift, Int(extent.high.x) >> shift)
        return offset(ofColumn: west) < side || offset(ofColumn: west) + east - west >= 1 << level
    }
}

/// Counts the selected places, or the fixes that are not flagged, for each cell of a square.
///
/// All its copies add to one grid, a block at a time. A grid for each copy would take longer to clear and merge than the
/// counting does, and a list of pieces would grow with the fixes, which are not sorted by cell.
private struct CellCountAggregator: Aggregator {
    let square: CellSquare
    let counts: Locked<[UInt32]>
    var pieces: [(cell: UInt32, count: UInt32)] = []

    func needs(node position: Int, of index: LayerIndex) -> Bool { square.touches(index.tree.nodes[position].extent) }

    mutating func add(node position: Int, of index: LayerIndex) -> Bool {
        let extent = index.tree.nodes[position].extent
        guard index.setup.kind == .places, let (column, row) = extent.onlyCell(at: square.level) else { return false }
        add(extent.count, column: column, row: row)
        flush()
        return true
    }

    mutating func add(_ block: SelectedBlock) throws {
        guard try block.count() > 0 else { return }
        var rows = try block.rows()
        if block.index.setup.kind == .fixes { try block.index.removeFlagged(from: &rows, ofBlock: block.position) }
        let isWhole = rows.count == rows.rowCount
        try block.forEachCell(at: square.level) { column, row, run in
            add(isWhole ? run.count : rows.count(in: run), column: column, row: row)
        }
        flush()
    }

    func merge(_ other: CellCountAggregator) {}

    @inline(__always)
    private mutating func add(_ count: Int, column: Int, row: Int) {
        guard count > 0, row >= square.top, row < square.top + square.side else { return }
        // A square that is wider than the world has some columns twice.
        var offset = square.offset(ofColumn: column)
        while offset < square.side {
            pieces.append((UInt32((row - square.top) * square.side + offset), UInt32(count)))
            offset += 1 &<< square.level
        }
    }

    private mutating func flush() {
        counts.withLock { for (cell, count) in pieces { $0[Int(cell)] &+= count } }
        pieces.removeAll(keepingCapacity: true)
    }
}

extension LayerSource {
    /// How many of the query's places and good fixes each cell has, row by row. The query's viewport plays no part.
    package func readCounts(in square: CellSquare, of query: Query<some Any>) throws -> [UInt32] {
        var query = query
        query.viewport = nil
        return try plan(for: query, needsPosition: true) { try $0.counts(in: square, of: $0.select(query)).get() }
    }
}

extension Plan {
    /// How many of the layers' places and good fixes each cell has, row by row. Their boxes play no part.
    package func counts(in square: CellSquare, of layers: [SelectedLayer]) -> Planned<[UInt32]> {
        let counts = Locked([UInt32](repeating: 0, count: square.side * square.side))
        for layer in layers.of(.places, .track) {
            _ = add(CellCountAggregator(square: square, counts: counts), over: layer.selection.withoutBox)
        }
        return answer { counts.value }
    }
}
