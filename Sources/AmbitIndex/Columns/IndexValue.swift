/// A number that may need more digits than a `Double` has, such as a 64-bit id.
///
/// Rounding never reverses an order, so comparing the two parts in turn compares the numbers.
package struct ExactNumber: Hashable, Comparable, Sendable {
    /// The nearest `Double`, which is what the index holds.
    package let rounded: Double
    /// The exact number minus ``rounded``.
    package let remainder: Double

    package init(rounded: Double, remainder: Double = 0) { (self.rounded, self.remainder) = (rounded, remainder) }

    package init(_ integer: Int64) {
        let rounded = Double(integer)
        // The greatest integers round to 2⁶³, which wraps to the least.
        self.init(rounded: rounded, remainder: Double(integer &- (Int64(exactly: rounded) ?? .min)))
    }

    /// The number, if it is whole and fits.
    package var integer: Int64? {
        guard let rest = Int64(exactly: remainder), let start = rounded == 0x1p63 ? .min : Int64(exactly: rounded)
        else { return nil }
        return ExactNumber(start &+ rest) == self ? start &+ rest : nil
    }

    /// Whether several integers round to this `Double`.
    package static func mayBeRoundedInteger(_ number: Double) -> Bool { abs(number) >= 0x1p53 }

    package static func < (one: ExactNumber, other: ExactNumber) -> Bool {
        (one.rounded, one.remainder) < (other.rounded, other.remainder)
    }
}

/// One value of a field, as the index holds it.
package enum IndexValue: Hashable, Sendable {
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
