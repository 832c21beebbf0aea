import Ambit
import Foundation

/// A frame's time, and enough of its content to compare with a peer's.
struct Answer: Encodable {
    let milliseconds: Double
    let count: Int
    let sum: Double
    var listed: [String]
    let bins: [String: Int]
    let droppedLevels: Int

    init(_ frame: Frame<Record>, of view: View, milliseconds: Double) {
        self.milliseconds = milliseconds
        count = frame.count + frame.fixCount + frame.shapeCount
        (sum, listed) = (frame.summary?.sum ?? 0, frame.rows.compactMap(\.name))
        bins = Dictionary(uniqueKeysWithValues: frame.histogram.map { (String($0.low), $0.count) })
        droppedLevels = Int(view.zoom - frame.zoom)
    }
}

/// Times each view once. Nothing is warmed up: the first frame includes opening the store.
func timeFrames(of workload: Workload, storeAt url: URL) async throws -> [String: [Answer]] {
    var start = ContinuousClock.now
    let store = try workload.open(url)
    var answers: [String: [Answer]] = [:]
    for pass in workload.passes {
        for view in pass.views {
            let query = try view.query()
            let frame = try await store.frame(query)
            var rows: [Record]?
            if let offset = view.offset {
                start = .now
                let cursor = try store.read { try Plan(in: $0).cursor(before: offset, in: query, ofAbout: frame.count) }
                rows = try await store.page(query, after: cursor).rows
            }
            var answer = Answer(
                frame, of: view, milliseconds: start.millisecondsAgo)
            if let rows { answer.listed = rows.compactMap(\.name) }
            answers[pass.name, default: []].append(answer)
            start = .now
        }
    }
    return answers
}
