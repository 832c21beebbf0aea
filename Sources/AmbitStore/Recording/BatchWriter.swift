import Foundation

/// Writes trackers' batches, inside one transaction. A resend adds nothing.
struct BatchWriter {
    /// For how many seconds an identical message without a time counts as a resend.
    private static let resendWindow = 3600.0
    private static let visitFields: [(name: String, type: FieldType)] = [
        ("end_time", .time), ("device", .text), ("accuracy", .number),
    ]

    let rows: RowWriter

    var connection: Connection { rows.connection }

    func write(_ batch: TrackerBatch) throws {
        try batch.rejections.addToTotal(on: connection)
        let messages = MessageTable(connection: connection)
        for message in try messages.new(among: batch.unread) { try messages.insert(message, of: batch) }
        guard !batch.entries.isEmpty || !batch.visits.isEmpty else { return }
        let track = try layer(namedLike: batch.layer, kind: .track, suffix: "_track")
        let now = Timestamp(batch.received).seconds
        try insert(batch.entries, into: track, now: now)
        guard !batch.visits.isEmpty else { return }
        var places = try layer(namedLike: track.name + "_visits", kind: .places, suffix: "_visits")
        if Self.visitFields.contains(where: { places.position(ofField: $0.name) == nil }) {
            places = try rows.layers.alter(places) { table in
                for (name, type) in Self.visitFields { _ = try table.column(for: name, type: type) }
            }
        }
        for visit in batch.visits { try save(visit, in: places, now: now) }
    }

    /// A name that is taken by something else gets `suffix` added, as in an import.
    private func layer(namedLike wanted: String, kind: Layer.Kind, suffix: String) throws -> LayerSchema {
        let taken = "SELECT 1 FROM sqlite_schema WHERE name = ? COLLATE NOCASE"
        var name = LayerPlan.usableName(like: wanted)
        while try rows.layers.catalogue.layer(named: name)?.kind != kind,
            try connection.exists(taken, .text(name))
        {
            name = LayerPlan.usableName(like: name + suffix)
        }
        return try rows.layers.layer(named: name, kind: kind)
    }

    /// Inserts fixes directly. ``RowWriter``'s journal and dictionaries of cells would make a backlog several times
    /// slower.
    private func insert(_ entries: [TrackerBatch.Entry], into track: LayerSchema, now: Double) throws {
        let insert = try connection.statement(
            """
            INSERT INTO \(track.table) (latitude, longitude, accuracy, altitude, speed, device, time, \
            ambit_utc_offset, ambit_flag, ambit_key) VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?)
            """)
        let isKnown = try rows.knownKeyTest(for: track)
        for entry in entries {
            let numbers = [
                entry.coordinate.latitude, entry.coordinate.longitude, entry.accuracy, entry.altitude, entry.speed,
            ]
            let values = numbers.map { $0.map(FieldValue.number) ?? .null } + [FieldValue(entry.device)]
            if try entry.seconds == nil && repeatsLatest(values, in: track, now: now) { continue }
            let seconds = entry.seconds ?? now
            let key = FieldValue.integer(Fix.key(at: entry.coordinate, seconds: seconds, device: entry.device))
            guard try !isKnown(key) else { continue }
            let flag: FieldValue = entry.isDoubted ? .integer(1) : .null
            try insert.run(values + [FieldValue(numeric: seconds), FieldValue(entry.utcOffset), flag, key])
        }
    }

    /// Whether a fix without a time is a resend. It is stamped on arrival, so its key cannot show that. But a phone
    /// sends in order, so a resend has the same values as its device's latest fix.
    private func repeatsLatest(_ values: [FieldValue], in track: LayerSchema, now: Double) throws -> Bool {
        let recent = [-Self.resendWindow, 1].map { FieldValue.integer(Fix.lowestKey(at: now + $0)) }
        let sql = """
            SELECT 1 FROM \(track.table) \
            WHERE latitude IS ? AND longitude IS ? AND accuracy IS ? AND altitude IS ? AND speed IS ? AND _rowid_ = \
            (SELECT max(+_rowid_) FROM \(track.table) WHERE device IS ? AND ambit_key >= ? AND ambit_key < ?)
            """
        return try connection.statement(sql).first(values + recent) { _ in true } ?? false
    }

    /// A phone reports a visit when it arrives, and again with a better position when it leaves. Both make one place.
    private func save(_ visit: TrackerBatch.Visit, in places: LayerSchema, now: Double) throws {
        let (arrival, seconds) = (visit.arrival, visit.arrival.seconds ?? now)
        let key = FieldValue.integer(
            Fix.key(at: Coordinate(latitude: 0, longitude: 0), seconds: seconds, device: arrival.device))
        let columns = Self.visitFields.map { field in
            places.column(ofField: field.name)?.name ?? field.name
        }
        var cells = try Cells(position: arrival.coordinate, in: places)
        cells[columns[0]] = FieldValue(visit.departure.map { Timestamp(seconds: $0, utcOffset: arrival.utcOffset).iso })
        cells[columns[1]] = FieldValue(arrival.device)
        cells[columns[2]] = arrival.accuracy.map(FieldValue.number) ?? .null
        let find = "SELECT _rowid_, \(columns[0].sqlName) ISNULL FROM \(places.table) WHERE ambit_key = ?"
        let found = try connection.statement(find).first([key]) { (id: $0.integer(0), isOpen: $0.integer(1) == 1) }
        if let found {
            if found.isOpen, visit.departure != nil { try rows.update(found.id, in: places, to: cells) }
            return
        }
        let deleted = """
            SELECT 1 FROM ambit_trash WHERE layer = ?1 AND column_name = 'ambit_key' AND value = ?2 \
            UNION ALL SELECT 1 FROM ambit_deletions WHERE layer = ?1 AND key = ?2
            """
        guard try !connection.exists(deleted, FieldValue(places.id), key),
            try !ErasedKeys(layer: places.id, connection: connection).contains(key)
        else { return }
        cells["time"] = FieldValue(numeric: seconds)
        cells["ambit_utc_offset"] = FieldValue(arrival.utcOffset)
        cells["ambit_key"] = key
        _ = try rows.insert(cells, into: places)
    }

}
