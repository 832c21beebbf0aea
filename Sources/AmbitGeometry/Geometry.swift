/// The lines and polygons that make up one shape. Their edges are straight in degrees, as in GeoJSON.
public struct Geometry: Hashable, Sendable, Codable {
    /// Lines, each of two or more coordinates.
    public var lines: [[Coordinate]]
    /// Polygons, each an outer ring followed by its holes. A ring ends where it starts.
    public var polygons: [[[Coordinate]]]

    /// Creates a geometry from its parts.
    public init(lines: [[Coordinate]] = [], polygons: [[[Coordinate]]] = []) {
        self.lines = lines
        self.polygons = polygons
    }

    /// Creates a geometry of one line.
    public init(line: [Coordinate]) { self.init(lines: [line]) }

    /// Creates a geometry of one polygon, and closes any ring that does not end where it starts.
    public init(polygon outline: [Coordinate], holes: [[Coordinate]] = []) {
        self.init(polygons: [([outline] + holes).map { $0.first == $0.last ? $0 : $0 + $0.prefix(1) }])
    }

    /// Every line and ring.
    package var paths: [[Coordinate]] { lines + polygons.joined() }

    /// The box from the least to the greatest vertex, which never crosses 180°. Nil if there are no vertices.
    package var vertexBounds: Bounds? {
        var (west, south, east, north) = (Double.infinity, Double.infinity, -Double.infinity, -Double.infinity)
        for vertex in paths.joined() {
            (west, east) = (min(west, vertex.longitude), max(east, vertex.longitude))
            (south, north) = (min(south, vertex.latitude), max(north, vertex.latitude))
        }
        return west <= east ? Bounds(west: west, south: south, east: east, north: north) : nil
    }
}
