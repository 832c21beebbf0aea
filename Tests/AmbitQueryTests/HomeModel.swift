import Ambit
import Foundation

@testable import AmbitIndex
@testable import AmbitQuery
@testable import TestSupport

/// A listing in a plain array, against which the search screen's answers are checked.
struct ModelHome: Identifiable, Equatable {
    struct Address: Codable, Equatable {
        var city: String?
        var floor: Int?
    }

    let id: Int
    var name: String
    var coordinate: Coordinate?
    var time: Date?
    var price: Double?
    /// Any double, so that it has no decimal form.
    var score: Double?
    var rooms: Int?
    var kind: String?
    var garden: Bool?
    var tags: [String]?
    var address: Address?

    static let columns = "id, name, latitude, longitude, time, price, score, rooms, kind, garden, tags, address"
    static let kinds = ["flat", "Flat", "house", "château", "oak barn"]
    static let allTags = ["pool", "lift", "sea \"view\"", "été", "a,b"]
    /// Each piece of a name, with the words that a search should find in it.
    static let pieces: [String: [String]] = [
        "Oak": ["oak"], "oakleaf": ["oakleaf"], "Rénové": ["renove"], "Re\u{301}no": ["reno"],
        "O'Brien": ["obrien", "brien"],
        "12b": ["12b"], "Straße": ["strasse"], "mill-lane": ["mill", "lane"], "Москва": ["москва"],
        "東京都港区芝公園": ["東京都港区芝公園", "京都港区芝公園", "都港区芝公園", "港区芝公園", "区芝公園", "芝公園", "公園", "園"],
        "京都Tower": ["京都tower", "都tower", "tower"],
        "Llanfairpwllgwyngyllgogerychwyrndrobwll": ["llanfairpwllgwyngyllgogerychwyrndrobwll"],
        "Llanfairpwllgwyngyllgogerychwyrndrobxyz": ["llanfairpwllgwyngyllgogerychwyrndrobxyz"],
    ]

    init(id: Int, _ dice: inout Dice) {
        self.id = id
        name =
            (0...dice.int(0...2)).map { _ in dice.pick(Self.pieces.keys.sorted()) }.joined(separator: " ") + " n\(id)"
        coordinate = dice.chance(0.05) ? nil : dice.coordinate()
        time = dice.chance(0.1) ? nil : Date(timeIntervalSince1970: Double(1_700_000_000 + dice.int(0...4000) * 3600))
        price =
            dice.chance(0.1) ? nil : dice.chance(0.01) ? dice.pick([-9e5, 7e7]) : Double(dice.int(-200...4000)) / 10
        // A fraction that SQL can work out exactly.
        score = dice.chance(0.2) ? nil : Double(dice.int(-1_000_000...1_000_000)) / 1_048_576
        rooms = dice.chance(0.2) ? nil : dice.int(1...9)
        kind = dice.chance(0.1) ? nil : dice.pick(Self.kinds)
        garden = dice.chance(0.2) ? nil : dice.chance(0.4)
        tags = dice.chance(0.1) ? nil : (0..<dice.int(0...3)).map { _ in dice.pick(Self.allTags) }
        address =
            dice.chance(0.1)
            ? nil
            : Address(
                city: dice.chance(0.2) ? nil : dice.pick(["Paris", "Köln"]),
                floor: dice.chance(0.3) ? nil : dice.int(0...5))
    }

    var nameWords: [String] { name.split(separator: " ").flatMap { Self.pieces[String($0)] ?? [String($0)] } }
    var kindWords: [String] {
        kind?.lowercased().replacing("â", with: "a").split(separator: " ").map(String.init) ?? []
    }

