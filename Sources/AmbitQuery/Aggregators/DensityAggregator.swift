import AmbitIndex
import Foundation

/// The cells of a world-fixed grid that a view touches.
struct DensityWindow {
    /// Where a view would have more cells than this, they are made larger.
    private static let cellLimit = 1 << 22

    /// The world is `1 << level` cells wide.
    let level: Int
    let width: Int
    let height: Int
    private let (left, top): (Int, Int)

    init(_ viewport: Viewport, cellSize: Double) {
        let bounds = viewport.bounds
        let low = GridPoint(Coordinate(latitude: bounds.north, longitude: bounds.west))
        let high = GridPoint(Coordinate(latitude: bounds.south, longitude: bounds.east))
        func size(at level: Int) -> (width: Int, height: Int) {
            let (shift, turn) = (32 - level, bounds.crossesAntimeridian ? 1 << level : 0)
            return (
                min(1 << level, Int(high.x) >> shift + turn - Int(low.x) >> shift + 1),
                max(1, Int(high.y) >> shift - Int(low.y) >> shift + 1)
            )
        }
        let wanted = max(0, min(31, Int(log2(Viewport.worldWidth(at: viewport.zoom) / cellSize).rounded())))
        level = (0...wanted).last { size(at: $0).width * size(at: $0).height <= Self.cellLimit } ?? 0
        (width, height) = size(at: level)
        (left, top) = (width == 1 << level ? 0 : Int(low.x) >> (32 - level), Int(low.y) >> (32 - level))
    }

    var bounds: Bounds {
        func corner(_ column: Int, _ row: Int) -> Coordinate {
            MapPoint(x: Double(column) / Double(1 << level), y: Double(row) / Double(1 << level)).coordinate
        }
        let (low, high) = (corner(left, top), corner(left + width, top + height))
        return Bounds(west: low.longitude, south: high.latitude, east: high.longitude, north: low.latitude)
    }

    /// A cell's position in the arrays. One that rounding has put just outside the view counts as the nearest.
    @inline(__always)
    func position(column: Int, row: Int) -> Int {
        max(0, min(height - 1, row - top)) * width + min(width - 1, (column - left) & (1 << level - 1))
    }
}

/// Counts the selected places for each cell of a window.
struct DensityAggregator: Aggregator {
    /// A cell may come in several pieces.
    private(set) var pieces: [(cell: UInt32, count: UInt32)] = []
    private let window: DensityWindow

    init(in window: DensityWindow) { self.window = window }

    func needs(node position: Int, of index: LayerIndex) -> Bool { index.tree.nodes[position].extent.placed > 0 }

    mutating func add(node position: Int, of index: LayerIndex) -> Bool {
        let extent = index.tree.nodes[position].extent
        guard let (column, row) = extent.onlyCell(at: window.level) else { return false }
        pieces.append((UInt32(window.position(column: column, row: row)), UInt32(extent.count)))
        return true
    }

    mutating func add(_ block: SelectedBlock) throws {
        guard case let total = try block.count(), total > 0 else { return }
        let rows = try block.rows()
        try block.forEachCell(at: window.level) { column, row, run in
            guard case let count = run.count == rows.rowCount ? total : rows.count(in: run), count > 0 else { return }
            pieces.append((UInt32(window.position(column: column, row: row)), UInt32(count)))
        }
    }

    mutating func merge(_ other: DensityAggregator) { pieces += other.pieces }
}

extension Plan {
    /// The query's density grid. Nil if it asks for none.
    func density(_ query: Query<some Any>, in layers: [SelectedLayer]) throws -> Planned<DensityGrid>? {
        guard let request = query.density else { return nil }
        let window = DensityWindow(query.drawnViewport, cellSize: request.cellSize)
        let parts = layers.of(.places).map { add(DensityAggregator(in: window), over: $0.selection) }
        let fields = layers.of(.places).compactMap { layer in layer.schema.field(request.field).map { (layer, $0) } }
        let summed = try fields.map { layer, field in
            try add(
                CellValuesAggregator(
                    of: FieldReader(field.key, of: layer.index), type: field.type, level: window.level),
                over: layer.selection)
        }
        return answer {
            var counts = [UInt32](repeating: 0, count: window.width * window.height)
            for part in parts { for (cell, count) in part.result.pieces { counts[Int(cell)] += count } }
            var grid = DensityGrid(bounds: window.bounds, width: window.width, height: window.height, counts: counts)
            guard let type = fields.first?.1.type else { return grid }
            var cells: [Int: CellValues] = [:]
            for (column, row, values) in summed.lazy.flatMap(\.result.pieces) {
                cells[window.position(column: column, row: row), default: CellValues()].add(values)
            }
            if type.isOrdered {
                grid.means = Array(repeating: nil, count: counts.count)
                for (cell, values) in cells { grid.means[cell] = Summary(values.summary).mean }
            } else {
                grid.commonest = Array(repeating: .null, count: counts.count)
                for (cell, values) in cells { grid.commonest[cell] = values.counts.commonest(1).first?.value ?? .null }
            }
            return grid
        }
    }
}
