import AmbitGeometry
import AmbitIndex
import AmbitSupport

/// The places of one cell of the grid, or some of them.
struct Cell {
    let column: Int
    let row: Int
    var count: Int
    var sumX: UInt64
    var sumY: UInt64
    var isInView: Bool
    /// Where the first of the places is in the index.
    var sample: (layer: Int, block: Int, row: Int)

    var key: UInt64 { Cell.key(column: column, row: row) }

    /// Takes in more places of the same cell.
    mutating func add(_ other: Cell) {
        (count, sumX, sumY) = (count + other.count, sumX &+ other.sumX, sumY &+ other.sumY)
        isInView = isInView || other.isInView
        if other.sample < sample { sample = other.sample }
    }

    static func key(column: Int, row: Int) -> UInt64 { UInt64(column) << 32 | UInt64(row) }
}

/// The part of a world-fixed grid that lies in and around a view. A cell is 32 points wide.
struct CellGrid {
    /// The world is `1 << level` cells wide.
    let level: Int
    /// A pass stops counting cells once it has this many.
    let cellLimit: Int
    /// The view's own cells. Columns run on past the world's width where it crosses 180°.
    private let columns: ClosedRange<Int>
    private let rows: ClosedRange<Int>
    /// How many cells around the view are counted too.
    let margin: Int

    init(around bounds: Bounds, zoom: Int, margin: Int, cellLimit: Int) {
        level = zoom + 3
        self.margin = margin
        self.cellLimit = cellLimit
        let low = GridPoint(Coordinate(latitude: bounds.north, longitude: bounds.west))
        let high = GridPoint(Coordinate(latitude: bounds.south, longitude: bounds.east))
        let shift = 32 - level
        let (left, top) = (Int(low.x) >> shift, Int(low.y) >> shift)
        columns = left...max(left, Int(high.x) >> shift + (bounds.crossesAntimeridian ? 1 << level : 0))
        rows = top...max(top, Int(high.y) >> shift)
    }

    /// A grid whose view is the smallest box around `cells`, which lie close together.
    init(around cells: CellSet, margin: Int) {
        (level, self.margin, cellLimit) = (cells.level, margin, .max)
        let (width, first) = (1 << cells.level, cells.members[0].column)
        let across = cells.members.map { first + (($0.column - first + width / 2) & (width - 1)) - width / 2 }
        let down = cells.members.map(\.row)
        (columns, rows) = ((across.min() ?? 0)...(across.max() ?? 0), (down.min() ?? 0)...(down.max() ?? 0))
    }

    /// The view's cells with the margin.
    var cellRanges: (columns: Range<Int>, rows: Range<Int>) {
        (
            (columns.lowerBound - margin..<columns.upperBound + margin + 1).prefix(width),
            max(0, rows.lowerBound - margin)..<min(width, rows.upperBound + margin + 1)
        )
    }

    var zoom: Int { level - 3 }
    var width: Int { 1 << level }
    private var shift: Int { 32 - level }

    /// Whether cells are so large that the upper half of a position places it to an eighth of a point.
    var isCoarse: Bool { level <= CellSum.level }

    /// The width of the world in the units of a cell's sums.
    var steps: Double { isCoarse ? 0x1p16 : GridPoint.steps }

    /// How many cells a cell lies outside the view, the short way round.
    func distanceFromView(column: Int, row: Int) -> Int {
        let east = (column - columns.lowerBound) & (width - 1)
        let across = east < columns.count ? 0 : min(east - columns.count + 1, width - east)
        return max(across, rows.lowerBound - row, row - rows.upperBound)
    }

    /// Whether the grid leaves out no cell of the world.
    var isWholeWorld: Bool {
        columns.count + 2 * margin >= width && rows.lowerBound <= margin && rows.upperBound + margin >= width - 1
    }

    func touches(_ extent: Extent) -> Bool {
        guard extent.placed > 0, Int(extent.high.y) >> shift >= rows.lowerBound - margin,
            Int(extent.low.y) >> shift <= rows.upperBound + margin
        else { return false }
        let (left, right) = (Int(extent.low.x) >> shift, Int(extent.high.x) >> shift)
        let east = (left - (columns.lowerBound - margin)) & (width - 1)
        return east < columns.count + 2 * margin || east + (right - left) >= width
    }

    /// The node as one cell, if it lies within one.
    func cell(holdingAllOf node: SummaryTree.Node, layer: Int, isInView: Bool) -> Cell? {
        let extent = node.extent
        guard let (column, row) = extent.onlyCell(at: level) else { return nil }
        return Cell(
            column: column, row: row, count: extent.count, sumX: isCoarse ? extent.coarseSumX : extent.sumX,
            sumY: isCoarse ? extent.coarseSumY : extent.sumY, isInView: isInView,
            sample: (layer, node.block, 0))
    }

