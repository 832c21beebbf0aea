import Ambit
import Foundation
import Testing

@testable import TestSupport

@Suite struct QuestionTests {
    private func random(seed: Int, count: Int = 300) async throws -> (Scratch, Store, [ModelPlace]) {
        var dice = Dice(seed: seed)
        let (scratch, places) = (try Scratch(), (0..<count).map { ModelPlace(name: "p\($0)", &dice) })
        let store = try scratch.open()
        try await scratch.load(places, as: "places", into: store)
        return (scratch, store, places)
    }

    @Test(arguments: 1...6) func scrollingWhileOthersWriteNeitherRepeatsNorSkips(seed: Int) async throws {
        let (scratch, store, places) = try await random(seed: seed, count: 150)
        var dice = Dice(seed: seed)
        var query = Query()
        query.sort = [nil, "price", "kind"][seed % 3].map { Sort(FieldName($0), descending: seed > 3) }
        query.limit = 1000
        let order = try await store.page(query).rows.compactMap(\.name)
        query.limit = 9
        let first = try await store.frame(query)
        var (seen, cursor, deleted) = (first.rows.compactMap(\.name), first.nextPage, Set<String>())
        while let text = cursor?.description {
            // The row that the cursor stands on goes too.
            let gone = [dice.pick(places).name, seen[seen.count - 1]]
            deleted.formUnion(gone.filter { !seen.contains($0) })
            let added = ModelPlace(name: "new\(seen.count)", &dice)
            try scratch.sql(
                "DELETE FROM places WHERE name IN ('\(gone[0])', '\(gone[1])'); INSERT INTO places (\(ModelPlace.columns)) VALUES (\(added.sql))"
            )
            let parsed = try #require(PageCursor(text))
            let page = try await store.page(query, after: parsed)
            (seen, cursor) = (seen + page.rows.compactMap(\.name), page.nextPage)
        }
        #expect(Set(seen).count == seen.count)
        #expect(seen.filter { !$0.hasPrefix("new") } == order.filter { !deleted.contains($0) })
        query.sort = Sort("name")
        await expectError(.invalidRequest, "another order") { _ = try await store.page(query, after: first.nextPage) }
    }

    @Test(arguments: [
        ("zur", ["Zürich"]), ("ZÜRICH", ["Zürich"]), ("sao p", ["São Paulo"]), ("paulo s", ["São Paulo"]), ("aulo", []),
        ("lodz", ["Łódź"]),
        ("childrens", ["Children’s Garden"]), ("children's g", ["Children’s Garden"]),
        ("garden rose", ["Children’s Garden"]),
        ("o'ha", ["O'Hare"]), ("oha", ["O'Hare"]), ("京", ["東京"]), ("strasse", ["Zürich"]),
        ("%", ["Zürich", "São Paulo", "Łódź", "Children’s Garden", "O'Hare", "東京"]),
    ])
    func searchIgnoresCaseAndAccentsAndMatchesAsYouType(text: String, names: [String]) async throws {
        let data = try await Imported(
            "name,note,lat,lon\nZürich,Straße,1,1\nSão Paulo,,1,1\nŁódź,,1,1\nChildren’s Garden,Roses,1,1\nO'Hare,,1,1\n東京,,1,1"
        )
        var query = Query()
        query.search = text
        #expect(try await data.store.frame(query).rows.map(\.name) == names)
    }

    @Test(arguments: 1...3) func nearestAndCategoriesEqualBruteForce(seed: Int) async throws {
        let (_, store, places) = try await random(seed: seed)
        var dice = Dice(seed: seed + 100)
        for _ in 0..<15 {
            let (model, origin) = (try ModelQuery(&dice, over: places), dice.coordinate())
            var query = model.query
            let selected = model.expected(among: places)
            let distances = selected.compactMap { $0.coordinate.map(origin.distance) }.sorted().prefix(query.limit)
            let found = try await store.nearest(to: origin, matching: query)
            #expect(found.map(\.distance) == Array(distances))
            #expect(found.allSatisfy { $0.row.coordinate.map(origin.distance) == $0.distance })

            let byKind = dice.chance(0.5)
            query.category = byKind ? "kind" : "stock"
            let values = selected.map {
                (byKind ? $0.kind.map(FieldValue.text) : $0.stock.map(FieldValue.init(numeric:))) ?? .null
            }
            let categories = try await store.frame(query).categories
            #expect(
                Dictionary(uniqueKeysWithValues: categories.map { ($0.value, $0.count) })
                    == Dictionary(values.map { ($0, 1) }, uniquingKeysWith: +))
            #expect(categories.map(\.count) == categories.map(\.count).sorted(by: >))
        }

    }

    @Test(arguments: [0.0, 3, 12]) func clustersShareOutThePlacesAndOpenWhenTheySay(zoom: Double) async throws {
        let (_, store, places) = try await random(seed: 7, count: 150)
        var query = Query(viewport: Viewport(bounds: .world, zoom: zoom), where: try Filter(parsing: "price > 5"))
        (query.limit, query.markerBudget) = (1000, 1000)
        func groups(at zoom: Double) async throws -> [(names: Set<String>, opening: Double?)] {
            var query = query
            query.viewport?.zoom = zoom
            var groups: [(names: Set<String>, opening: Double?)] = []
            for marker in try await store.frame(query).markers {
                let contents = marker.count == 1 ? nil : try await store.cluster(marker.id, of: query)
                groups.append(
                    (Set(contents?.page.rows.compactMap(\.name) ?? [marker.name ?? ""]), contents?.openingZoom))
                #expect(groups.last?.names.count == marker.count && contents?.count ?? 1 == marker.count)
            }
            return groups
        }
        let found = try await groups(at: zoom)
        #expect(
            found.flatMap(\.names).sorted()
                == places.filter { $0.coordinate != nil && $0.price ?? 0 > 5 }.map(\.name).sorted())
        let (names, opening) = try #require(found.filter { $0.opening != nil }.max { $0.names.count < $1.names.count })
        #expect(try await groups(at: #require(opening)).count { !$0.names.isDisjoint(with: names) } > 1)
        #expect(try await groups(at: #require(opening) - 1).count { !$0.names.isDisjoint(with: names) } == 1)
        await expectError(.notFound, "c20.1.1") { _ = try await store.cluster("c20.1.1", of: query) }

    }

    @Test func placesOnOneSpotNeverOpen() async throws {
        let data = try await Imported("lat,lon\n1,1\n1,1")
        let marker = try await data.store.frame(Query()).markers[0]
        #expect(try await data.store.cluster(marker.id, of: Query()).openingZoom == nil)
    }
}
