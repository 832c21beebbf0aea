/// A compensated sum (Knuth's TwoSum). It carries its own rounding error, so that it does not depend on the order of
/// its terms.
///
/// Without it, the same view would total differently once a block had been split by an edit elsewhere.
@usableFromInline
package struct PreciseSum: Sendable, BitwiseCopyable {
    @usableFromInline var high = 0.0
    @usableFromInline var low = 0.0

    @inlinable
    package init() {}

    package var value: Double { high.isFinite ? high + low : high }

    @inlinable @inline(__always)
    package mutating func add(_ term: Double) {
        let total = high + term
        let absorbed = total - high
        low += (high - (total - absorbed)) + (term - absorbed)
        high = total
    }

    /// Adds a quotient without losing what rounding it leaves over.
    @inlinable
    package mutating func add(_ dividend: Double, dividedBy divisor: Double) {
        let quotient = dividend / divisor
        add(quotient)
        if divisor != 1 { low += dividend.addingProduct(-quotient, divisor) / divisor }
    }

    @inlinable
    package mutating func add(_ other: PreciseSum) {
        add(other.high)
        low += other.low
    }
}
