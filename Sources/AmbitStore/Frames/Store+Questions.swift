import AmbitIndex

/// Some of a query's rows.
public struct Page<Row> {
    /// The rows, in the query's order.
    public let rows: [Row]
    /// Where the next page starts, or nil if this is the last.
    public let nextPage: PageCursor?
    /// Why each record that is left out of `rows` is not a `Row`.
    public let unreadableRows: [AmbitError]
}

extension Page: Equatable where Row: Equatable {}
extension Page: Sendable where Row: Sendable {}

/// A row and how far away it is.
public struct Neighbor<Row> {
    /// The row.
    public let row: Row
    /// The distance in metres, on the WGS 84 ellipsoid.
    public let distance: Double
}

extension Neighbor: Equatable where Row: Equatable {}
extension Neighbor: Sendable where Row: Sendable {}

/// What a cluster's marker stands for.
public struct ClusterContents<Row> {
    /// How many places it holds.
    public let count: Int
    /// The first whole zoom at which they are in more than one marker, or nil if they are all on one spot.
    public let openingZoom: Double?
    /// A page of them, in the query's order.
    public let page: Page<Row>
}

extension ClusterContents: Equatable where Row: Equatable {}
extension ClusterContents: Sendable where Row: Sendable {}

extension Store {
    /// Returns the answer to `query` from the latest committed state. It never waits for a writer.
    ///
    /// - Throws: ``AmbitError`` for an unknown layer or field, or a filter that does not fit its field's type.
    /// - Complexity: Grows with the records near the view's edges, and with those that a filter leaves undecided.
    public func frame<Row: Sendable>(_ query: Query<Row>) async throws -> Frame<Row> {
        try await reader.queue.run { try self.readFrame(query) }
    }

    /// Returns the rows that follow `cursor`, up to the query's limit, without the rest of a frame.
    ///
    /// While others write, no row is repeated or skipped, unless its own sort value is changed.
    public func page<Row: Sendable>(_ query: Query<Row>, after cursor: PageCursor? = nil) async throws -> Page<Row> {
        try await reader.queue.run { try self.readPage(query, after: cursor) }
    }

    /// Returns the query's places that are nearest to a point, nearest first, up to the query's limit.
    ///
    /// A query of tracks alone gives fixes. Shapes, and records that are not a `Row`, are left out.
    public func nearest<Row: Sendable>(to origin: Coordinate, matching query: Query<Row>) async throws -> [Neighbor<
        Row
    >] {
        try await reader.queue.run { try self.readNearest(to: origin, query) }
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
        try await reader.queue.run { try self.readCluster(id, of: query, after: cursor) }
    }

    /// Returns the record with this id, or nil if it has been deleted.
    public func record(_ id: RecordID) async throws -> Record? {
        try await reader.queue.run { try self.readRecord(id) }
    }

    /// Returns the record with this id, such as a marker's, as a row of `query`, or nil if it has been deleted.
    public func row<Row: Sendable>(_ id: RecordID, of query: Query<Row>) async throws -> Row? {
        try await record(id).map(query.rowType.decode)
    }

    // The same questions for callers that have a thread of their own. Developers' types are decoded outside the lock.

    package func readFrame<Row>(_ query: Query<Row>) throws -> Frame<Row> {
        try prepare(for: query)
        return try reader.read { try FrameBuilder(query, in: $0).frame() }.decoded(for: query)
    }

    package func readPage<Row>(_ query: Query<Row>, after cursor: PageCursor?) throws -> Page<Row> {
        try prepare(for: query)
        return query.rowType.page(try reader.read { try RowList(query, in: $0).page(after: cursor) })
    }

    package func readNearest<Row>(to origin: Coordinate, _ query: Query<Row>) throws -> [Neighbor<Row>] {
        try origin.check()
        try prepare(for: query, needsPosition: true)
        return try reading { try $0.nearest(to: origin, query) }.compactMap { record, metres in
            (try? query.rowType.decode(record)).map { Neighbor(row: $0, distance: metres) }
        }
    }

    package func readCluster<Row>(_ id: String, of query: Query<Row>, after cursor: PageCursor?) throws
        -> ClusterContents<Row>
    {
        try prepare(for: query, needsPosition: true)
        var query = query
        query.viewport = nil
        let (cluster, page) = try reader.read { snapshot in
            let places = try QueryScope(query, in: snapshot).parts(of: .places).map(\.selection)
            guard let cluster = try ClusterName(id).flatMap({ try ClusterLookup($0, among: places) }) else {
                throw AmbitError(
                    .notFound, about: id, "There is no cluster \(id.quoted). The places or the query may have changed.")
            }
            return (
                cluster,
                try RowList(query, of: QueryScope(query, in: snapshot, placesIn: cluster.cells)).page(after: cursor)
            )
        }
        return ClusterContents(
            count: cluster.count, openingZoom: cluster.openingZoom.map(Double.init), page: query.rowType.page(page))
    }

    package func readRecord(_ id: RecordID) throws -> Record? {
        try reading { try $0.record(id) }
    }
}
