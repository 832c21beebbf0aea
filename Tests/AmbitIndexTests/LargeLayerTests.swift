import Ambit
import Foundation
import Testing

@testable import TestSupport

/// With blocks of two, a few thousand rows are too many to index in memory, as millions are otherwise.
@Suite struct LargeLayerTests {
    @Test(arguments: 1...2) func placesEqualBruteForce(seed: Int) async throws {
        var dice = Dice(seed: seed)
        let scratch = try Scratch()
        let store = try scratch.open(blockCapacity: 2)
        let places = (0..<2500).map { ModelPlace(name: "p\($0)", &dice) }
        try await scratch.load(places, as: "places", into: store)
        for _ in 0..<10 {
            let model = try ModelQuery(&dice, over: places)
            #expect(model.faults(in: try await store.frame(model.query), places: places) == [])
        }
        #expect(try store.check().map(\.message) == [])
    }

    @Test func shapesAreFoundAsInASmallLayer() async throws {
        var dice = Dice(seed: 1)
        let starts = (0..<2500).map { _ in at(dice.double(-60...50), dice.double(-170...170)) }
        let rows = starts.enumerated().map { number, start in
            let (x, y, size) = (start.longitude, start.latitude, dice.pick([0.001, 0.1, 9]))
            return "\(number),\"LINESTRING (\(x) \(y), \(x + size) \(y + size))\"\n"
        }
        let data = Data(("n,wkt\n" + rows.joined()).utf8)
        let (large, small) = try await (Imported(data, blockCapacity: 2), Imported(data, blockCapacity: 2048))
        for _ in 0..<10 {
            let query = Query(viewport: dice.viewport(around: starts), where: try Filter(parsing: "n > 500"))
            let (found, expected) = try await (large.store.frame(query), small.store.frame(query))
            #expect(found.shapeCount == expected.shapeCount && found.rows == expected.rows)
        }
    }

    /// Enough rows for a sample of a sample, with many ties, and a total that is only a guess.
    @Test func aJumpFindsTheRowAtAnyOffset() throws {
        struct Value: Identifiable, Equatable {
            let id: Int
            let number: Int
        }
        let values = (0..<12_000).map { Value(id: $0, number: $0 * 7919 % 997) }
        let sorted = values.sorted { $0.number > $1.number }
        var query = Query()
        (query.sort, query.limit) = (Sort("number", descending: true), 1)
        try ArraySource(values, position: { _ in nil }, fields: ["number": \.number]).withSnapshot { snapshot in
            for (offset, total) in [(4001, 12_000), (11_999, 12_000), (9000, 900_000), (12_001, 12_000)] {
                let cursor = try Plan(in: snapshot).cursor(before: offset, in: query, ofAbout: total)
                let row = try cursor.map { try Plan(in: snapshot).page(query, after: $0).get().rows[0].id.row }
                #expect(row == sorted.dropFirst(offset).first.map { Int64($0.id + 1) })
            }
        }
    }
}
