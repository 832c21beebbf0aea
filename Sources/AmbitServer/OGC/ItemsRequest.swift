import AmbitFormats
import AmbitStore
import Foundation

/// The parameters of a request for features: those of Part 1 of the standard, and the filter of Part 3.
struct ItemsRequest {
    static let crs = "http://www.opengis.net/def/crs/OGC/1.3/CRS84"
    static let defaultLimit = 100
    static let maximumLimit = 10_000

    /// The id of the last feature of the page before.
    let after: Int64?
    private let limit: Int
    private let box: Bounds?
    /// In seconds since 1970.
    private let period: ClosedRange<Double>?
    private let filter: Filter<Record>?

    init(_ request: Request) throws {
        let values = try request.ogcParameters([
            "limit", "bbox", "datetime", "filter", "filter-lang", "filter-crs", "after",
        ])
        after = try values.read("after", expecting: "a feature's id, as the link to the next page has it") { Int64($0) }
        limit =
            try values.read("limit", expecting: "a whole number, 1 or more") { text in
                // The standard wants one that is too great cut down, however great.
                let number = text.utf8.allSatisfy { 48 <= $0 && $0 <= 57 } ? Double(text) ?? 0 : 0
                return number >= 1 ? Int(min(number, Double(Self.maximumLimit))) : nil
            } ?? Self.defaultLimit
        box = try values.read(
            "bbox",
            expecting: "west,south,east,north in degrees, with latitudes in -90...90 and south no greater than north",
            parse: Self.box)
        period = try values.read(
            "datetime",
            expecting: "a time such as 2024-03-09T14:05:00Z, or START/END in order (with \"..\" for an open end)",
            parse: Self.period)
        _ = try values.read("filter-lang", expecting: "cql2-text") { $0 == "cql2-text" ? $0 : nil }
        _ = try values.read("filter-crs", expecting: Self.crs) { $0 == Self.crs ? $0 : nil }
        filter = try values.text("filter").map { try Filter(parsing: $0, isStandard: true) }
    }

    func query(of layer: Layer) -> Query<Record> {
        let parts = [filter, box.map(Filter.unplacedOr), layer.period == nil ? nil : period.map(Filter.untimedOr)]
        var query = Query(layers: [layer.name], where: Filter(allOf: parts))
        query.limit = limit
        return query
    }

    /// With six numbers, the third and the last are heights, which play no part.
    private static func box(_ text: String) -> Bounds? {
        let numbers = text.split(separator: ",", omittingEmptySubsequences: false).map {
            Double($0.trimmingCharacters(in: .whitespaces)) ?? .nan
        }
        guard [4, 6].contains(numbers.count), numbers.allSatisfy(\.isFinite) else { return nil }
        let (south, north) = (numbers[1], numbers[numbers.count / 2 + 1])
        guard -90 <= south, south <= north, north <= 90 else { return nil }
        return Bounds(west: numbers[0], south: south, east: numbers[numbers.count / 2], north: north)
    }

    /// Both ends are included. A bare date is a whole day of UTC.
    private static func period(_ text: String) -> ClosedRange<Double>? {
        // GDAL 3.6 writes a date's midnight as the date and a T.
        let ends = text.split(separator: "/", omittingEmptySubsequences: false).map {
            $0.hasSuffix("T") && $0.utf8.count == 11 ? $0 + "00:00:00Z" : String($0)
        }
        func span(_ end: String) -> (first: Double, last: Double)? {
            if ends.count == 2, end == "" || end == ".." {
                return (-.greatestFiniteMagnitude, .greatestFiniteMagnitude)
            }
            return Timestamp(isoFromQuery: end).map {
                ($0.seconds, end.utf8.count == 10 ? ($0.seconds + 86_400).nextDown : $0.seconds)
            }
        }
        guard ends.count <= 2, let first = span(ends[0])?.first, let last = span(ends[ends.count - 1])?.last,
            first <= last
        else { return nil }
        return first...last
    }
}

extension Request {
    /// Throws for a parameter that the API's description does not have, as the standard requires.
    @discardableResult
    func ogcParameters(_ names: [String] = []) throws -> ViewParameters {
        let values = try ViewParameters(parameters, prefix: "", taking: names + ["f"])
        _ = try values.read("f", expecting: "json") { $0 == "json" ? $0 : nil }
        return values
    }
}
