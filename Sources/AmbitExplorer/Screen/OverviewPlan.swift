import AmbitStore
import Foundation

/// The queries for the map and the panel. The initializer only adds them to the plan, and the first `get()` runs them
/// all in one walk of the index.
struct OverviewPlan {
    let frame: Planned<Frame<Record>>
    /// The lines to draw, where they are more than the frame's, and those of the marked period with its count of fixes.
    private(set) var lines: Planned<Plan.Drawing>?
    private(set) var markedLines: Planned<Plan.Drawing>?
    private(set) var markedFixes: Planned<Int>?
    /// The user's own pins.
    private(set) var pins: Planned<Page<Record>>?
    /// Each place with its category and its area, unless there are too many.
    let dots: Planned<[PlaceDot]?>
    // Each control is counted without its own filter, so that it shows what else there is to choose.
    private(set) var categories: Planned<[CategoryCount]>?
    private(set) var unrangedMeasure: Planned<Plan.Measure>?

    private static let mostPins = 200

    init(of resolved: ResolvedState) throws {
        let (plan, state) = (resolved.plan, resolved.state)
        var query = try resolved.query()
        query.measure = resolved.measure.map { FieldName($0.name) }
        // A larger screen has room for more markers and vertices.
        let screens = max(1, min(8, state.size.width * state.size.height / (1280 * 800)))
        query.markerBudget = Int(Double(query.markerBudget) * screens)
        query.vertexBudget = Int(Double(query.vertexBudget) * screens)
        query.flaggedLimit = state.showsFlagged ? 2000 : 0
        frame = try plan.frame(query)

        let active = resolved.visibleLayers.first { $0.name == resolved.activeLayer?.name }
        let fields = [active?.roles[.category], state.filters.area == nil ? active?.roles[.area] : nil]
        dots = plan.dots(in: resolved.isTable ? [] : try plan.select(query), limit: MapContent.mostDots, with: fields)

        func drawing(of query: Query<Record>) throws -> Planned<Plan.Drawing> {
            plan.drawing(
                of: try plan.select(query).of(.track), viewport: query.drawnViewport, budget: query.vertexBudget)
        }
        lines = try resolved.queryOfLines(query).map(drawing)
        if var marked = state.segment.map(resolved.query(of:)) {
            markedLines = try drawing(of: marked)
            marked.viewport = nil
            markedFixes = try plan.rowCount(marked)
        }

        // A typed filter may name a field that pins lack, which would be an error in a query of the pins alone.
        if let layer = resolved.pinLayer, query.layers?.contains(layer.name) == true, state.filters.expression.isEmpty {
            var own = Query(viewport: query.viewport, layers: [layer.name])
            own.limit = Self.mostPins
            // In a history, pins are landmarks, and belong to no day.
            if !resolved.isHistory { (own.from, own.to, own.timeRanges) = (query.from, query.to, query.timeRanges) }
            pins = try plan.page(own)
        }

        if let field = active?.roles[.category] {
            var others = try resolved.query(without: .category)
            others.category = FieldName(field)
            categories = try plan.categories(others)
        }
        if state.filters.low != nil || state.filters.high != nil {
            var others = try resolved.query(without: .range)
            others.measure = query.measure
            unrangedMeasure = try plan.measure(others)
        }
    }
}

/// The map, the panel and the history. They are the costly parts of a screen, and are cached, since selecting,
/// searching, sorting and typing in a form do not change them.
struct Overview: Sendable {
    /// A unique id, by which a window that has drawn it can avoid drawing it again.
    let stamp = UUID().uuidString
    let map: MapContent?
    let panel: PanelContent
    let history: HistoryContent?
    let palette: Palette
    /// How many places and shapes are in view.
    let listed: Int

    init(of resolved: ResolvedState) throws {
        palette = try Palette(of: resolved)
        let planned = try OverviewPlan(of: resolved)
        let frame = try planned.frame.get()
        listed = frame.count + frame.shapeCount
        map = resolved.isTable ? nil : try MapContent(frame, planned, of: resolved, palette: palette)
        panel = try PanelContent(frame, planned, of: resolved, palette: palette)
        history = resolved.showsDays ? try HistoryContent(of: resolved, markedFixes: planned.markedFixes?.get()) : nil
    }
}

extension ExplorerState {
    /// The overview's cache key: the state without the parts that an overview does not depend on.
    var forOverview: ExplorerState {
        var state = self
        (state.selection, state.form, state.sheet, state.search, state.isAddingPin) = (nil, nil, nil, "", false)
        (state.window, state.sort, state.sortsDescending, state.erasure) = (.init(), nil, false, nil)
        return state
    }
}
