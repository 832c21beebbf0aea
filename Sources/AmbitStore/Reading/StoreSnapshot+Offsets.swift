extension StoreSnapshot {
    /// The seconds east of UTC of a record's clock, if its source said, and if that is less than a day.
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
        let names = schema.valueColumns.map { schema.columns[$0] }.filter { $0.type == .time }.map(\.name)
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
}
