import AmbitStore
import Foundation

/// Where someone stayed and how far they went, day by day. Days are local: each moment is on the date that it had there.
public struct LocationTimeline: Hashable, Sendable {
    /// One local day.
    public struct Day: Hashable, Sendable, Identifiable {
        /// Its date.
        public let date: CalendarDay
        /// From its midnight to the next, for a map's `from` and `to`. A flight that lands on it is in it whole.
        public let period: Range<Date>
        /// In order. One that lasts past midnight is in each of its days, with its whole length.
        public let stays: [Stay]
        /// In order. One that runs past midnight is cut there.
        public let trips: [Trip]

        /// The sum of its trips, in metres.
        public var distance: Double { trips.reduce(0) { $0 + $1.distance } }
        /// The metres by each mode that was used.
        public var distances: [TravelMode: Double] {
            Dictionary(trips.flatMap(\.segments).map { ($0.mode, $0.distance) }, uniquingKeysWith: +)
        }
        /// Its date.
        public var id: CalendarDay { date }
    }

    /// An instant, and the clock where it happened.
    public struct Moment: Hashable, Sendable {
        /// The instant.
        public let date: Date
        /// The local clock's seconds east of UTC.
        public let utcOffset: Int
    }

    /// Five minutes or more in one place.
    public struct Stay: Hashable, Sendable {
        /// The arrival.
        public let start: Moment
        /// The departure, or the last that is known.
        public let end: Moment
        /// Its middle.
        public let coordinate: Coordinate
        /// What its place was called on that day. Nil for one without a name that is far from any town.
        public let name: String?
        /// The id of its ``VisitedPlace``.
        public let place: String
    }

    /// The way from one stay to the next, or as much of it as is known.
    public struct Trip: Hashable, Sendable {
        /// The departure.
        public let start: Moment
        /// The arrival.
        public let end: Moment
        /// Where it began.
        public let origin: Coordinate
        /// Where it ended.
        public let destination: Coordinate
        /// Its length in metres.
        public let distance: Double
        /// How much of that was not recorded, as on a flight, and is taken as a straight line.
        public let gapDistance: Double
        /// Its parts, each by one mode, in order.
        public let segments: [Segment]
    }

    /// A part of a trip that was made in one way.
    public struct Segment: Hashable, Sendable {
        /// How it was made.
        public let mode: TravelMode
        /// When it began.
        public let start: Moment
        /// When it ended.
        public internal(set) var end: Moment
        /// Its length in metres.
        public internal(set) var distance: Double
    }

    /// The days of which anything is known, in order.
    public let days: [Day]
    /// Whose days they are, if the store has several people or vehicles.
    public let person: String?

    /// The sum of its days, in metres.
    public var distance: Double { days.reduce(0) { $0 + $1.distance } }
    /// The metres by each mode that was used.
    public var distances: [TravelMode: Double] {
        days.reduce(into: [:]) { $0.merge($1.distances, uniquingKeysWith: +) }
    }
}
