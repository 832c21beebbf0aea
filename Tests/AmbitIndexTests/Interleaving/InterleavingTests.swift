import Ambit
import Foundation
import Testing

@testable import TestSupport

/// One long-lived store must answer as a plain model does, whatever mix of edits, reads and saves came before.
///
/// A read between two edits matters: it makes the second patch a block that the first has patched or renewed.
@Suite struct InterleavingTests {
    @Test(arguments: 1...3) func places(seed: Int) async throws {
        try await run(PlacesModel.self, size: 200, blockCapacity: [4, 16, 50][seed % 3], seed: seed)
    }

    @Test(arguments: 1...3) func tracks(seed: Int) async throws {
        try await run(TrackModel.self, size: 120, blockCapacity: [16, 24, 40][seed % 3], seed: seed, steps: 25)
    }

    @Test(arguments: 1...3) func shapes(seed: Int) async throws {
        try await run(ShapesModel.self, size: 120, blockCapacity: [4, 16, 30][seed % 3], seed: seed)
    }

    /// Blocks of the real size, in a line so long that an edit renews only some of them.
    @Test func anEditAReadAndAnEditInTheNextBlock() async throws {
        let rows = (1...4200).map { "\(1_600_000_000 + $0 * 5),\(Double(400_000 + $0) / 1e4),3" }
        let data = try await Imported(Data((["time,lat,lon"] + rows).joined(separator: "\n").utf8), blockCapacity: 2048)
        for edit in ["longitude = 3.00001 WHERE ambit_id = 2000", "longitude = 3.00001 WHERE ambit_id > 4100"] {
            try data.scratch.sql("UPDATE data SET \(edit)")
            let distance = try await data.store.timeline().days.reduce(0) { $0 + $1.distance }
            #expect(abs(distance - at(40.0001, 3).distance(to: at(40.42, 3))) < 5)
        }
    }

    private func run<Model: LayerModel>(
        _ type: Model.Type, size: Int, blockCapacity: Int, seed: Int, steps: Int = 40
    ) async throws {
        var dice = Dice(seed: seed)
        let scratch = try Scratch()
        func open() throws -> Store {
            try scratch.open(blockCapacity: blockCapacity) {
                ($0.compactionDelay, $0.renderedRangeSize, $0.cacheSize) = (
                    .infinity, 64, seed % 3 == 0 ? 20_000 : 1 << 26
                )
            }
        }
        var store = try open()
        var model = try await Model(size: size, in: store, of: scratch, &dice)
        var history: [String] = []
        func read() async throws {
            let faults = try await model.faults(in: store, of: scratch, &dice)
            try #require(faults.isEmpty, "\(faults) after \(history)")
            history.append("read")
        }
        for _ in 0..<steps {
            switch dice.int(0...11) {
            case 0...4:
                let sql = model.editBySQL(&dice)
                try scratch.sql(sql)
                history.append(String(sql.prefix(40)))
            case 5...8:
                let earlier = model
                try await store.edit(model.editThroughAmbit(&dice))
                history.append("edit")
                guard dice.chance(0.25) else { break }
                try await read()
                try await store.undo()
                model.undo(to: earlier)
                history.append("undo")
            case 9, 10:
                // Any change of the schema makes the next compaction save the index, here or in another process.
                try scratch.sql(dice.pick(["VACUUM", "CREATE TABLE other (a); DROP TABLE other"]))
                try (dice.chance(0.5) ? store : open()).compact()
                try #require(try scratch.sql("SELECT count(*) FROM ambit_log") == ["0"])
                history.append("save")
            default:
                store = try open()
                history.append("reopen")
            }
            if dice.chance(0.7) { try await read() }
        }
        try await read()
        #expect(try store.check().map(\.message) == [])
    }
}
