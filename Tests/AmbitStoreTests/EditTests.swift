import Ambit
import Foundation
import Testing

@testable import TestSupport

@Suite struct EditTests {
    private let here = Coordinate(latitude: 1, longitude: 1)
    private let there = Coordinate(latitude: 5, longitude: 5)

    private func shop() async throws -> (Imported, RecordID) {
        let data = try await Imported("id,name,lat,lon,price\n1,A,1,1,10")
        return (data, try #require(await data.rows().first).id)
    }

    @Test func aBadEditIsNamedAndItsTransactionLeavesNothing() async throws {
        let (data, id) = try await shop()
        let state =
            "SELECT name, sql FROM sqlite_schema; SELECT * FROM data; SELECT * FROM ambit_layers; SELECT * FROM ambit_log"
        let before = try data.scratch.sql(state)
        func attempt(_ bad: @escaping @Sendable (Editor) throws -> Void) async throws {
            try await data.store.edit { editor in
                try editor.addPlace(at: here, to: "new")
                try editor.addField("extra", type: .number, to: "data")
                try editor.update(id, fields: ["extra": .integer(1)])
                try bad(editor)
            }
        }
        let stale = try #require(RecordID("1-99"))
        await expectError(.invalidCoordinate, "longitude is 181") {
            try await attempt { try $0.move(id, to: Coordinate(latitude: 0, longitude: 181)) }
        }
        await expectError(.invalidCoordinate, "longitude is missing") {
            try await attempt { try $0.update(id, fields: ["lat": .integer(3)]) }
        }
        await expectError(.wrongType, #""price""#, #""cheap""#) {
            try await attempt { try $0.update(id, fields: ["price": .text("cheap")]) }
        }
        await expectError(.unknownField, #"Did you mean "price"?"#) {
            try await attempt { try $0.update(id, fields: ["prize": .null]) }
        }
        await expectError(.notFound, "1-99") { try await attempt { try $0.update(stale, fields: [:]) } }
        await expectError(.notFound, "1-99") { try await attempt { try $0.delete(stale) } }
        await expectError(.invalidRequest, "expected track") {
            try await attempt { try $0.append([Fix(here)], to: "data") }
        }
        #expect(try data.scratch.sql(state) == before && !data.store.canUndo)
        try await attempt { _ in }
        #expect(try await data.store.layers().count == 2)
    }

    @Test func aTransactionIsOneStepOfUndo() async throws {
        let (data, id) = try await shop()
        let (store, original) = (data.store, try await data.rows())
        try await store.edit {
            try $0.move(id, to: there)
            try $0.update(id, fields: ["name": .text("B")])
            try $0.addPlace(at: nil, fields: ["price": .number(0.5)], to: "data")
            try $0.delete(id)
        }
        let edited = try await data.rows()
        #expect(try await store.undo())
        #expect(try await data.rows() == original && store.canRedo && !store.canUndo)
        #expect(try data.scratch.sql("SELECT * FROM ambit_edits; SELECT * FROM ambit_deletions") == [])
        #expect(try await store.redo())
        #expect(try await data.rows() == edited)
        #expect(try await !store.redo())
        try await store.undo()
        try await store.edit { try $0.move(id, to: there) }
        #expect(!store.canRedo)
    }

    @Test func undoLeavesAnotherWritersChanges() async throws {
        let (data, id) = try await shop()
        try await data.store.edit {
            try $0.update(id, fields: ["name": .text("Mine"), "price": .integer(11)])
            try $0.move(id, to: there)
        }
        try data.scratch.sql("UPDATE data SET price = 99, latitude = 7")
        try await data.store.undo()
        #expect(try data.scratch.sql("SELECT name, price, latitude, longitude FROM data") == ["A|99|7.0|5.0"])
    }

    @Test func undoNeverDeletesARowThatAnotherWriterHasMadeItsOwn() async throws {
        let (data, _) = try await shop()
        try await data.store.edit { try $0.addPlace(at: here, fields: ["name": .text("Mine")], to: "data") }
        try data.scratch.sql("UPDATE data SET name = 'Theirs' WHERE name = 'Mine'")
        try await data.store.undo()
        #expect(try await data.rows().map(\.name) == ["A", "Theirs"])
    }

    @Test func aCopiedTableGetsItsKeyIndexBack() async throws {
        let (data, _) = try await shop()
        try data.scratch.sql(
            "CREATE TABLE copy AS SELECT * FROM data; DROP TABLE data; ALTER TABLE copy RENAME TO data")
        try data.store.compact()
        #expect(try data.scratch.sql("SELECT tbl_name FROM sqlite_schema WHERE name = 'ambit_1_keys'") == ["data"])
    }

    @Test func aDeletedRecordCanBeRestoredAfterReopeningUntilTheTrashIsEmptied() async throws {
        let (data, id) = try await shop()
        let original = try await data.rows()
        try await data.store.edit { try $0.delete(id) }
        let reopened = try data.scratch.open()
        try await reopened.edit { try $0.restore(id) }
        #expect(try await data.rows() == original)
        try await reopened.edit {
            try $0.delete(id)
            try $0.emptyTrash()
        }
        await expectError(.notFound, "trash") { try await reopened.edit { try $0.restore(id) } }
    }

    @Test func aDraftOfARecordWritesOnlyWhatItChanged() async throws {
        let (data, _) = try await shop()
        var draft = try await Draft(data.rows()[0])
        (draft.name, draft.coordinate) = ("B", there)
        try data.scratch.sql("UPDATE data SET price = 99")
        try await data.store.edit { [draft] in try $0.save(draft) }
        #expect(try data.scratch.sql("SELECT name, price, latitude FROM data") == ["B|99|5.0"])
    }

    @Test func aFixThatIsSentTwiceIsKeptOnce() async throws {
        let data = try await Imported("time,lat,lon\n2024-01-01T00:00:00Z,1,1")
        let (known, new) = (
            Fix(here, time: date("2024-01-01T00:00:00Z")), Fix(there, time: date("2024-01-01T00:01:00Z"), accuracy: 5)
        )
        try await data.store.append([known, new, new], to: "data")
        #expect(try await data.store.frame(Query()).lines.map(\.coordinates) == [[here, there]])
        #expect(!data.store.canUndo)
    }

    @Test func aBusyStoreSaysSoAndFramesDoNotWait() async throws {
        let (data, id) = try await shop()
        let store = try data.scratch.open { $0.busyTimeout = 0.2 }
        let other = try OutsideConnection(data.scratch.url)
        try other.run("BEGIN IMMEDIATE; DELETE FROM data")
        await expectError(.busy, "after 0.2 s") { try await store.edit { try $0.delete(id) } }
        #expect(try await store.frame(Query()).count == 1)
        try other.run("COMMIT")
        #expect(try await store.frame(Query()).count == 0)
    }

    @Test func upkeepSavesALongLogAndMendsARecreatedTable() async throws {
        let (data, _) = try await shop()
        try data.scratch.sql(
            "WITH RECURSIVE n(i) AS (SELECT 1 UNION SELECT i + 1 FROM n WHERE i < 2500) INSERT INTO data (latitude, longitude) SELECT i % 80, 3 FROM n"
        )
        try data.store.compact()
        #expect(try data.scratch.sql("SELECT count(*) FROM ambit_log") == ["0"] && data.store.check().isEmpty)
        try data.scratch.sql("DROP TABLE data; CREATE TABLE data (latitude, longitude); INSERT INTO data VALUES (1, 2)")
        try data.store.compact()
        #expect(try data.store.check().isEmpty)
        try await data.store.edit { try $0.addPlace(at: here, fields: ["name": .text("N")], to: "data") }
        #expect(try await data.rows().map(\.name) == [nil, "N"])
    }

    @Test func columnsThatDifferOnlyInUnicodeFormAreAnErrorAndNoTrap() async throws {
        let data = try await Imported("lat,lon\n1,1")
        try data.scratch.sql("ALTER TABLE data ADD `\u{E9}` TEXT; ALTER TABLE data ADD `e\u{301}` TEXT")
        let id = try await data.rows()[0].id
        await expectError(.storage, "Rename one") { try await data.store.edit { try $0.delete(id) } }
    }
}
