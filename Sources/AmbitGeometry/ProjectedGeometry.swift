/// A geometry in Web Mercator. A part that crosses 180° runs on past the unit square instead of jumping.
package struct ProjectedGeometry: Sendable {
    package let lines: [[MapPoint]]
    package let polygons: [[[MapPoint]]]
    package let extent: MapRect

    package init(_ geometry: Geometry) {
        lines = geometry.lines.map { Self.unwrapped($0, isRing: false) }
        polygons = geometry.polygons.map { rings in
            let projected = rings.map { Self.unwrapped($0, isRing: true) }
            let middle = MapRect(enclosing: projected.first ?? []).center.x
            // A hole may have been written on the other side of 180° from its outer ring.
            return projected.map { ring in
                let shift = (middle - MapRect(enclosing: ring).center.x).rounded(.toNearestOrEven)
                return shift == 0 ? ring : ring.map { MapPoint(x: $0.x + shift, y: $0.y) }
            }
        }
        extent = MapRect(enclosing: (lines + polygons.joined()).joined())
    }

    package var vertexCount: Int { (lines + polygons.joined()).reduce(0) { $0 + $1.count } }

    /// The middle of the part with the most vertices, which stands for the shape in a list.
    package var anchor: MapPoint {
        let part = (lines + polygons.compactMap(\.first)).max { $0.count < $1.count } ?? []
        let middle = MapRect(enclosing: part).center
        return MapPoint(x: middle.x - middle.x.rounded(.down), y: middle.y)
    }

    /// The copies of `window`, whole worlds apart, that may hold some of the geometry, each with its shift.
    package func copies(of window: MapRect) -> [(window: MapRect, shift: Double)] {
        guard extent.minX <= extent.maxX else { return [] }
        let first = extent.minX.rounded(.down)
        return stride(from: min(first, 0), through: max(0, extent.maxX.rounded(.up) - 1), by: 1)
            .map { (window.shifted(by: $0), $0) }.filter { $0.window.intersects(extent) }
    }

    /// Whether a line or an edge touches `window`, or a polygon covers it.
    package func touches(_ window: MapRect) -> Bool {
        copies(of: window).contains { window, _ in
            func crosses(_ path: [MapPoint]) -> Bool {
                zip(path, path.dropFirst()).contains { window.clip(from: $0, to: $1) != nil }
            }
            return lines.contains(where: crosses)
                || polygons.contains { $0.contains(where: crosses) || Self.covers(window.center, rings: $0) }
        }
    }

    private static func covers(_ point: MapPoint, rings: [[MapPoint]]) -> Bool {
        var isInside = false
        for ring in rings {
            for (a, b) in zip(ring, ring.dropFirst()) where (a.y > point.y) != (b.y > point.y) {
                if point.x < a.x + (point.y - a.y) / (b.y - a.y) * (b.x - a.x) { isInside.toggle() }
            }
        }
        return isInside
    }

    /// Takes each edge the short way round.
    private static func unwrapped(_ path: [Coordinate], isRing: Bool) -> [MapPoint] {
        let written = path.map(MapPoint.init)
        var points = written
        var shift = 0.0
        for index in written.indices.dropFirst() {
            let step = written[index].x - written[index - 1].x
            // From -180° to 180° is how a world-wide box, Antarctica's base and the equator are written.
            let spansWorld = abs(step) == 1 && (isRing || path.count == 2)
            if abs(step) > 0.5, !spansWorld { shift += step > 0 ? -1 : 1 }
            points[index].x += shift
        }
        guard isRing, shift != 0, let first = points.first, let last = points.last else { return points }
        // A ring that does not close the short way goes round a pole if it is near one, or else has a long edge.
        guard path.allSatisfy({ $0.latitude > 50 }) || path.allSatisfy({ $0.latitude < -50 }) else { return written }
        let pole = first.y.rounded()
        return points + [MapPoint(x: last.x, y: pole), MapPoint(x: first.x, y: pole), first]
    }
}
