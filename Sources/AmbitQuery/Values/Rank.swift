import AmbitIndex
import AmbitSupport

/// A record's sort key in a list. Records without a value come last, and ties are in the order of their ids.
///
/// The value is kept in plain properties and not in an enum, since a search compares thousands of ranks, and matching
/// an enum would copy its payload.
struct Rank: Hashable, Comparable, Sendable {
    private enum Tier: Comparable {
        case number, text, missing
    }

    private var tier = Tier.missing
    private var number = 0.0
    private var remainder = 0.0
    private var text = ""
    let id: RecordID
    let descends: Bool

    init(value: IndexValue, id: RecordID, descends: Bool) {
        (self.id, self.descends) = (id, descends)
        switch value {
        case .number(let number): (tier, self.number) = (.number, number)
        case .exact(let exact): (tier, number, remainder) = (.number, exact.rounded, exact.remainder)
        case .text(let text): (tier, self.text) = (.text, text)
        case .missing: break
        }
    }

    var value: IndexValue {
        tier == .number
            ? IndexValue(ExactNumber(rounded: number, remainder: remainder)) : tier == .text ? .text(text) : .missing
    }

    /// The value as the index holds it, if it is a number.
    var rounded: Double? { tier == .number ? number : nil }

    /// The rank that the same record would have with another value.
    func replacing(_ value: IndexValue) -> Rank { Rank(value: value, id: id, descends: descends) }

    /// An integer that sorts as the value does, if that is a plain number or missing.
    fileprivate var sortKey: UInt64? {
        guard tier != .text, remainder == 0 else { return nil }
        return tier == .missing ? .max : descends ? ~number.sortKey : number.sortKey
    }

    static func < (one: Rank, other: Rank) -> Bool {
        if one.tier != other.tier { return one.tier < other.tier }
        if one.number != other.number { return (one.number < other.number) != one.descends }
        if one.remainder != other.remainder { return (one.remainder < other.remainder) != one.descends }
        if one.tier == .text, case let order = TextOrder.compare(one.text, other.text), order != .orderedSame {
            return (order == .orderedAscending) != one.descends
        }
        return one.id < other.id
    }
}

extension [Rank] {
    /// Like `sorted()`. Ranks of plain numbers are sorted as integers, which is several times quicker.
    func sortedRanks() -> [Rank] {
        guard allSatisfy({ $0.sortKey != nil }) else { return sorted() }
        var order = [(key: UInt64, layer: Int, row: Int64, index: Int)](count: count) {
            (self[$0].sortKey ?? 0, self[$0].id.layer, self[$0].id.row, $0)
        }
        if count < 1000 {
            order.sort { ($0.key, $0.layer, $0.row) < ($1.key, $1.layer, $1.row) }
        } else {
            // Each radix sort keeps the order of the one before. Flipping the top bit puts negative ids first.
            order.sort(byKey: { UInt64(bitPattern: $0.row) ^ 1 << 63 })
            order.sort(byKey: { UInt64(truncatingIfNeeded: $0.layer) })
            order.sort(byKey: { $0.key })
        }
        return order.map { self[$0.index] }
    }
}
