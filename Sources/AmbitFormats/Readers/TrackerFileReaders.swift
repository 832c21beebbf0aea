import AmbitStore

/// Reads OwnTracks' messages, as JSON or as the lines of its Recorder. Locations are fixes, and waypoints are places.
struct OwnTracksReader {
    let sink: RecordSink

    /// Whether text starts as a Recorder's file does: a time, a label and a message.
    static func isRecorderFile(_ text: ArraySlice<UInt8>) -> Bool {
        Timestamp(iso: text.prefix(20)) != nil && text.dropFirst(20).first?.isSpace == true
            && text.firstRange(of: "\"_type\"".utf8) != nil
    }

    /// `key` names the member that holds the messages, if one does.
    func readJSON(under key: String?) throws {
        var json = JSONScanner(try sink.text())
        while try json.hasAnotherDocument() {
            func readItems(_ json: inout JSONScanner) throws {
                try json.items("message") { json, record in try emit(JSONNode(from: &json), device: nil, &record) }
            }
            if try json.nextKind() == .array {
                try readItems(&json)
            } else if let key {
                try json.object { json, found in if found == key { try readItems(&json) } else { try json.skipValue() }
                }
            } else {
                var record = SourceRecord(line: json.line)
                try emit(JSONNode(from: &json), device: nil, &record)
            }
        }
    }

    func readRecorderFile() throws {
        var scanner = ByteScanner(try sink.text())
        var (line, record) = ([UInt8](), SourceRecord())
        // A file is one device's, although only some of its messages may say which.
        let folders = sink.file.location.split(separator: "/").dropLast().suffix(3)
        var device = folders.count == 3 && folders.first == "rec" ? folders.dropFirst().joined(separator: "/") : nil
        while try scanner.peek() != nil {
            line.removeAll(keepingCapacity: true)
            if let end = try scanner.copy(into: &line, until: { $0 == 10 || $0 == 13 }) {
                scanner.advance()
                if end == 13 { _ = try scanner.skip(10) }
            }
            record.line += 1
            guard let start = line.firstIndex(of: UInt8(ascii: "{")) else {
                if !line[...].trimmed.isEmpty { sink.skipEntry("text") }
                continue
            }
            var json = JSONScanner(line[start...], in: sink.file, line: record.line)
            let message = try JSONNode(from: &json)
            if message["_type"].text == "location" { device = device ?? OwnTracksMessage(json: message).device }
            try emit(message, device: device, &record)
        }
    }

    private func emit(_ message: JSONNode, device: String?, _ record: inout SourceRecord) throws {
        let (names, type) = (sink.names, OwnTracksMessage(json: message).type)
        if type == "waypoints" {
            for waypoint in message["waypoints"].elements { try emit(waypoint, device: device, &record) }
            return
        }
        guard type == "location" || type == "waypoint" else { return sink.skipEntry(type) }
        record.reset()
        record.recordType = type == "location" ? .fix : .place
        let report = OwnTracksMessage(json: message).report
        record.position = report.position
        try record.add("time", text: Timestamp(json: report.time)?.iso, in: names)
        if type == "waypoint" {
            try record.add("name", text: message["desc"].text, in: names)
            try record.add("radius", number: message["rad"].double, in: names)
        } else {
            try record.add("device", text: device ?? report.device, in: names)
            try record.add("speed", number: report.speed, in: names)
            try record.add("accuracy", number: report.accuracy, in: names)
            try record.add("altitude", number: report.altitude, in: names)
            try record.add("heading", number: message["cog"].double, in: names)
            try record.add("battery", number: message["batt"].double, in: names)
        }
        try sink.emit(&record)
    }
}

/// Reads Overland's batches. Not every entry is a fix: some are visits, trips or events of the app.
struct OverlandReader {
    let sink: RecordSink

    func read() throws { try sink.readLocations { json, record in try emit(JSONNode(from: &json), &record) } }

    private func emit(_ feature: JSONNode, _ record: inout SourceRecord) throws {
        let entry = OverlandEntry(feature: feature)
        let (names, values, report) = (sink.names, entry.values, entry.report)
        if let event = report.otherKind, event != "visit" { return sink.skipEntry(event) }
        record.position = report.position
        record.recordType = report.otherKind == nil ? .fix : .visit
        try record.add("time", text: values["arrival_date"].or(report.time).text, in: names)
        try record.add("end_time", text: values["departure_date"].text, in: names)
        try record.add("device", text: report.device, in: names)
        try record.add("altitude", number: report.altitude, in: names)
        try record.add("accuracy", number: report.accuracy?.ifKnown, in: names)
        try record.add("speed", number: report.speed, in: names)
        try record.add("heading", number: values["course"].double?.ifKnown, in: names)
        try record.add(
            "battery", number: values["battery_level"].double?.ifKnown.map { ($0 * 100).rounded() }, in: names)
        try record.add("motion", text: values["motion"].elements.compactMap(\.text).joined(separator: ", "), in: names)
        try sink.emit(&record)
    }
}
