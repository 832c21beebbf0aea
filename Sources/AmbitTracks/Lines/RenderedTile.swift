import AmbitGeometry
import AmbitIndex
import AmbitSupport
import Foundation

/// A square of the map that is 1,024 pixels wide at a whole zoom level.
struct Tile: Sendable, Hashable, Comparable, BitwiseCopyable {
    let level: Int32
    let x: Int32
    let y: Int32

    static var pixels: Double { 1024 }
    /// The finest level that is pre-rendered. A tile's x and y are then the upper 16 bits of a `GridPoint`.
    static var finestLevel: Int32 { 18 }

    /// The width of the world in pixels.
    var scale: Double { Double(sign: .plus, exponent: Int(level), significand: 256) }

    var rect: MapRect {
        let side = Self.pixels / scale
        return MapRect(
            minX: Double(x) * side, minY: Double(y) * side, maxX: min(1, Double(x + 1) * side),
            maxY: min(1, Double(y + 1) * side))
    }

    var parent: Tile { Tile(level: level - 1, x: x >> 1, y: y >> 1) }

    static func < (one: Tile, other: Tile) -> Bool { (one.level, one.x, one.y) < (other.level, other.x, other.y) }
}

extension Tile {
    init(around point: GridPoint) {
        self.init(level: Self.finestLevel, x: Int32(point.x >> 16), y: Int32(point.y >> 16))
    }

    /// The tiles of the coarsest level that is as fine as `scale`. It is nil if the window is larger than any screen.
    static func covering(_ window: MapRect, scale: Double) -> [Tile]? {
        let level = Int32(max(-16, min(30, (log2(scale / 256) - 1e-9).rounded(.up))))
        let across = Tile(level: level, x: 0, y: 0).scale / pixels
        func span(_ low: Double, _ high: Double) -> ClosedRange<Int32> {
            let last = across.rounded(.up) - 1
            return Int32(max(0, min(last, low * across)))...Int32(max(0, min(last, high * across)))
        }
        let (xs, ys) = (span(window.minX, window.maxX), span(window.minY, window.maxY))
        guard xs.count * ys.count <= 256 else { return nil }
        return xs.flatMap { x in ys.map { Tile(level: level, x: x, y: $0) } }
    }
}

/// What a rendered range draws in one tile.
struct RenderedTile: SavedPart {
    /// In 32nds of a pixel, from 8 pixels before the tile's corner.
    private struct Point: BitwiseCopyable {
        let x: UInt16
        let y: UInt16
    }

    /// Where a tile's points lie in the unit square.
    private struct Transform {
        let corner: MapPoint
        let step: Double

        init(_ tile: Tile) {
            step = 1 / (32 * tile.scale)
            corner = MapPoint(x: tile.rect.minX - 256 * step, y: tile.rect.minY - 256 * step)
        }
    }

    private var lines = Polylines<Point>()
    private var gaps = Polylines<Point>()

    init(_ drawing: TrackDrawing, in tile: Tile) {
        let transform = Transform(tile)
        func packed(_ point: MapPoint) -> Point {
            Point(
                x: UInt16(clamping: Int((point.x - transform.corner.x) / transform.step + 0.5)),
                y: UInt16(clamping: Int((point.y - transform.corner.y) / transform.step + 0.5)))
        }
        (lines, gaps) = (drawing.lines.map(packed), drawing.gaps.map(packed))
    }

    init(from reader: inout ByteReader) throws {
        func read() throws -> Polylines<Point> {
            let polylines = try Polylines<Point>(points: reader.readArray(), starts: reader.readArray())
            let ends = polylines.starts.dropFirst() + [Int32(clamping: polylines.points.count)]
            guard zip(polylines.starts, ends).allSatisfy({ 0 <= $0 && $0 < $1 }) else { throw DamagedIndex() }
            return polylines
        }
        (lines, gaps) = try (read(), read())
    }

    func write(to writer: inout ByteWriter) {
        for polylines in [lines, gaps] {
            writer.write(array: polylines.points)
            writer.write(array: polylines.starts)
        }
    }

    var byteCount: Int { [lines, gaps].reduce(128) { $0 + 4 * ($1.points.count + $1.starts.count) } }

    /// Adds what lies in `window`. It stops early once the drawing has more than `budget` vertices.
    func copy(to drawing: inout TrackDrawing, from tile: Tile, in window: MapRect, budget: Int) {
        Self.copy(lines, to: &drawing.lines, from: Transform(tile), in: window, budget: budget)
        Self.copy(gaps, to: &drawing.gaps, from: Transform(tile), in: window, budget: budget)
    }

    private static func copy(
        _ polylines: Polylines<Point>, to copy: inout Polylines<MapPoint>, from transform: Transform,
        in window: MapRect, budget: Int
    ) {
        func unpacked(_ point: Point) -> MapPoint {
            MapPoint(
                x: transform.corner.x + Double(point.x) * transform.step,
                y: transform.corner.y + Double(point.y) * transform.step)
        }
        // The Cohen–Sutherland outcode: a bit for each side of the window that a point lies beyond.
        func sides(of point: MapPoint) -> Int {
            (point.x < window.minX ? 1 : 0) | (point.x > window.maxX ? 2 : 0) | (point.y < window.minY ? 4 : 0)
                | (point.y > window.maxY ? 8 : 0)
        }
        for polyline in polylines.starts.indices where copy.points.count <= budget {
            let range = polylines.range(ofPolyline: polyline)
            var start = unpacked(polylines.points[range.lowerBound])
            var (before, isOpen) = (sides(of: start), false)
            for index in range.dropFirst() {
                let end = unpacked(polylines.points[index])
                let after = sides(of: end)
                if before & after == 0,
                    let part = before | after == 0 ? (start, end) : window.clip(from: start, to: end)
                {
                    if !isOpen { copy.start(at: part.0) }
                    copy.points.append(part.1)
                    isOpen = after == 0
                }
                (start, before) = (end, after)
            }
        }
    }
}
