import Ambit
import Foundation
import Testing

@testable import TestSupport

@Suite struct AttachmentTests {
    private let data: Imported
    private let (oak, elm): (RecordID, RecordID)
    private var store: Store { data.store }

    init() async throws {
        data = try await Imported("id,name,lat,lon\nA,Oak,1,1\nB,Elm,2,2\nC,Yew,3,3")
        let ids = try await data.rows().map(\.id)
        (oak, elm) = (ids[0], ids[1])
    }

    /// Bytes that fill several pages, and in which the name can be found.
    private static func bytes(_ name: String) -> Data { Data(String(repeating: "bytes of \(name) ", count: 4000).utf8) }

    @discardableResult
    private func attach(_ name: String, to record: RecordID, with store: Store? = nil) async throws -> Int {
        try await (store ?? self.store).edit { try $0.attach(Self.bytes(name), named: name, to: record).id }
    }

    private func names(_ record: RecordID) async throws -> [String] {
        try await store.attachments(of: record).map(\.name)
    }

    private var stored: [String] {
        get throws { try data.scratch.sql("SELECT name FROM ambit_attachments ORDER BY id") }
    }

    @Test func aValuesAttachmentComesBackEqualAndGoesWithABackup() async throws {
        struct Pin: Storable { var id = 7 }
        let photo = Data((0..<70_000).map { UInt8($0 % 251) })
        let added = try await store.edit { editor in
            let id = try editor.save(Pin())
            return try [
                editor.attach(photo, named: "é.jpg", mediaType: "image/JPEG", to: id),
                editor.attach(Data(), named: "empty", to: id),
            ]
        }
        #expect(
            added.map { "\($0.name) \($0.mediaType) \($0.size)" } == [
                "é.jpg image/jpeg 70000", "empty application/octet-stream 0",
            ])
        let copy = try Scratch()
        try await store.backUp(to: copy.url)
        let backup = try copy.open()
        #expect(try await backup.attachments(of: backup.recordID(of: Pin())) == added && backup.check().isEmpty)
        #expect(
            try await [backup.data(ofAttachment: added[0].id), backup.data(ofAttachment: added[1].id)] == [
                photo, Data(),
            ])
    }

    @Test func attachingRemovingAndDeletingCanBeUndone() async throws {
        let id = try await attach("bark", to: oak)
        try await store.undo()
        #expect(try await names(oak) == [])
        try await store.redo()
        try await store.edit { try $0.removeAttachment(id) }
        await expectError(.notFound) { _ = try await store.data(ofAttachment: id) }
        try await store.undo()
        try await store.edit { try $0.delete(oak) }
        await expectError(.notFound) { _ = try await store.data(ofAttachment: id) }
        try await store.undo()
        #expect(try await names(oak) == ["bark"])
        try await store.redo()
        await expectError(.notFound) { _ = try await names(oak) }
        let relaunched = try data.scratch.open()
        try await relaunched.edit { try $0.restore(oak) }
        #expect(try await relaunched.data(ofAttachment: id) == Self.bytes("bark"))
    }

    @Test func undoLeavesARecordToWhichAnotherWriterHasAttachedSomething() async throws {
        let added = try await store.edit { try $0.addPlace(at: at(5, 5), to: "data") }
        try await attach("theirs", to: added, with: data.scratch.open())
        try await store.undo()
        #expect(try await names(added) == ["theirs"])
    }

    @Test func aRefreshKeepsARecordThatHasAttachments() async throws {
        try await attach("bark", to: oak)
        let removed = try await attach("leaf", to: elm)
        try await store.edit { try $0.removeAttachment(removed) }
        _ = try data.scratch.file("data.csv", "id,name,lat,lon\nC,Yew,3,3")
        let report = try await store.refreshSources()
        #expect(try await (report.kept, report.removed, names(oak)) == (1, 1, ["bark"]))
        try await store.restore()
        try await store.edit { try $0.restoreAttachment(removed) }
        #expect(try await names(elm) == ["leaf"])
    }

    @Test func anAttachmentStaysWithItsRecordWhenASourceIsRenumbered() async throws {
        let mills = try await Imported("id,lat,lon\n1,1,1\n2,2,2\n3,3,3")
        let second = try await mills.rows()[1].id
        try await attach("wheel", to: second, with: mills.store)
        _ = try mills.scratch.file("data.csv", "id,lat,lon\n1,1,1\n2,9,9\n3,3,3")
        try await mills.store.refreshSources()
        #expect(try await mills.store.record(second)?.coordinate == at(2, 2))
    }

    @Test func thoseOfARecordThatSQLHasDeletedAreReportedAndKeptUntilTheTrashIsEmptied() async throws {
        try await attach("bark", to: oak)
        try await attach("leaf", to: elm)
        try data.scratch.sql("DELETE FROM data WHERE name IN ('Oak', 'Elm')")
        #expect(
            try store.check().map(\.message).first?.hasPrefix("2 rows (rowid 1, 2) of ambit_attachments whose") == true)
        try data.scratch.sql("INSERT INTO data (ambit_id) VALUES (1)")
        try await store.edit { try $0.emptyTrash() }
        #expect(try await names(oak) == ["bark"] && stored == ["bark"])
        #expect(try store.check().isEmpty)
    }

    @Test(arguments: [("ALTER TABLE data RENAME TO trees", ["bark"]), ("DROP TABLE data", [])])
    func emptyingTheTrashTellsARenamedTableFromADroppedOne(sql: String, left: [String]) async throws {
        try await attach("bark", to: oak)
        try data.scratch.sql(sql)
        try await store.edit { try $0.emptyTrash() }
        #expect(try stored == left)
    }

    @Test func aTableWhoseRowsMayHaveBeenRenumberedShowsNone() async throws {
        try await attach("bark", to: oak)
        try data.scratch.sql(
            "CREATE TABLE copy AS SELECT * FROM data ORDER BY name; DROP TABLE data; ALTER TABLE copy RENAME TO data")
        await expectError(.storage, "primary key") { _ = try await names(oak) }
    }

    @Test func erasingLeavesNoByteOfThem() async throws {
        let yew = try await data.rows()[2].id
        let lost = try await store.edit { try $0.addPlace(at: at(0.5, 0.5), to: "data") }
        for (name, record) in [("bark", oak), ("leaf", elm), ("berry", yew), ("stump", lost)] {
            try await attach(name, to: record)
        }
        let removed = try await [attach("acorn", to: oak), attach("needle", to: yew)]
        try await store.edit { editor in
            for id in removed { try editor.removeAttachment(id) }
            try editor.delete(elm)
        }
        try data.scratch.sql("DELETE FROM data WHERE latitude = 0.5")
        let all = ["bark", "leaf", "berry", "stump", "acorn", "needle"]
        #expect(try data.scratch.remains(of: all) == all)

        let erasure = Erasure(Query(viewport: Viewport(fitting: Bounds(west: 0, south: 0, east: 2.5, north: 2.5))))
        #expect(
            try await store.previewErasure(erasure).description == "1 place, 1 record in the trash and 4 attachments")
        try await store.erase(erasure)
        #expect(try data.scratch.remains(of: all) == ["berry", "needle"])
        #expect(try await store.erase(Erasure(trash: true)).attachments == 1)
        #expect(try data.scratch.remains(of: all) == ["berry"] && store.check().isEmpty)
    }

    @Test func damagedBytesAreReportedAndNeverReturned() async throws {
        let id = try await attach("bark", to: oak)
        try data.scratch.sql("UPDATE ambit_attachments SET data = zeroblob(length(data))")
        await expectError(.storage, "bark", "damaged") { _ = try await store.data(ofAttachment: id) }
        #expect(try store.check().map { "\($0.layer ?? "") \($0.message.contains("damaged bytes"))" } == ["data true"])
    }

    @Test func whatCannotBeAttachedIsRefusedByName() async throws {
        for name in ["", "..", "../up", "a\\b", "two\nlines", String(repeating: "é", count: 128)] {
            await expectError(.invalidRequest, "cannot be named") { try await attach(name, to: oak) }
        }
        await expectError(.invalidRequest, "media type") {
            _ = try await store.edit { try $0.attach(Data(), named: "a", mediaType: "image/png\r\nX: 1", to: oak) }
        }
        await expectError(.invalidRequest, "film", "52,428,800") {
            _ = try await store.edit {
                try $0.attach(Data(count: RecordAttachment.sizeLimit + 1), named: "film", to: oak)
            }
        }
        await expectError(.notFound, "1-99") { try await attach("a", to: #require(RecordID("1-99"))) }
        #expect(try stored.isEmpty)
    }
}
