/// A geometry on the plane with longitude as x and latitude as y, where its edges are straight, as they are in GeoJSON
/// and GDAL. A part that crosses 180° runs on past it instead of jumping.
package struct UnwrappedGeometry: Sendable {
    package let lines: [[MapPoint]]
    package let polygons: [[[MapPoint]]]
    package let extent: MapRect
    /// The strip tree of each long path, by the path's position among the lines and then the rings.
    private var stripTrees: [Int: StripTree] = [:]

    /// With `forDrawing`, it also builds the strip trees that make ``reduced(in:tolerance:limit:)`` quick.
    package init(_ geometry: Geometry, forDrawing: Bool = false) {
        lines = geometry.lines.map { Self.unwrapped($0, isRing: false) }
        polygons = geometry.polygons.map { rings in
            let unwrapped = rings.map { Self.unwrapped($0, isRing: true) }
            let middle = MapRect(enclosing: unwrapped.first ?? []).center.x
            // A hole may have been written on the other side of 180° from its outer ring.
            return unwrapped.map { ring in
                let shift = ((middle - MapRect(enclosing: ring).center.x) / 360).rounded(.toNearestOrEven) * 360
                return shift == 0 ? ring : ring.map { MapPoint(x: $0.x + shift, y: $0.y) }
            }
        }
        extent = MapRect(enclosing: (lines + polygons.joined()).joined())
        for (number, path) in (lines + polygons.joined()).enumerated() where forDrawing && path.count > 256 {
            stripTrees[number] = StripTree(path)
        }
    }

    package var byteCount: Int {
        (lines + polygons.joined()).reduce(128) { $0 + 16 * $1.count + 32 }
            + stripTrees.values.reduce(0) { $0 + $1.byteCount }
    }

    /// The lines and polygons without the detail of long paths that lies outside `window` or is under `tolerance`
    /// worlds. They touch and cover the window just as the whole does. Nil if one path keeps over `limit` vertices.
    package func reduced(in window: MapRect, tolerance: Double, limit: Int = .max) -> (
        lines: [[MapPoint]], polygons: [[[MapPoint]]]
    )? {
        guard !stripTrees.isEmpty else { return (lines, polygons) }
        var (number, fits) = (0, true)
        func reduce(_ path: [MapPoint]) -> [MapPoint] {
            defer { number += 1 }
            guard let tree = stripTrees[number] else { return path }
            let kept = fits ? tree.reduce(path, in: window, tolerance: tolerance, limit: limit) : nil
            fits = kept != nil
            return kept ?? []
        }
        let result = (lines.map(reduce), polygons.map { $0.map(reduce) })
        return fits ? result : nil
    }

    /// The middle, on the map, of the part with the most vertices, which stands for the shape in a list.
    package var anchor: MapPoint {
        let part = (lines + polygons.compactMap(\.first)).max { $0.count < $1.count } ?? []
        let box = MapRect(enclosing: part)
        let corners = [
            Coordinate(latitude: box.minY, longitude: box.minX), Coordinate(latitude: box.maxY, longitude: box.maxX),
        ]
        let middle = MapRect(enclosing: corners.map(MapPoint.init)).center
        return MapPoint(x: middle.x - middle.x.rounded(.down), y: middle.y)
    }

    /// The copies of `window`, whole worlds apart, that may hold some of the geometry, each with its shift.
    package func copies(of window: MapRect) -> [(window: MapRect, shift: Double)] {
        guard extent.minX <= extent.maxX else { return [] }
        let (first, last) = (((extent.minX + 180) / 360).rounded(.down), ((extent.maxX - 180) / 360).rounded(.up))
        return stride(from: min(first, 0) * 360, through: max(0, last) * 360, by: 360)
            .map { (window.shifted(by: $0), $0) }.filter { $0.window.intersects(extent) }
    }

    /// Whether a line or an edge touches `window`, or a polygon covers it.
    package func touches(_ window: MapRect) -> Bool {
        copies(of: window).contains { window, _ in
            func crosses(_ path: [MapPoint]) -> Bool {
                zip(path, path.dropFirst()).contains { window.clip(from: $0, to: $1) != nil }
            }
            let (lines, polygons) = reduced(in: window, tolerance: .infinity) ?? (lines, polygons)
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

    /// Shifts longitudes by multiples of 360°, so that each edge goes the short way round without a jump.
    private static func unwrapped(_ path: [Coordinate], isRing: Bool) -> [MapPoint] {
        let written = path.map { MapPoint(x: $0.longitude, y: $0.latitude) }
        var points = written
        var shift = 0.0
        for index in written.indices.dropFirst() {
            let step = written[index].x - written[index - 1].x
            // From -180° to 180° is how a world-wide box, Antarctica's base and the equator are written.
            let spansWorld = abs(step) == 360 && (isRing || path.count == 2)
            if abs(step) > 180, !spansWorld { shift += step > 0 ? -360 : 360 }
            points[index].x += shift
        }
        guard isRing, shift != 0, let first = points.first, let last = points.last else { return points }
        // A ring that does not close the short way goes round a pole if it is near one, or else has a long edge.
        guard path.allSatisfy({ $0.latitude > 50 }) || path.allSatisfy({ $0.latitude < -50 }) else { return written }
        let pole: Double = first.y > 0 ? 90 : -90
        return points + [MapPoint(x: last.x, y: pole), MapPoint(x: first.x, y: pole), first]
    }
}
