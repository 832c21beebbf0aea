import AmbitGeometry

/// Follows a track from fix to fix, and draws the parts of each segment that lie in the windows.
struct TrackPen {
    var sketch: LineSketch
    private let windows: [MapRect]
    /// The first window, apart from the array so that the common case is quick.
    private let main: MapRect
    private var previous: MapPoint?
    /// Whether the sketch's last stroke ends at `previous`.
    private var isDown = false

    init(windows: [MapRect], sketch: LineSketch) {
        self.windows = windows
        self.sketch = sketch
        main = windows[0]
    }

    /// Draws the selection's lines. A fix that fails the filter breaks its line, so no segment is ever made up.
    mutating func draw(_ selection: Selection) throws {
        let (index, outlines) = (selection.index, selection.index.blocks.map(\.outline))
        let visible = outlines.indices.filter {
            mayShow(block: $0, of: outlines) && selection.matcher.verdict(at: index.tree.leaves[$0]) != .noneDo
        }
        // The grid is a centimetre coarse. Where there is time, the fixes' own coordinates are used.
        let isExact = visible.count <= 8
        var last: Int?
        for position in visible {
            let (block, outline) = (index.blocks[position], outlines[position])
            if last != position - 1 || outlines[position - 1].firstKey.group != block.group { lift() }
            last = position
            let matching = try selection.matcher.rows(ofBlock: position)
            if !isExact, isWithinOnePixel(outline.extent), matching.count == block.count {
                advance(to: outline.firstPoint.mapPoint)
                advance(to: outline.lastPoint.mapPoint)
            } else if isExact {
                let latitudes = try index.column(.latitude, of: block).numbers
                let longitudes = try index.column(.longitude, of: block).numbers
                follow(matching) { MapPoint(Coordinate(latitude: latitudes[$0], longitude: longitudes[$0])) }
            } else {
                let (xs, ys) = try (index.column(.x, of: block).grid, index.column(.y, of: block).grid)
                follow(matching) { GridPoint(x: xs[$0], y: ys[$0]).mapPoint }
            }
        }
        lift()
    }

    /// Whether the block, or the segment that joins it to a neighbour, may pass through a window.
    private func mayShow(block position: Int, of outlines: [Block.Outline]) -> Bool {
        let (outline, group) = (outlines[position], outlines[position].firstKey.group)
        guard group != SortKey.unplaced else { return false }
        var corners = [outline.extent.low, outline.extent.high]
        if position > 0, outlines[position - 1].firstKey.group == group {
            corners.append(outlines[position - 1].lastPoint)
        }
        if position + 1 < outlines.count, outlines[position + 1].firstKey.group == group {
            corners.append(outlines[position + 1].firstPoint)
        }
        var reach = MapRect(enclosing: corners.lazy.map(\.mapPoint))
        let step = 1 / GridPoint.steps
        reach = MapRect(
            minX: reach.minX - step, minY: reach.minY - step, maxX: reach.maxX + step, maxY: reach.maxY + step)
        // Anything this wide may go the other way round.
        if reach.maxX - reach.minX > 0.5 { (reach.minX, reach.maxX) = (0, 1) }
        return windows.contains(where: reach.intersects)
    }

    private func isWithinOnePixel(_ extent: Extent) -> Bool {
        let (low, high, scale) = (extent.low.mapPoint, extent.high.mapPoint, sketch.scale)
        return Int(low.x * scale) == Int(high.x * scale) && Int(low.y * scale) == Int(high.y * scale)
            && windows.contains { $0.contains(low) && $0.contains(high) }
    }

    @inline(__always)
    private mutating func follow(_ rows: RowMask, point: (Int) -> MapPoint) {
        var expected = 0
        rows.forEachRow { row in
            if row != expected { lift() }
            expected = row + 1
            advance(to: point(row))
        }
        if expected != rows.rowCount { lift() }
    }

    private mutating func lift() { (previous, isDown) = (nil, false) }

    @inline(__always)
    private mutating func advance(to point: MapPoint) {
        if isDown, let previous, main.contains(point), main.contains(previous), abs(point.x - previous.x) <= 0.5 {
            sketch.line(to: point)
        } else {
            advanceAcrossEdges(to: point)
        }
        previous = point
    }

    private mutating func advanceAcrossEdges(to point: MapPoint) {
        guard let previous else {
            isDown = windows.contains { $0.contains(point) }
            if isDown { sketch.move(to: point) }
            return
        }
        guard let seam = previous.seamCrossing(to: point) else { return segment(from: previous, to: point) }
        segment(from: previous, to: seam.near)
        isDown = false
        segment(from: seam.far, to: point)
    }

    private mutating func segment(from start: MapPoint, to end: MapPoint) {
        let wasDown = isDown
        isDown = false
        // Pieces are drawn in the order that the segment meets them, so the pen ends where the segment does.
        for index in windows.indices {
            let window = windows[end.x > start.x ? windows.count - 1 - index : index]
            guard let piece = window.clip(from: start, to: end) else { continue }
            if !wasDown || piece.start != start { sketch.move(to: piece.start) }
            sketch.line(to: piece.end)
            isDown = piece.end == end
        }
    }
}
