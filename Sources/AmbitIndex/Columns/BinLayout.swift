import AmbitSupport
import Foundation

/// The edges of a histogram's bins. Each bin holds its lower edge and not its upper one.
///
/// A value's code is 0 if it is missing, 1 below the first edge, and one more for each edge that it reaches. So the
/// first and last codes after 0 are the open bins at the ends.
package struct BinLayout: Hashable, Sendable {
    package let edges: [Double]
    /// A hash of the edges. Saved bins store it instead of the edges, to show which layout they were counted in.
    let fingerprint: UInt64

    package static let maximumBins = 40

    package var codeCount: Int { edges.count + 2 }

    /// The edges must ascend, and there must be at least one.
    package init(edges: [Double]) {
        (self.edges, fingerprint) = (edges, edges.reduce(into: StableHash()) { $0.add($1) }.value)
    }

    /// Chooses equal bins that cover `range`, with a width of 1, 2 or 5 times a power of ten.
    package init(covering range: ClosedRange<Double>, isWhole: Bool) {
        let (low, high, most) = (range.lowerBound, range.upperBound, Double(Self.maximumBins - 2))
        let size = max(abs(low), abs(high))
        // Bins stay wide enough for a Double to tell their edges apart.
        let least = max(low == high ? size / 10 : high / most - low / most, size * 1e-13, isWhole ? 1 : 1e-290)
        let power = log10(least).rounded(.down)
        let factor = [1.0, 2, 5].first { Self.scaled($0, byTenTo: power) >= least } ?? 10
        func edge(_ step: Double) -> Double { Self.scaled(step * factor, byTenTo: power) }
        var step = (low / edge(1)).rounded(.down) + 1
        while edge(step) > low { step -= 1 }
        var edges = [edge(step) + 0]
        while edges[edges.count - 1] <= high {
            step += 1
            edges.append(edge(step))
        }
        self.init(edges: edges.map { max(-.greatestFiniteMagnitude, min(.greatestFiniteMagnitude, $0)) })
    }

    /// Chooses bins of about equal ratio, with round edges, that cover a range of positive numbers.
    package init(logarithmicallyCovering range: ClosedRange<Double>) {
        let (low, high) = (max(range.lowerBound, 1e-290), max(range.upperBound, 1e-290))
        let decades = log10(high) - log10(low)
        let series: [[Double]] = [[100, 125, 160, 200, 250, 320, 400, 500, 630, 800], [100, 200, 500], [100]]
        let factors = series.first { decades * Double($0.count) <= Double(Self.maximumBins - 2) } ?? [100]
        let step = max(1, (decades / Double(Self.maximumBins - 4)).rounded(.up))
        let candidates = stride(from: log10(low).rounded(.down) - step, through: log10(high) + 2 * step, by: step)
            .flatMap { power in factors.map { min(.greatestFiniteMagnitude, Self.scaled($0, byTenTo: power - 2)) } }
            .uniqued()
        let first = candidates.lastIndex { $0 <= low } ?? 0
        self.init(edges: Array(candidates[first...(candidates.firstIndex { $0 > high } ?? candidates.count - 1)]))
    }

    /// Dividing gives 0.3 where multiplying by 0.1 would give 0.30000000000000004.
    private static func scaled(_ value: Double, byTenTo power: Double) -> Double {
        power < 0 ? value / pow(10, -power) : value * pow(10, power)
    }

    /// Each value's code.
    ///
    /// Unsafe to keep bounds checks out of the binary search, whose window never leaves the edges. It takes the same
    /// steps for every value, so that there is no branch to mispredict.
    package func codes(of values: [Double]) -> [UInt16] {
        edges.withUnsafeBufferPointer { edges in
            Array(count: values.count) { row in
                let value = values[row]
                var (start, size) = (0, edges.count)
                while size > 1 {
                    let half = size >> 1
                    start &+= half & (0 &- (edges[start &+ half] <= value ? 1 : 0))
                    size &-= half
                }
                return UInt16(truncatingIfNeeded: value.isNaN ? 0 : start &+ (edges[start] <= value ? 2 : 1))
            }
        }
    }

    /// How many of one block's rows have each code.
    func counts(ofCodes codes: [UInt16]) -> [UInt16] {
        var counts = [UInt16](repeating: 0, count: codeCount)
        for code in codes { counts[Int(code)] &+= 1 }
        return counts
    }
}

