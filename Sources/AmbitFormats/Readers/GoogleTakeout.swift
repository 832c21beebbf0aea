import AmbitStore

/// Streams the raw fixes of Takeout's `Records.json`, which can be gigabytes long.
struct GoogleRecordsReader {
    let sink: RecordSink

    func read() throws { try sink.readLocations(readFix) }

    private func readFix(_ json: inout JSONScanner, _ record: inout SourceRecord) throws {
        let names = sink.names
        var (latitude, longitude): (Double?, Double?)
        var hasTime = false
        try json.object { json, key in
            func copy(as name: String, _ kind: SourceRecord.Cell.Kind) throws {
                let start = record.bytes.count
                try json.copyValue(into: &record.bytes)
                try record.addCell(named: name, kind: kind, from: start, in: names)
            }
            switch key {
            case "latitudeE7": latitude = try json.number()
            case "longitudeE7": longitude = try json.number()
            case "timestamp" where !hasTime, "timestampMs" where !hasTime:
                hasTime = true
                if key == "timestamp", try json.nextKind() == .string {
                    let start = record.bytes.count
                    try json.copyValue(into: &record.bytes)
                    // Nearly always ISO 8601, which needs no converting.
                    if record.bytes.count > start + 4, record.bytes[start + 4] == UInt8(ascii: "-") {
                        return try record.addCell(named: "time", kind: .string, from: start, in: names)
                    }
                    let text = String(utf8: record.bytes[start...])
                    record.bytes.removeSubrange(start...)
                    return try add(.string(text), to: &record)
                }
                try add(JSONNode(from: &json), to: &record)
            case "accuracy", "altitude", "heading": try copy(as: key, .number)
            case "velocity": try copy(as: "speed", .number)
            case "verticalAccuracy": try copy(as: "vertical_accuracy", .number)
            case "deviceTag": try copy(as: "device", .string)
            case "source": try copy(as: key, .string)
            default: try json.skipValue()
            }
        }
        (record.recordType, record.position) = (.fix, .init(latitudeE7: latitude, longitudeE7: longitude))
        try sink.emit(&record)
    }

    private func add(_ time: JSONNode, to record: inout SourceRecord) throws {
        try record.add("time", text: time.double == nil ? time.text : Timestamp(json: time)?.iso, in: sink.names)
    }
}

/// Google's Saved Places and Reviews are GeoJSON with two quirks: the name is nested, and 0, 0 means "unknown".
enum SavedPlace {
    /// Does nothing to any other feature.
    static func normalize(_ record: inout SourceRecord, at geometry: inout FeatureGeometry, sink: RecordSink) throws {
        let names = sink.names
        guard let linkField = names.existingNumber(of: "google_maps_url") ?? names.existingNumber(of: "Google Maps URL")
        else { return }
        if sink.context.mapLinkField != linkField {
            sink.context.mapLinkField = linkField
            // The features before the first link have the quirks too.
            if sink.count > 0 { throw RestartRead() }
        }
        guard geometry.shape == Geometry(), geometry.points.count <= 1 else { return }
        names.hints[names.all[linkField], default: .init()].idRank = 0
        var position = SourceRecord.Position(mapLink: String(utf8: record.text(ofField: linkField)))
        if let index = record.cells.firstIndex(where: { names.all[$0.field].lowercased() == "location" }),
            let location = JSONNode(parsing: record[record.cells[index]]),
            !location.members.isEmpty
        {
            record.cells.remove(at: index)
            let point = location["Geo Coordinates"].or(location)
            position = SourceRecord.Position(latitude: point["Latitude"].double, longitude: point["Longitude"].double)
                .or(position)
            for (key, value) in location.members where !["Geo Coordinates", "Latitude", "Longitude"].contains(key) {
                try record.add(key, value, in: names)
            }
        }
        if geometry.points.first?.coordinate ?? Self.unknown == Self.unknown {
            geometry.points = position.coordinate.flatMap { $0 == Self.unknown ? nil : [($0, .nan)] } ?? []
        }
    }

    private static let unknown = Coordinate(latitude: 0, longitude: 0)
}

extension SourceRecord.Position {
    /// Takes degrees times ten million. Some exports wrote negative ones as unsigned 32-bit numbers.
    init(latitudeE7: Double?, longitudeE7: Double?) {
        func degrees(_ scaled: Double?) -> Double? { scaled.map { ($0 > 1.8e9 ? $0 - 0x1p32 : $0) / 1e7 } }
        self.init(latitude: degrees(latitudeE7), longitude: degrees(longitudeE7))
    }

    /// Reads a position in any of the ways that Google writes one.
    init(google node: JSONNode) {
        if case .string(let text) = node["latLng"].or(node["LatLng"]).or(node) {
            // Nearly all are two plain numbers, which need none of the guessing that a table's cell does.
            let numbers = text.utf8.split(separator: UInt8(ascii: ",")).map { part in
                NumberFormat.decimalPoint.lenientNumber(part.filter { $0.isDigit || $0 == 45 || $0 == 46 }[...])
            }
            let isPlain =
                numbers.count == 2 && !numbers.contains(nil) && !text.utf8.dropFirst(4).contains { $0 | 0x20 == 101 }
            self = isPlain ? .init(latitude: numbers[0], longitude: numbers[1]) : .init(pair: Array(text.utf8)[...])
        } else {
            self.init(
                latitudeE7: node["latitudeE7"].or(node["latE7"]).double,
                longitudeE7: node["longitudeE7"].or(node["lngE7"]).double)
        }
    }

    /// This position, or the other if there is none.
    func or(_ other: @autoclosure () -> Self) -> Self { if case .missing = self { other() } else { self } }
}

extension RecordSink {
    /// Calls `element` for each item of the file's `locations` arrays, where Google and Overland keep their fixes.
    func readLocations(_ element: (inout JSONScanner, inout SourceRecord) throws -> Void) throws {
        var json = JSONScanner(try text())
        while try json.hasAnotherDocument() {
            try json.object { json, key in
                if key == "locations" { try json.items("location", element) } else { try json.skipValue() }
            }
        }
    }
}
