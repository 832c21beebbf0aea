import AmbitStore

/// Which view a picture shows.
package struct PictureRequest: Sendable {
    /// A link as the page has it, or the name of a saved view. Without a camera, the picture shows all that is selected.
    package var view = ""
    /// Narrows the view's records down. Its box, if it has one, is what the picture frames.
    package var selection = Query()
    /// The field that colours each layer which has it, in place of the layer's own style.
    package var colourField: String?
    package var includesPrivateZones = false
    package var timeZone = "UTC"
    /// In points.
    package let size: ExplorerState.Size

    /// Fitting the camera to more records than these takes their layer's bounds, and does not read each one.
    private static let (mostPlacesToFit, mostShapesToFit) = (300_000, 2000)

    package init(size: ExplorerState.Size) { self.size = size }

    /// The view, with a camera that has the picture's shape.
    func resolved(in snapshot: StoreSnapshot, cache: ResultCache) throws -> ResolvedState {
        var state = try ExplorerState(link: link(among: snapshot.settings()), size: size, timeZone: timeZone)
        let layers = try snapshot.layers()
        if selection.layers != nil {
            let chosen = try Plan(in: snapshot).select(Query(layers: selection.layers)).map(\.schema.name)
            state.hiddenLayers = layers.map(\.name).filter { !chosen.contains($0) }
        }
        // A table has no map, and as the active layer it would hide the others.
        state.hiddenLayers += layers.filter(\.isTable).map(\.name)
        try colour(layers.filter { !state.hiddenLayers.contains($0.name) }, in: &state)

        func resolve() throws -> ResolvedState {
            var resolved = try ResolvedState(state, in: snapshot, cache: cache)
            resolved.narrowing = { try narrow($0, in: snapshot) }
            return resolved
        }
        if selection.filter != nil || !selection.search.isEmpty || selection.from != nil || selection.to != nil,
            try resolve().drawsHistory
        {
            throw AmbitError(
                .invalidRequest, about: view,
                "The view has a heat map or lines by mode, which no filter, search or period can narrow; expected its days to be chosen in the view itself."
            )
        }
        let framed = selection.viewport.map { Viewport(fitting: $0.bounds, width: size.width, height: size.height) }
        let camera = try framed ?? state.camera ?? .showing(Self.bounds(of: resolve()), size: size)
        state.camera = .centered(at: camera.center, zoom: camera.zoom, size: size)
        return try resolve()
    }

    private func link(among settings: [String: String]) throws -> String {
        let prefix = ExplorerSettings.viewPrefix
        if let saved = settings[prefix + view] { return saved }
        guard !view.isEmpty, !view.contains("=") else { return String(view.drop { view.contains("#") && $0 != "#" }) }
        let names = settings.keys.filter { $0.hasPrefix(prefix) }.map { String($0.dropFirst(prefix.count)) }
        throw AmbitError(
            .invalidRequest, about: view,
            "There is no view \(view.quoted). \(suggestion(for: view, among: names.sorted()))")
    }

    private func colour(_ layers: [Layer], in state: inout ExplorerState) throws {
        guard let name = colourField else { return }
        let found = layers.compactMap { layer in layer.fields.first { $0.name.isSameName(as: name) }.map { (layer, $0) }
        }
        guard !found.isEmpty else { throw AmbitError.unknownField(name, among: layers.flatMap(\.fields).map(\.name)) }
        guard found.contains(where: { $0.0.kind != .track }) else {
            throw AmbitError(
                .invalidRequest, about: name,
                "\(name.quoted) is a field of a track, whose lines no field can colour; expected one of places or shapes."
            )
        }
        for (layer, field) in found { state.styles[layer.name, default: LayerStyle()].set(.colourBy, to: field.name) }
    }

    private func narrow(_ query: Query<Record>, in snapshot: StoreSnapshot) throws -> Query<Record> {
        var query = query
        if let filter = selection.filter {
            (query.filter, query.localMidnights) = (Filter(allOf: [query.filter, filter]), selection.localMidnights)
        }
        if !selection.search.isEmpty { query.search += " " + selection.search }
        if selection.from != nil || selection.to != nil {
            (query.from, query.to, query.timeRanges) = (selection.from, selection.to, selection.timeRanges)
        }
        return try includesPrivateZones ? query : snapshot.leavingOutPrivateZones(query)
    }

    /// The box of the selected records, but for a few stray places, as the page starts with. That of all records could
    /// have a private zone in its middle.
    private static func bounds(of resolved: ResolvedState) throws -> Bounds? {
        var query = try resolved.query()
        query.limit = mostShapesToFit
        var boxes = try [Bounds.around(resolved.snapshot.cornersOfGoodFixes(query), dropsOutliers: false)]
        for layer in resolved.visibleLayers where layer.kind != .track {
            let selected = try resolved.select(query, in: layer)
            if layer.kind == .places {
                let places = try resolved.plan.dots(in: selected, limit: mostPlacesToFit).get()?.map(\.coordinate)
                boxes.append(places.map { Bounds.around($0) } ?? layer.bounds)
            } else if case let page = try resolved.plan.page(query, in: selected).get(), page.nextPage == nil {
                boxes += try page.rows.map { try resolved.snapshot.bounds(ofShape: $0.id) }
            } else {
                boxes.append(layer.bounds)
            }
        }
        let found = boxes.compactMap { $0 }
        return found.count == 1 ? found[0] : Bounds(enclosing: found.flatMap(\.splitAtAntimeridian))
    }
}
