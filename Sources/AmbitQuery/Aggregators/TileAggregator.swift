import AmbitIndex

/// One point of a vector tile: a place, or all the places of one cell.
package enum TilePoint {
    case place(RecordID)
    /// It lies in its cell, near the middle of its places.
    case cluster(count: Int, at: MapPoint)
}

/// Counts the places of one tile for each cell of a grid, and finds about where their middle is.
///
/// It reads no positions where it can weigh the middles of blocks, or of smaller cells, by their counts instead.
private struct TileAggregator: Aggregator {
    struct Piece {
        let column: Int
        let row: Int
        var count: Int
        /// The sum of the places' positions, in worlds.
        var sum: SIMD2<Double>
        /// Where the place is in the index, if there is only one.
        let place: (block: Int, row: Int)
    }

    /// The world is `1 << level` cells wide.
    let level: Int
    /// A cell may come in several pieces.
    var pieces: [Piece] = []

    mutating func add(node position: Int, of index: LayerIndex) -> Bool {
        let node = index.tree.nodes[position]
        return add(node.extent.count, within: node.extent, first: (node.block, 0))
    }

    mutating func add(_ block: SelectedBlock) throws {
        guard case let total = try block.count(), total > 0 else { return }
        let (rows, index, position) = (try block.rows(), block.index, block.position)
        if add(total, within: index.tree.nodes[block.node].extent, first: (position, rows.first ?? 0)) { return }
        let saved = level < 16 ? try Int(index.cellRuns(of: index.blocks[position])[0].level) : 0
        let fine = min(level + 3, saved > level ? saved : level < 16 ? 16 : 32)
        let (shift, size) = (fine - level, 1 / Double(1 << fine))
        try block.forEachCell(at: fine) { column, row, run in
            guard case let count = total == rows.rowCount ? run.count : rows.count(in: run), count > 0 else { return }
            let sum = (SIMD2(Double(column), Double(row)) + 0.5) * (size * Double(count))
            let last = pieces.count - 1
            if last >= 0, pieces[last].column == column >> shift, pieces[last].row == row >> shift {
                pieces[last].count += count
                pieces[last].sum += sum
                return
            }
            var only = 0
            if count == 1 { rows.forEachRow(in: run) { only = $0 } }
            pieces.append(
                Piece(column: column >> shift, row: row >> shift, count: count, sum: sum, place: (position, only)))
        }
    }

    mutating func merge(_ other: TileAggregator) { pieces += other.pieces }

    /// Adds some of a node's places, if the node lies in one cell.
    private mutating func add(_ count: Int, within extent: Extent, first: (block: Int, row: Int)) -> Bool {
        guard let (column, row) = extent.onlyCell(at: level) else { return false }
        let share = Double(count) / Double(extent.count) / GridPoint.steps
        let sum = SIMD2(Double(extent.sumX), Double(extent.sumY)) * share
        pieces.append(Piece(column: column, row: row, count: count, sum: sum, place: first))
        return true
    }
}

extension Plan {
    /// The selected places of one tile, each of which is in exactly one point of exactly one tile of its zoom. It runs
    /// the plan straight away.
    ///
    /// Up to `limit` places are a point each. More are counted on a grid that is `1 << gridLevel` cells wide.
    package func points(of layer: SelectedLayer, inTile tile: (z: Int, x: Int, y: Int), gridLevel: Int, limit: Int)
        throws
        -> [TilePoint]
    {
        let (index, number, side) = (layer.index, layer.schema.id, 1 << gridLevel)
        let area = try Matcher(.inCells(CellSet(level: tile.z, members: [(tile.x, tile.y)])), on: index)
        let selection = Selection(layer: number, index: index, filters: layer.selection.conditions, box: area)
        let counted = add(TileAggregator(level: tile.z + gridLevel), over: selection)
        let listed = add(RowsAggregator(limit: limit), over: selection)
        let pieces = try answer { counted.result.pieces }.get()
        func place(_ id: Int64) -> TilePoint { .place(RecordID(layer: number, row: id)) }

        guard pieces.reduce(0, { $0 + $1.count }) > limit else {
            return try listed.result.blocks.flatMap { position, rows in
                let id = try index.ids(of: index.blocks[position], count: rows.count)
                var points: [TilePoint] = []
                rows.forEachRow { points.append(place(id($0))) }
                return points
            }
        }
        var cells = [TileAggregator.Piece?](repeating: nil, count: side * side)
        for piece in pieces {
            let cell = (piece.row & (side - 1)) * side + piece.column & (side - 1)
            cells[cell]?.count += piece.count
            cells[cell]?.sum += piece.sum
            if cells[cell] == nil { cells[cell] = piece }
        }
        return try cells.compactMap { $0 }.map { cell in
            guard cell.count > 1 else {
                return place(try index.ids(of: index.blocks[cell.place.block], count: 1)(cell.place.row))
            }
            let middle = cell.sum / Double(cell.count)
            return .cluster(count: cell.count, at: MapPoint(x: middle.x, y: middle.y))
        }
    }
}
