extension Reading {
    /// The seconds east of UTC of a record's clock, if its source said, and if that is less than a day.
    package func storedUTCOffset(of id: RecordID) throws -> Int? {
        guard let schema = snapshot.catalogue.layer(id: id.address.layer) else { return nil }
        let sql = "SELECT \(schema.sql("ambit_utc_offset")) FROM \(schema.table) WHERE _rowid_ = ?"
        let offset = try snapshot.connection.statement(sql).first([.integer(id.address.id)]) { $0.number(0) }
        return offset.flatMap { abs($0) < 86_400 ? Int($0) : nil }
    }
}
