import Ambit
import Foundation
import Testing

@testable import TestSupport

/// `make test` also runs this under Thread Sanitizer.
@Suite(.timeLimit(.minutes(10))) struct ConcurrencyTests {
    /// Every write moves money between two places, so a frame of any one committed state has the same total.
    @Test func readersSeeOnlyWholeTransactions() async throws {
        var dice = Dice(seed: 1)
        let scratch = try Scratch()
        // A tiny cache keeps evicting while the threads scan.
        let store = try scratch.open(blockCapacity: 8) { ($0.cacheSize, $0.busyTimeout) = (30_000, 300) }
        let rows = (0..<600).map { "\($0),\(dice.double(-60...60)),\(dice.double(-170...170)),100" }
        try await store.importSources([
            scratch.file("bank.csv", (["id,lat,lon,balance"] + rows).joined(separator: "\n"))
        ])
        let ids = try await store.page(Query()).rows.map(\.id)
        var measured = Query(where: try Filter(parsing: "balance > -1000"))
        (measured.measure, measured.category, measured.sort) = ("balance", "balance", Sort("balance"))
        let query = measured

        @Sendable func transfer(through store: Store, seed: Int) async throws {
            var dice = Dice(seed: seed)
            for _ in 0..<15 {
                let moves: [(RecordID, Double)] = [(dice.pick(ids), -1), (dice.pick(ids), 1)]
                let spot = dice.coordinate()
                try await store.edit { editor in
                    for (id, amount) in moves {
                        try editor.update(
                            id,
                            fields: [
                                "balance": .number((editor.record(id)?.fields["balance"]?.double ?? .nan) + amount)
                            ])
                    }
                    try editor.move(moves[0].0, to: spot)
                }
            }
        }
        let model = await LiveQuery(query, in: store)
        try await withThrowingTaskGroup(of: Void.self) { group in
            for reader in 0..<3 {
                group.addTask {
                    let frames = store.frames(query)
                    for await frame in frames {
                        let frame = try frame.get()
                        #expect(
                            frame.summary?.sum == 60_000 && frame.markers.reduce(0) { $0 + $1.count } == frame.count)
                        if frame.count == 601 { return }
                        if reader == 0 { frames.query.sort?.isDescending.toggle() }
                    }
                }
            }
            try await withThrowingTaskGroup(of: Void.self) { writers in
                writers.addTask { try await transfer(through: store, seed: 2) }
                writers.addTask { try await transfer(through: store, seed: 3) }
                writers.addTask {
                    try await transfer(through: scratch.open(blockCapacity: 8) { $0.busyTimeout = 300 }, seed: 4)
                }
                writers.addTask {
                    try await store.importSources([scratch.file("walk.csv", "time,lat,lon\n2024-01-01,1,1")])
                }
                writers.addTask { for limit in 1...20 { await MainActor.run { model.query.limit = limit } } }
                try await writers.waitForAll()
            }
            try await store.edit {
                try $0.addPlace(at: Coordinate(latitude: 0, longitude: 0), fields: ["balance": .integer(0)], to: "bank")
            }
            try await group.waitForAll()
        }
        while await model.count != 601 { await Task.yield() }
        #expect(try store.check().isEmpty)
    }

    /// The log is long enough to be read on both connections, while commits keep falling between their starts.
    @Test func bothReadConnectionsSeeOneState() async throws {
        var dice = Dice(seed: 1)
        let scratch = try Scratch()
        let store = try scratch.open(blockCapacity: 32) { $0.cacheSize = 30_000 }
        let rows = (0..<2100).map { "\($0),\(dice.double(-60...60)),\(dice.double(-170...170)),0,n\($0)" }
        try await store.importSources([
            scratch.file("bank.csv", (["id,lat,lon,balance,name"] + rows).joined(separator: "\n"))
        ])
        let writer = Task.detached {
            let outside = try OutsideConnection(scratch.url)
            for round in 1...300 {
                let some = round % 50 == 0 ? "true" : "id IN (0, 2099)"
                try outside.run(
                    """
                    UPDATE bank SET balance = balance + iif(id < 1050, 1, -1), name = 'n' || \(round) WHERE \(some)
                    """)
                try await Task.sleep(for: .milliseconds(1))
            }
            try outside.run("DELETE FROM bank WHERE id IN (0, 2099)")
        }
        var query = Query()
        (query.measure, query.sort) = ("balance", Sort("name"))
        while case let frame = try await store.frame(query), frame.count == 2100 { #expect(frame.summary?.sum == 0) }
        try await writer.value
    }

    @Test func framesAreAnsweredInTheMiddleOfAnImport() async throws {
        let data = try await Imported("lat,lon\n1,1")
        let file = try data.scratch.file(
            "data.csv", "lat,lon,n\n" + (0..<1500).map { "2,2,\($0)" }.joined(separator: "\n"))
        let report = try await data.store.importSources([file]) { progress in
            // The import holds the write lock, and cannot go on until this returns.
            if progress.activity == "Indexing" { #expect((try? data.store.readFrame(Query()).count) == 1) }
        }
        #expect(try await data.store.frame(Query()).count == 1 + report.places)
    }
}
