import AmbitCSQLite
import Foundation
import Observation
import Testing

@testable import AmbitUI

/// A store's address in a temporary folder, which goes when this is released.
final class Scratch: Sendable {
    let folder = FileManager.default.temporaryDirectory.appending(path: "ambit-\(UUID().uuidString)")

    var url: URL { folder.appending(path: "test.ambit") }

    init() throws { try FileManager.default.createDirectory(at: folder, withIntermediateDirectories: true) }

    deinit { try? FileManager.default.removeItem(at: folder) }

    /// A launch of the app. Its writes give up at once if the store is busy, unless it `waits`.
    @MainActor
    func launch(importing source: URL? = nil, waits: Bool = true) async -> StoreContainer {
        var options = Store.Options()
        if !waits { options.busyTimeout = 0 }
        let container = StoreContainer(at: url, options: options, importing: source)
        await container.settle()
        return container
    }
}

/// Another program with the store open, such as the `sqlite3` shell.
final class Outsider {
    private var handle: OpaquePointer?

    init(_ scratch: Scratch) throws {
        try #require(sqlite3_open(scratch.url.path, &handle) == SQLITE_OK)
        sqlite3_busy_timeout(handle, 30_000)
    }

    deinit { sqlite3_close(handle) }

    func run(_ sql: String) throws {
        try #require(
            sqlite3_exec(handle, sql, nil, nil, nil) == SQLITE_OK, "\(String(cString: sqlite3_errmsg(handle)))")
    }
}

/// Waits until something that `condition` observes makes it true.
@MainActor
func until(_ condition: () -> Bool) async {
    while !Task.isCancelled {
        let (changes, changed) = AsyncStream.makeStream(of: Void.self)
        if withObservationTracking(condition, onChange: { changed.finish() }) { return }
        for await _ in changes {}
    }
}

/// Stands in for time: whoever waits here does so until the test lets them go.
@MainActor @Observable
final class Gate {
    private(set) var waiting: [CheckedContinuation<Void, Never>] = []

    func wait() async { await withCheckedContinuation { waiting.append($0) } }

    /// Lets them go, once there is anyone.
    func open() async {
        await until { !waiting.isEmpty }
        for continuation in waiting { continuation.resume() }
        waiting = []
    }
}

/// A view with `@Live`. As SwiftUI does, it updates the wrapper before each redraw, and redraws when told to.
@MainActor @Observable
final class LiveView<Row: Sendable> {
    let results = LiveResults<Row>()
    private(set) var redraws = 0
    @ObservationIgnored var query: Query<Row> { didSet { redraw() } }
    @ObservationIgnored var container: StoreContainer? { didSet { redraw() } }
    @ObservationIgnored var isInBackground: Bool { didSet { redraw() } }
    private let camera = CameraTracker()

    init(_ query: Query<Row>, in container: StoreContainer?, isInBackground: Bool = false) {
        (self.query, self.container, self.isInBackground) = (query, container, isInBackground)
        results.willChange = { [weak self] in Task { self?.redraw() } }
        _ = camera.resized(to: .phone)
        redraw()
    }

    func redraw() {
        results.update(query, in: container, isInBackground: isInBackground)
        redraws += 1
    }

    /// Waits for a redraw that shows the answer to the present query, and meets `condition`.
    func settle(until condition: (LiveResults<Row>) -> Bool = { _ in true }) async {
        var seen = -1
        repeat {
            await AmbitUITests.until { redraws > seen }
            seen = redraws
        } while !Task.isCancelled && (results.isLoading || !condition(results))
    }

    func moveCamera(to rect: CameraRect) async {
        if let viewport = camera.cameraMoved(to: rect) { results.follow(camera: viewport) }
        await settle()
    }
}

extension StoreContainer {
    func settle() async {
        await until {
            switch phase {
            case .opening, .importing: false
            case .ready, .unopened, .unimported: true
            }
        }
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

let gardenSample = URL(filePath: #filePath).appending(path: "../../../Samples/garden.json").standardized
