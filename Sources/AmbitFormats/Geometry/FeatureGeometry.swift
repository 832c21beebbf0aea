import AmbitStore

/// The points, lines and polygons of one feature, as they are written.
struct FeatureGeometry {
    /// `z` is the third number of a position, or NaN.
    var points: [(coordinate: Coordinate, z: Double)] = []
    var shape = Geometry()

    mutating func add(lines: [[Coordinate]]) { shape.lines += lines.filter { !$0.isEmpty } }

    mutating func add(polygons: [[[Coordinate]]]) {
        shape.polygons += polygons.map { $0.filter { !$0.isEmpty } }.filter { !$0.isEmpty }
    }
}

extension Geometry {

    func mapVertices(_ transform: (Coordinate) -> Coordinate) -> Geometry {
        Geometry(lines: lines.map { $0.map(transform) }, polygons: polygons.map { $0.map { $0.map(transform) } })
    }

    /// The geometry with its longitudes wrapped, its rings closed, and short paths padded to their least length. Every
    /// vertex must be valid.
    var normalized: Geometry {
        func path(_ written: [Coordinate], atLeast least: Int) -> [Coordinate] {
            var path = written.compactMap(\.wrapped)
            if least == 4, path.first != path.last { path.append(path[0]) }
            return path + Array(repeating: path[path.count - 1], count: max(0, least - path.count))
        }
        return Geometry(
            lines: lines.map { path($0, atLeast: 2) }, polygons: polygons.map { $0.map { path($0, atLeast: 4) } })
    }
}

/// A shape's lines and polygons, with the height of each vertex that has one.
struct Geometry3D {
    struct Vertex {
        var coordinate: Coordinate
        /// NaN if it has none.
        var z = Double.nan
    }

    var lines: [[Vertex]] = []
    var polygons: [[[Vertex]]] = []

    /// `heights` is what ``heightsText`` gave. If the shape has been edited since, they no longer fit and are left out.
    init(_ geometry: Geometry, heights text: String? = nil) {
        let json = text.flatMap { JSONNode(parsing: $0.utf8) }
        let heights = (json?.elements ?? []).map { $0.elements.map { $0.double ?? .nan } }
        var rest = heights.map(\.count) == geometry.paths.map(\.count) ? heights[...] : []
        func path(_ coordinates: [Coordinate]) -> [Vertex] {
            rest.popFirst().map { zip(coordinates, $0).map(Vertex.init) } ?? coordinates.map { Vertex(coordinate: $0) }
        }
        lines = geometry.lines.map(path)
        polygons = geometry.polygons.map { $0.map(path) }
    }

    init(lines: [[Vertex]] = [], polygons: [[[Vertex]]] = []) { (self.lines, self.polygons) = (lines, polygons) }

    var paths: [[Vertex]] { lines + polygons.joined() }

    var geometry: Geometry {
        Geometry(
            lines: lines.map { $0.map(\.coordinate) }, polygons: polygons.map { $0.map { $0.map(\.coordinate) } })
    }

    /// The heights as a store keeps them, or nil if there are none: in JSON, a list for each line and then each ring.
    ///
    /// The store closes rings and fills out paths that are too short, so their heights are filled out to match.
    var heightsText: [UInt8]? {
        guard paths.joined().contains(where: \.z.isFinite) else { return nil }
        func heights(_ path: [Vertex], isRing: Bool) -> [Double] {
            let isOpen = isRing && path.first?.coordinate.wrapped != path.last?.coordinate.wrapped
            let closed = (path + path.prefix(isOpen ? 1 : 0)).map(\.z)
            return closed + repeatElement(closed.last ?? .nan, count: max(0, (isRing ? 4 : 2) - closed.count))
        }
        return (lines.map { heights($0, isRing: false) } + polygons.joined().map { heights($0, isRing: true) }).json
    }
}

extension Geometry3D: JSONValue {
    func write(to json: inout JSONWriter) { json.geometry(lines: lines, polygons: polygons) }
}

extension Geometry3D.Vertex: JSONValue {
    func write(to json: inout JSONWriter) {
        if z.isFinite {
            [coordinate.longitude, coordinate.latitude, z].write(to: &json)
        } else {
            json.value(coordinate)
        }
    }
}

extension [Coordinate] {
    /// Twice the area of this ring, in square degrees. It is positive if the ring runs anticlockwise.
    var signedArea: Double {
        guard let origin = first else { return 0 }
        return zip(self, dropFirst()).reduce(0) { sum, edge in
            let (from, to) = edge
            let forward: Double = (from.longitude - origin.longitude) * (to.latitude - origin.latitude)
            return sum + forward - (to.longitude - origin.longitude) * (from.latitude - origin.latitude)
        }
    }

    /// Whether a point is inside this ring, by the even-odd rule. The ring need not be closed.
    func encloses(x: Double, y: Double) -> Bool {
        guard var last else { return false }
        var isInside = false
        for next in self {
            if (last.latitude > y) != (next.latitude > y),
                x < last.longitude + (y - last.latitude) / (next.latitude - last.latitude)
                    * (next.longitude - last.longitude)
            {
                isInside.toggle()
            }
            last = next
        }
        return isInside
    }
}
