import Foundation

extension Editor {
    /// Returns the answer to `query` as the transaction sees it, with the edits that it has made so far.
    ///
    /// - Complexity: It loads the layer's summaries and columns anew, so it costs about what a first frame does.
    public func frame<Row>(_ query: Query<Row>) throws -> Frame<Row> {
        try plan(for: query) { try $0.frame(query).get() }.decoded(for: query)
    }

    /// Deletes every record that `query` selects, whatever its limit. They go to the trash, as with ``delete(_:)``.
    ///
    /// - Returns: How many were deleted.
    @discardableResult
    public func delete<Row>(matching query: Query<Row>) throws -> Int {
        try delete(plan(for: query) { try $0.ids(in: $0.select(query)) })
    }

    private func plan<Output>(for query: Query<some Any>, _ body: (Plan) throws -> Output) throws -> Output {
        func read<Result>(_ body: (StoreSnapshot) throws -> Result) throws -> Result {
            try StoreSnapshot(
                on: rows.connection, catalogue: rows.layers.catalogue, options: rows.layers.options, isWriting: true
            ).run(body)
        }
        try query.prepareLayers(
            needsPosition: query.viewport != nil || query.near != nil, reading: read, writing: { try $0(self) })
        return try read { try body(Plan(in: $0)) }
    }
}
