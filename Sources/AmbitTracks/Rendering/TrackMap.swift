import AmbitGeometry
import AmbitIndex
import AmbitSupport

/// The tracks of a view, ready to be drawn at any scale.
package struct TrackMap {
    /// A part of the view that one renderer draws.
    private struct Patch {
        let window: MapRect
        var tile: Tile?
    }

    private let tracks: [VisibleTrack]
    /// The view's windows, clipped to the box of the visible fixes.
    private var windows: [MapRect] = []
    /// Whether there is enough to draw for it to be worth cutting lines at the edges of tiles.
    private let isTiled: Bool

    /// Takes each track's selection with its saved ranges.
    package init(of layers: [(selection: Selection, ranges: [RenderedRange])], in windows: [MapRect]) throws {
        tracks = try layers.map { try VisibleTrack($0.withoutBox, ranges: $1, in: windows) }
        isTiled = tracks.contains { !$0.ranges.isEmpty || $0.fixCount >= $0.index.setup.renderedRangeSize }
        var all = TrackIndex.BlockInfo()
        for track in tracks {
            for block in track.blocks {
                all.add(track.trackIndex.blockInfo[block].low)
                all.add(track.trackIndex.blockInfo[block].high)
            }
        }
        let (low, high, margin) = (all.low.mapPoint, all.high.mapPoint, 2 / GridPoint.steps)
        let extent = MapRect(minX: low.x - margin, minY: low.y - margin, maxX: high.x + margin, maxY: high.y + margin)
        self.windows = windows.compactMap(extent.intersection)
    }

    /// Draws every fix without simplifying, or gives nil if that takes more than `budget` vertices.
    package func exactly(at scale: Double, budget: Int) throws -> [TrackDrawing]? {
        let drawings = try windows.map { window in
            var renderer = TrackRenderer(in: window, scale: scale, isExact: true)
            for track in tracks { try renderer.draw(track.blocks, of: track, budget: budget) }
            return renderer.drawing
        }
        return drawings.vertexCount <= budget ? drawings : nil
    }

    /// Draws the tracks for a world `scale` pixels wide, or gives nil if that takes more than `budget` vertices.
    package func draw(at scale: Double, budget: Int) throws -> [TrackDrawing]? {
        let patches = windows.flatMap { window in
            (isTiled ? Tile.covering(window, scale: scale) : nil)?.compactMap { tile in
                tile.rect.intersection(window).map { Patch(window: $0, tile: tile) }
            } ?? [Patch(window: window)]
        }
        // The rendered tiles come first, since they are the quickest way to learn that a scale is too fine.
        var copied = TrackDrawing()
        let uncopiedBlocks = try patches.map { patch in
            try tracks.map { try copyRenderedTiles(of: $0, in: patch, at: scale, to: &copied, budget: budget) }
        }
        let remainingBudget = budget - copied.vertexCount
        guard remainingBudget >= 0 else { return nil }
        let drawn = try inSlices(of: patches.count, inParallel: isTiled) { slice in
            try slice.map { number in
                var renderer = TrackRenderer(in: patches[number].window, scale: scale, isExact: false)
                for (track, blocks) in zip(tracks, uncopiedBlocks[number]) {
                    try renderer.draw(blocks, of: track, budget: remainingBudget)
                }
                return renderer.drawing
            }
        }
        let drawings = [copied] + drawn.joined()
        return drawings.vertexCount <= budget ? drawings : nil
    }

    /// Copies what the track's rendered ranges have drawn in a patch, and gives the blocks that are left to draw.
    private func copyRenderedTiles(
        of track: VisibleTrack, in patch: Patch, at scale: Double, to drawing: inout TrackDrawing, budget: Int
    ) throws -> [Int] {
        guard let tile = patch.tile, drawing.vertexCount <= budget else { return track.blocks }
        // A segment in the patch may have been left out because one just outside covers it, so copy a margin too.
        let window = MapRect(
            minX: max(0, patch.window.minX - 2.1 / scale), minY: max(0, patch.window.minY - 2.1 / scale),
            maxX: min(1, patch.window.maxX + 2.1 / scale), maxY: min(1, patch.window.maxY + 2.1 / scale))
        var isCopied = [Bool](repeating: false, count: track.trackIndex.blockInfo.count)
        for valid in track.ranges {
            guard let rendering = try valid.range.rendering(of: tile, in: track.index) else { continue }
            rendering.copy(to: &drawing, from: tile, in: window, budget: budget)
            for block in valid.blocks { isCopied[block] = true }
        }
        return track.blocks.filter { !isCopied[$0] }
    }
}

