import Ambit
import Foundation
import Testing

@testable import AmbitQuery
@testable import TestSupport

@Suite struct SearchScreenPropertyTests {
    /// A hand changes one thing at a time, so that most masks are kept, while the records are edited in between.
    @Test(arguments: 1...8) func screensEqualBruteForce(seed: Int) async throws {
        var dice = Dice(seed: seed)
        let (scratch, capacity) = (try Scratch(), [8, 40, 200, 2048][seed % 4])
        let store = try scratch.open(blockCapacity: capacity) { $0.cacheSize = seed % 3 == 0 ? 30_000 : 1 << 26 }
        var homes = (1...(capacity > 100 ? 700 : 250)).map { ModelHome(id: $0, &dice) }
        let header = "\(ModelHome.columns.replacing(" ", with: ""))\n0,x,0,0,2024-01-01T00:00:00Z,1.5,0.5,1,x,true,x,x"
        var options = ImportOptions(layer: "homes")
        options.tableKind = .table
        try await store.importSources([scratch.file("homes.csv", header)], options: options)
        try scratch.sql(
            "DELETE FROM homes; INSERT INTO homes (\(ModelHome.columns)) VALUES \(homes.map { "(\($0.sql))" }.joined(separator: ","))"
        )
        try store.repair()
        let layer = ArrayLayer<ModelHome>(
            position: \.coordinate, title: \.name, time: \.time,
            fields: [
                "id": \.id, "price": \.price, "score": \.score, "rooms": \.rooms, "kind": \.kind, "garden": \.garden,
                "tags": \.tags, "address": \.address,
            ])
        let array = ArraySource(homes, layer: layer, blockCapacity: capacity)

        var (screen, lastID) = (ModelScreen(), homes.count)
        for step in 0..<40 {
            if step > 15, dice.chance(0.3) {
                for _ in 0..<dice.pick([1, 1, 12]) {
                    let position = dice.int(0...homes.count - 1)
                    let (old, new) = (homes[position].id, ModelHome(id: homes[position].id, &dice))
                    lastID += 1
                    switch dice.int(0...3) {
                    case 0:
                        homes.append(ModelHome(id: lastID, &dice))
                        try scratch.sql(
                            "INSERT INTO homes (\(ModelHome.columns)) VALUES (\(homes[homes.count - 1].sql))")
                    case 1: try scratch.sql("DELETE FROM homes WHERE id = \(homes.remove(at: position).id)")
                    case 2:
                        homes[position].price = 123.4
                        let id = try await store.page(Query(where: Filter(parsing: "id = \(old)"))).rows[0].id
                        try await store.edit { try $0.update(id, fields: ["price": .number(123.4)]) }
                    default:
                        homes[position] = new
                        try scratch.sql("UPDATE homes SET (\(ModelHome.columns)) = (\(new.sql)) WHERE id = \(old)")
                    }
                }
                array.values = homes
            }
            try screen.change(&dice, over: homes)
            for source: any LayerSource in [store, array] {
                let faults = try await screen.faults(in: source, homes: homes)
                #expect(faults == [], "step \(step) of \(source): \(screen.summary)")
            }
        }
        #expect(try store.check().map(\.message) == [])
    }
}

/// A screen's query, and a brute-force check of its answer.
private struct ModelScreen {
    private var query = Query()
    private var terms: [ModelTerm] = []
    /// The search, as the model's words spell it.
    private var typed: [String] = []

    private static let numbers = ["price", "score", "rooms", "time", "address.floor"]
    private static let others = ["kind", "garden", "tags", "address.city"]
    private static let searches: [(String, [String])] = [
        ("", []), ("", []), ("o", ["o"]), ("OAK", ["oak"]), ("réno oak", ["reno", "oak"]), ("o’bri", ["obri"]),
        ("brien", ["brien"]),
        ("strasse", ["strasse"]), ("МОСК", ["моск"]), ("京都", ["京都"]), ("都港区芝公", ["都港区芝公"]), ("tower", ["tower"]),
        ("n1", ["n1"]), ("chateau l", ["chateau", "l"]),
        ("Llanfairpwllgwyngyllgogerychwyrndrobw", ["llanfairpwllgwyngyllgogerychwyrndrobw"]),
    ]

    var summary: String { "\(terms.map(\.text)) \(query.search) \(String(describing: query.viewport)) \(query.sorts)" }

