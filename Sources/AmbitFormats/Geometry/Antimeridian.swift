import AmbitStore

// RFC 7946 wants nothing to cross 180°, outer rings anticlockwise, and holes clockwise.
extension Geometry3D {
    /// The same shape with its rings wound rightly, and the numbers of those that had to be turned round.
    func wound() -> (outline: Geometry3D, reversed: [Int]) {
        let isWrong = polygons.flatMap { rings in
            rings.enumerated().map { Self.isWoundWrongly($1.map { Unwrapped($0) }, isHole: $0 > 0) }
        }
        let numbers = isWrong.indices.filter { isWrong[$0] }
        var result = self
        result.polygons.reverseRings(numbered: Set(numbers))
        return (result, numbers)
    }

    /// The shape in pieces that do not cross 180°, or nil if it crosses nowhere. Edges go the way that they are drawn.
    func cutAtAntimeridian() -> Geometry3D? {
        guard let box = geometry.vertexBounds, box.east - box.west > 180 else { return nil }
        let lines = lines.map { Unwrapped.path($0, isRing: false) }
        let polygons = polygons.map(Unwrapped.polygon)
        guard (lines + polygons.joined()).joined().contains(where: { $0.turns != 0 }) else { return nil }
        let cut = Geometry3D(
            lines: lines.flatMap(Self.pieces(ofLine:)), polygons: polygons.flatMap(Self.pieces(ofPolygon:)))
        return cut.paths.isEmpty ? nil : cut
    }

    /// Where an edge that goes the short way meets 180°, as a vertex on the side of each of its ends.
    static func crossing(from start: Vertex, to end: Vertex) -> (fraction: Double, before: Vertex, after: Vertex)? {
        let step = end.coordinate.longitude - start.coordinate.longitude
        guard abs(step) > 180 else { return nil }
        let (from, to) = (Unwrapped(start), Unwrapped(end, turns: step < 0 ? 1 : -1))
        let meeting = from.meeting(to, atEndOf: min(0, to.turns))
        let fraction = from.x == to.x ? 0 : (meeting.x - from.x) / (to.x - from.x)
        return (fraction, meeting.vertex(inWorld: 0), meeting.vertex(inWorld: to.turns))
    }

    private static func pieces(ofLine line: [Unwrapped]) -> [[Vertex]] {
        var pieces = [line.prefix(1).map(\.vertex)]
        for (from, to) in zip(line, line.dropFirst()) {
            if from.turns != to.turns {
                let meeting = from.meeting(to, atEndOf: min(from.turns, to.turns))
                if meeting.x != from.x { pieces[pieces.count - 1].append(meeting.vertex(inWorld: from.turns)) }
                pieces.append(meeting.x == to.x ? [] : [meeting.vertex(inWorld: to.turns)])
            }
            pieces[pieces.count - 1].append(to.vertex)
        }
        return pieces.filter { $0.count > 1 }
    }

    private static func pieces(ofPolygon rings: [[Unwrapped]]) -> [[[Vertex]]] {
        var rest = [rings.enumerated().map { isWoundWrongly($1, isHole: $0 > 0) ? $1.reversed() : $1 }]
        let worlds = rings.joined().map(\.turns)
        var pieces: [[[Vertex]]] = []
        for world in (worlds.min() ?? 0)...(worlds.max() ?? 0) {
            let within = rest.flatMap { clip($0, atEndOf: world, keepingWest: true) }
            pieces += within.map { $0.map { $0.map { $0.vertex(inWorld: world) } } }
            rest = rest.flatMap { clip($0, atEndOf: world, keepingWest: false) }
        }
        return pieces
    }

    /// The parts of a rightly wound polygon on one side of a world's eastern edge.
    private static func clip(_ rings: [[Unwrapped]], atEndOf world: Int, keepingWest: Bool) -> [[[Unwrapped]]] {
        let edge = 180 + 360 * Double(world)
        func isKept(_ vertex: Unwrapped) -> Bool { keepingWest ? vertex.x < edge : vertex.x > edge }
        guard rings.first?.allSatisfy(isKept) == false else { return [rings] }
        var (arcs, holes): ([[Unwrapped]], [[Unwrapped]]) = ([], [])
        for ring in rings {
            guard let start = ring.firstIndex(where: { !isKept($0) }) else {
                holes.append(ring)
                continue
            }
            let path = ring[start...].dropLast() + ring[...start]
            for (from, to) in zip(path, path.dropFirst()) {
                if !isKept(from), isKept(to) { arcs.append([from.meeting(to, atEndOf: world)]) }
                if isKept(to) || isKept(from) {
                    arcs[arcs.count - 1].append(isKept(to) ? to : to.meeting(from, atEndOf: world))
                }
            }
        }
        var polygons = joining(arcs).map { [$0] }
        let outers = polygons.map { $0[0].map(\.point) }
        for hole in holes {
            if let index = outers.firstIndex(where: { $0.encloses(x: hole[0].x, y: hole[0].y) }) {
                polygons[index].append(hole)
            }
        }
        return polygons
    }

