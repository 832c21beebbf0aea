import Foundation
import Testing

@testable import AmbitMap
@testable import AmbitUI

@MainActor @Suite(.timeLimit(.minutes(5))) struct StoreContainerTests {
    @Test func aStoreThatWillNotOpenIsAStateAndCanBeTriedAgain() async throws {
        let scratch = try Scratch()
        try Data("Not a database, and long enough to tell.".utf8).write(to: scratch.url)
        let container = await scratch.launch()
        let view = LiveView(Query(), in: container)
        #expect(container.store == nil && view.results.error?.kind == .notAStore && !view.results.isLoading)

        try FileManager.default.removeItem(at: scratch.url)
        container.retry()
        await view.settle { $0.frame != nil }
        await container.settle()
        #expect(container.phase == .ready && view.results.error == nil)
    }

    @Test func migrationsRunBeforeTheViewsGetTheStore() async throws {
        let scratch = try Scratch()
        defer { withExtendedLifetime(scratch) {} }
        let url = scratch.url
        let seed = Migration("Seed") { try $0.editor.addPlace(at: nil, to: "pins") }
        let container = StoreContainer(at: url, options: Store.Options(migrations: [seed]))
        #expect(try await container.openStore().layers().map(\.count) == [1])

        let older = StoreContainer(at: url)
        await older.settle()
        #expect(older.store == nil && older.state.openError?.kind == .newerFormat)
    }

    @Test func aFailedImportIsAStateAndOneThatWorkedIsNotRepeated() async throws {
        let scratch = try Scratch()
        let source = scratch.folder.appending(path: "plants.json")
        try Data(contentsOf: gardenSample).prefix(5000).write(to: source)
        let (container, impatient) = (await scratch.launch(importing: source), await scratch.launch(importing: source))
        guard case .importFailed(let error) = container.phase else { throw CancellationError() }
        #expect(error.kind == .badSource && error.description.contains("plants.json"))
        impatient.skipImport()
        #expect(impatient.phase == .ready)

        try Data(contentsOf: gardenSample).write(to: source)
        container.retry()
        await container.settle()
        #expect(container.phase == .ready)
        try FileManager.default.removeItem(at: source)
        let offline = await scratch.launch(importing: source)
        #expect(try await offline.store?.layers().map(\.count) == [3000] && offline.phase == .ready)
    }

    @Test func textThatIsNoAddressIsAFailedImport() async throws {
        let scratch = try Scratch()
        let container = await scratch.launch(importing: URL(string: "plants"))
        guard case .importFailed(let error) = container.phase else { throw CancellationError() }
        #expect(error.description.contains("plants"))
    }

    @Test func editsKeepTheirOrderAndAFailureIsReported() async throws {
        let scratch = try Scratch()
        let container = StoreContainer(at: scratch.folder.appending(path: "new/folder/store.ambit"))
        for number in 0..<20 {
            container.edit { try $0.addPlace(at: nil, fields: ["name": .text("\(number)")], to: "pins") }
        }
        container.edit { try $0.addPlace(at: at(91, 0), to: "pins") }
        await until { container.isShowingError }
        #expect(container.state.actionError?.kind == .invalidCoordinate)
        #expect(try await container.store?.frame(Query()).rows.map(\.name) == (0..<20).map { "\($0)" })
        container.isShowingError = false
        #expect(container.state.actionError == nil)
    }

    @Test func aQueryThatFailsKeepsItsLastFrameBesideTheError() async {
        let view = LiveView(Query(), in: .inMemory { try $0.addPlace(at: at(1, 1), to: "pins") })
        await view.settle()
        view.query = Query(layers: ["pin"])
        await view.settle()
        #expect(view.results.error?.kind == .unknownLayer && view.results.count == 1)
    }
}
