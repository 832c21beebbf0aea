import AmbitStore
import Foundation

extension FeatureGeometry {
    init(esri geometry: JSONNode, hasHeights: Bool = false) {
        self.init()
        func paths(_ plain: String, _ curved: String) -> [[Coordinate]] {
            geometry[plain].or(geometry[curved]).elements.map(EsriPath.vertices).filter { !$0.isEmpty }
        }
        if let x = geometry["x"].double, let y = geometry["y"].double {
            points.append((Coordinate(latitude: y, longitude: x), geometry["z"].double ?? .nan))
        }
        for point in geometry["points"].elements {
            let height = hasHeights || geometry["hasZ"].isTrue ? point.elements.dropFirst(2).first?.double : nil
            points.append((EsriPath.vertex(point), height ?? .nan))
        }
        add(lines: paths("paths", "curvePaths"))
        add(polygons: Ring.polygons(from: paths("rings", "curveRings")))
    }
}

/// One of the rings that Esri lists for a polygon, in no order: clockwise ones are outer, and the others holes.
private struct Ring {
    let vertices: [Coordinate]
    /// Positive if it runs anticlockwise.
    let area: Double
    let box: Bounds?

    /// Each is an outer ring and then its holes, turned round as GeoJSON has them.
    static func polygons(from paths: [[Coordinate]]) -> [[[Coordinate]]] {
        let rings = paths.map(Ring.init)
        let outers = rings.filter { !($0.area > 0) }
        var polygons = outers.map { [Array($0.vertices.reversed())] }
        for hole in rings where hole.area > 0 {
            // It may touch its outer ring, and that may be an island in another hole: so the best fit, then the smallest.
            let fits = outers.indices.map { (-outers[$0].countInside(of: hole), -outers[$0].area, $0) }
            if let best = fits.filter({ $0.0 < 0 && $0.1 >= hole.area }).min(by: <) {
                polygons[best.2].append(hole.vertices.reversed())
            } else {
                polygons.append([hole.vertices])
            }
        }
        return polygons
    }

    private init(_ vertices: [Coordinate]) {
        (self.vertices, area, box) = (vertices, vertices.signedArea, Geometry(lines: [vertices]).vertexBounds)
    }

    /// How many of a few points just within the other ring's edges lie in this one.
    private func countInside(of other: Ring) -> Int {
        stride(from: 0, to: other.vertices.count - 1, by: max(1, other.vertices.count / 5)).count { index in
            let (start, end) = (other.vertices[index], other.vertices[index + 1])
            let (east, north) = (end.longitude - start.longitude, end.latitude - start.latitude)
            return contains(x: start.longitude + east / 2 - north * 1e-6, y: start.latitude + north / 2 + east * 1e-6)
        }
    }

    private func contains(x: Double, y: Double) -> Bool {
        guard let box, box.west <= x, x <= box.east, box.south <= y, y <= box.north else { return false }
        return vertices.encloses(x: x, y: y)
    }
}

/// Turns one of Esri's paths or rings into vertices. Its arcs and Bézier curves become short straight segments.
enum EsriPath {
    /// How far an arc turns from one vertex to the next: 4°, which strays from it by under a thousandth of its radius.
    private static let step = Double.pi / 45

    static func vertex(_ node: JSONNode) -> Coordinate {
        Coordinate(
            latitude: node.elements.dropFirst().first?.double ?? .nan, longitude: node.elements.first?.double ?? .nan)
    }

    static func vertices(of path: JSONNode) -> [Coordinate] {
        var vertices: [Coordinate] = []
        for node in path.elements {
            // A curve is an object, whose one member lists where it ends and then how it gets there.
            guard let (kind, value) = node.members.first, let end = value.elements.first.map(vertex) else {
                vertices.append(vertex(node))
                continue
            }
            if let start = vertices.last {
                let (from, to, rest) = (point(start), point(end), Array(value.elements.dropFirst()))
                let inner: [SIMD2<Double>] =
                    switch kind {
                    case "c" where !rest.isEmpty: circularArc(from: from, through: point(vertex(rest[0])), to: to)
                    case "a" where rest.count >= 3: ellipticArc(from: from, to: to, rest)
                    case "b" where rest.count >= 2: bezier(from, point(vertex(rest[0])), point(vertex(rest[1])), to)
                    default: []
                    }
                vertices += inner.map { Coordinate(latitude: $0.y, longitude: $0.x) }
            }
            vertices.append(end)
        }
        return vertices
    }

