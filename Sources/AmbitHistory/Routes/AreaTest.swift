import AmbitStore
import Foundation

/// Tells whether a path came into a box or a region, even between two of its fixes.
struct AreaTest {
    private enum Shape {
        case box
        case circle(center: Coordinate, middle: MapPoint, radius: Double)
        case polygons(PreparedPolygons)
    }

    private let shape: Shape
    /// Nothing outside it is in the area.
    private let extent: MapRect

    init(_ bounds: Bounds) throws {
        try Query(viewport: Viewport(bounds: bounds, zoom: 0)).checkNumbers()
        (shape, extent) = (.box, MapRect(unwrapping: bounds))
    }

    init(_ region: Region) throws {
        try region.check()
        switch region.shape {
        case .circle(let given, let radius):
            let (center, degrees) = (given.wrapped ?? given, min(360, radius / 110_000))
            let widest = abs(center.latitude) + degrees
            let across = widest < 89 ? degrees / cos(widest * .pi / 180) : 360
            extent = MapRect(
                unwrapping: Bounds(
                    west: center.longitude - across, south: center.latitude - degrees, east: center.longitude + across,
                    north: center.latitude + degrees))
            shape = .circle(center: center, middle: MapPoint(center), radius: radius)
        case .polygons(let polygons):
            // One that is wider than half the world may go the other way round, or circle a pole.
            let corners = Geometry(polygons: polygons).vertexBounds
            extent = MapRect(unwrapping: corners.flatMap { $0.width <= 180 ? $0 : nil } ?? .world)
            shape = .polygons(PreparedPolygons(polygons))
        }
    }

    /// How far along a path it is first in the area, from 0 to 1, or nil if it never is. Only a gap's ends count.
    func entry(of path: TravelPaths.Path, isGap: Bool, in paths: TravelPaths) -> Double? {
        var found: Double?
        extent.forEachShift(touching: path.box) { shift in
            func moved(_ point: MapPoint) -> MapPoint { MapPoint(x: point.x + shift, y: point.y) }
            let first = moved(paths.firstPoint(of: path))
            if entry(from: first, to: first) != nil { found = 0 }
            guard found == nil else { return }
            var length = 0.0
            paths.forEachSegment(of: path) { start, end in
                found = entry(from: moved(isGap ? end : start), to: moved(end)).map { point in
                    path.length > 0 ? min(1, (length + moved(start).distance(to: point)) / path.length) : 0
                }
                length += start.distance(to: end)
                return found == nil
            }
        }
        return found
    }

    /// A point of a segment that is in the area, or about where it enters.
    private func entry(from start: MapPoint, to end: MapPoint) -> MapPoint? {
        guard let (start, end) = extent.clip(from: start, to: end) else { return nil }
        switch shape {
        case .box: return start
        case .circle(let center, let middle, let radius):
            let (x, dx, dy) = (middle.x + (start.x - middle.x).rounded(), end.x - start.x, end.y - start.y)
            let along =
                start == end
                ? 0 : max(0, min(1, ((x - start.x) * dx + (middle.y - start.y) * dy) / (dx * dx + dy * dy)))
            let nearest = MapPoint(x: start.x + along * dx, y: start.y + along * dy)
            return center.isWithin(radius, of: nearest.coordinate) ? nearest : nil
        case .polygons(let polygons):
            let ends = [start, end].map { $0.coordinate.wrapped ?? $0.coordinate }
            if polygons.contains(MapPoint(x: ends[0].longitude, y: ends[0].latitude)) { return start }
            return start != end && polygons.intersects(UnwrappedGeometry(Geometry(lines: [ends]))) ? start : nil
        }
    }
}
