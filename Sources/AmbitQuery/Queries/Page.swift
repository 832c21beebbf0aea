import AmbitIndex
import Foundation

/// Some of a query's rows.
public struct Page<Row> {
    /// The rows, in the query's order.
    public let rows: [Row]
    /// Where the next page starts, or nil if this is the last.
    public let nextPage: PageCursor?
    /// Why each record that is left out of `rows` is not a `Row`.
    public let unreadableRows: [AmbitError]
}

extension Page: Equatable where Row: Equatable {}
extension Page: Sendable where Row: Sendable {}

/// A row and how far away it is.
public struct Neighbor<Row> {
    /// The row.
    public let row: Row
    /// The distance in metres, on the WGS 84 ellipsoid.
    public let distance: Double
}

extension Neighbor: Equatable where Row: Equatable {}
extension Neighbor: Sendable where Row: Sendable {}

/// What a cluster's marker stands for.
public struct ClusterContents<Row> {
    /// How many places it holds.
    public let count: Int
    /// The first whole zoom at which they are in more than one marker, or nil if they are all on one spot.
    public let openingZoom: Double?
    /// A page of them, in the query's order.
    public let page: Page<Row>
}

extension ClusterContents: Equatable where Row: Equatable {}
extension ClusterContents: Sendable where Row: Sendable {}

/// Where a page of rows ended. It holds the last row's sort value and id, not a count of rows, so writes before it
/// do not shift the next page.
public struct PageCursor: Hashable, Sendable, LosslessStringConvertible {
    let rank: Rank
    /// The field that the list was sorted by.
    let field: String?

    init(rank: Rank, field: String?) { (self.rank, self.field) = (rank, field) }

    /// Reads a cursor from its ``description``.
    public init?(_ description: String) {
        guard let json = Data(base64Encoded: description.replacing("-", with: "+").replacing("_", with: "/")),
            let parts = try? JSONDecoder().decode([String?].self, from: json), parts.count == 5,
            let id = parts[0].flatMap(RecordID.init),
            case let halves = (parts[3] ?? "").split(separator: " ").map({ Double($0) ?? .nan }),
            !halves.contains(where: \.isNaN)
        else { return nil }
        let number = halves.first.map { ExactNumber(rounded: $0, remainder: halves.count > 1 ? halves[1] : 0) }
        let value = number.map { IndexValue($0) } ?? parts[4].map(IndexValue.text) ?? .missing
        self.init(rank: Rank(value: value, id: id, descends: parts[2] != nil), field: parts[1])
    }

    /// The cursor as text that can go into a URL.
    public var description: String {
        var parts = [rank.id.description, field, rank.descends ? "desc" : nil, nil, nil]
        if case .number(let number) = rank.value { parts[3] = number.description }
        if case .exact(let number) = rank.value { parts[3] = "\(number.rounded) \(number.remainder)" }
        if case .text(let text) = rank.value { parts[4] = text }
        return ((try? JSONEncoder().encode(parts)) ?? Data()).base64EncodedString().replacing("+", with: "-").replacing(
            "/", with: "_")
    }
}

extension Page where Row == Record {
    /// A record that cannot be decoded is reported, and never takes the other rows with it.
    func decoded<Typed>(for query: Query<Typed>) -> Page<Typed> {
        var (typed, faults): ([Typed], [AmbitError]) = ([], [])
        for record in rows {
            do { typed.append(try query.decode.row(record)) } catch {
                faults.append(error as? AmbitError ?? AmbitError(.wrongType, "\(error)"))
            }
        }
        return Page<Typed>(rows: typed, nextPage: nextPage, unreadableRows: faults)
    }
}
