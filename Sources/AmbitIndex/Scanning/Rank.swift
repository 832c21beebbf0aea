/// Where a record stands in a sorted list. Records without a value come last, and ties keep the order of adding.
///
/// Its parts lie side by side, not in an enum, since a search compares thousands and must not copy them to do so.
package struct Rank: Hashable, Comparable, Sendable {
    package enum Value: Hashable, Sendable {
        case number(Double)
        /// A number whose remainder is not 0.
        case exact(ExactNumber)
        case text(String)
        case missing

        package init(_ number: ExactNumber) { self = number.remainder == 0 ? .number(number.rounded) : .exact(number) }

        package var exactNumber: ExactNumber? {
            switch self {
            case .number(let number): ExactNumber(rounded: number)
            case .exact(let number): number
            case .text, .missing: nil
            }
        }
    }

    private enum Tier: Comparable {
        case number, text, missing
    }

    private var tier = Tier.missing
    private var number = 0.0
    private var remainder = 0.0
    private var text = ""
    package let address: RecordAddress
    package let descends: Bool

    package init(value: Value, address: RecordAddress, descends: Bool) {
        (self.address, self.descends) = (address, descends)
        switch value {
        case .number(let number): (tier, self.number) = (.number, number)
        case .exact(let exact): (tier, number, remainder) = (.number, exact.rounded, exact.remainder)
        case .text(let text): (tier, self.text) = (.text, text)
        case .missing: break
        }
    }

    package var value: Value {
        tier == .number
            ? Value(ExactNumber(rounded: number, remainder: remainder)) : tier == .text ? .text(text) : .missing
    }

    /// The value as the index holds it, if it is a number.
    var rounded: Double? { tier == .number ? number : nil }

    /// The rank that the same record would have with another value.
    func replacing(_ value: Value) -> Rank { Rank(value: value, address: address, descends: descends) }

    package static func < (one: Rank, other: Rank) -> Bool {
        if one.tier != other.tier { return one.tier < other.tier }
        if one.number != other.number { return (one.number < other.number) != one.descends }
        if one.remainder != other.remainder { return (one.remainder < other.remainder) != one.descends }
        if one.tier == .text, case let order = TextOrder.compare(one.text, other.text), order != .orderedSame {
            return (order == .orderedAscending) != one.descends
        }
        return one.address < other.address
    }
}
