import AmbitStore
import Foundation

/// What the user has put on the map: the drawn area, the sketch in hand and the ticked records.
package struct Overlays: Sendable, Encodable {
    /// A line or a ring. Its longitudes run on past 180°, so that it can be drawn in one piece.
    package struct Outline: Hashable, Sendable, Encodable {
        package let points: [Coordinate]
        package let isClosed: Bool
        /// Whether it is the filter's area, and not a sketch.
        package var isRegion = false
    }

    /// A point that can be dragged. One in the middle of an edge becomes a new vertex.
    package struct Handle: Hashable, Sendable, Encodable {
        package let vertex: Sketch.Vertex
        package let coordinate: Coordinate
        package let isNew: Bool
    }

    private static let mostHandles = 300

    package private(set) var outlines: [Outline] = []
    package private(set) var handles: [Handle] = []
    /// What to do next with the tool in hand.
    package private(set) var hint: String?
    /// The length of the ruler or of a new line.
    package private(set) var metres: Double?
    package private(set) var canFinish = false
    /// The ticked records that still exist, and the positions of those that are places.
    package let tickedIDs: [RecordID]
    package let tickedPlaces: [Coordinate]

    init(of resolved: ResolvedState) throws {
        let (state, ticked) = (resolved.state, try resolved.snapshot.labels(of: resolved.state.ticked))
        (tickedIDs, tickedPlaces) = (
            ticked.map(\.id), resolved.activeLayer?.kind == .shapes ? [] : ticked.compactMap(\.coordinate)
        )
        switch state.filters.region {
        case .polygon(let corners): outlines = [Outline(through: corners, isClosed: true)]
        case .circle(let center, let radius):
            outlines = [Outline(through: center.circle(radius: radius), isClosed: true)]
        case .shape, nil: break
        }
        for index in outlines.indices { outlines[index].isRegion = true }
        if let geometry = state.form?.geometry {
            outlines += geometry.paths.map { Outline(through: $0, isClosed: !geometry.polygons.isEmpty) }
        }
        guard let sketch = state.sketch else { return }
        outlines += sketch.paths.map { Outline(through: $0.vertices, isClosed: $0.polygon != nil) }
        (handles, canFinish) = (Self.handles(of: sketch, in: state.camera?.bounds ?? .world), sketch.isComplete)
        if sketch.tool == .ruler || sketch.tool == .line, sketch.isComplete { metres = sketch.metres }
        hint =
            switch sketch.tool {
            case .circle: sketch.vertices.isEmpty ? "Choose the circle's centre" : "Choose a point on its edge"
            case .area, .polygon: "Choose the corners"
            case .ruler, .line: "Choose points along the way"
            case .reshape:
                handles.count > Self.mostHandles
                    ? "Zoom in to reach its corners" : "Drag a corner, or the middle of an edge"
            }
        if handles.count > Self.mostHandles { handles = [] }
    }

    private static func handles(of sketch: Sketch, in view: Bounds) -> [Handle] {
        sketch.paths.enumerated().flatMap { number, path in
            let corners = path.vertices.enumerated().map {
                Handle(vertex: .init(path: number, index: $0), coordinate: $1, isNew: false)
            }
            let ends = path.vertices.dropFirst() + path.vertices.prefix(path.polygon == nil ? 0 : 1)
            let middles = zip(path.vertices, sketch.tool == .reshape ? ends : []).enumerated().map { index, edge in
                Handle(
                    vertex: .init(path: number, index: index + 1),
                    coordinate: edge.0.moved(0.5, ofTheWayTo: edge.1).normalized, isNew: true)
            }
            return (corners + middles).filter { view.contains($0.coordinate) }
        }
    }
}

extension Overlays.Outline {
    /// Edges are straight in degrees, so a long one is drawn as the curve that it is on the map.
    fileprivate init(through vertices: [Coordinate], isClosed: Bool) {
        var points = Array(vertices.filter(\.isValid).prefix(1))
        for end in vertices.dropFirst() + vertices.prefix(isClosed ? 1 : 0) where end.isValid {
            guard let start = points.last else { break }
            let steps = 1 + Int(abs(end.latitude - start.latitude))
            points += (1...steps).map { start.moved(Double($0) / Double(steps), ofTheWayTo: end) }
        }
        self.init(points: points, isClosed: isClosed)
    }
}

extension Coordinate {
    /// It goes the short way round, and may end beyond 180°.
    fileprivate func moved(_ share: Double, ofTheWayTo end: Coordinate) -> Coordinate {
        Coordinate(
            latitude: latitude + share * (end.latitude - latitude),
            longitude: longitude + share * Coordinate.wrap(longitude: end.longitude - longitude))
    }

    /// Points at a distance from this one. Each is found on a sphere, and then corrected to the ellipsoid.
    fileprivate func circle(radius: Double) -> [Coordinate] {
        let (north, degree) = (latitude * .pi / 180, Double.pi / 180)
        return stride(from: 0, to: 360 * degree, by: 3 * degree).map { bearing in
            func point(atAngle angle: Double) -> Coordinate {
                let sine = sin(north) * cos(angle) + cos(north) * sin(angle) * cos(bearing)
                let east = atan2(sin(bearing) * sin(angle) * cos(north), cos(angle) - sin(north) * sine)
                return Coordinate(latitude: asin(max(-1, min(1, sine))) / degree, longitude: longitude + east / degree)
                    .normalized
            }
            let guess = radius / 6_371_000
            return point(atAngle: guess * radius / max(0.001, distance(to: point(atAngle: guess))))
        }
    }
}
