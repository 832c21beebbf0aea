import Ambit
import Foundation
import Testing

@testable import AmbitStore
@testable import TestSupport

@Suite struct DurabilityTests {
    private let rows = "lat,lon\n" + (1...50).map { "\($0),\($0)" }.joined(separator: "\n")

    @Test(arguments: [false, true]) func everyConnectionSyncsInFull(writes: Bool) async throws {
        let data = try await Imported(rows)
        let connection = try StoreFile.connect(path: data.store.url.path, writes: writes, busyTimeout: 10)
        #expect(try [connection.integer("PRAGMA synchronous"), connection.integer("PRAGMA fullfsync")] == [2, 1])
    }

    @Test func aWriteToAFileThatGoesMeanwhileIsNotAcknowledged() async throws {
        let data = try await Imported(rows)
        await expectError(.storage, "deleted") {
            try await data.store.edit { [url = data.store.url] editor in
                try editor.append([Fix(at(1, 2))], to: "walk")
                try FileManager.default.removeItem(at: url)
            }
        }
    }

    /// A store that is still being made, or that came from a dump, has no WAL yet.
    @Test func theSwitchToAWALWaitsForAnotherWriter() async throws {
        let scratch = try Scratch()
        _ = try scratch.open()
        let other = try OutsideConnection(scratch.url)
        try other.run("PRAGMA journal_mode = DELETE; BEGIN IMMEDIATE")
        let store = try scratch.open()
        async let added = store.edit { try $0.append([Fix(at(1, 2))], to: "walk") }
        try await Task.sleep(for: .milliseconds(300))
        try other.run("COMMIT")
        #expect(try await added == 1)
    }

    @Test func aBackupHasWhatIsCommittedAndWaitsForNoWriter() async throws {
        let (data, copy) = (try await Imported(rows), try Scratch())
        let other = try OutsideConnection(data.store.url)
        try other.run("DELETE FROM data WHERE latitude > 40; BEGIN IMMEDIATE; DELETE FROM data")
        try await data.store.backUp(to: copy.url)
        try other.run("ROLLBACK")
        #expect(try FileManager.default.contentsOfDirectory(atPath: copy.folder.path) == ["test.ambit"])
        #expect(try FileManager.default.attributesOfItem(atPath: copy.url.path)[.posixPermissions] as? Int == 0o600)
        let marks = "PRAGMA schema_version; PRAGMA journal_mode; PRAGMA page_size"
        #expect(try copy.sql(marks) == data.scratch.sql(marks))
        let store = try copy.open()
        #expect(try await store.layerCounts() == ["data places 40"] && store.check().isEmpty)
    }

    @Test func aStoreInMemoryCanBeBackedUp() async throws {
        let copy = try Scratch()
        try await Store.inMemory { try $0.append([Fix(at(1, 2))], to: "walk") }.backUp(to: copy.url)
        #expect(try await copy.open().layerCounts() == ["walk track 1"])
    }

    @Test(arguments: ["test.ambit", "test.ambit-wal"]) func aBackupReplacesNothing(name: String) async throws {
        let (data, copy) = (try await Imported(rows), try Scratch())
        let file = try copy.file(name, "precious")
        await expectError(.invalidRequest, name, "there already") { try await data.store.backUp(to: copy.url) }
        #expect(try String(contentsOf: file, encoding: .utf8) == "precious")
    }

    @Test func aCancelledBackupLeavesNothing() async throws {
        let (data, copy) = (try await Imported(rows), try Scratch())
        #expect(throws: CancellationError.self) { try data.store.backUpNow(to: copy.url) { true } }
        #expect(try FileManager.default.contentsOfDirectory(atPath: copy.folder.path) == [])
    }

    @Test(arguments: ["ambit_blocks", "ambit_block_columns", "ambit_indexes", "ambit_log", "ambit_roles"])
    func aDroppedTableOfAmbitsOwnIsReportedAndPutBack(table: String) async throws {
        let data = try await Imported(rows)
        try data.scratch.sql("DROP TABLE \(table)")
        let store = try data.scratch.open()
        #expect(try store.check().contains { $0.message.contains(table) && $0.isRepairable })
        try store.repair()
        try data.scratch.sql("INSERT INTO data (latitude, longitude) VALUES (5, 6)")
        #expect(try await store.layerCounts() == ["data places 51"] && store.check().isEmpty)
    }

    @Test(arguments: [
        "UPDATE ambit_layers SET kind = 'plaice'",
        "ALTER TABLE data RENAME TO old; CREATE VIEW data AS SELECT * FROM old",
    ])
    func aLayerThatCannotBeShownIsReported(damage: String) async throws {
        let data = try await Imported(rows)
        try data.scratch.sql(damage)
        #expect(try data.store.check().map { "\($0.layer ?? ""): \($0.message.prefix(12))" } == ["data: It is hidden"])
    }

    @Test func aBadValueDoesNotStopARepair() async throws {
        let data = try await Imported(rows)
        try data.scratch.sql(
            "PRAGMA ignore_check_constraints = ON; UPDATE data SET latitude = 99 WHERE ambit_id = 7; DELETE FROM ambit_indexes"
        )
        try data.store.repair()
        let problems = try data.store.check()
        #expect(problems.contains { $0.message.contains("rowid 7") } && !problems.contains(where: \.isRepairable))
    }
}
