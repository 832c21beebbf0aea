import AmbitStore
import AmbitSupport
import AmbitTracks
import Foundation

/// The stays and legs of a history, in order.
package struct Itinerary: Sendable {
    /// No clock is further from UTC.
    static let widestOffset = 86_400.0

    private let episodes: [Episode]

    /// Builds an itinerary over just enough time that the period comes out as it would from the whole history.
    static func covering(
        from start: TimelineLimit?, to end: TimelineLimit?, in snapshot: StoreSnapshot, layers: [String]?
    )
        throws -> Itinerary
    {
        let first = limits(start, margin: -widestOffset)?.time ?? -.infinity
        let last = max(first, limits(end, margin: widestOffset)?.time ?? .infinity)
        // No rule looks further than a week, but a stay may go on for any time.
        let reach = 8 * 86_400.0
        var margin = 2 * reach
        while true {
            let itinerary = try Itinerary(in: snapshot, layers: layers, around: first - margin...last + margin)
            let isCutShort = itinerary.episodes.contains {
                $0.kind == .stay && $0.end.time > first - reach && $0.start.time < last + reach
                    && ($0.start.time < first - margin + 3600 || $0.end.time > last + margin - 3600)
            }
            guard isCutShort else { return itinerary }
            margin *= 4
        }
    }

    package init(
        in snapshot: StoreSnapshot, layers names: [String]?,
        around period: ClosedRange<Double> = -.infinity ... .infinity
    ) throws {
        let layers = try snapshot.layers()
        let visits = layers.filter { layer in
            layer.holdsVisits
                && names?.contains { [$0.lowercased(), $0.lowercased() + "_visits"].contains(layer.name.lowercased()) }
                    != false
        }
        let lines =
            try snapshot.motionSpans(of: names ?? layers.map(\.name), around: period)
            + visits.map { try Self.visits(of: $0, in: snapshot, around: period) }
        var (episodes, clock) = (StayDetector.episodes(of: LineMerger.merge(lines)), UTCOffsetResolver())
        for index in episodes.indices where episodes[index].kind == .stay { clock.reconcile(&episodes[index]) }
        self.episodes = episodes
    }

    /// The days of which anything is known, in order, each with its distance in metres.
    package func distances() -> [(day: CalendarDay, metres: Double)] {
        var (clock, totals) = (UTCOffsetResolver(), [Int: Double]())
        for episode in episodes {
            for day in days(of: episode, by: &clock) { totals[day, default: 0] += episode.metres }
        }
        return totals.sorted { $0.key < $1.key }.map { (CalendarDay(number: $0), $1) }
    }

    package func timeline(from start: TimelineLimit?, to end: TimelineLimit?, in snapshot: StoreSnapshot) throws
        -> LocationTimeline
    {
        var (clock, names) = (UTCOffsetResolver(), try StayNamer(in: snapshot))
        let (earliest, firstDay) = Self.limits(start, margin: -Self.widestOffset) ?? (-.infinity, nil)
        let (latest, endDay) = Self.limits(end, margin: Self.widestOffset) ?? (.infinity, nil)
        var found: [Int: (stays: [LocationTimeline.Stay], trips: [Trip])] = [:]
        for episode in episodes[firstEpisode(endingFrom: earliest)...].prefix(while: { $0.start.time < latest }) {
            var within = episode
            if episode.kind == .stay {
                (within.start.time, within.end.time) = (
                    max(earliest, episode.start.time), min(latest, episode.end.time)
                )
            } else if episode.counted.time < earliest || episode.counted.time >= latest {
                continue
            }
            for day in days(of: within, by: &clock) where day >= firstDay ?? .min && day < endDay ?? .max {
                var entry = found.removeValue(forKey: day) ?? ([], [])
                if episode.kind == .stay {
                    entry.stays.append(
                        LocationTimeline.Stay(
                            start: clock.moment(episode.start), end: clock.moment(episode.end),
                            coordinate: episode.start.point.coordinate, name: try names.name(at: episode.start.point)))
                } else if entry.trips.last?.legs.trip == episode.trip {
                    entry.trips[entry.trips.count - 1].add(episode)
                } else {
                    entry.trips.append(Trip(episode))
                }
                found[day] = entry
            }
        }
        return LocationTimeline(
            days: found.sorted { $0.key < $1.key }.map { number, entry in
                let day = CalendarDay(number: number)
                return LocationTimeline.Day(
                    date: day, period: period(from: day, through: day, by: &clock), stays: entry.stays,
                    trips: entry.trips.map { $0.finished(by: &clock) })
            })
    }

    /// From one day's local midnight to the end of another, and back to the start of a gap that ends on the first.
    package func period(from first: CalendarDay, through last: CalendarDay) -> Range<Date> {
        var clock = UTCOffsetResolver()
        return period(from: first, through: last, by: &clock)
    }

    private func period(from first: CalendarDay, through last: CalendarDay, by clock: inout UTCOffsetResolver) -> Range<
        Date
    > {
        var (start, end) = (midnight(before: first, by: &clock), midnight(before: last.advanced(by: 1), by: &clock))
        if let gap = episodes[firstEpisode(endingFrom: start)...].first, gap.kind == .gap, gap.end.time < end {
            start = min(start, gap.start.time)
        }
        end = max(start, end)
        return Date(timeIntervalSince1970: start)..<Date(timeIntervalSince1970: end)
    }

    private func midnight(before day: CalendarDay, by clock: inout UTCOffsetResolver) -> Double {
        guard !episodes.isEmpty else { return day.clockAtStart }
        // The clock is that of the first episode that reaches the day, since a gap before it may cross any number of zones.
        let first = firstEpisode(endingFrom: day.clockAtStart - Self.widestOffset)
        let near = first..<firstEpisode(endingFrom: day.clockAtStart + Self.widestOffset)
        let index = near.partitionPoint { clock.day(of: episodes[$0].end) >= day }
        var (sample, time) = (episodes[min(episodes.count - 1, index)].end, day.clockAtStart)
        // The offset depends on when midnight was, which depends on the offset.
        for _ in 0..<2 {
            sample.time = time
            time = day.clockAtStart - Double(clock.offset(at: sample))
        }
        // Whatever happened on an earlier day stays before it.
        let samples = episodes[max(0, index - 1)...].prefix(2).flatMap { [$0.start, $0.end] }
        return samples.reduce(time) { $1.time >= $0 && clock.day(of: $1) < day ? $1.time + 0.001 : $0 }
    }

    private func firstEpisode(endingFrom time: Double) -> Int {
        episodes.indices.partitionPoint { episodes[$0].end.time >= time }
    }

    private func days(of episode: Episode, by clock: inout UTCOffsetResolver) -> ClosedRange<Int> {
        let first = clock.day(of: episode.counted).number
        guard episode.kind == .stay else { return first...first }
        // A stay that ends on the stroke of midnight has nothing of the next day.
        var end = episode.end
        end.time -= 0.001
        return first...max(first, clock.day(of: end).number)
    }

    private static func limits(_ limit: TimelineLimit?, margin: Double) -> (time: Double, day: Int?)? {
        switch limit {
        case .day(let day): (day.clockAtStart + margin, day.number)
        case .instant(let date): (date.timeIntervalSince1970, nil)
        case nil: nil
        }
    }

    /// The visits that a phone has recognised, as a line of still spans.
    private static func visits(of layer: Layer, in snapshot: StoreSnapshot, around period: ClosedRange<Double>) throws
        -> [MotionSpan]
    {
        let places = try Plan(in: snapshot).dots(Query(layers: [layer.name]), with: ["time", "end_time"])
        let visits = try places.compactMap { place -> MotionSpan? in
            guard case .time(let start) = place.values[0], case .time(let end) = place.values[1],
                start < end, end.timeIntervalSince(start) < 366 * 86_400
            else { return nil }
            var visit = MotionSpan(
                from: start.timeIntervalSince1970, to: end.timeIntervalSince1970, at: EarthPoint(place.coordinate),
                isStill: true)
            // Each offset costs a lookup in the table, so it is read only for visits within the period.
            if period.overlaps(visit.start...visit.end) {
                visit.startOffset = try snapshot.offset(of: place.id)
                visit.endOffset = visit.startOffset
            }
            return visit
        }
        return visits.sorted { ($0.start, $1.end) < ($1.start, $0.end) }
    }
}

/// A trip's legs on one day, taken together.
private struct Trip {
    var legs: Episode
    var gapMetres: Double

    init(_ leg: Episode) { (legs, gapMetres) = (leg, leg.kind == .gap ? leg.metres : 0) }

    mutating func add(_ leg: Episode) {
        (legs.end, legs.metres) = (leg.end, legs.metres + leg.metres)
        gapMetres += leg.kind == .gap ? leg.metres : 0
    }

    func finished(by clock: inout UTCOffsetResolver) -> LocationTimeline.Trip {
        LocationTimeline.Trip(
            start: clock.moment(legs.start), end: clock.moment(legs.end), origin: legs.start.point.coordinate,
            destination: legs.end.point.coordinate, distance: legs.metres, gapDistance: gapMetres)
    }
}

extension Layer {
    /// Whether it has the visits that an import of location history makes.
    package var holdsVisits: Bool {
        kind == .places && fields.contains { $0.name == "end_time" && $0.type == .time }
            && (name.hasSuffix("_visits") || keyFields == ["time", "level"])
    }
}
