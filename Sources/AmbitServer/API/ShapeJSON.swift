import AmbitStore

/// A GeoJSON geometry in a request. Unlike an import, it repairs nothing: the store refuses what is wrong with it.
struct ShapeJSON: Decodable {
    private enum CodingKeys: CodingKey { case type, coordinates, geometries }

    private(set) var geometry = Geometry()

    init(from decoder: any Decoder) throws {
        let members = try decoder.container(keyedBy: CodingKeys.self)
        func coordinates<Nested: Decodable>() throws -> Nested { try members.decode(Nested.self, forKey: .coordinates) }
        switch try members.decode(String.self, forKey: .type) {
        case "LineString": geometry.lines = try Self.paths([coordinates()])
        case "MultiLineString": geometry.lines = try Self.paths(coordinates())
        case "Polygon": geometry.polygons = try [Self.paths(coordinates())]
        case "MultiPolygon": geometry.polygons = try (coordinates() as [[[[Double]]]]).map(Self.paths)
        // Collections within collections are refused, so that a request cannot exhaust the stack.
        case "GeometryCollection" where !decoder.codingPath.contains(where: { $0.stringValue == "geometries" }):
            let parts = try members.decode([ShapeJSON].self, forKey: .geometries).map(\.geometry)
            geometry = Geometry(lines: parts.flatMap(\.lines), polygons: parts.flatMap(\.polygons))
        case let type:
            throw AmbitError(
                .invalidGeometry, about: "geometry",
                "\"geometry\" has a \(type.quoted); expected a LineString, a Polygon, their Multi forms, or one "
                    + "GeometryCollection of those. Give a place \"lon\" and \"lat\".")
        }
    }

    private static func paths(_ paths: [[[Double]]]) throws -> [[Coordinate]] {
        try paths.map { path in
            try path.map { numbers in
                guard numbers.count == 2 else {
                    throw AmbitError(
                        .invalidGeometry, about: "geometry",
                        "\"geometry\" has a position of \(numbers.count.counting("number")); expected a longitude and a latitude."
                    )
                }
                let given = Coordinate(latitude: numbers[1], longitude: numbers[0])
                return given.wrapped ?? given
            }
        }
    }
}
