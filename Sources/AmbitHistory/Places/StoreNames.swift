import AmbitStore
import AmbitSupport

/// Finds the store's own named places near a point. It serves every state whose layers of places are the same.
final class StoreNames: Sendable {
    struct Match {
        let name: String
        /// Whether the user has put it there.
        let isPin: Bool
    }

    private static let reach = 100.0
    /// A layer of up to this many places is first looked at in memory, where most points turn out to be near none.
    private static let smallLayer = 20_000

    private let layers: [Layer]
    private let grids = Memo<Int, PointGrid>()
    private let known = Locked<[EarthPoint: Match?]>([:])

    init(among layers: [Layer]) {
        self.layers = layers.filter { $0.kind == .places && $0.bounds != nil && !$0.holdsVisits }
    }

    /// The user's own pin, or else the nearest other place with a name.
    func match(near point: EarthPoint, in snapshot: StoreSnapshot) throws -> Match? {
        guard !layers.isEmpty else { return nil }
        // Cells are about ten metres wide, so a place whose middle moves a little keeps its answer.
        let cell = point.snapped(toBits: 10)
        if let match = known.withLock({ $0[cell] }) { return match }
        let found = try layers.filter { try mayHavePlace(near: cell, $0, in: snapshot) }.flatMap { layer in
            var query = Query(layers: [layer.name])
            query.limit = 3
            return try Plan(in: snapshot).nearest(to: cell.coordinate, query).compactMap { record, metres in
                record.name.flatMap {
                    metres <= Self.reach && !$0.allSatisfy(\.isWhitespace)
                        ? (layer.isImported ? 1 : 0, metres, $0) : nil
                }
            }
        }
        let match = found.min { $0 < $1 }.map { Match(name: $0.2, isPin: $0.0 == 0) }
        known.withLock { $0[cell] = .some(match) }
        return match
    }

    private func mayHavePlace(near point: EarthPoint, _ layer: Layer, in snapshot: StoreSnapshot) throws -> Bool {
        guard layer.count <= Self.smallLayer else {
            return layer.bounds.map { point.coordinate.distances(to: $0).lowerBound <= Self.reach } == true
        }
        return try grids.value(for: layer.number, unless: snapshot.cancellation) {
            PointGrid(try Plan(in: snapshot).dots(Query(layers: [layer.name])).map { EarthPoint($0.coordinate) })
        }.nearest(to: point, within: Self.reach + 1) != nil
    }
}
