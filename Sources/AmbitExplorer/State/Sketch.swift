import AmbitStore

/// An area that the records must lie in.
package enum RegionChoice: Hashable, Sendable, Codable {
    case polygon(corners: [Coordinate])
    case circle(center: Coordinate, metres: Double)
    /// The polygons of one of the store's shapes, as they are at the time.
    case shape(id: RecordID)
}

/// What the user is drawing on the map, vertex by vertex. Nothing is filtered or stored until it is finished.
package struct Sketch: Hashable, Sendable, Codable {
    package enum Tool: String, Hashable, Sendable, Codable {
        /// The two filters. A circle takes its centre, and then a point on its edge.
        case area, circle
        case ruler
        /// A new shape.
        case line, polygon
        /// The vertices of a shape that exists.
        case reshape
    }

    struct Path: Hashable, Sendable, Codable {
        /// A ring does not repeat its first vertex here.
        var vertices: [Coordinate] = []
        /// For a ring, the number of its polygon, whose first ring is the outer one.
        var polygon: Int?

        var fewestVertices: Int { polygon == nil ? 2 : 3 }
    }

    /// A vertex or, for `vertexInserted`, the place before it.
    package struct Vertex: Hashable, Sendable, Codable {
        let path: Int
        let index: Int

        package init(path: Int = 0, index: Int) { (self.path, self.index) = (path, index) }
    }

    /// The vertices travel with every action, so there is a limit to them.
    static let mostVertices = 20_000

    package let tool: Tool
    /// The shape that is being reshaped.
    package private(set) var shape: RecordID?
    private(set) var paths: [Path]

    init(_ tool: Tool) { (self.tool, paths) = (tool, [Path(polygon: tool == .area || tool == .polygon ? 0 : nil)]) }

    init(reshaping id: RecordID, from geometry: Geometry) {
        let rings = geometry.polygons.enumerated().flatMap { number, rings in
            rings.map { Path(vertices: $0.dropLast(), polygon: number) }
        }
        (tool, shape, paths) = (.reshape, id, geometry.lines.map { Path(vertices: $0) } + rings)
    }

    /// The vertices of a sketch that has one path.
    var vertices: [Coordinate] { paths.first?.vertices ?? [] }

    var isComplete: Bool { !paths.isEmpty && paths.allSatisfy { $0.vertices.count >= $0.fewestVertices } }

    /// The length from its first vertex to its last.
    var metres: Double { zip(vertices, vertices.dropFirst()).reduce(0) { $0 + $1.0.distance(to: $1.1) } }

    var geometry: Geometry {
        let polygons = Dictionary(grouping: paths.filter { $0.polygon != nil }) { $0.polygon ?? 0 }
        return Geometry(
            lines: paths.filter { $0.polygon == nil }.map(\.vertices),
            polygons: polygons.sorted { $0.key < $1.key }.map { $1.map { $0.vertices + $0.vertices.prefix(1) } })
    }

    /// A double click presses twice on one spot, which is one vertex.
    mutating func append(_ place: Coordinate) {
        if tool != .reshape, vertices.last != place { insert(place, at: Vertex(index: vertices.count)) }
    }

    mutating func insert(_ place: Coordinate, at vertex: Vertex) {
        guard paths.indices.contains(vertex.path), (0...paths[vertex.path].vertices.count).contains(vertex.index) else {
            return
        }
        paths[vertex.path].vertices.insert(place, at: vertex.index)
    }

    mutating func move(_ vertex: Vertex, to place: Coordinate) {
        if has(vertex) { paths[vertex.path].vertices[vertex.index] = place }
    }

    /// A stored shape keeps the vertices that it needs to be one.
    mutating func remove(_ vertex: Vertex) {
        guard has(vertex), tool != .reshape || paths[vertex.path].vertices.count > paths[vertex.path].fewestVertices
        else { return }
        paths[vertex.path].vertices.remove(at: vertex.index)
    }

    private func has(_ vertex: Vertex) -> Bool {
        paths.indices.contains(vertex.path) && paths[vertex.path].vertices.indices.contains(vertex.index)
    }
}

extension Coordinate {
    /// Rounded, and with its longitude wrapped: the map repeats sideways, so a press may lie beyond 180°.
    var normalized: Coordinate {
        Coordinate(
            latitude: (latitude * 1e8).rounded() / 1e8,
            longitude: (Coordinate.wrap(longitude: longitude) * 1e8).rounded() / 1e8)
    }
}
