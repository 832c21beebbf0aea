import AmbitIndex
import AmbitStore
import Foundation

/// The chart of one field, which is also its filter. It counts what all the other filters leave.
package struct FieldChart: Hashable, Sendable, Encodable {
    /// The counts that a chart asks of the screen's plan.
    struct Request {
        fileprivate let field: Layer.Field
        fileprivate var bins: Planned<FacetCounts>?
        fileprivate var values: Planned<[FieldValue: Int]>?

        init(for field: Layer.Field, in resolved: ResolvedState) throws {
            self.field = field
            let query = try resolved.query(without: field.name)
            if field.hasBins {
                bins = try resolved.histogram(of: field, under: query)
            } else {
                values = try resolved.plan.counts(
                    of: FieldName(field.name), in: resolved.select(query, in: resolved.activeLayer),
                    byMembers: resolved.holdsArrays(field))
            }
        }
    }

    /// For a field of numbers or times.
    package struct Histogram: Hashable, Sendable, Encodable {
        /// One more than there are bins. A time is in seconds since 1970.
        package let edges: [Double]
        package let counts: [Int]
        /// Whether the first bin has all the values below its upper edge, and the last all from its lower one.
        package let isOpen: [Bool]
        /// The first and the last bin that the filter reaches into, or nothing if it misses them all.
        package let chosen: [Int]
        /// The filter's lower end, and the first value above it, as they are typed. One that is not set is empty.
        package let limits: [String]
        /// For times, each edge's offset from UTC.
        package let offsets: [Int]?
        package let isLogarithmic: Bool
    }

    private static let mostValues = 30

    package let field: PanelContent.Field
    package private(set) var histogram: Histogram?
    /// For any other field, the ticked values that are not among the commonest, and then those.
    package private(set) var values: [PanelContent.Choice] = []
    /// How many more values match what is typed in the chart.
    package private(set) var moreValues = 0
    /// How many records of a histogram have no value.
    package private(set) var missing = 0

    init(_ request: Request, of resolved: ResolvedState, palette: Palette) throws {
        field = PanelContent.Field(request.field)
        if let facet = try request.bins?.get() {
            (histogram, missing) = (try Histogram(facet.bins, of: request.field, in: resolved), facet.missing)
        }
        guard var counts = try request.values?.get() else { return }
        if let empty = counts.removeValue(forKey: .text("")) { counts[.null, default: 0] += empty }
        let chosen = resolved.state[filterOn: field.name].values
        let countsOfChosen =
            chosen.isEmpty
            ? [:]
            : Dictionary(counts.lazy.map { ($0.asText, $1) }.filter { chosen.contains($0.0) }, uniquingKeysWith: +)
        if case let words = Words.typed(resolved.state.chartSearches[field.name] ?? ""), !words.isEmpty {
            counts = counts.filter { value, _ in words.allSatisfy { Words.text(value.asText, hasWordStarting: $0) } }
        }
        let classes = palette[resolved.activeLayer?.number]
        let commonest = counts.commonest(Self.mostValues).map { (value: $0.value, count: $0.count) }
        let others = chosen.filter { text in !commonest.contains { $0.value.asText == text } }
        values = (others.map { (.text($0), countsOfChosen[$0] ?? 0) } + commonest).map { value, count in
            PanelContent.Choice(
                value: value.asText, count: count,
                colour: classes.field == request.field ? classes.colour(of: value) : nil,
                isChosen: chosen.contains(value.asText))
        }
        moreValues = counts.count - commonest.count
    }
}

extension FieldChart.Histogram {
    fileprivate init?(_ bins: [HistogramBin], of field: Layer.Field, in resolved: ResolvedState) throws {
        guard let layer = resolved.activeLayer, let first = bins.first, let last = bins.last else { return nil }
        let zone = field.type == .time ? try resolved.zone(of: field, in: layer) : nil
        let (low, below) = try resolved.limits(on: field)
        func offset(at seconds: Double) -> Int { zone?.secondsFromGMT(for: Date(timeIntervalSince1970: seconds)) ?? 0 }
        func typed(_ limit: Double?) -> String {
            guard let limit, zone != nil, Timestamp.range.contains(limit) else { return limit?.asText ?? "" }
            let clock = Timestamp(seconds: limit.rounded(), utcOffset: offset(at: limit)).iso.prefix(16)
            return String(clock.hasSuffix("T00:00") ? clock.prefix(10) : clock.replacing("T", with: " "))
        }
        let edges = bins.withOpenEndsShortened.map(\.low) + bins.withOpenEndsShortened.suffix(1).map(\.high)
        (self.edges, counts, isOpen) = (edges, bins.map(\.count), [first.openEnd == .low, last.openEnd == .high])
        chosen = bins.indices(from: low, below: below).map { [$0.lowerBound, $0.upperBound] } ?? []
        // The slider's upper end is included, so no round number stands for it here.
        limits = [typed(low), resolved.state[filterOn: field.name].high == nil ? typed(below) : ""]
        (offsets, isLogarithmic) = (zone == nil ? nil : edges.map(offset), bins.needsLogarithmicScale)
    }
}

extension [HistogramBin] {
    /// Whether one bin holds so much that the others would be flat on a plain scale.
    var needsLogarithmicScale: Bool {
        let tallest = map(\.count).max() ?? 0
        return tallest > 50 && tallest * 10 > reduce(0) { $0 + $1.count } * 7
    }
}
