import AmbitIndex

/// Counts a numeric field's values for each code of a layout.
struct HistogramAggregator: Aggregator {
    /// How often a layout will be wanted again, which decides what is worth preparing for it.
    enum Reuse {
        /// Its values are read, and nothing is kept.
        case never
        /// Each block's codes are kept.
        case often
        /// It is the layer's own, so each node's counts are kept too.
        case always
    }

    private(set) var counts: [Int]
    private let field: FieldReader
    private let layout: BinLayout
    private let reuse: Reuse
    private let nodeCounts: [Int32]

    init(of field: FieldReader, in layout: BinLayout, index: LayerIndex, reuse: Reuse) throws {
        (self.field, self.layout, self.reuse) = (field, layout, reuse)
        counts = Array(repeating: 0, count: layout.codeCount)
        nodeCounts = reuse == .always ? try index.binCounts(of: field.key, in: layout) : []
    }

    mutating func add(node position: Int, of index: LayerIndex) -> Bool {
        guard reuse == .always else { return false }
        for code in counts.indices { counts[code] += Int(nodeCounts[position * counts.count + code]) }
        return true
    }

    mutating func add(_ block: SelectedBlock) throws {
        guard case let total = try block.count(), total > 0 else { return }
        guard reuse != .never, counts.count <= BinCodes.limit else {
            let codes = try layout.codes(of: block.column(field.key).numbers)
            return try block.rows().forEachRow { counts[Int(codes[$0])] += 1 }
        }
        // Where most rows are selected, it is quicker to add the whole block and take the others away.
        let isInverted = total * 2 > block.rowCount && add(node: block.node, of: block.index)
        try block.index.binCodes(field.key, in: layout, of: block.index.blocks[block.position])
            .add(isInverted ? -1 : 1, for: block.list(isInverted: isInverted), to: &counts)
    }

    mutating func merge(_ other: HistogramAggregator) {
        for code in counts.indices { counts[code] += other.counts[code] }
    }
}
