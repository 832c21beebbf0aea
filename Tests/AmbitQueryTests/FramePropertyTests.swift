import Ambit
import Foundation
import Testing

@testable import TestSupport

@Suite struct FramePropertyTests {
    @Test(arguments: 1...16) func framesEqualBruteForce(seed: Int) async throws {
        var dice = Dice(seed: seed)
        let scratch = try Scratch()
        let store = try scratch.open(blockCapacity: [4, 16, 150, 2048][seed % 4]) {
            $0.cacheSize = seed % 3 == 0 ? 20_000 : 1 << 26
        }
        var places: [ModelPlace] = []
        for layer in ["first", "second"] {
            let count = seed == 1 ? 0 : dice.pick([0, 1, 60, 300, 600])
            let added = (0..<count).map { ModelPlace(name: "\(layer) \($0)", &dice) }
            try await scratch.load(added, as: layer, into: store)
            places += added
        }
        // Half of the seeds read a freshly saved index, and half one with the log laid over it.
        if seed > 8 { try store.repair() }
        let array = ArraySource(places, blockCapacity: [4, 16, 150, 2048][seed % 4])
        for _ in 0..<40 {
            let model = try ModelQuery(&dice, over: places)
            for source: any LayerSource in [store, array] {
                #expect(model.faults(in: try await source.frame(model.query), places: places) == [], "\(source)")
            }
        }
    }

    @Test(arguments: 1...8) func framesFollowAnArray(seed: Int) async throws {
        var dice = Dice(seed: seed)
        var places = (0..<200).map { ModelPlace(name: "p\($0)", &dice) }
        let array = ArraySource(places, blockCapacity: dice.pick([4, 16, 100]))
        for round in 0..<30 {
            for step in 0..<dice.pick([0, 1, 1, 3, 40, 300]) {
                var (place, index) = (
                    ModelPlace(name: "n\(round)x\(step)", &dice), dice.int(0...max(0, places.count - 1))
                )
                switch places.isEmpty ? 0 : dice.int(0...2) {
                case 0: places.append(place)
                case 1:
                    place.id = places[index].id
                    places[index] = place
                default: places.remove(at: index)
                }
            }
            array.values = places
            for _ in 0..<dice.int(0...3) {
                let model = try ModelQuery(&dice, over: places)
                #expect(model.faults(in: try await array.frame(model.query), places: places) == [])
            }
        }
    }

    @Test(arguments: 1...8) func framesFollowOutsideWriters(seed: Int) async throws {
        var dice = Dice(seed: seed)
        let scratch = try Scratch()
        let capacity = dice.pick([4, 16, 100])
        var store = try scratch.open(blockCapacity: capacity)
        var places = (0..<200).map { ModelPlace(name: "p\($0)", &dice) }
        try await scratch.load(places, as: "places", into: store)
        for round in 0..<30 {
            var statements: [String] = []
            for step in 0..<dice.pick([1, 1, 3, 40]) {
                let (place, index) = (
                    ModelPlace(name: "n\(round)x\(step)", &dice), dice.int(0...max(0, places.count - 1))
                )
                switch places.isEmpty ? 0 : dice.int(0...3) {
                case 0:
                    statements.append("INSERT INTO places (\(ModelPlace.columns)) VALUES (\(place.sql))")
                    places.append(place)
                case 1:
                    statements.append(
                        "UPDATE places SET (\(ModelPlace.columns)) = (\(place.sql)) WHERE name = '\(places[index].name)'"
                    )
                    places[index] = place
                case 2:
                    statements.append(
                        "REPLACE INTO places (ambit_id, \(ModelPlace.columns)) SELECT ambit_id, \(place.sql) FROM places WHERE name = '\(places[index].name)'"
                    )
                    places[index] = place
                default: statements.append("DELETE FROM places WHERE name = '\(places.remove(at: index).name)'")
                }
            }
            try scratch.sql("BEGIN; \(statements.joined(separator: ";")); COMMIT")
            if dice.chance(0.15) { store = try scratch.open(blockCapacity: capacity) }
            if dice.chance(0.2) {
                // An import folds the log into the saved blocks.
                places.append(ModelPlace(name: "i\(round)", &dice))
                try await scratch.load([places[places.count - 1]], as: "places", into: store)
            }
            for _ in 0..<3 {
                let model = try ModelQuery(&dice, over: places)
                #expect(model.faults(in: try await store.frame(model.query), places: places) == [])
            }
        }
        #expect(try store.check().map(\.message) == [])
    }
}
