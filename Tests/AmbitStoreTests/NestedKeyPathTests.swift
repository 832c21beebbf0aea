import Ambit
import Foundation
import Testing

@testable import TestSupport

private struct Shop: Storable, Equatable {
    enum Feature: String, Codable { case parking, lift, cafe }

    struct Address: Codable, Equatable {
        struct Survey: Codable, Equatable {
            var date: Date
            var area: Double
        }

        enum CodingKeys: String, CodingKey {
            case street, survey, isListed, number, feature
            case city = "town_name"
        }

        var street: String
        var city: String
        var number: Int64
        var isListed: Bool
        var feature: Feature
        var survey: Survey?

        var label: String { street + city }
    }

    let id: Int
    var coordinate: Coordinate
    var address: Address
    var features: Set<Feature>
    var floors: [Int]?

    init(id: Int, _ dice: inout Dice) {
        let date = Date(timeIntervalSinceReferenceDate: 7e8 + Double(dice.int(0...3)) * 1e-7 + dice.pick([0, 86_400]))
        (self.id, coordinate) = (id, at(dice.double(-50...50), dice.double(-50...50)))
        address = Address(
            street: dice.pick(["Paris", "High Street"]), city: dice.pick(["Paris", "Köln", "A \"b\""]),
            number: 1 << 60 + Int64(dice.int(0...3)), isListed: dice.chance(0.5), feature: dice.pick([.lift, .cafe]),
            survey: dice.chance(0.3) ? nil : Address.Survey(date: date, area: dice.double(0...1)))
        features = Set([Feature.parking, .lift, .cafe].filter { _ in dice.chance(0.5) })
        floors = dice.chance(0.3) ? nil : (0..<dice.int(0...3)).map { _ in dice.int(-1...3) }
    }
}

@Suite struct NestedKeyPathTests {
    @Test func filtersOnNestedValuesAndArraysMeanWhatTheSwiftDoes() async throws {
        var dice = Dice(seed: 1)
        let shops = (1...80).map { Shop(id: $0, &dice) }
        let scratch = try Scratch()
        let store = try scratch.open()
        try await store.edit { for shop in shops { try $0.save(shop) } }
        let survey = try #require(shops.compactMap(\.address.survey).first)
        let cases: [(Filter<Shop>, (Shop) -> Bool)] = [
            (\.address.city == "Paris", { $0.address.city == "Paris" }),
            (\.address.city != "A \"b\"", { $0.address.city != "A \"b\"" }),
            (\.address.street == "Paris", { $0.address.street == "Paris" }),
            (\.address.number > 1 << 60 + 1, { $0.address.number > 1 << 60 + 1 }),
            (\.address.isListed == true, { $0.address.isListed }),
            (\.address.feature == .cafe, { $0.address.feature == .cafe }),
            (\.address.survey == nil, { $0.address.survey == nil }),
            (\.address.survey?.area == survey.area, { $0.address.survey?.area == survey.area }),
            (\.address.survey?.date == survey.date, { $0.address.survey?.date == survey.date }),
            (\.coordinate.latitude > 10, { $0.coordinate.latitude > 10 }),
            (Filter(\.features, containsAllOf: [.lift, .cafe]), { $0.features.isSuperset(of: [.lift, .cafe]) }),
            (Filter(\.floors, containsAnyOf: [-1, 2]), { $0.floors?.contains { $0 == -1 || $0 == 2 } == true }),
            (!Filter(\.floors, containsAllOf: [1]), { $0.floors?.contains(1) != true }),
            (try Filter(parsing: "address.town_name = 'Köln'"), { $0.address.city == "Köln" }),
        ]
        let array = ArraySource(shops, position: \.coordinate, fields: ["address": \.address])
        for (number, (filter, passes)) in cases.enumerated() {
            var query = Query(Shop.self, where: filter).sorted(by: \.address.city).then(
                by: \.address.number, descending: true)
            query.limit = 100
            let expected = shops.filter(passes).sorted {
                ($0.address.city, $1.address.number) < ($1.address.city, $0.address.number)
            }
            #expect((1..<80).contains(expected.count))
            for source: any LayerSource in [store, array] {
                #expect(
                    try await source.frame(query).rows.map(\.id) == expected.map(\.id), "case \(number) of \(source)")
            }
        }

        var query = Query(Shop.self, where: Filter(\.features, containsAnyOf: [.lift]))
        (query.facets, query.markerFields) = ([Facet(\.features), Facet(\.address.city)], [FieldName(\.id)])
        query.viewport = Viewport(bounds: .world, zoom: 9)
        let frame = try await store.frame(query)
        let features = frame.facets[\.features].values(as: Shop.Feature.self)
        #expect(
            features.count == 3
                && features.allSatisfy { feature, count in count == shops.count { $0.features.contains(feature) } })
        #expect(frame.facets[\.address.city].values.map(\.count).reduce(0, +) == frame.count)
        #expect(
            frame.markers.compactMap { $0.value(of: \Shop.id) }.sorted()
                == shops.filter { $0.features.contains(.lift) }.map(\.id))
        await expectError(.unknownField, "Shop.address.") {
            _ = try await store.frame(Query(Shop.self, where: \.address.label == "x"))
        }
        await expectError(.unknownField, "address.twon") {
            _ = try await store.frame(Query(where: Filter(parsing: "address.twon = 1")))
        }
    }

    @Test func aNestedPropertyThatOldRecordsLackHasItsDefault() async throws {
        struct Old: Storable {
            let id: Int
            var size = ["width": 3]
        }
        struct New: Storable {
            struct Size: DefaultsProviding {
                static let defaults = Size(width: 0, depth: 9)
                var width: Int
                var depth: Int
            }
            let id: Int
            var size: Size
        }
        let scratch = try Scratch()
        let store = try scratch.open()
        try await store.save(Old(id: 1), in: "boxes")
        try await store.save(New(id: 2, size: New.Size(width: 1, depth: 2)), in: "boxes")
        #expect(
            try await store.frame(Query(New.self, in: "boxes", where: \.size.depth == 9)).rows.map(\.size.width) == [3])
    }
}
