import AmbitIndex

/// The rows of one block that an aggregator's conditions select. Aggregators with the same conditions share the work.
final class SelectedBlock {

    let index: LayerIndex
    /// The block's leaf in the tree, and its position among the blocks.
    @exclusivity(unchecked) private(set) var node = 0
    @exclusivity(unchecked) private(set) var position = 0
    @exclusivity(unchecked) private(set) var rowCount = 0
    private let conditions: [Matcher]
    /// The conditions of the aggregator whose turn it is, as a bit set, without those that the block's summary has
    /// decided.
    @exclusivity(unchecked) var undecided: UInt64 = 0
    /// Each condition's mask. Those in `scanned` are of this block.
    @exclusivity(unchecked) private var masks: [RowMask]
    @exclusivity(unchecked) private var scanned: UInt64 = 0
    /// The conditions that `selected` and `selectedCount` are of.
    @exclusivity(unchecked) private var selectedBy: UInt64?
    @exclusivity(unchecked) private var selected = RowMask(none: 0)
    @exclusivity(unchecked) private var selectedCount = 0
    @exclusivity(unchecked) private var list = RowList()
    /// How `list` has been filled from `selected`, if it has.
    @exclusivity(unchecked) private var isListInverted: Bool?

    init(of index: LayerIndex, conditions: [Matcher]) {
        (self.index, self.conditions) = (index, conditions)
        masks = Array(repeating: RowMask(none: 0), count: conditions.count)
    }

    func move(to leaf: Int) {
        (node, scanned, selectedBy) = (leaf, 0, nil)
        (position, rowCount) = (index.tree.nodes[leaf].block, index.tree.nodes[leaf].extent.count)
    }

    /// One of the block's columns, with a value for each of its rows, selected or not.
    func column(_ key: ColumnKey) throws -> Column { try index.column(key, of: index.blocks[position]) }

    func rows() throws -> RowMask {
        if selectedBy != undecided { try select() }
        return selected
    }

    /// How many rows are selected.
    func count() throws -> Int {
        if selectedBy != undecided { try select() }
        return selectedCount
    }

    /// The selected rows as a list or, if `isInverted`, all the others.
    func list(isInverted: Bool) throws -> RowList {
        if selectedBy != undecided { try select() }
        if isListInverted != isInverted {
            list.fill(
                with: selected, count: isInverted ? rowCount - selectedCount : selectedCount, isInverted: isInverted)
            isListInverted = isInverted
        }
        return list
    }

    private func select() throws {
        selected.selectAll(of: rowCount)
        var rest = undecided
        while rest != 0, !selected.isEmpty {
            try scan(rest.trailingZeroBitCount)
            selected.formIntersection(masks[rest.trailingZeroBitCount])
            rest &= rest - 1
        }
        (selectedBy, selectedCount, isListInverted) = (undecided, selected.count, nil)
    }

    /// The rows that pass one matcher, whether or not it is among the aggregator's conditions.
    func rows(passing matcher: Matcher) throws -> RowMask {
        guard let condition = conditions.firstIndex(where: { $0 === matcher }) else {
            return try matcher.rows(ofBlock: position)
        }
        try scan(condition)
        return masks[condition]
    }

    private func scan(_ condition: Int) throws {
        guard scanned & 1 &<< condition == 0 else { return }
        masks[condition] = try conditions[condition].rows(ofBlock: position)
        scanned |= 1 &<< condition
    }

}
