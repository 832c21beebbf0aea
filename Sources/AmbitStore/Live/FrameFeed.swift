/// One answer of a live view.
struct FrameUpdate<Row: Sendable>: Sendable {
    /// Which of the cell's queries it answers.
    let revision: Int
    let result: Result<Frame<Row>, AmbitError>
    /// The latest frame that did not fail, before its rows were decoded. Comparing it needs no `==` of a developer's.
    let records: Frame<Record>?
    /// Whether the result differs from the one before. If not, the update only says that a new query has been answered.
    let isNews: Bool
}

/// Answers a changing query against a changing store, for one consumer.
///
/// It works only when asked for the next answer, so a slow consumer gets the latest one and never a backlog.
final class FrameFeed<Row: Sendable> {
    private let store: Store
    private let cell: QueryCell<Row>
    /// Any burst of commits and new queries leaves one signal here.
    private var signals: AsyncStream<Void>.Iterator
    private var subscriptions: [Subscription]
    private var latest: (answer: Answer<Row>?, update: FrameUpdate<Row>)?

    init(_ cell: QueryCell<Row>, in store: Store) {
        let (stream, signal) = AsyncStream.makeStream(of: Void.self, bufferingPolicy: .bufferingNewest(1))
        (self.store, self.cell, signals) = (store, cell, stream.makeAsyncIterator())
        // Listening starts before the first read, so that no commit can fall between the two.
        subscriptions = [store.onChange { signal.yield() }, cell.listen { signal.yield() }]
        signal.yield()
    }

    /// Waits for a result that differs, or for the answer to a new query. It gives nil once the task is cancelled.
    func next() async -> FrameUpdate<Row>? {
        while await signals.next() != nil, !Task.isCancelled {
            let ((query, revision), latest) = (cell.current, latest)
            let outcome = try? await store.reader.queue.run { [store] in
                Self.answer(query, revision: revision, after: latest, in: store)
            }
            guard let outcome, !Task.isCancelled else { break }
            // The newest query wins. Its own signal is waiting.
            guard revision == cell.current.revision else { continue }
            self.latest = outcome
            if outcome.update.isNews || revision != latest?.update.revision { return outcome.update }
        }
        (subscriptions, latest) = ([], nil)
        return nil
    }

    private static func answer(
        _ query: Query<Row>, revision: Int, after latest: (answer: Answer<Row>?, update: FrameUpdate<Row>)?,
        in store: Store
    ) -> (answer: Answer<Row>?, update: FrameUpdate<Row>) {
        do {
            try store.prepare(for: query)
            let answer = try store.reader.read { try Answer(to: query, in: $0, reusing: latest?.answer) }
            if let update = latest?.update, latest?.answer?.frame == answer.frame {
                return (
                    answer, FrameUpdate(revision: revision, result: update.result, records: answer.frame, isNews: false)
                )
            }
            return (
                answer,
                FrameUpdate(
                    revision: revision, result: .success(answer.frame.decoded(for: query)), records: answer.frame,
                    isNews: true)
            )
        } catch {
            let error = AmbitError(error)
            var isNews = true
            if case .failure(error)? = latest?.update.result { isNews = false }
            return (
                nil,
                FrameUpdate(
                    revision: revision, result: .failure(error), records: latest?.update.records, isNews: isNews)
            )
        }
    }
}
