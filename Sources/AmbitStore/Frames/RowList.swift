import AmbitIndex
import Foundation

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
        let value = number.map { Rank.Value($0) } ?? parts[4].map(Rank.Value.text) ?? .missing
        self.init(rank: Rank(value: value, address: id.address, descends: parts[2] != nil), field: parts[1])
    }

    /// The cursor as text that can go into a URL.
    public var description: String {
        var parts = [RecordID(rank.address).description, field, rank.descends ? "desc" : nil, nil, nil]
        if case .number(let number) = rank.value { parts[3] = number.description }
        if case .exact(let number) = rank.value { parts[3] = "\(number.rounded) \(number.remainder)" }
        if case .text(let text) = rank.value { parts[4] = text }
        return ((try? JSONEncoder().encode(parts)) ?? Data()).base64EncodedString().replacing("+", with: "-").replacing(
            "/", with: "_")
    }
}

/// Lists a query's rows, a page at a time.
struct RowList {
    private let ranking: Ranking
    /// It takes the place of `ranking` for a property whose type has an order of its own.
    private var ownRanking: PropertyRanking?
    private let records: RecordReader
    private let limit: Int
    private let field: String?
    private let descends: Bool

    init(_ query: Query<some Any>, in snapshot: Snapshot) throws {
        try self.init(query, of: QueryScope(query, in: snapshot))
    }

    init(_ query: Query<some Any>, of scope: QueryScope) throws {
        (limit, field, descends) = (
            min(query.limit, .max - 1), query.sort?.field.name, query.sort?.isDescending ?? false
        )
        let lists = (limit > 0 ? scope.listedParts : []).map { [field] in
            ($0.selection, field.flatMap($0.schema.field(named:))?.key)
        }
        ranking = try Ranking(lists, descends: descends)
        records = scope.records
        if let property = query.sort?.field.property, property.hasOwnOrder, limit > 0 {
            ownRanking = PropertyRanking(property: property, parts: scope.listedParts, descends: descends)
        }
    }

    func page(after cursor: PageCursor?) throws -> (rows: [Record], next: PageCursor?) {
        try page(of: ranks(after: cursor))
    }

    /// One more than the page holds, if there is one, which shows that another page follows. It reads only the index.
    func ranks(after cursor: PageCursor?) throws -> [Rank] {
        if let cursor, cursor.field != field || cursor.rank.descends != descends {
            throw AmbitError(
                .invalidRequest, "The cursor belongs to a list in another order. Start again from the first page.")
        }
        return try ownRanking?.first(limit + 1, after: cursor?.rank) ?? ranking.first(limit + 1, after: cursor?.rank)
    }

    /// The cursor from which a page starts with the row at `offset`, in a list of about `total`. Nil past the end.
    func cursor(before offset: Int, ofAbout total: Int) throws -> PageCursor? {
        try ranking.rank(at: offset - 1, ofAbout: total).map { PageCursor(rank: $0, field: field) }
    }

    func page(of ranks: [Rank]) throws -> (rows: [Record], next: PageCursor?) {
        let rows = try ranks.prefix(limit).compactMap { try records.record(at: $0.address) }
        return (rows, ranks.count > limit ? PageCursor(rank: ranks[limit - 1], field: field) : nil)
    }
}
