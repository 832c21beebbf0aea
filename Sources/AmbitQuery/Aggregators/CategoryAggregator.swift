import AmbitIndex
import AmbitSupport

/// Counts the selected records for each value of a field.
struct CategoryAggregator: Aggregator {
    private(set) var counts: [IndexValue: Int] = [:]
    private let field: FieldReader

    init(of field: FieldReader) { self.field = field }

    mutating func add(_ block: SelectedBlock) throws {
        guard case let rows = try block.rows(), !rows.isEmpty else { return }
        try block.index.setup.cancellation?.check()
        let values = try field.values(ofBlock: block.position)
        // Within the block, rows are grouped by text code or by a number's bits, so only one `IndexValue` per group is
        // hashed.
        var groups: [(row: Int, count: Int)] = []
        if case .text(let text) = values.column {
            groups = Array(repeating: (0, 0), count: text.strings.count + 1)
            rows.forEachRow { groups[Int(text.codes[$0])] = ($0, groups[Int(text.codes[$0])].count + 1) }
        } else {
            let (numbers, isPlain) = (values.column.numbers, values.remainders.isEmpty)
            var groupIndices = IntegerTable()
            rows.forEachRow { row in
                let group = isPlain ? groupIndices.insert(groups.count, for: (numbers[row] + 0).bitPattern) : nil
                if let group { groups[group].count += 1 } else { groups.append((row, 1)) }
            }
        }
        for (row, count) in groups where count > 0 { counts[values[row], default: 0] += count }
    }

    mutating func merge(_ other: CategoryAggregator) { counts.merge(other.counts, uniquingKeysWith: +) }
}

extension Plan {
    /// The counts of the query's category: the 1,000 commonest values, with ties in sorted order.
    package func categories(_ query: Query<some Any>, in selected: [SelectedLayer]? = nil) throws -> Planned<
        [CategoryCount]
    > {
        let parts = try (selected ?? select(query)).compactMap { layer in
            try layer.schema.field(query.category).map { field in
                (
                    field.type,
                    add(try CategoryAggregator(of: FieldReader(field.key, of: layer.index)), over: layer.selection)
                )
            }
        }
        return answer {
            var counts: [FieldValue: Int] = [:]
            for (type, part) in parts {
                for (value, count) in part.result.counts { counts[FieldValue(value, as: type), default: 0] += count }
            }
            return counts.least(1000) { $0.value != $1.value ? $0.value > $1.value : $0.key.isListed(before: $1.key) }
                .map { CategoryCount(value: $0.key, count: $0.value) }
        }
    }
}

extension FieldValue {
    fileprivate func isListed(before other: FieldValue) -> Bool {
        if let one = string, let other = other.string { return TextOrder.precedes(one, other) }
        if let one = exactNumber, let other = other.exactNumber { return one < other }
        if let one = date, let other = other.date { return one < other }
        // Layers may give one field different types.
        return (type?.rawValue ?? "", asText) < (other.type?.rawValue ?? "", other.asText)
    }
}
