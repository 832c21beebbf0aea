import AmbitGeometry
import AmbitIndex
import AmbitSupport

/// The shapes in a view, ready to be drawn at any scale. Only those large enough to see are ever read.
struct ShapeRenderer {
    /// The shapes of one block that are in view.
    private struct Part {
        let selection: Selection
        let block: Block
        let rows: RowMask
        let ids: [Int64]
        /// For each row, the longer side of its bounds and then their middle, in worlds.
        let footprints: [Double]
    }

    /// A shape of fewer pixels than this is a dot, and dots this close together are one.
    private static let dotSize = 2.0

    /// In degrees.
    private let windows: [MapRect]
    private let parts: [Part]

    /// Takes the rows that are selected in each layer.
    init(of layers: [(selection: Selection, rows: RowsAggregator)], windows: [MapRect]) throws {
        self.windows = windows.map(\.inDegrees)
        parts = try layers.flatMap { selection, found in
            try parallelMap(found.blocks, ifMoreThan: 32) { position, rows in
                let (index, block) = (selection.index, selection.index.blocks[position])
                return try Part(
                    selection: selection, block: block, rows: rows, ids: index.column(.id, of: block).ids,
                    footprints: index.setup.cache.part(.derived(2), in: block.slot) {
                        try Self.footprints(of: block, in: index)
                    })
            }
        }
    }

    private static func footprints(of block: Block, in index: LayerIndex) throws -> [Double] {
        let edges = try [ColumnKey.latitude, .longitude, .north, .east].map { try index.column($0, of: block).numbers }
        var footprints: [Double] = []
        footprints.reserveCapacity(3 * block.count)
        for row in 0..<block.count {
            let low = MapPoint(Coordinate(latitude: edges[0][row], longitude: edges[1][row]))
            let high = MapPoint(Coordinate(latitude: edges[2][row], longitude: edges[3][row]))
            footprints.append(max(high.x - low.x, low.y - high.y))
            footprints.append((low.x + high.x) / 2)
            footprints.append((low.y + high.y) / 2)
        }

        return footprints
    }

    /// Draws the shapes for a world `scale` pixels wide, or gives nil if that takes more than `budget` vertices.
    func shapes(scale: Double, budget: Int) throws -> [VisibleShape]? {
        // Every shape that is not a dot takes two vertices or more.
        var large = 0
        for part in parts { part.rows.forEachRow { if part.footprints[3 * $0] * scale >= Self.dotSize { large += 1 } } }
        guard large <= budget / 2 else { return nil }

        var (shapes, vertexCount, fits) = ([VisibleShape](), 0, true)
        // A dot takes the id and the position of its shape with the lowest id.
        var (dots, dotIndices) = ([(id: RecordID, middle: MapPoint, count: Int)](), IntegerTable())
        for part in parts where fits {
            let (footprints, ids, layer) = (part.footprints, part.ids, part.selection.layer)
            try part.selection.index.setup.cancellation?.check()
            try part.rows.forEachRow { row in
                let id = RecordID(layer: layer, row: ids[row])
                var middle = MapPoint(x: footprints[3 * row + 1], y: footprints[3 * row + 2])
                if footprints[3 * row] * scale >= Self.dotSize {
                    guard fits, case let whole = try part.selection.index.geometry(at: row, of: part.block),
                        let geometry = visiblePart(of: whole, scale: scale, budget: budget, sample: &middle)
                    else {
                        fits = false
                        return
                    }
                    vertexCount += geometry.paths.reduce(0) { $0 + $1.count }
                    fits = vertexCount <= budget
                    if !geometry.lines.isEmpty || !geometry.polygons.isEmpty {
                        return shapes.append(VisibleShape(id: id, geometry: geometry, dot: nil, count: 1))
                    }
                }
                let pixel = UInt64(middle.x * scale / Self.dotSize) << 32 | UInt64(middle.y * scale / Self.dotSize)
                guard let dot = dotIndices.insert(dots.count, for: pixel) else { return dots.append((id, middle, 1)) }
                dots[dot].count += 1
                if id < dots[dot].id { (dots[dot].id, dots[dot].middle) = (id, middle) }
            }
            fits = fits && vertexCount + dots.count <= budget
        }
        guard fits else { return nil }
        shapes += dots.map {
            VisibleShape(id: $0.id, geometry: Geometry(), dot: $0.middle.roundedCoordinate, count: $0.count)
        }
        // Sort by layer and then row, with two stable passes. Flipping the top bit puts negative row ids first.
        var order = [(layer: Int, row: Int64, shape: Int)](count: shapes.count) {
            (shapes[$0].id.layer, shapes[$0].id.row, $0)
        }
        order.sort(byKey: { UInt64(bitPattern: $0.row) ^ 1 << 63 })
        order.sort(byKey: { UInt64($0.layer) })
        return order.map { shapes[$0.shape] }
    }

    /// The shape clipped and simplified, or nil if it has far more detail than the budget allows. `sample` is set to
    /// one of its points in view, where a dot can be drawn if nothing else is left.
    private func visiblePart(of whole: UnwrappedGeometry, scale: Double, budget: Int, sample: inout MapPoint)
        -> Geometry?
    {
        var geometry = Geometry()
        for (window, shift) in windows.flatMap(whole.copies) {
            func finish(_ path: [MapPoint]) -> [Coordinate] {
                let curve = projected(path, shift: shift, tolerance: 0.25 / scale)
                sample = curve.first ?? sample
                return simplified(curve, tolerance: 0.5 / scale).map(\.roundedCoordinate)
            }
            // Simplifying seldom removes three quarters of what the strip tree keeps.
            let limit = max(1000, min(budget, .max / 4) * 4)
            guard let (lines, polygons) = whole.reduced(in: window, tolerance: 0.5 / scale, limit: limit) else {
                return nil
            }
            geometry.lines += lines.flatMap(window.clip(line:)).map(finish)
            for polygon in polygons {
                let rings = polygon.map { finish(window.clip(ring: $0)) }
                if rings[0].count >= 4 {
                    geometry.polygons.append(rings.filter { $0.count >= 4 })
                } else if !rings[0].isEmpty {
                    // An island or a sliver too thin to fill is still seen as a line.
                    geometry.lines.append(Array(rings[0].prefix(2)))
                }
            }
        }
        geometry.lines = Self.withoutRepeatedSpecks(geometry.lines, scale: scale)
        return geometry
    }

    /// Drops two-point lines that fall on the same dots as an earlier one, so that a shape of countless islets has
    /// fewer vertices at a smaller scale.
    private static func withoutRepeatedSpecks(_ lines: [[Coordinate]], scale: Double) -> [[Coordinate]] {
        guard lines.count > 1 else { return lines }
        var seen = Set<[Int]>()
        return lines.filter { line in
            guard line.count == 2 else { return true }
            let ends = line.map(MapPoint.init).flatMap { [Int($0.x * scale / dotSize), Int($0.y * scale / dotSize)] }
            return seen.insert(ends).inserted
        }
    }
}