    var sql: String {
        func quoted(_ text: String?) -> String { text.map { "'\($0.replacing("'", with: "''"))'" } ?? "NULL" }
        func json(_ value: (some Encodable)?) -> String { quoted(value.flatMap { JSONText(encoding: $0)?.text }) }
        let position = [coordinate?.latitude, coordinate?.longitude, time?.timeIntervalSince1970, price]
        return
            (["\(id)", quoted(name)] + position.map { $0.map { "\($0)" } ?? "NULL" }
            + [score.map { "\(Int($0 * 1_048_576)) / 1048576.0" }, rooms.map { "\($0)" }].map { $0 ?? "NULL" }
            + [quoted(kind), garden.map { $0 ? "1" : "0" } ?? "NULL", json(tags), json(address)]).joined(
                separator: ", ")
    }

    func number(_ field: String) -> Double? {
        switch field {
        case "price": price
        case "score": score
        case "rooms": rooms.map(Double.init)
        case "time": time?.timeIntervalSince1970
        case "address.floor": address?.floor.map(Double.init)
        default: nil
        }
    }

    /// Its value, or its array's distinct members.
    func values(_ field: String) -> Set<FieldValue> {
        switch field {
        case "kind": Set([kind].compactMap { $0.map(FieldValue.text) })
        case "garden": Set([garden].compactMap { $0.map(FieldValue.boolean) })
        case "tags": Set((tags ?? []).map(FieldValue.text))
        case "address.city": Set([address?.city].compactMap { $0.map(FieldValue.text) })
        default: []
        }
    }
}

/// One top-level term of a filter: its text, the only field that it names, and its meaning.
struct ModelTerm {
    let text: String
    let field: String?
    let passes: (ModelHome) -> Bool

    init(_ text: String, on field: String?, _ passes: @escaping (ModelHome) -> Bool) {
        (self.text, self.field, self.passes) = (text, field, passes)
    }

    static func random(_ dice: inout Dice) -> ModelTerm {
        let (low, tag) = (Double(dice.int(-2500...25_000)) / 100, dice.pick(ModelHome.allTags))
        switch dice.int(0...13) {
        case 0:
            return ModelTerm("price BETWEEN \(low) AND 350", on: "price") {
                $0.price.map { low <= $0 && $0 <= 350 } == true
            }
        case 1: return ModelTerm("\"PRICE\" > \(low)", on: "price") { $0.price.map { $0 > low } == true }
        case 2: return ModelTerm("score <= \(low / 300)", on: "score") { $0.score.map { $0 <= low / 300 } == true }
        case 3:
            let (listed, isIn) = (
                Set((0..<dice.pick([2, 6, 400])).map { $0 < 6 ? dice.int(0...12) : $0 * 7 }), dice.chance(0.5)
            )
            return ModelTerm(
                "rooms \(isIn ? "" : "NOT") IN (\(listed.sorted().map(String.init).joined(separator: ", ")))",
                on: "rooms"
            ) {
                $0.rooms.map(listed.contains) == isIn
            }
        case 4: return ModelTerm("kind IN ('flat', 'house')", on: "kind") { $0.kind == "flat" || $0.kind == "house" }
        case 5:
            return ModelTerm("ACCENTI(CASEI(kind)) IN (CASEI('FLAT'), 'Chateau')", on: "kind") {
                ["flat", "Flat", "château"].contains($0.kind)
            }
        case 6: return ModelTerm("garden = FALSE", on: "garden") { $0.garden == false }
        case 7:
            return ModelTerm("A_CONTAINS(tags, ('\(tag)', 'pool'))", on: "tags") {
                Set($0.tags ?? []).isSuperset(of: [tag, "pool"])
            }
        case 8:
            let isIn = dice.chance(0.5)
            return ModelTerm("\(isIn ? "" : "NOT") A_OVERLAPS(tags, ('\(tag)', 'lift'))", on: "tags") {
                $0.tags?.contains { $0 == tag || $0 == "lift" } == isIn
            }
        case 9: return ModelTerm("address.floor >= 2", on: "address.floor") { $0.address?.floor ?? 0 >= 2 }
        case 10: return ModelTerm("(price < 100 OR rooms > 3)", on: nil) { $0.price ?? 100 < 100 || $0.rooms ?? 0 > 3 }
        case 11:
            let (center, metres, isIn) = (dice.coordinate(), dice.pick([0, 900, 4e5, 6e6, 1.7e7]), dice.chance(0.8))
            return ModelTerm(
                "\(isIn ? "" : "NOT") DWITHIN(geometry, POINT(\(center.longitude) \(center.latitude)), \(metres))",
                on: nil
            ) {
                $0.coordinate.map { center.distance(to: $0) <= metres } == isIn
            }
        default: return polygon(&dice)
        }
    }

    /// A star with a hole. It is written with wrapped longitudes, and tested in the unwrapped plane.
    private static func polygon(_ dice: inout Dice) -> ModelTerm {
        let (middle, size) = (SIMD2(dice.pick([179.3, 1.1, -100.7]), dice.double(-5...5)), dice.pick([8.0, 70]))
        let rings = [0.5...1.0, 0.05...0.3].map { reach in
            (0..<9).map {
                middle + SIMD2(cos(Double($0) * 2 * .pi / 9), sin(Double($0) * 2 * .pi / 9)) * size * dice.double(reach)
            }
        }
        let text = rings.map { ring in
            "(\((ring + [ring[0]]).map { "\(Coordinate.wrap(longitude: $0.x)) \($0.y)" }.joined(separator: ", ")))"
        }
        return ModelTerm("S_INTERSECTS(geometry, POLYGON(\(text.joined(separator: ", "))))", on: nil) { home in
            guard let place = home.coordinate else { return false }
            let (x, y) = (middle.x + (place.longitude - middle.x).remainder(dividingBy: 360), place.latitude)
            let edges = rings.flatMap { zip($0, $0.dropFirst() + [$0[0]]) }
            return edges.count { a, b in (a.y > y) != (b.y > y) && x < a.x + (y - a.y) / (b.y - a.y) * (b.x - a.x) } % 2
                == 1
        }
    }
}
