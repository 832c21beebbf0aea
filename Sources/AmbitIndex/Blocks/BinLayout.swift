import Foundation

/// The edges of a histogram's bins. Each bin holds its lower edge and not its upper one.
package struct BinLayout: Hashable, Sendable {
    package let edges: [Double]

    private static let mostBins = 40.0

    package var count: Int { edges.count - 1 }

    package init(edges: [Double]) { self.edges = edges }

    /// Chooses equal bins that cover `summary`, with a width of 1, 2 or 5 times a power of ten.
    package init?(covering summary: NumberSummary, isWhole: Bool) {
        guard summary.count > 0 else { return nil }
        let (low, high) = (summary.minimum, summary.maximum)
        let size = max(abs(low), abs(high))
        // Bins stay wide enough for a Double to tell their edges apart.
        let spread = low == high ? size / 10 : high / (Self.mostBins - 2) - low / (Self.mostBins - 2)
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

    /// Tells layouts apart in saved summaries, which have no room for the edges.
    var fingerprint: UInt64 { edges.reduce(into: StableHash()) { $0.add($1) }.value }
}
