import AmbitStore
import Foundation

/// Reads the loose protocol that OsmAnd, GPSLogger and Traccar Client share: named values in a query or a form.
/// Traccar Client 9 sends JSON in their place.
struct OsmAndProtocol {
    /// A message with only these says that the phone is on, and nothing else. One may come every minute for years.
    private static let heartbeatNames: Set = [
        "token", "layer", "id", "deviceid", "device_id", "timestamp", "batt", "charge", "notificationtoken",
    ]

    private let tracker: Tracker

    init(spokenBy tracker: Tracker) { self.tracker = tracker }

    func read(with reader: PostReader) throws {
        let message = reader.message
        // The device's name may follow a list of locations, so the list is read in a second pass.
        var hasList = false
        let rest = try reader.forEachEntry(ofListNamed: "location") { _, _ in hasList = true }
        // The body says what it is more reliably than a Content-Type that the user may have typed.
        guard rest.first == UInt8(ascii: "{") else {
            return try read(Self.fields(ofForm: rest), in: rest, with: reader)
        }
        let json = JSONNode(whole: rest)
        let device = json?["device_id"].text ?? message.device
        if hasList {
            _ = try reader.forEachEntry(ofListNamed: "location") { location, bytes in
                try reader.add(report(location: location, device: device), from: bytes)
            }
        }
        guard let json else { return try reader.keep(original(rest, of: message), because: PostReader.notJSON) }
        if !json["location"].members.isEmpty {
            try reader.add(report(location: json["location"], device: device), from: original(rest, of: message))
        } else if !hasList || !json["location"].isEmptyArray {
            try read(json.members.map { ($0.key, $0.value.text ?? "") }, in: rest, with: reader)
        }
    }

    private func read(_ pairs: [(name: String, value: String)], in body: ArraySlice<UInt8>, with reader: PostReader)
        throws
    {
        let fields = reader.message.parameters.merging(Dictionary(formFields: pairs)) { $1 }
        let names = Array(reader.message.parameters.keys) + pairs.map { $0.name.lowercased() }
        guard !names.allSatisfy(Self.heartbeatNames.contains) else {
            return reader.count(because: FixReport.noPosition)
        }
        try reader.add(report(fields: fields), from: original(body, of: reader.message))
    }

    /// The request as it is kept: a line for the query's values, but for secrets, and then the body.
    private func original(_ body: ArraySlice<UInt8>, of message: Tracker.Message) -> ArraySlice<UInt8> {
        var address = URLComponents()
        address.queryItems = message.parameters.filter {
            $0.key != "layer" && !URLSecrets.isSecret($0.key, value: $0.value)
        }
        .sorted { $0.key < $1.key }.map { URLQueryItem(name: $0.key, value: $0.value) }
        let lines = [ArraySlice((address.percentEncodedQuery ?? "").utf8), body].filter { !$0.isEmpty }
        return ArraySlice(lines.joined(separator: [10]))
    }

    private func report(location: JSONNode, device: String?) -> FixReport {
        let values = location["coords"]
        return FixReport(
            position: .init(latitude: values["latitude"].double, longitude: values["longitude"].double),
            time: location["timestamp"], device: device ?? tracker.name, accuracy: values["accuracy"].double,
            altitude: values["altitude"].double, speed: values["speed"].double, isDoubted: location["mock"].isTrue)
    }

    private func report(fields: [String: String]) -> FixReport {
        func text(_ names: String...) -> String? { names.lazy.compactMap { fields[$0] }.first }
        func number(_ text: String?) -> Double? { text.flatMap { JSONNode.string($0).double } }
        let pair = fields["location"]?.split(separator: ",").map { $0.trimmingCharacters(in: .whitespaces) } ?? []
        // GPSLogger's %ALL gives all three, and only the first has the local offset.
        let times = ["timeoffset", "time", "timestamp"].compactMap { fields[$0].map(JSONNode.string) }
        var report = FixReport(
            position: .init(
                latitude: number(text("lat", "latitude") ?? pair.first),
                longitude: number(text("lon", "longitude") ?? pair.dropFirst().first)),
            time: times.first { Timestamp(reported: $0) != nil } ?? times.first ?? .null,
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

    private static func fields(ofForm body: ArraySlice<UInt8>) -> [(name: String, value: String)] {
        func decoded(_ bytes: ArraySlice<UInt8>) -> String {
            let text = String(decoding: bytes.map { $0 == UInt8(ascii: "+") ? UInt8(ascii: " ") : $0 }, as: UTF8.self)
            return text.removingPercentEncoding ?? text
        }
        return body.split(separator: UInt8(ascii: "&"), maxSplits: 200).map { field in
            let name = field.prefix { $0 != UInt8(ascii: "=") }
            return (decoded(name), decoded(field.dropFirst(name.count + 1)))
        }
    }
}
