import AmbitHistory
import AmbitStore
import AmbitSupport
import Foundation

/// A window's state, resolved against one snapshot of the store. Choices that are no longer valid are dropped and
/// defaults are filled in. It builds the queries for the screen.
struct ResolvedState {
    static let (pinLayerName, shapeLayerName) = ("My places", "My shapes")
    private static let mostCharts = 24

    let snapshot: StoreSnapshot
    /// Every query of one screen goes into it, so each condition is compiled and scanned once.
    let plan: Plan
    let layers: [Layer]
    let settings: ExplorerSettings
    /// All of the store's settings, by their keys.
    let savedSettings: [String: String]
    let cache: ResultCache
    private(set) var state: ExplorerState
    /// What a picture adds to the query of the view, such as leaving out the private zones.
    var narrowing: (Query<Record>) throws -> Query<Record> = { $0 }

    init(_ state: ExplorerState, in snapshot: StoreSnapshot, cache: ResultCache) throws {
        (self.state, self.snapshot, self.cache, plan) = (state, snapshot, cache, Plan(in: snapshot))
        (layers, savedSettings) = try (snapshot.layers(), snapshot.settings())
        settings = ExplorerSettings(savedSettings)
        try dropStaleChoices()
    }

    var activeLayer: Layer? { layer(named: state.activeLayerName) }

    func layer(named name: String?) -> Layer? { layers.first { $0.name == name } }

    /// Nil also if another program has written something else there.
    func saved<Value: Decodable>(_ setting: LayerSetting, of layer: Layer) -> Value? {
        savedSettings[setting.key(inLayer: layer.number)].flatMap {
            try? JSONDecoder().decode(Value.self, from: Data($0.utf8))
        }
    }

    func style(of layer: Layer) -> LayerStyle {
        (state.styles[layer.name] ?? saved(.style, of: layer) ?? LayerStyle()).valid(for: layer)
    }

    /// Whether there is no map, because the active layer has no positions.
    var isTable: Bool { activeLayer?.isTable == true }

    var visibleLayers: [Layer] {
        isTable
            ? [activeLayer].compactMap { $0 } : layers.filter { !$0.isTable && !state.hiddenLayers.contains($0.name) }
    }

    /// Where pins go: a layer that is named for them, or else one of plain places that nothing was imported into.
    var pinLayer: Layer? {
        let places = layers.filter { $0.kind == .places && !$0.isTable }
        return [Self.pinLayerName.lowercased(), "pins"].lazy.compactMap { name in
            places.first { $0.name.lowercased() == name }
        }.first
            ?? places.first { !$0.isImported && $0.fields.count == Layer.Kind.places.builtInFields.count }
    }

    var measure: Layer.Field? { showsDays ? nil : activeLayer?.field(state.measure) }

    var sorts: [Layer.Field] { activeLayer?.fieldsByImportance ?? [] }

    func layer(of id: RecordID) -> Layer? { layers.first { $0.number == id.layer } }

    /// The values of the field that plays a role in the active layer, commonest first.
    func values(playing role: FieldRole) throws -> [CategoryCount] {
        guard let activeLayer, !showsDays, let field = activeLayer.field(playing: role) else { return [] }
        return try values(of: field, in: activeLayer)
    }

    /// The commonest values of a field in a whole layer, up to `CategoryCount.limit`.
    func values(of field: Layer.Field, in layer: Layer) throws -> [CategoryCount] {
        try cache.value(for: ["values", layer.name, field.name], in: snapshot) {
            var query = Query(layers: [layer.name])
            query.category = FieldName(field.name)
            return try Plan(in: snapshot).categories(query).get()
        }
    }

    /// A link may be old, and another writer may have taken a layer, a field or an area away.
    private mutating func dropStaleChoices() throws {
        state.hiddenLayers.removeAll { name in !layers.contains { $0.name == name } }
        if self.activeLayer == nil || state.hiddenLayers.contains(state.activeLayerName ?? "") {
            let shown = layers.filter { !state.hiddenLayers.contains($0.name) }
            let largest = shown.max { $0.count < $1.count }.flatMap { $0.isHistory ? $0 : nil }
            let best =
                largest ?? shown.first { $0.bounds != nil && $0.kind != .track } ?? shown.first { $0.bounds != nil }
                ?? shown.first
            // A link that names no layer keeps its filters, which `activate` would clear.
            if state.activeLayerName == nil { state.activeLayerName = best?.name } else { state.activate(best) }
        }
        let activeLayer = activeLayer
        let measures = try self.measures().map(\.name)
        if state.measure.map({ !$0.isEmpty && !measures.contains($0) }) ?? true {
            if let gone = state.measure { state.filters.keepRange(on: gone) }
            state.measure =
                measures.first { $0 == activeLayer?.roles[.measure] }
                ?? (activeLayer?.isImported == false || isTable ? measures.first : nil)
        }
        let measureName = measure?.name
        state.filters.bindControls(
            area: activeLayer?.roles[.area], category: activeLayer?.roles[.category],
            time: activeLayer?.timeField?.name,
            measure: measureName)
        let kept = state.filters.byField.compactMap(validPart)
        state.filters.byField = kept
        if showsDays { (state.filters.expression, state.filters.byField) = ("", []) } else { state.segment = nil }
        if state.listScope == .fixes, !isHistory { state.listScope = .view }
        if measure == nil { (state.filters.low, state.filters.high) = (nil, nil) }
        if !sorts.contains(where: { $0.name == state.sort }) { (state.sort, state.sortsDescending) = (nil, false) }
        if let area = state.filters.area, case let known = try values(playing: .area),
            known.count < CategoryCount.limit,
            !known.contains(where: { $0.value.asText == area })
        {
            state.filters.area = nil
        }
        if showsDays { state.filters.categories = [] }
        let charts = showsDays ? [] : state.charts.uniqued().filter { activeLayer?.field($0) != nil }
        state.charts = Array(charts.prefix(Self.mostCharts))
        if !charts.contains(state.playingChart ?? "") { state.playingChart = nil }
        state.styles = state.styles.filter { [layers] name, _ in layers.contains { $0.name == name } }
        if showsDays || activeLayer == nil { state.showsTable = false }
        state.ticked.removeAll { $0.layer != activeLayer?.number }
        for day in [\ExplorerState.Filters.firstDay, \.lastDay]
        where state.filters[keyPath: day].flatMap(CalendarDay.init) == nil {
            state.filters[keyPath: day] = nil
        }
        state.filters.unbindIdleControls()
    }

    /// A value that no record has any more stays chosen. Dropping it would widen what an edit or an export takes.
    private func validPart(of filter: FieldFilter) -> FieldFilter? {
        guard let field = activeLayer?.field(filter.field) else { return nil }
        var filter = filter
        if !field.hasBins { (filter.low, filter.high, filter.below) = (nil, nil, nil) }
        for day in [\FieldFilter.firstDay, \.lastDay]
        where field.type != .time || filter[keyPath: day].flatMap(CalendarDay.init) == nil {
            filter[keyPath: day] = nil
        }
        if field.type == .time { filter.values = [] }
        return filter.isEmpty ? nil : filter
    }
}

extension Store {
    /// Resolves a window's state against the latest snapshot, which stays open while `body` runs.
    func resolve<Output>(_ state: ExplorerState, cache: ResultCache, _ body: (ResolvedState) throws -> Output) throws
        -> Output
    {
        try read { try body(ResolvedState(state, in: $0, cache: cache)) }
    }
}
