import Ambit
import Foundation
import Testing

@testable import TestSupport

// To show that something delivers nothing, a test follows it with a change that must, and expects that one next.
@Suite(.timeLimit(.minutes(5))) struct LiveFramesTests {
    private let view = Viewport(bounds: Bounds(west: 0, south: 0, east: 3, north: 3), zoom: 8)

    private func shops() async throws -> Imported {
        try await Imported("id,name,lat,lon,price\n1,A,1,1,10\n2,B,2,2,20\n3,Far,50,50,15")
    }

    @Test(arguments: [
        ("INSERT INTO data (name, latitude, longitude) VALUES ('C', 1, 2)", "A B C"),
        ("UPDATE data SET latitude = 2, longitude = 1 WHERE id = 3", "A B Far"),
        ("REPLACE INTO data (ambit_id, name, latitude, longitude) VALUES (1, 'R', 1, 1)", "R B"),
        ("REPLACE INTO data (ambit_key, name, latitude, longitude) VALUES (1, 'K', 1, 1)", "B K"),
        (
            "CREATE UNIQUE INDEX names ON data (name COLLATE NOCASE); REPLACE INTO data (name, latitude, longitude) VALUES ('a', 60, 60)",
            "B"
        ),
        ("INSERT INTO data (ambit_id, name) VALUES (2, 'U') ON CONFLICT DO UPDATE SET name = excluded.name", "A U"),
        ("DELETE FROM data", ""),
        ("ALTER TABLE data ADD COLUMN rating; UPDATE data SET rating = 5, name = 'S' WHERE id = 1", "S B"),
        ("DROP TABLE data; CREATE TABLE data (name, longitude, latitude); INSERT INTO data VALUES ('N', 1, 2)", "N"),
    ])
    func outsideWritersReachTheViewAndSurviveARestart(sql: String, names: String) async throws {
        let data = try await shops()
        var values = data.store.frames(Query(viewport: view)).values {
            $0.rows.compactMap(\.name).joined(separator: " ")
        }.makeAsyncIterator()
        #expect(await values.next() == .success("A B"))
        try data.scratch.sql("BEGIN; \(sql); COMMIT")
        #expect(await values.next() == .success(names))
        try data.scratch.sql("INSERT INTO data (name, latitude, longitude) VALUES ('Z', 3, 3)")
        let all = names.isEmpty ? "Z" : names + " Z"
        #expect(await values.next() == .success(all))
        #expect(
            try await data.scratch.open().frame(Query(viewport: view)).rows.compactMap(\.name).joined(separator: " ")
                == all)
    }

    @Test(arguments: [false, true]) func aTableThatComesBackWithItsTriggersIsReadAnew(asCopy: Bool) async throws {
        let data = try await shops()
        #expect(try await data.store.frame(Query(viewport: view)).count == 2)
        let schema = try data.scratch.sql(
            "SELECT sql || ';' FROM sqlite_schema WHERE tbl_name = 'data' ORDER BY type != 'table'")
        let copy =
            schema[0].replacing("`data`", with: "copy")
            + "INSERT INTO copy SELECT * FROM data; UPDATE copy SET latitude = 60 WHERE id = 1;"
        let steps =
            asCopy
            ? [copy, "DROP TABLE data; ALTER TABLE copy RENAME TO data;"] + schema.dropFirst()
            : ["DROP TABLE data;"] + schema + ["INSERT INTO data (latitude, longitude) VALUES (1, 1);"]
        try data.scratch.sql("BEGIN; \(steps.joined()) COMMIT")
        for store in [data.store, try data.scratch.open()] {
            #expect(try await store.frame(Query(viewport: view)).count == 1)
        }
        try data.store.compact()
        #expect(try data.store.check().isEmpty)
    }

    @Test func replaceOnAUsersOwnUniqueIndexIsLogged() async throws {
        let data = try await shops()
        try data.scratch.sql("CREATE UNIQUE INDEX names ON data (name)")
        try data.store.compact()
        try data.scratch.sql(
            "REPLACE INTO data (name) VALUES ('A'); UPDATE OR REPLACE data SET name = 'B' WHERE id = 3")
        #expect(try await data.store.frame(Query()).count == 2 && data.store.check().isEmpty)
    }

    @Test func anAddedColumnCanBeMeasured() async throws {
        let data = try await shops()
        var query = Query()
        query.measure = "rating"
        var sums = data.store.frames(query).values(of: \.summary?.sum).makeAsyncIterator()
        await expectError(.unknownField) { _ = try await sums.next()?.get() }
        try data.scratch.sql("ALTER TABLE data ADD COLUMN rating REAL DEFAULT 2")
        #expect(await sums.next() == .success(6))
        try data.scratch.sql("UPDATE data SET rating = 5 WHERE id = 1")
        #expect(await sums.next() == .success(9))
    }

    @Test func anEditOffScreenDeliversNothing() async throws {
        let data = try await shops()
        var query = Query(viewport: view)
        query.measure = "price"
        let frames = data.store.frames(query)
        let (counts, deliver) = AsyncStream.makeStream(of: Int.self)
        let consumer = Task { for await frame in frames { deliver.yield(try frame.get().count) } }
        defer { consumer.cancel() }
        var delivered = counts.makeAsyncIterator()
        #expect(await delivered.next() == 2)
        let far = try await data.rows()[2].id
        for step in 0..<20 {
            try await data.store.edit {
                try $0.update(far, fields: ["name": .text("Far \(step)"), "price": .integer(Int64(step * 50))])
            }
            _ = try await data.store.frame(query)
        }
        try await data.store.edit { try $0.move(far, to: Coordinate(latitude: 3, longitude: 3)) }
        #expect(await delivered.next() == 3)
    }

    @Test func aSlowConsumerGetsTheLatestFrameOfTheLatestQuery() async throws {
        let data = try await shops()
        let frames = data.store.frames(Query())
        var iterator = frames.makeAsyncIterator()
        #expect(try await iterator.next()?.get().count == 3)
        for price in 1...30 {
            try await data.store.edit {
                try $0.addPlace(at: nil, fields: ["price": .integer(Int64(100 + price))], to: "data")
            }
            frames.query.filter = try Filter(parsing: "price > \(90 + price)")
        }
        #expect(try await iterator.next()?.get().count == 10)
    }

    @Test func aFailedFrameDoesNotEndTheStream() async throws {
        let data = try await shops()
        let frames = data.store.frames(Query(where: try Filter(parsing: "prize > 1")))
        var iterator = frames.makeAsyncIterator()
        await expectError(.unknownField) { _ = try await iterator.next()?.get() }
        frames.query.filter = nil
        #expect(try await iterator.next()?.get().count == 3)
    }

    @MainActor @Test func theModelNeverShowsAnOldQuerysAnswerAndKeepsItsValueOnFailure() async throws {
        let data = try await shops()
        let model = LiveQuery(Query(), in: data.store)
        for round in 0..<300 {
            let minimum = [0, 12, 17][round % 3]
            model.query.filter = try Filter(parsing: "price > \(minimum)")
            for _ in 0..<round % 7 { await Task.yield() }
            while round % 10 == 0, model.isLoading { await Task.yield() }
            #expect(model.isLoading || model.count == 3 - round % 3)
        }
        while model.isLoading { await Task.yield() }
        model.query.measure = "name"
        while model.isLoading { await Task.yield() }
        #expect(model.error?.kind == .wrongType && model.frame?.count == 1)
    }

    @Test func cancellingFreesEverything() async throws {
        weak var store: Store?
        weak var model: LiveQuery<Ambit.Record>?
        do {
            let opened = try Scratch().open()
            var live: LiveQuery<Ambit.Record>? = await LiveQuery(Query(), in: opened)
            (store, model) = (opened, live)
            let consumer = Task { for await _ in opened.frames(Query()) {} }
            #expect(await eventually { opened.listenerCount == 2 })
            live = nil
            #expect(await eventually { opened.listenerCount == 1 })
            consumer.cancel()
            await consumer.value
            #expect(opened.listenerCount == 0)
        }
        #expect(await eventually { store == nil && model == nil })
    }
}
