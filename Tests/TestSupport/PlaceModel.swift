import Ambit
import Foundation
import Testing

@testable import AmbitQuery

/// A place in a plain array, against which the store's answers are checked.
struct ModelPlace: Identifiable, Equatable {
    var id: String
    var name: String
    var coordinate: Coordinate?
    var time: Int?
    var price: Double?
    var stock: Double?
    var kind: String?

    static let columns = "name, latitude, longitude, time, price, stock, kind"
    static let kinds = ["Oak", "oak", "Olive", "Pine", "Étang", "it's"]

    init(name: String, _ dice: inout Dice) {
        (id, self.name) = (name, name)
        coordinate = dice.chance(0.05) ? nil : dice.coordinate()
        time = dice.chance(0.1) ? nil : 1_700_000_000 + dice.int(0...40) * 3600
        price = dice.chance(0.1) ? nil : Double(dice.int(-20...400)) / 10
        stock = dice.chance(0.5) ? nil : Double(dice.int(0...30))
        kind = dice.chance(0.1) ? nil : dice.pick(Self.kinds)
    }

    private var numbers: [String?] {
        [
            coordinate.map { "\($0.latitude)" }, coordinate.map { "\($0.longitude)" }, time.map(String.init),
            price.map { "\($0)" }, stock.map { "\($0)" },
        ]
    }

    var csv: String { ([name] + numbers + [kind]).map { $0 ?? "" }.joined(separator: ",") }

