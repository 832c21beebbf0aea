import AmbitStore
import AmbitSupport
import Foundation

extension History {
    package typealias DayDistances = (day: CalendarDay, metres: [TravelMode: Double])

    /// The query's days, in order, each with its metres by mode.
    package func distances() throws -> [DayDistances] {
        let (chosen, episodes) = (try chosenDays(), episodes)
        var (positions, totals) = (IntegerTable(), [(day: Int, metres: SIMD8<Double>)]())
        for episode in episodes[period.indices(in: episodes)] where hasChosenMode(episode) {
            for day in period.days(of: episode) {
                let known = positions.insert(totals.count, for: UInt64(truncatingIfNeeded: day))
                if known == nil { totals.append((day, .zero)) }
                totals[known ?? totals.count - 1].metres[episode.mode.number] += episode.metres
            }
        }
        return totals.filter { chosen?.contains($0.day) != false }.sorted { $0.day < $1.day }.map { day, metres in
            var byMode: [TravelMode: Double] = [:]
            for mode in TravelMode.allCases where metres[mode.number] > 0 { byMode[mode] = metres[mode.number] }
            return (CalendarDay(number: day), byMode)
        }
    }

    package func timeline() throws -> LocationTimeline {
        let (chosen, episodes) = (try chosenDays(), episodes)
        var (places, clock, trip) = (try placeDescriber(), UTCOffsetResolver(), 0)
        var found: [Int: (stays: [LocationTimeline.Stay], trips: [TripBuilder])] = [:]
        for index in period.indices(in: episodes) {
            let episode = episodes[index]
            if episodes.startsTrip(at: index) || !hasChosenMode(episode) { trip += 1 }
            for day in period.days(of: episode) where hasChosenMode(episode) && chosen?.contains(day) != false {
                if episode.kind == .stay {
                    let place = places.index.place(ofStay: index)
                    found[day, default: ([], [])].stays.append(
                        LocationTimeline.Stay(
                            start: episode.startMoment, end: episode.endMoment,
                            coordinate: episode.start.point.coordinate,
                            name: try places.name(of: place, on: episode.startDay), place: places.index.places[place].id
                        ))
                } else {
                    found[day, default: ([], [])].trips.add(episode, ofTrip: trip)
                }
            }
        }
        let days = found.sorted { $0.key < $1.key }.map { number, entry in
            let day = CalendarDay(number: number)
            return LocationTimeline.Day(
                date: day, period: times(from: day, through: day, by: &clock), stays: entry.stays,
                trips: entry.trips.map(\.trip))
        }
        return LocationTimeline(days: days, person: person)
    }

    /// From one day's local midnight to the end of another, and back to the start of a gap that ends on the first.
    package func times(from first: CalendarDay, through last: CalendarDay) -> Range<Date> {
        var clock = UTCOffsetResolver()
        return times(from: first, through: last, by: &clock)
    }

    private func times(from first: CalendarDay, through last: CalendarDay, by clock: inout UTCOffsetResolver) -> Range<
        Date
    > {
        var (start, end) = (midnight(before: first, by: &clock), midnight(before: last.advanced(by: 1), by: &clock))
        if let gap = episodes[episodes.firstIndex(endingFrom: start)...].first, gap.kind == .gap, gap.end.time < end {
            start = min(start, gap.start.time)
        }
        end = max(start, end)
        return Date(timeIntervalSince1970: start)..<Date(timeIntervalSince1970: end)
    }

    private func midnight(before day: CalendarDay, by clock: inout UTCOffsetResolver) -> Double {
        let episodes = episodes
        guard !episodes.isEmpty else { return day.clockAtStart }
        // The clock is that of the first episode that reaches the day, since a gap before it may cross any number of zones.
        let first = episodes.firstIndex(endingFrom: day.clockAtStart - Period.widestOffset)
        let near = first..<episodes.firstIndex(endingFrom: day.clockAtStart + Period.widestOffset)
        let index = near.partitionPoint { episodes[$0].endDay >= day.number }
        var (sample, time) = (episodes[min(episodes.count - 1, index)].end, day.clockAtStart)
        // The offset depends on when midnight was, which depends on the offset.
        for _ in 0..<2 {
            sample.time = time
            time = day.clockAtStart - Double(clock.offset(at: sample))
        }
        // Whatever happened on an earlier day stays before it.
        for episode in episodes[max(0, index - 1)...].prefix(2) {
            if episode.start.time >= time, episode.startDay < day.number { time = episode.start.time + 0.001 }
            if episode.end.time >= time, episode.endDay < day.number { time = episode.end.time + 0.001 }
        }
        return time
    }
}

/// A trip's legs on one day, taken together.
private struct TripBuilder {
    let number: Int
    let origin: EarthPoint
    var destination: EarthPoint
    var gapMetres = 0.0
    var segments: [LocationTimeline.Segment] = []

    mutating func add(_ leg: Episode) {
        (destination, gapMetres) = (leg.end.point, gapMetres + (leg.kind == .gap ? leg.metres : 0))
        if segments.last?.mode != leg.mode {
            segments.append(.init(mode: leg.mode, start: leg.startMoment, end: leg.endMoment, distance: 0))
        }
        segments[segments.count - 1].end = leg.endMoment
        segments[segments.count - 1].distance += leg.metres
    }

    var trip: LocationTimeline.Trip {
        LocationTimeline.Trip(
            start: segments[0].start, end: segments[segments.count - 1].end, origin: origin.coordinate,
            destination: destination.coordinate, distance: segments.reduce(0) { $0 + $1.distance },
            gapDistance: gapMetres,
            segments: segments)
    }
}

extension [TripBuilder] {
    fileprivate mutating func add(_ leg: Episode, ofTrip number: Int) {
        if last?.number != number {
            append(TripBuilder(number: number, origin: leg.start.point, destination: leg.end.point))
        }
        self[count - 1].add(leg)
    }
}
