/// Where a record stands in a sorted list. Records without a value come last, and ties keep the order of adding.
///
/// Its parts lie side by side, not in an enum, since a search compares thousands and must not copy them to do so.
package struct Rank: Hashable, Comparable, Sendable {
    package enum Value: Hashable, Sendable {
        case number(Double)
        case text(String)
        case missing
    }

    private enum Tier: Comparable {
        case number, text, missing
    }

    private var tier = Tier.missing
    private var number = 0.0
    private var text = ""
    package let address: RecordAddress
    package let descends: Bool

    package init(value: Value, address: RecordAddress, descends: Bool) {
        (self.address, self.descends) = (address, descends)
        switch value {
        case .number(let number): (tier, self.number) = (.number, number)
        case .text(let text): (tier, self.text) = (.text, text)
        case .missing: break
        }
    }

    package var value: Value { tier == .number ? .number(number) : tier == .text ? .text(text) : .missing }

    package static func < (one: Rank, other: Rank) -> Bool {
        if one.tier != other.tier { return one.tier < other.tier }
        if one.number != other.number { return (one.number < other.number) != one.descends }
        if one.tier == .text, one.text != other.text { return (one.text < other.text) != one.descends }
        return one.address < other.address
    }
}
