import AmbitIndex

/// Counts places per cell of a grid, in the view and in a margin around it. Because of the margin, it runs over a
/// selection without its box, and tests the box itself.
struct CellAggregator: Aggregator {
    /// A cell may come in several pieces, which ``Clustering`` adds up.
    private(set) var cells: [Cell] = []
    private let grid: CellGrid
    private let layer: Int
    /// Tells which of the places are in view.
    private let box: Matcher?

    init(on grid: CellGrid, for selection: Selection) {
        (self.grid, layer, box) = (grid, selection.layer, selection.box)
    }

    /// Whether it has given up, having found far more cells than markers could stand for.
    private(set) var hasTooManyCells = false

    func needs(node position: Int, of index: LayerIndex) -> Bool { grid.touches(index.tree.nodes[position].extent) }

    mutating func add(node position: Int, of index: LayerIndex) -> Bool {
        let (node, inView) = (index.tree.nodes[position], box?.match(at: position) ?? .allRows)
        guard inView != .someRows else { return false }
        if let cell = grid.cell(holdingAllOf: node, layer: layer, isInView: inView == .allRows) {
            cells.append(cell)
            return true
        }
        guard node.isLeaf, grid.isCoarse, case let sums = index.blocks[node.block].cellSums, !sums.isEmpty else {
            return false
        }
        grid.count(sums, isInView: inView == .allRows, layer: layer, block: node.block, into: &cells)
        return true
    }

    mutating func add(_ block: SelectedBlock) throws {
        guard !hasTooManyCells else { return }
        let inView = box?.match(at: block.node) ?? .allRows
        guard case let count = try block.count(), count > 0, case let rows = try block.rows() else { return }
        var visible = inView == .noRows ? RowMask(none: rows.rowCount) : rows
        if inView == .someRows, let box { try visible.formIntersection(block.rows(passing: box)) }
        if grid.isCoarse,
            var cell = grid.cell(
                holdingAllOf: block.index.tree.nodes[block.node], layer: layer, isInView: !visible.isEmpty)
        {
            (cell.count, cell.sample.row) = (count, rows.first ?? 0)
            (cell.sumX, cell.sumY) = try block.index.coarseSums(
                of: rows, count: count, in: block.index.blocks[block.position])
            if cells.last?.key == cell.key { cells[cells.count - 1].add(cell) } else { cells.append(cell) }
            return
        }
        try grid.count(rows, inView: visible, of: block, layer: layer, into: &cells)
        hasTooManyCells = cells.count > grid.cellLimit
    }

    mutating func merge(_ other: CellAggregator) {
        cells += other.cells
        hasTooManyCells = hasTooManyCells || other.hasTooManyCells
    }
}