    mutating func change(_ dice: inout Dice, over homes: [ModelHome]) throws {
        switch dice.int(0...5) {
        case 0: query.viewport = dice.chance(0.6) ? nil : dice.viewport(around: homes.compactMap(\.coordinate))
        case 1: (query.search, typed) = dice.pick(Self.searches)
        case 2: (terms, query.search, typed, query.viewport) = (Array(terms.suffix(1)), "", [], nil)
        default: terms = terms.suffix(2) + [.random(&dice)]
        }
        query.filter = terms.isEmpty ? nil : try Filter(parsing: terms.map(\.text).joined(separator: " AND "))
        query.searchFields = dice.chance(0.2) ? ["kind"] : ["name", "kind"]
        let binning = dice.pick([Binning.automatic, .automatic, .logarithmic, .edges([-1, 0.25, 3, 200])])
        query.facets = Self.numbers.map { Facet(FieldName($0), binning: $0 == "time" ? .automatic : binning) }
        query.facets += Self.others.map { Facet(FieldName($0)) }
        (query.measure, query.quantiles) = (FieldName(dice.pick(["price", "score"])), [0, 0.5, 0.9, 1])
        query.density = Density(
            cellSize: dice.pick([8, 40]), field: FieldName(dice.pick(["price", "score", "kind", "garden"])))
        (query.markerFields, query.clusterFields) = (["id", "address.city"], ["price", "kind"])
        let sorts = (0..<dice.int(0...3)).map { _ in
            Sort<Ambit.Record>(FieldName(dice.pick(Self.numbers + ["kind", "rooms"])), descending: dice.chance(0.5))
        }
        (query.sort, query.tieBreakers) = (sorts.first, Array(sorts.dropFirst()))
        (query.near, query.sortsByRelevance) = (dice.chance(0.2) ? dice.coordinate() : nil, dice.chance(0.5))
        query.limit = dice.pick([1, 5, 30])
    }

    func faults(in source: any LayerSource, homes: [ModelHome]) async throws -> [String] {
        let (frame, selected) = (try await source.frame(query), homes.filter { passes($0) })
        var checks = ["count": frame.count == selected.count]
        for facet in frame.facets {
            checks[facet.field] = isRight(facet, homes.filter { passes($0, without: facet.field) })
        }
        checks["facets"] = frame.facets.map(\.field) == Self.numbers + Self.others

        let values = selected.compactMap { $0.number(query.measure?.name ?? "") }.sorted()
        checks["summary"] = isRight(frame.summary, values)
        checks["quantiles"] = query.quantiles.allSatisfy { share in
            guard let found = frame.summary?.quantiles[share] else { return values.isEmpty }
            let position = share * Double(values.count - 1)
            let (low, high) = (values[Int(position)], values[Int(position.rounded(.up))])
            return abs(found - (low + (high - low) * (position - position.rounded(.down)))) < 1e-6
        }

        let listed = sorted(selected)
        let next = frame.nextPage.flatMap { PageCursor($0.description) }
        let rows = try await frame.rows + (next == nil ? [] : source.page(query, after: next).rows)
        checks["rows"] = rows.map(\.name) == listed.prefix(2 * query.limit).map(\.name)
        checks["distances"] = rows.allSatisfy { $0.distance == $0.coordinate.flatMap { query.near?.distance(to: $0) } }
        checks["density"] = frame.density.map { isRight($0, selected) } ?? false

        for marker in frame.markers.prefix(4) + frame.markers.filter({ $0.count > 1 }).prefix(2) {
            var all = query
            all.limit = 1000
            let names =
                marker.count == 1 ? [marker.name] : try await source.cluster(marker.id, of: all).page.rows.map(\.name)
            let members = homes.filter { names.contains($0.name) }
            let kinds = Dictionary(uniqueKeysWithValues: (marker.categories["kind"] ?? []).map { ($0.value, $0.count) })
            let own: [String: FieldValue] = [
                "id": .integer(Int64(members[0].id)), "address.city": members[0].values("address.city").first ?? .null,
            ]
            checks["marker \(marker.id)"] =
                isRight(marker.summaries["price"], members.compactMap(\.price).sorted())
                && kinds == counts(of: "kind", members) && marker.fields == (marker.count == 1 ? own : [:])
        }
        return checks.filter { !$0.value }.keys.sorted()
    }

    private func words(of home: ModelHome) -> (name: [String], all: [String]) {
        let name = query.searchFields?.contains("name") == true ? home.nameWords : []
        return (name, name + home.kindWords)
    }

