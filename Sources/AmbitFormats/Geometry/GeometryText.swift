import AmbitStore

/// A whole geometry in one cell of a table: as well-known text, as GeoJSON, or as PostGIS's hexadecimal.
enum GeometryCell {
    static func looksLikeOne(_ text: ArraySlice<UInt8>) -> Bool {
        WellKnownText.starts(text) || isGeoJSON(text) || isFeature(text) || isHexWKB(text)
    }

    /// Nil if the text is not well formed.
    static func geometry(_ text: ArraySlice<UInt8>) -> FeatureGeometry? {
        if isHexWKB(text) {
            guard let parsed = bytes(ofHex: text).flatMap(WellKnownBinary.init) else { return nil }
            var geometry = FeatureGeometry(points: parsed.points.map { ($0, .nan) })
            geometry.add(lines: parsed.shape.lines)
            geometry.add(polygons: parsed.shape.polygons)
            return geometry
        }
        guard text.first == UInt8(ascii: "{") else { return WellKnownText.geometry(text) }
        var (json, geometry) = (JSONScanner(text), FeatureGeometry())
        guard isFeature(text) else { return (try? geometry.read(from: &json)) == nil ? nil : geometry }
        func readFeature(_ json: inout JSONScanner) throws {
            try json.object { json, key in
                switch key {
                case "geometry": try geometry.read(from: &json)
                case "features": try json.array(readFeature)
                default: try json.skipValue()
                }
            }
        }
        return (try? readFeature(&json)) == nil ? nil : geometry
    }

    /// Whether it is a whole GeoJSON feature, or a collection of them.
    static func isFeature(_ text: ArraySlice<UInt8>) -> Bool {
        text.first == UInt8(ascii: "{")
            && [text.prefix(200), text.suffix(40)].contains { $0.firstRange(of: "\"Feature".utf8) != nil }
    }

    /// The number of the coordinate system that PostGIS has put with the geometry.
    static func srid(of text: ArraySlice<UInt8>) -> Int? {
        if isHexWKB(text) { return bytes(ofHex: text.prefix(18)).flatMap(WellKnownBinary.srid) }
        var cursor = TextCursor(text)
        return cursor.skip(word: "srid=") ? cursor.digits(1...9) : nil
    }

    /// Whether it starts as PostGIS prints a geometry: little-endian WKB in hexadecimal, with a type from 1 to 7.
    private static func isHexWKB(_ text: ArraySlice<UInt8>) -> Bool {
        let head = Array(text.prefix(10))
        return text.count >= 42 && head.has("010") && (49...55).contains(head[3]) && head.has("0000", at: 4)
            && head[9] == 48
    }

    private static func bytes(ofHex text: ArraySlice<UInt8>) -> [UInt8]? {
        func digit(_ byte: UInt8) -> UInt8? {
            byte.isDigit ? byte - 48 : (byte | 0x20) &- 97 < 6 ? (byte | 0x20) - 87 : nil
        }
        guard text.count.isMultiple(of: 2) else { return nil }
        var bytes = [UInt8](repeating: 0, count: text.count / 2)
        for index in bytes.indices {
            let start = text.startIndex + 2 * index
            guard let high = digit(text[start]), let low = digit(text[start + 1]) else { return nil }
            bytes[index] = high << 4 | low
        }
        return bytes
    }

    private static func isGeoJSON(_ text: ArraySlice<UInt8>) -> Bool {
        text.first == UInt8(ascii: "{") && text.prefix(100).firstRange(of: "\"coordinates\"".utf8) != nil
    }
}

/// Reads and writes geometry as OGC well-known text, such as `POINT (-77.25 40.5)`.
struct WellKnownText {
    private static let types = [
        "point", "linestring", "polygon", "multipoint", "multilinestring", "multipolygon", "geometrycollection",
    ]

    private var rest: ArraySlice<UInt8>
    private var geometry = FeatureGeometry()
    /// Whether a third number is a measure, and no height.
    private var isMeasured = false

    static func starts(_ text: ArraySlice<UInt8>) -> Bool {
        var reader = WellKnownText(text)
        return reader.type() != nil && (reader.skip("(") || reader.rest.isEmpty && text.last.map { $0 | 0x20 } == 121)
    }

