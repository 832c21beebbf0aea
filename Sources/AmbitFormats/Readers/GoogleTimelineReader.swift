import AmbitStore

/// Reads Google's Semantic Location History, its Timeline Edits, and the exports of Android and iOS.
///
/// Paths become fixes, visits become places, and activities become a table of journeys.
struct GoogleTimelineReader {
    /// The members that each mark one of the forms. An iOS export is a bare array of segments.
    static let keys = ["timelineObjects", "timelineEdits", "semanticSegments", "rawSignals", "userLocationProfile"]
    static let segmentKeys = ["visit", "activity", "timelinePath", "timelineMemory"]

    /// Google's paths cover the same hours as its raw fixes. As a device of their own, the two are never joined.
    private static let pathDevice = "Timeline"

    let sink: RecordSink
    private var names: FieldNames { sink.names }

    func read() throws {
        // Google revises its visits and activities, so they have keys, by which a later export updates them.
        sink.context.keyFields = [.visit: ["time", "level"], .activity: ["time"]]
        var json = JSONScanner(try sink.text())
        func each(_ json: inout JSONScanner, _ read: (JSONNode, inout SourceRecord) throws -> Void) throws {
            try json.items("item") { json, record in try read(JSONNode(from: &json), &record) }
        }
        while try json.hasAnotherDocument() {
            guard try json.nextKind() == .object else {
                try each(&json, readSegment)
                continue
            }
            try json.object { json, key in
                switch key {
                case "timelineObjects": try each(&json, readTimelineObject)
                case "semanticSegments": try each(&json, readSegment)
                case "rawSignals": try each(&json) { try readSignal($0, device: nil, &$1) }
                case "timelineEdits":
                    try each(&json) {
                        try readSignal($0["rawSignal"]["signal"].or($0), device: $0["deviceId"].text, &$1)
                    }
                case "userLocationProfile":
                    var record = SourceRecord(line: json.line)
                    for place in try JSONNode(from: &json)["frequentPlaces"].elements {
                        try readFrequentPlace(place, &record)
                    }
                default: try json.skipValue()
                }
            }
        }
        // Phones delete their old history, so what a new export lacks has not been withdrawn.
        sink.context.isComplete = false
    }

    private func readTimelineObject(_ object: JSONNode, _ record: inout SourceRecord) throws {
        let entry = object["placeVisit"].or(object["activitySegment"])
        guard entry.exists else { return sink.skipEntry(object.members.first?.key ?? "empty") }
        let duration = entry["duration"]
        let start = Timestamp(json: duration["startTimestamp"].or(duration["startTimestampMs"]))
        let end = Timestamp(json: duration["endTimestamp"].or(duration["endTimestampMs"]))
        if object.has("placeVisit") {
            let location = entry["location"]
            let centre = SourceRecord.Position(
                latitudeE7: entry["centerLatE7"].double, longitudeE7: entry["centerLngE7"].double)
            let inner = entry["childVisits"].elements.compactMap { $0["location"]["name"].text }
            var details = [
                ("name", location["name"]), ("address", location["address"]), ("place_id", location["placeId"]),
            ]
            details += [("type", location["semanticType"]), ("includes", .string(inner.joined(separator: "; ")))]
            try emitVisit(
                at: .init(google: location).or(centre), from: start, to: end, level: 0,
                probability: entry["visitConfidence"].double.map { $0 / 100 }, details: details, &record)
        } else {
            let route = entry["waypointPath"]["waypoints"].or(entry["transitPath"]["transitStops"]).elements
            try emitActivity(
                entry["activityType"].text, from: (start, .init(google: entry["startLocation"])),
                to: (end, .init(google: entry["endLocation"])),
                metres: entry["distance"].or(entry["waypointPath"]["distanceMeters"]).double,
                route: route.compactMap { SourceRecord.Position(google: $0).coordinate }, &record)
        }
        for point in entry["simplifiedRawPath"]["points"].elements {
            try emitFix(
                at: .init(google: point), time: Timestamp(json: point["timestamp"].or(point["timestampMs"])),
                numbers: [("accuracy", point["accuracyMeters"].double)], &record)
        }
    }

