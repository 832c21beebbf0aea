import AmbitHistory
import AmbitStore
import Foundation

/// A window's state, resolved against one snapshot of the store. Choices that are no longer valid are dropped and
/// defaults are filled in. It builds the queries for the screen.
struct ResolvedState {
    /// The controls whose counts leave out their own filter, so that they show what else there is to choose.
    enum Facet {
        case category, range
    }

    static let pinLayerName = "My places"

    let snapshot: StoreSnapshot
    /// Every query of one screen goes into it, so each condition is compiled and scanned once.
    let plan: Plan
    let layers: [Layer]
    let settings: ExplorerSettings
    let cache: ResultCache
    private(set) var state: ExplorerState

    init(_ state: ExplorerState, in snapshot: StoreSnapshot, cache: ResultCache) throws {
        (self.state, self.snapshot, self.cache, plan) = (state, snapshot, cache, Plan(in: snapshot))
        (layers, settings) = try (snapshot.layers(), ExplorerSettings(snapshot.settings()))
        try dropStaleChoices()
    }

    var activeLayer: Layer? { layers.first { $0.name == state.activeLayerName } }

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

    var sorts: [Layer.Field] { activeLayer?.shownFields ?? [] }

    func layer(of id: RecordID) -> Layer? { layers.first { $0.number == id.layer } }

    /// The values of the field that plays a role in the active layer, commonest first.
    func values(playing role: FieldRole) throws -> [CategoryCount] {
        try activeLayer?.field(playing: role).map(values(of:)) ?? []
    }

    private func values(of field: Layer.Field) throws -> [CategoryCount] {
        guard let activeLayer, !showsDays else { return [] }
        return try cache.value(for: ["values", activeLayer.name, field.name], in: snapshot) {
            var query = Query(layers: [activeLayer.name])
            query.category = FieldName(field.name)
            return try Plan(in: snapshot).categories(query).get()
        }
    }

    /// The query for what is in view, under every filter except that of `facet`.
    func query(without facet: Facet? = nil) throws -> Query<Record> {
        let filters = state.filters
        var query = Query(viewport: isTable ? nil : state.camera, layers: visibleLayers.map(\.name))
        var parts = filters.expression.isEmpty ? [] : [try Filter<Record>(parsing: filters.expression)]
        let controls = [
            filters.area.map { FieldFilter(field: filters.areaField ?? "", values: [$0]) },
            facet == .category ? nil : FieldFilter(field: filters.categoryField ?? "", values: filters.categories),
            facet == .range ? nil : FieldFilter(field: measure?.name ?? "", low: filters.low, high: filters.high),
        ]
        parts += try (controls.compactMap { $0 } + filters.byField).flatMap(conditions(of:))
        query.filter = parts.first.map { parts.dropFirst().reduce($0, &&) }
        query.limit = 0
        return try limitedToDays(query)
    }

    private func conditions(of filter: FieldFilter) throws -> [Filter<Record>] {
        guard let activeLayer, let field = activeLayer.field(filter.field) else { return [] }
        var parts: [Filter<Record>] = []
        if !filter.values.isEmpty {
            parts.append(
                .facet(field, in: try values(of: field).map(\.value).filter { filter.values.contains($0.asText) }))
        }
        if filter.low != nil || filter.high != nil { parts.append(.facet(field, from: filter.low, to: filter.high)) }
        if filter.firstDay != nil || filter.lastDay != nil {
            let (low, high) = try span(
                from: filter.firstDay.flatMap(CalendarDay.init),
                before: filter.lastDay.flatMap(CalendarDay.init)?.advanced(by: 1),
                on: field, of: activeLayer)
            parts.append(.facet(field, from: low.isFinite ? low : nil, to: high.isFinite ? high : nil))
        }
        return parts
    }

    func listQuery() throws -> Query<Record> {
        var query = try query()
        // Fixes are listed only on their own, so an active track is queried without the other layers.
        if let activeLayer, activeLayer.kind == .track { query.layers = [activeLayer.name] }
        switch state.listScope {
        case .view, .fixes: break
        case .spot(let place): query = try self.query(atSpot: place)
        case .unplaced: (query.viewport, query.filter) = (nil, query.filter.map { $0 && .unplaced } ?? .unplaced)
        }
        query.sort = state.sort.map { Sort(FieldName($0), descending: state.sortsDescending) }
        return query
    }

    /// The places within a few centimetres, which is less than a dot at the closest zoom.
    func query(atSpot place: Coordinate) throws -> Query<Record> {
        var query = try query()
        query.viewport = Viewport(center: place, zoom: Viewport.maximumZoom, width: 8, height: 8)
        query.layers = visibleLayers.filter { $0.kind == .places }.map(\.name)
        return query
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
        let kept = try state.filters.byField.compactMap(validPart)
        state.filters.byField = kept
        if showsDays { (state.filters.expression, state.filters.byField) = ("", []) } else { state.segment = nil }
        if state.listScope == .fixes, !isHistory { state.listScope = .view }
        if measure == nil { (state.filters.low, state.filters.high) = (nil, nil) }
        if !sorts.contains(where: { $0.name == state.sort }) { (state.sort, state.sortsDescending) = (nil, false) }
        if let area = state.filters.area, try !values(playing: .area).contains(where: { $0.value.asText == area }) {
            state.filters.area = nil
        }
        if !state.filters.categories.isEmpty {
            let known = Set(try values(playing: .category).map(\.value.asText))
            state.filters.categories.removeAll { !known.contains($0) }
        }
        for day in [\ExplorerState.Filters.firstDay, \.lastDay]
        where state.filters[keyPath: day].flatMap(CalendarDay.init) == nil {
            state.filters[keyPath: day] = nil
        }
        state.filters.unbindIdleControls()
    }

    private func validPart(of filter: FieldFilter) throws -> FieldFilter? {
        guard let field = activeLayer?.field(filter.field) else { return nil }
        var filter = filter
        if field.type != .number { (filter.low, filter.high) = (nil, nil) }
        for day in [\FieldFilter.firstDay, \.lastDay]
        where field.type != .time || filter[keyPath: day].flatMap(CalendarDay.init) == nil {
            filter[keyPath: day] = nil
        }
        if field.type == .time { filter.values = [] }
        if !filter.values.isEmpty {
            let known = Set(try values(of: field).map(\.value.asText))
            filter.values.removeAll { !known.contains($0) }
        }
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
