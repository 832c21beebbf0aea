import AmbitStore

extension Turn {
    /// The most places whose positions are read to frame them. Beyond that, their layer's box will do.
    private static let mostFramed = 300_000

    mutating func open(link: String, size: ExplorerState.Size, timeZone: String) throws {
        state = ExplorerState(link: link, size: size, timeZone: timeZone)
        if let camera = state.camera { return move(to: camera) }
        if link.drop(while: { $0 == "#" }).isEmpty, try startAsSettingsSay() { return }
        state = try scene(\.state)
        // A collection that has areas is what the store is about. Otherwise every layer may matter.
        if try scene({ $0.lead?.roles[.area] != nil || $0.isHistory || $0.visibleLayers.count == 1 }) {
            try frameLead()
        } else {
            try showEverything()
        }
    }

    /// Flagged fixes are left out, or one at 0, 0 would zoom every history out to the world.
    mutating func showEverything() throws {
        let bounds = try scene { scene in
            let boxes = try scene.visibleLayers.compactMap { layer in
                layer.kind != .track
                    ? layer.bounds
                    : try Framing.bounds(
                        ofMost: scene.snapshot.cornersOfGoodFixes(Query(layers: [layer.name])), dropsStrays: false)
                        ?? layer.bounds
            }
            return boxes.count == 1 ? boxes[0] : Bounds(enclosing: boxes.flatMap(\.plainParts))
        }
        move(to: Framing.camera(showing: bounds, size: state.size))
    }

    /// Returns false if they say nothing, or name a view that is now empty or an area that is gone.
    private mutating func startAsSettingsSay() throws -> Bool {
        let (settings, blank) = (try scene(\.settings), state)
        let key: ExplorerSettings.Key =
            settings.start == .lastView ? .lastView : settings.start == .lastArea ? .lastArea : .fixedArea
        guard let link = settings.link(key) else { return false }
        state = ExplorerState(link: link, size: state.size, timeZone: state.timeZone)
        if let camera = state.camera, key == .lastView, try scene({ try $0.hasRecordsInView() }) {
            move(to: camera)
            return true
        }
        if let area = state.filters.area, key != .lastView {
            if try scene(\.state.filters) != .init() {
                try frameLead()
                return true
            }
            notice = .init("The area \(area.quoted) no longer exists, so this is everything.")
        }
        state = blank
        return false
    }

    mutating func followCamera(_ camera: Viewport, size: ExplorerState.Size) throws {
        (state.camera, state.size) = (camera.reachingPoles, size)
        guard state.filters == .init(), state.listScope == .view else { return }
        // The panel's figures turn to whichever layer the map has been moved to.
        let next = try scene { scene -> Layer? in
            guard scene.visibleLayers.count > 1, !scene.isHistory, let lead = scene.lead,
                try !scene.hasRecordsInView(of: lead)
            else {
                return nil
            }
            return try scene.visibleLayers.first {
                try $0.name != scene.pinLayer?.name && scene.hasRecordsInView(of: $0)
            }
        }
        if let next { state.makeLead(next) }
    }

    mutating func show(layer name: String) throws {
        guard let layer = try scene({ $0.layers.first { $0.name == name } }) else { return }
        state.hiddenLayers.removeAll { $0 == name }
        state.makeLead(layer)
        (state.filters.area, state.listScope) = (nil, .view)
        select(nil)
        if !layer.isTable { try frameLead() }
    }

    mutating func choose(area: String?) throws {
        (state.filters.area, state.listScope) = (area, .view)
        let field = try scene { $0.lead?.roles[.area] }
        state.filters.areaField = area == nil ? nil : field
        try frameLead()
        if try scene(\.settings.start) == .lastArea { remember([.lastArea: state.areaLink]) }
    }