    private func readSegment(_ segment: JSONNode, _ record: inout SourceRecord) throws {
        func time(_ key: String) -> Timestamp? {
            var time = Timestamp(json: segment[key])
            if let minutes = segment[key + "TimezoneUtcOffsetMinutes"].double, abs(minutes) < 1440 {
                time?.utcOffset = Int(minutes) * 60
            }
            return time
        }
        let (start, end) = (time("startTime"), time("endTime"))
        if case let visit = segment["visit"], visit.exists {
            let place = visit["topCandidate"]
            try emitVisit(
                at: .init(google: place["placeLocation"]), from: start, to: end,
                level: visit["hierarchyLevel"].double ?? 0,
                probability: visit["probability"].double,
                details: [("place_id", place["placeId"].or(place["placeID"])), ("type", place["semanticType"])], &record
            )
        } else if case let activity = segment["activity"], activity.exists {
            try emitActivity(
                activity["topCandidate"]["type"].text, from: (start, .init(google: activity["start"])),
                to: (end, .init(google: activity["end"])), metres: activity["distanceMeters"].double, route: [], &record
            )
        } else if !segment.has("timelinePath") {
            sink.skipEntry(segment.members.last { !$0.key.contains("Time") }?.key ?? "empty")
        }
        for point in segment["timelinePath"].elements {
            var time = Timestamp(json: point["time"])
            if time == nil, let start, let minutes = point["durationMinutesOffsetFromStartTime"].double {
                time = Timestamp(seconds: start.seconds + minutes * 60, utcOffset: start.utcOffset)
            }
            try emitFix(at: .init(google: point["point"]), time: time, &record)
        }
    }

    private func readSignal(_ signal: JSONNode, device: String?, _ record: inout SourceRecord) throws {
        guard case let fix = signal["position"], fix.exists else {
            return sink.skipEntry(signal.members.first { $0.key != "deviceId" }?.key ?? "empty")
        }
        let numbers = [
            ("accuracy", fix["accuracyMeters"].double ?? fix["accuracyMm"].double.map { $0 / 1000 }),
            ("altitude", fix["altitudeMeters"].double), ("speed", fix["speedMetersPerSecond"].double),
        ]
        try emitFix(
            at: .init(google: fix["point"].or(fix)), time: Timestamp(json: fix["timestamp"]), device: device,
            numbers: numbers, source: fix["source"].text, &record)
    }

    private func readFrequentPlace(_ place: JSONNode, _ record: inout SourceRecord) throws {
        record.reset()
        (record.recordType, record.position) = (.place, .init(google: place["placeLocation"]))
        try record.add("name", text: Self.words(place["label"].text), in: names)
        try record.add("place_id", text: place["placeId"].text, in: names)
        try sink.emit(&record)
    }

    private func emitFix(
        at position: SourceRecord.Position, time: Timestamp?, device: String? = GoogleTimelineReader.pathDevice,
        numbers: [(String, Double?)] = [], source: String? = nil, _ record: inout SourceRecord
    ) throws {
        record.reset()
        (record.recordType, record.position) = (.fix, position)
        try record.add("time", text: time?.iso, in: names)
        try record.add("device", text: device, in: names)
        for (name, number) in numbers { try record.add(name, number: number, in: names) }
        try record.add("source", text: source, in: names)
        try sink.emit(&record)
    }

    private func emitVisit(
        at position: SourceRecord.Position, from start: Timestamp?, to end: Timestamp?, level: Double,
        probability: Double?, details: [(String, JSONNode)], _ record: inout SourceRecord
    ) throws {
        try begin(.visit, from: start, to: end, &record)
        record.position = position
        for (name, value) in details {
            try record.add(name, text: name == "type" ? Self.words(value.text) : value.text, in: names)
        }
        try record.add("level", number: level, in: names)
        try record.add("probability", number: probability, in: names)
        try sink.emit(&record)
    }

    private typealias End = (time: Timestamp?, position: SourceRecord.Position)

    private func emitActivity(
        _ type: String?, from start: End, to end: End, metres: Double?, route: [Coordinate],
        _ record: inout SourceRecord
    ) throws {
        try begin(.activity, from: start.time, to: end.time, &record)
        try record.add("type", text: Self.words(type), in: names)
        try record.add("distance", number: metres, in: names)
        for (side, coordinate) in [("start", start.position.coordinate), ("end", end.position.coordinate)] {
            try record.add(side + "_latitude", number: coordinate?.latitude, in: names)
            try record.add(side + "_longitude", number: coordinate?.longitude, in: names)
        }
        // Its waypoints have no times, so they cannot be fixes.
        try record.add(
            "route", text: route.count > 1 ? WellKnownText.text(of: Geometry(lines: [route])) : nil, in: names)
        try sink.emit(&record)
        for (time, position) in [start, end] where time != nil && position.coordinate != nil {
            try emitFix(at: position, time: time, &record)
        }
    }

    private func begin(
        _ recordType: SourceRecord.RecordType, from start: Timestamp?, to end: Timestamp?, _ record: inout SourceRecord
    )
        throws
    {
        record.reset()
        record.recordType = recordType
        try record.add("time", text: start?.iso, in: names)
        try record.add("end_time", text: end?.iso, in: names)
        guard let start, let end else { return }
        try record.add("minutes", number: ((end.seconds - start.seconds) / 6).rounded() / 10, in: names)
    }

    /// Android writes `IN_PASSENGER_VEHICLE` where iOS writes `in passenger vehicle`.
    private static func words(_ constant: String?) -> String? {
        constant.map { $0.trimmingPrefix("TYPE_").lowercased().replacing("_", with: " ").asLabel }
    }
}
