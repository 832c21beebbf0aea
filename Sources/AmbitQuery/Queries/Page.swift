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

/// Where a page of rows ended. It holds the last row's sort values and id, not a count of rows, so writes before it
/// do not shift the next page.
public struct PageCursor: Hashable, Sendable, LosslessStringConvertible {
    /// One key of the list's order.
    struct Key: Hashable {
        let name: String?
        let descends: Bool
    }

    let rank: Rank
    let order: [Key]

    init(rank: Rank, order: [Key]) {
        let keys = rank.keys.map { Rank.Key($0.value, descends: $0.descends) }
        (self.rank, self.order) = (Rank(keys, id: rank.id), order)
    }

    /// The cursor that follows a record, in a list that is in the order of its ids.
    package init(after id: RecordID) {
        self.init(rank: Rank([Rank.Key(.missing, descends: false)], id: id), order: [Key(name: nil, descends: false)])
    }

    /// Reads a cursor from its ``description``.
    public init?(_ description: String) {
        guard let json = Data(base64Encoded: description.replacing("-", with: "+").replacing("_", with: "/")),
            let parts = try? JSONDecoder().decode([String?].self, from: json), parts.count >= 5, parts.count % 4 == 1,
            let id = parts[0].flatMap(RecordID.init)
        else { return nil }
        var (keys, order) = ([Rank.Key](), [Key]())
        for start in stride(from: 1, to: parts.count, by: 4) {
            let halves = (parts[start + 2] ?? "").split(separator: " ").map { Double($0) ?? .nan }
            guard !halves.contains(where: \.isNaN) else { return nil }
            let number = halves.first.map { ExactNumber(rounded: $0, remainder: halves.count > 1 ? halves[1] : 0) }
            let value = number.map { IndexValue($0) } ?? parts[start + 3].map(IndexValue.text) ?? .missing
            keys.append(Rank.Key(value, descends: parts[start + 1] != nil))
            order.append(Key(name: parts[start], descends: parts[start + 1] != nil))
        }
        self.init(rank: Rank(keys, id: id), order: order)
    }

    /// The cursor as text that can go into a URL.
    public var description: String {
        var parts: [String?] = [rank.id.description]
        for (key, sorted) in zip(order, rank.keys) {
            parts += [key.name, key.descends ? "desc" : nil]
            switch sorted.value {
            case .number(let number): parts += [number.description, nil]
            case .exact(let number): parts += ["\(number.rounded) \(number.remainder)", nil]
            case .text(let text): parts += [nil, text]
            case .missing: parts += [nil, nil]
            }
        }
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
