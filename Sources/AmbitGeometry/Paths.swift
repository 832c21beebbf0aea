import Foundation

extension MapRect {
    /// A box that does not cross 180°, with longitude as x and latitude as y.
    package init(degreesOf bounds: Bounds) {
        self.init(minX: bounds.west, minY: bounds.south, maxX: bounds.east, maxY: bounds.north)
    }

    /// This rectangle of Web Mercator in degrees. One that reaches the edge of the map reaches the pole.
    package var inDegrees: MapRect {
        let (topLeft, bottomRight) = (MapPoint(x: minX, y: minY).coordinate, MapPoint(x: maxX, y: maxY).coordinate)
        return MapRect(
            minX: topLeft.longitude, minY: maxY >= 1 ? -90 : bottomRight.latitude, maxX: bottomRight.longitude,
            maxY: minY <= 0 ? 90 : topLeft.latitude)
    }
}

/// Projects a path whose edges are straight in degrees. They curve in Web Mercator, so a long one gains vertices.
///
/// - Parameters:
///   - path: Longitudes as x and latitudes as y.
///   - shift: The degrees to take from each longitude.
///   - tolerance: How far the result may lie from the true curve, in worlds.
/// - Returns: The path in Web Mercator.
package func projected(_ path: [MapPoint], shift: Double, tolerance: Double) -> [MapPoint] {
    func project(_ point: MapPoint) -> MapPoint { MapPoint(Coordinate(latitude: point.y, longitude: point.x - shift)) }
    guard let first = path.first else { return [] }
    var result = [project(first)]
    result.reserveCapacity(path.count)
    func addEdge(from start: MapPoint, to end: MapPoint, projected target: MapPoint, halvings: Int) {
        let origin = result[result.count - 1]
        // The scale changes by at most 2π times the height, so this bounds how far the curve strays from its chord.
        let stray = abs((target.x - origin.x) * (target.y - origin.y)) * .pi / 2
        guard stray > tolerance, halvings > 0 else { return result.append(target) }
        let middle = MapPoint(x: (start.x + end.x) / 2, y: (start.y + end.y) / 2)
        addEdge(from: start, to: middle, projected: project(middle), halvings: halvings - 1)
        addEdge(from: middle, to: end, projected: target, halvings: halvings - 1)
    }
    // 256 pieces are enough for an edge that has been clipped to any screen.
    for (start, end) in zip(path, path.dropFirst()) {
        addEdge(from: start, to: end, projected: project(end), halvings: 8)
    }
    return result
}

/// Drops the vertices that a line can do without and stay within `tolerance` of itself (Douglas and Peucker).
///
/// Both ends are always kept.
package func simplified(_ line: [MapPoint], tolerance: Double) -> [MapPoint] {
    guard line.count > 2 else { return line }
    var kept = [line[0]]
    var start = 0
    // A stack of the ends still to be reached. Cutting the line every 4,096 vertices first bounds the method's
    // quadratic worst case.
    var ends = Array(stride(from: line.count - 1, to: 0, by: -4096))
    while let end = ends.last {
        var (farthest, distance) = (start, tolerance * tolerance)
        for index in start + 1..<end {
            let candidate = line[index].squaredDistance(toSegment: line[start], line[end])
            if candidate > distance { (farthest, distance) = (index, candidate) }
        }
        if farthest == start {
            kept.append(line[end])
            start = ends.removeLast()
        } else {
            ends.append(farthest)
        }
    }
    return kept
}

/// A strip tree over a long path (Ballard, 1981), so that the cost of drawing it depends on the visible detail and not
/// on the number of vertices.
///
/// Each node is a run of vertices, which its two children halve. The root is node 1, and the children of node n are 2n
/// and 2n + 1.
struct StripTree: Sendable {
    private static let leafSize = 8

    /// `error` is the furthest, in worlds, that the run strays from the straight edge between its ends.
    private var nodes: [(box: MapRect, error: Double)] = []

    /// Takes longitudes as x and latitudes as y.
    init(_ path: [MapPoint]) {
        let leaves = 1 << (Int.bitWidth - (path.count / Self.leafSize).leadingZeroBitCount)
        nodes = Array(repeating: (MapRect(enclosing: []), 0), count: 2 * leaves)
        build(1, 0, path.count - 1, of: path)
    }

    var byteCount: Int { nodes.count * 40 }

    private mutating func build(_ node: Int, _ first: Int, _ last: Int, of path: [MapPoint]) {
        let box = MapRect(enclosing: path[first...last])
        let squared = path[first...last].reduce(0) { max($0, $1.squaredDistance(toSegment: path[first], path[last])) }
        // Web Mercator stretches a degree most at the run's highest latitude.
        nodes[node] = (box, squared.squareRoot() / 360 / cos(min(85.1, max(-box.minY, box.maxY)).radians))
        guard last - first > Self.leafSize else { return }
        build(2 * node, first, (first + last) / 2, of: path)
        build(2 * node + 1, (first + last) / 2, last, of: path)
    }

    /// The path with one edge in place of each run that lies outside `window`, or lies inside it and strays less than
    /// `tolerance`. Nil if more than `limit` vertices remain.
    func reduce(_ path: [MapPoint], in window: MapRect, tolerance: Double, limit: Int) -> [MapPoint]? {
        var (kept, pending) = ([path[0]], [(node: 1, first: 0, last: path.count - 1)])
        while let (node, first, last) = pending.popLast() {
            let (box, error) = nodes[node]
            if !window.intersects(box) || error <= tolerance && window.contains(box) {
                kept.append(path[last])
            } else if last - first <= Self.leafSize {
                kept += path[first + 1...last]
            } else {
                pending += [(2 * node + 1, (first + last) / 2, last), (2 * node, first, (first + last) / 2)]
            }
            guard kept.count <= limit else { return nil }
        }
        return kept
    }
}
