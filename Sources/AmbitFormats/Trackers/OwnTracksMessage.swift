import AmbitStore

/// One of OwnTracks' messages, whether posted or from a file.
struct OwnTracksMessage {
    let json: JSONNode

    var type: String { json["_type"].text ?? "untyped" }

    /// "user/device", from the topic.
    var sender: String? {
        guard let topic = json["topic"].text?.split(separator: "/"), topic.count >= 3 else { return nil }
        return Self.sender(user: String(topic[1]), device: String(topic[2]))
    }

    /// `tid` is only a label of two letters, so it is the last resort.
    var device: String? { sender ?? json["tid"].text }

    var report: FixReport {
        FixReport(
            otherKind: type == "location" ? nil : type,
            position: .init(latitude: json["lat"].double, longitude: json["lon"].double), time: json["tst"],
            device: device, accuracy: json["acc"].double, altitude: json["alt"].double,
            speed: json["vel"].double?.metresPerSecond(unitMetres: 1000).ifKnown)
    }

    static func read(with reader: PostReader) throws {
        let message = reader.message
        let poster = sender(
            user: message.headers["x-limit-u"] ?? message.parameters["u"],
            device: message.headers["x-limit-d"] ?? message.parameters["d"])
        var isEmpty = true
        let rest = try reader.forEachEntry(ofListNamed: nil) { json, bytes in
            isEmpty = false
            let one = OwnTracksMessage(json: json)
            var report = one.report
            report.device = one.sender ?? poster ?? message.device ?? one.device ?? Tracker.owntracks.name
            // These two hold the app's settings, with its password, which must not be stored.
            try reader.add(report, from: ["dump", "configuration"].contains(one.type) ? [] : bytes)
        }
        if rest.isEmpty {
            if isEmpty { reader.count(because: FixReport.noPosition) }
        } else if JSONNode(whole: rest)?.isEmptyArray != true {
            try reader.keep(rest, because: PostReader.notJSON)
        }
    }

    /// In lowercase, as the Recorder names its folders, so that a fix has one key however it comes.
    private static func sender(user: String?, device: String?) -> String? {
        let parts = [user, device].compactMap { $0 }.filter { !$0.isEmpty }
        return parts.isEmpty ? nil : parts.joined(separator: "/").lowercased()
    }
}
