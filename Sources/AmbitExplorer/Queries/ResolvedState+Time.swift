import AmbitHistory
import AmbitStore
import Foundation

/// The UTC offsets with which a record's times are shown: the one that each was written with, or in a location history
/// that of the record's position.
struct TimeOffsets {
    private let written: [String: Int]
    /// The offset for times that were written in UTC. Nil means the user's time zone.
    private let local: Int?
    private let isHistory: Bool

    init(of record: Record, in layer: Layer, _ snapshot: StoreSnapshot) throws {
        // A visit's end is shown with the offset of its start.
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

extension ResolvedState {
    /// One of a record's values, for a view to format.
    func shown(_ value: FieldValue, of field: Layer.Field?, in record: Record, isLabel: Bool = false) throws
        -> ShownValue?
    {
        guard case .time(let date) = value, let layer = layer(of: record.id) else {
            return ShownValue(value, isLabel: isLabel)
        }
        let offsets = try TimeOffsets(of: record, in: layer, snapshot)
        return .time(
            seconds: date.timeIntervalSince1970, isBareDay: offsets.isBareDay(date, of: field),
            utcOffset: offsets.offset(of: field))
    }

    /// Limits a query to the chosen days. For a history they are those of its timeline, and otherwise the days that its
    /// records are shown with.
    func limitedToDays(_ query: Query<Record>) throws -> Query<Record> {
        guard state.filters.hasDays else { return query }
        let (first, end) = (chosenDays.first, chosenDays.last?.advanced(by: 1))
        let key: [String?] = ["days", state.timeZone, first?.description, end?.description] + visibleLayers.map(\.name)
        let ranges = try cache.value(for: key, in: snapshot) { () -> [Int: [ClosedRange<Double>]] in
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
            // The offset is that of the record nearest to midnight, which itself depends on the offset. So a first
            // guess is refined once.
            let guess = clock - Double(try offset(near: clock, on: field, of: layer))
            return clock - Double(try offset(near: guess, on: field, of: layer))
        }
        return (try first.map(start) ?? -.infinity, try end.map(start)?.nextDown ?? .infinity)
    }

    /// The first and the last day of a layer that is not a location history.
    func days(of layer: Layer) throws -> [CalendarDay] {
        try (layer.period.map { [$0.lowerBound, $0.upperBound] } ?? []).map { date in
            let offset = try offset(near: date.timeIntervalSince1970, on: layer.timeField, of: layer)
            return CalendarDay(date.addingTimeInterval(Double(offset)), in: .gmt)
        }
    }

    /// The zone in which a field's times are binned and their limits shown: that of its latest time.
    func zone(of field: Layer.Field, in layer: Layer) throws -> TimeZone {
        let offset = try cache.value(for: ["zone", layer.name, field.name], in: snapshot) { () -> [Int] in
            var query = Query(layers: [layer.name])
            (query.sort, query.limit) = (Sort(FieldName(field.name), descending: true), 1)
            guard let record = try Plan(in: snapshot).rows(query).first, let date = record.value(of: field).date else {
                return []
            }
            let offsets = try TimeOffsets(of: record, in: layer, snapshot)
            return offsets.isBareDay(date, of: field) ? [0] : offsets.offset(of: field).map { [$0] } ?? []
        }
        return offset.first.flatMap(TimeZone.init(secondsFromGMT:)) ?? state.zone
    }

    /// The end of a range on a field of numbers or times. A midnight is shown as its day.
    func shown(limit: Double?, on field: Layer.Field, in layer: Layer) throws -> ShownValue? {
        guard let limit, field.type == .time, Timestamp.range.contains(limit) else {
            return limit.map { .number(value: $0) }
        }
        let offset = try zone(of: field, in: layer).secondsFromGMT(for: Date(timeIntervalSince1970: limit))
        return .time(
            seconds: limit, isBareDay: Date(timeIntervalSince1970: limit + Double(offset)).isBareDay, utcOffset: offset)
    }

    /// The offset that the record nearest in time is shown with.
    private func offset(near time: Double, on field: Layer.Field?, of layer: Layer) throws -> Int {
        let users = state.zone.secondsFromGMT(for: Date(timeIntervalSince1970: time))
        guard let field else { return users }
        return try cache.value(for: ["offset", layer.name, field.name, time.asText, state.timeZone], in: snapshot) {
            () -> [Int] in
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
            else { return [try zone(of: field, in: layer).secondsFromGMT(for: Date(timeIntervalSince1970: time))] }
            let offsets = try TimeOffsets(of: record, in: layer, snapshot)
            return offsets.isBareDay(date, of: field) ? [0] : offsets.offset(of: field).map { [$0] } ?? []
        }.first ?? users
    }
}

extension Layer {
    package var isHistory: Bool { (kind == .track || holdsVisits) && period != nil }
}

extension ResolvedState {
    /// Whether the active layer is a location history. Days then follow the time zone of each position.
    var isHistory: Bool { activeLayer?.isHistory == true }

    /// Whether the panel is about days, stays and trips, and not about the fixes themselves.
    var showsDays: Bool { isHistory && state.listScope != .fixes }

    var historyLayers: [String] { visibleLayers.filter(\.isHistory).map(\.name) }

    var chosenDays: (first: CalendarDay?, last: CalendarDay?) {
        (state.filters.firstDay.flatMap(CalendarDay.init), state.filters.lastDay.flatMap(CalendarDay.init))
    }

    /// The query for the track lines, if it must start before the chosen days: a flight that lands on the first of them
    /// is shown from its start.
    func queryOfLines(_ query: Query<Record>) throws -> Query<Record>? {
        guard isHistory, let first = chosenDays.first else { return nil }
        let start = try history(wholeHistory()).times(from: first, through: first).lowerBound.timeIntervalSince1970
        var wider = query
        for layer in visibleLayers where layer.kind == .track {
            guard let earliest = query.timeRanges[layer.number]?.first, start < earliest.lowerBound else { continue }
            wider.timeRanges[layer.number]?[0] = start...earliest.upperBound
        }
        return wider == query ? nil : wider
    }

    /// The fixes of a segment that are in view.
    func query(of segment: ExplorerState.Segment) throws -> Query<Record> {
        var query = Query(viewport: state.camera, layers: visibleLayers.filter { $0.kind == .track }.map(\.name))
        (query.from, query.to, query.limit) = (segment.period.lowerBound, segment.period.upperBound, 0)
        return try limitedToPerson(query)
    }

    /// The box of the good fixes and the visits that a query's times select, wherever they are.
    func bounds(ofHistoryIn period: Query<Record>) throws -> Bounds? {
        var query = try limitedToPerson(Query(layers: historyLayers))
        (query.from, query.to, query.timeRanges) = (period.from, period.to, period.timeRanges)
        return Bounds.around(
            try snapshot.cornersOfGoodFixes(query) + plan.dots(query).map(\.coordinate), dropsOutliers: false)
    }
}
