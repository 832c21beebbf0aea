import AmbitIndex
import AmbitSupport

/// One pass down a layer's tree, which serves all the aggregators of a plan.
///
/// A condition that a node's summary decides is not tested again below it. Sets of conditions and of aggregators are
/// bit sets, by their positions in the arrays.
struct Walk {
    /// The most conditions, and the most aggregators, that fit the bit sets. A plan with more makes a further walk.
    static let capacity = UInt64.bitWidth

    private struct Visit {
        var node: Int
        /// The aggregators that still need the node's records.
        var aggregators: UInt64
        /// The conditions that may hold for only some of them.
        var undecided: UInt64
    }

    let index: LayerIndex
    private var conditions: [Matcher] = []
    private var aggregations: [any AnyAggregation] = []
    /// For each aggregator its conditions, and for each condition its aggregators.
    private var required: [UInt64] = []
    private var users: [UInt64] = []

    init(of index: LayerIndex) { self.index = index }

    func hasRoom(for selection: Selection) -> Bool {
        aggregations.count < Self.capacity && conditions.count + selection.filters.count < Self.capacity
    }

    mutating func add(_ aggregation: any AnyAggregation, over selection: Selection) {
        var own: UInt64 = 0
        for matcher in selection.filters + [selection.box].compactMap({ $0 }) {
            let position = conditions.firstIndex { $0 === matcher } ?? conditions.count
            if position == conditions.count { (conditions, users) = (conditions + [matcher], users + [0]) }
            own |= 1 << position
            users[position] |= 1 << aggregations.count
        }
        aggregations.append(aggregation)
        required.append(own)
    }

    func run() throws {
        let visits = try addWholeNodes()
        guard !visits.isEmpty else { return }
        let rowCount = visits.reduce(0) { $0 + index.tree.nodes[$1.node].extent.count }
        for copies in try inSlices(of: visits.count, inParallel: rowCount > 50_000, { try addBlocks(visits[$0]) }) {
            try index.setup.cancellation?.check()
            for (aggregation, copy) in zip(aggregations, copies) { aggregation.merge(copy) }
        }
    }

    /// Offers the nodes, from the root down, and returns the leaves whose rows must be read.
    private func addWholeNodes() throws -> [Visit] {
        let nodes = index.tree.nodes
        var leaves: [Visit] = []
        let root = Visit(
            node: 0, aggregators: .max >> (Self.capacity - aggregations.count), undecided: required.reduce(0, |))
        var pending = nodes.isEmpty ? [] : [root]
        var visited = 0
        while var visit = pending.popLast() {
            visited += 1
            if visited % 64 == 0 { try index.setup.cancellation?.check() }
            let node = nodes[visit.node]
            visit.aggregators.forEachBit { if !aggregations[$0].needs(node) { visit.aggregators &= ~(1 &<< $0) } }
            visit.undecided.forEachBit { condition in
                guard users[condition] & visit.aggregators != 0 else { return }
                switch conditions[condition].match(at: visit.node) {
                case .noRows: visit.aggregators &= ~users[condition]
                case .allRows: visit.undecided &= ~(1 &<< condition)
                case .someRows: break
                }
            }
            visit.aggregators.forEachBit { number in
                if required[number] & visit.undecided == 0, aggregations[number].add(node: visit.node, of: index) {
                    visit.aggregators &= ~(1 &<< number)
                }
            }
            guard visit.aggregators != 0 else { continue }
            guard !node.isLeaf else {
                leaves.append(visit)
                continue
            }
            pending.append(Visit(node: node.right, aggregators: visit.aggregators, undecided: visit.undecided))
            visit.node += 1
            pending.append(visit)
        }
        return leaves
    }

