import Ambit
import Foundation

/// One step of the search screen: its time, and its answer in the form in which the peers give theirs.
struct Screen: Encodable {
    let milliseconds: Double
    let count: Int
    let sum: Double
    /// The density grid's total, and how many of its cells have any.
    let mapped: Int
    let cells: Int
    /// Each chart's counts, by a bin's lower edge or by a value.
    let charts: [String: [String: Int]]
    let listed: [String]

    init(_ frame: Frame<Record>, milliseconds: Double) {
        (self.milliseconds, count, sum) = (milliseconds, frame.count, frame.summary?.sum ?? 0)
        let counts = frame.density?.counts ?? []
        (mapped, cells) = (counts.reduce(0) { $0 + Int($1) }, counts.count { $0 > 0 })
        charts = frame.facets.reduce(into: [:]) { charts, facet in
            let bins = facet.bins.map { ($0.openEnd == .low ? "-inf" : String($0.low), $0.count) }
            charts[facet.field] = Dictionary(
                uniqueKeysWithValues: bins + facet.values.map { ($0.value.asText, $0.count) })
        }
        listed = frame.rows.map { $0.fields["id"]?.asText ?? "" }
    }
}

/// Times each step once, from its text to its frame. Nothing is warmed up: the first includes opening the store.
func timeScreens(of workload: Workload, storeAt url: URL) async throws -> [Screen] {
    var start = ContinuousClock.now
    let store = try workload.open(url)
    var screens: [Screen] = []
    for view in workload.passes.flatMap(\.views) {
        let frame = try await store.frame(view.query())
        screens.append(Screen(frame, milliseconds: start.millisecondsAgo))
        start = .now
    }
    return screens
}

/// Times each view from an edit of one of its rows until the live frame that shows it. The edit lowers the measured
/// field by one, and the next restores it.
func timeScreenEdits(of workload: Workload, storeAt url: URL) async throws -> [Double] {
    let store = try workload.open(url)
    var times: [Double] = []
    for view in workload.passes.flatMap(\.views) {
        var frames = store.frames(try view.query()).makeAsyncIterator()
        guard var shown = try await frames.next()?.get(), let row = shown.rows.last, let field = view.measure,
            let value = row.fields[field]?.double
        else { continue }
        for new in [value - 1, value] {
            let start = ContinuousClock.now
            try await store.edit { try $0.update(row.id, fields: [field: .number(new)]) }
            guard let frame = try await frames.next()?.get(), frame.summary != shown.summary else {
                throw Failure(message: "An edit did not change the screen.")
            }
            times.append(start.millisecondsAgo)
            shown = frame
        }
    }
    return times
}

/// The gigabytes a second that all the cores together read from memory, which bounds any scan.
func measureBandwidth() -> Double {
    let (words, cores) = ([UInt64](repeating: 1, count: 1 << 26), ProcessInfo.processInfo.activeProcessorCount)
    let rates = (0..<5).map { _ in
        let start = ContinuousClock.now
        DispatchQueue.concurrentPerform(iterations: cores) { core in
            let share = words[words.count / cores * core..<words.count / cores * (core + 1)]
            precondition(share.withUnsafeBufferPointer { $0.reduce(0, &+) } == UInt64(share.count))
        }
        return Double(words.count * 8) / 1e6 / start.millisecondsAgo
    }
    return rates.max() ?? 0
}
