import AmbitHistory
import AmbitStore
import Foundation

/// A window's state, checked against one state of the store: which layers it shows, and the queries that follow.
struct Scene {
    /// The controls that show what else there is to choose, and so are counted without their own filter.
    enum Facet {
        case category, range
    }

    static let pinLayerName = "My places"

    let snapshot: StoreSnapshot
    /// Every question of one screen goes into it, so each condition is compiled and scanned once.
    let plan: Plan
    let layers: [Layer]
    let settings: ExplorerSettings
    let memo: AnswerCache
    private(set) var state: ExplorerState

    init(_ state: ExplorerState, in snapshot: StoreSnapshot, memo: AnswerCache) throws {
        (self.state, self.snapshot, self.memo, plan) = (state, snapshot, memo, Plan(in: snapshot))
        (layers, settings) = try (snapshot.layers(), ExplorerSettings(snapshot.settings()))
        try dropWhatIsGone()
    }

    var lead: Layer? { layers.first { $0.name == state.lead } }

    /// Whether the panel stands alone, because the lead layer has no positions.
    var isTable: Bool { lead?.isTable == true }

    var visibleLayers: [Layer] {
        isTable ? [lead].compactMap { $0 } : layers.filter { !$0.isTable && !state.hiddenLayers.contains($0.name) }
    }

    /// Where pins go: a layer that is named for them, or else one of plain places that nothing was imported into.
    var pinLayer: Layer? {
        let places = layers.filter { $0.kind == .places && !$0.isTable }
        return [Self.pinLayerName.lowercased(), "pins"].lazy.compactMap { name in
            places.first { $0.name.lowercased() == name }
        }.first
            ?? places.first { !$0.isImported && $0.fields.count == Layer.Kind.places.builtInFields.count }
    }

    var measure: Layer.Field? { showsDays ? nil : lead?.field(state.measure) }

    var sorts: [Layer.Field] { lead?.shownFields ?? [] }

    func layer(of id: RecordID) -> Layer? { layers.first { $0.number == id.layer } }

    /// The values of the field that plays a role in the lead layer, commonest first.
    func values(playing role: FieldRole) throws -> [CategoryCount] {
        try lead?.field(playing: role).map(values(of:)) ?? []
    }

    private func values(of field: Layer.Field) throws -> [CategoryCount] {
        guard let lead, !showsDays else { return [] }
        return try memo.answer(to: ["values", lead.name, field.name], in: snapshot) {
            var query = Query(layers: [lead.name])
            query.category = FieldName(field.name)
            return try Plan(in: snapshot).categories(query).get()
        }
    }

    /// What is in view, under every filter but one.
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
        guard let lead, let field = lead.field(filter.field) else { return [] }
        var parts: [Filter<Record>] = []
        if !filter.values.isEmpty {
            parts.append(
                .facet(field, in: try values(of: field).map(\.value).filter { filter.values.contains($0.spelled) }))
        }
        if filter.low != nil || filter.high != nil { parts.append(.facet(field, from: filter.low, to: filter.high)) }
        if filter.firstDay != nil || filter.lastDay != nil {
            let (low, high) = try span(
                from: filter.firstDay.flatMap(CalendarDay.init),
                before: filter.lastDay.flatMap(CalendarDay.init)?.advanced(by: 1),
                on: field, of: lead)
            parts.append(.facet(field, from: low.isFinite ? low : nil, to: high.isFinite ? high : nil))
        }
        return parts
    }

    func listQuery() throws -> Query<Record> {
        var query = try query()
        // Fixes are listed only on their own, so a track that leads must stand alone.
        if let lead, lead.kind == .track { query.layers = [lead.name] }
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
    private mutating func dropWhatIsGone() throws {
        state.hiddenLayers.removeAll { name in !layers.contains { $0.name == name } }
        if self.lead == nil || state.hiddenLayers.contains(state.lead ?? "") {
            let shown = layers.filter { !state.hiddenLayers.contains($0.name) }
            let largest = shown.max { $0.count < $1.count }.flatMap { $0.isHistory ? $0 : nil }
            let best =
                largest ?? shown.first { $0.bounds != nil && $0.kind != .track } ?? shown.first { $0.bounds != nil }
                ?? shown.first
            // What a link asked for without naming a layer still holds.
            if state.lead == nil { state.lead = best?.name } else { state.makeLead(best) }
        }
        let lead = self.lead
        let measures = try self.measures().map(\.name)
        if state.measure.map({ !$0.isEmpty && !measures.contains($0) }) ?? true {
            if let gone = state.measure { state.filters.keepRange(on: gone) }
            state.measure =
                measures.first { $0 == lead?.roles[.measure] }
                ?? (lead?.isImported == false || isTable ? measures.first : nil)
        }
        let measureName = measure?.name
        state.filters.bindControls(
            area: lead?.roles[.area], category: lead?.roles[.category], time: lead?.timeField?.name,
            measure: measureName)
        let kept = try state.filters.byField.compactMap(whatStillApplies)
        state.filters.byField = kept
        if showsDays { (state.filters.expression, state.filters.byField) = ("", []) } else { state.stretch = nil }
        if state.listScope == .fixes, !isHistory { state.listScope = .view }
        if measure == nil { (state.filters.low, state.filters.high) = (nil, nil) }
        if !sorts.contains(where: { $0.name == state.sort }) { (state.sort, state.sortsDescending) = (nil, false) }
        if let area = state.filters.area, try !values(playing: .area).contains(where: { $0.value.spelled == area }) {
            state.filters.area = nil
        }
        if !state.filters.categories.isEmpty {
            let known = Set(try values(playing: .category).map(\.value.spelled))
            state.filters.categories.removeAll { !known.contains($0) }
        }
        for day in [\ExplorerState.Filters.firstDay, \.lastDay]
        where state.filters[keyPath: day].flatMap(CalendarDay.init) == nil {
            state.filters[keyPath: day] = nil
        }
        state.filters.unbindIdleControls()
    }

    private func whatStillApplies(of filter: FieldFilter) throws -> FieldFilter? {
        guard let field = lead?.field(filter.field) else { return nil }
        var filter = filter
        if field.type != .number { (filter.low, filter.high) = (nil, nil) }
        for day in [\FieldFilter.firstDay, \.lastDay]
        where field.type != .time || filter[keyPath: day].flatMap(CalendarDay.init) == nil {
            filter[keyPath: day] = nil
        }
        if field.type == .time { filter.values = [] }
        if !filter.values.isEmpty {
            let known = Set(try values(of: field).map(\.value.spelled))
            filter.values.removeAll { !known.contains($0) }
        }
        return filter.isEmpty ? nil : filter
    }
}

extension ExplorerState {
    /// The limit that was set on the old measure stays. Unlike nil, an empty name is a choice, so the layer's own
    /// measure does not come back.
    mutating func choose(measure field: String?) {
        filters.keepRange(on: measure)
        measure = field ?? ""
    }

    /// Another layer has other fields, so what was chosen among the old ones goes.
    mutating func makeLead(_ layer: Layer?) {
        guard layer?.name != lead else { return }
        (lead, measure, sort, listScope) = (layer?.name, nil, nil, .view)
        filters = Filters(firstDay: filters.firstDay, lastDay: filters.lastDay)
        if layer?.period == nil { filters = Filters() }
    }
}
