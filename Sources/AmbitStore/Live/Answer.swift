/// A frame, with the query and the state of the store that it came from.
struct Answer<Row: Sendable>: Sendable {
    let query: Query<Row>
    let version: Int64
    var frame: Frame<Record>

    /// Works out only what `earlier` does not have: nothing, or just the list if only its order or length differs.
    init(to query: Query<Row>, in snapshot: Snapshot, reusing earlier: Answer?) throws {
        (self.query, version) = (query, snapshot.version)
        var relisted = earlier?.query
        relisted?.sort = query.sort
        relisted?.limit = query.limit
        guard let earlier, earlier.version == version, relisted == query else {
            let builder = try FrameBuilder(query, in: snapshot)
            frame = try builder.frame()
            if let earlier, earlier.query == query { try keepHistogram(of: earlier.frame, ifStillTrueFor: builder) }
            return
        }
        frame = earlier.frame
        if earlier.query != query { (frame.rows, frame.nextPage) = try RowList(query, in: snapshot).page(after: nil) }
    }

    /// A new extreme out of view moves the layer's bins. That alone is no reason to redraw a chart that is still right.
    private mutating func keepHistogram(of earlier: Frame<Record>, ifStillTrueFor builder: FrameBuilder<Row>) throws {
        guard frame.summary == earlier.summary, frame.histogram.map(\.low) != earlier.histogram.map(\.low),
            try builder.recount(earlier.histogram) == earlier.histogram
        else { return }
        frame.histogram = earlier.histogram
    }
}
