import Observation

/// A query's latest frame as an observable model. It follows its source until it is released.
///
/// Each part is observed on its own, and changes only when it differs: a view that shows the histogram is not
/// disturbed by a new order of rows. All the work is done off the main thread.
@MainActor @Observable
public final class LiveQuery<Row: Sendable> {
    /// The query. An equal one changes nothing, and any other stops the work on the one before.
    ///
    /// The answer to an earlier query is shown only during a gesture that outruns the frames, and `isLoading` then
    /// stays true.
    public var query: Query<Row> {
        didSet {
            guard query != oldValue else { return }
            frames.query = query
            if !isLoading { isLoading = true }
        }
    }

    /// The latest frame, or nil before the first. It stays while a new query loads, and when one fails.
    public private(set) var frame: Frame<Row>?
    /// Whether the present query is still to be answered.
    public private(set) var isLoading = true
    /// Why the latest frame failed, or nil if it did not.
    public private(set) var error: AmbitError?

    /// How many places are in view.
    public private(set) var count = 0
    /// The frame's markers.
    public private(set) var markers: [PlaceMarker] = []
    /// The frame's dots.
    public private(set) var dots: [PlaceMarker] = []
    /// The frame's track lines.
    public private(set) var lines: [TrackLine] = []
    /// The frame's shapes.
    public private(set) var shapes: [VisibleShape] = []
    /// The figures of the measured field.
    public private(set) var summary: Summary?
    /// The spread of the measured field.
    public private(set) var histogram: [HistogramBin] = []
    /// The counts of the query's category.
    public private(set) var categories: [CategoryCount] = []
    /// The answers to the query's facets.
    public private(set) var facets = Facets<Row>()
    /// The frame's density grid.
    public private(set) var density: DensityGrid?
    /// The frame's rows.
    public private(set) var rows: [Row] = []

    private let frames: LiveFrames<Row>
    @ObservationIgnored private var task: Task<Void, Never>?
    /// Each passes a frame to one ``Derived`` value, and returns false once that has been released.
    @ObservationIgnored private var dependants: [(Frame<Row>) -> Bool] = []

    /// Starts following `query` in a store or an array.
    public init(_ query: Query<Row>, in source: any LayerSource) {
        self.query = query
        frames = source.frames(query)
        task = Task.detached(priority: .userInitiated) { [weak self, frames] in
            let observer = frames.observer()
            var shown: Frame<Record>?
            while let update = await observer.next() {
                let records = (try? update.result.get())?.records ?? shown
                let isCurrent = await self?.show(update, changing: Parts(differingFrom: shown, in: records)) == true
                if isCurrent || update.isDuringGesture { shown = records }
                if !isCurrent { observer.noteSuperseded() }
            }
        }
    }

    deinit { task?.cancel() }

    /// Returns a value of your own that follows one part of the frame, such as `\.histogram`.
    ///
    /// `transform` runs off the main thread, and only when that part has changed.
    public func derive<Input: Equatable & Sendable, Output: Sendable>(
        from part: @escaping @Sendable (Frame<Row>) -> Input, _ transform: @escaping @Sendable (Input) -> Output
    ) -> Derived<Output> {
        let (frames, feed) = AsyncStream.makeStream(of: Frame<Row>.self, bufferingPolicy: .bufferingNewest(1))
        if let frame { feed.yield(frame) }
        dependants.append { if case .terminated = feed.yield($0) { false } else { true } }
        return Derived(from: frames, part: part, transform: transform)
    }

    /// Returns false if the query has moved on while the update was on its way here.
    private func show(_ update: Observer<Query<Row>, FetchedFrame<Row>>.Update, changing parts: Parts) -> Bool {
        let isCurrent = update.revision == frames.request.current.revision
        guard isCurrent || update.isDuringGesture else { return false }
        if isLoading, isCurrent { isLoading = false }
        switch update.result.map(\.frame) {
        case .failure(let failure): if error != failure { error = failure }
        case .success(let frame):
            if error != nil { error = nil }
            guard parts.any else { break }
            self.frame = frame
            if count != frame.count { count = frame.count }
            if summary != frame.summary { summary = frame.summary }
            if histogram != frame.histogram { histogram = frame.histogram }
            if parts.markers { markers = frame.markers }
            if parts.dots { dots = frame.dots }
            if parts.categories { categories = frame.categories }
            if parts.facets { facets = frame.facets }
            if parts.density { density = frame.density }
            if parts.lines { lines = frame.lines }
            if parts.shapes { shapes = frame.shapes }
            if parts.rows { rows = frame.rows }
            dependants.removeAll { !$0(frame) }
        }
        return isCurrent
    }
}

/// Which of a frame's large parts have changed. They are compared off the main thread, since that can be slow.
private struct Parts {
    let any, markers, dots, lines, shapes, categories, facets, density, rows: Bool

    init(differingFrom old: Frame<Record>?, in new: Frame<Record>?) {
        any = old != new
        (facets, density) = (old?.facets ?? Facets() != new?.facets, old?.density != new?.density)
        (dots, categories) = (old?.dots ?? [] != new?.dots, old?.categories ?? [] != new?.categories)
        (markers, lines) = (old?.markers ?? [] != new?.markers, old?.lines ?? [] != new?.lines)
        (shapes, rows) = (old?.shapes ?? [] != new?.shapes, old?.rows ?? [] != new?.rows)
    }
}

/// A value that is worked out from one part of a ``LiveQuery``, and again whenever that part changes.
@MainActor @Observable
public final class Derived<Value: Sendable> {
    /// The latest value, or nil before the first.
    public private(set) var value: Value?

    @ObservationIgnored private var task: Task<Void, Never>?

    init<Source: Sendable, Input: Equatable & Sendable>(
        from sources: AsyncStream<Source>, part: @escaping @Sendable (Source) -> Input,
        transform: @escaping @Sendable (Input) -> Value
    ) {
        task = Task.detached(priority: .userInitiated) { [weak self] in
            var last: Input?
            for await source in sources {
                let input = part(source)
                guard last.map({ $0 != input }) ?? true else { continue }
                last = input
                await self?.show(transform(input))
            }
        }
    }

    deinit { task?.cancel() }

    private func show(_ new: Value) { value = new }
}
