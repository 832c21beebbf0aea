import AmbitIndex
import AmbitStore
import AmbitSupport
import AmbitTracks

/// The way that each episode of a history took, on the map. A stay is one point, and a gap is its two ends.
struct TravelPaths: Sendable {
    struct Path: Sendable {
        /// Its range in `points`.
        var (start, end): (Int32, Int32)
        /// In worlds. Where it crosses 180°, it runs on beyond the edge of the map.
        var box: MapRect
        var length = 0.0
    }

    /// One for each episode.
    private(set) var paths: [Path] = []
    private var points: [GridPoint] = []

    /// `earlier` has the paths of the first `kept` episodes.
    init(
        of episodes: [Episode], lines: [HistoryRecords.Line], after earlier: (paths: TravelPaths, kept: Int)?,
        in snapshot: StoreSnapshot
    ) throws {
        if let (earlier, kept) = earlier, kept > 0 {
            (paths, points) = (
                Array(earlier.paths[..<kept]), Array(earlier.points[..<Int(earlier.paths[kept - 1].end)])
            )
        }
        guard paths.count < episodes.count else { return }
        let period = episodes[paths.count].start.time ... .infinity
        let recorded = try HistoryRecords.parts(of: lines, in: snapshot) { try $0.paths(of: $1, around: period) }
        var (numbers, vertices) = (IntegerTable(), [[PathVertex]]())
        for (line, path) in zip(lines, recorded) {
            numbers.insert(vertices.count, for: line.key)
            vertices.append(line.period.lowerBound.isFinite ? path : path.sorted { $0.time < $1.time })
        }
        points.reserveCapacity(points.count + vertices.reduce(0) { $0 + $1.count } + 2 * (episodes.count - paths.count))
        var previous: EarthPoint?
        for episode in episodes[paths.count...] {
            let start = points.count
            points.append(
                previous == episode.start.point ? points[start - 1] : GridPoint(episode.start.point.coordinate))
            if episode.kind == .leg, let line = numbers[episode.line].map({ vertices[$0] }) {
                var next = line.indices.partitionPoint { line[$0].time > episode.start.time }
                while next < line.count, line[next].time < episode.end.time {
                    points.append(line[next].point)
                    next += 1
                }
            }
            if episode.kind != .stay { points.append(GridPoint(episode.end.point.coordinate)) }
            previous = episode.end.point
            paths.append(measured(start..<points.count))
        }
    }

    func firstPoint(of path: Path) -> MapPoint { points[Int(path.start)].mapPoint }

    /// Calls `body` with each straight piece of a path, until it returns false. Each goes the short way round.
    @inline(__always)
    func forEachSegment(of path: Path, _ body: (MapPoint, MapPoint) -> Bool) {
        var start = firstPoint(of: path)
        for index in Int(path.start) + 1..<Int(path.end) {
            var end = points[index].mapPoint
            if abs(end.x - start.x) > 0.5 { end.x += (start.x - end.x).rounded() }
            guard body(start, end) else { return }
            start = end
        }
    }

    private func measured(_ range: Range<Int>) -> Path {
        let first = points[range.lowerBound].mapPoint
        let box = MapRect(minX: first.x, minY: first.y, maxX: first.x, maxY: first.y)
        var path = Path(start: Int32(range.lowerBound), end: Int32(range.upperBound), box: box)
        forEachSegment(of: path) { start, end in
            (path.box.minX, path.box.maxX) = (min(path.box.minX, end.x), max(path.box.maxX, end.x))
            (path.box.minY, path.box.maxY) = (min(path.box.minY, end.y), max(path.box.maxY, end.y))
            path.length += start.distance(to: end)
            return true
        }
        return path
    }
}

extension MapPoint {
    @inline(__always)
    func distance(to other: MapPoint) -> Double {
        ((other.x - x) * (other.x - x) + (other.y - y) * (other.y - y)).squareRoot()
    }
}

extension MapRect {
    /// Calls `body` with each whole number of worlds by which `box` can be moved east so that it touches this one.
    @inline(__always)
    func forEachShift(touching box: MapRect, _ body: (Double) -> Void) {
        guard box.maxY >= minY, box.minY <= maxY else { return }
        var shift = -1.0
        while box.minX + shift <= maxX {
            if box.maxX + shift >= minX { body(shift) }
            shift += 1
        }
    }

    /// The box on the map, which runs on beyond the eastern edge if it crosses 180°.
    init(unwrapping bounds: Bounds) {
        let corner = MapPoint(Coordinate(latitude: bounds.north, longitude: bounds.west))
        self.init(
            minX: corner.x, minY: corner.y, maxX: corner.x + bounds.width / 360,
            maxY: MapPoint.y(ofLatitude: bounds.south))
    }
}
