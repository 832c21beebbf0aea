import AmbitTracks

extension Plan {
    package typealias Drawing = (lines: [TrackLine], shapes: [VisibleShape], droppedLevels: Int)

    /// The tracks and shapes of a view, at the finest zoom at which together they fit the budget of vertices.
    ///
    /// A track must be drawn in the order of its line, so no aggregator does that. It still shares the plan's row
    /// masks.
    package func drawing(of layers: [SelectedLayer], viewport: Viewport, budget: Int) -> Planned<Drawing> {
        let found = layers.of(.shapes).map { ($0.selection, add(RowsAggregator(), over: $0.selection)) }
        return answer { [snapshot] in
            let finest = Viewport.worldWidth(at: viewport.zoom)
            // Lines are cut a little outside the view, so that their ends and a polygon's cut edges are never seen.
            let windows = MapRect.covering(viewport.bounds, margin: min(8 / finest, viewport.bounds.width / 360 / 50))
            let tracks = try TrackMap(
                of: layers.of(.track).map { ($0.selection, try snapshot.renderedRanges(ofLayer: $0.schema.id)) },
                in: windows)
            let renderer = try ShapeRenderer(of: found.map { ($0, $1.result) }, windows: windows)
            // If there are few fixes, they are drawn without simplifying.
            let exact = try tracks.exactly(at: finest, budget: budget / 10)
            var (scale, droppedLevels) = (finest, 0)
            while true {
                // Once the world is under a pixel wide, there is no more detail to drop.
                let limit = scale < 0.5 ? .max : budget
                if let drawn = try exact ?? tracks.draw(at: scale, budget: limit),
                    let shapes = try renderer.shapes(scale: scale, budget: limit - drawn.vertexCount)
                {
                    let lines = try [TrackLine.Kind.track, .gap].flatMap { kind in
                        try drawn.coordinates(ofGaps: kind == .gap, decimals: viewport.zoom > 18 ? 9 : 7).map {
                            TrackLine(kind: kind, coordinates: $0)
                        }
                    }
                    return (lines, shapes, droppedLevels)
                }
                (scale, droppedLevels) = (scale / 2, droppedLevels + 1)
            }
        }
    }

    /// Counts the selected fixes that are flagged, and gives up to `limit` of them.
    package func flaggedFixes(in layers: [SelectedLayer], limit: Int) throws -> (count: Int, shown: [FlaggedFix]) {
        var (count, shown) = (0, [FlaggedFix]())
        for layer in layers.of(.track) {
            let found = try layer.selection.flaggedFixes(limit: limit - shown.count)
            count += found.count
            shown += found.shown.map {
                FlaggedFix(id: RecordID(layer: layer.schema.id, row: $0), coordinate: $1, reason: .init($2))
            }
        }
        return (count, shown)
    }
}

extension FlaggedFix.Reason {
    fileprivate init(_ flag: FixFlag) {
        switch flag {
        case .marked: self = .marked
        case .zeroPosition: self = .zeroPosition
        case .wrongTime: self = .wrongTime
        case .poorAccuracy: self = .poorAccuracy
        case .spike: self = .spike
        }
    }
}
