import AmbitQuery
import Observation

/// The answer to a view's query, as `@Live` gives it. Each part of the frame is a property, such as `rows`.
@MainActor @dynamicMemberLookup
public final class LiveResults<Row: Sendable> {
    /// The latest frame, or nil before the first. It stays while a new query loads, and when one fails.
    public var frame: Frame<Row>? { observed?.frame ?? suspendedFrame }

    /// Whether the present query is still to be answered.
    public var isLoading: Bool { observed.map { $0.isLoading || !$0.query.isSame(as: wanted) } ?? (error == nil) }

    /// Why there is no source or the latest frame failed, or nil if all is well.
    public var error: AmbitError? {
        let live = observed
        guard let state else { return .noSource }
        // A store's container shows a failed action in an alert. A named source has only this way to report one.
        return state.openError ?? live?.error ?? namedSource?.actionError
    }

    /// A part of the latest frame, which is empty before the first.
    public subscript<Part>(dynamicMember part: KeyPath<Frame<Row>, Part>) -> Part { (frame ?? .empty)[keyPath: part] }

    /// Called before `frame`, `isLoading` or `error` changes, at most once for each call of `update`.
    var willChange: () -> Void = {}
    let taps: TapRecognizer
    private(set) var live: LiveQuery<Row>?

    private var state: SourceState?
    /// The same as `state` if the view names its source, and nil if that comes from the environment.
    private var namedSource: SourceState?
    /// The source of a view that is given an array.
    private var ownSource: (any LayerSource)?
    /// The query as the view wrote it, without the camera and the paging.
    private var declared: Query<Row>?
    private var camera: Viewport?
    private var paging = Paging<Row>()
    private var isTracking = false
    /// The last frame from before the app went into the background.
    private var suspendedFrame: Frame<Row>?
    private var hasBeenInForeground = false
    private var drawings = MapDrawing.Cache()
    /// Counts the replacements of `live`, which is not observable itself.
    private let generation = ObservableCounter()

    init(taps: TapRecognizer) { self.taps = taps }

    /// Lengthens `rows` by a page, unless it has them all or is still loading. A new query goes back to its own limit.
    public func loadMore() {
        guard let wanted, !isLoading, frame?.nextPage != nil else { return }
        paging.extend(wanted)
        submit()
    }

    /// Takes the view's inputs before each redraw. It changes nothing that is observed, which SwiftUI forbids there.
    func update(_ query: Query<Row>, in state: SourceState?, isInBackground: Bool) {
        let (previous, isFirst) = (live, declared == nil)
        if state !== self.state { (self.state, live, suspendedFrame, isTracking) = (state, nil, nil, false) }
        if state !== namedSource { namedSource = nil }
        // An app that records locations runs in the background for hours, and must not make frames all that time. A view
        // hosted in UIKit may always be told that it is in the background, so only a change from the foreground counts.
        let isSuspended = isInBackground && hasBeenInForeground
        if !isInBackground { hasBeenInForeground = true }
        if isSuspended { (suspendedFrame, live) = (frame, nil) }
        if live != nil, !query.isSame(as: declared) { Task { submit() } }
        declared = query
        if live == nil, !isSuspended, let source = state?.source, let wanted {
            (live, isTracking) = (LiveQuery(wanted, in: source), false)
        }
        if live !== previous, !isFirst { Task { generation.value += 1 } }
        trackChanges()
    }

    /// The same for a view that names its source.
    func update(_ query: Query<Row>, in source: any LayerSource, isInBackground: Bool) {
        if namedSource?.source !== source { namedSource = SourceState(source) }
        update(query, in: namedSource, isInBackground: isInBackground)
    }

    /// The same for a view that is given an array. Its source is made once, and then follows the array.
    func update(_ query: Query<Row>, over values: [Row], isInBackground: Bool, making make: () -> ArraySource<Row>)
    where Row: Identifiable {
        let source = ownSource as? ArraySource<Row> ?? make()
        ownSource = source
        source.update(to: values)
        update(query, in: source, isInBackground: isInBackground)
    }

    /// The map's camera replaces the query's own viewport.
    func follow(camera: Viewport) {
        self.camera = camera
        submit()
    }

    /// The source and the query that are being followed. Nil while there is no source, and in the background.
    var followed: (source: any LayerSource, query: Query<Row>)? {
        guard observed != nil, let source = state?.source, let wanted else { return nil }
        return (source, wanted)
    }

    var drawing: MapDrawing { drawings.drawing(of: frame ?? .empty) }

