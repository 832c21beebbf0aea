import Foundation
import Observation

@testable import AmbitMap

// AmbitUITests has this file too, by a symbolic link.

/// Waits until something that `condition` observes makes it true.
@MainActor
func until(_ condition: () -> Bool) async {
    while !Task.isCancelled {
        let (changes, changed) = AsyncStream.makeStream(of: Void.self)
        if withObservationTracking(condition, onChange: { changed.finish() }) { return }
        for await _ in changes {}
    }
}

/// A view with `@Live`. As SwiftUI does, it updates the wrapper before each redraw, and redraws when told to.
@MainActor @Observable
final class LiveView<Row: Sendable> {
    let results: LiveResults<Row>
    let finger = Finger()
    private(set) var redraws = 0
    @ObservationIgnored var query: Query<Row> { didSet { redraw() } }
    /// The source that the view names, if any.
    @ObservationIgnored var source: (any LayerSource)? { didSet { redraw() } }
    @ObservationIgnored var environment: SourceState? { didSet { redraw() } }
    @ObservationIgnored var isInBackground: Bool { didSet { redraw() } }
    private let camera = CameraTracker()

    init(
        _ query: Query<Row>, source: (any LayerSource)? = nil, environment: SourceState? = nil,
        isInBackground: Bool = false
    ) {
        results = LiveResults(taps: finger.recognizer)
        (self.query, self.source, self.environment, self.isInBackground) = (query, source, environment, isInBackground)
        results.willChange = { [weak self] in Task { self?.redraw() } }
        _ = camera.resized(to: .phone)
        redraw()
    }

    func redraw() {
        if let source {
            results.update(query, in: source, isInBackground: isInBackground)
        } else {
            results.update(query, in: environment, isInBackground: isInBackground)
        }
        redraws += 1
    }

    /// Waits for a redraw that shows the answer to the present query, and meets `condition`.
    func settle(_ condition: (LiveResults<Row>) -> Bool = { _ in true }) async {
        var seen = -1
        repeat {
            await until { redraws > seen }
            seen = redraws
        } while !Task.isCancelled && (results.isLoading || !condition(results))
    }

    func moveCamera(to rect: CameraRect) async {
        if let viewport = camera.cameraMoved(to: rect) { results.follow(camera: viewport) }
        await settle()
    }
}

/// A finger on a map whose points are thousandths of a degree.
@MainActor
final class Finger {
    private(set) var dropped: [Coordinate] = []
    var markers: [PlaceMarker] = []
    var pan = 0.0
    var time = ContinuousClock.now
    private(set) lazy var recognizer = TapRecognizer(doubleTapWait: {}, now: { [unowned self] in time })
    private var pending: [Task<Void, Never>] = []

    func tap(_ x: Double, _ y: Double) {
        let task = recognizer.mapWasTapped(
            at: .init(x: x, y: y), on: at(-y / 1000, x / 1000), among: markers,
            locate: { [self] in .init(x: $0.longitude * 1000 + pan, y: -$0.latitude * 1000) },
            perform: { [self] in dropped.append($0) })
        if let task { pending.append(task) }
    }

    /// Lets the time for a second tap pass, and returns the pins that were dropped since the last rest.
    func rest() async -> [Coordinate] {
        for task in pending { await task.value }
        time += .seconds(3)
        defer { dropped = [] }
        return dropped
    }
}

extension MapLayout {
    /// The safe area of an iPhone.
    static let phone = MapLayout(width: 393, height: 759)
}

extension CameraRect {
    /// What MapKit reports for a phone's map, in its own units, with this centre and this many degrees across.
    init(center: Coordinate, degreesWide: Double) {
        let world = 268_435_456.0
        let (width, y) = (world * degreesWide / 360, 0.5 - log(tan(.pi / 4 + center.latitude * .pi / 360)) / (2 * .pi))
        let height = width * MapLayout.phone.height / MapLayout.phone.width
        self.init(
            x: world * (center.longitude / 360 + 0.5) - width / 2, y: world * y - height / 2, width: width,
            height: height, worldWidth: world)
    }
}

func at(_ latitude: Double, _ longitude: Double) -> Coordinate { Coordinate(latitude: latitude, longitude: longitude) }
