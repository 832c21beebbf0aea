import AmbitHistory
import AmbitStore

extension ResolvedState {
    /// The query for what is in view, under the search and every filter but that on the field `omitted`.
    ///
    /// A chart or a control leaves out its own filter, so that it shows what else there is to choose.
    func query(without omitted: String? = nil) throws -> Query<Record> {
        let filters = state.filters
        var query = Query(viewport: isTable ? nil : state.camera, layers: visibleLayers.map(\.name))
        var parts = filters.expression.isEmpty ? [] : [try Filter<Record>(parsing: filters.expression)]
        parts += try state.fieldFilters.filter { $0.field != omitted }.flatMap(conditions(of:))
        if let region = try region() { parts.append(Filter(within: region)) }
        query.filter = parts.isEmpty ? nil : Filter(allOf: parts)
        (query.search, query.limit) = (searchedWords, 0)
        if state.history.person != nil { query = try limitedToPerson(query) }
        return try narrowing(omitted != nil && omitted == filters.timeField ? query : limitedToDays(query))
    }

    /// What the records must match. Fixes have no words, so a search leaves a history's days as they are.
    var searchedWords: String { showsDays || !state.hasSearch ? "" : state.search }

    /// The drawn area. That of a shape which has been deleted is empty.
    func region() throws -> Region? {
        switch isTable ? nil : state.filters.region {
        case nil: nil
        case .polygon(let corners): .polygon(corners)
        case .circle(let center, let metres): .circle(center: center, radius: metres)
        case .shape(let id):
            try cache.value(for: id, in: snapshot) { Region(try snapshot.geometry(of: id) ?? Geometry()) }
        }
    }

    /// One layer's part of what a query selects. The whole query is checked, since its filter may name others' fields.
    func select(_ query: Query<Record>, in layer: Layer?) throws -> [Plan.SelectedLayer] {
        try plan.select(query).filter { $0.selection.layer == layer?.number }
    }

    func listQuery() throws -> Query<Record> {
        var query = try query()
        switch state.listScope {
        case .view, .fixes: break
        case .spot(let place): query = try self.query(atSpot: place)
        case .unplaced: (query.viewport, query.filter) = (nil, query.filter.map { $0 && .unplaced } ?? .unplaced)
        }
        if let activeLayer, listsActiveLayerOnly { query.layers = [activeLayer.name] }
        query.sort = state.sort.map { Sort(FieldName($0), descending: state.sortsDescending) }
        if state.sort == nil {
            (query.sortsByRelevance, query.near) = (state.hasSearch, state.hasSearch || isTable ? nil : state.location)
        }
        return query
    }

    /// A table has one layer's columns, and fixes are listed only on their own.
    var listsActiveLayerOnly: Bool { state.showsTable || activeLayer?.kind == .track && !state.listScope.isSpot }

    /// The places within a few centimetres, which is less than a dot at the closest zoom.
    func query(atSpot place: Coordinate) throws -> Query<Record> {
        var query = try query()
        query.viewport = Viewport(center: place, zoom: Viewport.maximumZoom, width: 8, height: 8)
        query.layers = visibleLayers.filter { $0.kind == .places }.map(\.name)
        return query
    }

    /// Whether a field of the active layer is charted and filtered by the members of its arrays.
    func holdsArrays(_ field: Layer.Field) throws -> Bool {
        guard field.type == .text, let activeLayer else { return false }
        return try plan.select(Query(layers: [activeLayer.name])).first?.holdsArrays(in: field.name) == true
    }

    /// The instants of a filter's days, in seconds since 1970. The end is the first that is too late.
    func period(ofDaysIn filter: FieldFilter, on field: Layer.Field) throws -> (start: Double?, end: Double?) {
        guard let activeLayer, filter.firstDay != nil || filter.lastDay != nil else { return (nil, nil) }
        let (low, high) = try span(
            from: filter.firstDay.flatMap(CalendarDay.init),
            before: filter.lastDay.flatMap(CalendarDay.init)?.advanced(by: 1), on: field, of: activeLayer)
        return (low.isFinite ? low : nil, high.isFinite ? high.nextUp : nil)
    }

    private func conditions(of filter: FieldFilter) throws -> [Filter<Record>] {
        guard let field = activeLayer?.field(filter.field) else { return [] }
        var parts: [Filter<Record>] = []
        if !filter.values.isEmpty {
            let isByMembers = try holdsArrays(field) && !filter.values.contains(where: \.isJSONContainer)
            let values = filter.values.flatMap { FieldValue.all(spelt: $0, as: isByMembers ? nil : field.type) }
            parts.append(isByMembers ? .facet(field, withAnyOf: values) : .facet(field, in: values))
        }
        if filter.low != nil || filter.high != nil || filter.below != nil {
            parts.append(.facet(field, from: filter.low, to: filter.high, below: filter.below))
        }
        if case (let start, let end) = try period(ofDaysIn: filter, on: field), start != nil || end != nil {
            parts.append(.facet(field, from: start, below: end))
        }
        return parts
    }
}

extension ExplorerState.ListScope {
    var isSpot: Bool { if case .spot = self { true } else { false } }
}

extension FieldValue {
    /// The values of a type, or of any, that a chip shows as this text. Empty text stands for no value.
    fileprivate static func all(spelt text: String, as type: FieldType?) -> [FieldValue] {
        let number = Int64(text).map(FieldValue.integer) ?? Double(text).flatMap { $0.isFinite ? .number($0) : nil }
        let readings = [.text(text), number, Bool(text).map(FieldValue.boolean)].compactMap { $0 }
        return readings.filter { type == nil || $0.type == type } + (text.isEmpty ? [.null] : [])
    }
}
