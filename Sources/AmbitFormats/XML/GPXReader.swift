import AmbitStore

/// Reads GPX 1.0 and 1.1: waypoints are places, routes are shapes, and each track segment is one recording.
///
/// Every element of a point that holds text becomes a field, extensions included.
final class GPXReader: XMLHandler {
    private let file: SourceFile
    private let names: FieldNames
    private let body: (SourceRecord) throws -> Void
    private var path: [String] = []
    private var record = SourceRecord()
    /// How deep the element of the record being read is.
    private var recordDepth: Int?
    private var route: [Coordinate] = []
    private var trackName: String?
    private var recording: Recording?
    private var recordings = RecordingKeys()

    init(file: SourceFile, names: FieldNames, body: @escaping (SourceRecord) throws -> Void) {
        (self.file, self.names, self.body) = (file, names, body)
    }

    func start(_ name: String, attributes: [(name: String, value: ArraySlice<UInt8>)], line: Int) throws {
        func attribute(_ name: String) -> ArraySlice<UInt8> { attributes.first { $0.name == name }?.value ?? [] }
        var position: SourceRecord.Position { .init(latitude: attribute("lat"), longitude: attribute("lon")) }
        guard !path.isEmpty || name == "gpx" else {
            throw file.error(at: "line \(line)", "this is XML, but not GPX; expected <gpx>, found <\(name.printable)>.")
        }
        path.append(name)
        if recordDepth != nil {
            if name == "rtept" {
                if case .given(let vertex) = position {
                    route.append(vertex)
                } else {
                    route.append(Coordinate(latitude: .nan, longitude: .nan))
                }
            } else if name == "link" {
                try addCell("link", attribute("href"))
            }
        } else if name == "trk" || name == "trkseg" {
            recording = nil
            if name == "trk" { trackName = nil }
        } else if name == "trkpt" || path.count == 2 && (name == "wpt" || name == "rte") {
            record.reset()
            (record.line, record.position, recordDepth, route) = (line, position, path.count, [])
            record.form = name == "trkpt" ? .fix : name == "wpt" ? .place : .shape
        }
    }

    func end(_ name: String, text: ArraySlice<UInt8>?) throws {
        defer { path.removeLast() }
        guard let recordDepth else {
            if path == ["gpx", "trk", "name"] { trackName = text.map { String(decoding: $0, as: UTF8.self) } }
            return
        }
        guard path.count == recordDepth else {
            guard let text, !path.contains("rtept") else { return }
            return try addCell(path[path.count - 2] == "link" ? "link_\(name)" : name, text)
        }
        self.recordDepth = nil
        if record.form == .fix {
            recording = recording ?? recordings.recording(named: trackName, startingWith: record)
            record.recording = recording
        } else if record.form == .shape {
            record.geometry = Geometry(lines: route.isEmpty ? [] : [route])
        }
        try body(record)
    }

    private func addCell(_ name: String, _ text: ArraySlice<UInt8>) throws {
        guard !text.isEmpty else { return }
        record.bytes += text
        // The standard says that these are text, whatever they look like.
        let kind: SourceRecord.Cell.Kind = ["name", "cmt", "desc", "sym"].contains(name) ? .string : .untyped
        try record.addCell(named: name, kind: kind, from: record.bytes.count - text.count, in: names)
    }
}
