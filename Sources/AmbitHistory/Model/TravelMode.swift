/// A way to travel.
public enum TravelMode: String, Hashable, Sendable, CaseIterable, Codable {
    /// On foot, at a walking pace.
    case walk
    /// On foot, faster.
    case run
    /// By bicycle.
    case cycle
    /// By car, bus, train or boat.
    case vehicle
    /// By air.
    case flight

    /// The first that a source's word contains decides, so that a motorcycle is no bicycle.
    private static let stems: [(stem: String, mode: TravelMode)] = [
        ("motor", .vehicle), ("fly", .flight), ("flight", .flight), ("plane", .flight), ("walk", .walk), ("hik", .walk),
        ("foot", .walk), ("run", .run), ("jog", .run), ("cycl", .cycle), ("bik", .cycle), ("vehicle", .vehicle),
        ("driv", .vehicle), ("train", .vehicle), ("subway", .vehicle), ("tram", .vehicle), ("ferry", .vehicle),
        ("taxi", .vehicle), ("boat", .vehicle), ("cablecar", .vehicle), ("funicular", .vehicle), ("ride", .cycle),
    ]

    /// The mode that a source means by a word such as `IN_BUS`, `Biking` or `trail_running`.
    init?(stated text: String?) {
        guard let words = text?.lowercased().split(whereSeparator: { !$0.isLetter }), !words.contains("training") else {
            return nil
        }
        let joined = words.joined()
        guard
            let mode = words.contains("bus") || words.contains("car")
                ? .vehicle : Self.stems.first(where: { joined.contains($0.stem) })?.mode
        else { return nil }
        self = mode
    }

    /// Its position in `allCases`.
    var number: Int {
        switch self {
        case .walk: 0
        case .run: 1
        case .cycle: 2
        case .vehicle: 3
        case .flight: 4
        }
    }
}
