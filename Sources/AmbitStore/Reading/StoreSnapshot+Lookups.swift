import AmbitTracks

extension StoreSnapshot {
    /// The settings that an app has saved in the store, by name.
    package func settings() throws -> [String: String] { try connection.settings() }

    package func tokenHosts() throws -> [TokenHost] {
        try connection.all("SELECT host, checksum FROM ambit_token_hosts", read: TokenHost.init)
    }

    /// A record's offset from UTC in seconds, if its source gave one of less than a day.
    package func storedUTCOffset(of id: RecordID) throws -> Int? {
        guard let schema = catalogue.layer(id: id.layer) else { return nil }
        let sql = "SELECT \(schema.sql("ambit_utc_offset")) FROM \(schema.table) WHERE _rowid_ = ?"
        let offset = try connection.statement(sql).first([.integer(id.row)]) { $0.number(0) }
        return offset.flatMap { abs($0) < 86_400 ? Int($0) : nil }
    }

    /// The offset from UTC that each of a record's times was written with, in seconds, by the name of its column.
    ///
    /// A time with no zone has 0, which keeps its day and its clock. One in UTC says nothing of the local clock, and has none.
    package func writtenOffsets(of id: RecordID) throws -> [String: Int] {
        guard let schema = catalogue.layer(id: id.layer) else { return [:] }
        let names = schema.fieldColumns.filter { $0.type == .time }.map(\.name)
        guard !names.isEmpty else { return [:] }
        let sql = "SELECT \(names.map(\.sqlName).joined(separator: ", ")) FROM \(schema.table) WHERE _rowid_ = ?"
        let values = try connection.statement(sql).first([.integer(id.row)]) { row in
            names.indices.map { row.value($0) }
        }
        var offsets: [String: Int] = [:]
        for (name, value) in zip(names, values ?? []) where value != .null {
            offsets[name] = value.string.flatMap(Timestamp.init(iso:))?.placed(in: nil).utcOffset
            // The built-in column holds seconds, and its offset has a column of its own.
            if name == "time", offsets[name] == nil { offsets[name] = try storedUTCOffset(of: id) }
        }
        return offsets
    }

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

    /// Points whose bounding box is that of the query's fixes, leaving out the flagged ones.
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
