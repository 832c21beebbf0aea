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
    /// A single instant cannot split them: after a flight to the west, a local day that had ended resumes.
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

    /// The times within a day of `time` at which the layer's UTC offset changes. The first entry starts at minus
    /// infinity.
    private func clockChanges(of layer: Layer, around time: Double) throws -> [(time: Double, offset: Int)] {
        let window = time - Period.widestOffset...time + Period.widestOffset
        var samples: [TimedPoint]
        if layer.kind == .track {
            samples = try motionSpans(of: [layer.name], around: window).joined().flatMap {
                [$0.startPoint, $0.endPoint]
            }
            .filter { window.contains($0.time) }
            // Motion spans leave out flagged fixes, so read the records if there is nothing else.
            if samples.isEmpty { samples = try self.samples(of: layer, in: window) }
        } else {
            samples = try self.samples(of: layer, in: window)
        }
        var (clock, previous) = (UTCOffsetResolver(), -Double.infinity)
        var changes: [(time: Double, offset: Int)] = []
        for sample in samples.sorted(by: { ($0.time, $0.offset) < ($1.time, $1.offset) }) {
            let offset = clock.offset(at: sample)
            if offset != changes.last?.offset { changes.append(((previous + sample.time) / 2, offset)) }
            previous = sample.time
        }
        return changes.isEmpty ? [(-.infinity, 0)] : changes
    }

    /// The times, places and offsets of the first 1,000 records in a period.
    private func samples(of layer: Layer, in period: ClosedRange<Double>) throws -> [TimedPoint] {
        var query = Query(layers: [layer.name])
        query.timeRanges[layer.number] = [period]
        query.limit = 1000
        return try Plan(in: self).rows(query).compactMap { record in
            guard let time = record.time, let place = record.coordinate else { return nil }
            let offset = try storedUTCOffset(of: record.id).map(Int32.init) ?? FixQuality.unknownOffset
            return TimedPoint(time: time.timeIntervalSince1970, point: EarthPoint(place), offset: offset)
        }
    }
}
