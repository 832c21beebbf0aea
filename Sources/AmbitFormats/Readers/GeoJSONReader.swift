import AmbitStore

/// Streams GeoJSON: a collection, one feature or geometry, an array of them, or a sequence of any of those.
final class GeoJSONReader {
    private let sink: RecordSink
    /// Whether the file is one of Ambit's own exports, in which nothing is to be guessed.
    private let isExport: Bool
    private var names: FieldNames { sink.names }
    private var record = SourceRecord()
    /// The properties of the feature being read that are arrays or objects.
    private var structured: [(name: String, json: [UInt8])] = []
    private var featureCount = 0

    init(into sink: RecordSink, isExport: Bool = false) { (self.sink, self.isExport) = (sink, isExport) }

    func read() throws { try read(sink.text()) }

    func read(_ text: TextStream) throws {
        var json = JSONScanner(text)
        while try json.hasAnotherDocument() {
            if try json.nextKind() == .array { try json.array { try readObject(&$0) } } else { try readObject(&json) }
        }
    }

    /// Members may come in any order, so what an object is becomes clear only at its end.
    private func readObject(_ json: inout JSONScanner) throws {
        guard try json.nextKind() == .object else { throw try json.unexpected("a GeoJSON object") }
        let line = json.line
        var (type, nest, id):
            (String?, GeoJSONGeometry.NestedCoordinates?, (bytes: [UInt8], kind: JSONScanner.ValueKind)?)
        var (geometry, stored, reversedRings) = (GeoJSONGeometry(), GeoJSONGeometry(), JSONNode.null)
        var (isCollection, isFeature) = (false, false)
        var otherKeys: [String] = []
        record.reset()
        structured = []
        try json.object { json, key in
            switch key {
            case "type": type = try json.string()
            case "crs": try readReferenceSystem(&json)
            case "features":
                isCollection = true
                try json.array { json in
                    json.item = ("feature", featureCount + 1)
                    try readObject(&json)
                }
                json.item = nil
            case "geometry":
                isFeature = true
                try geometry.read(from: &json)
            case ReservedField.geometry: try stored.read(from: &json)
            case ReservedField.reversedRings: reversedRings = try JSONNode(from: &json)
            case "properties": try readProperties(&json)
            case "id":
                var bytes: [UInt8] = []
                let kind = try json.copyValue(into: &bytes)
                id = (bytes, kind)
            default:
                guard try !geometry.readMember(key, from: &json, nest: &nest) else { return }
                if otherKeys.count < 8 { otherKeys.append(key) }
                try json.skipValue()
            }
        }
        if isCollection || type == "FeatureCollection" { return }
        let isGeometry = FeatureGeometry.types.contains(type ?? "")
        guard
            isGeometry || type?.lowercased() == "feature"
                || type == nil && isFeature && !otherKeys.contains("attributes")
        else {
            let found =
                type.map { "the type \($0.quoted)" }
                ?? "an object with \(otherKeys.isEmpty ? "no type" : listing(otherKeys))"
            throw json.error(
                "this is JSON, but not GeoJSON; expected a FeatureCollection, a Feature or a geometry, found \(found).")
        }
        if isGeometry { try geometry.add(nest, type: type, json: json) }
        if let id, id.kind != .null { try addID(id.bytes, kind: id.kind) }
        featureCount += 1
        (record.line, record.item) = (line, ("feature", featureCount))
        geometry.restore(uncut: stored, reversedRings: reversedRings.elements.compactMap(\.integer))
        try emit(geometry)
    }

    private func readProperties(_ json: inout JSONScanner) throws {
        guard try json.nextKind() == .object else { return try json.skipValue() }
        try json.object { json, key in
            let start = record.bytes.count
            let kind = try json.copyValue(into: &record.bytes)
            try record.addCell(named: key, kind: .init(kind), from: start, in: names)
            if kind == .array || kind == .object { structured.append((key, Array(record.bytes[start...]))) }
        }
    }

