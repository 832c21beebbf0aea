import AmbitHistory
import AmbitStore

extension Reducer {
    /// Zooming to more places than this uses their layer's bounds, and does not read each position.
    private static let mostPlacesToFit = 300_000

    mutating func open(link: String, size: ExplorerState.Size, timeZone: String) throws {
        // Back and Forward must not throw away what is being typed or drawn, and no link has that.
        let old = state
        defer {
            (state.form, state.cellForm, state.sketch, state.location) = (
                old.form, old.cellForm, old.sketch, old.location
            )
            if let form = old.form { state.selection = form.id }
            if let cell = old.cellForm, cell.layer == state.activeLayerName {
                state.showsTable = true
            } else {
                state.cellForm = nil
            }
        }
        state = ExplorerState(link: link, size: size, timeZone: timeZone)
        if let camera = state.camera { return move(to: camera) }
        if link.drop(while: { $0 == "#" }).isEmpty, try openStartView() { return }
        state = try resolve(\.state)
        // A layer with areas, or a history, is probably the store's main subject. Otherwise all layers are shown.
        if try resolve({ $0.activeLayer?.roles[.area] != nil || $0.isHistory || $0.visibleLayers.count == 1 }) {
            try zoomToActiveLayer()
        } else {
            try showEverything()
        }
    }

    /// Flagged fixes are left out, or one at 0, 0 would zoom every history out to the world.
    mutating func showEverything() throws {
        let bounds = try resolve { resolved in
            let boxes = try resolved.visibleLayers.compactMap { layer in
                layer.kind != .track
                    ? layer.bounds
                    : try Bounds.around(
                        resolved.snapshot.cornersOfGoodFixes(Query(layers: [layer.name])), dropsOutliers: false)
                        ?? layer.bounds
            }
            return boxes.count == 1 ? boxes[0] : Bounds(enclosing: boxes.flatMap(\.splitAtAntimeridian))
        }
        move(to: Viewport.showing(bounds, size: state.size))
    }

    /// Opens the view that the settings name. Returns false if there is none, it is empty, or its area is gone.
    private mutating func openStartView() throws -> Bool {
        let (settings, blank) = (try resolve(\.settings), state)
        let key: ExplorerSettings.Key =
            settings.start == .lastView ? .lastView : settings.start == .lastArea ? .lastArea : .fixedArea
        guard let link = settings.link(key) else { return false }
        state = ExplorerState(link: link, size: state.size, timeZone: state.timeZone)
        if let camera = state.camera, key == .lastView, try resolve({ try $0.hasRecordsInView() }) {
            move(to: camera)
            return true
        }
        if let area = state.filters.area, key != .lastView {
            if try resolve(\.state.filters) != .init() {
                try zoomToActiveLayer()
                return true
            }
            notice = .init("The area \(area.quoted) no longer exists, so this is everything.")
        }
        state = blank
        return false
    }

    mutating func followCamera(_ camera: Viewport, size: ExplorerState.Size) throws {
        (state.camera, state.size) = (camera.reachingPoles, size)
        guard state.filters == .init(), state.listScope == .view, !state.hasSearch, state.charts.isEmpty,
            !state.showsTable,
            state.ticked.isEmpty, state.sheet != .style
        else { return }
        // If the active layer has nothing in view, one that has becomes active.
        let next = try resolve { resolved -> Layer? in
            guard resolved.visibleLayers.count > 1, !resolved.isHistory, let active = resolved.activeLayer,
                try !resolved.hasRecordsInView(of: active)
            else {
                return nil
            }
            return try resolved.visibleLayers.first {
                try $0.name != resolved.pinLayer?.name && resolved.hasRecordsInView(of: $0)
            }
        }
        if let next { state.activate(next) }
    }

    mutating func show(layer name: String) throws {
        guard let layer = try resolve({ $0.layers.first { $0.name == name } }) else { return }
        state.hiddenLayers.removeAll { $0 == name }
        state.activate(layer)
        (state.filters.area, state.listScope) = (nil, .view)
        select(nil)
        if !layer.isTable { try zoomToActiveLayer() }
    }

    mutating func choose(area: String?) throws {
        (state.filters.area, state.listScope) = (area, .view)
        let field = try resolve { $0.activeLayer?.roles[.area] }
        state.filters.areaField = area == nil ? nil : field
        try zoomToActiveLayer()
        if try resolve(\.settings.start) == .lastArea { remember([.lastArea: state.areaLink]) }
    }

