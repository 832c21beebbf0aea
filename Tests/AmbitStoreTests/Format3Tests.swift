import Ambit
import Foundation
import Testing

@testable import TestSupport

/// Formats/format-3.ambit never changes. It is a new store that was used in the ways that format 3 adds.
///
/// Its layer `Cafe` had the ids 1 and 2 when the feed gave the token in the setting `token`. Then 2 was deleted, and 1
/// was given an attachment. Its layer `copy` mirrors a source whose last token was "seven".
@Suite struct Format3Tests {
    private struct Cafe: Storable {
        var id: Int
    }

    private let scratch: Scratch
    private let options = Store.Options(migrations: [Migration("First") { _ in Issue.record("It has run already.") }])

    init() throws {
        scratch = try Scratch()
        let saved = URL(filePath: #filePath).deletingLastPathComponent().appending(path: "Formats/format-3.ambit")
        try FileManager.default.copyItem(at: saved, to: scratch.url)
    }

    @Test func itsAttachmentsTokensAndMigrationsHold() async throws {
        let store = try Store(at: scratch.url, options: options)
        let menu = try #require(try await store.attachments(of: store.recordID(of: Cafe(id: 1))).first)
        #expect(try await store.data(ofAttachment: menu.id) == Data("soup".utf8))
        let token = try scratch.sql("SELECT value FROM ambit_settings WHERE name = 'token'").first
        let changes = try await store.changes(of: Cafe.self, since: token)
        #expect(changes.values.isEmpty && changes.deletedIDs == [2] && !changes.startsOver)
        let source = MirrorSource(Cafe.self, layer: "copy") {
            Changes([Cafe(id: $0 == "seven" ? 8 : 0)], token: "eight")
        }
        try await store.update(from: source)
        #expect(try scratch.sql("SELECT id FROM copy") == ["7", "8"])
    }
}
