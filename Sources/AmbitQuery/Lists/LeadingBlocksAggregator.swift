import AmbitIndex
import AmbitSupport

/// Finds the few nodes that can hold the first rows of a filtered list that is sorted by a number.
///
/// A filter hides most blocks' best rows, so their summaries would send a ``Ranking`` into all of them, on one core.
/// The walk has each block's mask at hand anyway, and finds its best selected value on all cores.
struct LeadingBlocksAggregator: Aggregator {
    /// A whole node has no value here, and a block whose selected rows have none has NaN.
    private var found: [(node: Int, best: Double?)] = []
    private let column: NumberColumn
    private let limit: Int
    /// The `limit` best of the blocks' values, in order. All the copies share them.
    private let leaders = Locked<[Double]>([])
    /// The last of the leaders when this copy last looked. No worse value can be listed.
    private var cutoff: Double?

    init(of column: NumberColumn, limit: Int) { (self.column, self.limit) = (column, limit) }

    var starts: [Ranking.Start] {
        let cutoff = leaders.withLock { $0.count == limit ? $0.last : nil }
        return found.compactMap { node, best in
            guard let best else { return (node, nil) }
            guard reaches(best, cutoff) else { return nil }
            let remainder = column.field.hasRemainders ? (column.descends ? 1 : -1) * Double.infinity : 0
            return (node, best.isNaN ? .missing : IndexValue(ExactNumber(rounded: best, remainder: remainder)))
        }
    }

    mutating func add(node position: Int, of index: LayerIndex) -> Bool {
        found.append((position, nil))
        return true
    }

    mutating func add(_ block: SelectedBlock) throws {
        let numbers = column.field.summaries[block.node].numbers
        guard reaches(column.descends ? numbers.maximum : numbers.minimum, cutoff), try block.count() > 0,
            let best = numbers.count == 0 ? .nan : try bestValue(in: block), reaches(best, cutoff)
        else { return }
        found.append((block.node, best))
        cutoff = leaders.withLock { leaders in
            let place = leaders.indices.partitionPoint { reaches(best, leaders[$0]) }
            if !best.isNaN { leaders.insert(best, at: place) }
            if leaders.count > limit { leaders.removeLast() }
            return leaders.count == limit ? leaders.last : nil
        }
    }

    mutating func merge(_ other: LeadingBlocksAggregator) { found += other.found }

    /// The best selected value, or NaN if there is none. Nil if it cannot reach the cutoff.
    private func bestValue(in selected: SelectedBlock) throws -> Double? {
        let (index, key, block) = (selected.index, column.field.key, selected.index.blocks[selected.position])
        var (rows, planes) = (try selected.rows(), index.cachedNumberPlanes(key, of: block))
        if planes == nil {
            // The top rows are far smaller than the planes, and suffice unless the filter passes very few.
            let (value, bound) = try index.topRows(key, of: block).first(among: rows, descends: column.descends)
            guard value == nil, let bound else { return value ?? .nan }
            guard reaches(bound, cutoff) else { return nil }
            planes = try index.numberPlanes(key, of: block)
        }
        planes?.dropMissing(from: &rows)
        guard !rows.isEmpty else { return .nan }
        return planes?.extreme(
            of: rows, greatest: column.descends, reaching: cutoff ?? (column.descends ? -.infinity : .infinity))
    }

    private func reaches(_ value: Double, _ cutoff: Double?) -> Bool {
        cutoff.map { column.descends ? value >= $0 : value <= $0 } ?? true
    }
}
