import AmbitIndex

// What a location history reads besides the index.
extension StoreSnapshot {
    package func corrections() throws -> [CorrectionRow] { try CorrectionRow.all(on: connection) }

    /// The device of a fix, and the sport that its recording states.
    package func origin(ofFix id: RecordID) throws -> (device: String?, sport: String?) {
        guard let schema = catalogue.layer(id: id.layer) else { return (nil, nil) }
        // Before format 4, the sport of a TCX file was kept only as its recording's name.
        let sql = """
            SELECT fix.device, coalesce(r.sport, iif(r.name IN ('Running', 'Biking'), r.name, NULL))
            FROM (SELECT \(schema.sql("device")) AS device, \(schema.sql("ambit_recording")) AS recording
                FROM \(schema.table) WHERE _rowid_ = ?) fix
            LEFT JOIN ambit_recordings r ON r.id = fix.recording AND r.layer = \(schema.id)
            """
        return try connection.statement(sql).first([.integer(id.row)]) { ($0.text(0), $0.text(1)) } ?? (nil, nil)
    }

    /// How many recordings state their sport. A new import of an old file may add one without changing a row.
    package func sportCount() throws -> Int {
        Int(try connection.integer("SELECT count(sport) FROM ambit_recordings") ?? 0)
    }

    /// A visit or a journey that a phone has recognised.
    package struct TimedRecord: Sendable {
        package let period: ClosedRange<Double>
        package let utcOffset: Int?
        package let coordinate: Coordinate?
        package let name: String?
        package let type: String?
        package let device: String?
    }

    /// The records of a layer that last from their `time` to their `end_time`, which is less than a year later.
    package func timedRecords(ofLayer id: Int) throws -> [TimedRecord] {
        guard let schema = catalogue.layer(id: id) else { return [] }
        let fields = ["end_time", "type", "device"].map { schema.column(ofField: $0)?.name.sqlName ?? "NULL" }
        let columns =
            schema.positionSQL + [schema.sql(.time), schema.sql("ambit_utc_offset"), schema.sql(.name)] + fields
        return try connection.all("SELECT \(columns.joined(separator: ", ")) FROM \(schema.table)") {
            row -> TimedRecord? in
            guard let start = row.seconds(2), let end = row.seconds(5), start < end, end - start < 366 * 86_400 else {
                return nil
            }
            return TimedRecord(
                period: start...end, utcOffset: abs(row.number(3)) < 86_400 ? Int(row.number(3)) : nil,
                coordinate: row.coordinate(0), name: row.text(4), type: row.text(6), device: row.text(7))
        }.compactMap { $0 }
    }

    package func holdsJourneys(_ layer: Layer) -> Bool { catalogue.layer(id: layer.number)?.holdsJourneys == true }

    /// Whether a layer tells where someone has been, so that it is published only when it is named.
    package func isLocationHistory(_ layer: Layer) throws -> Bool {
        try layer.kind == .track || catalogue.layersOfVisitsAndJourneys(connection).contains(layer.number)
    }
}
