import AmbitGeometry
import AmbitIndex

/// Draws tracks in one window at one scale, each segment going the short way round.
struct TrackRenderer {
    private struct Vertex {
        let block: Int
        let row: Int
        let point: GridPoint
    }

    /// The width of the world and of a step of the grid, and the window's corner, all in the coverage grid's cells.
    private let (scale, step): (Double, Double)
    private let corner: MapPoint
    private let view: GridBox
    /// The view relative to `corner`, and the same with a margin for a run that is in view while its chord is not.
    private let (inner, window): (MapRect, MapRect)
    private var solid: PolylineBuilder
    private var dashed: PolylineBuilder
    /// The previous good fix, if it passed the filter. `isLone` says that no segment reaches it yet.
    private var previous: (vertex: Vertex, isLone: Bool)?
    /// The current block's positions, loaded when first needed, and which fixes are good. `isGood` is empty if all are.
    private var xs: [UInt32] = []
    private var ys: [UInt32] = []
    private var isGood: [Bool] = []

    /// The stack of right children still to be visited. Nodes are never split near an end, so no tree is this deep.
    private var halves = [(node: Int, last: Int, end: MapPoint)](repeating: (0, 0, MapPoint(x: 0, y: 0)), count: 64)

    /// `scale` is the width of the world in pixels.
    init(in view: MapRect, scale pixels: Double, isExact: Bool) {
        let (scale, room) = (pixels / CoverageGrid.cellSize, isExact ? 0 : 2 / CoverageGrid.cellSize)
        (self.scale, step, self.view) = (scale, scale / GridPoint.steps, GridBox(view))
        corner = MapPoint(x: max(0, view.minX * scale - room), y: max(0, view.minY * scale - room))
        window = MapRect(
            minX: 0, minY: 0, maxX: min(scale, view.maxX * scale + room) - corner.x,
            maxY: min(scale, view.maxY * scale + room) - corner.y)
        inner = MapRect(
            minX: max(0, view.minX * scale - corner.x), minY: max(0, view.minY * scale - corner.y),
            maxX: min(window.maxX, view.maxX * scale - corner.x), maxY: min(window.maxY, view.maxY * scale - corner.y))
        // At the closest zooms, the grid's own steps take up some of the two pixels.
        let reach = isExact ? nil : 1.97 / CoverageGrid.cellSize - 0.71 * step
        solid = PolylineBuilder(reach: reach, width: window.maxX, height: window.maxY)
        dashed = PolylineBuilder(reach: reach, width: window.maxX, height: window.maxY)
    }

    private var vertexCount: Int { solid.polylines.points.count + dashed.polylines.points.count }

    var drawing: TrackDrawing {
        func unit(_ point: MapPoint) -> MapPoint {
            MapPoint(x: (point.x + corner.x) / scale, y: (point.y + corner.y) / scale)
        }
        return TrackDrawing(lines: solid.polylines.map(unit), gaps: dashed.polylines.map(unit))
    }

    /// Draws some blocks, which ascend. It gives up once it has more than `budget` vertices.
    mutating func draw(_ blocks: [Int], of track: VisibleTrack, budget: Int) throws {
        for block in blocks where vertexCount <= budget {
            let info = track.trackIndex.blockInfo[block]
            guard view.coverage(from: info.low, to: info.high) != .noRows,
                info.hasGaps || !isCovered(from: info.low, to: info.high, most: 200),
                let stripTree = track.trackIndex.stripTrees[block]
            else { continue }
            try track.index.setup.cancellation?.check()
            if previous?.vertex.block != info.entry?.block {
                try leave(track)
                if let before = info.entry?.block, let polyline = track.trackIndex.stripTrees[before]?.polylines.last,
                    track.passes(Int(polyline.lastRow), of: before)
                {
                    previous = (Vertex(block: before, row: Int(polyline.lastRow), point: polyline.last), false)
                }
            }
            xs = []
            let isFiltered = track.isFiltered(block)
            for (count, polyline) in stripTree.polylines.enumerated() {
                let link = count == 0 ? info.entry?.link : Link(rawValue: UInt8(truncatingIfNeeded: polyline.link))
                let (first, last) = (Int(polyline.firstRow), Int(polyline.lastRow))
                try go(to: Vertex(block: block, row: first, point: polyline.first), by: link, on: track)
                guard first < last else { continue }
                if isFiltered {
                    try walk(first + 1...last, of: block, on: track)
                } else {
                    try visit(polyline, of: stripTree, block, track)
                    previous = (Vertex(block: block, row: last, point: polyline.last), false)
                }
            }
        }
        try leave(track)
    }

