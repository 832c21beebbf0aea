import AmbitUI
import Foundation

/// A walk with a fix for each second of a clock of its own, which runs as fast as the recorder takes them.
@MainActor
private final class SimulatedWalk: LocationSource {
    weak var recorder: Recorder?
    private let seconds: Int
    private let spool: String
    private var now = 0
    private var isPausing = false

    init(seconds: Int, spool: String) { (self.seconds, self.spool) = (seconds, spool) }

    func deliverFixes(to receive: @escaping @MainActor (Fix) -> Void) async {
        while now < seconds {
            let place = Coordinate(
                latitude: 45.5 + Double(now) / 81_111, longitude: -73.57 + sin(Double(now) / 99) / 999)
            let time = Date(timeIntervalSince1970: 1_700_000_000.123 + Double(now))
            receive(Fix(place, time: time, accuracy: 4.7123456789, altitude: 36.123456789, speed: 1.3987654321))
            now += 1
            // The system would write the spool's last page back about this often.
            if now % 30 == 0 { try? FileHandle(forWritingAtPath: spool)?.synchronize() }
            // A real second is long enough for any write to finish.
            repeat { for _ in 0..<4 { await Task.yield() } } while !isPausing && recorder?.unsavedCount != 0
        }
    }

    func pause(for length: Int) async {
        let end = now + length
        isPausing = true
        while now < end, !Task.isCancelled { await Task.yield() }
        isPausing = false
    }
}

/// The bytes that this process has caused to be written to disk. Only Linux tells.
private func bytesWritten() throws -> Int {
    let text = try FileHandle(forReadingFrom: URL(filePath: "/proc/self/io")).readToEnd() ?? Data()
    return String(decoding: text, as: UTF8.self).firstMatch(of: /\nwrite_bytes: (\d+)/).flatMap { Int($0.1) } ?? 0
}

/// Records an hour in each of the app's phases, on a track of its own, and gives the bytes written and the fixes saved.
@MainActor
func measureRecording(storeAt url: URL) async throws -> [String: [String: Int]] {
    var options = Store.Options()
    options.compactionDelay = 86_400
    let store = try Store(at: url, options: options)
    let pauses = [
        "background": Recorder.secondsBetweenWrites(inBackground: true),
        "foreground": Recorder.secondsBetweenWrites(inBackground: false), "unbatched": 0,
    ]
    var results: [String: [String: Int]] = [:]
    for (phase, length) in pauses.sorted(by: { $0.key < $1.key }) {
        let walk = SimulatedWalk(seconds: 3600, spool: "\(url.path)-\(phase).fixes")
        let recorder = Recorder(layer: phase, in: StoreContainer(store), source: walk) { _ in
        } pause: {
            await walk.pause(for: length)
        }
        walk.recorder = recorder
        let before = try bytesWritten()
        recorder.isEnabled = true
        while recorder.isEnabled || recorder.unsavedCount > 0 {
            if let error = recorder.error { throw error }
            try await Task.sleep(for: .milliseconds(10))
        }
        // An idle store does this by itself, so it is part of the cost.
        try store.compact()
        results[phase] = [
            "bytes": try bytesWritten() - before, "count": try await store.frame(Query(layers: [phase])).fixCount,
        ]
    }
    return results
}