    /// Along the edge the inside and the outside alternate, so the nth end from the south leads to the nth start.
    private static func joining(_ arcs: [[Unwrapped]]) -> [[Unwrapped]] {
        let ends = arcs.indices.sorted { arcs[$0][arcs[$0].count - 1].y < arcs[$1][arcs[$1].count - 1].y }
        var next = Dictionary(uniqueKeysWithValues: zip(ends, arcs.indices.sorted { arcs[$0][0].y < arcs[$1][0].y }))
        return arcs.indices.compactMap { first in
            var (ring, arc) = ([Unwrapped](), first)
            while let following = next.removeValue(forKey: arc) {
                ring += arcs[arc]
                arc = following
            }
            return ring.isEmpty ? nil : ring + [ring[0]]
        }
    }

    private static func isWoundWrongly(_ ring: [Unwrapped], isHole: Bool) -> Bool {
        let area = ring.map(\.point).signedArea
        return isHole ? area > 0 : area < 0
    }
}

extension Array {
    /// Turns round some rings of a list of polygons. They are numbered from 0, through all the polygons.
    mutating func reverseRings<Vertex>(numbered numbers: Set<Int>) where Element == [[Vertex]] {
        var number = 0
        for polygon in indices {
            for ring in self[polygon].indices {
                if numbers.contains(number) { self[polygon][ring].reverse() }
                number += 1
            }
        }
    }
}

/// A vertex with an unwrapped longitude: copies of the world lie side by side, so that no edge jumps at 180°.
private struct Unwrapped {
    /// It keeps its own longitude, since adding 360 and taking it off again would change the last digits.
    let vertex: Geometry3D.Vertex
    /// Which copy it is in, counted eastwards.
    let turns: Int

    init(_ vertex: Geometry3D.Vertex, turns: Int = 0) { (self.vertex, self.turns) = (vertex, turns) }

    var x: Double { vertex.coordinate.longitude + 360 * Double(turns) }
    var y: Double { vertex.coordinate.latitude }
    var point: Coordinate { Coordinate(latitude: y, longitude: x) }

    func shifted(by more: Int) -> Unwrapped { Unwrapped(vertex, turns: turns + more) }

    /// The vertex as a copy of the world has it. It must be in that copy or on its edge.
    func vertex(inWorld world: Int) -> Geometry3D.Vertex {
        var result = vertex
        if world != turns { result.coordinate.longitude = world < turns ? 180 : -180 }
        return result
    }

    /// Where the edge to another vertex meets a world's eastern edge. Both directions give the same digits.
    func meeting(_ other: Unwrapped, atEndOf world: Int) -> Unwrapped {
        let edge = 180 + 360 * Double(world)
        let (west, east) = x <= other.x ? (self, other) : (other, self)
        var point = west.x == edge ? west.vertex : east.vertex
        if west.x != edge, east.x != edge {
            let fraction = (edge - west.x) / (east.x - west.x)
            point.coordinate.latitude = west.y + (east.y - west.y) * fraction
            point.z = west.vertex.z + (east.vertex.z - west.vertex.z) * fraction
        }
        point.coordinate.longitude = 180
        return Unwrapped(point, turns: world)
    }

    /// Takes each edge the way that the map draws it.
    static func path(_ vertices: [Geometry3D.Vertex], isRing: Bool) -> [Unwrapped] {
        let path = vertices.map(\.coordinate)
        let drawn = UnwrappedGeometry(isRing ? Geometry(polygons: [[path]]) : Geometry(lines: [path]))
        return zip(vertices, isRing ? drawn.polygons[0][0] : drawn.lines[0]).map { vertex, point in
            Unwrapped(vertex, turns: Int(((point.x - vertex.coordinate.longitude) / 360).rounded()))
        }
    }

    static func polygon(_ written: [[Geometry3D.Vertex]]) -> [[Unwrapped]] {
        func middle(_ ring: [Unwrapped]) -> Double { ((ring.map(\.x).min() ?? 0) + (ring.map(\.x).max() ?? 0)) / 2 }
        let rings = written.map(ring)
        let outer = middle(rings.first ?? [])
        // A hole may have been written on the other side of 180° from its outer ring.
        return rings.map { ring in
            let shift = Int(((outer - middle(ring)) / 360).rounded(.toNearestOrEven))
            return ring.map { $0.shifted(by: shift) }
        }
    }

    /// A ring that ends in another copy of the world than it starts in goes round a pole.
    private static func ring(_ vertices: [Geometry3D.Vertex]) -> [Unwrapped] {
        let ring = path(vertices, isRing: true)
        let turns = ring.last?.turns ?? 0
        // No true outline winds round the world again and again, and cutting one would take long.
        guard abs(turns) <= 1, ring.allSatisfy({ abs($0.turns) <= 2 }) else {
            return vertices.map { Unwrapped($0) }
        }
        let crossings = ring.indices.dropFirst().filter { ring[$0].turns != ring[$0 - 1].turns }.map { index in
            (index, ring[index].meeting(ring[index - 1], atEndOf: min(ring[index].turns, ring[index - 1].turns)))
        }
        // It is opened where it meets 180° nearest to the pole, and closed along 180° and through the pole.
        guard turns != 0, let (index, start) = crossings.max(by: { abs($0.1.y) < abs($1.1.y) }) else { return ring }
        let pole = Unwrapped(
            .init(coordinate: Coordinate(latitude: start.y > 0 ? 90 : -90, longitude: 180)), turns: start.turns)
        let rest = (ring[1..<index] + [start, pole]).map { $0.shifted(by: turns) }
        return [start] + Array(ring[index...]) + rest + [pole, start]
    }
}