    var sql: String {
        (["'\(name)'"] + numbers + [kind.map { "'\($0.replacing("'", with: "''"))'" }]).map { $0 ?? "NULL" }.joined(
            separator: ", ")
    }

    /// The value by which a list is sorted.
    func value(_ field: String) -> FieldValue? {
        let text = field == "name" ? name : field == "kind" ? kind : nil
        return text.map(FieldValue.text)
            ?? ["price": price, "stock": stock, "time": time.map(Double.init)][field]?.map(FieldValue.number)
    }
}

/// A filter as text, and the same filter as a function with SQL's three truth values.
struct ModelFilter {
    let text: String
    let test: (ModelPlace) -> Bool?

    init(_ text: String, _ test: @escaping (ModelPlace) -> Bool?) { (self.text, self.test) = (text, test) }

    static func random(_ dice: inout Dice, depth: Int = 2) -> ModelFilter {
        let (number, kind) = (Double(dice.int(-20...400)) / 10, dice.pick(ModelPlace.kinds))
        let quoted = "'\(kind.replacing("'", with: "''"))'"
        switch dice.int(0...(depth > 0 ? 17 : 11)) {
        case 0: return ModelFilter("price >= \(number)") { $0.price.map { $0 >= number } }
        case 1: return ModelFilter("\(number) > price") { $0.price.map { $0 < number } }
        case 2: return ModelFilter("price <> \(number)") { $0.price.map { $0 != number } }
        case 3: return ModelFilter("price BETWEEN 5 AND \(number)") { $0.price.map { 5 <= $0 && $0 <= number } }
        case 4:
            return ModelFilter("stock NOT IN (1, 2, 3, 5, 8, 13, 21, 22, 25, 30)") {
                $0.stock.map { ![1, 2, 3, 5, 8, 13, 21, 22, 25, 30].contains($0) }
            }
        case 5: return ModelFilter("\"kind\" IN (\(quoted), 'Pine')") { $0.kind.map { $0 == kind || $0 == "Pine" } }
        case 6: return ModelFilter("kind <= \(quoted)") { $0.kind.map { $0 <= kind } }
        case 7: return ModelFilter("kind LIKE 'O%'") { $0.kind?.hasPrefix("O") }
        case 8: return ModelFilter("stock IS NULL") { $0.stock == nil }
        case 9: return ModelFilter("name like '%1_'") { $0.name.dropLast().last == "1" }
        case 10:
            return ModelFilter("price > stock") { place in
                place.price.flatMap { price in place.stock.map { price > $0 } }
            }
        case 11: return ModelFilter("time < TIMESTAMP('2023-11-15T18:13:20Z')") { $0.time.map { $0 < 1_700_072_000 } }
        case 12, 13:
            let inner = random(&dice, depth: depth - 1)
            return ModelFilter("NOT (\(inner.text))") { inner.test($0).map(!) }
        case let choice:
            let (one, other, isOr) = (random(&dice, depth: depth - 1), random(&dice, depth: depth - 1), choice < 16)
            return ModelFilter("(\(one.text)) \(isOr ? "OR" : "AND") (\(other.text))") { place in
                let values = [one.test(place), other.test(place)]
                return values.contains(isOr) ? isOr : values.contains(nil) ? nil : !isOr
            }
        }
    }
}

/// A random query, and a brute-force check of its answer.
struct ModelQuery {
    private(set) var query = Query()
    private var filter: ModelFilter?

    init(_ dice: inout Dice, over places: [ModelPlace]) throws {
        query.viewport = dice.viewport(around: places.compactMap(\.coordinate))
        filter = dice.chance(0.6) ? .random(&dice) : nil
        query.filter = try filter.map { try Filter(parsing: $0.text) }
        if dice.chance(0.2) {
            query.from = Date(timeIntervalSince1970: 1_700_000_000 + Double(dice.int(0...30) * 3600))
        }
        if dice.chance(0.2) { query.to = Date(timeIntervalSince1970: 1_700_000_000 + Double(dice.int(10...40) * 3600)) }
        query.measure = "price"
        query.fitsBinsToView = dice.chance(0.2)
        if dice.chance(0.8) {
            query.sort = Sort(
                FieldName(dice.pick(["price", "stock", "time", "name", "kind"])), descending: dice.chance(0.5))
        }
        query.limit = dice.pick([0, 1, 7, 50])
        query.dotLimit = dice.pick([0, 40])
        query.markerBudget = dice.pick([300, 300, 12])
    }

    private func passes(_ place: ModelPlace) -> Bool {
        let time = place.time.map { Date(timeIntervalSince1970: Double($0)) }
        return filter.map { $0.test(place) == true } ?? true
            && query.from.map { from in time.map { $0 >= from } ?? false } ?? true
            && query.to.map { to in time.map { $0 < to } ?? false } ?? true
    }

    /// The selected places, in the order of the list. `places` are in the order that they were added.
    func expected(among places: [ModelPlace]) -> [ModelPlace] {
        let selected = places.filter { place in
            passes(place) && query.viewport.map { view in place.coordinate.map(view.bounds.contains) ?? false } ?? true
        }
        guard let sort = query.sort else { return selected }
        return selected.map { ($0, $0.value(sort.field.name)) }.sorted { one, other in
            guard let a = one.1, let b = other.1 else { return one.1 != nil }
            let (first, second) = sort.isDescending ? (b, a) : (a, b)
            if let first = first.double, let second = second.double { return first < second }
            return first != second && first.asText.localizedStandardCompare(second.asText) == .orderedAscending
        }.map(\.0)
    }

    /// What is wrong with `frame`.
    func faults(in frame: Frame<Ambit.Record>, places: [ModelPlace]) -> [String] {
        let selected = expected(among: places)
        let (prices, placed) = (selected.compactMap(\.price), selected.compactMap(\.coordinate))
        let inMarkers = frame.markers.reduce(0) { $0 + $1.count }
        let isWholeWorld = query.viewport == nil || query.viewport?.bounds == .world
        // A place is at most a cell's diagonal from its cell's centre, 64 from its seed, and 10 more from its marker.
        let reach = 120 / Viewport.worldWidth(at: frame.zoom.rounded(.down))
        let points = frame.markers.map { MapPoint($0.coordinate) }
        let (summary, bins) = (frame.summary, frame.histogram)
        let dotted = selected.count <= query.dotLimit ? placed : []
        var checks: [String: Bool] = [:]
        checks["count"] = frame.count == selected.count
        checks["summary"] = summary?.count == prices.count
        checks["range"] = [summary?.minimum, summary?.maximum] == [prices.min(), prices.max()]
        checks["sum"] = abs((summary?.sum ?? .nan) - prices.reduce(0, +)) < 1e-8
        checks["bins"] = bins.allSatisfy { bin in bin.count == prices.count { bin.low <= $0 && $0 < bin.high } }
        checks["bin total"] = bins.map(\.count).reduce(0, +) == prices.count
        checks["rows"] = frame.rows.map(\.name) == selected.prefix(query.limit).map(\.name)
        checks["row positions"] = zip(frame.rows, selected).allSatisfy { $0.coordinate == $1.coordinate }
        checks["row values"] = zip(frame.rows, selected).allSatisfy { $0.fields["price"]?.double == $1.price }
        checks["dots"] = frame.dots.map(\.coordinate.latitude).sorted() == dotted.map(\.latitude).sorted()
        checks["budget"] = frame.markers.count <= query.markerBudget
        checks["marker total"] = (placed.count...(isWholeWorld ? placed.count : places.count(where: passes))).contains(
            inMarkers)
        checks["single markers"] = frame.markers.filter { $0.count == 1 }.allSatisfy { marker in
            selected.contains { $0.name == marker.name && $0.coordinate == marker.coordinate }
        }
        checks["near a marker"] = placed.map(MapPoint.init).allSatisfy { place in
            points.contains { wrappedDistance(place, $0) < reach }
        }
        return checks.filter { !$0.value }.map {
            "\($0.key) for \(filter?.text ?? "no filter") in \(String(describing: query.viewport))"
        }
    }
}

/// The distance in worlds, the short way round.
func wrappedDistance(_ one: MapPoint, _ other: MapPoint) -> Double {
    hypot((one.x - other.x).remainder(dividingBy: 1), one.y - other.y)
}

extension Scratch {
    /// Imports places into a layer that has every field of the model, even if there are none.
    func load(_ places: [ModelPlace], as layer: String, into store: Store) async throws {
        var options = ImportOptions(layer: layer)
        (options.keyFields, options.tableKind) = (["name"], .table)
        let seed = "name,latitude,longitude,time,price,stock,kind\nseed,0,0,1700000000,1,1,Oak"
        try await store.importSources(
            [file("\(layer).csv", ([seed] + places.map(\.csv)).joined(separator: "\n"))], options: options)
        try sql("DELETE FROM \(layer) WHERE name = 'seed'")
    }
}

extension ArraySource<ModelPlace> {
    /// Small blocks give a few hundred records as deep a tree as millions have.
    convenience init(_ places: [ModelPlace], blockCapacity: Int) {
        let layer = ArrayLayer<ModelPlace>(
            position: \.coordinate, title: \.name, time: { $0.time.map { Date(timeIntervalSince1970: Double($0)) } },
            fields: ["price": \.price, "stock": \.stock, "kind": \.kind])
        self.init(places, layer: layer, blockCapacity: blockCapacity)
    }
}
