import AmbitIndex
import AmbitSupport

/// A record's place in a list: its value for each sort key, and then its id, which breaks ties.
struct Rank: Hashable, Comparable, Sendable {
    /// One value of a sort key. Records without a value come last, in either direction.
    ///
    /// The value is kept in plain properties and not in an enum, since a search compares thousands of ranks, and
    /// matching an enum would copy its payload.
    struct Key: Hashable, Sendable {
        fileprivate enum Tier: Comparable {
            case beforeAll, number, text, missing
        }

        fileprivate var tier = Tier.missing
        fileprivate var number = 0.0
        fileprivate var remainder = 0.0
        private var text = ""
        /// Set if the value's own `<` decides, which the index cannot know.
        var decoded: DecodedValue?
        let descends: Bool

        init(_ value: IndexValue, descends: Bool) {
            self.descends = descends
            switch value {
            case .number(let number): (tier, self.number) = (.number, number)
            case .exact(let exact): (tier, number, remainder) = (.number, exact.rounded, exact.remainder)
            case .text(let text): (tier, self.text) = (.text, text)
            case .missing: break
            }
        }

        /// A key that comes before every value, as the bound of records of which nothing is known.
        static func beforeAll(descends: Bool) -> Key {
            var key = Key(.missing, descends: descends)
            key.tier = .beforeAll
            return key
        }

        var value: IndexValue {
            tier == .number
                ? IndexValue(ExactNumber(rounded: number, remainder: remainder))
                : tier == .text ? .text(text) : .missing
        }

        /// The value as the index holds it, if it is a number.
        var rounded: Double? { tier == .number ? number : nil }

        /// Whether it comes before `other`, or nil if they tie.
        @inline(__always)
        func precedes(_ other: Key) -> Bool? {
            if let one = decoded, let other = other.decoded { return one.precedes(other).map { $0 != descends } }
            if tier != other.tier { return tier < other.tier }
            if number != other.number { return (number < other.number) != descends }
            if remainder != other.remainder { return (remainder < other.remainder) != descends }
            guard tier == .text, case let order = TextOrder.compare(text, other.text), order != .orderedSame else {
                return nil
            }
            return (order == .orderedAscending) != descends
        }
    }

    /// A developer's value. It plays no part in equality, since the stored value beside it does.
    final class DecodedValue: Hashable, @unchecked Sendable {  // It is a decoded copy that nothing changes.
        private let value: any Comparable

        init(_ value: any Comparable) { self.value = value }

        fileprivate func precedes(_ other: DecodedValue) -> Bool? {
            value.isLess(thanAny: other.value) ? true : other.value.isLess(thanAny: value) ? false : nil
        }

        static func == (one: DecodedValue, other: DecodedValue) -> Bool { true }
        func hash(into hasher: inout Hasher) {}
    }

    /// Most lists have one key, which so needs no array.
    var first: Key
    var rest: [Key] = []
    let id: RecordID

    var keys: [Key] { [first] + rest }

    /// An integer that sorts as the rank's only key does, if that is a plain number or missing.
    fileprivate var sortKey: UInt64? {
        guard first.tier != .text, first.remainder == 0, first.decoded == nil, rest.isEmpty else { return nil }
        return first.tier == .missing ? .max : first.descends ? ~first.number.sortKey : first.number.sortKey
    }

    static func < (one: Rank, other: Rank) -> Bool {
        if let order = one.first.precedes(other.first) { return order }
        for position in one.rest.indices {
            if let order = one.rest[position].precedes(other.rest[position]) { return order }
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

extension Rank {
    /// Takes at least one key.
    init(_ keys: [Key], id: RecordID) { self.init(first: keys[0], rest: Array(keys.dropFirst()), id: id) }
}
