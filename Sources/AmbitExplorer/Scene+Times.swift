import AmbitHistory
import AmbitStore
import Foundation

/// The clocks on which a record's times are shown: the one that each was written on, and for a history the local one.
struct RecordClocks {
    private let written: [String: Int]
    /// The offset of a time that was written in UTC. Nil leaves it to the user's zone.
    private let local: Int?
    private let isHistory: Bool

    init(of record: Record, in layer: Layer, _ snapshot: StoreSnapshot) throws {
        // A visit's end goes by the clock of its start.
        (written, isHistory) = (layer.holdsVisits ? [:] : try snapshot.writtenOffsets(of: record.id), layer.isHistory)
        guard isHistory, let time = record.time else {
            local = nil
            return
        }
        local =
            try snapshot.storedUTCOffset(of: record.id)
            ?? record.coordinate.map { Atlas.timeZone(at: $0).secondsFromGMT(for: time) }
    }

    /// Seconds east of UTC, or nil for the user's zone.
    func offset(of field: Layer.Field?) -> Int? { field.flatMap { written[$0.column] } ?? local }

    func isBareDay(_ date: Date, of field: Layer.Field?) -> Bool {
        !isHistory && date.isBareDay && offset(of: field) ?? 0 == 0
    }
}

extension Scene {
    /// One of a record's values, for a view to spell.
    func shown(_ value: FieldValue, of field: Layer.Field?, in record: Record, isLabel: Bool = false) throws
        -> ShownValue?
    {
        guard case .time(let date) = value, let layer = layer(of: record.id) else {
            return ShownValue(value, isLabel: isLabel)
        }
        let clocks = try RecordClocks(of: record, in: layer, snapshot)
        return .time(
            seconds: date.timeIntervalSince1970, isBareDay: clocks.isBareDay(date, of: field),
            utcOffset: clocks.offset(of: field))
    }

    /// Limits a query to the chosen days. For a history they are those of its timeline, and otherwise the days that its
    /// records are shown with.
    func limitedToDays(_ query: Query<Record>) throws -> Query<Record> {
        guard state.filters.hasDays else { return query }
        let (first, end) = (chosenDays.first, chosenDays.last?.advanced(by: 1))
        let key: [String?] = ["days", state.timeZone, first?.description, end?.description] + visibleLayers.map(\.name)
        let ranges = try memo.answer(to: key, in: snapshot) { () -> [Int: [ClosedRange<Double>]] in
            var ranges = try snapshot.limiting(
                Query(layers: visibleLayers.map(\.name)), from: first.map { .day($0) }, to: end.map { .day($0) }
            ).timeRanges
            for layer in visibleLayers where ranges[layer.number] == nil {
                let (low, high) = try span(from: first, before: end, on: layer.timeField, of: layer)
                ranges[layer.number] = low <= high ? [low...high] : []
            }
            return ranges
        }
        var query = query
        (query.from, query.to) = (
            first.map { TimelineLimit.day($0).dateInUTC }, end.map { TimelineLimit.day($0).dateInUTC }
        )
        query.timeRanges = ranges
        return query
    }

    /// The first and the last instant of some days, in seconds since 1970.
    func span(from first: CalendarDay?, before end: CalendarDay?, on field: Layer.Field?, of layer: Layer) throws -> (
        low: Double, high: Double
    ) {
        func start(of day: CalendarDay) throws -> Double {
            let clock = Double(day.number) * 86_400
            // Which record is nearest to midnight depends on when that is.
            let guess = clock - Double(try offset(near: clock, on: field, of: layer))
            return clock - Double(try offset(near: guess, on: field, of: layer))
        }
        return (try first.map(start) ?? -.infinity, try end.map(start)?.nextDown ?? .infinity)
    }

    /// The first and the last day of a layer that is no history.
    func days(of layer: Layer) throws -> [CalendarDay] {
        try (layer.period.map { [$0.lowerBound, $0.upperBound] } ?? []).map { date in
            let offset = try offset(near: date.timeIntervalSince1970, on: layer.timeField, of: layer)
            return CalendarDay(date.addingTimeInterval(Double(offset)), in: .gmt)
        }
    }

    /// The offset that the record nearest in time is shown with.
    private func offset(near time: Double, on field: Layer.Field?, of layer: Layer) throws -> Int {
        let users = state.zone.secondsFromGMT(for: Date(timeIntervalSince1970: time))
        guard let field else { return users }
        return try memo.answer(to: ["offset", layer.name, field.name, time.spelled], in: snapshot) { () -> [Int] in
            let neighbours = try [true, false].flatMap { isEarlier in
                var query = Query(layers: [layer.name])
                query.filter = .facet(
                    field, from: isEarlier ? time - 86_400 : time, to: isEarlier ? time : time + 86_400)
                (query.sort, query.limit) = (Sort(FieldName(field.name), descending: isEarlier), 1)
                return try plan.rows(query).compactMap { row in
                    row.value(of: field).date.map { (record: row, date: $0) }
                }
            }
            guard
                let (record, date) = neighbours.min(by: {
                    abs($0.date.timeIntervalSince1970 - time) < abs($1.date.timeIntervalSince1970 - time)
                })
            else { return [] }
            let clocks = try RecordClocks(of: record, in: layer, snapshot)
            return clocks.isBareDay(date, of: field) ? [0] : clocks.offset(of: field).map { [$0] } ?? []
        }.first ?? users
    }
}
