import AmbitStore
import Foundation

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

    var report: TrackerFix {
        TrackerFix(
            otherKind: type == "location" ? nil : type,
            position: .init(latitude: json["lat"].double, longitude: json["lon"].double), time: json["tst"],
            device: device, accuracy: json["acc"].double, altitude: json["alt"].double,
            speed: json["vel"].double?.metresPerSecond(unitMetres: 1000).ifKnown)
    }

    static func read(with reader: TrackerRequestReader) throws {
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
            if isEmpty { reader.count(because: TrackerFix.noPosition) }
        } else if JSONNode(parsing: rest)?.isEmptyArray != true {
            try reader.keep(rest, because: TrackerRequestReader.notJSON)
        }
    }

    /// In lowercase, as the Recorder names its folders, so that a fix has one key however it comes.
    private static func sender(user: String?, device: String?) -> String? {
        let parts = [user, device].compactMap { $0 }.filter { !$0.isEmpty }
        return parts.isEmpty ? nil : parts.joined(separator: "/").lowercased()
    }
}

/// One entry of an Overland batch, whether posted or from a file. Some are visits, trips or events of the app.
struct OverlandEntry {
    let feature: JSONNode

    var values: JSONNode { feature["properties"] }

    var report: TrackerFix {
        let point = feature["geometry"]["coordinates"].elements
        return TrackerFix(
            otherKind: values["action"].text ?? (values["type"].text == "trip" ? "trip" : nil),
            position: .init(latitude: point.dropFirst().first?.double, longitude: point.first?.double),
            time: values["timestamp"], device: values["device_id"].text, accuracy: values["horizontal_accuracy"].double,
            altitude: values["altitude"].double, speed: values["speed"].double?.ifKnown)
    }

    /// The batch's `current` is left out, as it comes again in a later batch.
    static func read(with reader: TrackerRequestReader) throws {
        let rest = try reader.forEachEntry(ofListNamed: "locations") { feature, bytes in
            try OverlandEntry(feature: feature).add(to: reader, from: bytes)
        }
        guard let batch = JSONNode(parsing: rest), case .object = batch else {
            return try reader.keep(rest, because: TrackerRequestReader.notJSON)
        }
        if !batch["locations"].isEmptyArray {
            try OverlandEntry(feature: batch["locations"]).add(to: reader, from: rest)
        }
    }

