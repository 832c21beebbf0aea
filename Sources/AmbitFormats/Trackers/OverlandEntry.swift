import AmbitStore

/// One entry of an Overland batch, whether posted or from a file. Some are visits, trips or events of the app.
struct OverlandEntry {
    let feature: JSONNode

    var values: JSONNode { feature["properties"] }

    var report: FixReport {
        let point = feature["geometry"]["coordinates"].elements
        return FixReport(
            otherKind: values["action"].text ?? (values["type"].text == "trip" ? "trip" : nil),
            position: .init(latitude: point.dropFirst().first?.double, longitude: point.first?.double),
            time: values["timestamp"], device: values["device_id"].text, accuracy: values["horizontal_accuracy"].double,
            altitude: values["altitude"].double, speed: values["speed"].double?.ifKnown)
    }

    /// The batch's `current` is left out, as it comes again in a later batch.
    static func read(with reader: PostReader) throws {
        let rest = try reader.forEachEntry(ofListNamed: "locations") { feature, bytes in
            try OverlandEntry(feature: feature).add(to: reader, from: bytes)
        }
        guard let batch = JSONNode(whole: rest), case .object = batch else {
            return try reader.keep(rest, because: PostReader.notJSON)
        }
        if !batch["locations"].isEmptyArray {
            try OverlandEntry(feature: batch["locations"]).add(to: reader, from: rest)
        }
    }

    private func add(to reader: PostReader, from bytes: ArraySlice<UInt8>) throws {
        var report = report
        report.device = report.device ?? reader.message.device
        guard report.otherKind == "visit" else { return try reader.add(report, from: bytes) }
        let (arrival, departure) = (visitTime("arrival_date"), visitTime("departure_date"))
        let end = Timestamp(reported: departure)
        guard end != nil || departure.text == nil else {
            return try reader.keep(bytes, because: "a time cannot be read")
        }
        (report.otherKind, report.time) = (nil, arrival.or(departure).or(report.time))
        try reader.addVisit(report, departure: end, from: bytes)
    }

    /// For an arrival or a departure that it does not know, iOS gives its distant past or future, in the year 1 or 4001.
    private func visitTime(_ name: String) -> JSONNode {
        let year = values[name].text?.prefix(5)
        return year == nil || ["0000-", "0001-", "4000-", "4001-"].contains(year) ? .null : values[name]
    }
}
