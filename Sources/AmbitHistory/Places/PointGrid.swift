import AmbitStore
import AmbitSupport

/// Finds the nearest of some points within about 150 metres.
struct PointGrid {
    /// Cells are 328 metres wide, so a search looks at two along each axis.
    private static let (bits, margin): (Int32, Int32) = (15, 1 << 14)

    /// A point may be moved a little way. It stays in the cell that it was added to.
    var points: [EarthPoint] = []
    private var cells = IntegerTable()
    /// For each point, another of the same cell, or -1.
    private var next: [Int] = []

    init(_ points: [EarthPoint] = []) { for point in points { add(point) } }

    mutating func add(_ point: EarthPoint) {
        next.append(-1)
        if let first = cells.insert(points.count, for: point.cell(ofBits: Self.bits)) {
            (next[points.count], next[first]) = (next[first], points.count)
        }
        points.append(point)
    }

    func nearest(to point: EarthPoint, within reach: Double) -> Int? {
        var best = (metres: reach, index: Int.max)
        for corner in 0..<8 {
            func shifted(_ value: Int32, _ bit: Int) -> Int32 {
                value &+ (corner & bit == 0 ? -Self.margin : Self.margin)
            }
            let probe = EarthPoint(x: shifted(point.x, 1), y: shifted(point.y, 2), z: shifted(point.z, 4))
            var index = cells[probe.cell(ofBits: Self.bits)] ?? -1
            while index >= 0 {
                if case let metres = points[index].metres(to: point), (metres, index) < best { best = (metres, index) }
                index = next[index]
            }
        }
        return best.index == .max ? nil : best.index
    }
}
