import AmbitTracks

extension StoreSnapshot {
    /// The motion spans of each line of some tracks, for at least a period of seconds since 1970.
    package func motionSpans(of layers: [String], around period: ClosedRange<Double>) throws -> [[MotionSpan]] {
        try tracks(among: layers).flatMap { try index(of: $0).motionSpans(around: period) }
    }

    /// The last good fix of the lines that ended latest, the latest first.
    package func lastFixes(of layers: [String], most limit: Int) throws -> [Record] {
        let tracks = try tracks(among: layers)

        return try tracks.flatMap { track in
            try records(index(of: track).lastFixes(most: limit).map { RecordID(layer: track.id, row: $0) })
        }.sorted { $0.time ?? .distantPast > $1.time ?? .distantPast }
    }

    /// Points that between them span the query's fixes, but for the flagged ones.
    package func cornersOfGoodFixes(_ query: Query<Record>) throws -> [Coordinate] {
        try Plan(in: self).select(query).of(.track).flatMap { try $0.selection.cornersOfGoodFixes() }
    }

    package func fixIDs(_ query: Query<Record>) throws -> [RecordID] {
        var ids: [RecordID] = []
        for part in try Plan(in: self).select(query).of(.track) {
            try part.selection.forEachID { id, _ in ids.append(RecordID(layer: part.schema.id, row: id)) }
        }
        return ids
    }

    private func tracks(among names: [String]) throws -> [LayerSchema] {
        let named = try Set(names.map { try catalogue.existingLayer(named: $0).id })
        return catalogue.layers.filter { $0.kind == .track && named.contains($0.id) }
    }
}