    /// Shows the active layer's places in the chosen area, whatever the other filters say.
    private mutating func zoomToActiveLayer() throws {
        var unfiltered = state
        (unfiltered.filters, unfiltered.camera, unfiltered.search) = (
            .init(area: state.filters.area, areaField: state.filters.areaField), nil, ""
        )
        if try zoomToChosenDays() { return }
        let bounds = try store.resolve(unfiltered, cache: cache) { resolved -> Bounds? in
            guard let active = resolved.activeLayer, active.kind != .track else { return resolved.activeLayer?.bounds }
            var query = try resolved.query()
            query.layers = [active.name]
            guard try resolved.plan.rowCount(query).get() <= Self.mostPlacesToFit else { return active.bounds }
            if active.kind == .places { return Bounds.around(try resolved.plan.dots(query).map(\.coordinate)) }
            query.limit = 2000
            guard resolved.state.filters.area != nil else { return active.bounds }
            let boxes = try resolved.plan.rows(query).compactMap { try resolved.snapshot.bounds(ofShape: $0.id) }
            return Bounds.around(
                boxes.flatMap {
                    [
                        Coordinate(latitude: $0.south, longitude: $0.west),
                        Coordinate(latitude: $0.north, longitude: $0.east),
                    ]
                })
        }
        if bounds != nil || state.camera == nil { move(to: Viewport.showing(bounds, size: state.size)) }
    }

    mutating func openCluster(_ id: String, at place: Coordinate) throws {
        var query = try resolve { try $0.query() }
        query.limit = 1
        // An edit may have dissolved the cluster. The map then still zooms in on where it was.
        let cluster = try? store.readCluster(id, of: query, after: nil)
        if let cluster, cluster.openingZoom == nil, let spot = cluster.page.rows.first?.coordinate {
            return list(spot: spot)
        }
        let zoom = max(cluster?.openingZoom ?? 0, (state.camera?.zoom ?? 0).rounded(.down) + 2)
        let target = zoom > (state.camera?.zoom ?? 0) + 3 ? cluster?.page.rows.first?.coordinate ?? place : place
        move(to: Viewport.centered(at: target.wrapped ?? target, zoom: zoom, size: state.size))
    }

    mutating func press(place id: RecordID) throws {
        let (place, placesAtSpot) = try resolve { resolved -> (Coordinate?, Int) in
            guard let place = try resolved.snapshot.record(id)?.coordinate else { return (nil, 0) }
            let query = try resolved.query(atSpot: place)
            return (place, resolved.layer(of: id)?.kind == .places ? try resolved.plan.rowCount(query).get() : 0)
        }
        if let place, state.sketch != nil { return try addVertex(at: place) }
        if let place, state.isAddingPin { return try dropPin(at: place) }
        if let place, try resolve({ $0.layer(of: id)?.holdsVisits == true }), try ask(about: place) { return }
        if let place, placesAtSpot > 1 { return list(spot: place) }
        if case .spot = state.listScope { state.listScope = .view }
        select(id)
        listPosition = .selection
    }

    /// Acts as a press on a place if all that are under the pointer share one spot, and otherwise zooms in on them.
    mutating func press(densityAt place: Coordinate) throws {
        let zoom = state.camera?.zoom ?? 0
        let center = try place.checked()
        let only = try resolve { resolved -> RecordID? in
            var query = try resolved.query(atSpot: center)
            (query.viewport, query.limit) = (Viewport(center: center, zoom: zoom, width: 12, height: 12), 1)
            guard let first = try resolved.plan.rows(query).first, let spot = first.coordinate else { return nil }
            return try resolved.plan.rowCount(query).get() == resolved.plan.rowCount(resolved.query(atSpot: spot)).get()
                ? first.id : nil
        }
        if let only {
            try press(place: only)
        } else {
            move(to: Viewport.centered(at: center, zoom: zoom.rounded(.down) + 2, size: state.size))
        }
    }

    /// Shows where the user stands, lists the nearest first, and opens the nearest place if it could be the one in reach.
    mutating func go(toLocation place: Coordinate, accuracy: Double) throws {
        let (location, reach) = (try place.checked(), max(25, accuracy))
        (state.location, state.sort, state.listScope) = (location, nil, .view)
        move(to: Viewport.centered(at: location, zoom: reach > 200 ? 15 : 19.5, size: state.size))
        let nearest = try resolve { resolved in
            var query = try resolved.query(atSpot: location)
            (query.viewport, query.limit) = (nil, 1)
            return try resolved.plan.nearest(to: location, query).first
        }
        select(nearest.flatMap { $0.metres <= reach ? $0.record.id : nil })
    }

    mutating func submitSearch() throws {
        if let place = try resolve({ try $0.matchingPlaces().first }) { return try show(place: place.id) }
        let best = try resolve { resolved -> RecordID? in
            guard let found = try SearchRequest(of: resolved, limit: SearchRequest.pageSize)?.results().records else {
                return nil
            }
            let isListed = try !resolved.showsDays && resolved.plan.rowCount(resolved.query()).get() > 0
            return found.count == 1 || !isListed ? found.first?.id : nil
        }
        state.resultLimit = 0
        if let best { try visit(best) }
    }

