import AmbitIndex

/// Puts a frame together from the index's answers and the few rows that it names.
struct FrameBuilder<Row> {
    private let query: Query<Row>
    private let scope: QueryScope
    /// Without a viewport, the map is the whole world.
    private let viewport: Viewport

    init(_ query: Query<Row>, in snapshot: Snapshot) throws {
        self.query = query
        scope = try QueryScope(query, in: snapshot)
        let asked = query.viewport ?? Viewport(bounds: .world, zoom: 2)
        viewport = Viewport(bounds: asked.bounds, zoom: min(asked.zoom, Viewport.maximumZoom))
    }

    func frame() throws -> Frame<Record> {
        var frame = Frame<Record>()
        let layout = try layoutCoveringLayers()
        let places = scope.parts(of: .places)
        let (measured, list) = try (
            places.map { ($0.selection, measure(in: $0, layout: layout)) }, RowList(query, of: scope)
        )
        var (placeMap, ranks) = (PlaceMap(), [Rank]())
        // The list has its summaries by now, so only the map's side can fill in any of the index's.
        try sideBySide(
            { placeMap = try PlaceMap(of: measured, in: viewport, budget: query.markerBudget) },
            { ranks = try list.ranks(after: nil) })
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
        for part in scope.parts(of: .track) {
            let flagged = try part.selection.flaggedFixes(limit: query.flaggedLimit - frame.flaggedFixes.count)
            frame.flaggedCount += flagged.count
            frame.flaggedFixes += flagged.shown.map(FlaggedFix.init)
        }
        let vectorMap = try VectorMap(of: others.map(\.selection), in: viewport, budget: query.vertexBudget)
        frame.lines =
            vectorMap.lines.map { TrackLine(kind: .track, coordinates: $0) }
            + vectorMap.gaps.map { TrackLine(kind: .gap, coordinates: $0) }
        frame.shapes = vectorMap.shapes.map {
            VisibleShape(id: RecordID($0.address), geometry: $0.geometry, dot: $0.dot, count: $0.count)
        }
        frame.zoom = viewport.zoom - Double(max(placeMap.droppedLevels, vectorMap.droppedLevels))

        if query.measure != nil { (frame.summary, frame.histogram) = try figures(of: total, layout: layout) }
        if frame.count <= query.dotLimit {
            frame.dots = try places.flatMap { try $0.selection.places().map(\.place) }.map {
                PlaceMarker(id: RecordID($0.address).description, coordinate: $0.coordinate, count: 1, name: nil)
            }
        }
        frame.categories = try categories()
        (frame.rows, frame.nextPage) = try list.page(of: ranks)
        return frame
    }

    private func marker(_ marker: PlaceMap.Marker) throws -> PlaceMarker {
        switch marker {
        case .place(let address):
            guard let (name, coordinate) = try scope.records.label(at: address) else { throw DamagedIndex() }
            return PlaceMarker(id: RecordID(address).description, coordinate: coordinate, count: 1, name: name)
        case .cluster(let name, let coordinate, let count):
            return PlaceMarker(id: name.description, coordinate: coordinate, count: count, name: nil)
        }
    }

    func categories() throws -> [CategoryCount] { try query.category.map { try scope.counts(of: $0.name) } ?? [] }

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
        let types = scope.parts.compactMap { $0.schema.field(named: name)?.type }
        guard types.isEmpty || types.contains(where: { $0 != .text }) else {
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
        let values = total.summary
        let summary = Summary(
            count: values.count, sum: values.sum.value, minimum: values.count == 0 ? nil : values.minimum,
            maximum: values.count == 0 ? nil : values.maximum)
        guard query.fitsBinsToView else { return (summary, Self.bins(of: total, in: layout)) }
        return (summary, try scannedBins(in: BinLayout(covering: values, isWhole: summaryOfLayers().isWhole)))
    }

    /// The frame's histogram, without the rest of it.
    func histogram() throws -> [HistogramBin] {
        let layout = try layoutCoveringLayers()
        var total = Tally(layout: layout)
        for part in scope.parts { total.add(try part.selection.tally(measure(in: part, layout: layout))) }
        return Self.bins(of: total, in: layout)
    }

    /// The same bins, with the counts that they have now. They must cover the values in view.
    func recount(_ bins: [HistogramBin]) throws -> [HistogramBin] {
        try scannedBins(in: bins.last.map { BinLayout(edges: bins.map(\.low) + [$0.high]) })
    }

    private func scannedBins(in layout: BinLayout?) throws -> [HistogramBin] {
        var tally = Tally(layout: layout)
        for part in scope.parts {
            if let layout, let key = measuredKey(in: part) {
                tally.add(try part.selection.scannedTally(of: key, in: layout))
            }
        }
        return Self.bins(of: tally, in: layout)
    }

    private static func bins(of tally: Tally, in layout: BinLayout?) -> [HistogramBin] {
        let edges = layout?.edges ?? []
        return tally.bins.enumerated().map { HistogramBin(low: edges[$0], high: edges[$0 + 1], count: $1) }
    }
}

extension FlaggedFix {
    fileprivate init(_ record: FlaggedRecord) {
        let reason: Reason =
            switch record.flag {
            case .marked: .marked
            case .zeroPosition: .zeroPosition
            case .wrongTime: .wrongTime
            case .poorAccuracy: .poorAccuracy
            case .spike: .spike
            }
        self.init(id: RecordID(record.address), coordinate: record.coordinate, reason: reason)
    }
}
