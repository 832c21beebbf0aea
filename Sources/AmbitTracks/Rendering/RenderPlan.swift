import AmbitIndex
import AmbitSupport

/// Decides which rendered ranges a saved track should have, and draws the missing ones.
///
/// The lowest tier cuts the track into periods, the next joins eight of those, and the top one has them all. So any
/// period is a few rendered ranges, plus some blocks at either end that are drawn directly.
package struct RenderPlan {
    /// The fixes in a rendered range of the lowest tier, by default.
    package static let standardSize = 131_072
    private static let fanOut = 8
    private static let topTier = 2

    private let index: LayerIndex
    private let trackIndex: TrackIndex
    private var kept: [ValidRange]
    private var missing: [(tier: Int, blocks: [Int])] = []

    package init(of index: LayerIndex, keeping saved: [RenderedRange]) throws {
        (self.index, trackIndex, kept) = try (index, index.trackIndex(), ValidRange.all(among: saved, in: index))
        let unassigned = Set(settledBlocks()).subtracting(blockLists(ofTier: 0).joined()).sorted(by: isEarlier)
        let count = unassigned.reduce(0) { $0 + index.blocks[$1].count }
        let pieces = min(unassigned.count, (count + index.setup.renderedRangeSize / 4) / index.setup.renderedRangeSize)
        missing += (0..<pieces).map {
            (0, Array(unassigned[unassigned.count * $0 / pieces..<unassigned.count * ($0 + 1) / pieces]))
        }

        let lowest = blockLists(ofTier: 0).sorted { isEarlier($0[0], $1[0]) }
        func unjoined(atTier tier: Int) -> [[Int]] {
            let joined = Set(blockLists(ofTier: tier).joined())
            return lowest.filter { !joined.contains($0[0]) }
        }
        let ungrouped = lowest.count > Self.fanOut ? unjoined(atTier: 1) : []
        missing += stride(from: 0, through: ungrouped.count - Self.fanOut, by: Self.fanOut).map {
            (1, Array(ungrouped[$0..<$0 + Self.fanOut].joined()))
        }
        // The top costs as much to draw as a whole tier, so it may lag behind a growing track.
        if unjoined(atTier: Self.topTier).count >= max(2, min(4, lowest.count / 4)) {
            kept.removeAll { $0.range.tier == Self.topTier }
            missing.append((Self.topTier, Array(lowest.joined())))
        }
    }

    package var keptIDs: Set<Int64> { Set(kept.map(\.range.id)) }

    /// Draws each missing range. `save` takes its header, and returns a function that saves its tiles by number.
    package func draw(
        progress: (Double) throws -> Void, save: (_ header: [UInt8]) throws -> (Int, [UInt8]) throws -> Void
    ) throws {
        let total = Double(missing.reduce(0) { $0 + $1.blocks.count })
        var done = 0.0
        for (tier, unordered) in missing {
            let blocks = unordered.sorted()
            let (track, tiles) = (VisibleTrack(all: blocks, of: index, trackIndex: trackIndex), busyTiles(of: blocks))
            let members = blocks.map { RenderedRange.Member(at: $0, in: index, trackIndex.blockInfo) }
            let saveTile = try save(RenderedRange.header(tier: tier, members: members, tiles: tiles))
            for start in stride(from: 0, to: tiles.count, by: 32) {
                try progress((done + Double(blocks.count * start / tiles.count)) / total)
                index.setup.cache.tick()
                let batch = Array(tiles[start...].prefix(32))
                let rendered = try parallelMap(batch, ifMoreThan: 1) { tile in
                    var renderer = TrackRenderer(in: tile.rect, scale: tile.scale, isExact: false)
                    try renderer.draw(blocks, of: track, budget: .max)
                    return RenderedTile(renderer.drawing, in: tile).encoded
                }
                for (offset, bytes) in rendered.enumerated() { try saveTile(start + offset, bytes) }
            }
            done += Double(blocks.count)
        }
    }

    private func blockLists(ofTier tier: Int) -> [[Int]] {
        kept.filter { $0.range.tier == tier }.map(\.blocks) + missing.filter { $0.tier == tier }.map(\.blocks)
    }

    private func isEarlier(_ one: Int, _ other: Int) -> Bool {
        (index.blocks[one].header.firstKey.order, one) < (index.blocks[other].header.firstKey.order, other)
    }

    /// The blocks worth pre-rendering. The end of a line that may still be recording is left out, since its next fix
    /// would invalidate the range.
    private func settledBlocks() -> [Int] {
        let drawn = trackIndex.blockInfo.indices.filter { trackIndex.stripTrees[$0]?.ends.isEmpty == false }
        func endTime(_ block: Int) -> Double { trackIndex.stripTrees[block]?.ends[1].time ?? .nan }
        let latest = drawn.map(endTime).reduce(-Double.infinity) { $1 > $0 ? $1 : $0 }
        var live = Set<Int>()
        for end in drawn where trackIndex.blockInfo[end].next == nil && endTime(end) >= latest - 7 * 86_400 {
            // An added fix renews the blocks within its context, and those are the neighbours of one more.
            var (block, fixes) = (Optional(end), 0)
            while let current = block {
                live.insert(current)
                guard fixes < FixRun.usualContext else { break }
                (block, fixes) = (
                    trackIndex.blockInfo[current].entry?.block,
                    fixes + (current == end ? 0 : index.blocks[current].count)
                )
            }
        }
        return drawn.filter { !live.contains($0) }
    }

    /// The tiles with so many fixes that a frame should not have to draw them, judged by the leaves of the strip trees.
    private func busyTiles(of blocks: [Int]) -> [Tile] {
        var counts: [Tile: Int] = [:]
        for case let stripTree? in blocks.map({ trackIndex.stripTrees[$0] }) {
            var run = (tile: Tile(around: stripTree.low), count: 0)
            func visit(_ position: Int, _ first: Int, _ last: Int) {
                let node = stripTree.nodes[position]
                if node.right != 0, Tile(around: node.low) != Tile(around: node.high) {
                    visit(position + 1, first, Int(node.middleRow))
                    return visit(Int(node.right), Int(node.middleRow), last)
                }
                if Tile(around: node.middle) != run.tile {
                    counts[run.tile, default: 0] += run.count
                    run = (Tile(around: node.middle), 0)
                }
                run.count += max(1, last - first)
            }
            for polyline in stripTree.polylines {
                visit(Int(polyline.root), Int(polyline.firstRow), Int(polyline.lastRow))
            }
            counts[run.tile, default: 0] += run.count
        }
        var tiles: [Tile] = []
        for _ in 0...Tile.finestLevel {
            tiles += counts.filter { $0.value >= index.setup.renderedRangeSize / 32 }.keys
            counts = Dictionary(counts.map { ($0.parent, $1) }, uniquingKeysWith: +)
        }
        return tiles.sorted()
    }
}
