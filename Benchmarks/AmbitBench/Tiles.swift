import AmbitUI
import Foundation

/// A tile's time, and enough of its content to compare with a peer's.
struct TileAnswer: Encodable {
    let milliseconds: Double
    let count: Int
    /// How many pixels hide what lies beneath.
    let opaque: Int
}

/// Times each view's tile once, with nothing warmed up. A view that has a `density` gets that style, and any other dots.
///
/// As a phone, it has a phone's cache and scale, and asks for each view's frame too.
func timeTiles(of workload: Workload, storeAt url: URL, asPhone: Bool) async throws -> [String: [TileAnswer]] {
    var options = Store.Options()
    if asPhone { options.cacheSize = Store.Options.phoneCacheSize }
    let store = try Store(at: url, options: options)
    var answers: [String: [TileAnswer]] = [:]
    for pass in workload.passes {
        for view in pass.views {
            guard let path = view.tile, case let query = try view.query() else { continue }
            if asPhone { _ = try await store.frame(query) }
            let start = ContinuousClock.now
            let tile = try await store.tile(
                TileID(z: path[0], x: path[1], y: path[2]), of: query,
                style: view.density.map { .density(cellSize: Int($0)) } ?? .dots(), scale: asPhone ? 3 : 2)
            let milliseconds = start.millisecondsAgo
            let opaque = stride(from: 3, to: tile.pixels.count, by: 4).count { tile.pixels[$0] == 255 }
            answers[pass.name, default: []].append(
                TileAnswer(milliseconds: milliseconds, count: tile.count, opaque: opaque))
        }
    }
    return answers
}
