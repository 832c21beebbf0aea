import Ambit
import Foundation
import Testing

@testable import AmbitStore
@testable import TestSupport

@Suite struct AppUpdateTests {
    @Test(arguments: ["Trees.app/trees.csv", "Data/Documents/trees.csv"])
    func aSourceIsFoundAgainAfterItsFolderHasMoved(path: String) async throws {
        let scratch = try Scratch()
        func launch(_ version: String) throws -> Store {
            let root = scratch.folder.appending(path: version).path
            return try scratch.open {
                $0.appFolders = AppFolders(bundle: root + "/Trees.app", container: root + "/Data")
            }
        }
        try await launch("1").importOnce(scratch.file("1/" + path, "id,name,lat,lon\nA,Oak,1,2\nB,Elm,3,4"))
        try FileManager.default.removeItem(at: scratch.folder.appending(path: "1"))
        let updated = try scratch.file("2/" + path, "id,name,lat,lon\nA,Old oak,1,2\nC,Yew,5,6")

        let store = try launch("2")
        #expect(try await store.importOnce(updated) == nil)
        try await store.refreshSources()
        #expect(try await store.rows(in: "trees").map { "\($0.id) \($0.name ?? "")" } == ["1-1 Old oak", "1-3 Yew"])
        #expect(try store.readSources().map(\.descriptor.location) == [updated.path])
    }

    @Test(arguments: [
        ("/private/var/A/T.app/t.csv", "/private/var/B/T.app/t.csv"), ("/var/A/T.app", "/var/B/T.app"),
        ("/private/var/C/t.zip/t.csv", "/private/var/D/t.zip/t.csv"), ("/var/Cellar/t.csv", "/var/Cellar/t.csv"),
        ("https://example.org/var/C/t.csv", "https://example.org/var/C/t.csv"),
    ])
    func onlyPathsInsideTheFoldersMove(before: String, after: String) {
        let remembered = AppFolders(bundle: "/private/var/A/T.app", container: "/var/C").abbreviating(before)
        #expect(AppFolders(bundle: "/private/var/B/T.app", container: "/var/D").expanding(remembered) == after)
    }
}
