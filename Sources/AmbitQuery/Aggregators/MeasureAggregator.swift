import AmbitIndex

/// Computes a numeric field's summary and histogram. One aggregator does both, so that each value is read once.
struct MeasureAggregator: Aggregator {
    private(set) var summary = NumberSummary()
    private(set) var counts: [Int]
    private let key: ColumnKey
    private let layout: BinLayout
    /// Each node's summary and its counts per bin, if those have been precomputed for this layout.
    private let nodes: (summaries: [FieldSummary], counts: [Int32])?

    /// Precomputing each node's counts reads the whole layer, so it is done only if the layout `isReused` by later
    /// queries.
    init(of key: ColumnKey, in layout: BinLayout, index: LayerIndex, isReused: Bool) throws {
        (self.key, self.layout, counts) = (key, layout, Array(repeating: 0, count: layout.count))
        nodes = try isReused ? (index.summaries(of: key), index.binCounts(of: key, in: layout)) : nil
    }

    mutating func add(node position: Int, of index: LayerIndex) -> Bool {
        guard let nodes else { return false }
        summary.add(nodes.summaries[position].numbers)
        for bin in counts.indices { counts[bin] += Int(nodes.counts[position * counts.count + bin]) }
        return true
    }

    mutating func add(_ block: SelectedBlock) throws {
        guard let whole = nodes?.counts, let (sortedKey, order, ranks) = try block.sortedRun(), sortedKey == key else {
            guard case let rows = try block.rows(), !rows.isEmpty else { return }
            return layout.add(try block.column(key).numbers, where: rows, to: &summary, counts: &counts)
        }
        summary.add(order.summary(of: ranks))
        // In sorted order each bin is a run of ranks too, so its share is the overlap of the two runs.
        var start = 0
        let first = block.node * counts.count
        for bin in counts.indices {
            guard case let size = Int(whole[first + bin]), size > 0 else { continue }
            counts[bin] += max(0, min(start + size, ranks.upperBound) - max(start, ranks.lowerBound))
            start += size
        }
    }

    mutating func merge(_ other: MeasureAggregator) {
        summary.add(other.summary)
        for bin in counts.indices { counts[bin] += other.counts[bin] }
    }
}

extension Plan {
    package typealias Measure = (summary: Summary, histogram: [HistogramBin])

    /// The summary and the histogram of the query's measure. Nil if it has none.
    package func measure(_ query: Query<some Any>, in selected: [SelectedLayer]? = nil) throws -> Planned<Measure>? {
        guard let name = query.measure else { return nil }
        let layers = try numericFields(name, in: selected ?? select(query))
        // The bins cover the whole layers, whatever the view and the filter, so that they hold still while those
        // change.
        let whole = try layers.reduce(into: FieldSummary()) { try $0.add($1.layer.index.summary(of: $1.key)) }
        let inLayerBins = try measure(
            layers, in: BinLayout(covering: whole.numbers, isWhole: whole.isWhole), isReused: true)
        return answer { [self] in
            var (numbers, histogram) = try inLayerBins.get()
            if query.fitsBinsToView {
                histogram = try measure(
                    layers, in: BinLayout(covering: numbers, isWhole: whole.isWhole), isReused: false
                ).get().1
            }
            let summary = Summary(
                count: numbers.count, sum: numbers.sum.value, minimum: numbers.count == 0 ? nil : numbers.minimum,
                maximum: numbers.count == 0 ? nil : numbers.maximum)
            return (summary, histogram)
        }
    }

    /// The same bins, with the counts that they have now. They must cover the selected values.
    func recount(_ bins: [HistogramBin], of query: Query<some Any>) throws -> [HistogramBin] {
        guard let name = query.measure, let last = bins.last else { return [] }
        return try measure(
            numericFields(name, in: select(query)), in: BinLayout(edges: bins.map(\.low) + [last.high]), isReused: false
        ).get().1
    }

    /// A nil layout means that there are no values.
    private func measure(_ layers: [(layer: SelectedLayer, key: ColumnKey)], in layout: BinLayout?, isReused: Bool)
        throws -> Planned<(NumberSummary, [HistogramBin])>
    {
        guard let layout else { return answer { (NumberSummary(), []) } }
        let parts = try layers.map {
            add(try MeasureAggregator(of: $1, in: layout, index: $0.index, isReused: isReused), over: $0.selection)
        }
        return answer {
            let bins = (0..<layout.count).map { bin in
                HistogramBin(
                    low: layout.edges[bin], high: layout.edges[bin + 1],
                    count: parts.reduce(0) { $0 + $1.result.counts[bin] })
            }
            return (parts.reduce(into: NumberSummary()) { $0.add($1.result.summary) }, bins)
        }
    }

    /// The layers in which a field holds anything but text, with its column there.
    private func numericFields(_ name: FieldName<some Any>, in layers: [SelectedLayer]) throws -> [(
        layer: SelectedLayer, key: ColumnKey
    )] {
        let fields = layers.compactMap { layer in layer.schema.field(name).map { (layer: layer, field: $0) } }
        let numeric = fields.filter { $0.field.type != .text }
        guard numeric.isEmpty, !fields.isEmpty else { return numeric.map { ($0, $1.key) } }
        let others = layers.flatMap { layer in
            layer.schema.fieldNames.filter { layer.schema.field(named: $0)?.type == .number }
        }
        throw AmbitError(
            .wrongType, about: name.name,
            "The field \(name.name.quoted) holds text, so it cannot be measured. Fields with numbers: \(listing(Set(others).sorted()))."
        )
    }
}
