import AmbitStore
import Foundation

/// A phone app that posts its fixes. Each has its own route, since a message does not say which units it uses.
package enum Tracker: String, CaseIterable, Sendable {
    case owntracks, overland, traccar, osmand, gpslogger

    /// One request from a tracker, independent of the HTTP server.
    package struct Message {
        /// Those of the query, by lowercase name. None is empty.
        let parameters: [String: String]
        /// By lowercase name.
        let headers: [String: String]
        let received: Date
        private let chunk: (_ offset: Int) throws -> [UInt8]

        /// `chunk` gives some of the body from an offset on, and nothing only at its end.
        package init(
            parameters: [(name: String, value: String)] = [], headers: [String: String] = [:], received: Date = Date(),
            chunk: @escaping (_ offset: Int) throws -> [UInt8]
        ) {
            self.parameters = Dictionary(formFields: parameters)
            (self.headers, self.received, self.chunk) = (headers, received, chunk)
        }

        /// The name that the user has put in the address.
        var device: String? { parameters["id"] ?? parameters["deviceid"] ?? parameters["device"] }

        /// The track that it is for.
        var layer: String { String((parameters["layer"] ?? "tracks").prefix(100)) }

        /// Goes through the body, without a byte-order mark.
        func forEachChunk(_ body: (ArraySlice<UInt8>) throws -> Void) throws {
            var offset = 0
            while case let bytes = try chunk(offset), !bytes.isEmpty {
                try body(bytes.dropFirst(offset == 0 && bytes.starts(with: [0xEF, 0xBB, 0xBF]) ? 3 : 0))
                offset += bytes.count
            }
        }
    }

    /// A request of which some part can be neither stored nor kept, so that it must not be acknowledged.
    package struct TooLarge: Error {
        package init() {}
    }

    /// The most bytes of one entry, and of all that cannot be parsed in one request.
    static let largestMessage = 8 << 20

    static func checkSize(ofOneMessage size: Int) throws { if size > largestMessage { throw TooLarge() } }

    package var name: String {
        switch self {
        case .owntracks: "OwnTracks"
        case .overland: "Overland"
        case .traccar: "Traccar Client"
        case .osmand: "OsmAnd"
        case .gpslogger: "GPSLogger"
        }
    }

    /// The JSON that makes the app take a message off its queue, or nil if status 200 is enough.
    package var acknowledgement: String? {
        switch self {
        case .owntracks: "[]"
        case .overland: #"{"result":"ok"}"#
        case .traccar, .osmand, .gpslogger: nil
        }
    }

    /// Reads a request in bounded memory, and hands what it holds to `store`, batch by batch.
    package func read(_ message: Message, store: @escaping (TrackerBatch) throws -> Void) throws {
        let reader = TrackerRequestReader(message, from: self, store: store)
        do {
            switch self {
            case .owntracks: try OwnTracksMessage.read(with: reader)
            case .overland: try OverlandEntry.read(with: reader)
            case .traccar, .osmand, .gpslogger: try OsmAndProtocol(spokenBy: self).read(with: reader)
            }
        } catch let error as TooLarge {
            // The phone will send this request again and again, so the fixes before the fault must not wait for it.
            try reader.finish()
            throw error
        }
        try reader.finish()
    }
}

extension [String: String] {
    /// A template leaves a field empty where the app has no value for it.
    init(formFields fields: [(name: String, value: String)]) {
        self.init(fields.filter { !$0.value.isEmpty }.map { ($0.name.lowercased(), $0.value) }) { $1 }
    }
}

/// One fix as a tracker reported it, in metres and seconds, before validation.
struct TrackerFix {
    struct Fault: Error {
        let reason: String
    }

    static let noPosition = "a message has no position"

    /// The message's type, if it is not a fix.
    var otherKind: String?
    var position = SourceRecord.Position.missing
    /// ISO 8601, or a count of seconds or milliseconds since 1970.
    var time = JSONNode.null
    var device: String?
    var accuracy: Double?
    var altitude: Double?
    var speed: Double?
    var isDoubted = false

    /// Validates the fix. For privacy, an error never quotes a value that could be a position.
    func entry() throws(Fault) -> TrackerBatch.Entry {
        if otherKind == "encrypted" { throw Fault(reason: "a message is encrypted; empty the app's encryption key") }
        if let kind = otherKind {
            let isWord = kind.utf8.count <= 40 && kind.allSatisfy { $0.isASCII && $0.isLetter || $0 == "_" }
            throw Fault(reason: "a message of \(isWord ? "the type \(kind.quoted)" : "an unknown type") is no fix")
        }
        guard case .given(let written) = position else { throw Fault(reason: Self.noPosition) }
        guard let coordinate = written.wrapped else { throw Fault(reason: "a position is out of range") }
        let timestamp = Timestamp(json: time)
        guard timestamp != nil || time.text == nil else { throw Fault(reason: "a time cannot be read") }
        let fix = Fix(
            coordinate, time: timestamp?.date, accuracy: accuracy?.ifKnown, altitude: altitude, speed: speed?.ifKnown,
            device: device.map { String(decoding: $0.utf8.prefix(200), as: UTF8.self).printable })
        // A negative accuracy is how iOS says that a position is invalid.
        return TrackerBatch.Entry(fix, utcOffset: timestamp?.utcOffset, isDoubted: isDoubted || accuracy ?? 0 < 0)
    }
}

extension Timestamp {
    /// Reads ISO 8601, or seconds or milliseconds since 1970.
    init?(json value: JSONNode) {
        guard
            let time = value.double.flatMap({ Timestamp(epoch: $0, largest: abs($0)) })
                ?? value.text.flatMap(Timestamp.init(isoFromQuery:)),
            Self.range.contains(time.date.timeIntervalSince1970)
        else { return nil }
        self = time
    }

    /// The plus sign of an offset arrives as a space if the sender did not escape it.
    package init?(isoFromQuery text: String) {
        var mended: Substring? { text.lastIndex(of: " ").map { text[..<$0] + "+" + text[$0...].dropFirst() } }
        guard let time = Timestamp(iso: text) ?? mended.flatMap({ Timestamp(iso: String($0)) }) else { return nil }
        self = time
    }
}

extension Double {
    /// Trackers write a negative number where they know none.
    var ifKnown: Double? { self >= 0 && isFinite ? self : nil }

    /// This many kilometres or miles an hour, in metres a second to the millimetre.
    func metresPerSecond(unitMetres: Double) -> Double { (self * unitMetres / 3.6).rounded() / 1000 }
}
