/// A rectangle of ``MapPoint``s, edges included.
@usableFromInline
package struct MapRect: Hashable, Sendable {
    @usableFromInline package var minX: Double
    @usableFromInline package var minY: Double
    @usableFromInline package var maxX: Double
    @usableFromInline package var maxY: Double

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

    func contains(_ other: MapRect) -> Bool {
        other.minX >= minX && other.maxX <= maxX && other.minY >= minY && other.maxY <= maxY
    }

    package func shifted(by step: Double) -> MapRect {
        MapRect(minX: minX + step, minY: minY, maxX: maxX + step, maxY: maxY)
    }
}

extension MapRect {
    /// The part of a segment that lies inside (Liang and Barsky's method). An end that is inside is kept exactly.
    @inlinable
    package func clip(from start: MapPoint, to end: MapPoint) -> (start: MapPoint, end: MapPoint)? {
        var (enters, leaves) = (0.0, 1.0)
        func narrow(_ origin: Double, _ run: Double, _ low: Double, _ high: Double) -> Bool {
            guard run != 0 else { return origin >= low && origin <= high }
            let (one, other) = ((low - origin) / run, (high - origin) / run)
            enters = max(enters, min(one, other))
            leaves = min(leaves, max(one, other))
            return enters <= leaves
        }
        let (dx, dy) = (end.x - start.x, end.y - start.y)
        guard narrow(start.x, dx, minX, maxX), narrow(start.y, dy, minY, maxY) else { return nil }
        func point(_ along: Double) -> MapPoint {
            MapPoint(x: max(minX, min(maxX, start.x + along * dx)), y: max(minY, min(maxY, start.y + along * dy)))
        }
        return (contains(start) ? start : point(enters), contains(end) ? end : point(leaves))
    }

    /// The pieces of a line that lie inside. A line that leaves and comes back gives two.
    package func clip(line: [MapPoint]) -> [[MapPoint]] {
        var pieces: [[MapPoint]] = []
        for (start, end) in zip(line, line.dropFirst()) {
            guard let piece = clip(from: start, to: end) else { continue }
            if pieces.last?.last != piece.start { pieces.append([piece.start]) }
            pieces[pieces.count - 1].append(piece.end)
        }
        return pieces
    }

    /// The part of a closed ring that lies inside, closed again, or nothing (Sutherland and Hodgman's method).
    package func clip(ring: [MapPoint]) -> [MapPoint] {
        if ring.allSatisfy(contains) { return ring }
        var points = Array(ring.dropLast())
        for (edge, isVertical, sign) in [(minX, true, 1.0), (maxX, true, -1), (minY, false, 1), (maxY, false, -1)] {
            guard var previous = points.last else { return [] }
            func depth(_ point: MapPoint) -> Double { ((isVertical ? point.x : point.y) - edge) * sign }
            var kept: [MapPoint] = []
            for point in points {
                if (depth(previous) >= 0) != (depth(point) >= 0) {
                    let along = depth(previous) / (depth(previous) - depth(point))
                    kept.append(
                        MapPoint(
                            x: isVertical ? edge : previous.x + along * (point.x - previous.x),
                            y: isVertical ? previous.y + along * (point.y - previous.y) : edge))
                }
                if depth(point) >= 0 { kept.append(point) }
                previous = point
            }
            points = kept
        }
        return points.count < 3 ? [] : points + [points[0]]
    }
}
