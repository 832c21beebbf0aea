import AmbitHistory
import AmbitStore
import AmbitSupport
import Foundation

/// A location history's distances over time, and its days, one day's stays and trips, its places or its review.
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
        /// The id of a stay's place.
        package var place: String?
        package var parts: [Part] = []
    }

    /// A part of a trip that was made by one mode.
    package struct Part: Hashable, Sendable, Encodable {
        package let mode: TravelMode
        package let colour: Int
        package let (start, end): (Double, Double)
        package let metres: Double
    }

    /// Where a device last was.
    package struct Latest: Hashable, Sendable, Encodable {
        package let id: RecordID
        package let device: String?
        package let coordinate: Coordinate
        package let seconds: Double
        package let utcOffset: Int?
    }

    /// A mode's part of the chosen days.
    package struct ModeTotal: Hashable, Sendable, Encodable {
        package let mode: TravelMode
        package let colour: Int
        package let metres: Double
    }

    private static let (mostListedDays, mostLatest, mostMatches) = (62, 5, 8)

    /// The distance of the chosen days that came into view, and how many they are.
    package private(set) var metres = 0.0
    package private(set) var dayCount = 0
    /// How many more of the chosen days were spent wholly out of view.
    package private(set) var daysElsewhere = 0
    /// Those that were used, or are chosen.
    package private(set) var modes: [ModeTotal] = []
    package private(set) var bars: [Span] = []
    /// The day, if only one is chosen, and the nearest ones on either side that have anything.
    package private(set) var day: String?
    package private(set) var previousDay: String?
    package private(set) var nextDay: String?
    package private(set) var entries: [Entry] = []
    /// For one day, the places that a stay can be added at, or the picked one be given to.
    package private(set) var choices: [PlaceRow] = []
    /// If several days are chosen, the most recent of them, the latest first.
    package private(set) var days: [Span] = []
    /// What takes the place of the days. There is at most one of these.
    package private(set) var visits: VisitsContent?
    package private(set) var places: PlacesContent?
    package private(set) var review: ReviewContent?
    /// The places that the search finds.
    package let matches: [PlaceRow]
    /// The names to choose from, and the one whose history this is.
    package let people: [String]
    package let person: String?
    package let drawing: HistoryDrawing
    package let latest: [Latest]
    /// How many fixes the marked part of the segment has.
    package let markedFixes: Int?

    init(of resolved: ResolvedState, markedFixes: Int?) throws {
        latest = try resolved.cache.value(for: ["latest"] + resolved.historyLayers, in: resolved.snapshot) {
            try resolved.snapshot.latestFixes(layers: resolved.historyLayers).prefix(Self.mostLatest).compactMap {
                try Latest($0, in: resolved)
            }
        }
        (self.markedFixes, drawing) = (markedFixes, try HistoryDrawing(of: resolved))
        (people, person) = try (resolved.people().map(\.name), resolved.person()?.name)
        matches = try resolved.matchingPlaces().prefix(Self.mostMatches).map(PlaceRow.init)
        visits = try resolved.state.history.focus.flatMap { try VisitsContent(of: $0, in: resolved) }

        let (tab, all) = (
            visits == nil ? resolved.state.history.tab : nil, try resolved.distances(resolved.wholeHistory())
        )
        var query = try resolved.chosenHistory()
        if all.count == 1, query.from == nil, query.to == nil {
            (query.from, query.to) = (all[0].day, all[0].day.advanced(by: 1))
        }
        if let single = query.from, query.to == single.advanced(by: 1) {
            try show(single, of: query, in: resolved, listsIt: tab == .days)
        } else {
            let anywhere = try resolved.distances(query)
            // A review is of all its days, and a drawn area takes the place of the view.
            if tab != .review, query.region == nil { query.bounds = resolved.state.camera?.bounds }
            try show(daysOf: query, in: resolved, listsThem: tab == .days)
            daysElsewhere = anywhere.count - dayCount
        }
        let chosen = resolved.state.history.modes
        query.modes = nil
        let totals = try resolved.distances(query)
        modes = TravelMode.allCases.map { mode in
            ModeTotal(mode: mode, colour: mode.colour, metres: totals.reduce(0) { $0 + ($1.metres[mode] ?? 0) })
        }.filter { $0.metres > 0 || chosen.contains($0.mode) }
        if tab == .places { places = try PlacesContent(of: resolved) }
        guard tab == .review else { return }
        let used = modes.map(\.mode)
        review = try resolved.cache.value(
            for: [used, resolved.chosenHistory()] as [AnyHashable], in: resolved.snapshot
        ) {
            try ReviewContent(of: resolved, modes: used, knownDays: all.map(\.day))
        }
    }

    /// The map goes to a day that is chosen, so the view plays no part in what leads on from it.
    private mutating func show(_ single: CalendarDay, of query: HistoryQuery, in resolved: ResolvedState, listsIt: Bool)
        throws
    {
        var anyDay = query
        (anyDay.from, anyDay.to) = (nil, nil)
        let known = try resolved.distances(anyDay)
        let own = known.first { $0.day == single }
        (day, metres, dayCount) = (single.description, own?.metres.total ?? 0, own == nil ? 0 : 1)
        previousDay = known.last { $0.day < single }?.day.description
        nextDay = known.first { $0.day > single }?.day.description
        bars = Self.bars(of: known, from: single.startOfMonth, through: single.endOfMonth, choosing: single)
        guard listsIt else { return }
        entries = try resolved.history(query).timeline().days.flatMap(Self.entries)
        let picked = entries.first { $0.number != nil && $0.start == resolved.state.segment?.start }
        if let point = picked?.coordinate ?? resolved.state.camera?.center {
            choices = try PlaceRow.choices(near: point, in: resolved)
        }
    }

    private mutating func show(daysOf query: HistoryQuery, in resolved: ResolvedState, listsThem: Bool) throws {
        let chosen = try resolved.distances(query)
        (metres, dayCount) = (chosen.reduce(0) { $0 + $1.metres.total }, chosen.count)
        guard let start = chosen.first?.day, let end = chosen.last?.day else { return }
        bars = Self.bars(of: chosen, from: min(start, end.advanced(by: -6)), through: end, choosing: nil)
        guard listsThem else { return }
        var recent = query
        recent.from = chosen[max(0, chosen.count - Self.mostListedDays)].day
        days = try resolved.history(recent).timeline().days.reversed().map { day in
            Span(
                first: day.date.description, last: day.date.description, metres: day.distance,
                places: day.stays.compactMap(\.name).uniqued())
        }
    }

    /// A bar is a day, a week, a month or a year: the finest that leaves each wide enough to press.
    private static func bars(
        of known: [History.DayDistances], from first: CalendarDay, through last: CalendarDay,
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
                (metres, next) = (metres + known[next].metres.total, next + 1)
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
            (entry.number, entry.name, entry.place) = (index + 1, stay.name, stay.place)
            return entry
        }
        let trips = day.trips.map { trip in
            var entry = entry(trip.start, trip.end, at: trip.destination)
            (entry.metres, entry.gapMetres) = (trip.distance, trip.gapDistance)
            entry.parts = trip.segments.map {
                Part(
                    mode: $0.mode, colour: $0.mode.colour, start: $0.start.date.timeIntervalSince1970,
                    end: $0.end.date.timeIntervalSince1970, metres: $0.distance)
            }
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
