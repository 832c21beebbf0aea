// Edits of many records. Each passes over the records that have gone, and returns how many there were.
// `progress` hears now and then how many are done, and may throw to stop the edit.
extension Editor {
    private static let batchSize = 2000

    package func update(_ ids: [RecordID], fields: [String: FieldValue], progress: (Int) throws -> Void)
        throws -> Int
    {
        try inBatches(ids, progress: progress) { batch, schema in
            var cells = Cells()
            try cells.set(fields, in: schema)
            return try rows.update(batch, in: schema, to: cells)
        }
    }

    package func delete(_ ids: [RecordID], progress: (Int) throws -> Void = { _ in }) throws -> Int {
        try inBatches(ids, progress: progress) { try rows.delete($0, in: $1) }
    }

    private func inBatches(
        _ ids: [RecordID], progress: (Int) throws -> Void, _ edit: ([Int64], LayerSchema) throws -> Int
    ) throws -> Int {
        var (done, count) = (0, 0)
        for (number, own) in Dictionary(grouping: ids, by: \.layer).sorted(by: { $0.key < $1.key }) {
            guard let schema = try rows.layers.layer(id: number) else { continue }
            try rows.inBulk(own.count, in: schema) {
                for start in stride(from: 0, to: own.count, by: Self.batchSize) {
                    try progress(done)
                    let batch = own[start...].prefix(Self.batchSize).map(\.row)
                    (done, count) = (done + batch.count, try count + edit(batch, schema))
                }
            }
        }
        return count
    }
}