/// The range of a field's values without its outliers, which is what a histogram's equal bins cover.
package struct TypicalRange: Sendable, BitwiseCopyable {
    /// The most values that are looked at to find one.
    package static let sampleSize = 16_384

    package private(set) var low: Double
    package private(set) var high: Double
    /// Where a logarithmic scale starts. It is infinite if no value is positive.
    package private(set) var leastPositive: Double
    private var isWhole: Bool
    /// The share of the values that fell in the open bins when it was chosen.
    private var outsideShare = 0.0

    /// Takes some of a field's values, and the summary of all of them. Nil if there are none.
    package init?(sample: [Double], of summary: NumberSummary, isWhole: Bool) {
        guard summary.count > 0 else { return nil }
        var sorted = sample
        sorted.sort(byKey: { $0.sortKey })
        (low, high, self.isWhole) = (summary.minimum, summary.maximum, isWhole)
        leastPositive = low > 0 ? low : sorted.first { $0 > 0 } ?? (high > 0 ? high : .infinity)
        guard let inner = Self.withoutOutliers(sorted) else { return }
        // An end is opened only if that makes the other bins clearly finer.
        let margin = inner.upperBound / 4 - inner.lowerBound / 4
        if low < inner.lowerBound - margin { low = inner.lowerBound }
        if high > inner.upperBound + margin { high = inner.upperBound }
        let edges = layout.edges
        let outside = sorted.count { $0 < edges[0] || $0 >= edges[edges.count - 1] }
        outsideShare = Double(outside) / Double(sorted.count)
    }

    init(from reader: inout ByteReader) throws {
        (low, high, leastPositive, outsideShare) = try (reader.read(), reader.read(), reader.read(), reader.read())
        isWhole = try reader.read(UInt8.self) == 1
        guard low <= high, low.isFinite, high.isFinite, leastPositive > 0 else { throw DamagedIndex() }
    }

    func write(to writer: inout ByteWriter) {
        for number in [low, high, leastPositive, outsideShare] { writer.write(number) }
        writer.write(UInt8(isWhole ? 1 : 0))
    }

    package var layout: BinLayout { BinLayout(covering: low...high, isWhole: isWhole) }

    /// The range of two layers together.
    package func union(_ other: TypicalRange) -> TypicalRange {
        var union = self
        (union.low, union.high) = (min(low, other.low), max(high, other.high))
        (union.leastPositive, union.isWhole) = (min(leastPositive, other.leastPositive), isWhole && other.isWhole)
        return union
    }

    /// Whether its bins still suit a field that now has these counts for each code of ``layout``.
    func suits(_ counts: [Int32], isWhole: Bool) -> Bool {
        let (total, inner) = (counts.dropFirst().reduce(0) { $0 + Int($1) }, counts.dropFirst(2).dropLast())
        guard isWhole == self.isWhole, let first = inner.firstIndex(where: { $0 > 0 }),
            let last = inner.lastIndex(where: { $0 > 0 })
        else { return false }
        let outside = Double(counts[1]) + Double(counts[counts.count - 1])
        return outside <= (outsideShare + 0.01) * Double(total) && 2 * (last - first + 1) >= inner.count
    }

    /// Tukey's fences, on the deciles: an outlier is further from them than 1.5 times the distance between them.
    private static func withoutOutliers(_ sorted: [Double]) -> ClosedRange<Double>? {
        guard sorted.count >= 8 else { return nil }
        let tail = (sorted.count + 8) / 10
        let (low, high) = (sorted[tail], sorted[sorted.count - 1 - tail])
        guard low < high else {
            // Most values are equal, as zeros often are. The others then decide.
            return withoutOutliers(sorted.filter { $0 != low }).map {
                min(low, $0.lowerBound)...max(low, $0.upperBound)
            }
        }
        let reach = 1.5 * (high - low)
        return (sorted.first { $0 >= low - reach } ?? low)...(sorted.last { $0 <= high + reach } ?? high)
    }
}

/// Keeps an even sample of any number of values, by keeping every second one whenever it has too many.
struct ValueSample {
    private(set) var values: [Double] = []
    private(set) var summary = FieldSummary()
    private var (step, seen) = (1, 0)

    mutating func add(_ column: [Double]) {
        summary.add(FieldSummary(of: .numbers(column)))
        for value in column where !value.isNaN {
            if seen & (step - 1) == 0 { values.append(value) }
            seen += 1
        }
        while values.count > TypicalRange.sampleSize {
            (values, step) = (stride(from: 0, to: values.count, by: 2).map { values[$0] }, step * 2)
        }
    }

    var typicalRange: TypicalRange? { TypicalRange(sample: values, of: summary.numbers, isWhole: summary.isWhole) }
}