    /// Selects a record, and zooms in far enough to tell it from its neighbours.
    mutating func visit(_ id: RecordID) throws {
        (state.form, state.search) = (nil, "")
        select(id)
        let (size, current) = (state.size, state.camera)
        let (layer, camera) = try resolve { resolved -> (Layer?, Viewport?) in
            let layer = resolved.layer(of: id)
            if let box = try resolved.snapshot.bounds(ofShape: id) {
                return (layer, Viewport.showing(box, size: size))
            }
            guard let layer, let place = try resolved.snapshot.record(id)?.coordinate else { return (layer, nil) }
            if layer.kind == .track {
                return (layer, Viewport.centered(at: place, zoom: max(15, current?.zoom ?? 0), size: size))
            }
            var query = Query(layers: [layer.name])
            query.limit = 40
            let neighbours = try resolved.plan.nearest(to: place, query).compactMap(\.record.coordinate)
            let zoom = min(
                20, Viewport.showing(Bounds.around(neighbours), size: size).zoom.rounded(.down))
            let isInView = current?.bounds.contains(place) == true
            return (
                layer, Viewport.centered(at: place, zoom: max(zoom, 10, isInView ? current?.zoom ?? 0 : 0), size: size)
            )
        }
        if let layer, try layer.name != resolve(\.pinLayer?.name) { state.activate(layer) }
        // The area filter is dropped if it would hide the record.
        if let area = state.filters.area,
            try resolve({ resolved in
                try resolved.activeLayer.flatMap { try resolved.snapshot.record(id)?.text(playing: .area, in: $0) }
                    ?? area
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

extension ResolvedState {
    fileprivate func hasRecordsInView(of layer: Layer? = nil) throws -> Bool {
        try (layer.map { [$0] } ?? visibleLayers).contains { layer in
            var query = Query(viewport: layer.isTable ? nil : state.camera, layers: [layer.name])
            query.limit = 1
            return try !plan.rows(query).isEmpty
        }
    }
}

extension Reducer {
    mutating func choose(daysFrom first: String?, through last: String?) throws {
        let (camera, wasMoving) = (state.camera, movesCamera)
        (state.filters.firstDay, state.filters.lastDay) = (first, last)
        guard try zoomToChosenDays(), let camera, first != last, (state.camera?.zoom ?? 0) < camera.zoom - 1 else {
            return
        }
        // Someone who has zoomed in on a place is choosing among its days, so the map stays there if it has any.
        let hasDays = try resolve { resolved in
            var query = try resolved.chosenHistory()
            query.bounds = camera.bounds
            return try resolved.state.history.tab != .review && !resolved.history(query).distances().isEmpty
        }
        if hasDays { (state.camera, movesCamera) = (camera, wasMoving) }
    }

    /// Shows all of the chosen days. It returns false if the active layer is not a location history, or they are empty.
    mutating func zoomToChosenDays() throws -> Bool {
        let bounds = try resolve { resolved -> Bounds? in
            guard resolved.showsDays, case let query = try resolved.query() else { return nil }
            return try resolved.bounds(ofHistoryIn: resolved.queryOfLines(query) ?? query)
        }
        guard let bounds else { return false }
        move(to: Viewport.showing(bounds, size: state.size, closest: 17))
        return true
    }

    /// Selects a stay or a trip, or deselects it if it is selected already.
    mutating func pick(segmentFrom start: Double, through end: Double) throws {
        guard start <= end, state.segment.map({ [$0.start, $0.end] }) != [start, end] else {
            state.segment = nil
            return
        }
        let segment = ExplorerState.Segment(start: start, end: end, from: start, through: end)
        state.segment = segment
        select(nil)
        if let bounds = try resolve({ try $0.bounds(ofHistoryIn: $0.query(of: segment)) }) {
            move(to: Viewport.showing(bounds, size: state.size, closest: 17))
        }
    }

    mutating func narrowSegment(from: Double, through: Double) {
        guard var segment = state.segment else { return }
        (segment.from, segment.through) = (max(segment.start, from), min(segment.end, through))
        state.segment = segment
    }

    mutating func deleteSegment() throws {
        guard let segment = state.segment else { return }
        let ids = try resolve { resolved in
            var query = try resolved.query(of: segment)
            query.viewport = nil
            return try resolved.snapshot.fixIDs(query)
        }
        let count = try store.editNow { try $0.delete(ids) }
        state.segment = nil
        notice = .init("Deleted \(count.counting("fix")).", offersUndo: count > 0)
    }
}
