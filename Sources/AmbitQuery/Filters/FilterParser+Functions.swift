import AmbitIndex

// CQL2's spatial and array predicates.
extension FilterParser {
    /// Reads one, if one starts here.
    mutating func function() throws -> FilterExpression? {
        let test: FilterExpression
        if skipCall("S_INTERSECTS") {
            test = .inRegion(try geometryOperands { try $0.polygons() })
        } else if skipCall("DWITHIN") {
            let center = try geometryOperands { parser in
                guard parser.skipCall("POINT") else { throw parser.expected("a point, such as POINT(2.35 48.86)") }
                let point = try parser.position()
                try parser.require(")")
                return point
            }
            try require(",")
            test = .inRegion(.circle(center: center, radius: try number("a distance in metres, 0 or more") { $0 >= 0 }))
            // ECQL writes the unit after the distance.
            if skip(","), !skip("METERS"), !skip("METRES") { throw expected("meters") }
        } else if case let needsAll = skipCall("A_CONTAINS"), needsAll || skipCall("A_OVERLAPS") {
            let field = try fieldName()
            try require(",")
            let members = try values(allowingNone: true).map(\.canonicalJSON)
            test = .members(field: field, property: nil, members, needsAll: needsAll)
        } else {
            guard !isAtUnknownCall else {
                throw expected("a field, or S_INTERSECTS, DWITHIN, A_CONTAINS, A_OVERLAPS, CASEI or ACCENTI")
            }
            return nil
        }
        try require(")")
        return test
    }

    /// Reads the word `geometry` and a literal, in either order.
    private mutating func geometryOperands<Literal>(_ literal: (inout FilterParser) throws -> Literal) throws -> Literal
    {
        let isFirst = skipGeometryName()
        if isFirst { try require(",") }
        let value = try literal(&self)
        guard isFirst || skip(",") && skipGeometryName() else {
            throw expected("the word geometry as the other argument")
        }
        return value
    }

    private mutating func skipGeometryName() -> Bool {
        skip("GEOMETRY") || skip("GEOM") || skip(quotedName: "geometry")
    }

    private mutating func polygons() throws -> Region {
        if skipCall("BBOX") { return Region(try box()) }
        if skipCall("POINT") {
            let point = try position()
            try require(")")
            return Region(polygons: [[[point, point]]])
        }
        if skip("MULTIPOLYGON") { return Region(polygons: try list { try $0.rings() }) }
        guard skip("POLYGON") else { throw expected("geometry and a POLYGON, MULTIPOLYGON, POINT or BBOX") }
        return Region(polygons: [try rings()])
    }

    /// Reads the numbers of a `BBOX`. With six, the third and the last are heights, which play no part.
    private mutating func box() throws -> Bounds {
        var ahead = self
        var count = 0
        while (try? ahead.number("") { _ in true }) != nil {
            count += 1
            _ = ahead.skip(",")
        }
        var edges: [Double] = []
        for limit in count == 6 ? [360.0, 90, .infinity, 360, 90, .infinity] : [360.0, 90, 360, 90] {
            if !edges.isEmpty { try require(",") }
            let edge = try number("degrees from -\(limit.asText) to \(limit.asText)") { abs($0) <= limit }
            if limit.isFinite { edges.append(edge) }
        }
        try require(")")
        return Bounds(west: edges[0], south: edges[1], east: edges[2], north: edges[3])
    }

    private mutating func rings() throws -> [[Coordinate]] {
        try list { parser in
            let start = parser
            let ring = try parser.list { try $0.position() }
            guard Set(ring).count >= 3 else { throw start.expected("a ring of at least three corners") }
            return ring
        }
    }

    private mutating func position() throws -> Coordinate {
        let longitude = try number("a longitude from -360 to 360") { abs($0) <= 360 }
        let latitude = try number("a latitude from -90 to 90, after the longitude and a space") { abs($0) <= 90 }
        return Coordinate(latitude: latitude, longitude: longitude)
    }
}
