import AmbitIndex

/// Computes the count, sum and range of a numeric field.
struct SummaryAggregator: Aggregator {
    private(set) var summary = NumberSummary()
    private let field: FieldReader

    init(of field: FieldReader) { self.field = field }

    mutating func add(node position: Int, of index: LayerIndex) -> Bool {
        summary.add(field.summaries[position].numbers)
        return true
    }

    mutating func add(_ block: SelectedBlock) throws { try block.add(field, to: &summary) }

    mutating func merge(_ other: SummaryAggregator) { summary.add(other.summary) }
}

extension SelectedBlock {
    /// Adds a numeric field's values in the selected rows to `summary`.
    func add(_ field: FieldReader, to summary: inout NumberSummary) throws {
        guard case let count = try count(), count > 0, field.summaries[node].numbers.count > 0 else { return }
        guard count < rowCount else { return summary.add(field.summaries[node].numbers) }
        guard !field.summaries[node].isDecimal else {
            return try index.numberPlanes(field.key, of: index.blocks[position]).add(rows(), count: count, to: &summary)
        }
        // A local stays in registers.
        var local = summary
        let values = try column(field.key).numbers
        try rows().forEachRow { if !values[$0].isNaN { local.add(values[$0]) } }
        summary = local
    }
}

/// Collects about every `step`th selected value of a numeric field.
struct SampleAggregator: Aggregator {
    private(set) var values: [Double] = []
    private let field: FieldReader
    private let step: Int

    init(of field: FieldReader, step: Int) { (self.field, self.step) = (field, step) }

    mutating func add(_ block: SelectedBlock) throws {
        guard case let count = try block.count(), count > 0 else { return }
        let value = try field.numbers(ofBlock: block.position, count: count / step)
        var seen = block.position
        try block.rows().forEachRow { row in
            seen += 1
            if seen % step == 0, !value(row).isNaN { values.append(value(row)) }
        }
    }

    mutating func merge(_ other: SampleAggregator) { values += other.values }
}
