import Ambit
import Foundation
import Testing

@testable import AmbitIndex
@testable import AmbitStore
@testable import TestSupport

/// The paths that only many layers or large values take.
@Suite struct ScaleTests {
    @Test func manyLayersShareOneScanOfTheLog() async throws {
        let scratch = try Scratch()
        let store = try scratch.open { $0.compactionDelay = .infinity }
        let names = (1...40).map { "layer_\($0)" }
        try await store.edit { editor in
            for round in 1...3 {
                for (number, name) in names.enumerated() where number % 3 + round <= 3 {
                    try editor.addPlace(at: at(Double(number), Double(round)), to: name)
                }
            }
        }
        var counts = names.indices.map { 3 - $0 % 3 }
        #expect(try await store.layers().map(\.count) == counts)
        try scratch.sql(
            """
            DELETE FROM layer_1 WHERE longitude = 1; UPDATE layer_2 SET latitude = -5;
            WITH n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 2500)
            INSERT INTO layer_40 (latitude, longitude) SELECT 1, i / 100.0 FROM n
            """)
        (counts[0], counts[39]) = (2, 2503)
        for store in [store, try scratch.open()] {
            let layers = try await store.layers()
            #expect(layers.map(\.count) == counts && layers[1].bounds?.north == -5)
        }
        try store.compact()
        #expect(try scratch.sql("SELECT count(*) FROM ambit_log WHERE layer = 40") == ["0"] && store.check().isEmpty)
    }

    @Test func layersWhoseNamesDifferInTheCaseOfAnAccentKeepTheirOwnTriggers() async throws {
        let scratch = try Scratch()
        let store = try scratch.open()
        for name in ["été", "Été", "été", "Été"] { try await store.edit { try $0.addPlace(at: at(1, 2), to: name) } }
        #expect(try await store.layerCounts() == ["été places 2", "Été places 2"])
        #expect(try store.check().isEmpty)
    }

    @Test func largeTextsAreImportedInOrderBetweenSmallOnes() async throws {
        let lengths = (0..<150).map { $0 % 25 == 3 ? 800_000 : 5 }
        func file(_ rows: Range<Int>) -> String {
            "id,lat,lon,story\n" + rows.map { "\($0),1,2,\(String(repeating: "x", count: lengths[$0]))\n" }.joined()
        }
        let data = try await Imported(file(0..<80))
        try await data.add(file(0..<150))
        #expect(try data.scratch.sql("SELECT length(story) FROM data ORDER BY ambit_id") == lengths.map(String.init))
        #expect(try data.store.check().isEmpty)
    }

    @Test func aPageOfRowsEndsEarlyOnceItsTextIsLarge() throws {
        let text = FieldValue.text(String(repeating: "x", count: 6 << 20))
        let store = try Store.inMemory {
            for _ in 1...4 { try $0.addPlace(at: at(1, 2), fields: ["name": text], to: "pins") }
        }
        let ids = try store.read { snapshot in
            let name = try #require(snapshot.catalogue.layers[0].field(named: "name"))
            return try snapshot.index(ofLayer: 1).setup.storage.rows([name.key], from: 0, limit: 100).ids
        }
        #expect(ids == [1, 2, 3])
    }
}
