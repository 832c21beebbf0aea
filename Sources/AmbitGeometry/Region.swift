import Foundation

/// An area that records can be asked to lie in: polygons, or a circle. Its edge belongs to it, and it may cross 180°.
public struct Region: Hashable, Sendable {
    package enum Shape: Hashable, Sendable {
        /// Each is an outer ring followed by its holes.
        case polygons([[[Coordinate]]])
        case circle(center: Coordinate, radius: Double)
    }

    package let shape: Shape

    package init(_ shape: Shape) { self.shape = shape }

    /// Creates the region that a geometry's polygons cover.
    public init(_ geometry: Geometry) { self.init(polygons: geometry.polygons) }

    package init(polygons: [[[Coordinate]]]) {
        shape = .polygons(polygons.map { $0.map { $0.first == $0.last ? $0 : $0 + $0.prefix(1) } })
    }

    /// The inside of an outline, without its holes. A ring need not end where it starts.
    ///
    /// Edges are straight in degrees, and one of more than 180° goes the short way round. With fewer than three
    /// corners, as while it is being drawn, only the outline itself is inside.
    public static func polygon(_ outline: [Coordinate], holes: [[Coordinate]] = []) -> Region {
        Region(polygons: [[outline] + holes])
    }

    /// All within `radius` metres of `center`, on the WGS 84 ellipsoid.
    public static func circle(center: Coordinate, radius: Double) -> Region {
        Region(.circle(center: center, radius: radius))
    }
}

/// Polygons with their edges sorted into bands of latitude, so that a test looks only at the edges near it.
package struct PreparedPolygons {
    private struct Edge {
        let start: MapPoint
        let end: MapPoint
        /// Polygons may overlap, so each has its own count of crossings.
        let polygon: Int

        /// Positive if the point is to the left of the edge, and 0 if it is on its line.
        @inline(__always)
        func side(of point: MapPoint) -> Double {
            (end.x - start.x) * (point.y - start.y) - (point.x - start.x) * (end.y - start.y)
        }

        func crosses(_ other: Edge) -> Bool {
            MapRect(enclosing: [start, end]).intersects(MapRect(enclosing: [other.start, other.end]))
                && side(of: other.start) * side(of: other.end) <= 0 && other.side(of: start) * other.side(of: end) <= 0
        }
    }

    private static let world = MapRect(minX: -180, minY: -90, maxX: 180, maxY: 90)

    private let extent: MapRect
    private let bandsPerDegree: Double
    private var bands: [[Edge]]
    /// One vertex of each outer ring.
    private let corners: [MapPoint]

    package init(_ polygons: [[[Coordinate]]]) {
        // A polygon that runs on past 180° gets a copy on the other side, so that positions need no shifting.
        var (edges, corners) = ([Edge](), [MapPoint]())
        for rings in polygons {
            let unwrapped = UnwrappedGeometry(Geometry(polygons: [rings]))
            for shift in [-720.0, -360, 0, 360, 720] where unwrapped.extent.shifted(by: shift).intersects(Self.world) {
                let shifted = unwrapped.polygons.joined().map { $0.map { MapPoint(x: $0.x + shift, y: $0.y) } }
                for ring in shifted {
                    edges += zip(ring, ring.dropFirst()).map { Edge(start: $0, end: $1, polygon: corners.count) }
                }
                corners += shifted.joined().prefix(1)
            }
        }
        (extent, self.corners) = (MapRect(enclosing: edges.map(\.start)), corners)
        // A tall edge is listed in many bands. Their number is chosen so that the lists hold each edge only a few
        // times.
        let (height, climb) = (extent.maxY - extent.minY, edges.reduce(0) { $0 + abs($1.end.y - $1.start.y) })
        let count = climb > 1e-12 ? max(1, Int(4 * Double(edges.count) * height / climb)) : 1
        (bandsPerDegree, bands) = (count > 1 ? Double(count) / height : 0, Array(repeating: [], count: count))
        for edge in edges {
            for band in band(of: min(edge.start.y, edge.end.y))...band(of: max(edge.start.y, edge.end.y)) {
                bands[band].append(edge)
            }
        }
    }

    /// By the even-odd rule. The point has the longitude as x and the latitude as y.
    package func contains(_ point: MapPoint) -> Bool {
        guard extent.contains(point) else { return false }
        var (polygon, isInside) = (0, false)
        for edge in bands[band(of: point.y)] {
            if edge.polygon != polygon {
                if isInside { return true }
                polygon = edge.polygon
            }
            let side = edge.side(of: point)
            if side == 0, MapRect(enclosing: [edge.start, edge.end]).contains(point) { return true }
            let (rises, falls) = (edge.end.y > point.y, edge.start.y > point.y)
            isInside = isInside != (rises != falls && (side > 0) == rises)
        }
        return isInside
    }

    /// Whether all of a box is inside, or none of it. Nil if an edge touches it.
    package func covers(_ box: MapRect) -> Bool? {
        guard extent.intersects(box) else { return false }
        let isCut = edges(from: box.minY, to: box.maxY).contains { box.clip(from: $0.start, to: $0.end) != nil }
        return isCut ? nil : contains(box.center)
    }

    package func intersects(_ shape: UnwrappedGeometry) -> Bool {
        let paths = shape.lines + shape.polygons.joined()
        let touchesOutline = shape.copies(of: Self.world).contains { _, shift in
            paths.contains { path in
                let points = path.map { MapPoint(x: $0.x - shift, y: $0.y) }
                return points.first.map(contains) == true
                    || zip(points, points.dropFirst()).contains { start, end in
                        extent.intersects(MapRect(enclosing: [start, end]))
                            && edges(from: min(start.y, end.y), to: max(start.y, end.y)).contains(
                                where: Edge(start: start, end: end, polygon: 0).crosses)
                    }
            }
        }
        return touchesOutline
            || corners.contains {
                shape.touches(MapRect(enclosing: [MapPoint(x: Coordinate.wrap(longitude: $0.x), y: $0.y)]))
            }
    }

    private func edges(from south: Double, to north: Double) -> some Sequence<Edge> {
        bands[band(of: south)...band(of: north)].joined()
    }

    @inline(__always)
    private func band(of latitude: Double) -> Int {
        Int(max(0, min(Double(bands.count - 1), (latitude - extent.minY) * bandsPerDegree)))
    }
}
