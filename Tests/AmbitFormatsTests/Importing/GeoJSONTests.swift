import Ambit
import Foundation
import Testing

@testable import TestSupport

@Suite struct GeoJSONTests {
    private static let point =
        #"{"geometry":{"coordinates":[2.5,1,99],"type":"Point"},"properties":{"name":"\u00c9\ud83c\udf33\n"},"type":"Feature"}"#

    @Test(arguments: [
        #"{"features":[\#(point),\#(point)],"type":"FeatureCollection"}"#, "\(point)\n\(point)\n",
        "\u{1E}\(point)\n\u{1E}\(point)", "[\(point),\(point)]",
    ])
    func collectionsAndSequencesAreRead(text: String) async throws {
        let rows = try await Imported(text, as: "misnamed.csv").rows()
        #expect(rows.map(\.name) == ["É🌳\n", "É🌳\n"])
        #expect(rows.first?.fields == ["z": .integer(99)])
        #expect(rows.first?.coordinate == Coordinate(latitude: 1, longitude: 2.5))
    }

    @Test func eachKindGetsItsOwnLayer() async throws {
        let data = try await Imported(
            """
            {"type":"Feature","geometry":{"type":"MultiPoint","coordinates":[[1,1],[2,2]]},"properties":null}
            {"type":"Feature","geometry":null,"properties":{"name":"Nowhere"}}
            {"type":"Polygon","coordinates":[[[0,0],[1,0],[1,1]]]}
            {"type":"LineString","coordinates":[[0,0],[1,95]]}
            {"type":"GeometryCollection","geometries":[{"type":"Point","coordinates":[3,3]},{"type":"LineString","coordinates":[[0,0],[1,1]]}]}
            {"type":"Feature","geometry":{"type":"LineString","coordinates":[[0,0],[1,1]]},"properties":{"coordTimes":["2024-01-01T00:00:00Z","2024-01-01T00:01:00Z"]}}
            """, as: "mix.json")
        let report = data.report
        #expect((report.places, report.unplaced, report.shapes, report.fixes, report.skipped) == (3, 1, 2, 2, 1))
        #expect(try await data.store.layers().map(\.name) == ["mix", "mix_track", "mix_shapes"])
        #expect(report.warnings.contains { $0.contains("feature 4 (line 4): latitude 95") })
    }

    @Test func propertiesKeepTheirTypesAndNames() async throws {
        let text = """
            {"type":"Feature","id":"a","geometry":{"type":"Point","coordinates":[1,2]},"properties":
            {"id":7,"Latitude":50,"zip":"10001","ok":true,"none":null,"tags":{"k":[1.50, "é"]},"time":1517966773840,"nan":NaN}}
            """
        let row = try #require(try await Imported(text, as: "a.json").rows().first)
        let expected: [String: FieldValue] = [
            "id": .integer(7), "feature_id": .text("a"), "Latitude": .integer(50), "zip": .text("10001"),
            "ok": .boolean(true),
            "none": .null, "tags": .text(#"{"k":[1.50,"é"]}"#), "nan": .text("NaN"),
        ]
        #expect(row.fields == expected)
        #expect(row.coordinate?.latitude == 2)
        #expect(row.time == Date(timeIntervalSince1970: 1_517_966_773.84))
    }

    @Test func aFileCutOffAnywhereIsRefused() async throws {
        let (scratch, text) = (try Scratch(), #"{"type":"FeatureCollection","features":[\#(Self.point)]}"#)
        let store = try scratch.open()
        for length in 1..<text.count {
            await expectError(.badSource, "line 1", "cut off") {
                try await store.importSources([scratch.file("a.json", String(text.prefix(length)))])
            }
        }
        #expect(try await store.layers() == [])
    }

    @Test(arguments: [
        (
            #"{"settings":[]}"#,
            #"not GeoJSON or another form with positions; expected features, or objects with a latitude and a longitude, found "settings""#
        ),
        (
            "{\"features\":[\(point),\n{\"geometry\":{\"type\":\"Point\",\"coordinates\":[[1,2]]}}]}",
            "feature 2 (line 2): expected a Point's"
        ),
        (#"{"type":"Feature","geometry":{"type":"Circle"}}"#, #"found "Circle""#),
        (#"{"type":"Point",}"#, "expected a name"),
        (#"{"crs":{"properties":{"name":"EPSG:2229"}},"features":[]}"#, "EPSG:2229"),
        (#"{"a":\#(String(repeating: "[", count: 9999))"#, "nested"),
    ])
    func malformedFilesAreRefused(text: String, message: String) async {
        await expectError(.badSource, message) { _ = try await Imported(text, as: "a.json") }
    }
}
