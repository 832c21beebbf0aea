import AmbitStore
import Foundation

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
package enum TimelineLimit: Hashable, Sendable {
    case day(CalendarDay)
    case instant(Date)

    /// The instant, or the day's first in UTC.
    package var dateInUTC: Date {
        switch self {
        case .day(let day): Date(timeIntervalSince1970: day.clockAtStart)
        case .instant(let date): date
        }
    }

    var day: CalendarDay? { if case .day(let day) = self { day } else { nil } }
    var isDay: Bool { day != nil }
}
