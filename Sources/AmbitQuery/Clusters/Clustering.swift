import AmbitGeometry
import AmbitSupport

/// Cells that are drawn as one marker.
struct Cluster {
    /// The cell that the others have joined. It gives the marker its id.
    let seed: Cell
    /// Only if they were asked for.
    var members: [(column: Int, row: Int)] = []
    var count = 0
    var position = MapPoint(x: 0, y: 0)
}

/// Merges cells into clusters by a rule that never looks at the view, so that clusters hold still while it moves.
///
/// Cells are taken in order: fuller ones first, and otherwise in a fixed scrambled order. A cell becomes a seed unless
/// an earlier seed lies within two cells' width of it, and every other cell joins its nearest seed. The scrambled order
/// is what keeps evenly spread places from forming a lattice.
struct Clustering {
    /// A margin, in cells, that is nearly always wide enough.
    static let usualMargin = 12
    /// The least distance between seeds, in cells.
    private static let reach = 2
    /// How far, in cells, a marker may move from its seed towards its centre. Markers so stay 44 points apart.
    private static let drift = 10.0 / 32

    /// A cell is `unsure` if its role depends on cells beyond the grid's margin, which have not been counted.
    private enum Role { case undecided, seed, member, unsure }

    private let grid: CellGrid
    private var cells: [Cell] = []
    private var positions: CellTable
    /// The mean position of each cell's places, in cells.
    private var centres: [SIMD2<Double>] = []

    init(_ pieces: [Cell], on grid: CellGrid) {
        self.grid = grid
        positions = CellTable(for: grid)
        cells.reserveCapacity(pieces.count)
        for piece in pieces {
            guard let index = positions.insert(cells.count, column: piece.column, row: piece.row) else {
                cells.append(piece)
                continue
            }
            cells[index].add(piece)
        }
        let scale = Double(grid.width) / grid.steps
        centres = cells.map { (SIMD2(Double($0.sumX), Double($0.sumY)) / Double($0.count) + 0.5) * scale }
    }

    /// The clusters that have a place in view, or nil if they depend on cells beyond the grid's margin.
    func clustersInView(withMembers: Bool = false) -> [Cluster]? {
        var roles = [Role](repeating: .undecided, count: cells.count)
        var nearest = [(seed: Int, distance: Double)](repeating: (-1, .infinity), count: cells.count)
        var seeds: [Int] = []
        for index in priorityOrder() where roles[index] != .member {
            let outside = grid.distanceFromView(column: cells[index].column, row: cells[index].row)
            let isNearGridEdge = !grid.isWholeWorld && outside > grid.margin - Self.reach
            if roles[index] == .unsure || isNearGridEdge {
                // A seed here could take a member from a seed whose cluster reaches into the view.
                guard outside > 3 * Self.reach else { return nil }
                roles[index] = .unsure
                forEachNeighbour(of: index) { other, _ in if roles[other] == .undecided { roles[other] = .unsure } }
                continue
            }
            seeds.append(index)
            forEachNeighbour(of: index) { other, distance in
                roles[other] = .member
                if distance < nearest[other].distance { nearest[other] = (seeds.count - 1, distance) }
            }
            roles[index] = .seed
        }

        var isInView = [Bool](repeating: false, count: seeds.count)
        for index in cells.indices where cells[index].isInView { isInView[nearest[index].seed] = true }
        var clusters = seeds.map { Cluster(seed: cells[$0]) }
        var weightedOffsets = [SIMD2<Double>](repeating: .zero, count: seeds.count)
        // Adding in a fixed order gives the same rounding in every view.
        var members = cells.indices.filter { nearest[$0].seed >= 0 && isInView[nearest[$0].seed] }
        members.sort(byKey: { cells[$0].key })
        for index in members {
            let seed = nearest[index].seed
            if withMembers { clusters[seed].members.append((cells[index].column, cells[index].row)) }
            clusters[seed].count += cells[index].count
            weightedOffsets[seed] += offset(from: seeds[seed], to: index) * Double(cells[index].count)
        }
        return seeds.indices.filter { isInView[$0] }.map { seed in
            let meanOffset = weightedOffsets[seed] / Double(clusters[seed].count)
            let length = (meanOffset * meanOffset).sum().squareRoot()
            let point =
                (centres[seeds[seed]] + meanOffset * min(1, Self.drift / max(length, 1e-9))) / Double(grid.width)
            var cluster = clusters[seed]
            cluster.position = MapPoint(x: point.x - point.x.rounded(.down), y: point.y)
            return cluster
        }
    }

    private func priorityOrder() -> [Int] {
        // Only a count's order of magnitude matters, so that one more place seldom moves a marker.
        var priorities = [(priority: UInt64, cell: Int)](count: cells.count) {
            (UInt64(cells[$0].count.leadingZeroBitCount) << 58 | scrambled(cells[$0].key &+ 1) >> 6, $0)
        }
        priorities.sort(byKey: { $0.priority })
        return priorities.map { $0.cell }
    }

    private func offset(from one: Int, to other: Int) -> SIMD2<Double> {
        var offset = centres[other] - centres[one]
        let width = Double(grid.width)
        if abs(offset.x) > width / 2 { offset.x -= offset.x > 0 ? width : -width }
        return offset
    }

    /// Visits every cell within reach, the cell itself included, with its squared distance.
    @inline(__always)
    private func forEachNeighbour(of index: Int, _ body: (Int, Double) -> Void) {
        let (column, row) = (cells[index].column, cells[index].row)
        for otherRow in max(0, row - Self.reach)...row + Self.reach {
            for otherColumn in column - Self.reach...column + Self.reach {
                guard let other = positions[otherColumn, otherRow] else {
                    continue
                }
                let offset = offset(from: index, to: other)
                let distance = (offset * offset).sum()
                if distance < Double(Self.reach * Self.reach) { body(other, distance) }
            }
        }
    }
}

/// Finds a cell's position in a list from its column and row. Columns wrap round the world.
private struct CellTable {
    private let (left, top, width, height, lastColumn): (Int, Int, Int, Int, Int)
    /// A slot for each cell of the grid, or -1. It is empty if the grid is far larger than any screen.
    private var slots: [Int32]
    private var others = IntegerTable()

    init(for grid: CellGrid) {
        let (columns, rows) = grid.cellRanges
        let fits = Double(columns.count) * Double(rows.count) <= 40_000
        (left, top, width, height, lastColumn) = (
            columns.lowerBound, rows.lowerBound, columns.count, fits ? rows.count : 0, grid.width - 1
        )
        slots = Array(repeating: -1, count: width * height)
    }

    @inline(__always)
    subscript(column: Int, row: Int) -> Int? {
        guard let slot = slot(column, row) else { return others[Cell.key(column: column & lastColumn, row: row)] }
        return slots[slot] < 0 ? nil : Int(slots[slot])
    }

    /// Stores `position` unless the cell has one already, which it then returns.
    @inline(__always)
    mutating func insert(_ position: Int, column: Int, row: Int) -> Int? {
        guard let slot = slot(column, row) else {
            return others.insert(position, for: Cell.key(column: column, row: row))
        }
        guard slots[slot] < 0 else { return Int(slots[slot]) }
        slots[slot] = Int32(position)
        return nil
    }

    @inline(__always)
    private func slot(_ column: Int, _ row: Int) -> Int? {
        let (across, down) = ((column &- left) & lastColumn, row &- top)
        return across < width && down >= 0 && down < height ? down &* width &+ across : nil
    }
}
