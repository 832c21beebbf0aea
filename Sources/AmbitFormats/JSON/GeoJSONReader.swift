import AmbitStore
import Foundation

/// Streams GeoJSON: a collection, one feature or geometry, an array of them, or a sequence of any of those.
final class GeoJSONReader {
    private let names: FieldNames
    private let body: (SourceRecord) throws -> Void
    private var record = SourceRecord()
    private var featureCount = 0
    private var recordings = RecordingKeys()

    init(names: FieldNames, body: @escaping (SourceRecord) throws -> Void) { (self.names, self.body) = (names, body) }

    func read(_ stream: TextStream) throws {
        var json = JSONScanner(stream)
        while try json.hasAnotherDocument() {
            if try json.nextKind() == .array { try json.array { try readObject(&$0) } } else { try readObject(&json) }
        }
    }

    /// Members may come in any order, so what an object is becomes clear only at its end.
    private func readObject(_ json: inout JSONScanner) throws {
        guard try json.nextKind() == .object else { throw try json.unexpected("a GeoJSON object") }
        let line = json.line
        var (type, nest, id): (String?, GeoJSONGeometry.Nest?, (bytes: [UInt8], kind: JSONScanner.ValueKind)?)
        var geometry = GeoJSONGeometry()
        var (isCollection, isFeature) = (false, false)
        var otherKeys: [String] = []
        record.reset()
        try json.object { json, key in
            switch key {
            case "type": type = try json.string()
            case "crs": try checkReferenceSystem(&json)
            case "features":
                isCollection = true
                try json.array { json in
                    json.featureNumber = featureCount + 1
                    try readObject(&json)
                }
                json.featureNumber = nil
            case "geometry":
                isFeature = true
                try geometry.read(from: &json)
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
        let isGeometry = GeoJSONGeometry.types.contains(type ?? "")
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
        (record.line, record.featureNumber) = (line, featureCount)
        try emit(geometry)
    }

    private func readProperties(_ json: inout JSONScanner) throws {
        guard try json.nextKind() == .object else { return try json.skipValue() }
        try json.object { json, key in
            let start = record.bytes.count
            let kind = try json.copyValue(into: &record.bytes)
            try record.addCell(named: key, kind: .init(kind), from: start, in: names)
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

    private func emit(_ geometry: GeoJSONGeometry) throws {
        let hasShape = geometry.shape != Geometry()
        record.form = .place
        if geometry.points.isEmpty, !hasShape { try body(record) }
        for (point, z) in geometry.points {
            let start = record.bytes.count
            if !z.isNaN {
                record.bytes += z.spelled.utf8
                try record.addCell(named: "z", kind: .number, from: start, in: names)
            }
            record.position = point.latitude.isNaN || point.longitude.isNaN ? .missing : .given(point)
            try body(record)
            if !z.isNaN { record.cells.removeLast() }
        }
        guard hasShape else { return }
        if geometry.shape.polygons.isEmpty, let times = vertexTimes(),
            times.count == geometry.shape.lines.joined().count
        {
            return try emitFixes(geometry.shape.lines, times: times)
        }
        (record.form, record.position, record.geometry) = (.shape, .missing, geometry.shape)
        try body(record)
    }

    /// The time of each vertex, where a converter from GPX or KML has kept them.
    private func vertexTimes() -> [String]? {
        func value(_ name: String) -> Any? {
            names.existingNumber(of: name).flatMap {
                try? JSONSerialization.jsonObject(with: Data(record.text(ofField: $0)))
            }
        }
        let times = value("coordTimes") ?? (value("coordinateProperties") as? [String: Any])?["times"]
        return times as? [String] ?? (times as? [[String]]).map { Array($0.joined()) }
    }

    private func emitFixes(_ lines: [[Coordinate]], times: [String]) throws {
        let name = names.existingNumber(of: "name").map { String(guessingEncodingOf: record.text(ofField: $0)) }
        var times = times[...]
        record.form = .fix
        for line in lines {
            var recording: Recording?
            for (vertex, time) in zip(line, times) {
                record.reset()
                record.bytes += time.utf8
                try record.addCell(named: "time", kind: .string, from: 0, in: names)
                record.position = .given(vertex)
                recording = recording ?? recordings.recording(named: name, startingWith: record)
                record.recording = recording
                try body(record)
            }
            times = times.dropFirst(line.count)
        }
    }

    /// Old GeoJSON may name another coordinate system, whose numbers must not be taken for degrees.
    private func checkReferenceSystem(_ json: inout JSONScanner) throws {
        var bytes: [UInt8] = []
        try json.copyValue(into: &bytes)
        let properties =
            (try? JSONSerialization.jsonObject(with: Data(bytes)) as? [String: Any])?["properties"] as? [String: Any]
        guard let name = (properties?["name"] ?? properties?["code"]).map({ "\($0)" }) else { return }
        // NAD83 and ETRS89 are within a metre or two of WGS 84.
        guard ["CRS84", "CRS84h", "4326", "4979", "4269", "4258"].contains(where: name.hasSuffix) else {
            throw json.error("its coordinates are in \(name.quoted); expected longitudes and latitudes (WGS 84).")
        }
    }
}

extension SourceRecord.Cell.Kind {
    fileprivate init(_ kind: JSONScanner.ValueKind) {
        self = kind == .number ? .number : kind == .boolean ? .boolean : .string
    }
}
