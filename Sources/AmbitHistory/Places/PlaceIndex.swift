import AmbitStore
import AmbitSupport
import AmbitTracks

/// Sorts the stays of a history into places.
///
/// In order of time, each stay joins the nearest cluster or starts one, so later stays never move earlier ones. A user's
/// anchors then say which place a cluster is. Two clusters with anchors of one place are merged, and a cluster with
/// anchors of two is split.
struct PlaceIndex: Sendable {
    struct Place: Sendable {
        let id: String
        var point: EarthPoint
        /// Positions among the episodes, in order.
        var stays: [Int] = []
        var userName: String?
        /// The clusters, or their parts, that it is made of. Stays that were reassigned to it are in none.
        var parts: [(point: EarthPoint, stays: [Int])] = []
    }

    /// How near a stay must be to a cluster's middle, and an anchor too, in metres.
    static let reach = 100.0
    /// Two clusters whose middles end up this near began with a stray stay, and are one.
    private static let sameSpot = 60.0
    /// How finely an id tells the start of its stay.
    private static let idSeconds = 300.0

    /// In the order of their first stays.
    private(set) var places: [Place] = []
    /// The positions of all stays among the episodes, and the place of each.
    let stays: [Int]
    private var placeOfStays: [Int] = []

    init(of episodes: [Episode], corrections: [CorrectionRow]) {
        stays = episodes.indices.filter { episodes[$0].kind == .stay }
        let anchors = corrections.compactMap { row in
            row.kind == .anchor
                ? row.place.flatMap { id in row.coordinate.map { (id: id, point: EarthPoint($0)) } } : nil
        }
        var numbers: [String: Int] = [:]
        for anchor in anchors where numbers[anchor.id] == nil {
            numbers[anchor.id] = places.count
            places.append(Place(id: anchor.id, point: anchor.point))
        }
        var assigned: [Int: Int] = [:]
        for row in corrections {
            guard let place = row.place.flatMap({ numbers[$0] }) else { continue }
            if row.kind == .name { places[place].userName = row.value }
            guard let period = row.period else { continue }
            for index in episodes.indices(around: period) where episodes[index].isStay(during: period) {
                assigned[index] = place
            }
        }
        let (clusters, grid) = Self.clusters(of: stays, in: episodes)
        let claims = Dictionary(grouping: anchors) { grid.nearest(to: $0.point, within: Self.reach) }
        for (cluster, all) in clusters.enumerated() {
            let members = assigned.isEmpty ? all : all.filter { assigned[$0] == nil }
            guard let claims = claims[cluster] else {
                let id = Self.unusedID(ofStay: episodes[all[0]]) { numbers[$0] != nil }
                numbers[id] = places.count
                places.append(Place(id: id, point: grid.points[cluster]))
                add(members, to: places.count - 1, in: episodes)
                continue
            }
            let nearest = Dictionary(grouping: members) { stay in
                claims.indices.min {
                    claims[$0].point.metres(to: episodes[stay].start.point)
                        < claims[$1].point.metres(to: episodes[stay].start.point)
                } ?? 0
            }
            for (claim, part) in nearest.sorted(by: { $0.key < $1.key }) {
                add(part, to: numbers[claims[claim].id] ?? 0, in: episodes)
            }
        }
        for (stay, place) in assigned { places[place].stays.append(stay) }
        for place in anchors.compactMap({ numbers[$0.id] }) { places[place].stays.sort() }
        places = places.filter { !$0.stays.isEmpty }.sorted { $0.stays[0] < $1.stays[0] }
        let owners = places.enumerated().reduce(into: [Int32](repeating: 0, count: episodes.count)) { owners, place in
            for stay in place.element.stays { owners[stay] = Int32(place.offset) }
        }
        placeOfStays = stays.map { Int(owners[$0]) }
    }

    func place(ofStay episode: Int) -> Int { placeOfStays[stays.indices.partitionPoint { stays[$0] >= episode }] }

    /// The place with this id, or else the one with the stay that the id was made from. Another source's fixes may have
    /// moved that stay's start a little since.
    func place(withID id: String, in episodes: [Episode]) -> Int? {
        if let place = places.firstIndex(where: { $0.id == id }) { return place }
        guard id.hasPrefix("p"), let number = UInt64(id.dropFirst(), radix: 32) else { return nil }
        return [0, -1, 1].lazy.compactMap { shift in
            stays.first { Self.number(ofStayAt: episodes[$0].start.time + shift * Self.idSeconds) == number }
        }.first.map(place(ofStay:))
    }

    static func unusedID(ofStay stay: Episode, isUsed: (String) -> Bool) -> String {
        (0...).lazy.map { "p" + String(number(ofStayAt: stay.start.time, attempt: $0), radix: 32) }.first {
            !isUsed($0)
        } ?? ""
    }

    /// A place is known by when its first stay began, which later fixes do not change, as they would its position.
    private static func number(ofStayAt time: Double, attempt: UInt64 = 0) -> UInt64 {
        var hash = StableHash()
        hash.add((time / idSeconds).rounded(.down))
        hash.add(attempt)
        return hash.value >> 19 | 1 << 45
    }

    /// The mean of some stays, in which a brief one counts for less.
    static func middle(of stays: [Int], in episodes: [Episode]) -> EarthPoint {
        stays.reduce(into: PointSum()) { $0.add(episodes[$1].start.point, times: weight(of: episodes[$1])) }.mean
    }

    private static func weight(of stay: Episode) -> Int { Int(max(1, min(60, stay.seconds / 60))) }

    /// A merged place lies where most of its stays do.
    private mutating func add(_ part: [Int], to place: Int, in episodes: [Episode]) {
        guard !part.isEmpty else { return }
        let point = Self.middle(of: part, in: episodes)
        if places[place].parts.allSatisfy({ $0.stays.count < part.count }) { places[place].point = point }
        places[place].stays += part
        places[place].parts.append((point, part))
    }

    private static func clusters(of stays: [Int], in episodes: [Episode]) -> (members: [[Int]], middles: PointGrid) {
        var (grid, sums, members) = (PointGrid(), [PointSum](), [[Int]]())
        for stay in stays {
            let point = episodes[stay].start.point
            let cluster = grid.nearest(to: point, within: reach) ?? members.count
            if cluster == members.count {
                grid.add(point)
                sums.append(PointSum())
                members.append([])
            }
            sums[cluster].add(point, times: weight(of: episodes[stay]))
            members[cluster].append(stay)
            grid.points[cluster] = sums[cluster].mean
        }
        var (middles, joined) = (PointGrid(), [[Int]]())
        for (point, part) in zip(grid.points, members) {
            guard let same = middles.nearest(to: point, within: sameSpot) else {
                middles.add(point)
                joined.append(part)
                continue
            }
            joined[same] = (joined[same] + part).sorted()
            middles.points[same] = middle(of: joined[same], in: episodes)
        }
        return (joined, middles)
    }
}
