import AmbitIndex

/// Counts the selected records.
struct CountAggregator: Aggregator {
    private(set) var count = 0

    mutating func add(node position: Int, of index: LayerIndex) -> Bool {
        count += index.tree.nodes[position].extent.count
        return true
    }

    mutating func add(_ block: SelectedBlock) throws {
        count += try block.count()
    }

    mutating func merge(_ other: CountAggregator) { count += other.count }
}

extension Plan {
    package func count(in layers: [SelectedLayer]) -> Planned<Int> {
        let counts = layers.map { add(CountAggregator(), over: $0.selection) }
        return answer { counts.reduce(0) { $0 + $1.result.count } }
    }

    /// How many rows the query's list has.
    package func rowCount(_ query: Query<some Any>) throws -> Planned<Int> { count(in: try select(query).listed) }
}
