import AmbitSupport
import Foundation

/// Decides whether unparsed text, such as a truncated tracker message, refers to what is being erased.
///
/// It looks at the numbers, times and words anywhere in the text.
struct TextMatcher {
    private let query: Query<Record>?
    /// The latitudes and longitudes of the erased records.
    private var degrees: Set<Double> = []
    /// The devices of which a filter erases every fix, in lowercase.
    private var devices: [String] = []

    init(query: Query<Record>?, erasing parts: [ErasurePlan.Part], on connection: Connection) throws {
        self.query = query
        for part in parts where part.schema.kind != .shapes {
            let (schema, ids) = (part.schema, FieldValue(listing: part.rows))
            let isErased = "_rowid_ IN (SELECT value FROM json_each(?))"
            let sql = "SELECT \(schema.positionSQL.joined(separator: ", ")) FROM \(schema.table) WHERE \(isErased)"
            let positions = try connection.all(sql, ids) { [$0.number(0), $0.number(1)] }
            degrees.formUnion(positions.joined().filter(\.isFinite))
            for copy in part.copies.union(part.otherCopies) where copy.isWhole {
                let cells = try copy.cells(in: schema, on: connection)
                degrees.formUnion(["latitude", "longitude"].compactMap { cells[$0]?.double })
            }
            guard schema.kind == .track, query?.filter != nil, !part.rows.isEmpty else { continue }
            devices += try connection.all(
                "SELECT \(schema.sql("device")) FROM \(schema.table) GROUP BY 1 HAVING min(\(isErased))", ids
            ) { $0.text(0)?.lowercased() }.compactMap { $0 }
        }
    }

    /// - Parameters:
    ///   - written: The text.
    ///   - time: When it came, which counts if it has no time of its own.
    ///   - isInScope: Whether it belongs to one of the query's layers.
    /// - Returns: Whether it has the position of an erased record, or is itself within the query.
    func matches(_ written: String, time: Double?, isInScope: Bool) -> Bool {
        let text = (written.removingPercentEncoding ?? written).replacing("\\/", with: "/")
        let words = text.utf8.split { !Self.isPartOfValue($0) }.map { String(decoding: $0, as: UTF8.self) }
            .map { $0.trimmingCharacters(in: [":"]) }
        let numbers = words.compactMap { Double($0) }.filter(\.isFinite)
        // Truncated text may have only half of a position. One number is enough if it is too precise to be a
        // coincidence.
        let known = Set(numbers).intersection(degrees)
        if known.count >= 2 || known.contains(where: { ($0 * 1000).rounded() / 1000 != $0 }) { return true }
        guard let query, isInScope else { return false }
        let folded = Self.folded(text)
        guard query.filter == nil || devices.contains(where: { folded.contains(Self.folded($0)) }) else { return false }
        let searched = Self.folded(query.search).split { !$0.isLetter && !$0.isNumber }
        let counted = numbers.filter { (1e9..<1e13).contains($0) }.map { $0 < 1e11 ? $0 : $0 / 1000 }
        let times = counted + words.compactMap { Timestamp(iso: $0)?.seconds }
        return searched.allSatisfy { folded.contains($0) } && isInBox(numbers, of: query)
            && isInPeriod(times.isEmpty ? [time].compactMap { $0 } : times, of: query)
    }

    /// Whether any of the numbers could be a latitude in the box, and any a longitude.
    private func isInBox(_ numbers: [Double], of query: Query<Record>) -> Bool {
        guard let box = query.viewport?.bounds else { return true }
        guard let latitude = numbers.first(where: { box.south <= $0 && $0 <= box.north }) else { return false }
        return numbers.contains { abs($0) <= 180 && box.contains(Coordinate(latitude: latitude, longitude: $0)) }
    }

    private func isInPeriod(_ times: [Double], of query: Query<Record>) -> Bool {
        guard query.from != nil || query.to != nil else { return true }
        let (first, end) = (
            query.from?.timeIntervalSince1970 ?? -.infinity, query.to?.timeIntervalSince1970 ?? .infinity
        )
        return times.contains { time in
            query.timeRanges.isEmpty
                ? first <= time && time < end : query.timeRanges.values.joined().contains { $0.contains(time) }
        }
    }

    /// Letters, digits and the signs of numbers and of ISO 8601.
    private static func isPartOfValue(_ byte: UInt8) -> Bool {
        (byte | 0x20) &- 97 < 26 || byte &- 48 < 10 || "+-.:".utf8.contains(byte)
    }

    private static func folded(_ text: String) -> String {
        withAutoreleasePool { text.folding(options: [.caseInsensitive, .diacriticInsensitive], locale: nil) }
    }
}
