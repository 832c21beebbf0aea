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
    private struct Entry {
        let address: RecordAddress
        let index: LayerIndex
        let block: Int
        let row: Int
        /// The longer side of the shape's bounds, in worlds.
        let size: Double
        let middle: MapPoint
    }

    /// A shape of fewer pixels than this is a dot, and dots this close together are one.
    private static let dotSize = 2.0

    private let windows: [MapRect]
    private var entries: [Entry] = []

    init(of selections: [Selection], windows: [MapRect]) throws {
        self.windows = windows
        for selection in selections {
            let index = selection.index
            try selection.forEachBlock { position in
                let block = index.blocks[position]
                let corner = try selection.placeReader(ofBlock: position)
                let (norths, easts) = try (
                    index.column(.north, of: block).numbers, index.column(.east, of: block).numbers
                )
                try selection.rows(ofBlock: position).forEachRow { row in
                    let record = corner(row)
                    let low = MapPoint(record.coordinate)
                    let high = MapPoint(Coordinate(latitude: norths[row], longitude: easts[row]))
                    entries.append(
                        Entry(
                            address: record.address, index: index, block: position, row: row,
                            size: max(high.x - low.x, low.y - high.y),
                            middle: MapPoint(x: (low.x + high.x) / 2, y: (low.y + high.y) / 2)))
                }
            }
        }
        entries.sort { $0.address < $1.address }
    }

    /// Draws the shapes for a world `scale` pixels wide, or gives nil if that takes more than `budget` vertices.
    func shapes(scale: Double, budget: Int) throws -> [DrawnShape]? {
        // Every shape that is not a dot takes two vertices or more.
        guard entries.count(where: { $0.size * scale >= Self.dotSize }) <= budget / 2 else { return nil }
        var shapes: [DrawnShape] = []
        var dots = IntegerTable()
        var vertexCount = 0
        for entry in entries {
            var shape = DrawnShape(address: entry.address)
            var middle = entry.middle
            if entry.size * scale >= Self.dotSize {
                let whole = try entry.index.geometry(at: entry.row, of: entry.index.blocks[entry.block])
                (shape.geometry, middle) = visiblePart(of: whole, scale: scale, otherwise: middle)
            }
            if shape.geometry.lines.isEmpty, shape.geometry.polygons.isEmpty {
                let pixel = Cell.key(
                    column: Int(middle.x * scale / Self.dotSize), row: Int(middle.y * scale / Self.dotSize))
                if let earlier = dots.insert(shapes.count, for: pixel) {
                    shapes[earlier].count += 1
                    continue
                }
                shape.dot = middle.roundedCoordinate
            }
            vertexCount += shape.vertexCount
            guard vertexCount <= budget else { return nil }
            shapes.append(shape)
        }
        return shapes
    }

    /// The shape clipped and simplified, and a point of it in view in case nothing is left.
    private func visiblePart(
        of whole: ProjectedGeometry, scale: Double, otherwise fallback: MapPoint
    ) -> (Geometry, MapPoint) {
        var (geometry, sample) = (Geometry(), fallback)
        for (window, shift) in windows.flatMap(whole.copies) {
            func finish(_ path: [MapPoint]) -> [Coordinate] {
                if let first = path.first { sample = MapPoint(x: first.x - shift, y: first.y) }
                return simplified(path, tolerance: 0.5 / scale).map {
                    MapPoint(x: $0.x - shift, y: $0.y).roundedCoordinate
                }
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