    /// Counts all of a block's rows per cell from its sums, for a coarse grid.
    func count(_ sums: [CellSum], isInView: Bool, layer: Int, block: Int, into cells: inout [Cell]) {
        let start = cells.count
        var first = 0
        for sum in sums {
            defer { first += Int(sum.count) }
            let (column, row) = (Int(sum.column) >> (CellSum.level - level), Int(sum.row) >> (CellSum.level - level))
            guard distanceFromView(column: column, row: row) <= margin else { continue }
            if cells.count == start || cells[cells.count - 1].key != Cell.key(column: column, row: row) {
                cells.append(
                    Cell(
                        column: column, row: row, count: 0, sumX: 0, sumY: 0, isInView: isInView,
                        sample: (layer, block, first)))
            }
            cells[cells.count - 1].count += Int(sum.count)
            cells[cells.count - 1].sumX += UInt64(sum.sumX)
            cells[cells.count - 1].sumY += UInt64(sum.sumY)
        }
    }

    /// Counts a block's chosen rows per cell.
    ///
    /// Unsafe to keep bounds checks out of the sums. A mask has no bit past its block's last row.
    func count(_ chosen: RowMask, inView: RowMask, of block: SelectedBlock, layer: Int, into cells: inout [Cell]) throws
    {
        let (xs, position) = (try block.column(isCoarse ? .coarse : .x).grid, block.position)
        let ys = isCoarse ? xs : try block.column(.y).grid
        guard xs.count == chosen.rowCount, ys.count == chosen.rowCount else { throw DamagedIndex() }
        xs.withUnsafeBufferPointer { xs in
            ys.withUnsafeBufferPointer { ys in
                if isCoarse {
                    count(chosen, inView: inView, layer: layer, block: position, into: &cells) {
                        (xs[$0] >> 16, xs[$0] & 0xFFFF)
                    }
                } else {
                    count(chosen, inView: inView, layer: layer, block: position, into: &cells) { (xs[$0], ys[$0]) }
                }
            }
        }
    }

    /// Z-order keeps each cell's rows together, so one pass counts them. `position` is in the units of ``steps``.
    @inline(__always)
    private func count(
        _ chosen: RowMask, inView: RowMask, layer: Int, block: Int, into cells: inout [Cell],
        position: (Int) -> (x: UInt32, y: UInt32)
    ) {
        let shift = UInt32(isCoarse ? shift - 16 : shift)
        func key(at index: Int) -> UInt64 {
            UInt64(position(index).x >> shift) << 32 | UInt64(position(index).y >> shift)
        }
        var (current, first, seen) = (UInt64.max, 0, UInt64(0))
        var (count, sumX, sumY) = (0, UInt64(0), UInt64(0))
        func finishCell() {
            let (column, row) = (Int(current >> 32), Int(current & 0xFFFF_FFFF))
            guard count > 0, distanceFromView(column: column, row: row) <= margin else { return }
            cells.append(
                Cell(
                    column: column, row: row, count: count, sumX: sumX, sumY: sumY, isInView: seen != 0,
                    sample: (layer, block, first)))
        }
        for index in chosen.words.indices {
            let base = index * 64
            var rest = chosen.words[index]
            while rest != 0 {
                if case let start = base + rest.trailingZeroBitCount, key(at: start) != current {
                    finishCell()
                    (current, first, seen, count, sumX, sumY) = (key(at: start), start, 0, 0, 0, 0)
                }
                // Most often the rest of the word is in this cell too.
                var end = 64 - rest.leadingZeroBitCount
                if key(at: base + end - 1) != current {
                    end = (rest.trailingZeroBitCount..<end).partitionPoint { key(at: base + $0) != current }
                }
                var word = rest & UInt64.max >> (64 - end)
                rest ^= word
                seen |= word & inView.words[index]
                if word == .max {
                    for row in base..<base + 64 {
                        (sumX, sumY) = (sumX &+ UInt64(position(row).x), sumY &+ UInt64(position(row).y))
                    }
                    (count, word) = (count + 64, 0)
                }
                while word != 0 {
                    let (x, y) = position(base &+ word.trailingZeroBitCount)
                    (count, sumX, sumY) = (count &+ 1, sumX &+ UInt64(x), sumY &+ UInt64(y))
                    word &= word &- 1
                }
            }
        }
        finishCell()
    }
}
