import AmbitIndex

extension Store {
    /// Returns the answer to `query` from the latest committed state. It never waits for a writer.
    ///
    /// - Throws: ``AmbitError`` for an unknown layer or field, or a filter that does not fit its field's type.
    /// - Complexity: Grows with the records near the view's edges, and with those that a filter leaves undecided.
    public func frame(_ query: Query<Record>) async throws -> Frame<Record> {
        try await inBackground { try self.readFrame(query) }
    }

    package func readFrame(_ query: Query<Record>) throws -> Frame<Record> {
        try reader.read { try FrameBuilder(query, in: $0).frame() }
    }
}

/// Puts a frame together from the index's answers and the few rows that it names.
struct FrameBuilder {
    private let query: Query<Record>
    private let scope: QueryScope
    private let records: RecordReader
    /// Without a viewport, the map is the whole world.
    private let viewport: Viewport

    init(_ query: Query<Record>, in snapshot: Snapshot) throws {
        self.query = query
        scope = try QueryScope(query, in: snapshot)
        records = RecordReader(snapshot.connection, layers: scope.parts.map(\.schema))
        let asked = query.viewport ?? Viewport(bounds: .world, zoom: 2)
        viewport = Viewport(bounds: asked.bounds, zoom: min(asked.zoom, Viewport.maximumZoom))
    }

    func frame() throws -> Frame<Record> {
        var frame = Frame<Record>()
        let layout = try layoutCoveringLayers()
        let places = scope.parts(of: .places)
        let (measured, ranking) = try (places.map { ($0.selection, measure(in: $0, layout: layout)) }, ranking())
        var (placeMap, ranks) = (PlaceMap(), [Rank]())
        // The ranking has its summaries by now, so only the map's side can fill in any of the index's.
        try sideBySide(
            { placeMap = try PlaceMap(of: measured, in: viewport, budget: query.markerBudget) },
            { ranks = try ranking.first(query.limit, after: nil) })
        frame.markers = try placeMap.markers.map(marker)
        frame.count = placeMap.tallies.reduce(0) { $0 + $1.records }
        var total = Tally(layout: layout)
        for tally in placeMap.tallies { total.add(tally) }

        let others = scope.parts(of: .track, .shapes)
        for part in others {
            let tally = try part.selection.tally(measure(in: part, layout: layout))
            if part.schema.kind == .track { frame.fixCount += tally.records } else { frame.shapeCount += tally.records }
            total.add(tally)
        }
        let vectorMap = try VectorMap(of: others.map(\.selection), in: viewport, budget: query.vertexBudget)
        frame.lines = vectorMap.lines.map(TrackLine.init)
        frame.shapes = vectorMap.shapes.map {
            VisibleShape(id: RecordID($0.address), geometry: $0.geometry, dot: $0.dot, count: $0.count)
        }
        frame.zoom = viewport.zoom - Double(max(placeMap.droppedLevels, vectorMap.droppedLevels))

        if query.measure != nil { (frame.summary, frame.histogram) = try figures(of: total, layout: layout) }
        if frame.count <= query.dotLimit {
            frame.dots = try places.flatMap { try $0.selection.places() }.map {
                PlaceMarker(id: RecordID($0.address).description, coordinate: $0.coordinate, count: 1, name: nil)
            }
        }
        frame.rows = try ranks.compactMap { try records.record(at: $0.address) }
        return frame
    }

    private func marker(_ marker: PlaceMap.Marker) throws -> PlaceMarker {
        switch marker {
        case .place(let place):
            PlaceMarker(
                id: RecordID(place.address).description, coordinate: place.coordinate, count: 1,
                name: try records.name(at: place.address))
        case .cluster(let zoom, let column, let row, let coordinate, let count):
            PlaceMarker(id: "c\(zoom).\(column).\(row)", coordinate: coordinate, count: count, name: nil)
        }
    }

    private func ranking() throws -> Ranking {
        let lists = (query.limit > 0 ? scope.listedParts : []).map { part in
            (part.selection, query.sort.flatMap { part.schema.field(named: $0.field.name)?.key })
        }
        return try Ranking(lists, descends: query.sort?.isDescending ?? false)
    }

    // MARK: The measure

    private func measuredKey(in part: QueryScope.Part) -> ColumnKey? {
        query.measure.flatMap { part.schema.field(named: $0.name) }.flatMap { $0.type == .text ? nil : $0.key }
    }

    private func measure(in part: QueryScope.Part, layout: BinLayout?) -> Measure? {
        guard let layout, let key = measuredKey(in: part) else { return nil }
        return Measure(key: key, layout: layout)
    }

    /// The measured field over the whole of the selected layers, whatever the view and the filter.
    private func summaryOfLayers() throws -> FieldSummary {
        var summary = FieldSummary()
        for part in scope.parts { if let key = measuredKey(in: part) { summary.add(try part.index.summary(of: key)) } }
        return summary
    }

    private func layoutCoveringLayers() throws -> BinLayout? {
        guard let name = query.measure?.name else { return nil }
        guard scope.parts.contains(where: { measuredKey(in: $0) != nil }) else {
            let numeric = scope.parts.flatMap { part in
                part.schema.fieldNames.filter { part.schema.field(named: $0)?.type == .number }
            }
            throw AmbitError(
                .wrongType, about: name,
                "The field \(name.quoted) holds text, so it cannot be measured. Fields with numbers: \(listing(Set(numeric).sorted()))."
            )
        }
        let summary = try summaryOfLayers()
        return BinLayout(covering: summary.numbers, isWhole: summary.isWhole)
    }

    private func figures(of total: Tally, layout: BinLayout?) throws -> (Summary, [HistogramBin]) {
        var (layout, binned) = (layout, total)
        if query.fitsBins {
            layout = try BinLayout(covering: total.summary, isWhole: summaryOfLayers().isWhole)
            binned = Tally(layout: layout)
            for part in scope.parts {
                if let layout, let key = measuredKey(in: part) {
                    binned.add(try part.selection.scannedTally(of: key, in: layout))
                }
            }
        }
        let (values, edges) = (total.summary, layout?.edges ?? [])
        let summary = Summary(
            count: values.count, sum: values.sum.value, minimum: values.count == 0 ? nil : values.minimum,
            maximum: values.count == 0 ? nil : values.maximum)
        return (summary, binned.bins.enumerated().map { HistogramBin(low: edges[$0], high: edges[$0 + 1], count: $1) })
    }
}
