/// A sum that carries its own rounding error, so that it does not depend on the order of its terms.
///
/// Without it, the same view would total differently once a block had been split by an edit elsewhere.
package struct PreciseSum: Sendable, BitwiseCopyable {
    private var high = 0.0
    private var low = 0.0

    package var value: Double { high.isFinite ? high + low : high }

    @inline(__always)
    mutating func add(_ term: Double) {
        let total = high + term
        let absorbed = total - high
        low += (high - (total - absorbed)) + (term - absorbed)
        high = total
    }

    mutating func add(_ other: PreciseSum) {
        add(other.high)
        low += other.low
    }
}
