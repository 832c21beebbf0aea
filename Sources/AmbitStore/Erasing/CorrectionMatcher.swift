import AmbitTracks
import Foundation

/// Decides which corrections of a location history would still tell of a place or a time that is being erased.
struct CorrectionMatcher {
    private struct ErasedRecord {
        let layer: Int
        let device: String?
        let point: EarthPoint?
        let time: Double
    }

    /// How near a record must be to a correction's position, in metres, or to its times, in seconds.
    private static let (reach, slack) = (150.0, 60.0)

    private let query: Query<Record>?
    private let parts: [ErasurePlan.Part]
    private let snapshot: StoreSnapshot
    /// In order of time.
    private var erased: [ErasedRecord] = []

    /// The ids of the corrections that go with `parts`.
    static func select(with parts: [ErasurePlan.Part], query: Query<Record>?, in snapshot: StoreSnapshot) throws
        -> [Int]
    {
        let corrections = try snapshot.corrections()
        guard !corrections.isEmpty else { return [] }
        let matcher = try CorrectionMatcher(parts: parts, query: query, in: snapshot)
        var gone = try corrections.filter(matcher.matches)
        // A correction that leads to a forgotten place would keep that place's position.
        let kept = corrections.filter { $0.kind == .anchor && !gone.contains($0) }.map(\.place)
        let forgotten = Set(gone.filter { $0.kind == .anchor }.map(\.place)).subtracting(kept)
        gone += corrections.filter { forgotten.contains($0.place) && !gone.contains($0) }
        return gone.map(\.id)
    }

    private init(parts: [ErasurePlan.Part], query: Query<Record>?, in snapshot: StoreSnapshot) throws {
        (self.query, self.parts, self.snapshot) = (query, parts, snapshot)
        for part in parts where part.schema.kind == .track || part.schema.name.hasSuffix("_visits") {
            let schema = part.schema
            let columns = schema.positionSQL + [schema.sql(.time), schema.sql("device")]
            erased += try snapshot.connection.all(
                "SELECT \(columns.joined(separator: ", ")) FROM \(schema.table) WHERE \(Self.isListed)",
                FieldValue(listing: part.rows)
            ) {
                ErasedRecord(
                    layer: schema.id, device: $0.text(3), point: $0.coordinate(0).map(EarthPoint.init),
                    time: $0.seconds(2) ?? .infinity)
            }
            for copy in part.copies.union(part.otherCopies) where copy.isWhole {
                let cells = try copy.cells(in: schema, on: snapshot.connection)
                let place = Coordinate(
                    latitude: cells["latitude"]?.double ?? .nan, longitude: cells["longitude"]?.double ?? .nan)
                erased.append(
                    ErasedRecord(
                        layer: schema.id, device: cells["device"]?.string,
                        point: place.isValid ? EarthPoint(place) : nil,
                        time: cells["time"]?.double ?? .infinity))
            }
        }
        erased.sort { $0.time < $1.time }
    }

    private static let isListed = "_rowid_ IN (SELECT value FROM json_each(?))"

    private func matches(_ correction: CorrectionRow) throws -> Bool {
        // The correction of a layer that has been dropped is about nothing that is left.
        guard let part = parts.first(where: { $0.schema.id == correction.layer }) else { return true }
        if isSelected(correction, in: part.schema) { return true }
        let layers = parts.filter { [part.schema.name, part.schema.name + "_visits"].contains($0.schema.name) }
        func isOwn(_ record: ErasedRecord) -> Bool {
            record.layer == correction.layer
                ? record.device == correction.device : layers.contains { $0.schema.id == record.layer }
        }
        if let period = correction.period {
            // A mode tells only of the moments at which it starts and ends.
            let times = correction.kind == .mode ? [period.lowerBound, period.upperBound].map { $0...$0 } : [period]
            return times.contains {
                records(in: $0.lowerBound - Self.slack...$0.upperBound + Self.slack).contains(where: isOwn)
            }
        }
        guard let point = correction.coordinate.map(EarthPoint.init) else {
            let sql =
                "SELECT 1 FROM \(part.schema.table) WHERE \(part.schema.sql("device")) IS ? AND NOT \(Self.isListed)"
            return try erased.contains(where: isOwn)
                && !snapshot.connection.exists(sql, FieldValue(correction.device), FieldValue(listing: part.rows))
        }
        let isTouched = erased.contains { record in
            record.point.map { $0.metres(to: point) <= Self.reach } == true
                && layers.contains { $0.schema.id == record.layer }
        }
        return try isTouched && !layers.contains { try hasStay(at: point, leftIn: $0) }
    }

    /// Whether the query's own box, times and words take it in.
    private func isSelected(_ correction: CorrectionRow, in layer: LayerSchema) -> Bool {
        guard let query, query.filter == nil, query.layers?.contains(where: layer.name.isSameName) != false else {
            return false
        }
        if let box = query.viewport?.bounds, correction.coordinate.map(box.contains) != true { return false }
        let words = query.search.split { !$0.isLetter && !$0.isNumber }
        let text = correction.kind == .mode ? "" : correction.value ?? ""
        guard query.search.isEmpty || !words.isEmpty,
            words.allSatisfy({ text.range(of: $0, options: [.caseInsensitive, .diacriticInsensitive]) != nil })
        else { return false }
        guard query.from != nil || query.to != nil else { return true }
        guard let period = correction.period else { return false }
        if let ranges = query.timeRanges[layer.id] { return ranges.contains { $0.overlaps(period) } }
        return period.upperBound >= query.from?.timeIntervalSince1970 ?? -.infinity
            && period.lowerBound < query.to?.timeIntervalSince1970 ?? .infinity
    }

    private func records(in period: ClosedRange<Double>) -> ArraySlice<ErasedRecord> {
        let first = erased.indices.partitionPoint { erased[$0].time >= period.lowerBound }
        return erased[first..<erased.indices.partitionPoint { erased[$0].time > period.upperBound }]
    }

    /// Whether a rest or a visit at a point will remain. Passing by does not count, as it tells of no visit.
    private func hasStay(at point: EarthPoint, leftIn part: ErasurePlan.Part) throws -> Bool {
        func isLeft(_ start: Double, _ end: Double) -> Bool {
            !records(in: start...max(start, end)).contains { $0.layer == part.schema.id }
        }
        guard part.schema.kind == .track else {
            return try snapshot.timedRecords(ofLayer: part.schema.id).contains { visit in
                visit.coordinate.map { EarthPoint($0).metres(to: point) <= Self.reach } == true
                    && isLeft(visit.period.lowerBound, visit.period.lowerBound)
            }
        }
        return try snapshot.index(of: part.schema).motionSpans().contains { line in
            line.indices.contains { index in
                // A tracker that sleeps shows a rest only by its silence.
                let (span, next) = (line[index], line[min(index + 1, line.count - 1)])
                return span.last.metres(to: point) <= Self.reach && (span.isStill || next.start - span.end >= 900)
                    && isLeft(span.start, span.end)
            }
        }
    }
}
