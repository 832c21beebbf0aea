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

extension LiveView {
    convenience init(_ query: Query<Row>, in container: StoreContainer?, isInBackground: Bool = false) {
        self.init(query, environment: container?.state, isInBackground: isInBackground)
    }

    var store: Store? { environment?.source as? Store }
}

extension StoreContainer {
    func settle() async {
        await until {
            switch phase {
            case .opening, .importing: false
            case .ready, .openFailed, .importFailed: true
            }
        }
    }
}

let gardenSample = URL(filePath: #filePath).appending(path: "../../../Samples/garden.json").standardized
