import AmbitSupport

/// A binary tree over a layer's blocks, in which each node sums up a run of them.
///
/// Nodes are in preorder: the root is 0, and a node's left child follows it.
package struct SummaryTree: Sendable {
    package struct Node: Sendable {
        package var extent: Extent
        /// The first block under the node, which for a leaf is its only one.
        package let block: Int
        /// The right child, or 0 for a leaf.
        package var right = 0

        package var isLeaf: Bool { right == 0 }
    }

    package private(set) var nodes: [Node] = []
    /// Each block's node.
    package private(set) var leaves: [Int] = []

    init(blocks: [Block], kind: IndexKind) {
        let headers = blocks.map(\.header)
        nodes.reserveCapacity(2 * blocks.count)
        if !blocks.isEmpty { addSubtree(headers.indices, of: headers, followsCurve: kind != .fixes) }
    }

    /// Updates the extents after the blocks at `positions` have each been replaced by one. Returns the nodes that have
    /// changed, children first.
    mutating func replace(_ positions: [Int], in blocks: [Block]) -> [Int] {
        var changed = Set<Int>()
        for position in positions {
            var node = 0
            while changed.insert(node).memberAfterInsert != leaves[position] {
                node = leaves[position] < nodes[node].right ? node + 1 : nodes[node].right
            }
        }
        let ordered = changed.sorted(by: >)
        for node in ordered {
            var extent = nodes[node].isLeaf ? blocks[nodes[node].block].header.extent : nodes[node + 1].extent
            if !nodes[node].isLeaf { extent.add(nodes[nodes[node].right].extent) }
            nodes[node].extent = extent
        }
        return ordered
    }

    private mutating func addSubtree(_ run: Range<Int>, of headers: [Block.Header], followsCurve: Bool) {
        let node = nodes.count
        nodes.append(Node(extent: headers[run.lowerBound].extent, block: run.lowerBound))
        guard run.count > 1 else { return leaves.append(node) }
        let middle = followsCurve ? curveSplit(of: run) { headers[$0].firstKey } : run.lowerBound + run.count / 2
        addSubtree(run.lowerBound..<middle, of: headers, followsCurve: followsCurve)
        let right = nodes.count
        addSubtree(middle..<run.upperBound, of: headers, followsCurve: followsCurve)
        var extent = nodes[node + 1].extent
        extent.add(nodes[right].extent)
        nodes[node].extent = extent
        nodes[node].right = right
    }
}

/// Where to split a run of two or more sorted keys: between groups if it has several, and else at the highest bit in
/// which their Z-order differs, which halves the smallest cell that holds them all.
///
/// Cutting only there keeps blocks and nodes within the cells that markers are counted in.
func curveSplit(of run: Range<Int>, key: (Int) -> SortKey) -> Int {
    let (first, last) = (key(run.lowerBound), key(run.upperBound - 1))
    if first.group != last.group { return run.partitionPoint { key($0).group == last.group } }
    guard first.order != last.order else { return run.lowerBound + run.count / 2 }
    let bit = UInt64(1) << (63 - (first.order ^ last.order).leadingZeroBitCount)
    return run.partitionPoint { key($0).order & bit != 0 }
}
