import AmbitSupport

/// Inserts many rows with few statements, on a second core. Nothing else may use the connection until it has finished.
final class BatchInserter {
    private static let statementsPerBatch = 32

    private let queue = SideQueue(label: "Ambit.mirror")
    private let many: Statement
    private let one: Statement
    private let width: Int
    private let valuesPerStatement: Int
    @exclusivity(unchecked) private var pending: [FieldValue] = []
    private var batch: [[FieldValue]] = []

    init(into schema: LayerSchema, columns: [String], on connection: Connection) throws {
        let rowCount = max(1, min(64, 30_000 / columns.count))
        (width, valuesPerStatement) = (columns.count, rowCount * columns.count)
        many = try connection.statement(schema.sqlToInsert(rows: rowCount, into: columns))
        one = try connection.statement(schema.sqlToInsert(rows: 1, into: columns))
    }

    func add(_ cells: [FieldValue]) throws {
        pending += cells
        guard pending.count == valuesPerStatement else { return }
        batch.append(pending)
        pending = []
        pending.reserveCapacity(valuesPerStatement)
        guard batch.count == Self.statementsPerBatch else { return }
        try queue.add { [many, batch] in try batch.forEach(many.run) }
        batch = []
    }

    func finish() throws {
        try queue.finish()
        try batch.forEach(many.run)
        for start in stride(from: 0, to: pending.count, by: width) {
            try one.run(Array(pending[start..<start + width]))
        }
    }

    func abandon() { try? queue.finish() }
}
