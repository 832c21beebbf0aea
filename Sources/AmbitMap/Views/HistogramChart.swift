#if canImport(SwiftUI)
    import AmbitQuery
    import Charts
    import SwiftUI

    /// A frame's histogram as a Swift Charts bar chart. It is redrawn only when the bins differ.
    public struct HistogramChart: View {
        private let bars: [ChartBar]
        private let label: String

        /// Creates a chart of `bins`. `label` names the measured field, for VoiceOver.
        public init(_ bins: [HistogramBin], label: String = "Value") {
            self.init(
                bars: bins.withOpenEndsShortened.compactMap { ChartBar(low: $0.low, high: $0.high, count: $0.count) },
                label: label)
        }

        package init(bars: [ChartBar], label: String) { (self.bars, self.label) = (bars, label) }

        /// The chart.
        public var body: some View {
            Chart(bars) { bar in BarMark(x: .value(label, bar.range), y: .value("Count", bar.count)) }
                .chartXScale(domain: ChartBar.span(of: bars))
        }
    }
#endif
