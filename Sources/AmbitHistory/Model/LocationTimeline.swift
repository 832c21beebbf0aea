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
        /// The name of a place of the store within 100 metres, or else of the town. Nil far from any.
        public let name: String?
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
    }

    /// The days of which anything is known, in order.
    public let days: [Day]

    /// The sum of its days, in metres.
    public var distance: Double { days.reduce(0) { $0 + $1.distance } }
}

/// A date on the Gregorian calendar, in no time zone. It is written as 2024-03-09.
public struct CalendarDay: Hashable, Comparable, Sendable, LosslessStringConvertible {
    /// Days since 1 January 1970.
    package let number: Int

    package init(number: Int) { self.number = number }

    /// Creates a day, or gives nil if there is no such day.
    public init?(year: Int, month: Int, day: Int) {
        guard let midnight = Timestamp(year: year, month: month, day: day) else { return nil }
        self.init(atClock: midnight.seconds)
    }

    /// Reads a day such as 2024-03-09.
    public init?(_ text: String) {
        guard text.utf8.count == 10, let midnight = Timestamp(iso: text) else { return nil }
        self.init(atClock: midnight.seconds)
    }

    /// The day that it is in `zone` at an instant.
    public init(_ date: Date, in zone: TimeZone = .current) {
        self.init(atClock: date.timeIntervalSince1970 + Double(zone.secondsFromGMT(for: date)))
    }

    /// The day of a local time, given in seconds since 1970 as if it were UTC.
    init(atClock seconds: Double) {
        let held = seconds.isNaN ? 0 : max(Timestamp.range.lowerBound, min(Timestamp.range.upperBound, seconds))
        number = Int((held / 86_400).rounded(.down))
    }

    /// The day as in 2024-03-09.
    public var description: String { String(Timestamp(seconds: clockAtStart).iso.prefix(10)) }

    /// Returns the day that is `days` later.
    public func advanced(by days: Int) -> CalendarDay { CalendarDay(atClock: clockAtStart + Double(days) * 86_400) }

    /// Whether one day is before another.
    public static func < (one: CalendarDay, other: CalendarDay) -> Bool { one.number < other.number }

    var clockAtStart: Double { Double(number) * 86_400 }
}

/// One end of a timeline.
package enum TimelineLimit: Sendable {
    case day(CalendarDay)
    case instant(Date)

    /// The instant, or the day's first in UTC.
    package var dateInUTC: Date {
        switch self {
        case .day(let day): Date(timeIntervalSince1970: day.clockAtStart)
        case .instant(let date): date
        }
    }

    var isDay: Bool { if case .day = self { true } else { false } }
}
