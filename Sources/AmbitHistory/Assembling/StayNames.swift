import AmbitStore

/// Names stays: after the user's own pin, else any named place of the store, else the town.
struct StayNames {
    private static let reach = 100.0

    private let snapshot: StoreSnapshot
    private let layers: [Layer]
    private var known: [EarthPoint: String?] = [:]

    init(in snapshot: StoreSnapshot) throws {
        self.snapshot = snapshot
        layers = try snapshot.layers().filter { $0.kind == .places && $0.bounds != nil }
    }

    mutating func name(at point: EarthPoint) throws -> String? {
        // People come back to the same ten metres again and again.
        let cell = point.snapped(toBits: 10)
        if let name = known[cell] { return name }
        let name = try placeName(near: cell.coordinate) ?? Atlas.town(near: cell.coordinate)?.name
        known[cell] = name
        return name
    }

    private func placeName(near place: Coordinate) throws -> String? {
        let nearby = layers.filter {
            place.latitude > ($0.bounds?.south ?? 0) - 0.001 && place.latitude < ($0.bounds?.north ?? 0) + 0.001
        }
        let found = try nearby.flatMap { layer in
            var query = Query(layers: [layer.name])
            query.limit = 3
            return try Plan(in: snapshot).nearest(to: place, query).compactMap { record, metres in
                record.name.flatMap {
                    metres <= Self.reach && !$0.allSatisfy(\.isWhitespace)
                        ? (layer.isImported ? 1 : 0, metres, $0) : nil
                }
            }
        }
        return found.min { $0 < $1 }?.2
    }
}
