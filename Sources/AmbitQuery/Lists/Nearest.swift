import AmbitGeometry
import AmbitIndex
import AmbitSupport
import Foundation

/// A record and how far away it is.
private struct Proximity: Comparable {
    let metres: Double
    let id: RecordID

    static func < (one: Proximity, other: Proximity) -> Bool {
        (one.metres, one.id) < (other.metres, other.id)
    }

    private struct Candidate: Comparable {
        let leastMetres: Double
        let layer: Int
        let node: Int

        static func < (one: Candidate, other: Candidate) -> Bool { one.leastMetres < other.leastMetres }
    }

    /// The ellipsoid's least radius of curvature. No path is shorter than the same angle on a sphere of this size.
    private static let leastRadius = 6_335_000.0

    /// Finds the selected points nearest to `origin`, by always opening the node that could hold the nearest one.
    static func nearest(_ limit: Int, to origin: Coordinate, among selections: [Selection]) throws
        -> [Proximity]
    {
        var heap = Heap<Candidate>()
        func consider(_ node: Int, of layer: Int) {
            let extent = selections[layer].index.tree.nodes[node].extent
            guard let bounds = extent.bounds, selections[layer].match(at: node) != .noRows
            else { return }
            heap.insert(Candidate(leastMetres: leastMetres(from: origin, to: bounds), layer: layer, node: node))
        }
        for layer in selections.indices where limit > 0 && !selections[layer].index.blocks.isEmpty {
            consider(0, of: layer)
        }

        var found: [Proximity] = []
        var cutoff = Double.infinity
        while let candidate = heap.popLeast(), candidate.leastMetres <= cutoff {
            let selection = selections[candidate.layer]
            let node = selection.index.tree.nodes[candidate.node]
            guard node.isLeaf else {
                consider(candidate.node + 1, of: candidate.layer)
                consider(node.right, of: candidate.layer)
                continue
            }
            let place = try selection.index.points(ofBlock: node.block)
            try selection.rows(ofBlock: node.block).forEachRow { row in
                let record = place(row)
                // The distance on a sphere is several times quicker to compute and within 0.6%, so it rules out most
                // places.
                guard origin.sphereDistance(to: record.coordinate) * 0.994 <= cutoff else { return }
                found.append(
                    Proximity(
                        metres: origin.distance(to: record.coordinate),
                        id: RecordID(layer: selection.layer, row: record.id)))
            }
            guard found.count >= limit else { continue }
            found = Array(found.sorted().prefix(limit))
            cutoff = found[limit - 1].metres
        }
        return found.sorted()
    }

    /// A lower bound on the distance to a box: the haversine formula, with each term as small as any point of the box
    /// could make it.
    private static func leastMetres(from origin: Coordinate, to box: Bounds) -> Double {
        func haversine(_ degrees: Double) -> Double { pow(sin(degrees * .pi / 360), 2) }
        func cosine(_ degrees: Double) -> Double { cos(degrees * .pi / 180) }
        let north = haversine(max(0, box.south - origin.latitude, origin.latitude - box.north))
        let isWithinLongitudes = box.west <= origin.longitude && origin.longitude <= box.east
        let east =
            isWithinLongitudes ? 0 : min(haversine(box.west - origin.longitude), haversine(box.east - origin.longitude))
        let chord = north + cosine(origin.latitude) * min(cosine(box.south), cosine(box.north)) * east
        return 2 * leastRadius * asin(min(1, max(0, chord).squareRoot()))
    }
}

extension Plan {
    /// The query's places that are nearest to a point, nearest first, up to its limit.
    package func nearest(to origin: Coordinate, _ query: Query<some Any>) throws -> [(record: Record, metres: Double)] {
        let found = try Proximity.nearest(
            query.limit, to: origin, among: select(query).listed.of(.places, .track).map(\.selection))
        let metres = Dictionary(uniqueKeysWithValues: found.map { ($0.id, $0.metres) })
        return try snapshot.records(found.map(\.id)).map { ($0, metres[$0.id] ?? 0) }
    }
}
