import Ambit
import Foundation
import Testing

@testable import TestSupport

/// Bulk writes by another program, large enough to be read on two connections, with SQL as the judge.
@Suite(.timeLimit(.minutes(10))) struct OutsideWriteTests {
    private let scratch: Scratch

    init() throws { scratch = try Scratch() }

    @Test(arguments: 1...3) func framesFollowEveryKindOfWrite(seed: Int) async throws {
        var dice = Dice(seed: seed)
        let store = try scratch.open(blockCapacity: 64)
        try await scratch.load((0..<2400).map { ModelPlace(name: "p\($0)", &dice) }, as: "places", into: store)
        try scratch.sql("CREATE UNIQUE INDEX names ON places (name)")
        try store.repair()
        let columns = ModelPlace.columns
        for (step, kind) in (Array(0...10) + Array(0...10)).shuffled(using: &dice).enumerated() {
            let (some, place) = ("ambit_id % \(dice.pick([1, 3, 40, 700])) = 0", ModelPlace(name: "n\(step)", &dice))
            let few = "ambit_id % 9 = \(dice.int(0...8))"
            let order = dice.pick(["ambit_id", "price, name"])
            let rest = "latitude * 0.9, longitude * -0.9, time + 1, price + 1, stock, 'Oak' FROM places"
            let sql = [
                "UPDATE places SET price = price - 2, latitude = latitude * 0.9, kind = 'Pine' WHERE \(some)",
                "UPDATE places SET longitude = longitude / 2 WHERE \(some); UPDATE places SET price = 3 WHERE \(few)",
                "REPLACE INTO places (ambit_id, \(columns)) SELECT ambit_id, name, \(rest) WHERE \(some) ORDER BY \(order)",
                // The rows that have the same names go, and no delete trigger fires for them.
                "UPDATE places SET price = 4 WHERE \(few); REPLACE INTO places (\(columns)) SELECT name, \(rest) WHERE \(some)",
                """
                INSERT INTO places (\(columns)) SELECT name, \(rest) WHERE \(some) ORDER BY \(order)
                ON CONFLICT (name) DO UPDATE SET price = excluded.price, latitude = excluded.latitude
                """,
                "INSERT INTO places (\(columns)) SELECT name || '+\(step)', \(rest) WHERE \(few)",
                "INSERT INTO places (ambit_id, \(columns)) VALUES (\(-7 - step * 100), \(place.sql))",
                "UPDATE places SET price = 5 WHERE \(few); DELETE FROM places WHERE \(few) AND \(some)",
                "UPDATE OR IGNORE places SET name = 'taken', price = 6 WHERE \(few)",
                "ALTER TABLE places ADD COLUMN extra_\(step) INTEGER DEFAULT 7",
                "UPDATE places SET (latitude, longitude) = (NULL, NULL), time = '2023-11-15' WHERE \(few) AND \(some)",
            ][kind]
            try scratch.sql(sql)
            if dice.chance(0.2) { continue }
            try await expectAgreement(dice.chance(0.15) ? scratch.open(blockCapacity: 64) : store, &dice, after: sql)
            if dice.chance(0.2) { try? store.compact() }  // It throws if background compaction has the lock.
        }
        try? store.compact()
        #expect(try store.check().isEmpty)
        try scratch.sql("DELETE FROM places")
        try await expectAgreement(store, &dice, after: "DELETE")
    }

    @Test func theLogCarriesCopiesThatNoOtherTriggerCanOutdate() async throws {
        var dice = Dice(seed: 1)
        let store = try scratch.open { $0.compactionDelay = .infinity }
        try await scratch.load((0..<100).map { ModelPlace(name: "p\($0)", &dice) }, as: "places", into: store)
        let copies = "SELECT count(*) FROM ambit_log WHERE copy_mark > 0"
        try scratch.sql("UPDATE places SET price = 1; INSERT INTO places (name) VALUES ('new')")
        #expect(try scratch.sql(copies) == ["101"])

        // An edit renews the triggers after a change of columns.
        try scratch.sql("ALTER TABLE places ADD COLUMN note TEXT")
        _ = try await store.edit { try $0.addPlace(at: nil, fields: ["name": .text("edited")], to: "places") }
        #expect(try scratch.sql(copies) == ["102"])

        try scratch.sql(
            """
            CREATE TRIGGER tax AFTER UPDATE OF stock ON places BEGIN
                UPDATE places SET price = price + 1 WHERE ambit_id IN (new.ambit_id, new.ambit_id + new.ambit_id % 2);
            END;
            UPDATE places SET stock = 2
            """)
        try await expectAgreement(store, &dice, after: "a trigger")
    }

    @Test func anAddedColumnCanBeAskedForAndCanStandForTheTime() async throws {
        let data = try await Imported("lat,lon\n1,1")
        try data.scratch.sql(
            "DROP TABLE data; CREATE TABLE data (n INTEGER PRIMARY KEY, latitude, longitude); INSERT INTO data VALUES (1, 2, 2)"
        )
        try data.store.repair()
        #expect(try await data.rows().count == 1)
        try data.scratch.sql("ALTER TABLE data ADD COLUMN size INTEGER DEFAULT 7")
        #expect(try await data.rows(where: "size = 7").count == 1)
        try data.scratch.sql("ALTER TABLE data ADD COLUMN time NUMERIC DEFAULT 1700000000")
        #expect(try await data.rows(where: "time IS NOT NULL").count == 1)
    }

    private func expectAgreement(_ store: Store, _ dice: inout Dice, after write: String) async throws {
        // SQLite's own spelling of a number can lose its last bit.
        let exact = ["latitude", "longitude", "price"].map { "iif(\($0) ISNULL, NULL, printf('%!.20e', \($0)))" }
        let sql = """
            SELECT name, \(exact[0]), \(exact[1]), iif(typeof(time) = 'text', unixepoch(time), time),
                \(exact[2]), stock, kind FROM places ORDER BY ambit_id
            """
        var place = ModelPlace(name: "", &dice)
        let places = try scratch.sql(sql).map { line in
            let cells = line.components(separatedBy: "|")
            place.coordinate = Double(cells[1]).map { Coordinate(latitude: $0, longitude: Double(cells[2]) ?? .nan) }
            (place.name, place.time, place.price) = (cells[0], Int(cells[3]), Double(cells[4]))
            (place.stock, place.kind) = (Double(cells[5]), cells[6].isEmpty ? nil : cells[6])
            return place
        }
        for _ in 0..<2 {
            let model = try ModelQuery(&dice, over: places)
            let faults = model.faults(in: try await store.frame(model.query), places: places)
            #expect(faults.isEmpty, "\(faults) after \(write)")
        }
        var everything = Query()
        everything.measure = "price"
        let sum = try await store.frame(everything).summary?.sum ?? 0
        #expect(abs(sum - places.compactMap(\.price).reduce(0, +)) < 1e-6, "\(write)")
        // A patch reuses a block's bounds where it can, and they must stay exact.
        let (norths, easts) = (places.compactMap(\.coordinate?.latitude), places.compactMap(\.coordinate?.longitude))
        let bounds = try await store.layers()[0].bounds
        #expect(
            [bounds?.south, bounds?.north, bounds?.west, bounds?.east]
                == [norths.min(), norths.max(), easts.min(), easts.max()], "\(write)")
    }
}
