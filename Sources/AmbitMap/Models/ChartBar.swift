/// A column of a histogram, with edges that Swift Charts can take.
package struct ChartBar: Hashable, Identifiable {
    let range: Range<Double>
    let count: Int

    package var id: Double { range.lowerBound }

    /// Nil if the bin has no width, or one that overflows, since a chart traps on either.
    package init?(low: Double, high: Double, count: Int) {
        guard low < high, (high - low).isFinite else { return nil }
        (range, self.count) = (low..<high, count)
    }

    /// The domain of the x axis. The default domain starts at zero, which would squeeze values such as years to one side.
    static func span(of bars: [ChartBar]) -> ClosedRange<Double> {
        guard let low = bars.map(\.range.lowerBound).min(), let high = bars.map(\.range.upperBound).max(),
            (high - low).isFinite
        else { return 0...1 }
        return low...high
    }
}