    /// A feature's own id becomes the field `id`, or `feature_id` if a property has that name and another value.
    private func addID(_ bytes: [UInt8], kind: JSONScanner.ValueKind) throws {
        let property = record.cells.first { $0.field == names.existingNumber(of: "id") }
        if let property, record[property].elementsEqual(bytes) { return }
        record.bytes += bytes
        try record.addCell(
            named: property == nil ? "id" : "feature_id", kind: .init(kind), from: record.bytes.count - bytes.count,
            in: names)
    }

    private func emit(_ written: GeoJSONGeometry) throws {
        var geometry = written.parts
        if !isExport { try SavedPlace.normalize(&record, at: &geometry, sink: sink) }
        let lists = structured.filter { !isExport || $0.name == "coordinateProperties" }
        if geometry.shape.polygons.isEmpty,
            let table = TimedVertices(written, properties: lists)
        {
            return try emitFixes(table)
        }
        for (name, _) in structured { sink.context.jsonFields.insert(name) }
        if let outline = written.shapeWithHeights { try record.addHeights(of: outline, in: names) }
        if isExport, geometry.points.count == 1 {
            try record.add(ReservedField.element(ReservedField.heightElement), number: geometry.points[0].z, in: names)
            geometry.points[0].z = .nan
        }
        try sink.emit(&record, at: geometry)
    }

    private func emitFixes(_ table: TimedVertices) throws {
        func isSet(_ property: String) -> Bool { truthValue(record.text(of: property, in: names)) == true }
        let title = record.text(of: "name", in: names)
        let name = title.isEmpty ? nil : String(utf8: title)
        // An export divides a long line into features, each of which starts with the last one's last fix.
        let (continues, isSegment) = (isSet(ReservedField.continues), isSet(ReservedField.segment))
        let timeField = isExport ? ReservedField.element("time") : "time"
        let heightField =
            isExport ? ReservedField.element(ReservedField.heightElement) : table.hasAltitudes ? nil : "altitude"
        for (name, values) in table.columns where values.contains(where: \.isArrayOrObject) {
            sink.context.jsonFields.insert(name)
        }
        for (number, line) in table.lines.enumerated() {
            if !continues { sink.startRecording(named: name, continuingTrack: number > 0 || isSegment) }
            for index in line where index > 0 || !continues {
                record.reset()
                try record.add(timeField, table.times[index], in: names)
                for (name, values) in table.columns { try record.add(name, values[index], in: names) }
                if let heightField { try record.add(heightField, number: table.heights[index], in: names) }
                record.position = .given(table.coordinates[index])
                try sink.emit(fix: &record)
            }
        }
    }

    /// Old GeoJSON may name another coordinate system, whose numbers must not be taken for degrees.
    private func readReferenceSystem(_ json: inout JSONScanner) throws {
        let properties = try JSONNode(from: &json)["properties"]
        if let name = properties["name"].or(properties["code"]).text {
            try sink.state(system: name, at: "line \(json.line)")
        }
    }
}

/// The vertices of a GeoJSON feature that gives each of them a time, and so is a track.
///
/// GeoJSON has no place for those times. Programs put them in a list among the properties, under many names, or after
/// the height in each position.
struct TimedVertices {
    private typealias Column = (name: String, values: [JSONNode])

    private static let altitudeNames: Set = ["altitude", "altitudes", "alt", "ele", "elevation", "elevations"]

    let coordinates: [Coordinate]
    private(set) var heights: [Double]
    private(set) var times: [JSONNode] = []
    /// The other lists that have a value for each vertex.
    private(set) var columns: [(name: String, values: [JSONNode])] = []
    /// The numbers of each line's vertices.
    private(set) var lines: [[Int]] = []

    /// Whether a list has the heights too.
    var hasAltitudes: Bool { columns.contains { Self.altitudeNames.contains($0.name.lowercased()) } }