    /// Nil if the text is not well formed.
    static func geometry(_ text: ArraySlice<UInt8>) -> FeatureGeometry? {
        var reader = WellKnownText(text)
        return reader.readGeometry(depth: 0) && reader.rest.trimmed.isEmpty ? reader.geometry : nil
    }

    static func text(of geometry: Geometry) -> String {
        func list(_ parts: [String]) -> String { "(\(parts.joined(separator: ", ")))" }
        func path(_ path: [Coordinate]) -> String {
            list(path.map { "\($0.longitude.asText) \($0.latitude.asText)" })
        }
        let kinds = [
            ("POLYGON", geometry.polygons.map { list($0.map(path)) }), ("LINESTRING", geometry.lines.map(path)),
        ]
        .filter { !$1.isEmpty }.map { $1.count == 1 ? "\($0) \($1[0])" : "MULTI\($0) \(list($1))" }
        return kinds.count == 1 ? kinds[0] : "GEOMETRYCOLLECTION \(list(kinds))"
    }

    private init(_ text: ArraySlice<UInt8>) {
        // PostGIS may put its system's number first.
        rest =
            text.starts(with: "srid=".utf8, by: { $0 | 0x20 == $1 })
            ? text.drop { $0 != UInt8(ascii: ";") }.dropFirst() : text
    }

    private mutating func readGeometry(depth: Int) -> Bool {
        guard depth < 16, let type = type() else { return false }
        guard rest.first == UInt8(ascii: "(") else { return true }
        func paths(_ reader: inout WellKnownText) -> [[Coordinate]]? { reader.list { $0.path() } }
        switch type {
        case "point", "multipoint":
            let points = list { $0.rest.first == UInt8(ascii: "(") ? $0.list { $0.vertex() }?.first : $0.vertex() }
            geometry.points += points ?? []
            return points != nil
        case "linestring", "multilinestring":
            let lines = type == "linestring" ? path().map { [$0] } : paths(&self)
            geometry.add(lines: lines ?? [])
            return lines != nil
        case "polygon", "multipolygon":
            let polygons = type == "polygon" ? paths(&self).map { [$0] } : list(paths)
            geometry.add(polygons: polygons ?? [])
            return polygons != nil
        default: return list { $0.readGeometry(depth: depth + 1) ? true : nil } != nil
        }
    }

    /// Reads the words before a bracket, such as `POINT ZM` or `POLYGON EMPTY`.
    private mutating func type() -> String? {
        let letters = rest.prefix(40).prefix { ($0 | 0x20) &- 97 < 26 || $0.isSpace }
        rest = rest.dropFirst(letters.count)
        let words = String(decoding: letters.filter { !$0.isSpace }, as: UTF8.self).lowercased()
        guard let type = Self.types.first(where: words.hasPrefix) else { return nil }
        let isEmpty = words.hasSuffix("empty")
        let dimensions = words.dropFirst(type.count).dropLast(isEmpty ? 5 : 0)
        isMeasured = dimensions == "m"
        return ["", "z", "m", "zm"].contains(dimensions) && isEmpty != (rest.first == UInt8(ascii: "(")) ? type : nil
    }

    private mutating func list<Item>(_ item: (inout WellKnownText) -> Item?) -> [Item]? {
        guard skip("(") else { return nil }
        var items: [Item] = []
        repeat {
            rest = rest.drop(while: \.isSpace)
            guard let next = item(&self) else { return nil }
            items.append(next)
        } while skip(",")
        return skip(")") ? items : nil
    }

    private mutating func path() -> [Coordinate]? { list { $0.vertex()?.coordinate } }

    private mutating func vertex() -> (coordinate: Coordinate, z: Double)? {
        let text = rest.prefix { $0 != UInt8(ascii: ",") && $0 != UInt8(ascii: ")") }
        rest = rest.dropFirst(text.count)
        let numbers = text.split(whereSeparator: \.isSpace).map(NumberFormat.decimalPoint.lenientNumber)
        guard (2...4).contains(numbers.count), let x = numbers[0], let y = numbers[1] else { return nil }
        return (Coordinate(latitude: y, longitude: x), numbers.count > 2 && !isMeasured ? numbers[2] ?? .nan : .nan)
    }

    private mutating func skip(_ character: Unicode.Scalar) -> Bool {
        rest = rest.drop(while: \.isSpace)
        guard rest.first == UInt8(ascii: character) else { return false }
        rest = rest.dropFirst()
        return true
    }
}
