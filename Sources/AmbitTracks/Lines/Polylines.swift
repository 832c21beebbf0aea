import AmbitGeometry
import AmbitSupport

/// Many lines in one array of points.
struct Polylines<Point: Sendable>: Sendable {
    var points: [Point] = []
    /// Where each polyline starts in `points`.
    var starts: [Int32] = []

    func range(ofPolyline polyline: Int) -> Range<Int> {
        Int(starts[polyline])..<(polyline + 1 < starts.count ? Int(starts[polyline + 1]) : points.count)
    }

    mutating func start(at point: Point) {
        starts.append(Int32(points.count))
        points.append(point)
    }

    func map<Other>(_ transform: (Point) -> Other) -> Polylines<Other> {
        Polylines<Other>(points: points.map(transform), starts: starts)
    }
}

/// Tracks as they are drawn, in the unit square.
package struct TrackDrawing {
    var lines = Polylines<MapPoint>()
    var gaps = Polylines<MapPoint>()

    var vertexCount: Int { lines.points.count + gaps.points.count }
}

/// Collects the solid or the dashed polylines of a drawing, in the coverage grid's cells, and leaves out whatever would
/// not show.
///
/// A piece is drawn only if some of it is beyond the reach of all that has been drawn. So a commute that is
/// repeated 3,000 times comes out about as small as one, and a night of jitter as a small patch.
struct PolylineBuilder {
    /// The most that a piece may stray from what is drawn for it. With any more, a line would not cover its own repeat.
    static var tolerance: Double { 0.83 / CoverageGrid.cellSize }

    /// Whether every vertex is kept, with nothing simplified or left out.
    let isExact: Bool
    let coverage: CoverageGrid
    private let storage: CoverageGrid.Storage
    private(set) var polylines = Polylines<MapPoint>()

    /// The tail of the current polyline, which is not simplified yet, and the most that it strays from the recorded
    /// line.
    private var pending: [MapPoint] = []
    private var pendingError = 0.0
    /// Whether the recorded line has run unbroken since the last of `polylines`.
    private var continues = false

    /// A nil reach keeps everything.
    init(reach: Double?, width: Double, height: Double) {
        storage = CoverageGrid.Storage(width: width, height: height, reach: reach ?? 0)
        (isExact, coverage) = (reach == nil, storage.coverage)
    }

    /// Draws a recorded segment, unless it is covered already.
    @inline(__always)
    mutating func offer(from start: MapPoint, to end: MapPoint) {
        if !coverage.covers(from: start, to: end, error: 0) { draw(from: start, to: end, error: 0) }
    }

    mutating func draw(from start: MapPoint, to end: MapPoint, error: Double) {
        if let first = pending.first, let last = pending.last {
            // A line that turns back must find its own earlier part in the coverage grid.
            let turnsBack = (end.x - start.x) * (last.x - first.x) + (end.y - start.y) * (last.y - first.y) < 0
            if last != start || pending.count >= 64 || turnsBack { flush() }
        }
        if pending.isEmpty {
            // Where only a short, covered piece was left out, the polyline goes on unbroken.
            if continues, !isExact, let last = polylines.points.last, last != start,
                last.squaredDistance(toSegment: start, start) <= 3.3 * 3.3
            {
                pending.append(last)
            }
            pending.append(start)
        }
        pending.append(end)
        pendingError = max(pendingError, error)
    }

    /// Notes that the recorded line is broken here, or leaves the view.
    @inline(__always)
    mutating func breakLine() {
        if !pending.isEmpty { flush() }
        continues = false
    }

    /// Simplifies the pending tail, appends it, and marks it in the coverage grid.
    mutating func flush() {
        guard !pending.isEmpty else { return }
        let line =
            isExact || pending.count == 2 ? pending : simplified(pending, tolerance: Self.tolerance - pendingError)
        if !continues || polylines.points.last != line[0] { polylines.start(at: line[0]) }
        for index in 1..<line.count where !isExact { coverage.add(from: line[index - 1], to: line[index]) }
        polylines.points += line.dropFirst()
        pending.removeAll(keepingCapacity: true)
        (pendingError, continues) = (0, true)
    }
}

extension [TrackDrawing] {
    package var vertexCount: Int { reduce(0) { $0 + $1.vertexCount } }

    /// The recorded lines, or else the gaps, in degrees.
    package func coordinates(ofGaps: Bool, decimals: Int) throws -> [[Coordinate]] {
        try map { ofGaps ? $0.gaps : $0.lines }.flatMap { polylines in
            try inSlices(of: polylines.starts.count, inParallel: polylines.points.count > 4000) { slice in
                slice.map {
                    polylines.points[polylines.range(ofPolyline: $0)].map { $0.coordinate(decimals: decimals) }
                }
            }.joined()
        }
    }
}
