import Ambit
import Foundation
import Testing

@testable import TestSupport

@Suite struct StoreFileTests {
    @Test(arguments: [
        "", "PRAGMA journal_mode = WAL; CREATE TABLE t (a)",
        "PRAGMA application_id = 0x414D4254; PRAGMA user_version = 5",
    ])
    func otherFilesAreRefusedUntouched(sql: String) async throws {
        let scratch = try Scratch()
        if sql.isEmpty { _ = try scratch.file("test.ambit", "lat,lon\n1,1\n") } else { try scratch.sql(sql) }
        let before = try Data(contentsOf: scratch.url)
        await expectError(sql.contains("user_version") ? .newerFormat : .notAStore, "test.ambit") {
            _ = try scratch.open()
        }
        #expect(try Data(contentsOf: scratch.url) == before)
        #expect(try FileManager.default.contentsOfDirectory(atPath: scratch.folder.path) == ["test.ambit"])
    }

    @Test func aNewStoreIsMarkedAndPrivate() throws {
        let scratch = try Scratch()
        _ = try scratch.open()
        #expect(
            try scratch.sql("PRAGMA application_id; PRAGMA user_version; PRAGMA journal_mode") == [
                "1095582292", "4", "wal",
            ])
        #expect(try FileManager.default.attributesOfItem(atPath: scratch.url.path)[.posixPermissions] as? Int == 0o600)
    }

    @Test(arguments: [false, true]) func theSideFilesArePrivateToo(startsFromEmptyFile: Bool) async throws {
        let scratch = try Scratch()
        if startsFromEmptyFile { chmod(try scratch.file("test.ambit", "").path, 0o644) }
        let store = try scratch.open()
        try await store.append([Fix(at(1, 2))], to: "walk")
        for suffix in ["", "-wal", "-shm"] {
            let attributes = try FileManager.default.attributesOfItem(atPath: store.url.path + suffix)
            #expect(attributes[.posixPermissions] as? Int == 0o600, "\(suffix)")
        }
    }

    @Test(arguments: ["95, 0", "'north', 0", "1, NULL", "1, 181"]) func theTableRefusesABadPosition(values: String)
        async throws
    {
        let data = try await Imported("lat,lon\n1,1")
        #expect(throws: OutsideConnection.Failure.self) {
            try data.scratch.sql("INSERT INTO data (latitude, longitude) VALUES (\(values))")
        }
    }

    @Test func idsAreNeverReusedOrChanged() async throws {
        let data = try await Imported("lat,lon\n1,1\n2,2")
        try data.scratch.sql("DELETE FROM data; INSERT INTO data (latitude, longitude) VALUES (3, 3)")
        #expect(try await data.rows().map(\.id.description) == ["1-3"])
        #expect(throws: OutsideConnection.Failure.self) { try data.scratch.sql("UPDATE data SET ambit_id = 1") }
    }

    @Test(arguments: [
        "UPDATE ambit_block_columns SET data = zeroblob(length(data))", "UPDATE ambit_blocks SET header = x'00'",
        "DELETE FROM ambit_block_columns",
        "UPDATE ambit_indexes SET signature = 'version 0'", "DROP TRIGGER ambit_1_insert",
    ])
    func aDamagedIndexIsNoticedAndRebuilt(damage: String) async throws {
        let data = try await Imported("lat,lon\n" + (1...50).map { "\($0),\($0)" }.joined(separator: "\n"))
        try data.scratch.sql(damage + "; INSERT INTO data (latitude, longitude) VALUES (5, 6)")
        let store = try data.scratch.open()
        #expect(try store.check().map(\.isRepairable) == [true])
        #expect(
            try await store.frame(Query(viewport: Viewport(fitting: Bounds(west: 0, south: 0, east: 10, north: 10))))
                .count == 11)
        try store.repair()
        #expect(try store.check().isEmpty)
    }

    @Test func aRenamedTableIsReportedAndFollowed() async throws {
        let data = try await Imported("lat,lon\n1,1")
        try data.scratch.sql("ALTER TABLE data RENAME TO trees")
        #expect(try data.store.check().map(\.isRepairable) == [true])
        try data.store.repair()
        #expect(try await data.rows().map(\.layer) == ["trees"])
    }

    @Test func aDeletedFileIsNoticed() async throws {
        let data = try await Imported("lat,lon\n1,1")
        try FileManager.default.removeItem(at: data.scratch.url)
        await expectError(.storage, "deleted") { _ = try await data.rows() }
    }

    @Test func checkFindsAChangeThatWasNeverLogged() async throws {
        let data = try await Imported("lat,lon\n1,1\n2,2")
        try data.scratch.sql("UPDATE data SET latitude = 9; DELETE FROM ambit_log")
        #expect(try data.store.check().map(\.message) == ["The index cannot be used: it differs from the rows."])
    }

    @Test func aBadRowIsReportedAndBreaksNothing() async throws {
        let data = try await Imported("lat,lon,v\n1,1,5")
        try data.scratch.sql(
            "PRAGMA ignore_check_constraints = ON; INSERT INTO data (latitude, longitude, time, v) VALUES (99, x'00', 'soon', 'many')"
        )
        var query = Query()
        query.measure = "v"
        let frame = try await data.store.frame(query)
        #expect(frame.count == 2 && frame.summary?.sum == 5 && frame.markers.count == 1)
        #expect(try data.store.check().count { $0.message.contains("rowid 2") } == 3)
    }
}
