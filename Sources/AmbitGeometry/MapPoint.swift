import Foundation

/// A position in Web Mercator, where the world is the unit square and y grows southwards. A length "in worlds" is in
/// these units: 1 is the width of the world.
///
/// ``UnwrappedGeometry`` keeps degrees in it instead, so as to share the clipping.
@usableFromInline
package struct MapPoint: Hashable, Sendable {
    @usableFromInline package var x: Double
    @usableFromInline package var y: Double

    @inlinable
    package init(x: Double, y: Double) {
        self.x = x
        self.y = y
    }

    /// Latitudes beyond ±85.05° land on the edge of the square.
    package init(_ coordinate: Coordinate) {
        self.init(x: coordinate.longitude / 360 + 0.5, y: MapPoint.y(ofLatitude: coordinate.latitude))
    }

    package static func y(ofLatitude latitude: Double) -> Double {
        max(0, min(1, 0.5 - atanh(sin(latitude.radians)) / (2 * .pi)))
    }

    package var coordinate: Coordinate {
        Coordinate(latitude: atan(sinh((0.5 - y) * 2 * .pi)).degrees, longitude: (x - 0.5) * 360)
    }

    /// The coordinate to seven decimals, about a centimetre, which hides the projection's rounding.
    package var roundedCoordinate: Coordinate { coordinate(decimals: 7) }

    package func coordinate(decimals: Int) -> Coordinate {
        let (exact, scale) = (coordinate, (0..<decimals).reduce(1.0) { scale, _ in scale * 10 })
        return Coordinate(
            latitude: (exact.latitude * scale).rounded() / scale, longitude: (exact.longitude * scale).rounded() / scale
        )
    }

    @inlinable
    package func squaredDistance(toSegment start: MapPoint, _ end: MapPoint) -> Double {
        let (dx, dy) = (end.x - start.x, end.y - start.y)
        let length = dx * dx + dy * dy
        let along = length > 0 ? max(0, min(1, ((x - start.x) * dx + (y - start.y) * dy) / length)) : 0
        let (offX, offY) = (x - start.x - along * dx, y - start.y - along * dy)
        return offX * offX + offY * offY
    }

    /// If the short way to `other` crosses 180°, the crossing point on this edge of the map and on the opposite one.
    package func seamCrossing(to other: MapPoint) -> (near: MapPoint, far: MapPoint)? {
        guard abs(other.x - x) > 0.5 else { return nil }
        let edge: Double = x > other.x ? 1 : 0
        let run = other.x + (2 * edge - 1) - x
        let crossingY = run == 0 ? y : y + (other.y - y) * (edge - x) / run
        return (MapPoint(x: edge, y: crossingY), MapPoint(x: 1 - edge, y: crossingY))
    }
}
