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
    private var segments = TrackSegments()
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
        var (type, nest, id): (String?, GeoJSONGeometry.Nest?, (bytes: [UInt8], kind: JSONScanner.ValueKind)?)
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
        if !isExport { try SavedPlace.tidy(&record, at: &geometry, sink: sink) }
        let lists = structured.filter { !isExport || $0.name == "coordinateProperties" }
        if geometry.shape.polygons.isEmpty,
            let table = VertexTable(written, properties: lists, in: sink.file)
        {
            return try emitFixes(table)
        }
        for (name, _) in structured { sink.facts.jsonFields.insert(name) }
        if let outline = written.outlineWithHeights { try record.addHeights(of: outline, in: names) }
        if isExport, geometry.points.count == 1 {
            try record.add(ReservedField.element(ExportLayer.heightElement), number: geometry.points[0].z, in: names)
            geometry.points[0].z = .nan
        }
        try sink.emit(&record, at: geometry)
    }

    private func emitFixes(_ table: VertexTable) throws {
        func isSet(_ property: String) -> Bool { truthValue(record.text(of: property, in: names)) == true }
        let title = record.text(of: "name", in: names)
        let name = title.isEmpty ? nil : String(utf8: title)
        // An export divides a long line into features, each of which starts with the last one's last fix.
        let (continues, isSegment) = (isSet(ReservedField.continues), isSet(ReservedField.segment))
        let timeField = isExport ? ReservedField.element("time") : "time"
        let heightField =
            isExport ? ReservedField.element(ExportLayer.heightElement) : table.hasAltitudes ? nil : "altitude"
        for (name, values) in table.columns where values.contains(where: \.isArrayOrObject) {
            sink.facts.jsonFields.insert(name)
        }
        for (number, line) in table.lines.enumerated() {
            if !continues { segments.start(named: name, continuingTrack: number > 0 || isSegment) }
            for index in line where index > 0 || !continues {
                record.reset()
                try record.add(timeField, table.times[index], in: names)
                for (name, values) in table.columns { try record.add(name, values[index], in: names) }
                if let heightField { try record.add(heightField, number: table.heights[index], in: names) }
                record.position = .given(table.coordinates[index])
                try segments.emit(&record, into: sink)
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

extension SourceRecord.Cell.Kind {
    init(_ kind: JSONScanner.ValueKind) {
        self = kind == .number ? .number : kind == .boolean ? .boolean : .string
    }
}
