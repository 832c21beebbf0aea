extension LayerSource {
    /// Returns the frames of `query`: the present one, and then each one that differs, whoever changed the source.
    public func frames<Row: Sendable>(_ query: Query<Row>) -> LiveFrames<Row> {
        LiveFrames(source: self, request: LiveRequest(query))
    }
}

/// The frames of a query as its source and the query change. It ends only when its task is cancelled.
///
/// A frame that fails arrives as a failure, and the sequence carries on. A slow consumer gets the latest frame.
public struct LiveFrames<Row: Sendable>: AsyncSequence, Sendable {
    let source: any LayerSource
    let request: LiveRequest<Query<Row>>

    /// The query. Setting it is cheap, from any thread, and stops the work on the one before. During a gesture that
    /// outruns the frames, some frames of earlier queries still arrive.
    public var query: Query<Row> {
        get { request.current.value }
        nonmutating set { request.set(newValue) }
    }

    /// Starts following the source.
    public func makeAsyncIterator() -> LiveValues<Frame<Row>>.Iterator {
        LiveValues.Iterator(of: observer(), value: \.frame) { $0.fetched.records == $1.fetched.records }
    }

    /// Returns one part of each frame, such as `\.histogram`, and only when that part differs.
    ///
    /// A function that is mapped over the result therefore runs only when its input has changed.
    public func values<Value: Equatable & Sendable>(of part: @escaping @Sendable (Frame<Row>) -> Value) -> LiveValues<
        Value
    > {
        LiveValues { LiveValues.Iterator(of: observer(), value: { part($0.frame) }, isSame: { $0.value == $1.value }) }
    }

    func observer() -> Observer<Query<Row>, FetchedFrame<Row>> {
        Observer(of: source, request: request) { [source] in try FetchedFrame($0, from: source, after: $1) }
    }
}

/// An answer, such as one part of a query's frames, each time that it differs. It ends only when its task is cancelled.
public struct LiveValues<Value: Sendable>: AsyncSequence, Sendable {
    fileprivate let start: @Sendable () -> Iterator

    /// Follows the source until it is released or its task is cancelled.
    public struct Iterator: AsyncIteratorProtocol {
        private let advance: () async -> Result<Value, AmbitError>?

        /// Skips each update that is the same as the one before.
        fileprivate init<Request, Fetched>(
            of observer: Observer<Request, Fetched>, value: @escaping (Fetched) -> Value,
            isSame: @escaping ((fetched: Fetched, value: Value), (fetched: Fetched, value: Value)) -> Bool
        ) {
            var last: Result<(fetched: Fetched, value: Value), AmbitError>?
            advance = {
                while let update = await observer.next() {
                    let result = update.result.map { (fetched: $0, value: value($0)) }
                    switch (last, result) {
                    case (.success(let old)?, .success(let new)) where isSame(old, new): continue
                    case (.failure(let old)?, .failure(let new)) where old == new: continue
                    default: last = result
                    }
                    return result.map(\.value)
                }
                return nil
            }
        }

        /// Waits for the next value, or the next failure.
        public mutating func next() async -> Result<Value, AmbitError>? { await advance() }
    }

    /// Starts following the source.
    public func makeAsyncIterator() -> Iterator { start() }
}

extension LiveValues where Value: Equatable {
    /// Follows any value that is read from a source. It is fetched again after each burst of changes.
    package init(in source: any LayerSource, fetching fetch: @escaping @Sendable () throws -> Value) {
        self.init {
            let observer = Observer<Bool, Value>(of: source, request: LiveRequest(true)) { _, _ in try fetch() }
            return Iterator(of: observer, value: { $0 }, isSame: { $0.value == $1.value })
        }
    }
}

/// A live query's frame, with the query and version that it came from, so that the next fetch can reuse parts of it.
struct FetchedFrame<Row: Sendable>: Sendable {
    /// The frame before its rows were decoded. Frames are compared in this form, since `Row` need not be `Equatable`.
    let records: Frame<Record>
    let frame: Frame<Row>
    private let query: Query<Row>
    private let version: Int64

    init(_ query: Query<Row>, from source: any LayerSource, after earlier: FetchedFrame?) throws {
        self.query = query
        (records, version) = try source.plan(for: query) {
            (try Self.frame(query, with: $0, after: earlier), $0.snapshot.version)
        }
        if let earlier, earlier.records == records {
            frame = earlier.frame
        } else {
            frame = records.decoded(for: query)
        }
    }

    private static func frame(_ query: Query<Row>, with plan: Plan, after earlier: FetchedFrame?) throws -> Frame<
        Record
    > {
        guard let earlier else { return try plan.frame(query).get() }
        var (relisted, frame) = (earlier.query, earlier.records)
        (relisted.sort, relisted.tieBreakers, relisted.limit) = (query.sort, query.tieBreakers, query.limit)
        (relisted.near, relisted.sortsByRelevance) = (query.near, query.sortsByRelevance)
        if earlier.version == plan.snapshot.version, relisted == query {
            // At most the list's order or length differs.
            guard earlier.query != query, case let page = try plan.page(query).get() else { return frame }
            (frame.rows, frame.nextPage) = (page.rows, page.nextPage)
            return frame
        }
        frame = try plan.frame(query).get()
        // A new minimum or maximum outside the view changes the layer's bins. Keep the old ones while their counts
        // still hold, so that the chart is not redrawn.
        let bins = earlier.records.histogram
        if earlier.query == query, frame.summary == earlier.records.summary,
            frame.histogram.map({ [$0.low, $0.high] }) != bins.map({ [$0.low, $0.high] }),
            try plan.recount(bins, of: query) == bins.map(\.count)
        {
            frame.histogram = bins
        }
        return frame
    }
}
