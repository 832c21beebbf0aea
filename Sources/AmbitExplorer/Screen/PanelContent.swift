import AmbitHistory
import AmbitIndex
import AmbitStore
import Foundation

/// The figures and controls beside the map.
package struct PanelContent: Sendable, Encodable {
    package struct LayerEntry: Hashable, Sendable, Encodable {
        package let name: String
        package let count: Int
        package let isVisible: Bool
        package let isTable: Bool
    }

    /// How many records of one kind are in view, and how many there are.
    package struct Count: Hashable, Sendable, Encodable {
        /// `place`, `item`, `fix` or `shape`.
        package let noun: String
        package let inView: Int
        package let total: Int
    }

    /// One value of the area or the category.
    package struct Choice: Hashable, Sendable, Encodable {
        /// Empty for the records that have none.
        package let value: String
        package let count: Int
        /// For a category, how many the whole layer has, so that a chip can keep the room for any count.
        package var total: Int?
        package var colour: Int?
        package var isChosen = false
    }

    package struct Field: Hashable, Sendable, Encodable {
        package let name: String
        package let label: String
        package let type: FieldType

        init(_ field: Layer.Field) { (name, label, type) = (field.name, field.label, field.type) }
    }

    package struct Chart: Hashable, Sendable, Encodable {
        package struct Bar: Hashable, Sendable, Encodable {
            package let low: Double
            package let high: Double
            package let count: Int
            /// How many there would be without the slider's range.
            package let wholeCount: Int
            /// `low` or `high`, if the bar also has all the values beyond that edge.
            package let openEnd: String?
        }

        package let bars: [Bar]
        package let count: Int
        package let (mean, minimum, maximum, sum): (Double?, Double?, Double?, Double?)
        /// Whether one bar holds so much that the others would be flat on a plain scale.
        package let isLogarithmic: Bool
        /// What the slider moves by.
        package let step: Double
        /// The upper limit that an added chart of the same field has set.
        package fileprivate(set) var below: Double?
    }

    private static let (mostFixedChips, mostChips) = (12, 30)

    package let layers: [LayerEntry]
    package let counts: [Count]
    /// How many of the visible layers' records have no position, and so are never in view.
    package let unplaced: Int
    /// How many of the fixes in view are left out of the lines.
    package let flagged: Int
    /// Whether the list can be of days or of fixes.
    package let isHistory: Bool
    package let areaLabel: String?
    /// In alphabetical order, with their counts in the whole layer.
    package let areas: [Choice]
    /// How many records the active layer has in all its areas.
    package let activeLayerCount: Int
    package let categoryLabel: String?
    package private(set) var categories: [Choice] = []
    /// Whether there are so many that only those in view are listed.
    package let categoriesFollowView: Bool
    package let measures: [Field]
    package private(set) var chart: Chart?
    /// The first and last day that any visible layer has.
    package private(set) var days: [String]?
    package let charts: [FieldChart]
    package let filters: [ActiveFilter]
    package let hasFilters: Bool
    /// Why the filter that was just entered is invalid.
    package var filterProblem: String?

    init(_ frame: Frame<Record>, _ planned: OverviewPlan, of resolved: ResolvedState, palette: Palette) throws {
        let (active, visible, state) = (resolved.activeLayer, resolved.visibleLayers, resolved.state)
        layers = resolved.layers.map {
            LayerEntry(
                name: $0.name, count: $0.count, isVisible: !state.hiddenLayers.contains($0.name), isTable: $0.isTable)
        }
        // A history's places are where its visits were, and there are fewer of them.
        let areVisits =
            visible.contains(where: \.holdsVisits) && visible.allSatisfy { $0.kind != .places || $0.holdsVisits }
        let sorts: [(Layer.Kind, String, Int)] = [
            (.places, resolved.isTable ? "item" : areVisits ? "visit" : "place", frame.count),
            (.shapes, "shape", frame.shapeCount),
            (.track, "fix", frame.fixCount),
        ]
        let present = sorts.filter { sort in visible.contains { $0.kind == sort.0 } }
        counts =
            (present.isEmpty
            ? [sorts[0]] : present.filter { $0.0 == active?.kind } + present.filter { $0.0 != active?.kind }).map {
                kind, noun, count in
                Count(noun: noun, inView: count, total: visible.filter { $0.kind == kind }.reduce(0) { $0 + $1.count })
            }
        (unplaced, activeLayerCount) = (resolved.isTable ? 0 : visible.unplacedCount, active?.count ?? 0)
        (areaLabel, areas) = (active?.field(playing: .area)?.label, try resolved.areas())
        (categoryLabel, measures) = (
            active?.field(playing: .category)?.label, resolved.showsDays ? [] : try resolved.measures().map(Field.init)
        )
        charts = try planned.charts.map { try FieldChart($0, of: resolved, palette: palette) }
        filters = try ActiveFilter.all(in: resolved)
        (hasFilters, flagged, isHistory) = (
            state.filters != .init() || !filters.isEmpty, frame.flaggedCount, resolved.isHistory
        )
        categoriesFollowView = try resolved.values(playing: .category).count > Self.mostFixedChips
        categories =
            try planned.categories.map { try Self.chips(counting: $0.get(), of: resolved, palette: palette) } ?? []
        chart = try frame.summary.map {
            try Chart(
                $0, histogram: frame.histogram, whole: planned.unrangedMeasure?.get().histogram ?? frame.histogram)
        }
        chart?.below = state.filters[field: state.measure ?? ""].below
        // If the active layer has no times, choosing days would hide all of it. So other layers' days are then offered
        // only for tracks, or if days are already chosen.
        let timed = visible.filter { active?.period != nil || $0.kind == .track || state.filters.hasDays }
        if resolved.isHistory, case let known = try resolved.distances(resolved.wholeHistory()),
            let first = known.first, let last = known.last
        {
            days = [first.day.description, last.day.description]
        } else if case let ends = try timed.flatMap(resolved.days(of:)), let first = ends.min(), let last = ends.max() {
            days = [first.description, last.description]
        }
    }

    /// The chips keep their order in the whole layer, so that none moves as the counts change.
    private static func chips(counting counts: [CategoryCount], of resolved: ResolvedState, palette: Palette) throws
        -> [Choice]
    {
        let inView = Dictionary(counts.map { ($0.value, $0.count) }, uniquingKeysWith: +)
        let classes = palette[resolved.activeLayer?.number]
        let areColoured = classes.field == resolved.activeLayer?.field(playing: .category)
        let chips = try resolved.values(playing: .category).map { whole in
            Choice(
                value: whole.value.asText, count: inView[whole.value] ?? 0, total: whole.count,
                colour: areColoured ? classes.colour(of: whole.value) : nil,
                isChosen: resolved.state.filters.categories.contains(whole.value.asText))
        }
        guard chips.count > mostFixedChips else { return chips }
        return chips.filter { $0.isChosen || $0.count > 0 }.enumerated().filter { $0 < mostChips || $1.isChosen }.map(
            \.element)
    }
}

extension PanelContent.Chart {
    fileprivate init(_ summary: Summary, histogram: [HistogramBin], whole: [HistogramBin]) {
        bars = zip(histogram.withOpenEndsShortened, whole).map {
            Bar(low: $0.low, high: $0.high, count: $0.count, wholeCount: $1.count, openEnd: $0.openEnd?.rawValue)
        }
        (count, mean, minimum, maximum) = (summary.count, summary.mean, summary.minimum, summary.maximum)
        sum = summary.count > 0 ? summary.sum : nil
        isLogarithmic = whole.needsLogarithmicScale
        let width = bars.first.map { $0.high - $0.low } ?? 1
        step = pow(10, log10(width / 5 * 1.001).rounded(.down))
    }
}

extension ResolvedState {
    func areas() throws -> [PanelContent.Choice] {
        try values(playing: .area).filter { !$0.value.asText.isEmpty }
            .map {
                PanelContent.Choice(
                    value: $0.value.asText, count: $0.count, isChosen: $0.value.asText == state.filters.area)
            }
            .sorted { TextOrder.precedes($0.value, $1.value) }
    }
}
