import Ambit
import Foundation

/// Times in milliseconds.
struct LiveResults: Encodable {
    /// The share of one core that a live view takes while nothing changes.
    var idleShare = 0.0
    var framesBefore: [Double] = []
    /// From another process's commit until the frame that shows it.
    var outsideWrites: [Timing] = []
    /// After the first of those, which changes 100,000 scattered places.
    var framesAfter: [Double] = []

    struct Timing: Encodable {
        let name: String
        let milliseconds: Double
    }
}

/// Follows the view of the whole world, which is the costliest, while other programs write. It changes the store.
func timeLiveViews(of workload: Workload, storeAt url: URL) async throws -> LiveResults {
    let store = try workload.open(url)
    var results = LiveResults()
    func timeViews() async throws -> [Double] {
        var times: [Double] = []
        for query in try workload.passes.flatMap(\.views).map({ try $0.query() }) {
            let start = ContinuousClock.now
            _ = try await store.frame(query)
            times.append(start.millisecondsAgo)
        }
        return times
    }
    // Both sides of the comparison are the second pass of the views, so the first pass's loading flatters neither.
    _ = try await timeViews()
    results.framesBefore = try await timeViews()

    var world = try workload.passes[0].views[0].query()
    (world.viewport, world.layers) = (Viewport(bounds: .world, zoom: 2), nil)
    var frames = store.frames(world).makeAsyncIterator()
    _ = try await frames.next()?.get()

    let (idleStart, ticks) = (ContinuousClock.now, clock())
    try await Task.sleep(for: .seconds(10))
    results.idleShare = Double(clock() - ticks) / 1000 / idleStart.millisecondsAgo

    let outside = try OutsideWrites(storeAt: url)
    for round in 0..<3 {
        for write in try outside.writes(round: round) {
            async let committed = OutsideWrites.run(write, storeAt: url)
            guard let frame = try await frames.next()?.get() else { throw Failure(message: "The frames ended.") }
            let shown = ContinuousClock.now
            try await results.outsideWrites.append(
                .init(name: write.name, milliseconds: (shown - committed) / .milliseconds(1)))
            try outside.check(frame, after: write)
            guard results.framesAfter.isEmpty else { continue }
            _ = try await timeViews()
            results.framesAfter = try await timeViews()
        }
    }
    return results
}
