import Ambit
import Foundation
import Testing

@testable import AmbitStore
@testable import TestSupport

/// What the stores of every earlier format must do in the latest one.
@Suite struct UpgradeTests {
    private func saved(format: Int) throws -> Scratch {
        let scratch = try Scratch()
        let folder = URL(filePath: #filePath).deletingLastPathComponent()
        try FileManager.default.copyItem(at: folder.appending(path: "Formats/format-\(format).ambit"), to: scratch.url)
        return scratch
    }

    @Test(arguments: [1, 2]) func everyRowIsKeptAndAttachmentsCanBeAdded(format: Int) async throws {
        let scratch = try saved(format: format)
        let tables =
            try scratch.sql("SELECT name FROM ambit_layers") + ["ambit_trash", "ambit_edits", "ambit_deletions"]
        let everything = tables.map { "SELECT * FROM \($0);" }.joined()
        let before = try scratch.sql(everything)
        let store = try Store(at: scratch.url)
        #expect(try scratch.sql(everything) == before && scratch.sql("PRAGMA user_version") == ["4"])
        let oak = try await store.rows(in: "trees")[0].id
        let id = try await store.edit { try $0.attach(Data([1]), named: "bark", to: oak).id }
        #expect(try await store.data(ofAttachment: id) == Data([1]) && store.check().allSatisfy(\.isRepairable))
    }

    @Test(arguments: [1, 2, 3]) func aStoreThatCannotBeWrittenIsReadAsIfItHadTheLatestTables(format: Int) throws {
        let connection = try Connection(path: saved(format: format).url.path, immutable: true)
        try Migrations.emulateLatestFormat(on: connection, from: Int64(format))
        let new = try Scratch()
        _ = try new.open()
        for table in try new.sql("SELECT name FROM sqlite_schema WHERE type = 'table' AND name GLOB 'ambit_*'") {
            let columns = try new.sql("SELECT name FROM pragma_table_info('\(table)')").joined(separator: ", ")
            #expect(throws: Never.self) { try connection.execute("SELECT \(columns) FROM \(table)") }
        }
    }
}