    /// Calls `action` with the row of a long-pressed marker, unless that is a cluster or has just been deleted.
    func longPressed(_ marker: PlaceMarker, perform action: @escaping @MainActor (Row) -> Void) {
        taps.markerWasPressed()
        guard let id = marker.recordID else { return }
        Task { if let row = await read({ try await $0.row(id, of: $1) }) { action(row) } }
    }

    /// Asks the source something on behalf of a gesture. After a failure, which the user is shown, it gives nil.
    func read<Answer: Sendable>(_ ask: @Sendable (any LayerSource, Query<Row>) async throws -> Answer?) async -> Answer?
    {
        guard let wanted, let state, let source = state.source else { return nil }
        clearActionError()
        do { return try await ask(source, wanted) } catch {
            if !Task.isCancelled { state.actionError = AmbitError(error) }
            return nil
        }
    }

    private func clearActionError() { if namedSource?.actionError != nil { namedSource?.actionError = nil } }

    /// `live`, read so that Observation notices its replacement. A subview that was passed these results would otherwise
    /// go on observing the old one, since its own inputs have not changed.
    private var observed: LiveQuery<Row>? {
        _ = generation.value
        return live
    }

    /// The query to run: the declared one, with the camera and the paging.
    private var wanted: Query<Row>? {
        guard var query = declared else { return nil }
        query.viewport = camera ?? query.viewport
        query.markerBudget = min(query.markerBudget, MapDrawing.maximumAnnotations)
        return paging.applied(to: query)
    }

    private func submit() {
        guard let wanted, !wanted.isSame(as: live?.query) else { return }
        live?.query = wanted
        clearActionError()
        // Forget the earlier query's length, so that its list starts short if the view returns to it.
        if wanted.limit == declared?.limit { paging = Paging() }
    }

    private func trackChanges() {
        guard !isTracking else { return }
        isTracking = true
        withObservationTracking {
            _ = (frame, isLoading, error, state?.source)
        } onChange: { [weak self] in
            // All that is observed belongs to the main actor.
            MainActor.assumeIsolated {
                self?.isTracking = false
                self?.willChange()
            }
        }
    }
}

@MainActor @Observable
private final class ObservableCounter {
    var value = 0
}

extension Query {
    /// Like `==`, but true of two queries with a NaN. Those never compare equal, so each redraw would cause another.
    func isSame(as other: Query?) -> Bool { self == other || (self != self && other != other) }
}

// What a list shows.
extension LiveResults where Row: Identifiable {
    /// Whether the query has no rows, as opposed to having failed or not yet been answered.
    var isEmpty: Bool { error == nil && frame.map { $0.rows.isEmpty && $0.unreadableRows.isEmpty } == true }

    var unreadableText: String? {
        self.unreadableRows.first.map { "\(self.unreadableRows.count.counting("record")) cannot be shown. \($0)" }
    }

    func rowAppeared(_ row: Row) { if Paging<Row>.isNearEnd(row, of: self.rows) { loadMore() } }
}

/// Lengthens a list as it is scrolled.
///
/// The query's limit grows, rather than pages being joined, so every row stays live and all come from one state.
package struct Paging<Row>: Sendable {
    private var longer: Query<Row>?

    package init() {}

    /// Returns `query` with the limit that its list has reached, or unchanged if it is not the one that was extended.
    package func applied(to query: Query<Row>) -> Query<Row> {
        guard let longer, longer.limit > query.limit else { return query }
        var lengthened = query
        lengthened.limit = longer.limit
        return lengthened == longer ? longer : query
    }

    /// Adds half as many rows again, so that a long scroll reads each row only a few times.
    package mutating func extend(_ shown: Query<Row>) {
        longer = shown
        longer?.limit += max(50, shown.limit / 2)
    }

    /// Whether a row that has come on screen is near enough to the end to ask for more.
    package static func isNearEnd<Listed: Identifiable>(_ row: Listed, of rows: [Listed]) -> Bool {
        rows.suffix(10).contains { $0.id == row.id }
    }
}

/// A source that may not be open yet. A `StoreContainer` puts one into the environment, where `@Live` finds it.
@MainActor @Observable
package final class SourceState {
    package var source: (any LayerSource)?
    /// Why the source could not be opened.
    package var openError: AmbitError?
    /// Why an edit or a long press failed, until the user has been told.
    package var actionError: AmbitError?

    package init(_ source: (any LayerSource)? = nil) { self.source = source }
}

extension AmbitError {
    package static let noSource = AmbitError(
        .invalidRequest,
        "This view has no store. Add storeContainer(_:) to it, or to a view around it. A live query can instead name its source, as in Live(query, in: source)."
    )
}
