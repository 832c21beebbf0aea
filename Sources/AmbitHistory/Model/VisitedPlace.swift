import AmbitStore
import Foundation

/// The stays at one spot.
public struct VisitedPlace: Hashable, Sendable, Identifiable {
    /// What a place has been to someone.
    public enum Role: String, Hashable, Sendable, Codable {
        /// Where they slept.
        case home
        /// Where they spent their weekdays.
        case work
    }

    /// The days during which a place had a role.
    public struct Tenure: Hashable, Sendable {
        /// What it was.
        public let role: Role
        /// From the first day to the last that it is known to have been so.
        public let days: ClosedRange<CalendarDay>
        /// Whether the source said so. Otherwise it is inferred from the hours of the stays.
        public let isStated: Bool
    }

    /// It stays the same as later fixes arrive. If earlier ones change it, the old one still finds the place.
    public let id: String
    /// From the user, the source, the store's own places, its role or its town. Nil if none of them has one.
    public let name: String?
    /// The town that it is in or near.
    public let town: String?
    /// Its middle.
    public let coordinate: Coordinate
    /// How many of the query's stays were there.
    public let visits: Int
    /// How long they lasted within the query's period, in seconds.
    public let duration: TimeInterval
    /// The arrival of the first of them.
    public let first: LocationTimeline.Moment
    /// The departure of the last of them.
    public let last: LocationTimeline.Moment
    /// Whether the whole history has no stay there before the query's period.
    public let isNew: Bool
    /// When it was home or work, in order.
    public let tenures: [Tenure]
}

/// One time that someone was at a place or in an area.
public struct HistoryVisit: Hashable, Sendable {
    /// The arrival. For passing through it is good to a minute or two.
    public let start: LocationTimeline.Moment
    /// The departure.
    public internal(set) var end: LocationTimeline.Moment
    /// The id of the ``VisitedPlace`` of its longest stay. Nil for passing through.
    public internal(set) var place: String?
    /// What that place was called then.
    public internal(set) var name: String?
    /// For passing through, by what mode.
    public internal(set) var mode: TravelMode?

    /// The local day of the arrival.
    public var day: CalendarDay { start.day }
}

extension LocationTimeline.Moment {
    /// The date that it had there.
    public var day: CalendarDay { CalendarDay(atClock: date.timeIntervalSince1970 + Double(utcOffset)) }
}
