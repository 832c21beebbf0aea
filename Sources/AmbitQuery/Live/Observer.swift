import AmbitSupport

/// The request of a live view, such as its query, which any thread may change.
final class LiveRequest<Value: Equatable & Sendable>: Sendable {
    private let state: Locked<(value: Value, revision: Int)>
    fileprivate let listeners = Listeners()

    init(_ value: Value) { state = Locked((value, 0)) }

    /// The request, and a number that tells it from every earlier one, even one that was equal.
    var current: (value: Value, revision: Int) { state.value }

    func set(_ value: Value) {
        let isNew = state.withLock { state in
            guard value != state.value else { return false }
            state = (value, state.revision + 1)
            return true
        }
        if isNew { listeners.notify() }
    }
}

/// Fetches a value again whenever its source or its request changes, for one consumer. Every live view runs on one.
///
/// It works only when it is asked for the next value, so a slow consumer gets the latest one and never a backlog.
///
/// A new request cancels the fetch for the one before. During a gesture such as a pan, that could cancel every fetch,
/// and nothing would be shown. So once requests have been superseded for `gestureDelay` without a break, each fetch
/// gets a grace period in which to finish, and is delivered even if it is outdated by then. The period doubles until
/// fetches do finish within it.
final class Observer<Request: Equatable & Sendable, Value: Sendable> {
    typealias Fetch = @Sendable (Request, _ previous: Value?) throws -> Value

    struct Update {
        /// Which request it answers.
        let revision: Int
        let result: Result<Value, AmbitError>
        /// Whether it should be shown even if its request has been superseded.
        let isDuringGesture: Bool
    }

    private static var gestureDelay: Duration { .milliseconds(100) }

    private let executor: QueryExecutor
    private let request: LiveRequest<Request>
    private let fetch: Fetch
    /// Any burst of commits and new requests leaves one signal here.
    private var signals: AsyncStream<Void>.Iterator
    private var subscriptions: [Subscription]
    private var previous: Value?
    /// When the present run of superseded requests began. Nil after an answer has been shown in time.
    private var supersededSince: ContinuousClock.Instant?
    private var wasSuperseded = false
    private var grace = Observer.gestureDelay

    init(of source: any LayerSource, request: LiveRequest<Request>, fetch: @escaping Fetch) {
        let (stream, signal) = AsyncStream.makeStream(of: Void.self, bufferingPolicy: .bufferingNewest(1))
        (executor, self.request, self.fetch) = (source.snapshots.provider.executor, request, fetch)
        signals = stream.makeAsyncIterator()
        // Listening starts before the first fetch, so that no commit can fall between the two.
        subscriptions = [
            source.snapshots.provider.onChange { signal.yield() }, request.listeners.add { signal.yield() },
        ]
        signal.yield()
    }

    /// Waits for a change, and fetches. It gives nil once the task is cancelled.
    func next() async -> Update? {
        if !wasSuperseded { (supersededSince, grace) = (nil, Self.gestureDelay) }
        while await signals.next() != nil, !Task.isCancelled {
            let ((value, revision), start) = (request.current, ContinuousClock.now)
            let isDuringGesture = supersededSince.map { start - $0 >= Self.gestureDelay } ?? false
            let deadline = isDuringGesture ? start + grace : start
            let cancellation = Cancellation { [request] in request.current.revision != revision && .now >= deadline }
            let result: Result<Value, AmbitError>
            do {
                result = .success(
                    try await executor.run(unless: cancellation) { [fetch, previous] in try fetch(value, previous) })
            } catch is CancellationError where cancellation.isCancelled {
                // The signal of the newer request is waiting, or else the task has been cancelled.
                noteSuperseded()
                if isDuringGesture, .now < deadline + grace { grace *= 2 }
                continue
            } catch {
                result = .failure(AmbitError(error))
            }
            (previous, wasSuperseded) = (try? result.get(), false)
            if request.current.revision != revision { noteSuperseded() }
            guard !Task.isCancelled else { break }
            if isDuringGesture || !wasSuperseded {
                return Update(revision: revision, result: result, isDuringGesture: isDuringGesture)
            }
        }
        (subscriptions, previous) = ([], nil)
        return nil
    }

    /// Records that a request was replaced before its answer was shown. A consumer calls it too, if that happens while
    /// an update is on its way to the screen.
    func noteSuperseded() { (wasSuperseded, supersededSince) = (true, supersededSince ?? .now) }
}
