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
        for matcher in selection.conditions {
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
            let right = nodes[visit.node].right
            visit.aggregators.forEachBit {
                if !aggregations[$0].needs(node: visit.node, of: index) { visit.aggregators &= ~(1 &<< $0) }
            }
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
            guard !nodes[visit.node].isLeaf else {
                leaves.append(visit)
                continue
            }
            pending.append(Visit(node: right, aggregators: visit.aggregators, undecided: visit.undecided))
            visit.node += 1
            pending.append(visit)
        }
        return leaves
    }

    /// Returns a copy of each aggregator with these blocks added. It runs on any core.
    private func addBlocks(_ visits: ArraySlice<Visit>) throws -> [any AnyAggregation] {
        let (copies, block) = (aggregations.map { $0.emptyCopy() }, SelectedBlock(of: index, conditions: conditions))
        // Aggregators with the same conditions follow each other, so that they share the selected rows.
        let order = required.indices.sorted { required[$0] > required[$1] }
        for (number, visit) in visits.enumerated() {
            // Checking takes a lock, so it is not done for every block. Any step that takes over a few microseconds for
            // a block checks by itself.
            if number % 8 == 0 { try index.setup.cancellation?.check() }
            block.move(to: visit.node)
            for aggregator in order where visit.aggregators &>> aggregator & 1 == 1 {
                block.undecided = required[aggregator] & visit.undecided
                try copies[aggregator].add(block)
            }
        }
        return copies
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
