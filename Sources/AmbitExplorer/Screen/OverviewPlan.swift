import AmbitStore

/// All that a pan asks of the store for the map and the panel. It only asks: the first `get()` answers it all in one walk.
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

    init(of scene: Scene) throws {
        let (plan, state) = (scene.plan, scene.state)
        var query = try scene.query()
        query.measure = scene.measure.map { FieldName($0.name) }
        // A larger screen has room for more.
        let screens = max(1, min(8, state.size.width * state.size.height / (1280 * 800)))
        query.markerBudget = Int(Double(query.markerBudget) * screens)
        query.vertexBudget = Int(Double(query.vertexBudget) * screens)
        query.flaggedLimit = state.showsFlagged ? 2000 : 0
        frame = try plan.frame(query)

        let lead = scene.visibleLayers.first { $0.name == scene.lead?.name }
        let fields = [lead?.roles[.category], state.filters.area == nil ? lead?.roles[.area] : nil]
        dots = plan.dots(in: scene.isTable ? [] : try plan.select(query), limit: MapContent.mostDots, with: fields)

        func drawing(of query: Query<Record>) throws -> Planned<Plan.Drawing> {
            plan.drawing(
                of: try plan.select(query).of(.track), viewport: query.drawnViewport, budget: query.vertexBudget)
        }
        lines = try scene.queryOfLines(query).map(drawing)
        if var marked = state.stretch.map(scene.query(of:)) {
            markedLines = try drawing(of: marked)
            marked.viewport = nil
            markedFixes = try plan.rowCount(marked)
        }

        // A typed filter may name a field that pins lack, which would make it a wrong call for them alone.
        if let layer = scene.pinLayer, query.layers?.contains(layer.name) == true, state.filters.expression.isEmpty {
            var own = Query(viewport: query.viewport, layers: [layer.name])
            own.limit = Self.mostPins
            // In a history, pins are landmarks, and belong to no day.
            if !scene.isHistory { (own.from, own.to, own.timeRanges) = (query.from, query.to, query.timeRanges) }
            pins = try plan.page(own)
        }

        if let field = lead?.roles[.category] {
            var others = try scene.query(without: .category)
            others.category = FieldName(field)
            categories = try plan.categories(others)
        }
        if state.filters.low != nil || state.filters.high != nil {
            var others = try scene.query(without: .range)
            others.measure = query.measure
            unrangedMeasure = try plan.measure(others)
        }
    }
}