    /// Nil if the vertices have no times. `properties` are those that are arrays or objects.
    init?(_ geometry: GeoJSONGeometry, properties: [(name: String, json: [UInt8])]) {
        let hasLines = !geometry.lines.isEmpty
        // A list of dates does not make a point a track, unless it is in a property that converters use for times.
        let candidates = properties.filter { hasLines || ["coordTimes", "coordinateProperties"].contains($0.name) }
        guard !candidates.isEmpty || geometry.lines.first?.first.map({ $0.z.isFinite || $0.m.isFinite }) == true else {
            return nil
        }
        let paths = geometry.lines + geometry.points.map { [$0] }
        let positions = Array(paths.joined())
        guard !positions.isEmpty else { return nil }
        (coordinates, heights) = (positions.map(\.coordinate), positions.map(\.z))
        var namedTimes: Int?
        for (property, json) in candidates {
            let node = JSONNode(parsing: json) ?? .null
            for (name, list) in node.members.isEmpty ? [(property, node)] : node.members {
                guard let values = Self.values(in: list, for: paths, mayNest: hasLines) else { continue }
                // These are the times by their name alone, even where a recording had none.
                if name == "coordTimes" || name == "times" && property == "coordinateProperties" {
                    namedTimes = namedTimes ?? columns.count
                }
                columns.append((name, values))
            }
        }
        if let index = namedTimes ?? (hasLines ? Self.likeliestTimes(among: columns) : nil) {
            times = columns.remove(at: index).values
        } else if hasLines, case let fourth = positions.map({ JSONNode.number($0.m) }), Self.areTimes(fourth) {
            times = fourth
        } else if hasLines, case let third = heights.map(JSONNode.number), Self.areTimes(third) {
            (times, heights) = (third, heights.map { _ in .nan })
        } else {
            return nil
        }
        divide(into: paths.map(\.count))
    }

    /// An export cuts a line at 180°, and marks the vertices that it adds there. Without them it is one line again.
    private mutating func divide(into lengths: [Int]) {
        if let index = columns.firstIndex(where: { $0.name == ReservedField.cut }) {
            let marks = columns.remove(at: index).values
            lines = [marks.indices.filter { !marks[$0].isTrue }]
            return
        }
        var start = 0
        for length in lengths {
            lines.append(Array(start..<start + length))
            start += length
        }
    }

    /// A list's value for each vertex, whether it is flat or has a list for each line.
    private static func values(in list: JSONNode, for paths: [[GeoJSONGeometry.Position]], mayNest: Bool) -> [JSONNode]?
    {
        let (elements, lengths) = (list.elements, paths.map(\.count))
        if mayNest, elements.map(\.elements.count) == lengths { return elements.flatMap(\.elements) }
        return elements.count == lengths.reduce(0, +) ? elements : nil
    }

    private static func likeliestTimes(among columns: [Column]) -> Int? {
        // OpenStreetMap numbers a new road's nodes one after another, with ids as large as times.
        let ids: Set = ["id", "ids", "node", "nodes", "ref", "refs", "nds"]
        let timed = columns.indices.filter {
            !NameWords(columns[$0].name).mentions(ids) && areTimes(columns[$0].values)
        }
        return timed.first { columns[$0].name.lowercased().contains("time") } ?? timed.first
    }

    /// Whether nearly all are dates with a time of day, or else seconds or milliseconds since 1970 that keep rising.
    private static func areTimes(_ values: [JSONNode]) -> Bool {
        let given = values.filter(\.exists)
        guard given.count > 1, given.count * 2 > values.count else { return false }
        let numbers = given.compactMap(\.double)
        guard numbers.count == given.count else {
            let dates = given.count { value in
                let text = Array((value.text ?? "").utf8)[...]
                guard text.count > 10 else { return false }
                return Timestamp(iso: text) != nil
                    || [DateOrder.dayFirst, .monthFirst].contains { Timestamp(parsing: text, order: $0) != nil }
            }
            return dates * 10 >= given.count * 9
        }
        // From 1989 to 2065, mostly in steps of less than a day.
        return [1, 1e3].contains { (unit: Double) in
            let steps = zip(numbers, numbers.dropFirst()).count { (0...86_400 * unit).contains($1 - $0) }
            return numbers.allSatisfy((6e8 * unit..<3e9 * unit).contains) && steps * 10 >= (numbers.count - 1) * 9
        }
    }
}