    /// Returns a copy of each aggregator with these blocks added. It runs on any core.
    private func addBlocks(_ visits: ArraySlice<Visit>) throws -> [any AnyAggregation] {
        let (copies, block) = (aggregations.map { $0.emptyCopy() }, SelectedBlock(of: index, conditions: conditions))
        for (number, visit) in visits.enumerated() {
            // Checking takes a lock, so it is not done for every block. Any step that takes over a few microseconds for
            // a block checks by itself.
            if number % 16 == 0 { try index.setup.cancellation?.check() }
            block.move(to: visit.node)
            try visit.aggregators.forEachBit { aggregator in
                block.undecided = required[aggregator] & visit.undecided
                try copies[aggregator].add(block)
            }
        }
        return copies
    }
}

/// The rows of one block that an aggregator's conditions select. Aggregators with the same conditions share the work.
final class SelectedBlock {
    /// Selected rows that are consecutive in the sorted order of one field.
    typealias SortedRun = (key: ColumnKey, order: ValueOrder, ranks: Range<Int>)

    let index: LayerIndex
    /// The block's leaf in the tree, and its position among the blocks.
    @exclusivity(unchecked) private(set) var node = 0
    @exclusivity(unchecked) private(set) var position = 0
    private let conditions: [Matcher]
    @exclusivity(unchecked) fileprivate var undecided: UInt64 = 0
    /// Each condition's mask. Those in `scanned` are of this block.
    @exclusivity(unchecked) private var masks: [RowMask]
    @exclusivity(unchecked) private var scanned: UInt64 = 0
    @exclusivity(unchecked) private var lastRows: (conditions: UInt64, rows: RowMask)?
    @exclusivity(unchecked) private var lastRun: (conditions: UInt64, run: SortedRun)?

    fileprivate init(of index: LayerIndex, conditions: [Matcher]) {
        (self.index, self.conditions) = (index, conditions)
        masks = Array(repeating: RowMask(none: 0), count: conditions.count)
    }

    fileprivate func move(to leaf: Int) {
        (node, position, scanned, lastRows, lastRun) = (leaf, index.tree.nodes[leaf].block, 0, nil, nil)
    }

    /// One of the block's columns, with a value for each of its rows, selected or not.
    func column(_ key: ColumnKey) throws -> Column { try index.column(key, of: index.blocks[position]) }

    func rows() throws -> RowMask {
        if let lastRows, lastRows.conditions == undecided { return lastRows.rows }
        var mask: RowMask?
        try undecided.forEachBit { condition in
            guard mask?.isEmpty != true, case let rows = try self.rows(passing: condition) else {
                return
            }
            if mask == nil { mask = rows } else { mask?.formIntersection(rows) }
        }
        let rows = mask ?? RowMask(all: index.blocks[position].count)
        lastRows = (undecided, rows)
        return rows
    }

    /// The rows that pass one matcher, whether or not it is among the aggregator's conditions.
    func rows(passing matcher: Matcher) throws -> RowMask {
        try conditions.firstIndex { $0 === matcher }.map(rows(passing:)) ?? matcher.rows(ofBlock: position)
    }

    private func rows(passing condition: Int) throws -> RowMask {
        if scanned & 1 &<< condition == 0 {
            masks[condition] = try conditions[condition].rows(ofBlock: position)
            scanned |= 1 &<< condition
        }
        return masks[condition]
    }

    /// The same rows without a scan, if one range of one field is all that selects them, as with a slider.
    func sortedRun() throws -> SortedRun? {
        if let lastRun, lastRun.conditions == undecided { return lastRun.run }
        guard undecided.nonzeroBitCount == 1, let (key, range) = conditions[undecided.trailingZeroBitCount].soleRange
        else { return nil }
        let order = try index.order(key, of: index.blocks[position])
        lastRun = (undecided, (key, order, order.span(of: range)))
        return lastRun?.run
    }
}

extension UInt64 {
    @inline(__always)
    fileprivate func forEachBit(_ body: (Int) throws -> Void) rethrows {
        var rest = self
        while rest != 0 {
            try body(rest.trailingZeroBitCount)
            rest &= rest &- 1
        }
    }
}
