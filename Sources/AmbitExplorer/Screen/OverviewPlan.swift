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
    /// The layers of places and shapes on the map, with the active one last so that it is drawn on top.
    private(set) var layers: [LayerMarks] = []
    /// The clusters of the layers whose style asks for them.
    private(set) var markers: Planned<(markers: [PlaceMarker], droppedLevels: Int)>?
    let charts: [FieldChart.Request]
    // Each control is counted without its own filter, so that it shows what else there is to choose.
    private(set) var categories: Planned<[CategoryCount]>?
    private(set) var unrangedMeasure: Planned<Plan.Measure>?

    private static let mostPins = 200

    init(of resolved: ResolvedState, palette: Palette) throws {
        let (plan, state) = (resolved.plan, resolved.state)
        var query = try resolved.query()
        query.measure = resolved.measure.map { FieldName($0.name) }
        // A larger screen has room for more markers and vertices.
        let screens = max(1, min(8, state.size.width * state.size.height / (1280 * 800)))
        var clustered = query
        (clustered.markerBudget, query.markerBudget) = (Int(Double(query.markerBudget) * screens), 0)
        query.vertexBudget = Int(Double(query.vertexBudget) * screens)
        query.flaggedLimit = state.showsFlagged ? 2000 : 0
        frame = try plan.frame(query)

        let active = resolved.visibleLayers.first { $0.name == resolved.activeLayer?.name }
        charts = try state.charts.compactMap { active?.field($0) }.map { try FieldChart.Request(for: $0, in: resolved) }
        for selected in resolved.isTable ? [] : try plan.select(query).of(.places, .shapes) {
            guard let layer = resolved.layers.first(where: { $0.number == selected.selection.layer }) else { continue }
            try layers.append(LayerMarks(of: layer, selected: selected, by: query, in: resolved, palette: palette))
        }
        layers = layers.filter { $0.layer != active } + layers.filter { $0.layer == active }
        if case let parts = layers.filter({ $0.style.marks == .clusters }), !parts.isEmpty {
            markers = try plan.markers(clustered, in: parts.map(\.selected))
        }

        func drawing(of query: Query<Record>) throws -> Planned<Plan.Drawing> {
            plan.drawing(
                of: try plan.select(query).of(.track), viewport: query.drawnViewport, budget: query.vertexBudget)
        }
        lines = try resolved.queryOfLines(query).map(drawing)
        if var marked = try state.segment.map(resolved.query(of:)) {
            markedLines = try drawing(of: marked)
            marked.viewport = nil
            markedFixes = try plan.rowCount(marked)
        }

        if let layer = resolved.pinLayer, query.layers?.contains(layer.name) == true {
            var own = query
            own.limit = Self.mostPins
            // In a history, pins are landmarks, and belong to no day.
            if resolved.isHistory { (own.from, own.to, own.timeRanges) = (nil, nil, [:]) }
            pins = try plan.page(own, in: resolved.select(own, in: layer))
        }

        if let field = active?.roles[.category] {
            var others = try resolved.query(without: field)
            others.category = FieldName(field)
            categories = try plan.categories(others)
        }
        if let field = resolved.measure?.name, !state[filterOn: field].isEmpty {
            var others = try resolved.query(without: field)
            others.measure = query.measure
            unrangedMeasure = try plan.measure(others)
        }
    }
}

/// The map, the panel and the history. They are the costly parts of a screen, and are cached, since selecting,
/// sorting, drawing and typing in a form do not change them.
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
        let planned = try OverviewPlan(of: resolved, palette: palette)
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
        (state.selection, state.form, state.sheet, state.resultLimit, state.isAddingPin) = (nil, nil, nil, 0, false)
        (state.window, state.sort, state.sortsDescending, state.erasure) = (.init(), nil, false, nil)
        (state.ticked, state.cellForm, state.fieldForm, state.bulkEdit, state.sketch) = ([], nil, nil, nil, nil)
        (state.showsTable, state.location, state.layerOfNewPlaces) = (false, nil, nil)
        return state
    }
}
