import AmbitIndex
import AmbitSupport

/// The strip trees of all of a track's blocks, and how they link up.
struct TrackIndex: Sendable {
    /// What a frame needs to know of a block before it looks at its strip tree.
    struct BlockInfo {
        /// The box of its good fixes, and of the link that leads to them. It is empty if there are none.
        var low = GridPoint(x: .max, y: .max)
        var high = GridPoint(x: 0, y: 0)
        /// The block that has the previous good fix of the line, and the link from that fix to this block's first.
        var entry: (block: Int, link: Link)?
        /// The block that has the next good fix of the line.
        var next: Int?
        var hasFlags = false
        /// Whether it has a gap, or one leads to it.
        var hasGaps = false

        mutating func add(_ point: GridPoint) {
            low = GridPoint(x: min(low.x, point.x), y: min(low.y, point.y))
            high = GridPoint(x: max(high.x, point.x), y: max(high.y, point.y))
        }

        /// Widens a box of half the world or more to all longitudes, since its line may go the other way, across 180°.
        mutating func allowForSeam() {
            if high.x >= low.x, high.x - low.x >= 1 << 31 - 1 { (low.x, high.x) = (0, .max) }
        }
    }

    /// One for each block. Nil for a block of damaged rows, which have no position.
    let stripTrees: [BlockStripTree?]
    private(set) var blockInfo: [BlockInfo] = []

    fileprivate init(of index: LayerIndex) throws {
        let blocks = index.blocks
        var found = blocks.map { $0.pinnedPart.value as? BlockStripTree }
        let missing = blocks.indices.filter { found[$0] == nil && blocks[$0].group != SortKey.unplaced }
        for (position, tree) in zip(missing, try parallelMap(missing, ifMoreThan: 1, index.stripTree)) {
            found[position] = tree
        }
        stripTrees = found
        var last: Int?
        for (position, stripTree) in stripTrees.enumerated() {
            var info = BlockInfo(hasFlags: stripTree?.flagged.isEmpty == false)
            if let stripTree, !stripTree.polylines.isEmpty {
                info.add(stripTree.low)
                info.add(stripTree.high)
                if let last, let before = stripTrees[last], blocks[last].group == blocks[position].group {
                    info.entry = (last, before.ends[1].link(to: stripTree.ends[0]))
                    info.add(before.polylines[before.polylines.count - 1].last)
                    blockInfo[last].next = position
                }
                info.hasGaps = info.entry?.link == .gap || stripTree.polylines.contains { $0.link == Link.gap.rawValue }
                info.allowForSeam()
                last = position
            }
            blockInfo.append(info)
        }
    }
}

extension LayerIndex {
    func trackIndex() throws -> TrackIndex { try derived { try TrackIndex(of: self) } }
}
