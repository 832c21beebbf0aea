import AmbitStore

/// Reads GPX 1.0 and 1.1: waypoints are places, routes are shapes, and each track segment is one recording.
///
/// Every element of a point that holds text becomes a field, extensions included.
final class GPXReader: XMLHandler {
    private let sink: RecordSink
    /// Whether the file is one of Ambit's own exports, whose schema says which field each element holds.
    private let isExport: Bool
    private var path: [String] = []
    private var record = SourceRecord()
    /// How deep the element of the record being read is.
    private var recordDepth: Int?
    private var route: [Geometry3D.Vertex] = []
    private var trackName: String?
    /// The program that wrote the file.
    private var creator: ArraySlice<UInt8> = []
    private var isVirtual = false
    /// The name and kind of the field that an export's extension holds.
    private var exported: (name: String, kind: SourceRecord.Cell.Kind)?

    var keepsSpaces: Bool { isExport }

    init(into sink: RecordSink, isExport: Bool = false) { (self.sink, self.isExport) = (sink, isExport) }

    func start(_ name: String, attributes: [(name: String, value: ArraySlice<UInt8>)], line: Int) throws {
        func attribute(_ name: String) -> ArraySlice<UInt8> { attributes.first { $0.name == name }?.value ?? [] }
        var position: SourceRecord.Position { .init(latitude: attribute("lat"), longitude: attribute("lon")) }
        path.append(name)
        if recordDepth != nil {
            if name == "rtept" {
                if case .given(let vertex) = position {
                    route.append(.init(coordinate: vertex))
                } else {
                    route.append(.init(coordinate: Coordinate(latitude: .nan, longitude: .nan)))
                }
            } else if name == "link" {
                try addCell("link", attribute("href"))
            } else if name == "field", !attribute("name").isEmpty {
                let isText = attribute("type").elementsEqual("text".utf8)
                exported = (String(decoding: attribute("name"), as: UTF8.self), isText ? .string : .untyped)
            }
        } else if path.count == 1 {
            creator = attribute("creator")
        } else if name == "trk" || name == "trkseg" {
            if name == "trk" { (trackName, isVirtual) = (nil, VirtualTrip.isTrainer(creator)) }
            sink.startRecording(named: trackName, continuingTrack: name == "trkseg")
        } else if name == "trkpt" || path.count == 2 && (name == "wpt" || name == "rte") {
            record.reset()
            (record.line, record.position, recordDepth, route) = (line, position, path.count, [])
            record.recordType = name == "trkpt" ? .fix : name == "wpt" ? .place : .shape
        }
    }

    func end(_ name: String, text: ArraySlice<UInt8>?) throws {
        defer { path.removeLast() }
        guard let recordDepth else {
            if path.count == 3, path[1] == "trk", let text { describeTrack(name, text) }
            return
        }
        guard path.count == recordDepth else {
            guard let text else { return }
            guard !path.contains("rtept") else {
                if name == "ele" { route[route.count - 1].z = NumberFormat.decimalPoint.lenientNumber(text) ?? .nan }
                return
            }
            if let field = exported.take() {
                // In an export, a standard element of the same name is only a copy of another field, so the extension
                // replaces it.
                record.cells.removeAll { $0.field == sink.names.existingNumber(of: field.name) }
                return try record.add(field.name, text, as: field.kind, in: sink.names)
            }
            return try addCell(path[path.count - 2] == "link" ? "link_\(name)" : name, text)
        }
        self.recordDepth = nil
        if record.recordType == .fix {
            if isVirtual { try record.flag(in: sink.names) }
            return try sink.emit(fix: &record)
        }
        if record.recordType == .shape {
            let outline = Geometry3D(lines: route.isEmpty ? [] : [route])
            record.geometry = outline.geometry
            try record.addHeights(of: outline, in: sink.names)
        }
        try sink.emit(&record)
    }

    private func describeTrack(_ element: String, _ text: ArraySlice<UInt8>) {
        if element == "name" {
            trackName = String(decoding: text, as: UTF8.self)
            isVirtual = isVirtual || VirtualTrip.isTitle(text)
        } else if element == "type" {
            // Strava's older files give the type as a number.
            let type = String(decoding: text, as: UTF8.self)
            let numbered = ["1": "cycling", "4": "hiking", "9": "running", "10": "walking", "17": "VirtualRide"]
            let sport = creator.starts(with: "Strava".utf8) ? numbered[type] ?? type : type
            // An export has each fix's own flag, which a user may have changed.
            (sink.sport, isVirtual) = (sport, isVirtual || !isExport && VirtualTrip.isType(Array(sport.utf8)[...]))
        }
    }

    private func addCell(_ name: String, _ text: ArraySlice<UInt8>) throws {
        // The standard says that these are text, whatever they look like.
        let kind: SourceRecord.Cell.Kind = ["name", "cmt", "desc", "sym"].contains(name) ? .string : .untyped
        try record.add(isExport ? ReservedField.element(name) : name, text, as: kind, in: sink.names)
    }
}
