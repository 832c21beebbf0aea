import AmbitStore
import Foundation

/// A grid over a view, whose cells are fixed to the world, and the cells that a path goes through.
struct Raster {
    private static let mostCells = 1 << 20
    /// Cells of the finest level are at most ten metres wide, which is about the error of a fix.
    private static let finestLevel = 22

    let (width, height): (Int, Int)
    /// How many cells the world is wide.
    let scale: Double
    /// The view, rounded out to whole cells.
    let rect: MapRect

    init(over viewport: Viewport, cellSize: Double) {
        let view = MapRect(unwrapping: viewport.bounds)
        var level = max(
            0, min(Self.finestLevel, Int(log2(Viewport.worldWidth(at: viewport.zoom) / cellSize).rounded())))
        func cells(from low: Double, to high: Double) -> Range<Int> {
            let first = min((1 << level) - 1, Int(low * Double(1 << level)))
            return first..<min(first + 1 << level, max(first + 1, Int((high * Double(1 << level)).rounded(.up))))
        }
        while cells(from: view.minX, to: view.maxX).count * cells(from: view.minY, to: view.maxY).count > Self.mostCells
        { level -= 1 }
        let (columns, rows) = (cells(from: view.minX, to: view.maxX), cells(from: view.minY, to: view.maxY))
        (width, height, scale) = (columns.count, rows.count, Double(1 << level))
        rect = MapRect(
            minX: Double(columns.lowerBound) / scale, minY: Double(rows.lowerBound) / scale,
            maxX: Double(columns.upperBound) / scale, maxY: Double(rows.upperBound) / scale)
    }

    var bounds: Bounds {
        let (corner, opposite) = (
            MapPoint(x: rect.minX, y: rect.minY).coordinate, MapPoint(x: rect.maxX, y: rect.maxY).coordinate
        )
        return Bounds(
            west: corner.longitude, south: opposite.latitude, east: opposite.longitude, north: corner.latitude)
    }

    /// Calls `body` with each cell along a path, perhaps several times, and the share of the path's length that this
    /// stands for.
    @inline(__always)
    func forEachCell(of path: TravelPaths.Path, in paths: TravelPaths, _ body: (_ cell: Int, _ share: Double) -> Void) {
        let (width, height, scale) = (width, height, scale)
        let grid = MapRect(minX: 0, minY: 0, maxX: Double(width).nextDown, maxY: Double(height).nextDown)
        rect.forEachShift(touching: path.box) { shift in
            let (left, top) = (rect.minX - shift, rect.minY)
            @inline(__always) func scaled(_ point: MapPoint) -> MapPoint {
                MapPoint(x: (point.x - left) * scale, y: (point.y - top) * scale)
            }
            let (low, high) = (
                scaled(MapPoint(x: path.box.minX, y: path.box.minY)),
                scaled(MapPoint(x: path.box.maxX, y: path.box.maxY))
            )
            let isInside = grid.contains(low) && grid.contains(high)
            if isInside, Int(low.x) == Int(high.x), Int(low.y) == Int(high.y) {
                return body(Int(low.y) * width + Int(low.x), 1)
            }
            let perCell = 1 / (path.length * scale)
            paths.forEachSegment(of: path) { first, last in
                var (start, end) = (scaled(first), scaled(last))
                if !isInside {
                    guard max(start.x, end.x) >= 0, min(start.x, end.x) <= grid.maxX, max(start.y, end.y) >= 0,
                        min(start.y, end.y) <= grid.maxY, let piece = grid.clip(from: start, to: end)
                    else { return true }
                    (start, end) = piece
                }
                let count = Int(max(abs(end.x - start.x), abs(end.y - start.y))) + 1
                let step = 1 / Double(count)
                let (dx, dy, share) = (
                    (end.x - start.x) * step, (end.y - start.y) * step, start.distance(to: end) * step * perCell
                )
                // Whole numbers with 32 bits of fraction are quicker to step and to cut to a cell.
                var (x, y) = (Int((start.x + dx / 2) * 0x1p32), Int((start.y + dy / 2) * 0x1p32))
                let (stepX, stepY) = (Int(dx * 0x1p32), Int(dy * 0x1p32))
                for _ in 0..<count {
                    body(min(height &- 1, y &>> 32) &* width &+ min(width &- 1, x &>> 32), share)
                    (x, y) = (x &+ stepX, y &+ stepY)
                }
                return true
            }
        }
    }
}
