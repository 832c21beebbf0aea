import AmbitIndex
import AmbitSupport

/// The outline of one block of a track, with which most of it can be tested and drawn without reading its fixes.
///
/// Each unbroken polyline has a strip tree (Ballard's): a node is a run of fixes, with its box and the furthest that it
/// strays from the straight line between its ends. So a run can be counted, skipped or drawn whole.
final class BlockStripTree: SavedPart {
    /// Nodes are in preorder. The ends of each are known from its parent.
    struct Node: BitwiseCopyable {
        var low: GridPoint
        var high: GridPoint
        /// The fix at which its children meet.
        var middle = GridPoint(x: 0, y: 0)
        /// The furthest that the run strays from the straight line between its ends, in steps of the grid.
        var error: Float = 0
        var middleRow: UInt16 = 0
        /// The second child, or 0 for a leaf.
        var right: UInt16 = 0
    }

    /// An unbroken run of good fixes. `root` is the first node of its tree.
    struct Polyline: BitwiseCopyable {
        let first: GridPoint
        let last: GridPoint
        let firstRow: UInt16
        let lastRow: UInt16
        let root: UInt16
        /// The ``Link`` from the polyline before it in the block.
        let link: UInt16
    }

    struct Flagged: BitwiseCopyable {
        let point: GridPoint
        let row: UInt16
        /// A ``FixFlag``.
        let flag: UInt16
    }

    let nodes: [Node]
    let polylines: [Polyline]
    let flagged: [Flagged]
    /// The first and the last good fix. Empty if there is none.
    let ends: [Waypoint]
    /// The box of the good fixes.
    let (low, high): (GridPoint, GridPoint)

    init(of run: FixRun, xs: [UInt32], ys: [UInt32]) {
        let offset = run.own.lowerBound
        let good = xs.indices.filter { run.flags[offset + $0] == nil }
        var builder = TreeBuilder(rows: good, points: good.map { GridPoint(x: xs[$0], y: ys[$0]) })
        var (polylines, start, entry) = ([Polyline](), 0, Link.impossible)
        for end in good.indices {
            var exit: Link? = .impossible
            if end + 1 < good.count {
                let (one, next) = (offset + good[end], offset + good[end + 1])
                exit = run.link(one, next)
                if exit == .impossible || run.qualities[next].followsHidden {
                    exit = run.waypoint(one).link(to: run.waypoint(next))
                }
                // A step across 180° also ends the polyline, so that no node's box has to wrap around.
                if exit == .joined, abs(Int(xs[good[end]]) - Int(xs[good[end + 1]])) <= 1 << 31 { exit = nil }
            }
            guard let exit else { continue }
            polylines.append(
                Polyline(
                    first: builder.points[start], last: builder.points[end], firstRow: UInt16(good[start]),
                    lastRow: UInt16(good[end]), root: UInt16(builder.nodes.count), link: UInt16(entry.rawValue)))
            builder.addSubtree(start, end)
            (start, entry) = (end + 1, exit)
        }
        (nodes, self.polylines) = (builder.nodes, polylines)
        var box = TrackIndex.BlockInfo()
        for point in builder.points { box.add(point) }
        (low, high) = (box.low, box.high)
        ends = [good.first, good.last].compactMap { $0.map { run.waypoint(offset + $0) } }
        flagged = xs.indices.compactMap { row in
            run.flags[offset + row].map {
                Flagged(point: GridPoint(x: xs[row], y: ys[row]), row: UInt16(row), flag: $0.rawValue)
            }
        }
    }

    init(from reader: inout ByteReader) throws {
        (nodes, polylines) = try (reader.readArray(), reader.readArray())
        (flagged, ends) = try (reader.readArray(), reader.readArray())
        (low, high) = try (reader.read(), reader.read())
        guard ends.count == (polylines.isEmpty ? 0 : 2) else { throw DamagedIndex() }
    }

    func write(to writer: inout ByteWriter) {
        writer.write(array: nodes)
        writer.write(array: polylines)
        writer.write(array: flagged)
        writer.write(array: ends)
        writer.write(low)
        writer.write(high)
    }

    var byteCount: Int { nodes.count * 32 + polylines.count * 24 + flagged.count * 12 + 256 }

    /// The number of fixes in its block.
    var rowCount: Int { 1 + max(Int(polylines.last?.lastRow ?? 0), Int(flagged.last?.row ?? 0)) }
}

private struct TreeBuilder {
    /// A leaf has this many fixes at most, or more if they all lie within about 40 metres.
    private static let (leafFixes, denseFixes, denseSteps) = (24, 256, UInt32(5000))

    let rows: [Int]
    let points: [GridPoint]
    var nodes: [BlockStripTree.Node] = []

    mutating func addSubtree(_ first: Int, _ last: Int) {
        var node = BlockStripTree.Node(low: points[first], high: points[first])
        let (start, end) = (points[first].mapPoint, points[last].mapPoint)
        // Splitting away from the ends keeps the tree shallow.
        let margin = max(1, (last - first) / 8)
        var (error, furthest, split) = (0.0, -1.0, first)
        for index in first...last {
            let point = points[index]
            node.low = GridPoint(x: min(node.low.x, point.x), y: min(node.low.y, point.y))
            node.high = GridPoint(x: max(node.high.x, point.x), y: max(node.high.y, point.y))
            let stray = point.mapPoint.squaredDistance(toSegment: start, end)
            error = max(error, stray)
            if stray > furthest, index >= first + margin, index <= last - margin { (furthest, split) = (stray, index) }
        }
        node.error = Float(error.squareRoot() * GridPoint.steps).nextUp
        (node.middle, node.middleRow) = (points[split], UInt16(rows[split]))
        let position = nodes.count
        nodes.append(node)
        let isSmall = max(node.high.x - node.low.x, node.high.y - node.low.y) <= Self.denseSteps
        guard last - first >= (isSmall ? Self.denseFixes : Self.leafFixes) else { return }
        addSubtree(first, split)
        nodes[position].right = UInt16(nodes.count)
        addSubtree(split, last)
    }
}
