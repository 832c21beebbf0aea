import Foundation

/// What a request from a phone's tracker holds, or one part of a large request. It is stored in one transaction.
///
/// ``TrackerQueue`` keeps batches on disk as JSON, so a later release must still decode today's properties.
package struct TrackerBatch: Codable, Sendable {
    /// A fix whose position and time are in range, and whose numbers are finite.
    package struct Entry: Hashable, Codable, Sendable {
        package let coordinate: Coordinate
        package var seconds: Double?
        /// Seconds east of UTC, if the message said.
        package let utcOffset: Int?
        package let device: String?
        package let accuracy: Double?
        package let altitude: Double?
        package let speed: Double?
        /// Whether the app itself calls the fix invalid or mock.
        package let isDoubted: Bool

        package init(_ fix: Fix, utcOffset: Int?, isDoubted: Bool) {
            (coordinate, seconds, device) = (fix.coordinate, fix.time.map { Timestamp($0).seconds }, fix.device)
            (accuracy, altitude, speed) = (fix.accuracy, fix.altitude, fix.speed)
            (self.utcOffset, self.isDoubted) = (utcOffset, isDoubted)
        }
    }

    /// A stay at one place, as the phone itself has recognised it.
    package struct Visit: Codable, Sendable {
        package let arrival: Entry
        /// Seconds since 1970, or nil while the visit lasts.
        package let departure: Double?

        package init(arrival: Entry, departure: Double?) { (self.arrival, self.departure) = (arrival, departure) }
    }

    /// A message, or a part of one, that gave no record.
    package struct Unread: Codable, Sendable {
        let tracker: String
        let reason: String
        let body: Data

        package init(from tracker: String, reason: String, body: Data) {
            (self.tracker, self.reason, self.body) = (tracker, reason, body)
        }
    }

    /// The track's name. An invalid name is adjusted when the batch is stored.
    package let layer: String
    /// When the request came. It is the time of fixes that have none.
    package let received: Date
    package var entries: [Entry] = []
    package var visits: [Visit] = []
    package var unread: [Unread] = []
    package var rejections = Rejections()

    package init(layer: String, received: Date = Date()) { (self.layer, self.received) = (layer, received) }

    package var count: Int { entries.count + visits.count + unread.count }

    /// How many records and messages one transaction should take, so that memory is bounded and others get a turn.
    package static let capacity = 10_000
}

/// A count of trackers' messages that gave no record, with the latest reason.
package struct Rejections: Hashable, Codable, Sendable {
    package private(set) var count = 0
    /// It never holds a position, since it is shown where positions are not.
    package private(set) var lastReason: String?

    private static let (countSetting, reasonSetting) = ("tracker_rejected", "tracker_last_rejection")

    package init() {}

    package mutating func add(_ reason: String) { (count, lastReason) = (count + 1, reason) }

    /// Reads the store's total so far.
    init(reading connection: Connection) throws {
        let settings = try connection.settings()
        count = settings[Self.countSetting].flatMap { Int($0) } ?? 0
        lastReason = settings[Self.reasonSetting]
    }

    func addToTotal(on connection: Connection) throws {
        guard let lastReason else { return }
        let total = try Rejections(reading: connection).count &+ count
        try connection.saveSettings([Self.countSetting: String(total), Self.reasonSetting: lastReason])
    }
}

extension StoreSnapshot {
    package func rejections() throws -> Rejections { try Rejections(reading: connection) }
}
