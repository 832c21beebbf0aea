import Observation
import Testing

@testable import AmbitMap
@testable import AmbitQuery

private struct Pin: Storable, Equatable {
    let id: Int
    var name: String
    var coordinate: Coordinate
}

/// A map that holds objects as `MKMapView` does, and counts what is done to it.
@MainActor @Observable
private final class RecordingSurface: MapSurface {
    final class Annotation {
        var marker: PlaceMarker

        init(_ marker: PlaceMarker) { self.marker = marker }
    }

    var annotations: [Annotation] = []
    var overlays: [MapDrawing.Overlay] = []
    var loader: TileLoader?
    var camera: CameraRect?
    var selected: [Pin?] = []
    var touches = 0
    var reloads = 0

    var names: Set<String> { Set(annotations.map { $0.marker.name ?? "\($0.marker.count)" }) }

    func addAnnotations(for markers: [PlaceMarker]) -> [Annotation] {
        annotations += markers.map(Annotation.init)
        touches += markers.count
        return annotations.suffix(markers.count)
    }

    func update(_ annotation: Annotation, to marker: PlaceMarker) {
        (annotation.marker, touches) = (marker, touches + 1)
    }

    func removeAnnotations(_ gone: [Annotation]) {
        annotations.removeAll { shown in gone.contains { $0 === shown } }
        touches += gone.count
    }

    func addOverlays(_ added: [MapDrawing.Overlay]) -> [MapDrawing.Overlay] {
        (overlays, touches) = (overlays + added, touches + added.count)
        return added
    }

    func removeOverlays(_ gone: [MapDrawing.Overlay]) {
        (overlays, touches) = (overlays.filter { !gone.contains($0) }, touches + gone.count)
    }

    func showTiles(from loader: TileLoader?) { self.loader = loader }
    func reloadTiles() { reloads += 1 }
    func moveCamera(to rect: CameraRect) { camera = rect }
}

@MainActor @Suite(.timeLimit(.minutes(5))) struct MapViewTests {
    private let pins = ArraySource(
        [
            Pin(id: 1, name: "Ash", coordinate: at(0, -8)), Pin(id: 2, name: "Elm", coordinate: at(0, 8)),
            Pin(id: 3, name: "Fir", coordinate: at(15, 0)), Pin(id: 4, name: "Oak", coordinate: at(15.001, 0)),
        ], position: { $0.coordinate }, name: { $0.name })
    private let map = RecordingSurface()
    private let driver: ResultsDriver<Pin>
    private let model: MapViewModel<Pin, RecordingSurface>
    /// Each element ends one pause between reloads.
    private let pauseEnds: AsyncStream<Void>.Continuation

    init() async {
        let (ends, pauseEnds) = AsyncStream.makeStream(of: Void.self)
        (self.pauseEnds, driver) = (pauseEnds, ResultsDriver(pins.query(), in: pins))
        model = MapViewModel(driver.results, on: map) { for await _ in ends { break } }
        driver.didChange = { [model] in model.draw(tiles: .density(cellSize: 64)) }
        model.cameraMoved(to: CameraRect(center: at(0, 0), degreesWide: 30), heading: 0, layout: .phone)
        await until { map.names == ["Ash", "Elm", "2"] && !driver.results.isLoading }
    }

    private func marker(_ name: String?) throws -> PlaceMarker {
        try #require(map.annotations.first { $0.marker.name == name }).marker
    }

    private func tileCount() async throws -> Int? {
        try await map.loader?.tile(TileID(z: 0, x: 0, y: 0), scale: 1).count
    }

    @Test func onlyTheAnnotationsThatDifferAreTouched() async throws {
        let ash = try #require(map.annotations.first { $0.marker.name == "Ash" })
        let before = map.touches
        pins.values[0] = Pin(id: 1, name: "Yew", coordinate: at(1, -8))
        await until { map.touches > before }
        #expect(ash.marker.name == "Yew" && ash.marker.coordinate == at(1, -8) && map.touches == before + 1)

        pins.values[1] = Pin(id: 5, name: "Bay", coordinate: at(-15, 0))
        await until { map.names == ["Yew", "Bay", "2"] }
        #expect(map.touches == before + 3 && map.annotations.count == 3 && map.annotations.contains { $0 === ash })

        model.clear()
        #expect(map.annotations.isEmpty && map.loader == nil)
    }

    @Test func onlyTheOverlaysThatDifferAreReplaced() {
        func drawing(_ ends: Double...) -> MapDrawing {
            let lines = ends.map { Geometry(lines: [[at(0, 0), at($0, 1)]]) }
            let shapes = lines.map { VisibleShape(id: RecordID(layer: 1, row: 1), geometry: $0, dot: nil, count: 1) }
            return MapDrawing(markers: [], lines: [], shapes: shapes, zoom: 3)
        }
        model.show(drawing(1, 2))
        let before = map.touches
        model.show(drawing(2, 3))
        #expect(map.overlays == drawing(2, 3).overlays && map.overlays.count == 2 && map.touches == before + 2)
    }

    @Test func aSelectionLeadsToTheLatestRowAndEndsWithItsMarker() async throws {
        model.onSelect = { [map] in map.selected.append($0) }
        try model.select(marker("Ash"))
        try model.select(marker("Elm"))
        await until { !map.selected.isEmpty }
        pins.values.remove(at: 1)
        await until { map.selected.count > 1 }
        #expect(map.selected.map { $0?.name } == ["Elm", nil])
    }

    @Test func selectingAClusterZoomsUntilItOpens() async throws {
        model.onSelect = { _ in Issue.record("A cluster has no row.") }
        try await model.select(marker(nil))?.value
        model.cameraMoved(to: try #require(map.camera), heading: 0, layout: .phone)
        await until { map.names == ["Fir", "Oak"] }
    }

    @Test func aBurstOfChangesReloadsTheTilesAtItsStartAndItsEnd() async throws {
        #expect(try await tileCount() == 4 && map.reloads == 0)
        pins.values.removeLast()
        await until { map.reloads == 1 }
        for name in ["A", "E", "F"] { driver.query.filter = \.name >= name }
        #expect(try await tileCount() == 3 && map.reloads == 1)
        pauseEnds.yield()
        await until { map.reloads == 2 }
        #expect(try await tileCount() == 1)
    }

    @Test func theCameraAndTheListLeaveTheTilesAlone() async {
        driver.query.limit = 1
        model.cameraMoved(to: CameraRect(center: at(0, 8), degreesWide: 1), heading: 0, layout: .phone)
        await until { map.names == ["Elm"] }
        #expect(map.reloads == 0)
    }

    @Test func aPausedMapCatchesUpWhenItResumes() async {
        driver.isPaused = true
        pins.values.removeFirst()
        for _ in 0..<20 { await Task.yield() }
        #expect(map.reloads == 0 && map.names.contains("Ash"))
        driver.isPaused = false
        await until { !map.names.contains("Ash") }
        #expect(map.reloads == 1)
    }
}
