import Ambit
import Foundation
import Testing

@testable import TestSupport

@Suite struct LayerEditTests {
    private struct Cafe: Storable, Equatable {
        var id: Int
        var price = 1
        var coordinate = at(1, 2)
    }

    private let scratch: Scratch
    private let store: Store

    init() async throws {
        scratch = try Scratch()
        store = try scratch.open()
        try await store.edit { try $0.replaceAll(with: (1...100).map { Cafe(id: $0, price: $0) }) }
    }

    @Test func replacingTouchesOnlyWhatDiffersAndCanBeUndone() async throws {
        let before = try await store.rows(in: "Cafe")
        let logged = try scratch.sql("SELECT max(sequence) FROM ambit_log")[0]
        let report = try await store.edit {
            try $0.replaceAll(with: (3...101).map { Cafe(id: $0, price: $0 == 7 ? 0 : $0) })
        }
        #expect(report.added == 1 && report.updated == 1 && report.removed == 2)
        #expect(
            try scratch.sql("SELECT DISTINCT record FROM ambit_log WHERE sequence > \(logged) ORDER BY 1") == [
                "1", "2", "7", "101",
            ])
        try await store.undo()
        #expect(try await store.rows(in: "Cafe") == before)
        await expectError(.invalidRequest, "id 5") {
            _ = try await store.edit { try $0.replaceAll(with: [Cafe(id: 5), Cafe(id: 5)]) }
        }
        try await store.edit { try $0.emptyTrash() }
        _ = try await store.edit { try $0.attach(Data([1]), named: "menu", to: before[4].id) }
        #expect(try await store.edit(undoable: false) { try $0.replaceAll(with: [Cafe]()) }.removed == 100)
        #expect(try scratch.sql("SELECT DISTINCT record FROM ambit_trash") == ["5"])
    }

    @Test func aTransactionQueriesAndDeletesWhatItHasWritten() async throws {
        let seen = try await store.edit { editor in
            try editor.save(Cafe(id: 200, price: 500))
            let dear = Query(Cafe.self, where: \.price > 30).measuring(\.price)
            return try [
                editor.frame(dear).count, Int(editor.frame(dear).summary?.maximum ?? 0), editor.delete(matching: dear),
                editor.delete(Cafe.self, id: 1) == nil ? 0 : 1, editor.delete(Cafe.self, id: 1) == nil ? 0 : 1,
                editor.frame(Query(Cafe.self)).count,
            ]
        }
        #expect(seen == [71, 500, 71, 1, 0, 29])
        try await store.undo()
        #expect(try await store.layerCounts() == ["Cafe places 100"])
    }

    @Test func aRenamedLayerKeepsItsRecordsAndItsSource() async throws {
        let file = try scratch.file("trees.csv", "id,lat,lon\n1,1,2")
        _ = try await store.importSources([file])
        let ids = try await store.rows(in: "Cafe").map(\.id)
        try await store.edit {
            try $0.renameLayer("Cafe", to: "it's \"open\"")
            try $0.renameLayer("trees", to: "Trees")
            try $0.renameLayer("Trees", to: "wood")
            try $0.save(Cafe(id: 1, price: 9), in: "it's \"open\"")
        }
        #expect(try await store.rows(in: "it's \"open\"").map(\.id) == ids)
        _ = try scratch.file("trees.csv", "id,lat,lon\n1,1,2\n2,3,4")
        _ = try await store.refreshSources()
        #expect(try await store.layerCounts() == ["it's \"open\" places 100", "wood places 2"])
        #expect(try store.check().map(\.message) == [])
        await expectError(.invalidRequest, "already") {
            _ = try await store.edit { try $0.renameLayer("wood", to: "IT'S \"open\"") }
        }
        await expectError(.invalidRequest, "ambit_") {
            _ = try await store.edit { try $0.renameLayer("wood", to: "ambit_x") }
        }
    }

    @Test func aDroppedLayerLeavesNothingAndItsIDsAreNotReused() async throws {
        let id = try await store.delete(Cafe(id: 1))
        try await store.edit { try $0.dropLayer("cafe") }
        try await store.undo()
        #expect(try await store.layerCounts() == [])
        #expect(
            try scratch.sql(
                "SELECT layer FROM ambit_trash UNION SELECT layer FROM ambit_blocks UNION SELECT layer FROM ambit_log")
                == [])
        #expect(try await store.save(Cafe(id: 1)) != id)
        await expectError(.unknownLayer, "Cafe") { _ = try await store.edit { try $0.dropLayer("Caff") } }
    }
}
