import AmbitStore
import Foundation

/// A phone app that posts its fixes. Each has its own route, since a message does not say which units it uses.
package enum Tracker: String, CaseIterable, Sendable {
    case owntracks, overland, traccar, osmand, gpslogger

    /// One request, apart from HTTP.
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
        let reader = PostReader(message, from: self, store: store)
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
