import AmbitStore

/// A whole geometry in one cell of a table: as well-known text, as GeoJSON, or as PostGIS's hexadecimal.
enum GeometryCell {
    static func looksLikeOne(_ text: ArraySlice<UInt8>) -> Bool {
        WellKnownText.starts(text) || isGeoJSON(text) || isFeature(text) || HexadecimalGeometry.starts(text)
    }

    /// Nil if the text is not well formed.
    static func geometry(_ text: ArraySlice<UInt8>, in file: SourceFile) -> FeatureGeometry? {
        if HexadecimalGeometry.starts(text) { return HexadecimalGeometry.geometry(text) }
        guard text.first == UInt8(ascii: "{") else { return WellKnownText.geometry(text) }
        var (json, geometry) = (JSONScanner(text, in: file, line: 0), FeatureGeometry())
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
        if HexadecimalGeometry.starts(text) { return HexadecimalGeometry.srid(of: text) }
        var cursor = TextCursor(text)
        return cursor.skip(word: "srid=") ? cursor.digits(1...9) : nil
    }

    private static func isGeoJSON(_ text: ArraySlice<UInt8>) -> Bool {
        text.first == UInt8(ascii: "{") && text.prefix(100).firstRange(of: "\"coordinates\"".utf8) != nil
    }
}

/// Well-known binary in hexadecimal, little-endian, with PostGIS's flags for a system's number, heights and measures.
private struct HexadecimalGeometry {
    private var rest: ArraySlice<UInt8>
    private var geometry = FeatureGeometry()

    static func starts(_ text: ArraySlice<UInt8>) -> Bool {
        let head = Array(text.prefix(10))
        return text.count >= 42 && head.has("010") && (49...55).contains(head[3]) && head.has("0000", at: 4)
            && head[9] == 48
    }

    static func geometry(_ text: ArraySlice<UInt8>) -> FeatureGeometry? {
        var reader = HexadecimalGeometry(rest: text)
        // Collections only announce their members, so nesting needs no recursion.
        while !reader.rest.isEmpty { guard reader.readPart() else { return nil } }
        return reader.geometry
    }

    static func srid(of text: ArraySlice<UInt8>) -> Int? {
        var reader = HexadecimalGeometry(rest: text.dropFirst(2))
        guard let type = reader.number(bytes: 4), type & 0x2000_0000 != 0 else { return nil }
        return reader.number(bytes: 4).map { Int($0) }
    }

    private mutating func readPart() -> Bool {
        guard number(bytes: 1) == 1, let type = number(bytes: 4), type & 0x2000_0000 == 0 || number(bytes: 4) != nil
        else { return false }
        let extras = (type >> 30).nonzeroBitCount
        guard type & 0xFF != 1 else {
            let point = path(count: 1, extras: extras)
            geometry.points += (point ?? []).map { ($0, .nan) }
            return point != nil
        }
        guard let count = number(bytes: 4), count <= rest.count else { return false }
        var paths: [[Coordinate]] = []
        for _ in 0..<(type & 0xFF == 2 ? 1 : type & 0xFF == 3 ? count : 0) {
            guard let next = path(count: type & 0xFF == 2 ? count : number(bytes: 4), extras: extras) else {
                return false
            }
            paths.append(next)
        }
        if type & 0xFF == 2 { geometry.add(lines: paths) } else { geometry.add(polygons: [paths]) }
        return (2...7).contains(type & 0xFF)
    }

    private mutating func path(count: UInt64?, extras: Int) -> [Coordinate]? {
        guard let count, count <= rest.count / 32 else { return nil }
        var path: [Coordinate] = []
        for _ in 0..<count {
            let numbers = (0..<2 + extras).compactMap { _ in number(bytes: 8).map(Double.init(bitPattern:)) }
            guard numbers.count == 2 + extras else { return nil }
            path.append(Coordinate(latitude: numbers[1], longitude: numbers[0]))
        }
        return path
    }

    private mutating func number(bytes: Int) -> UInt64? {
        guard rest.count >= 2 * bytes,
            let value = UInt64(String(decoding: rest.prefix(2 * bytes), as: UTF8.self), radix: 16)
        else { return nil }
        rest = rest.dropFirst(2 * bytes)
        return value.byteSwapped >> UInt64(64 - 8 * bytes)
    }
}
