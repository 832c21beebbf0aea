import Foundation

extension Coordinate {
    /// Bounds on the distance in metres to any point of a box that does not cross 180°.
    ///
    /// They are the haversine formula with each term as small, or as large, as the box allows, on a sphere with the
    /// ellipsoid's least or greatest radius of curvature.
    package func distances(to box: Bounds) -> ClosedRange<Double> {
        func haversine(_ degrees: Double) -> Double { pow(sin(degrees.radians / 2), 2) }
        func metres(north: Double, east: Double, cosine: Double, radius: Double) -> Double {
            2 * radius * asin(min(1, max(0, north + cos(latitude.radians) * cosine * east).squareRoot()))
        }
        let sides = (haversine(box.west - longitude), haversine(box.east - longitude))
        let cosines = (cos(box.south.radians), cos(box.north.radians))
        func spans(_ meridian: Double) -> Bool { box.west <= meridian && meridian <= box.east }
        let least = metres(
            north: haversine(max(0, box.south - latitude, latitude - box.north)),
            east: spans(longitude) ? 0 : min(sides.0, sides.1), cosine: min(cosines.0, cosines.1), radius: 6_335_000)
        let most = metres(
            north: max(haversine(box.south - latitude), haversine(box.north - latitude)),
            east: spans(longitude - 180) || spans(longitude + 180) ? 1 : max(sides.0, sides.1),
            cosine: box.south < 0 && box.north > 0 ? 1 : max(cosines.0, cosines.1), radius: 6_400_000)
        return least...max(least, most)
    }

    /// A range that holds the distance to `other`. On a sphere that is several times quicker to compute, and within 0.6%.
    package func roughDistance(to other: Coordinate) -> ClosedRange<Double> {
        let metres = sphereDistance(to: other)
        return metres.isNaN ? 0...Double.infinity : metres * 0.994...metres * 1.006
    }

    /// Whether `other` is at most so many metres away. The rough distance decides for most places.
    package func isWithin(_ metres: Double, of other: Coordinate) -> Bool {
        let rough = roughDistance(to: other)
        return rough.upperBound <= metres || rough.lowerBound <= metres && distance(to: other) <= metres
    }

    /// The distance in metres to the nearest point of a shape, which is 0 inside a polygon.
    package func distance(to shape: UnwrappedGeometry) -> Double {
        guard !shape.touches(MapRect(enclosing: [MapPoint(x: longitude, y: latitude)])) else { return 0 }
        func metres(to point: MapPoint) -> Double { distance(to: Coordinate(latitude: point.y, longitude: point.x)) }
        let paths = (shape.lines + shape.polygons.joined()).map { $0.map { (point: $0, metres: metres(to: $0)) } }
        var least = paths.joined().map(\.metres).min() ?? .infinity
        var edges = paths.flatMap { zip($0, $0.dropFirst()) }
        while let (start, end) = edges.popLast() {
            let (east, north) = (end.point.x - start.point.x, end.point.y - start.point.y)
            let widest = start.point.y * end.point.y < 0 ? 0 : min(abs(start.point.y), abs(end.point.y))
            // No less than the edge's true length, since a degree is at most 111.7 km.
            let length = 111_700 * hypot(east * cos(widest.radians), north)
            guard length > 0, (start.metres + end.metres - length) / 2 < least else { continue }
            // An edge is halved until it is short enough to count as a side of a flat triangle.
            let isShort = length <= max(1, least / 1000)
            let foot = 0.5 + (start.metres * start.metres - end.metres * end.metres) / (2 * length * length)
            let share = isShort ? max(0, min(1, foot)) : 0.5
            let point = MapPoint(x: start.point.x + share * east, y: start.point.y + share * north)
            let between = (point: point, metres: metres(to: point))
            least = min(least, between.metres)
            if !isShort { edges += [(start, between), (between, end)] }
        }
        return least
    }
}