    /// Shows the lead layer's places in the chosen area, whatever the other filters say.
    private mutating func frameLead() throws {
        var unfiltered = state
        (unfiltered.filters, unfiltered.camera) = (
            .init(area: state.filters.area, areaField: state.filters.areaField), nil
        )
        if try frameHistory() { return }
        let bounds = try explorer.withScene(unfiltered) { scene -> Bounds? in
            guard let lead = scene.lead, lead.kind != .track else { return scene.lead?.bounds }
            var query = try scene.query()
            query.layers = [lead.name]
            guard try scene.plan.rowCount(query).get() <= Self.mostFramed else { return lead.bounds }
            if lead.kind == .places { return Framing.bounds(ofMost: try scene.plan.dots(query).map(\.coordinate)) }
            query.limit = 2000
            guard scene.state.filters.area != nil else { return lead.bounds }
            let boxes = try scene.plan.rows(query).compactMap { try scene.snapshot.bounds(ofShape: $0.id) }
            return Framing.bounds(
                ofMost: boxes.flatMap {
                    [
                        Coordinate(latitude: $0.south, longitude: $0.west),
                        Coordinate(latitude: $0.north, longitude: $0.east),
                    ]
                })
        }
        if bounds != nil || state.camera == nil { move(to: Framing.camera(showing: bounds, size: state.size)) }
    }

    mutating func openCluster(_ id: String, at place: Coordinate) throws {
        var query = try scene { try $0.query() }
        query.limit = 1
        // One that has just changed is gone, and zooming in on where it was is still what the user meant.
        let cluster = try? store.readCluster(id, of: query, after: nil)
        if let cluster, cluster.openingZoom == nil, let spot = cluster.page.rows.first?.coordinate {
            return list(spot: spot)
        }
        let zoom = max(cluster?.openingZoom ?? 0, (state.camera?.zoom ?? 0).rounded(.down) + 2)
        let target = zoom > (state.camera?.zoom ?? 0) + 3 ? cluster?.page.rows.first?.coordinate ?? place : place
        move(to: Framing.camera(at: target.wrapped ?? target, zoom: zoom, size: state.size))
    }

    mutating func press(place id: RecordID) throws {
        let (place, company) = try scene { scene -> (Coordinate?, Int) in
            guard let place = try scene.snapshot.record(id)?.coordinate else { return (nil, 0) }
            let query = try scene.query(atSpot: place)
            return (place, scene.layer(of: id)?.kind == .places ? try scene.plan.rowCount(query).get() : 0)
        }
        if let place, state.isAddingPin { return try dropPin(at: place) }
        if let place, company > 1 { return list(spot: place) }
        if case .spot = state.listScope { state.listScope = .view }
        select(id)
        listPosition = .selection
    }

    /// Selects a record, and flies to where it can be told from its neighbours.
    mutating func visit(_ id: RecordID) throws {
        state.form = nil
        select(id)
        let (size, current) = (state.size, state.camera)
        let (layer, camera) = try scene { scene -> (Layer?, Viewport?) in
            let layer = scene.layer(of: id)
            if let box = try scene.snapshot.bounds(ofShape: id) {
                return (layer, Framing.camera(showing: box, size: size))
            }
            guard let layer, let place = try scene.snapshot.record(id)?.coordinate else { return (layer, nil) }
            if layer.kind == .track {
                return (layer, Framing.camera(at: place, zoom: max(15, current?.zoom ?? 0), size: size))
            }
            var query = Query(layers: [layer.name])
            query.limit = 40
            let neighbours = try scene.plan.nearest(to: place, query).compactMap(\.record.coordinate)
            let zoom = min(
                20, Framing.camera(showing: Framing.bounds(ofMost: neighbours), size: size).zoom.rounded(.down))
            let isInView = current?.bounds.contains(place) == true
            return (
                layer, Framing.camera(at: place, zoom: max(zoom, 10, isInView ? current?.zoom ?? 0 : 0), size: size)
            )
        }
        if let layer, try layer.name != scene(\.pinLayer?.name) { state.makeLead(layer) }
        // An area that the record is not in would leave the map empty around it.
        if let area = state.filters.area,
            try scene({ scene in
                try scene.lead.flatMap { try scene.snapshot.record(id)?.text(playing: .area, in: $0) } ?? area
            }) != area
        {
            state.filters.area = nil
        }
        if let camera { move(to: camera) } else { listPosition = .selection }
    }

    private mutating func list(spot: Coordinate) {
        state.listScope = .spot(spot)
        select(nil)
    }
}

extension Scene {
    fileprivate func hasRecordsInView(of layer: Layer? = nil) throws -> Bool {
        try (layer.map { [$0] } ?? visibleLayers).contains { layer in
            var query = Query(viewport: layer.isTable ? nil : state.camera, layers: [layer.name])
            query.limit = 1
            return try !plan.rows(query).isEmpty
        }
    }
}
