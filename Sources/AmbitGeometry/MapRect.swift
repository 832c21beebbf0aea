/// A rectangle of ``MapPoint``s, edges included.
package struct MapRect: Hashable, Sendable {
    package var minX: Double
    package var minY: Double
    package var maxX: Double
    package var maxY: Double

    @inlinable
    package init(minX: Double, minY: Double, maxX: Double, maxY: Double) {
        (self.minX, self.minY, self.maxX, self.maxY) = (minX, minY, maxX, maxY)
    }

    package init(enclosing points: some Sequence<MapPoint>) {
        self.init(minX: .infinity, minY: .infinity, maxX: -.infinity, maxY: -.infinity)
        for point in points {
            (minX, maxX) = (min(minX, point.x), max(maxX, point.x))
            (minY, maxY) = (min(minY, point.y), max(maxY, point.y))
        }
    }

    /// The one or two rectangles of the unit square that `bounds` covers once it has grown by `margin`.
    package static func covering(_ bounds: Bounds, margin: Double = 0) -> [MapRect] {
        let topLeft = MapPoint(Coordinate(latitude: bounds.north, longitude: bounds.west))
        let bottomRight = MapPoint(Coordinate(latitude: bounds.south, longitude: bounds.east))
        let (left, right) = (max(0, topLeft.x - margin), min(1, bottomRight.x + margin))
        let spans: [(Double, Double)] =
            !bounds.crossesAntimeridian ? [(left, right)] : left <= right ? [(0, 1)] : [(left, 1), (0, right)]
        return spans.map { MapRect(minX: $0, minY: topLeft.y - margin, maxX: $1, maxY: bottomRight.y + margin) }
    }

    package var center: MapPoint { MapPoint(x: (minX + maxX) / 2, y: (minY + maxY) / 2) }

    @inlinable
    package func contains(_ point: MapPoint) -> Bool {
        point.x >= minX && point.x <= maxX && point.y >= minY && point.y <= maxY
    }

    package func intersects(_ other: MapRect) -> Bool {
        other.maxX >= minX && other.minX <= maxX && other.maxY >= minY && other.minY <= maxY
    }

    package func shifted(by step: Double) -> MapRect {
        MapRect(minX: minX + step, minY: minY, maxX: maxX + step, maxY: maxY)
    }
}
