import Ambit
import Foundation
import Testing

@testable import TestSupport

@Suite struct RestoreTests {
    @Test func whatARefreshChangesComesBackAfterARelaunch() async throws {
        let data = try await Imported("id,name,size,lat,lon\n10,Mill,1,10,20\n25,Ford,,11,21\n31,Inn,3,,")
        let state = "SELECT * FROM data"
        let before = try data.scratch.sql(state)
        _ = try data.scratch.file("data.csv", "id,name,size,lat,lon\n25,Ford,2,12,21\n40,Quay,4,1,1")
        let report = try await data.store.refreshSources()
        let after = try data.scratch.sql(state)

        let store = try data.scratch.open()
        let restored = try await store.restore()
        #expect((restored.id, restored.removed, restored.updated) == (report.revision, 2, 1))
        #expect(try data.scratch.sql(state) == before && store.check().isEmpty)
        await expectError(.notFound, "nothing to restore") { try await store.restore() }

        let displaced = try await store.revisions()
        #expect(displaced.map(\.isRestore) == [true])
        try await store.restore(revision: displaced[0].id)
        #expect(try data.scratch.sql(state) == after && store.check().isEmpty)
        try await store.edit { try $0.emptyTrash() }
        #expect(try await store.revisions() == [])
    }

    @Test func restoringLeavesLaterEditsAndAddsNothingTwice() async throws {
        let data = try await Imported("id,name,size,lat,lon\n10,Mill,1,10,20\n25,Ford,1,11,21")
        _ = try data.scratch.file("data.csv", "id,name,size,lat,lon\n10,Old mill,2,10,20")
        try await data.store.refreshSources()
        try data.scratch.sql("UPDATE data SET name = 'Mine'")
        try await data.add("id,name,size,lat,lon\n25,Ford,1,11,21")
        try await data.store.restore()
        #expect(try data.scratch.sql("SELECT name, size FROM data") == ["Mine|1", "Ford|1"])
    }

    @Test(arguments: [("", false), ("", true), ("id,", false), ("id,", true)])
    func aLogThatStartsAgainKeepsItsHistory(id: String, refreshes: Bool) async throws {
        func log(day: Int) -> String {
            "\(id)time,lat,lon\n"
                + [1, 2].map { "\(id.isEmpty ? "" : "\($0),")2022-03-0\(day)T08:0\($0):00Z,60.0\($0),25\n" }.joined()
        }
        let data = try await Imported(log(day: 2))
        for day in [3, 1] {
            if refreshes {
                _ = try data.scratch.file("data.csv", log(day: day))
            } else {
                try await data.add(log(day: day))
            }
            if refreshes { for _ in 0..<2 { try await data.store.refreshSources() } }
        }
        try await data.store.refreshSources()
        #expect(try data.scratch.sql("SELECT count(*), count(DISTINCT time) FROM data") == ["6|6"])
    }

    @Test func aFixThatItsFileHasTakenBackIsRemoved() async throws {
        func log(_ minutes: [Int]) -> String {
            "time,lat,lon\n" + minutes.map { "2022-03-01T08:0\($0):00Z,60,25\n" }.joined()
        }
        let data = try await Imported(log([1, 2, 3, 4]))
        _ = try data.scratch.file("data.csv", log([2, 4, 5]))
        #expect(try await data.store.refreshSources().removed == 1)
        #expect(try data.scratch.sql("SELECT time / 60 % 60 FROM data") == ["1", "2", "4", "5"])
    }

    @Test func aSkippedFixIsKeptOnceWithItsReason() async throws {
        let text = "time,lat,lon,speed\n2022-03-01T08:00:00Z,60,25,1\n2022-03-01T08:01:00Z,160,125,7"
        let data = try await Imported(text) { $0.tableKind = .track }
        try await data.store.refreshSources()
        let skipped = try await data.scratch.open().skippedRecords()
        #expect(skipped.map(\.place) == ["line 3"] && skipped[0].reason == "latitude 160 is outside -90...90")
        for part in [#""160, 125""#, #""speed":"7""#, "08:01:00Z"] { #expect(skipped[0].content.contains(part)) }
    }
}
