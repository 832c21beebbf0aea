import AmbitSupport
import Foundation

extension Store {
    /// Makes a mirror's layer equal to its source, once. It writes only what differs.
    ///
    /// - Returns: What has changed.
    /// - Throws: ``AmbitError``, or what a source of your own throws. The layer keeps the changes that were complete.
    @discardableResult
    public func update(from source: MirrorSource) async throws -> UpdateReport {
        try await source.update(self, false).report
    }

    /// Keeps a mirror's layer equal to its source, until the task is cancelled. It first catches up.
    ///
    /// - Parameters:
    ///   - source: The source.
    ///   - onError: Is told why an update failed, or which values it had to leave out. A failed update is tried again,
    ///     and the same failure is reported only once.
    public func follow(_ source: MirrorSource, onError: @escaping @Sendable (AmbitError) -> Void) async {
        let (signals, feed) = AsyncStream.makeStream(of: Void.self, bufferingPolicy: .bufferingNewest(1))
        let watcher = Task { await source.watch { feed.yield() } }
        var (schedule, timer, failure) = (MirrorSchedule(), Task<Void, any Error>?.none, AmbitError?.none)
        for await _ in signals {
            timer?.cancel()
            do {
                let update = try await source.update(self, !schedule.isComparisonDue(at: .now))
                schedule.succeeded(owingComparison: update.owesComparison, at: .now)
                failure = nil
                if !update.report.problems.isEmpty {
                    onError(AmbitError(.badSource, about: source.layer, update.report.problems.joined(separator: "\n")))
                }
            } catch {
                if Task.isCancelled { break }
                schedule.failed(at: .now)
                if failure != AmbitError(error) { onError(AmbitError(error)) }
                failure = AmbitError(error)
            }
            timer = schedule.nextUpdate.map { time in
                Task {
                    try await Task.sleep(until: time)
                    feed.yield()
                }
            }
        }
        timer?.cancel()
        watcher.cancel()
    }

    func applyPages<Row: Codable & Identifiable & Sendable>(
        of changes: @Sendable (String?) async throws -> Changes<Row>, to layer: String
    ) async throws -> UpdateReport where Row.ID: Codable & Sendable {
        let state = try await asyncRead { try MirrorState(of: $0.catalogue.layer(named: layer), $0.connection) }
        let writer = Locked(PageWriter(layer: layer, state: state))
        var token = state.token
        while true {
            try Task.checkCancellation()
            let page = try await changes(token)
            guard !page.hasMore || page.token != nil && page.token != token else {
                throw AmbitError(
                    .badSource, about: layer,
                    "The source of \(layer.quoted) says that it has more changes, but gave no new token to ask with.")
            }
            guard try await edit(undoable: false, { try writer.value.apply(page, with: $0) }) else {
                return try await applyPages(of: changes, to: layer)
            }
            guard page.hasMore else { return writer.value.report }
            token = page.token
        }
    }
}