    @inline(__always)
    private func cell(_ point: GridPoint) -> MapPoint {
        MapPoint(x: (Double(point.x) + 0.5) * step - corner.x, y: (Double(point.y) + 0.5) * step - corner.y)
    }

    // MARK: Links

    /// One step from fix to fix, which may be a gap, cross 180°, or meet a fix that fails the filter.
    private mutating func go(to vertex: Vertex, by link: Link?, on track: VisibleTrack) throws {
        let passes = track.passes(vertex.row, of: vertex.block)
        guard passes, let link, link != .impossible, let from = previous?.vertex else {
            try breakLine(track)
            if passes { previous = (vertex, true) }
            return
        }
        previous = (vertex, false)
        if link == .gap { solid.breakLine() }
        var box = TrackIndex.BlockInfo(low: from.point, high: from.point)
        box.add(vertex.point)
        box.allowForSeam()
        guard view.coverage(from: box.low, to: box.high) != .noRows else { return solid.breakLine() }
        let (start, end) = try (point(of: from, on: track), point(of: vertex, on: track))
        if let seam = start.seamCrossing(to: end) {
            offer(from: start, to: seam.near, isGap: link == .gap)
            offer(from: seam.far, to: end, isGap: link == .gap)
        } else {
            offer(from: start, to: end, isGap: link == .gap)
        }
    }

    /// Ends the line at the end of a block, whose last fix is not alone if the next block will link to it.
    private mutating func leave(_ track: VisibleTrack) throws {
        if let (vertex, isLone) = previous, isLone, let next = track.trackIndex.blockInfo[vertex.block].next,
            track.trackIndex.blockInfo[next].entry?.link != .impossible,
            let row = track.trackIndex.stripTrees[next]?.polylines.first?.firstRow,
            track.passes(Int(row), of: next)
        {
            previous = nil
        }
        try breakLine(track)
    }

    /// Ends the line. A fix that was linked to nothing becomes a dot.
    private mutating func breakLine(_ track: VisibleTrack) throws {
        if let (vertex, isLone) = previous, isLone, view.coverage(from: vertex.point, to: vertex.point) != .noRows {
            let dot = try point(of: vertex, on: track)
            offer(from: dot, to: dot, isGap: false)
        }
        solid.breakLine()
        dashed.breakLine()
        previous = nil
    }

    /// A fix's position. The grid is only good to a centimetre, so an exact drawing reads the stored degrees.
    private func point(of vertex: Vertex, on track: VisibleTrack) throws -> MapPoint {
        guard solid.isExact else { return vertex.point.mapPoint }
        let degrees = try [ColumnKey.latitude, .longitude].map {
            try track.index.column($0, of: track.index.blocks[vertex.block]).numbers[vertex.row]
        }
        return MapPoint(Coordinate(latitude: degrees[0], longitude: degrees[1]))
    }

    private mutating func offer(from start: MapPoint, to end: MapPoint, isGap: Bool) {
        func cell(_ point: MapPoint) -> MapPoint {
            MapPoint(x: point.x * scale - corner.x, y: point.y * scale - corner.y)
        }
        guard let (start, end) = window.clip(from: cell(start), to: cell(end)) else { return }
        if isGap { dashed.offer(from: start, to: end) } else { solid.offer(from: start, to: end) }
    }

    // MARK: Within a polyline

