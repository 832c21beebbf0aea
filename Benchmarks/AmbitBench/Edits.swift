import Ambit
import Foundation

/// Milliseconds from the call that makes an edit, so with its sync to disk, until it shows.
struct EditTimes: Encodable {
    var oneView: [Double] = []
    /// Until the last of the views has it.
    var twentyViews: [Double] = []
}

/// Moves and reprices places under live views of the whole world, which is the costliest. It changes the store.
func timeEdits(of workload: Workload, storeAt url: URL) async throws -> EditTimes {
    let store = try workload.open(url)
    func time(views count: Int) async throws -> [Double] {
        var (streams, sums) = ([LiveFrames<Record>.AsyncIterator](), [Double]())
        for view in 0..<count {
            var world = try workload.passes[0].views[0].query()
            (world.viewport, world.limit) = (Viewport(bounds: .world, zoom: 2), 50 + view)
            var frames = store.frames(world).makeAsyncIterator()
            sums.append(try await frames.next()?.get().summary?.sum ?? 0)
            streams.append(frames)
        }
        var times: [Double] = []
        for row in try await store.page(Query(layers: ["places"])).rows {
            guard let price = row.fields["price"]?.double, let place = row.coordinate else { continue }
            let start = ContinuousClock.now
            try await store.edit { editor in
                try editor.update(row.id, fields: ["price": .number(price + 1)])
                try editor.move(row.id, to: Coordinate(latitude: place.latitude, longitude: -place.longitude))
            }
            for view in streams.indices {
                var frames = streams[view]
                let sum = try await frames.next()?.get().summary?.sum ?? 0
                guard abs(sum - sums[view] - 1) < 0.001 else { throw Failure(message: "The sum did not rise by 1.") }
                (streams[view], sums[view]) = (frames, sum)
            }
            times.append(start.millisecondsAgo)
        }
        return times
    }
    return try await EditTimes(oneView: time(views: 1), twentyViews: time(views: 20))
}
