import AmbitStore

/// The geometry of a GeoJSON feature, with the third and fourth numbers of its positions.
struct GeoJSONGeometry {
    struct Position {
        var coordinate = Coordinate(latitude: .nan, longitude: .nan)
        /// The third and the fourth number, or NaN.
        var (z, m) = (Double.nan, Double.nan)
    }

    /// A `coordinates` member. It may come before the `type` that says how deep it should be.
    enum NestedCoordinates {
        case position(Position)
        case list([NestedCoordinates])

        init(from json: inout JSONScanner) throws {
            var (children, numbers): ([NestedCoordinates], Int) = ([], 0)
            var position = Position()
            try json.array { json in
                guard try json.nextKind() != .array else { return children.append(try NestedCoordinates(from: &json)) }
                let number = try json.number()
                switch numbers {
                case 0: position.coordinate.longitude = number
                case 1: position.coordinate.latitude = number
                case 2: position.z = number
                case 3: position.m = number
                default: break
                }
                numbers += 1
            }
            guard numbers == 0 || children.isEmpty else {
                throw json.error("expected coordinates to hold numbers or arrays, not both.")
            }
            self = numbers == 0 ? .list(children) : .position(position)
        }

        /// The members of a list, or nil if this is not a list or one of them is of the wrong depth.
        func members<Member>(_ member: (NestedCoordinates) -> Member?) -> [Member]? {
            guard case .list(let children) = self else { return nil }
            let members = children.compactMap(member)
            return members.count == children.count ? members : nil
        }

        var point: Position? { if case .position(let position) = self { position } else { nil } }
        var path: [Position]? { members(\.point) }
        /// Without the empty ones.
        var paths: [[Position]]? { members(\.path)?.filter { !$0.isEmpty } }
    }

    private(set) var points: [Position] = []
    private(set) var lines: [[Position]] = []
    private(set) var polygons: [[[Position]]] = []

    var parts: FeatureGeometry {
        var parts = FeatureGeometry()
        parts.points = points.map { ($0.coordinate, $0.z) }
        parts.shape = Geometry(
            lines: lines.map { $0.map(\.coordinate) }, polygons: polygons.map { $0.map { $0.map(\.coordinate) } })
        return parts
    }

    /// Nil if no vertex of its lines and polygons has a height.
    var shapeWithHeights: Geometry3D? {
        func hasHeight(_ path: [Position]) -> Bool { path.contains { $0.z.isFinite } }
        return lines.contains(where: hasHeight) || polygons.joined().contains(where: hasHeight) ? outline : nil
    }

    private var outline: Geometry3D {
        func path(_ positions: [Position]) -> [Geometry3D.Vertex] {
            positions.map { .init(coordinate: $0.coordinate, z: $0.z) }
        }
        return Geometry3D(lines: lines.map(path), polygons: polygons.map { $0.map(path) })
    }

    /// Undoes what an export did to follow RFC 7946. A shape that has been edited since stays as it is in the file.
    mutating func restore(uncut: GeoJSONGeometry, reversedRings: [Int64]) {
        if !uncut.lines.isEmpty || !uncut.polygons.isEmpty, uncut.parts.shape.paths.joined().allSatisfy(\.isValid),
            uncut.parts.shape == uncut.parts.shape.normalized,
            uncut.outline.cutAtAntimeridian()?.geometry == parts.shape
        {
            (lines, polygons) = (uncut.lines, uncut.polygons)
        } else if !reversedRings.isEmpty {
            polygons.reverseRings(numbered: Set(reversedRings.map { Int(clamping: $0) }))
        }
    }

    /// Reads a geometry object, or null.
    mutating func read(from json: inout JSONScanner) throws {
        guard try json.nextKind() != .null else { return try json.skipValue() }
        var (type, nest): (String?, NestedCoordinates?)
        try json.object { json, key in
            if key == "type" {
                type = try json.string()
            } else if try !readMember(key, from: &json, nest: &nest) {
                try json.skipValue()
            }
        }
        if type != nil || nest != nil { try add(nest, type: type, json: json) }
    }

    /// Reads a member that only geometries have, or returns false.
    mutating func readMember(_ key: String, from json: inout JSONScanner, nest: inout NestedCoordinates?) throws -> Bool
    {
        guard key == "coordinates" || key == "geometries", try json.nextKind() != .null else { return false }
        if key == "coordinates" {
            nest = try NestedCoordinates(from: &json)
        } else {
            try json.array { try read(from: &$0) }
        }
        return true
    }

    mutating func add(_ nest: NestedCoordinates?, type: String?, json: JSONScanner) throws {
        guard let type = FeatureGeometry.types.first(where: { $0.lowercased() == type?.lowercased() }) else {
            throw json.error("expected a geometry's type, such as Point or Polygon, found \(type?.quoted ?? "none").")
        }
        guard let nest, nest.members({ $0 })?.isEmpty != true else { return }
        func checked<Parts>(_ parts: Parts?, _ form: String) throws -> Parts {
            guard let parts else { throw json.error("expected a \(type)'s coordinates to be \(form).") }
            return parts
        }
        switch type {
        case "Point": points.append(try checked(nest.point, "[longitude, latitude]"))
        case "MultiPoint": points += try checked(nest.path, "an array of positions")
        case "LineString": lines.append(try checked(nest.path, "an array of positions"))
        case "MultiLineString": lines += try checked(nest.paths, "an array of lines")
        case "Polygon": polygons += [try checked(nest.paths, "an array of rings")].filter { !$0.isEmpty }
        case "MultiPolygon":
            polygons += try checked(nest.members(\.paths), "an array of polygons").filter { !$0.isEmpty }
        default: break
        }
    }
}

extension FeatureGeometry {
    static let types = [
        "Point", "MultiPoint", "LineString", "MultiLineString", "Polygon", "MultiPolygon", "GeometryCollection",
    ]

    /// Reads a GeoJSON geometry object, or null.
    mutating func read(from json: inout JSONScanner) throws {
        var geometry = GeoJSONGeometry()
        try geometry.read(from: &json)
        self = geometry.parts
    }
}
