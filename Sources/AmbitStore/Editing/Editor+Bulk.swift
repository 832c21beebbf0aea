// Edits of many records of one layer. Each passes over the records that have gone, and returns how many there were.
extension Editor {
    package func update(_ ids: ArraySlice<RecordID>, fields: [String: FieldValue]) throws -> Int {
        guard let schema = try ids.first.map(layer(of:)) else { return 0 }
        var cells = Cells()
        try cells.set(fields, in: schema)
        return try rows.update(ids.lazy.map(\.row), in: schema, to: cells)
    }

    package func delete(_ ids: ArraySlice<RecordID>) throws -> Int {
        try ids.first.map { try rows.delete(ids.lazy.map(\.row), in: layer(of: $0)) } ?? 0
    }
}
