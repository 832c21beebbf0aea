import Ambit
import Foundation
import Testing

@testable import TestSupport

@Suite struct RoleTests {
    static let gardenRoles: [FieldRole: String] = [
        .name: "Common_Nam", .subtitle: "Taxon_Name", .description: "Notes", .time: "Planted", .picture: "Picture",
        .area: "Location", .category: "Life_Form", .measure: "Height_m",
    ]

    @Test func theGardenIsUnderstoodWithNoOptionsAndAlsoWithoutItsServersHints() async throws {
        let garden = try await Imported(Data(contentsOf: gardenSample), as: "garden.json")
        let plain = try await Imported(garden.store.exported(as: .geoJSON), as: "garden.geojson")
        for imported in [garden, plain] {
            #expect(try await imported.store.layers()[0].roles == Self.gardenRoles)
            #expect(imported.report.parts[0].keyFields == ["OBJECTID_12"] && imported.report.warnings.isEmpty)
        }
        #expect(
            try await garden.store.frame(Query(where: Filter(parsing: "Location = 'Children''s Garden'"))).count == 600
        )
    }

    @Test func valuesDecideWhereNamesSayNothing() async throws {
        let rows = (0..<120).map { row in
            let (side, kind) = (["North Bank", "Old Town", "Harbour"][row % 3], ["Oak", "Elm", "Ash", "Yew"][row % 4])
            let cells = [
                "\(row % 3).\(row)", "\(row % 3).0\(row % 7)", "\(row % 3).\(row)1", "X-\(row)00",
                "Tree of the lane \(row)", side, kind,
                "https://example.org/\(row).JPG", "\(row * 7 % 31)", row == 5 ? "Lonely" : "",
            ]
            return cells.joined(separator: ",")
        }
        let imported = try await Imported((["lat,lon,a,b,c,d,e,f,g,nickname"] + rows).joined(separator: "\n"))
        #expect(
            try await imported.store.layers()[0].roles == [
                .name: "c", .area: "d", .category: "e", .picture: "f", .measure: "g",
            ])
    }

    @Test func aChoiceTakesEffectAtOnceAndOutlastsARefresh() async throws {
        let imported = try await Imported("name,latin,time,felled,lat,lon\nOak,Quercus,2001-01-01,2020-01-01,1,2")
        let store = imported.store
        try await store.setRole(.name, to: "LATIN", in: "data")
        try await store.setRole(.time, to: "felled", in: "data")
        try await store.setRole(.subtitle, to: nil, in: "data")
        for _ in 0..<2 {
            var query = Query(where: try Filter(parsing: "name = 'Oak' AND time < '2002-01-01'"))
            query.from = date("2019-01-01T00:00:00Z")
            let row = try #require(await store.frame(query).rows.first)
            #expect((row.name, row.time, row.fields["name"]) == ("Quercus", date("2020-01-01T00:00:00Z"), .text("Oak")))
            #expect(try await store.layers()[0].roles == [.name: "latin", .time: "felled"])
            try await store.refreshSources()
        }
        try await store.setRole(.name, to: "name", in: "data")
        #expect(try await imported.rows().map(\.name) == ["Oak"])
        #expect(try store.check().isEmpty)
        await expectError(.wrongType, "\"latin\"", "numbers", "be the measure;") {
            try await store.setRole(.measure, to: "latin", in: "data")
        }
        await expectError(.unknownField, "Did you mean") { try await store.setRole(.area, to: "latn", in: "data") }
    }
}
