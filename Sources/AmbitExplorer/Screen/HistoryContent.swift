import AmbitHistory
import AmbitStore
import AmbitSupport
import Foundation

/// A location history's distances over time, and its days or one day's stays and trips.
package struct HistoryContent: Sendable, Encodable {
    /// Some days, as in 2024-03-09, and the distance travelled in them.
    package struct Span: Hashable, Sendable, Encodable {
        package let first: String
        package let last: String
        package let metres: Double
        package var isChosen = false
        /// For a day of the list, where it was spent.
        package var places: [String] = []
    }

    /// A stay or a trip.
    package struct Entry: Hashable, Sendable, Encodable {
        /// Seconds since 1970, and the local clock's seconds east of UTC at each.
        package let (start, end): (Double, Double)
        package let (startOffset, endOffset): (Int, Int)
        package let coordinate: Coordinate
        /// A stay has its number in the day and perhaps a name, and a trip has its lengths.
        package var number: Int?
        package var name: String?
        package var metres: Double?
        package var gapMetres: Double?
    }

    /// Where a device last was.
    package struct Latest: Hashable, Sendable, Encodable {
        package let id: RecordID
        package let device: String?
        package let coordinate: Coordinate
        package let seconds: Double
        package let utcOffset: Int?
    }

    private static let (mostListedDays, mostLatest) = (62, 5)

    /// The distance of the chosen days, and how many of them have data.
    package let metres: Double
    package let dayCount: Int
    package private(set) var bars: [Span] = []
    /// The day, if only one is chosen, and the nearest ones on either side that have anything.
    package private(set) var day: String?
    package private(set) var previousDay: String?
    package private(set) var nextDay: String?
    package private(set) var entries: [Entry] = []
    /// If several days are chosen, the most recent of them, the latest first.
    package private(set) var days: [Span] = []
    package let latest: [Latest]
    /// How many fixes the marked part of the segment has.
    package let markedFixes: Int?

    init(of resolved: ResolvedState, markedFixes: Int?) throws {
        let (known, (first, last)) = (try resolved.distances(), resolved.chosenDays)
        let chosen = known.filter { $0.day >= first ?? $0.day && $0.day <= last ?? $0.day }
        (metres, dayCount) = (chosen.reduce(0) { $0 + $1.metres }, chosen.count)
        latest = try resolved.cache.value(for: ["latest"] + resolved.historyLayers, in: resolved.snapshot) {
            try resolved.snapshot.latestFixes(layers: resolved.historyLayers).prefix(Self.mostLatest).compactMap {
                try Latest($0, in: resolved)
            }
        }
        self.markedFixes = markedFixes

        if let single = first, single == last {
            (day, previousDay, nextDay) = (
                single.description, known.last { $0.day < single }?.day.description,
                known.first { $0.day > single }?.day.description
            )
            entries = try resolved.timeline(from: single, through: single).days.flatMap(Self.entries)
            bars = Self.bars(of: known, from: single.startOfMonth, through: single.endOfMonth, choosing: single)
        } else if let start = chosen.first?.day, let end = chosen.last?.day {
            bars = Self.bars(of: chosen, from: min(start, end.advanced(by: -6)), through: end, choosing: nil)
            days = try resolved.timeline(from: chosen[max(0, chosen.count - Self.mostListedDays)].day, through: end)
                .days
                .reversed().map { day in
                    Span(
                        first: day.date.description, last: day.date.description, metres: day.distance,
                        places: day.stays.compactMap(\.name).uniqued())
                }
            if chosen.count == 1, first == nil, last == nil {
                (day, entries, days) = (
                    start.description, try resolved.timeline(from: start, through: start).days.flatMap(Self.entries), []
                )
            }
        }
    }

    /// A bar is a day, a week, a month or a year: the finest that leaves each wide enough to press.
    private static func bars(
        of known: [(day: CalendarDay, metres: Double)], from first: CalendarDay, through last: CalendarDay,
        choosing chosen: CalendarDay?
    ) -> [Span] {
        let length = last.number - first.number
        var (bars, start, next) = ([Span](), first, known.firstIndex { $0.day >= first } ?? known.count)
        while start <= last {
            let natural =
                length <= 92
                ? start : length <= 550 ? start.advanced(by: 6) : length <= 5500 ? start.endOfMonth : start.endOfYear
            let end = min(last, natural)
            var metres = 0.0
            while next < known.count, known[next].day <= end {
                (metres, next) = (metres + known[next].metres, next + 1)
            }
            bars.append(
                Span(first: start.description, last: end.description, metres: metres, isChosen: start == chosen))
            start = CalendarDay(number: end.number + 1)
        }
        return bars
    }

    private static func entries(of day: LocationTimeline.Day) -> [Entry] {
        func entry(_ start: LocationTimeline.Moment, _ end: LocationTimeline.Moment, at place: Coordinate) -> Entry {
            Entry(
                start: start.date.timeIntervalSince1970, end: end.date.timeIntervalSince1970,
                startOffset: start.utcOffset, endOffset: end.utcOffset, coordinate: place)
        }
        let stays = day.stays.enumerated().map { index, stay in
            var entry = entry(stay.start, stay.end, at: stay.coordinate)
            (entry.number, entry.name) = (index + 1, stay.name)
            return entry
        }
        let trips = day.trips.map { trip in
            var entry = entry(trip.start, trip.end, at: trip.destination)
            (entry.metres, entry.gapMetres) = (trip.distance, trip.gapDistance)
            return entry
        }
        return (trips + stays).sorted { $0.start < $1.start }
    }
}

extension HistoryContent.Latest {
    fileprivate init?(_ fix: Record, in resolved: ResolvedState) throws {
        guard let place = fix.coordinate, let time = fix.time, let layer = resolved.layer(of: fix.id) else {
            return nil
        }
        self.init(
            id: fix.id, device: fix.fields["device"]?.string, coordinate: place, seconds: time.timeIntervalSince1970,
            utcOffset: try TimeOffsets(of: fix, in: layer, resolved.snapshot).offset(of: layer.timeField))
    }
}

extension CalendarDay {
    fileprivate var startOfMonth: CalendarDay { CalendarDay(description.prefix(8) + "01") ?? self }
    fileprivate var endOfMonth: CalendarDay { max(self, startOfMonth.advanced(by: 31).startOfMonth.advanced(by: -1)) }
    fileprivate var endOfYear: CalendarDay { CalendarDay(description.prefix(5) + "12-31") ?? self }
}
