import AmbitGeometry

/// Collects strokes of a pen, and keeps their size in step with the screen however much is drawn.
///
/// A few strokes are kept exactly. Beyond that, the first vertex in each pixel stands for all the others there, and
/// a segment between two pixels is kept once, so a commute repeated 3,000 times comes out about as small as one.
struct LineSketch {
    /// The width of the world in pixels.
    private(set) var scale: Double
    /// How many times the pixels have doubled in size.
    private(set) var droppedLevels = 0
    private let budget: Int
    private var snaps = false
    private var points: [MapPoint] = []
    /// Where each stroke starts in `points`. A stroke of one point is a dot.
    private var starts: [Int] = []
    private var vertices: [MapPoint] = []
    private var vertexOfPixel = IntegerTable()
    private var segments = IntegerTable()
    /// The vertex under the pen and its pixel, while the pen is down.
    private var pen = (vertex: -1, pixel: UInt64.max)
    /// Whether the last stroke ends under the pen.
    private var isStroking = false

    init(scale: Double, budget: Int) {
        self.scale = scale
        self.budget = budget
    }

    mutating func move(to point: MapPoint) {
        var isNew = true
        if snaps {
            let known = vertices.count
            pen = (vertex(at: point), pixel(of: point))
            isNew = vertices.count > known
        }
        isStroking = isNew
        guard isNew else { return }
        starts.append(points.count)
        append(point)
    }

    @inline(__always)
    mutating func line(to point: MapPoint) {
        guard snaps else { return append(point) }
        let pixel = pixel(of: point)
        if pixel != pen.pixel { step(to: point, pixel: pixel) }
    }

    /// Halves the resolution. The pixels nest, so errors do not add up.
    mutating func coarsen() {
        scale /= 2
        droppedLevels += 1
        redraw()
    }

    /// The strokes so far. None is further than 2 pixels from what was drawn: √2 by snapping, ½ by simplifying.
    func lines() -> [[MapPoint]] {
        strokes().map { stroke in
            stroke.count == 1 ? [stroke[0], stroke[0]] : snaps ? simplified(stroke, tolerance: 0.5 / scale) : stroke
        }
    }

    private func strokes() -> [[MapPoint]] {
        zip(starts, starts.dropFirst() + [points.count]).map { Array(points[$0..<$1]) }
    }

    @inline(__always)
    private func pixel(of point: MapPoint) -> UInt64 {
        UInt64(truncatingIfNeeded: Int(point.x * scale)) &<< 32 | UInt64(truncatingIfNeeded: Int(point.y * scale))
    }

    private mutating func vertex(at point: MapPoint) -> Int {
        if let known = vertexOfPixel.insert(vertices.count, for: pixel(of: point)) { return known }
        vertices.append(point)
        return vertices.count - 1
    }

    private mutating func step(to point: MapPoint, pixel: UInt64) {
        let (from, to) = (pen.vertex, vertex(at: point))
        pen = (to, pixel)
        guard segments.insert(0, for: UInt64(min(from, to)) << 32 | UInt64(max(from, to))) == nil else {
            isStroking = false
            return
        }
        if !isStroking {
            starts.append(points.count)
            points.append(vertices[from])
            isStroking = true
        }
        append(vertices[to])
    }

    private mutating func append(_ point: MapPoint) {
        points.append(point)
        if !snaps, points.count > budget / 10 {
            redraw()
        } else if points.count / 25 > max(budget, 1000) {
            // Simplifying will not bring this many within the budget, and memory must stay bounded.
            coarsen()
        }
    }

    /// Draws everything again with snapping. The pen stays where it is.
    private mutating func redraw() {
        var fresh = LineSketch(scale: scale, budget: .max)
        fresh.snaps = true
        for stroke in strokes() {
            fresh.move(to: stroke[0])
            for point in stroke.dropFirst() { fresh.line(to: point) }
        }
        (points, starts, vertices) = (fresh.points, fresh.starts, fresh.vertices)
        (vertexOfPixel, segments) = (fresh.vertexOfPixel, fresh.segments)
        (pen, isStroking, snaps) = (fresh.pen, fresh.isStroking, true)
    }
}
