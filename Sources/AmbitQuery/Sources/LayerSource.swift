// Coordinates, bounds and viewports are part of a query.
@_exported import AmbitGeometry
import AmbitSupport

/// Layers of records that queries can be asked of: a store, or an ``ArraySource``.
///
/// Any number of queries may run at once, each on one committed state. Only Ambit's own types conform.
public protocol LayerSource: AnyObject, Sendable {
    /// How Ambit reads the source.
    var snapshots: Snapshots { get }
}

/// A source's states, which only Ambit can read.
public struct Snapshots: Sendable {
    package let provider: any SnapshotProvider

    package init(_ provider: any SnapshotProvider) { self.provider = provider }
}

/// What a ``LayerSource`` does. It is a protocol of its own so that none of it need be public.
package protocol SnapshotProvider: AnyObject, Sendable {
    var executor: QueryExecutor { get }

    /// Calls `body` with the latest committed state, and a second time if it throws `DamagedIndex`. Reading the state
    /// throws once `Cancellation.current` is cancelled.
    func withSnapshot<Output>(_ body: (any Snapshot) throws -> Output) throws -> Output

    /// Checks a query against the type of its rows, and does whatever the source needs in order to answer it.
    func prepare<Row>(for query: Query<Row>, needsPosition: Bool) throws

    /// Calls `listener`, on any thread, after each change. It must return quickly.
    func onChange(_ listener: @escaping @Sendable () -> Void) -> Subscription
}

extension LayerSource {
    /// Returns the answer to `query` from the latest committed state. It never waits for a writer, or for another
    /// query.
    ///
    /// - Throws: ``AmbitError`` for an unknown layer or field, or a filter that does not fit its field's type, and
    ///   `CancellationError` if the task is cancelled.
    /// - Complexity: Grows with the records near the view's edges, and with those that a filter leaves undecided.
    public func frame<Row: Sendable>(_ query: Query<Row>) async throws -> Frame<Row> {
        try await snapshots.provider.executor.run { try self.readFrame(query) }
    }

    /// Returns the rows that follow `cursor`, up to the query's limit, without the rest of a frame.
    ///
    /// While others write, no row is repeated or skipped, unless its own sort value is changed.
    public func page<Row: Sendable>(_ query: Query<Row>, after cursor: PageCursor? = nil) async throws -> Page<Row> {
        try await snapshots.provider.executor.run { try self.readPage(query, after: cursor) }
    }

    /// Returns the query's places that are nearest to a point, nearest first, up to the query's limit.
    ///
    /// A query of tracks alone gives fixes. Shapes, and records that are not a `Row`, are left out.
    public func nearest<Row: Sendable>(to origin: Coordinate, matching query: Query<Row>) async throws -> [Neighbor<
        Row
    >] {
        try await snapshots.provider.executor.run { try self.readNearest(to: origin, query) }
    }

    /// Returns the places of a cluster, those beyond the view's edge too, and the zoom at which it opens.
    ///
    /// - Parameters:
    ///   - id: The ``PlaceMarker/id`` of the cluster.
    ///   - query: The query whose frame had the marker.
    ///   - cursor: Where the last page of its places ended.
    /// - Returns: The cluster's size, its opening zoom and a page of its places.
    /// - Throws: ``AmbitError`` of kind `notFound` if the query no longer has such a cluster.
    public func cluster<Row: Sendable>(_ id: String, of query: Query<Row>, after cursor: PageCursor? = nil) async throws
        -> ClusterContents<Row>
    {
        try await snapshots.provider.executor.run { try self.readCluster(id, of: query, after: cursor) }
    }

    /// Returns the record with this id, or nil if it has been deleted.
    public func record(_ id: RecordID) async throws -> Record? {
        try await snapshots.provider.executor.run { try self.readRecord(id) }
    }

    /// Returns the record with this id, such as a marker's, as a row of `query`, or nil if it has been deleted.
    public func row<Row: Sendable>(_ id: RecordID, of query: Query<Row>) async throws -> Row? {
        try await snapshots.provider.executor.run {
            try self.snapshots.provider.withSnapshot { try $0.records([id], for: Row.self).first }.map(query.decode.row)
        }
    }

    // Blocking forms of the methods above, for callers that have a thread of their own.

    package func readFrame<Row>(_ query: Query<Row>) throws -> Frame<Row> {
        try plan(for: query) { try $0.frame(query).get() }.decoded(for: query)
    }

    package func readPage<Row>(_ query: Query<Row>, after cursor: PageCursor?) throws -> Page<Row> {
        try plan(for: query) { try $0.page(query, after: cursor).get() }.decoded(for: query)
    }

    package func readNearest<Row>(to origin: Coordinate, _ query: Query<Row>) throws -> [Neighbor<Row>] {
        try origin.check()
        return try plan(for: query, needsPosition: true) { try $0.nearest(to: origin, query) }.compactMap {
            record, metres in
            (try? query.decode.row(record)).map { Neighbor(row: $0, distance: metres) }
        }
    }

    package func readCluster<Row>(_ id: String, of query: Query<Row>, after cursor: PageCursor?) throws
        -> ClusterContents<Row>
    {
        var query = query
        query.viewport = nil
        let (count, zoom, page) = try plan(for: query, needsPosition: true) { plan in
            guard let cluster = try plan.cluster(id, in: plan.select(query).of(.places)) else {
                throw AmbitError(
                    .notFound, about: id, "There is no cluster \(id.quoted). The places or the query may have changed.")
            }
            return (cluster.count, cluster.openingZoom, try plan.page(query, after: cursor, in: cluster.layers).get())
        }
        return ClusterContents(count: count, openingZoom: zoom.map(Double.init), page: page.decoded(for: query))
    }

    package func readRecord(_ id: RecordID) throws -> Record? {
        try snapshots.provider.withSnapshot { try $0.records([id]).first }
    }

    /// Prepares the source for `query`, and calls `body` with an empty plan on the latest state.
    func plan<Output>(for query: Query<some Any>, needsPosition: Bool = false, _ body: (Plan) throws -> Output) throws
        -> Output
    {
        try snapshots.provider.prepare(
            for: query, needsPosition: needsPosition || query.viewport != nil || query.near != nil)
        return try snapshots.provider.withSnapshot { try body(Plan(in: $0)) }
    }
}
