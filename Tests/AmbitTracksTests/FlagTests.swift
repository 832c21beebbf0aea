import Ambit
import Foundation
import Testing

@testable import TestSupport

@Suite struct FlagTests {
    private func frame(_ store: Store) async throws -> Frame<Ambit.Record> {
        var query = Query()
        query.flaggedLimit = 100
        return try await store.frame(query)
    }

    private func walk(_ count: Int = 40, seconds: Double = 10) -> [Fix] {
        (0..<count).map {
            Fix(
                at(45, 7).moved(east: Double($0) * 14, north: 0),
                time: date("2024-03-05T06:00:00Z") + Double($0) * seconds)
        }
    }

    @Test func eachKindOfDoubtIsFlaggedCountedAndLeftOutOfTheLine() async throws {
        var fixes = walk()
        fixes[0].coordinate = at(52, 13)
        (fixes[5].coordinate, fixes[8].accuracy) = (at(0, 0), 1400)
        (fixes[11].time, fixes[14].time) = (Date(timeIntervalSince1970: 12), date("2106-02-07T06:28:15Z"))
        for index in 20...22 { fixes[index].coordinate = at(45.01, 7) }
        let data = try await Imported(fixes: fixes, blockCapacity: 4)
        try data.scratch.sql("UPDATE data SET ambit_flag = 1 WHERE ambit_id = 31")
        let frame = try await frame(data.store)
        let reasons = Dictionary(uniqueKeysWithValues: frame.flaggedFixes.map { ($0.id.description, $0.reason) })
        #expect(
            reasons == [
                "1-1": .spike, "1-6": .zeroPosition, "1-9": .poorAccuracy, "1-12": .wrongTime, "1-15": .wrongTime,
                "1-21": .spike, "1-22": .spike, "1-23": .spike, "1-31": .marked,
            ])
        #expect(frame.fixCount == 40 && frame.flaggedCount == 9 && frame.lines.map(\.coordinates.count) == [31])
        #expect(try await data.store.frame(Query()).flaggedFixes == [])

        try data.scratch.sql("UPDATE data SET ambit_flag = 0 WHERE ambit_id IN (9, 31)")
        #expect(try await data.store.frame(Query()).flaggedCount == 7)
    }

    @Test func aLateFixChangesTheVerdictOnItsNeighboursInOtherBlocks() async throws {
        var fixes = walk(60)
        for index in 30..<60 { fixes[index].coordinate = fixes[index].coordinate.moved(east: 0, north: 2000) }
        let data = try await Imported(fixes: Array(fixes[...30]), blockCapacity: 4)
        try await data.store.append([walk(60)[31], walk(60)[32]].map { Fix($0.coordinate, time: $0.time) }, to: "data")
        #expect(try await frame(data.store).flaggedFixes.map(\.id.description) == ["1-31"])
        try data.scratch.sql("DELETE FROM data WHERE ambit_id > 31")
        #expect(try await frame(data.store).flaggedCount == 0)
        #expect(try data.store.check().isEmpty)
    }

    @Test func aFlightIsNoSpikeAndAnImpossibleJumpIsNeitherDrawnNorCounted() async throws {
        let times = ["06:00", "06:05", "10:00", "14:30", "14:35"].map { date("2024-03-05T\($0):00Z") }
        let dayTrip = zip(
            [at(51.47, -0.45), at(51.47, -0.45), at(41.8, 12.25), at(51.47, -0.45), at(51.47, -0.45)], times
        ).map { Fix($0, time: $1) }
        let flown = try await frame(Imported(fixes: dayTrip).store)
        #expect(flown.flaggedCount == 0 && flown.lines.filter { $0.kind == .gap }.map(\.coordinates.count) == [3])

        var fixes = walk()
        for index in 20..<40 { fixes[index].coordinate.latitude = 50 }
        let store = try await Imported(fixes: fixes).store
        #expect(try await frame(store).lines.map(\.coordinates.count) == [20, 20])
        #expect(try await store.timeline().distance < 600)
    }

    @Test func fixesThatShareATimeOrHaveMadeUpOnesStayOneLine() async throws {
        for seconds in [0.0, 1] {
            let route = (0..<9).map {
                Fix(at(45 + Double($0) / 10, 7), time: date("2024-03-05T06:00:00Z") + Double($0) * seconds)
            }
            #expect(try await frame(Imported(fixes: route).store).lines.map(\.coordinates.count) == [9])
        }
    }
}
