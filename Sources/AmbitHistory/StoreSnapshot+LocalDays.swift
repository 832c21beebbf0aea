import AmbitStore
import AmbitTracks
import Foundation

extension StoreSnapshot {
    /// Limits a query to the times from `start` up to, but not including, `end`.
    ///
    /// For tracks and their visits a day is the local one, as in a timeline. For other layers it is a day of UTC.
    /// The bare dates in the filter become the tracks' local days too.
    package func limiting<Row>(_ query: Query<Row>, from start: TimelineLimit?, to end: TimelineLimit?) throws
        -> Query<Row>
    {
        var query = query
        (query.from, query.to, query.timeRanges) = (start?.dateInUTC, end?.dateInUTC, [:])
        let (hasDay, midnights) = (start?.isDay == true || end?.isDay == true, query.filter?.midnights ?? [])
        guard hasDay || !midnights.isEmpty else { return query }
        let named = query.layers?.map { $0.lowercased() }
        for layer in try layers() where layer.kind == .track || layer.holdsVisits {
            guard named?.contains(layer.name.lowercased()) != false else { continue }
            for midnight in midnights {
                query.localMidnights[layer.number, default: [:]][midnight] =
                    try split(layer, at: .day(CalendarDay(atClock: midnight))).before
            }
            guard hasDay else { continue }
            let always = [-Double.infinity..<Double.infinity]
            let later = try start.map { try split(layer, at: $0).after } ?? always
            let earlier = try end.map { try split(layer, at: $0).before } ?? always
            query.timeRanges[layer.number] = later.flatMap { range in earlier.map(range.clamped) }
                .filter { !$0.isEmpty }.map { $0.lowerBound...$0.upperBound.nextDown }
        }
        return query
    }

    /// The times that are before a limit, and those that are not, in order.
    ///
    /// One instant would not do: after a flight to the west, a day that had ended goes on again.
    private func split(_ layer: Layer, at limit: TimelineLimit) throws -> (
        before: [Range<Double>], after: [Range<Double>]
    ) {
        let utc = Timestamp(limit.dateInUTC).seconds
        let changes = try limit.isDay ? clockChanges(of: layer, around: utc) : [(time: -.infinity, offset: 0)]
        var (before, after) = ([Range<Double>](), [Range<Double>]())
        for (change, end) in zip(changes, changes.dropFirst().map(\.time) + [.infinity]) {
            let midnight = max(change.time, min(end, utc - Double(change.offset)))
            before.append(change.time..<midnight)
            after.append(midnight..<end)
        }
        return (before.filter { !$0.isEmpty }, after.filter { !$0.isEmpty })
    }

    /// When the layer's clock takes each offset, within a day of `time`. The first has held for ever.
    private func clockChanges(of layer: Layer, around time: Double) throws -> [(time: Double, offset: Int)] {
        let window = time - Itinerary.widestOffset...time + Itinerary.widestOffset
        var marks: [Mark]
        if layer.kind == .track {
            marks = try motionSpans(of: [layer.name], around: window).joined().flatMap { [$0.opening, $0.closing] }
                .filter { window.contains($0.time) }
            // Flagged fixes are in no motion span.
            if marks.isEmpty { marks = try self.marks(of: layer, in: window) }
        } else {
            marks = try self.marks(of: layer, in: window)
        }
        var (clock, previous) = (LocalClock(), -Double.infinity)
        var changes: [(time: Double, offset: Int)] = []
        for mark in marks.sorted(by: { ($0.time, $0.offset) < ($1.time, $1.offset) }) {
            let offset = clock.offset(at: mark)
            if offset != changes.last?.offset { changes.append(((previous + mark.time) / 2, offset)) }
            previous = mark.time
        }
        return changes.isEmpty ? [(-.infinity, 0)] : changes
    }

    /// The first records of a period.
    private func marks(of layer: Layer, in period: ClosedRange<Double>) throws -> [Mark] {
        var query = Query(layers: [layer.name])
        query.timeRanges[layer.number] = [period]
        query.limit = 1000
        return try Plan(in: self).rows(query).compactMap { record in
            guard let time = record.time, let place = record.coordinate else { return nil }
            return Mark(time: time.timeIntervalSince1970, point: EarthPoint(place), offset: try offset(of: record.id))
        }
    }

    /// A record's own offset, as a ``Mark`` or a motion span holds one.
    func offset(of id: RecordID) throws -> Int32 {
        try storedUTCOffset(of: id).map(Int32.init) ?? FixQuality.unknownOffset
    }
}

extension TimelineLimit {
    /// The instant, or the day's first in UTC.
    package var dateInUTC: Date {
        switch self {
        case .day(let day): Date(timeIntervalSince1970: day.clockAtStart)
        case .instant(let date): date
        }
    }

    fileprivate var isDay: Bool { if case .day = self { true } else { false } }
}