    private func add(to reader: TrackerRequestReader, from bytes: ArraySlice<UInt8>) throws {
        var report = report
        report.device = report.device ?? reader.message.device
        guard report.otherKind == "visit" else { return try reader.add(report, from: bytes) }
        let (arrival, departure) = (visitTime("arrival_date"), visitTime("departure_date"))
        let end = Timestamp(json: departure)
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

/// Reads the loose protocol that OsmAnd, GPSLogger and Traccar Client share: named values in a query or a form.
/// Traccar Client 9 sends JSON in their place.
struct OsmAndProtocol {
    /// A message with only these says that the phone is on, and nothing else. One may come every minute for years.
    private static let heartbeatNames: Set = [
        "token", "layer", "id", "deviceid", "device_id", "timestamp", "batt", "charge", "notificationtoken",
    ]

    private let tracker: Tracker

    init(spokenBy tracker: Tracker) { self.tracker = tracker }

    func read(with reader: TrackerRequestReader) throws {
        let message = reader.message
        // The device's name may follow a list of locations, so the list is read in a second pass.
        var hasList = false
        let rest = try reader.forEachEntry(ofListNamed: "location") { _, _ in hasList = true }
        // The body says what it is more reliably than a Content-Type that the user may have typed.
        guard rest.first == UInt8(ascii: "{") else {
            return try read(Self.fields(ofForm: rest), in: rest, with: reader)
        }
        let json = JSONNode(parsing: rest)
        let device = json?["device_id"].text ?? message.device
        if hasList {
            _ = try reader.forEachEntry(ofListNamed: "location") { location, bytes in
                try reader.add(report(location: location, device: device), from: bytes)
            }
        }
        guard let json else {
            return try reader.keep(original(rest, of: message), because: TrackerRequestReader.notJSON)
        }
        if !json["location"].members.isEmpty {
            try reader.add(report(location: json["location"], device: device), from: original(rest, of: message))
        } else if !hasList || !json["location"].isEmptyArray {
            try read(json.members.map { ($0.key, $0.value.text ?? "") }, in: rest, with: reader)
        }
    }

    private func read(
        _ pairs: [(name: String, value: String)], in body: ArraySlice<UInt8>, with reader: TrackerRequestReader
    )
        throws
    {
        let fields = reader.message.parameters.merging(Dictionary(formFields: pairs)) { $1 }
        let names = Array(reader.message.parameters.keys) + pairs.map { $0.name.lowercased() }
        guard !names.allSatisfy(Self.heartbeatNames.contains) else {
            return reader.count(because: TrackerFix.noPosition)
        }
        try reader.add(report(fields: fields), from: original(body, of: reader.message))
    }

    /// The request as it is stored: one line with the query's parameters except secrets, and then the body.
    private func original(_ body: ArraySlice<UInt8>, of message: Tracker.Message) -> ArraySlice<UInt8> {
        var address = URLComponents()
        address.queryItems = message.parameters.filter {
            $0.key != "layer" && !URLSecrets.isSecret($0.key, value: $0.value)
        }
        .sorted { $0.key < $1.key }.map { URLQueryItem(name: $0.key, value: $0.value) }
        let lines = [ArraySlice((address.percentEncodedQuery ?? "").utf8), body].filter { !$0.isEmpty }
        return ArraySlice(lines.joined(separator: [10]))
    }

    private func report(location: JSONNode, device: String?) -> TrackerFix {
        let values = location["coords"]
        return TrackerFix(
            position: .init(latitude: values["latitude"].double, longitude: values["longitude"].double),
            time: location["timestamp"], device: device ?? tracker.name, accuracy: values["accuracy"].double,
            altitude: values["altitude"].double, speed: values["speed"].double, isDoubted: location["mock"].isTrue)
    }

    private func report(fields: [String: String]) -> TrackerFix {
        func text(_ names: String...) -> String? { names.lazy.compactMap { fields[$0] }.first }
        func number(_ text: String?) -> Double? { text.flatMap { JSONNode.string($0).double } }
        let pair = fields["location"]?.split(separator: ",").map { $0.trimmingCharacters(in: .whitespaces) } ?? []
        // GPSLogger's %ALL gives all three, and only the first has the local offset.
        let times = ["timeoffset", "time", "timestamp"].compactMap { fields[$0].map(JSONNode.string) }
        var report = TrackerFix(
            position: .init(
                latitude: number(text("lat", "latitude") ?? pair.first),
                longitude: number(text("lon", "longitude") ?? pair.dropFirst().first)),
            time: times.first { Timestamp(json: $0) != nil } ?? times.first ?? .null,
            device: text("id", "deviceid", "device_id", "device", "aid") ?? tracker.name,
            accuracy: number(text("accuracy", "acc")), altitude: number(text("altitude", "alt")),
            speed: number(text("speed", "spd")),
            isDoubted: ["false", "0"].contains(fields["valid"]?.lowercased())
                || ["true", "1"].contains(fields["mock"]?.lowercased()))
        switch tracker {
        case .traccar: report.speed = report.speed?.metresPerSecond(unitMetres: 1852)
        // OsmAnd's usual template gives its accuracy in metres this name.
        case .osmand: report.accuracy = report.accuracy ?? number(fields["hdop"])
        // GPSLogger writes 0 for what it does not know.
        case .gpslogger where report.altitude == 0: report.altitude = nil
        default: break
        }
        if report.accuracy == 0 { report.accuracy = nil }
        return report
    }

    /// Only the first 200 fields are read, so that a body of ampersands cannot fill the memory.
    private static func fields(ofForm body: ArraySlice<UInt8>) -> [(name: String, value: String)] {
        let end = body.indices.lazy.filter { body[$0] == UInt8(ascii: "&") }.dropFirst(200).first ?? body.endIndex
        return String(utf8: body[..<end]).formFields
    }
}
