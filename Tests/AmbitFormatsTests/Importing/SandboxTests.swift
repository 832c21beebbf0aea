import Ambit
import Foundation
import Testing

@testable import AmbitFormats
@testable import TestSupport

@Suite struct SandboxTests {
    private let scratch: Scratch
    /// The user's file, and the path at which the app sees it while it has access.
    private let (original, picked): (URL, URL)
    private let sandbox: SecurityScope

    init() throws {
        scratch = try Scratch()
        let original = try scratch.file("outside/trees.csv", "name,lat,lon\nOak,1,2\n")
        (self.original, picked) = (original, scratch.folder.appending(path: "trees.csv"))
        sandbox = SecurityScope(
            start: { (try? FileManager.default.copyItem(at: original, to: $0)) != nil },
            stop: { try? FileManager.default.removeItem(at: $0) }, bookmark: { Data($0.path.utf8.reversed()) },
            resolve: { URL(filePath: String(decoding: $0.reversed(), as: UTF8.self)) })
    }

    @Test(arguments: [false, true]) func aPickedFileIsImportedAndRefreshedInALaterLaunch(once: Bool) async throws {
        try await SecurityScope.$current.withValue(sandbox) {
            let store = try scratch.open()
            _ = try await once ? store.importOnce(picked) : store.importSources([picked])
            #expect(!FileManager.default.fileExists(atPath: picked.path))

            try Data("name,lat,lon\nOak,1,2\nElm,3,4\n".utf8).write(to: original)
            try await scratch.open().refreshSources()
            #expect(try await store.rows(in: "trees").map(\.name) == ["Oak", "Elm"])
            #expect(!FileManager.default.fileExists(atPath: picked.path))
        }
    }

    @Test func aBookmarkThatCannotBeMadeIsAWarningAndAFailedImportEndsItsAccess() async throws {
        var sandbox = sandbox
        sandbox.bookmark = { _ in throw CocoaError(.fileReadNoPermission) }
        try await SecurityScope.$current.withValue(sandbox) {
            let store = try scratch.open()
            let report = try await store.importSources([picked])
            #expect(report.warnings.contains { $0.contains("a refresh may not be allowed") })

            try Data([0, 1, 2]).write(to: original)
            await expectError(.badSource) { try await store.importSources([picked]) }
            #expect(!FileManager.default.fileExists(atPath: picked.path))
        }
    }
}
