import AmbitIndex
import Foundation

extension Binning {
    private static let mostEdges = 10_000
    private static let mostAutomaticPeriods = 60.0
    /// Each unit with about its length in seconds.
    private static let units: [(unit: Calendar.Component, seconds: Double)] = [
        (.minute, 60), (.hour, 3600), (.day, 86_400), (.weekOfYear, 604_800), (.month, 2_629_746),
        (.quarter, 7_889_238),
        (.year, 31_556_952),
    ]

    /// The edges for a field whose values have this range and summary. Nil if they depend on values, and there are
    /// none.
    ///
    /// With `isByCalendar`, automatic bins are calendar units.
    func layout(
        of field: String, type: FieldType, range: TypicalRange?, summary: NumberSummary,
        calendar: @autoclosure () -> Calendar,
        isByCalendar: Bool = false
    ) throws -> BinLayout? {
        func refusal(_ reason: String) -> AmbitError {
            AmbitError(.invalidRequest, about: field, "The bins of \(field.quoted) \(reason).")
        }
        switch rule {
        case .edges(let edges):
            guard (2...Self.mostEdges).contains(edges.count), edges.allSatisfy(\.isFinite),
                zip(edges, edges.dropFirst()).allSatisfy({ $0 < $1 })
            else {
                throw refusal(
                    "have the edges \(edges.prefix(20).map(\.asText).joined(separator: ",").quoted); expected 2 to 10,000 ascending numbers"
                )
            }
            return BinLayout(edges: edges)
        case .logarithmic:
            guard let range, range.leastPositive <= summary.maximum else { return range?.layout }
            return BinLayout(logarithmicallyCovering: range.leastPositive...summary.maximum)
        case .automatic:
            guard isByCalendar, let period = range.map({ Self.period(of: $0, summary) }) else { return range?.layout }
            let length = period.upperBound - period.lowerBound
            let unit = Self.units.first { $0.unit != .quarter && length / $0.seconds + 2 <= Self.mostAutomaticPeriods }
            let years = Int(length / 31_556_952 / (Self.mostAutomaticPeriods - 2)) + 1
            return Self.layout(of: period, by: unit == nil ? years : 1, unit?.unit ?? .year, in: calendar())
        case .calendar(let unit):
            guard type == .time else { throw refusal("cannot be calendar units, since it holds \(type.noun)") }
            guard let seconds = Self.units.first(where: { $0.unit == unit })?.seconds else {
                throw refusal("cannot be by \(unit); expected minute, hour, day, weekOfYear, month, quarter or year")
            }
            guard let period = range.map({ Self.period(of: $0, summary) }) else { return nil }
            let count = Int((period.upperBound - period.lowerBound) / seconds) + 1
            guard count <= Self.mostEdges else {
                throw refusal("would be \(count.grouped); the limit is 10,000. Choose a longer unit")
            }
            return Self.layout(of: period, by: 1, unit, in: calendar())
        }
    }

    /// The typical range, with the times just beyond it too. The newest records so get bins of their own as they
    /// arrive.
    private static func period(of range: TypicalRange, _ summary: NumberSummary) -> ClosedRange<Double> {
        let margin = (range.high - range.low) / 4
        let ends = [
            summary.minimum < range.low - margin ? range.low : summary.minimum,
            summary.maximum > range.high + margin ? range.high : summary.maximum,
        ].map { max(Timestamp.range.lowerBound, min(Timestamp.range.upperBound, $0)) }
        return min(ends[0], ends[1])...ends[1]
    }

    private static func layout(
        of period: ClosedRange<Double>, by step: Int, _ unit: Calendar.Component, in calendar: Calendar
    ) -> BinLayout {
        func interval(at seconds: Double) -> DateInterval? {
            calendar.dateInterval(of: unit, for: Date(timeIntervalSince1970: seconds))
        }
        var edges = [interval(at: period.lowerBound)?.start.timeIntervalSince1970 ?? period.lowerBound]
        while let last = edges.last, last <= period.upperBound {
            let next = (0..<step).reduce(last) { edge, _ in interval(at: edge)?.end.timeIntervalSince1970 ?? edge }
            guard next > last else { break }
            edges.append(next)
        }
        return BinLayout(edges: edges)
    }
}
