import Foundation
import Testing

@testable import AmbitUI
@testable import TestSupport

@MainActor @Suite(.timeLimit(.minutes(5))) struct MirrorContainerTests {
    @Test func itFollowsOnceItsStoreIsOpenAndShowsAFailure() async throws {
        let scratch = try TestSupport.Scratch()
        let file = scratch.folder.appending(path: "app.sqlite")
        try OutsideConnection(file).run("CREATE TABLE item (price REAL); INSERT INTO item VALUES (2)")
        let container = StoreContainer(at: scratch.url)
        container.follow([.table("item", in: file)])
        let store = try await container.openStore()
        #expect(await store.eventually { (try? scratch.sql("SELECT price FROM item")) == ["2"] })
        try OutsideConnection(file).run("ALTER TABLE item RENAME TO article")
        #expect(await eventually { container.state.actionError?.description.contains("no table") == true })
    }
}
