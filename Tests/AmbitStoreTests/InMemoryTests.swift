import Ambit
import Foundation
import Testing

@testable import AmbitStore
@testable import TestSupport

@Suite(.timeLimit(.minutes(5))) struct InMemoryTests {
    @Test func eachStoreHasAPrivateFolderAndNeverSyncs() async throws {
        let (one, other) = try (Store.inMemory { try $0.addPlace(at: at(1, 2), to: "pins") }, Store.inMemory())
        #expect(try await (one.layerCounts(), other.layerCounts()) == (["pins places 1"], []))
        let folder = one.url.deletingLastPathComponent()
        #expect(!one.canUndo && folder != other.url.deletingLastPathComponent())
        #expect(try FileManager.default.attributesOfItem(atPath: folder.path)[.posixPermissions] as? Int == 0o700)
        #expect(try one.writer.write { try $0.integer("PRAGMA synchronous") } == 0)
    }

    @Test func itAnswersAsOneOnDiskDoes() async throws {
        let stores = try [Store.inMemory(), Scratch().open(blockCapacity: Store.Options().blockCapacity)]
        var query = Query(viewport: Viewport(center: at(40.8, -77.87), zoom: 9, width: 390, height: 760))
        (query.layers, query.measure, query.sort) = (["garden"], "Height_m", Sort("Height_m"))
        var frames: [Frame<Ambit.Record>] = []
        for store in stores {
            try await store.importSources([gardenSample])
            let ids = try await store.rows(in: "garden").prefix(2).map(\.id)
            // More than the WAL may keep, so that it is checkpointed, starts again and is cut short.
            try await store.edit { try $0.addField("picture", type: .text, to: "pictures") }
            try await store.edit {
                try $0.addPlace(
                    at: nil, fields: ["picture": .text(String(repeating: "x", count: 20 << 20))], to: "pictures")
            }
            for id in ids { try await store.edit { try $0.delete(id) } }
            try await store.undo()
            frames.append(try await store.frame(query))
        }
        #expect(frames[0] == frames[1] && frames[0].count > 2000)
    }

    @Test func aFrameDoesNotWaitForAWriterNorSeeItsWork() throws {
        let store = try Store.inMemory { try $0.addPlace(at: at(1, 2), to: "pins") }
        try store.editNow { editor in
            try editor.addPlace(at: at(3, 4), to: "pins")
            #expect(try store.readFrame(Query()).count == 1)
        }
        #expect(try store.readFrame(Query()).count == 2)
    }

    @Test func twoWritersTakeTurnsWhileAViewFollows() async throws {
        let store = try Store.inMemory()
        let writers = try [store, Store(at: store.url)]
        try await withThrowingTaskGroup(of: Void.self) { group in
            for writer in writers {
                group.addTask {
                    for _ in 0..<50 { try await writer.edit { try $0.addPlace(at: at(1, 2), to: "pins") } }
                }
            }
            var counts: [Int] = []
            for await result in store.frames(Query()) {
                counts.append(try result.get().count)
                if counts.last == 100 { break }
            }
            #expect(counts == counts.sorted())
            try await group.waitForAll()
        }
    }

    @Test func itIsGoneOnceReleased() async throws {
        let url = try Store.inMemory { try $0.addPlace(at: at(1, 2), to: "pins") }.url
        #expect(!FileManager.default.fileExists(atPath: url.deletingLastPathComponent().path))
        var options = Store.Options()
        options.createsFile = false
        await expectError(.notAStore, "There is no store") { _ = try Store(at: url, options: options) }
    }
}
