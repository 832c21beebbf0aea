// Edits of many records of one layer. Each passes over the records that have gone, and returns how many there were.
// `progress` hears now and then how many are done, and may throw to stop the edit.
extension Editor {
    private static let batchSize = 2000

    package func update(_ ids: ArraySlice<RecordID>, fields: [String: FieldValue], progress: (Int) throws -> Void)
        throws -> Int
    {
        try inBatches(ids, progress: progress) { batch, schema in
            var cells = Cells()
            try cells.set(fields, in: schema)
            return try rows.update(batch, in: schema, to: cells)
        }
    }

    package func delete(_ ids: ArraySlice<RecordID>, progress: (Int) throws -> Void = { _ in }) throws -> Int {
        try inBatches(ids, progress: progress) { try rows.delete($0, in: $1) }
    }

    private func inBatches(
        _ ids: ArraySlice<RecordID>, progress: (Int) throws -> Void, _ edit: ([Int64], LayerSchema) throws -> Int
    ) throws -> Int {
        guard let schema = try ids.first.map(layer(of:)) else { return 0 }
        return try rows.inBulk(ids.count, in: schema) {
            try stride(from: 0, to: ids.count, by: Self.batchSize).reduce(0) { count, done in
                try progress(done)
                return try count + edit(ids.dropFirst(done).prefix(Self.batchSize).map(\.row), schema)
            }
        }
    }
}