    /// Draws a polyline, going down its strip tree only as far as it must. An explicit stack is much quicker than
    /// recursion.
    private mutating func visit(
        _ polyline: BlockStripTree.Polyline, of stripTree: BlockStripTree, _ block: Int, _ track: VisibleTrack
    ) throws {
        let nodes = stripTree.nodes
        var (position, first, start) = (Int(polyline.root), Int(polyline.firstRow), cell(polyline.first))
        var (last, end, depth) = (Int(polyline.lastRow), cell(polyline.last), 0)
        while true {
            let node = nodes[position]
            if view.coverage(from: node.low, to: node.high) == .noRows {
                solid.breakLine()
            } else if solid.isExact || !drawsWhole(node, of: last - first, from: start, to: end) {
                guard node.right == 0 else {
                    halves[depth] = (Int(node.right), last, end)
                    (position, last, end, depth) = (position + 1, Int(node.middleRow), cell(node.middle), depth + 1)
                    continue
                }
                try follow(first, last, of: block, on: track)
            }
            guard depth > 0 else { return }
            (first, start, depth) = (last, end, depth - 1)
            (position, last, end) = halves[depth]
        }
    }

    /// Returns whether a node's whole run is dealt with: found covered, or drawn as one segment.
    @inline(__always)
    private mutating func drawsWhole(_ node: BlockStripTree.Node, of count: Int, from start: MapPoint, to end: MapPoint)
        -> Bool
    {
        let error = Double(node.error) * step
        guard error <= PolylineBuilder.tolerance else {
            return isCovered(from: node.low, to: node.high, most: count)
        }
        guard
            let (start, end) = window.contains(start) && window.contains(end)
                ? (start, end) : window.clip(from: start, to: end)
        else {
            solid.breakLine()
            return true
        }
        if !solid.coverage.covers(from: start, to: end, error: error) { solid.draw(from: start, to: end, error: error) }
        return true
    }

    /// Whether a box is covered. One wider than `most` cells is not tested, since that would cost more than drawing its
    /// fixes.
    @inline(__always)
    private func isCovered(from low: GridPoint, to high: GridPoint, most: Int) -> Bool {
        let (low, high) = (cell(low), cell(high))
        let box = MapRect(
            minX: max(inner.minX, low.x), minY: max(inner.minY, low.y), maxX: min(inner.maxX, high.x),
            maxY: min(inner.maxY, high.y))
        return max(box.maxX - box.minX, box.maxY - box.minY) < Double(most) && solid.coverage.covers(box)
    }

    /// Draws a leaf of the strip tree, fix by fix.
    private mutating func follow(_ first: Int, _ last: Int, of block: Int, on track: VisibleTrack) throws {
        if xs.isEmpty { try load(block, on: track) }
        guard !solid.isExact else {
            previous = (Vertex(block: block, row: first, point: GridPoint(x: xs[first], y: ys[first])), false)
            return try walk(first + 1...last, of: block, on: track)
        }
        let coverage = solid.coverage
        var start = cell(GridPoint(x: xs[first], y: ys[first]))
        var room = coverage.room(at: start)
        for row in first + 1...last where isGood.isEmpty || isGood[row] {
            let end = cell(GridPoint(x: xs[row], y: ys[row]))
            let (dx, dy, next) = (end.x - start.x, end.y - start.y, coverage.room(at: end))
            // Most steps are short, and lie within the covered discs around their two ends.
            if room < 0 || next < 0 || dx * dx + dy * dy > (room + next) * (room + next) {
                if window.contains(start), window.contains(end) {
                    solid.offer(from: start, to: end)
                } else if let part = window.clip(from: start, to: end) {
                    solid.offer(from: part.start, to: part.end)
                }
            }
            (start, room) = (end, next)
        }
    }

    /// Draws fix by fix through ``go(to:by:on:)``, which is slower but applies the filter and can use exact positions.
    private mutating func walk(_ rows: ClosedRange<Int>, of block: Int, on track: VisibleTrack) throws {
        if xs.isEmpty { try load(block, on: track) }
        for row in rows where isGood.isEmpty || isGood[row] {
            try go(to: Vertex(block: block, row: row, point: GridPoint(x: xs[row], y: ys[row])), by: .joined, on: track)
        }
    }

    private mutating func load(_ position: Int, on track: VisibleTrack) throws {
        let (block, flagged) = (track.index.blocks[position], track.trackIndex.stripTrees[position]?.flagged ?? [])
        (xs, ys) = try (track.index.column(.x, of: block).grid, track.index.column(.y, of: block).grid)
        isGood = flagged.isEmpty ? [] : Array(repeating: true, count: block.count)
        for fix in flagged { isGood[Int(fix.row)] = false }
    }
}