    private static func point(_ vertex: Coordinate) -> SIMD2<Double> { SIMD2(vertex.longitude, vertex.latitude) }

    private static func circularArc(from start: SIMD2<Double>, through middle: SIMD2<Double>, to end: SIMD2<Double>)
        -> [SIMD2<Double>]
    {
        // In a whole circle, the middle point lies opposite the start.
        guard start != end else { return arc(from: start, to: end, around: (start + middle) / 2, isClockwise: true) }
        let (one, other) = (middle - start, end - start)
        let (first, second) = ((one * one).sum(), (other * other).sum())
        let turn: Double = 2 * (one.x * other.y - one.y * other.x)
        guard abs(turn) > 1e-9 * max(first, second) else { return [middle] }
        let east: Double = other.y * first - one.y * second
        let north: Double = one.x * second - other.x * first
        return arc(from: start, to: end, around: start + SIMD2(east, north) / turn, isClockwise: turn < 0)
    }

    /// `parts` are the centre, whether it is the shorter arc, whether it runs clockwise, and for an ellipse its
    /// rotation, its semi-major axis, and the ratio of the minor to that.
    private static func ellipticArc(from start: SIMD2<Double>, to end: SIMD2<Double>, _ parts: [JSONNode])
        -> [SIMD2<Double>]
    {
        let (centre, isClockwise) = (point(vertex(parts[0])), parts[2].integer == 1)
        guard start != end || parts[1].integer != 1 else { return [] }
        guard parts.count >= 6, let rotation = parts[3].double, let ratio = parts[5].double, ratio > 0 else {
            return arc(from: start, to: end, around: centre, isClockwise: isClockwise)
        }
        // Turned and stretched, the ellipse is a circle.
        let (major, minor) = (SIMD2(cos(rotation), sin(rotation)), SIMD2(-sin(rotation), cos(rotation)))
        func onCircle(_ point: SIMD2<Double>) -> SIMD2<Double> {
            let offset = point - centre
            return SIMD2((offset * major).sum(), (offset * minor).sum() / ratio)
        }
        return arc(from: onCircle(start), to: onCircle(end), around: .zero, isClockwise: isClockwise).map { point in
            let (along, across): (SIMD2<Double>, SIMD2<Double>) = (major * point.x, minor * (point.y * ratio))
            return centre + along + across
        }
    }

    /// The vertices between the two ends.
    private static func arc(
        from start: SIMD2<Double>, to end: SIMD2<Double>, around centre: SIMD2<Double>, isClockwise: Bool
    ) -> [SIMD2<Double>] {
        let (first, last) = (start - centre, end - centre)
        let (angle, radius) = (atan2(first.y, first.x), hypot(first.x, first.y))
        var sweep = atan2(last.y, last.x) - angle
        if isClockwise ? sweep >= 0 : sweep <= 0 { sweep += isClockwise ? -2 * Double.pi : 2 * Double.pi }
        guard sweep.isFinite, radius.isFinite else { return [] }
        // An even number of segments puts a vertex in the middle.
        let count = 2 * max(1, Int((abs(sweep) / step / 2).rounded(.up)))
        return (1..<count).map { index in
            let now = angle + sweep * Double(index) / Double(count)
            return centre + SIMD2(cos(now), sin(now)) * radius
        }
    }

    private static func bezier(_ points: SIMD2<Double>...) -> [SIMD2<Double>] {
        (1..<32).map { index in
            // De Casteljau's construction.
            let share = Double(index) / 32
            var points = points
            while points.count > 1 { points = zip(points, points.dropFirst()).map { $0 + ($1 - $0) * share } }
            return points[0]
        }
    }
}
