import Ambit
import AmbitSupport
import Foundation
import Testing

@testable import TestSupport

@Suite struct ReimportTests {
    @Test func repeatedRowsAreKeptOnceOver() async throws {
        let data = try await Imported("lat,lon,v\n1,1,2\n1,1,2\n3,3,4")
        #expect(data.report.places == 3)
        let report = try await data.add("v,lon,lat\n4.0,3,3\n2,1,1\n2,1,1\n2,1,1")
        #expect((report.places, report.unchanged) == (1, 3))
    }

    @Test func anIDMakesAChangedRowAnUpdate() async throws {
        let data = try await Imported("id,lat,lon,v\n1,1,1,10\n2,2,2,20")
        let ids = try await data.rows().map(\.id)
        let report = try await data.add("id,lat,lon,v\n2.0,5,5,21\n1.0,1,1,10\n3,3,3,30")
        #expect((report.places, report.updated, report.unchanged) == (1, 1, 1))
        #expect(try await data.rows().prefix(2).map(\.id) == ids)
        #expect(try await data.frame(4, 4, 6, 6, zoom: 8).rows.map { $0.fields["v"] } == [.integer(21)])
        #expect(try data.store.check().isEmpty)
    }

    @Test func anIDThatRepeatsIsNoKeyUnlessAskedFor() async throws {
        let text = "id,lat,lon\n1,1,1\n1,2,2"
        #expect(try await Imported(text).report.parts[0].keyFields == [])
        let data = try await Imported(text) { $0.keyFields = ["id"] }
        #expect(data.report.places == 2 && data.report.warnings.count == 1)
        #expect(try await data.add(text).unchanged == 2)
        await expectError(.unknownField, #"Did you mean "id"?"#) { try await data.add(text) { $0.keyFields = ["idd"] } }
    }

    @Test func localEditsAndDeletionsSurviveAnImport() async throws {
        let data = try await Imported("id,name,lat,lon,v\n17,A,1,1,10\n2,B,2,2,20")
        try data.scratch.sql("UPDATE data SET name = 'Mine', latitude = 7 WHERE id = 17; DELETE FROM data WHERE id = 2")
        let report = try await data.add("id,name,lat,lon,v\n17,Theirs,3,3,11\n2,B,2,2,20")
        #expect((report.places, report.updated, report.skipped) == (0, 1, 1))
        #expect(try data.scratch.sql("SELECT name, latitude, longitude, v FROM data") == ["Mine|7.0|1.0|11"])
        #expect(try data.scratch.sql("SELECT imported FROM ambit_edits WHERE column_name = 'name'") == ["Theirs"])
    }

    @Test func aFieldTurnsToTextRatherThanLoseAValue() async throws {
        let data = try await Imported("lat,lon,zip,later\n1,1,10001,")
        let report = try await data.add("lat,lon,zip,later\n1,1,10001,\n2,2,00501,5")
        #expect((report.places, report.unchanged) == (1, 1))
        #expect(try await data.values("zip") == [.text("10001"), .text("00501")])
        #expect(try await data.rows(where: "later > 4").count == 1)
    }

    @Test(arguments: ["1,5", "TRUE", "19/03/2024"]) func aFieldThatTurnsToTextChangesNoKey(value: String) async throws {
        let data = try await Imported("lat;lon;time;p\n1;1;2024-01-01;\(value)")
        let report = try await data.add("lat;lon;time;p\n1;1;2024-01-01;\(value)\n2;2;;unknown")
        #expect((report.places, report.unchanged) == (1, 1))
        #expect(report.warnings.contains { $0.contains("now text") })
    }

    @Test func aFileThatSaysNothingOfAFieldOrOfPositionsLeavesThemAlone() async throws {
        let data = try await Imported("id,lat,lon,price\n1,1,1,5")
        try await data.add("id,lat,lon,price\n2,2,2,NA")
        let report = try await data.add("id,stock\n1,7", as: "stock.csv") {
            ($0.layer, $0.tableKind) = ("data", .table)
        }
        #expect(report.warnings.contains { $0.contains("from another file") })
        #expect(try await data.rows(where: "price > 1 AND stock = 7").map(\.coordinate?.latitude) == [1])
    }

    @Test func filesOfOneNameGetALayerEach() async throws {
        let (one, other) = try (Scratch(), Scratch())
        let files = try [one.file("stops.csv", "id,lat,lon\n1,1,1"), other.file("stops.csv", "id,lat,lon\n1,2,2")]
        #expect(try await one.open().importSources(files).parts.map(\.layer) == ["stops", "stops_2"])
    }

    @Test func otherOptionsNeverAddAFileAgain() async throws {
        let text = "id,lat,lon,v\n1,1,1,a"
        let data = try await Imported(text) { $0.tableKind = .track }
        #expect(try await data.add(text).unchanged == 1)
        await expectError(.badSource, "another key") { try await data.add(text) { $0.keyFields = ["v"] } }
    }

    @Test func aReplacedRecordStaysAway() async throws {
        let data = try await Imported("lat,lon\n1,1")
        try data.scratch.sql("REPLACE INTO data (ambit_id, latitude, longitude) VALUES (1, 5, 5)")
        #expect(try await data.add("lat,lon\n1,1").skipped == 1)
    }

    @Test func anIndexInTheWayOfANewTypeIsNamed() async throws {
        let data = try await Imported("lat,lon,v\n1,1,2")
        try data.scratch.sql("CREATE INDEX mine ON data (v)")
        await expectError(.badSource, #""mine" uses it"#) { try await data.add("lat,lon,v\n1,1,abc") }
    }

    @Test func severalFilesLandTogetherOrNotAtAll() async throws {
        let data = try await Imported("lat,lon\n1,1")
        let (good, bad) = try (
            data.scratch.file("good.csv", "lat,lon\n2,2"), data.scratch.file("bad.csv", "lat,lon\n\"3")
        )
        await expectError(.badSource, "bad.csv") { try await data.store.importSources([good, bad]) }
        #expect(try await data.store.layers().map(\.name) == ["data"])
    }

    @Test(arguments: ["Checking", "Importing", "Indexing"]) func cancellingLeavesTheStoreAsItWas(activity: String)
        async throws
    {
        let data = try await Imported("lat,lon\n1,1")
        let state = "SELECT name, sql FROM sqlite_schema; SELECT * FROM data; SELECT * FROM ambit_indexes"
        let before = try data.scratch.sql(state)
        let file = try data.scratch.file(
            "data.csv", "lat,lon,extra\n" + (0..<1500).map { "2,2,\($0)" }.joined(separator: "\n"))
        let (arrivals, arrived) = AsyncStream.makeStream(of: Void.self)
        let (cancelled, resumed) = (Locked(false), DispatchSemaphore(value: 0))
        let task = Task {
            try await data.store.importSources([file]) { progress in
                guard progress.activity == activity, !cancelled.value else { return }
                arrived.yield()
                resumed.wait()
            }
        }
        for await _ in arrivals { break }
        task.cancel()
        cancelled.withLock { $0 = true }
        resumed.signal()
        await #expect(throws: CancellationError.self) { try await task.value }
        #expect(try data.scratch.sql(state) == before)
    }
}
