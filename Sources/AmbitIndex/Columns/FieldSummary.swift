import AmbitSupport
import Foundation

/// The count, range and sum of some numbers.
package struct NumberSummary: Sendable, BitwiseCopyable {
    package var count = 0
    package var minimum = Double.infinity
    package var maximum = -Double.infinity
    package var sum = PreciseSum()

    package init() {}

    @inline(__always)
    mutating func add(_ value: Double) {
        count &+= 1
        minimum = value < minimum ? value : minimum
        maximum = value > maximum ? value : maximum
        sum.add(value)
    }

    package mutating func add(_ other: NumberSummary) {
        count += other.count
        (minimum, maximum) = (min(minimum, other.minimum), max(maximum, other.maximum))
        sum.add(other.sum)
    }
}

/// What is known of one field in a block or a subtree without reading it.
package struct FieldSummary: Sendable {
    /// For text, only the count is filled in.
    package var numbers = NumberSummary()
    /// Whether no number has a fraction.
    package var isWhole = true
    /// The first and last text in sorted order.
    var textRange: ClosedRange<String>?

    package init() {}

    init(of column: Column) {
        if case .text(let text) = column {
            numbers.count = text.codes.count { $0 != 0 }
            textRange = text.strings.range
            return
        }
        // A local stays in registers.
        var summary = NumberSummary()
        for value in column.numbers where !value.isNaN { summary.add(value) }
        numbers = summary
        // Adding 2⁵² rounds a smaller number to a whole one.
        isWhole = !column.numbers.contains { abs($0) < 0x1p52 && abs($0) + 0x1p52 - 0x1p52 != abs($0) }
    }

    package mutating func add(_ other: FieldSummary) {
        numbers.add(other.numbers)
        isWhole = isWhole && other.isWhole
        guard let theirs = other.textRange else { return }
        textRange =
            textRange.map { min($0.lowerBound, theirs.lowerBound)...max($0.upperBound, theirs.upperBound) } ?? theirs
    }
}

/// The edges of a histogram's bins. Each bin holds its lower edge and not its upper one.
package struct BinLayout: Hashable, Sendable {
    package let edges: [Double]

    private static let maximumBins = 40.0

    package var count: Int { edges.count - 1 }

    package init(edges: [Double]) { self.edges = edges }

    /// Chooses equal bins that cover `summary`, with a width of 1, 2 or 5 times a power of ten.
    package init?(covering summary: NumberSummary, isWhole: Bool) {
        guard summary.count > 0 else { return nil }
        let (low, high) = (summary.minimum, summary.maximum)
        let size = max(abs(low), abs(high))
        // Bins stay wide enough for a Double to tell their edges apart.
        let spread = low == high ? size / 10 : high / (Self.maximumBins - 2) - low / (Self.maximumBins - 2)
        let least = max(spread, size * 1e-13, isWhole ? 1 : 1e-290)
        let power = log10(least).rounded(.down)
        let unit = pow(10, abs(power))
        // Dividing gives 0.3 where multiplying by 0.1 would give 0.30000000000000004.
        func scaled(_ value: Double) -> Double { power < 0 ? value / unit : value * unit }
        let factor = [1.0, 2, 5].first { scaled($0) >= least } ?? 10
        var step = (low / scaled(factor)).rounded(.down) + 1
        while scaled(step * factor) > low { step -= 1 }
        var edges = [scaled(step * factor) + 0]
        while edges[edges.count - 1] <= high {
            step += 1
            edges.append(scaled(step * factor))
        }
        self.edges = edges.map { max(-.greatestFiniteMagnitude, min(.greatestFiniteMagnitude, $0)) }
    }

    /// How many of one block's values fall in each bin. Those beyond an end count in its bin.
    ///
    /// Unsafe to keep checks out of the loop. The finder gives only bins that exist.
    func counts(of values: [Double]) -> [UInt16] {
        // Consecutive rows often share a bin. Four counters per bin keep each increment from waiting for the one
        // before.
        var lanes = [UInt16](repeating: 0, count: count * 4)
        edges.withUnsafeBufferPointer { edges in
            lanes.withUnsafeMutableBufferPointer { lanes in
                let finder = BinFinder(edges)
                for (row, value) in values.enumerated() where !value.isNaN {
                    lanes[finder.bin(of: value) &* 4 &+ row & 3] &+= 1
                }
            }
        }
        return Array(count: count) { lanes[$0 * 4..<$0 * 4 + 4].reduce(0, +) }
    }

    /// Adds the chosen values to `summary`, and to the counts of their bins.
    ///
    /// Unsafe to keep bounds checks out of the hottest loop. The sizes are checked once, and a bin is clamped before
    /// it is used.
    package func add(_ values: [Double], where rows: RowMask, to summary: inout NumberSummary, counts: inout [Int]) {
        precondition(rows.rowCount == values.count && counts.count == count)
        // A local stays in registers.
        var local = summary
        values.withUnsafeBufferPointer { values in
            edges.withUnsafeBufferPointer { edges in
                let finder = BinFinder(edges)
                counts.withUnsafeMutableBufferPointer { counts in
                    rows.forEachRow { row in
                        let value = values[row]
                        guard !value.isNaN else { return }
                        local.add(value)
                        counts[finder.bin(of: value)] &+= 1
                    }
                }
            }
        }
        summary = local
    }

    /// A hash of the edges. Saved histograms store it instead of the edges, to show which layout they were counted in.
    var fingerprint: UInt64 { edges.reduce(into: StableHash()) { $0.add($1) }.value }
}

/// Finds a value's bin. It borrows two or more edges unsafely, to keep bounds checks out of the hottest loops.
private struct BinFinder {
    private let edges: UnsafeBufferPointer<Double>
    private let origin: Double
    private let scale: Double
    private let last: Int

    @inline(__always)
    init(_ edges: UnsafeBufferPointer<Double>) {
        precondition(edges.count > 1)
        (self.edges, origin, scale, last) = (edges, edges[0], 1 / (edges[1] - edges[0]), edges.count - 2)
    }

    /// Always one of the bins, whatever the value.
    @inline(__always)
    func bin(of value: Double) -> Int {
        let estimate = (value - origin) * scale
        var bin = Int(estimate > 0 ? (estimate < Double(last) ? estimate : Double(last)) : 0)
        // The estimate can be off for a value on an edge, where the edge itself decides.
        while value < edges[bin], bin > 0 { bin &-= 1 }
        while value >= edges[bin &+ 1], bin < last { bin &+= 1 }
        return bin
    }
}