extension MapRect {
    fileprivate func intersection(_ other: MapRect) -> MapRect? {
        let common = MapRect(
            minX: max(minX, other.minX), minY: max(minY, other.minY), maxX: min(maxX, other.maxX),
            maxY: min(maxY, other.maxY))
        return common.minX <= common.maxX && common.minY <= common.maxY ? common : nil
    }
}

/// The blocks of a track that a view may show something of.
final class VisibleTrack {
    let index: LayerIndex
    let trackIndex: TrackIndex
    private(set) var blocks: [Int] = []
    /// The largest rendered ranges that wholly pass the filter. No two share a block.
    private(set) var ranges: [ValidRange] = []
    /// Whether none, some or all of each block's fixes pass the filter. For a block where some do, `masks` says which.
    private var matches: [Match]
    private var masks: [Int: RowMask] = [:]

    init(_ selection: Selection, ranges saved: [RenderedRange], in windows: [MapRect]) throws {
        (index, trackIndex) = try (selection.index, selection.index.trackIndex())
        matches = Array(repeating: .noRows, count: trackIndex.blockInfo.count)
        let (views, tree) = (windows.map(GridBox.init), index.tree)
        var pending = trackIndex.blockInfo.isEmpty ? [] : [(node: 0, end: trackIndex.blockInfo.count)]
        while let (position, end) = pending.popLast() {
            let (node, match) = (tree.nodes[position], selection.match(at: position))
            if match == .someRows, !node.isLeaf {
                pending += [(node.right, end), (position + 1, tree.nodes[node.right].block)]
                continue
            }
            for block in node.block..<end where match != .noRows {
                matches[block] = match
                let info = trackIndex.blockInfo[block]
                if info.low.x <= info.high.x,
                    views.contains(where: { $0.coverage(from: info.low, to: info.high) != .noRows })
                {
                    blocks.append(block)
                }
            }
        }
        for block in blocks {
            for near in [
                block, trackIndex.blockInfo[block].entry?.block ?? block, trackIndex.blockInfo[block].next ?? block,
            ]
            where matches[near] == .someRows && masks[near] == nil {
                masks[near] = try selection.rows(ofBlock: near)
            }
        }
        var isTaken = [Bool](repeating: false, count: saved.isEmpty ? 0 : trackIndex.blockInfo.count)
        for range in try ValidRange.all(among: saved, in: index)
        where range.blocks.allSatisfy({ !isTaken[$0] && isWhole($0) }) {
            ranges.append(range)
            for block in range.blocks { isTaken[block] = true }
        }
    }

    /// Some blocks, with no filter.
    init(all blocks: [Int], of index: LayerIndex, trackIndex: TrackIndex) {
        (self.index, self.trackIndex, self.blocks) = (index, trackIndex, blocks)
        matches = Array(repeating: .allRows, count: trackIndex.blockInfo.count)
    }

    var fixCount: Int { blocks.reduce(0) { $0 + index.blocks[$1].count } }

    /// Whether a block is drawn just as it would be with no filter.
    private func isWhole(_ block: Int) -> Bool {
        let info = trackIndex.blockInfo[block]
        return !isFiltered(block) && !isFiltered(info.entry?.block ?? block) && !isFiltered(info.next ?? block)
    }

    func isFiltered(_ block: Int) -> Bool { matches[block] != .allRows }

    /// A fix that fails the filter breaks its line, so no segment is ever made up.
    func passes(_ row: Int, of block: Int) -> Bool { matches[block] == .allRows || masks[block]?[row] == true }
}