    private func passes(_ home: ModelHome, without field: String? = nil) -> Bool {
        terms.allSatisfy { $0.field != nil && $0.field == field || $0.passes(home) }
            && typed.allSatisfy { word in words(of: home).all.contains { $0.hasPrefix(word) } }
            && query.viewport.map { view in home.coordinate.map(view.bounds.contains) ?? false } ?? true
    }

    private func counts(of field: String, _ homes: [ModelHome]) -> [FieldValue: Int] {
        Dictionary(homes.flatMap { $0.values(field) }.map { ($0, 1) }, uniquingKeysWith: +)
    }

    private func isRight(_ summary: Summary?, _ sorted: [Double]) -> Bool {
        summary?.count == sorted.count && summary?.minimum == sorted.first && summary?.maximum == sorted.last
            && abs((summary?.sum ?? .nan) - sorted.reduce(0, +)) < 1e-5
    }

    private func isRight(_ facet: FacetCounts, _ homes: [ModelHome]) -> Bool {
        guard Self.numbers.contains(facet.field) else {
            return Dictionary(uniqueKeysWithValues: facet.values.map { ($0.value, $0.count) })
                == counts(of: facet.field, homes)
                && facet.missing == homes.count { $0.values(facet.field).isEmpty }
                && facet.values.map(\.count) == facet.values.map(\.count).sorted(by: >)
        }
        let values = homes.compactMap { $0.number(facet.field) }
        return facet.missing == homes.count - values.count && facet.bins.reduce(0) { $0 + $1.count } == values.count
            && facet.bins.allSatisfy { bin in bin.count == values.count { bin.low <= $0 && $0 < bin.high } }
    }

    private func isRight(_ grid: DensityGrid, _ homes: [ModelHome]) -> Bool {
        let corner = MapPoint(Coordinate(latitude: grid.bounds.north, longitude: grid.bounds.west))
        let scale = (Double(grid.width) * 360 / grid.bounds.width).rounded()
        let cells = Dictionary(grouping: homes.filter { $0.coordinate != nil }) { home in
            let point = MapPoint(home.coordinate ?? at(0, 0))
            let (column, row) = (Int(min(scale - 1, point.x * scale)), Int(min(scale - 1, point.y * scale)))
            let across = (column - Int((corner.x * scale).rounded()) + Int(scale)) % Int(scale)
            return (row - Int((corner.y * scale).rounded())) * grid.width + across
        }
        let field = query.density?.field?.name ?? ""
        return grid.counts.count == grid.width * grid.height
            && grid.counts.reduce(0, +) == cells.values.reduce(0) { $0 + $1.count }
            && cells.allSatisfy { cell, homes in
                guard grid.counts[cell] == homes.count else { return false }
                guard grid.commonest.isEmpty else {
                    let counts = counts(of: field, homes)
                    return counts[grid.commonest[cell]] == counts.values.max()
                }
                let values = homes.compactMap { $0.number(field) }
                return grid.means[cell].map { abs($0 * Double(values.count) - values.reduce(0, +)) < 1e-5 }
                    ?? values.isEmpty
            }
    }

    /// `homes` are in the order in which they were added, and the sort is stable.
    private func sorted(_ homes: [ModelHome]) -> [ModelHome] {
        let kinds = ModelHome.kinds.sorted { $0.localizedStandardCompare($1) == .orderedAscending }
        func keys(_ home: ModelHome) -> [Double] {
            let (name, all) = words(of: home)
            let score = typed.reduce(0) { sum, word in
                sum + (name.contains(word) ? 4 : all.contains(word) ? 3 : name.contains { $0.hasPrefix(word) } ? 2 : 1)
            }
            let fields = query.sorts.map { sort -> Double? in
                let value =
                    sort.field.name == "kind"
                    ? home.kind.flatMap(kinds.firstIndex).map(Double.init) : home.number(sort.field.name)
                return value.map { sort.isDescending ? -$0 : $0 }
            }
            let distance = query.near.map { near in home.coordinate.map(near.distance) } ?? 0
            return ([distance, query.sortsByRelevance ? -Double(score) : 0] + fields).map { $0 ?? .infinity }
        }
        return homes.map { ($0, keys($0)) }.sorted { $0.1.lexicographicallyPrecedes($1.1) }.map(\.0)
    }
}
