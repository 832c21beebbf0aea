import AmbitExplorer
import AmbitStore
import Foundation

/// The imports that wait for the user to correct or confirm their previews.
///
/// Each waits within its own request, so a tab that closes takes its upload or download with it.
final class OpenPreviews: @unchecked Sendable {  // `condition` guards `decisions`.
    private let condition = NSCondition()
    private var decisions: [String: [ImportDecision]] = [:]

    /// Calls `show` with the id by which a decision can be given, and waits for one.
    func decision(for stream: WorkStream, show: (String) throws -> Void) throws -> ImportDecision {
        let id = UUID().uuidString
        condition.withLock { decisions[id] = [] }
        defer { condition.withLock { decisions[id] = nil } }
        try show(id)
        while !stream.isCancelled {
            let decision = condition.withLock {
                if decisions[id]?.first == nil { _ = condition.wait(until: Date(timeIntervalSinceNow: 0.2)) }
                return decisions[id]?.first
            }
            if let decision { return decision }
        }
        throw CancellationError()
    }

    func give(_ decision: ImportDecision, to id: String) throws {
        try condition.withLock {
            guard decisions[id] != nil else { throw AmbitError(.notFound, about: id, "That preview has been closed.") }
            decisions[id]?.append(decision)
            condition.broadcast()
        }
    }
}
