import AmbitTiles

/// A map that is changed by adding and removing objects, as `MKMapView` is.
@MainActor
protocol MapSurface: AnyObject {
    associatedtype Annotation
    associatedtype Overlay

    /// Returns an annotation for each marker, in order.
    func addAnnotations(for markers: [PlaceMarker]) -> [Annotation]
    func update(_ annotation: Annotation, to marker: PlaceMarker)
    func removeAnnotations(_ annotations: [Annotation])
    /// Returns an object for each overlay, in order.
    func addOverlays(_ overlays: [MapDrawing.Overlay]) -> [Overlay]
    func removeOverlays(_ overlays: [Overlay])
    /// Nil takes the tiles away.
    func showTiles(from loader: TileLoader?)
    func reloadTiles()
    func moveCamera(to rect: CameraRect)
}

/// Keeps a ``MapSurface`` equal to a live query's frame, and touches only what differs.
@MainActor
final class MapViewModel<Row: Sendable, Surface: MapSurface> {
    /// Gets the row of the selected place, and nil when it is no longer selected.
    var onSelect: @MainActor (Row?) -> Void = { _ in }

    private let results: LiveResults<Row>
    private let surface: Surface
    private let reloadPause: @MainActor () async -> Void
    private let camera = CameraTracker()
    private var tiles: TileReloader<Row>?
    private var drawing = MapDrawing()
    private var annotations: [PlaceMarker.ID: (marker: PlaceMarker, object: Surface.Annotation)] = [:]
    private var overlays: [MapDrawing.Overlay: Surface.Overlay] = [:]
    private var selection: (id: PlaceMarker.ID?, task: Task<Void, Never>?)
    /// Whether the last call of `onSelect` had a row.
    private var hasReportedRow = false

    init(
        _ results: LiveResults<Row>, on surface: Surface,
        reloadPause: @escaping @MainActor () async -> Void = { try? await Task.sleep(for: .milliseconds(500)) }
    ) {
        (self.results, self.surface, self.reloadPause) = (results, surface, reloadPause)
    }

    /// Shows the latest frame, over tiles if there is a style.
    func draw(tiles style: TileStyle?) {
        updateTiles(style)
        show(results.drawing)
    }

    /// Takes all that it has added off the map.
    func clear() {
        updateTiles(nil)
        show(MapDrawing())
    }

    func cameraMoved(to rect: CameraRect, heading: Double, layout: MapLayout) {
        let resized = camera.resized(to: layout)
        guard let viewport = camera.cameraMoved(to: rect, heading: heading) ?? resized else { return }
        results.follow(camera: viewport)
    }

    /// Reports a place's row, or zooms in until a cluster opens. Nil is for when nothing is selected.
    ///
    /// It never reports before it returns, since a map also deselects in the middle of a SwiftUI update.
    @discardableResult
    func select(_ marker: PlaceMarker?) -> Task<Void, Never>? {
        guard marker?.id != selection.id else { return nil }
        selection.task?.cancel()
        let task = Task {
            var row: Row?
            if let id = marker?.recordID { row = await results.read { try await $0.row(id, of: $1) } }
            guard !Task.isCancelled else { return }
            if row != nil || hasReportedRow { onSelect(row) }
            hasReportedRow = row != nil
            if let marker, marker.recordID == nil { await open(marker) }
        }
        selection = (marker?.id, task)
        return task
    }

    private func open(_ cluster: PlaceMarker) async {
        let zoom = await results.read { source, query in
            // The places may have changed since the marker was drawn, and the next frame will show that.
            do { return try await source.cluster(cluster.id, of: query).openingZoom } catch let error as AmbitError
                where error.kind == .notFound
            { return nil }
        }
        guard let zoom, let layout = camera.layout, !Task.isCancelled else { return }
        // A little further, since the map may round to just below that level.
        surface.moveCamera(to: CameraRect(center: cluster.coordinate, zoom: zoom + 0.1, layout: layout))
    }

    func show(_ new: MapDrawing) {
        guard new != drawing else { return }
        drawing = new
        showMarkers(new.markers)
        showOverlays(new.overlays)
    }

    private func showMarkers(_ markers: [PlaceMarker]) {
        var (gone, added) = (annotations, [PlaceMarker]())
        for marker in markers {
            guard let (old, object) = gone.removeValue(forKey: marker.id) else {
                added.append(marker)
                continue
            }
            guard old != marker else { continue }
            annotations[marker.id] = (marker, object)
            surface.update(object, to: marker)
        }
        for id in gone.keys { annotations[id] = nil }
        if let id = selection.id, gone[id] != nil { select(nil) }
        surface.removeAnnotations(gone.values.map(\.object))
        for (marker, object) in zip(added, surface.addAnnotations(for: added)) {
            annotations[marker.id] = (marker, object)
        }
    }

    private func showOverlays(_ wanted: [MapDrawing.Overlay]) {
        var gone = overlays
        let added = wanted.filter { gone.removeValue(forKey: $0) == nil }
        // Adding comes first, so that a line which has grown is never missing from the map.
        overlays.merge(zip(added, surface.addOverlays(added))) { $1 }
        for overlay in gone.keys { overlays[overlay] = nil }
        surface.removeOverlays(Array(gone.values))
    }

    private func updateTiles(_ style: TileStyle?) {
        guard let style else {
            if tiles != nil { surface.showTiles(from: nil) }
            tiles = nil
            return
        }
        let request = results.followed.map { TileReloader.Request(source: $0, query: $1, style: style) }
        if let tiles {
            tiles.update(request)
        } else if let request {
            tiles = TileReloader(request, pause: reloadPause) { [surface] in surface.reloadTiles() }
            surface.showTiles(from: tiles?.loader)
        }
    }
}
