import Ambit
import Foundation
import Testing

@testable import TestSupport

/// Formats/format-2.ambit never changes. It is format-1.ambit, upgraded and then used in the ways that format 2 adds.
///
/// Its layer `mills` had Mill, Ford, Inn and Weir, numbered 1 to 4. Mill was deleted and Inn erased, and a refresh then
/// removed Weir and added Quay.
@Suite struct Format2Tests {
    private let scratch: Scratch

    init() throws {
        scratch = try Scratch()
        let saved = URL(filePath: #filePath).deletingLastPathComponent().appending(path: "Formats/format-2.ambit")
        try FileManager.default.copyItem(at: saved, to: scratch.url)
    }

    @Test func itUsesEveryTableOfTheFormat() throws {
        let tables = try scratch.sql("SELECT name FROM sqlite_schema WHERE type = 'table' AND name GLOB 'ambit_*'")
        #expect(try tables.count == 23 && scratch.sql("PRAGMA user_version") == ["2"])
        // These two are part of the index, which is no part of the format.
        #expect(
            try tables.filter { try scratch.sql("SELECT 1 FROM \($0)").isEmpty } == ["ambit_chapters", "ambit_sheets"])
    }

    @Test func whatWasRemovedOrSkippedIsKept() async throws {
        let store = try Store(at: scratch.url)
        #expect(try await store.skippedRecords().map(\.reason) == ["latitude 160 is outside -90...90"])
        try await store.restore()
        #expect(try await store.rows(in: "mills").map(\.name) == ["Ford", "Weir"])
    }

    @Test func itsDigestsKeepRenumberedRecordsAway() async throws {
        let file = try scratch.file(
            "mills.csv", "id,name,lat,lon\n1,Lock,15,25\n2,Inn,12,22\n3,Mill,10,20\n4,Ford,11,21\n5,Quay,14,24")
        try scratch.sql(
            "UPDATE ambit_sources SET origin = '\(file.path)', location = '\(file.path)' WHERE origin LIKE '%mills.csv'"
        )
        let store = try Store(at: scratch.url)
        try await store.refreshSources(layer: "mills")
        #expect(try await store.rows(in: "mills").map(\.name) == ["Ford", "Quay", "Lock"])
    }
}
