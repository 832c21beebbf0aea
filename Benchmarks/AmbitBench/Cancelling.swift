import Ambit
import Foundation

/// For each pass, the milliseconds from cancelling its query, at points all through it, until all its threads are done.
func timeCancelling(of workload: Workload, storeAt url: URL) async throws -> [String: [Double]] {
    var times: [String: [Double]] = [:]
    for pass in workload.passes {
        let query = try pass.views[0].query()
        for delay in stride(from: 5, through: 600, by: 15) {
            // A store of its own, so that each query starts from the same point.
            let store = try workload.open(url)
            _ = try await store.frame(Query())
            let task = Task { try await store.frame(query) }
            try await Task.sleep(for: .milliseconds(delay))
            let start = ContinuousClock.now
            task.cancel()
            let result = await task.result
            times[pass.name, default: []].append(start.millisecondsAgo)
            if case .success = result { break }
        }
    }
    return times
}
