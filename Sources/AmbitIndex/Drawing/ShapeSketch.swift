import AmbitGeometry

/// A shape as a view shows it.
package struct DrawnShape {
    package let address: RecordAddress
    /// The part in view, simplified. It is empty for a dot.
    package var geometry = Geometry()
    /// Where a shape too small to draw is, and how many such shapes the dot stands for.
    package var dot: Coordinate?
    package var count = 1

    var vertexCount: Int { dot == nil ? geometry.paths.reduce(0) { $0 + $1.count } : 1 }
}

/// The shapes in a view, ready to be drawn at any scale. Only those large enough to see are ever read.
struct ShapeSketch {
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

    init(of selections: [Selection], windows: [MapRect]) throws {
        self.windows = windows.map(\.inDegrees)
        parts = try selections.flatMap { selection in
            try selection.mapBlocks { position in
                let (index, block) = (selection.index, selection.index.blocks[position])
                return try Part(
                    selection: selection, block: block, rows: selection.rows(ofBlock: position),
                    ids: index.column(.id, of: block).ids, footprints: Self.footprints(of: block, in: index))
            }
        }
    }

    private static func footprints(of block: Block, in index: LayerIndex) throws -> [Double] {
        if let known = index.setup.cache.column(.footprints, on: block.shelf) { return known.numbers }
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
        index.setup.cache.keep(.numbers(footprints), as: .footprints, on: block.shelf)
        return footprints
    }

    /// Draws the shapes for a world `scale` pixels wide, or gives nil if that takes more than `budget` vertices.
    func shapes(scale: Double, budget: Int) throws -> [DrawnShape]? {
        // Every shape that is not a dot takes two vertices or more.
        var large = 0
        for part in parts { part.rows.forEachRow { if part.footprints[3 * $0] * scale >= Self.dotSize { large += 1 } } }
        guard large <= budget / 2 else { return nil }
        var (shapes, vertexCount) = ([DrawnShape](), 0)
        // A dot stands for its earliest shape, and lies where that does.
        var (dots, slots) = ([(address: RecordAddress, middle: MapPoint, count: Int)](), IntegerTable())
        for part in parts where vertexCount + dots.count <= budget {
            let (footprints, ids, layer) = (part.footprints, part.ids, part.selection.layer)
            try part.rows.forEachRow { row in
                let address = RecordAddress(layer: layer, id: ids[row])
                var middle = MapPoint(x: footprints[3 * row + 1], y: footprints[3 * row + 2])
                if footprints[3 * row] * scale >= Self.dotSize {
                    guard vertexCount <= budget else { return }
                    var shape = DrawnShape(address: address)
                    let whole = try part.selection.index.geometry(at: row, of: part.block)
                    (shape.geometry, middle) = visiblePart(of: whole, scale: scale, otherwise: middle)
                    vertexCount += shape.vertexCount
                    if !shape.geometry.lines.isEmpty || !shape.geometry.polygons.isEmpty { return shapes.append(shape) }
                }
                let pixel = Cell.key(
                    column: Int(middle.x * scale / Self.dotSize), row: Int(middle.y * scale / Self.dotSize))
                guard let slot = slots.insert(dots.count, for: pixel) else { return dots.append((address, middle, 1)) }
                dots[slot].count += 1
                if address < dots[slot].address { (dots[slot].address, dots[slot].middle) = (address, middle) }
            }
        }
        guard vertexCount + dots.count <= budget else { return nil }
        shapes += dots.map { DrawnShape(address: $0.address, dot: $0.middle.roundedCoordinate, count: $0.count) }
        // Flipping the top bit puts negative ids first. Each sort keeps the order of the one before.
        var order = [(address: RecordAddress, shape: Int)](count: shapes.count) { (shapes[$0].address, $0) }
        order.sort(byKey: { UInt64(bitPattern: $0.address.id) ^ 1 << 63 })
        order.sort(byKey: { UInt64($0.address.layer) })
        return order.map { shapes[$0.shape] }
    }

    /// The shape clipped and simplified, and a point of it in view in case nothing is left.
    private func visiblePart(
        of whole: UnwrappedGeometry, scale: Double, otherwise fallback: MapPoint
    ) -> (Geometry, MapPoint) {
        var (geometry, sample) = (Geometry(), fallback)
        for (window, shift) in windows.flatMap(whole.copies) {
            func finish(_ path: [MapPoint]) -> [Coordinate] {
                let curve = projected(path, shift: shift, tolerance: 0.25 / scale)
                sample = curve.first ?? sample
                return simplified(curve, tolerance: 0.5 / scale).map(\.roundedCoordinate)
            }
            geometry.lines += whole.lines.flatMap(window.clip(line:)).map(finish)
            for polygon in whole.polygons {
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
        return (geometry, sample)
    }

    /// Keeps one speck per dot's width, so that a shape of countless islets shrinks with the scale.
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
