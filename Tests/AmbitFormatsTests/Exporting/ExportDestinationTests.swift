import Ambit
import Foundation
import Testing

@testable import TestSupport

@Suite struct ExportDestinationTests {
    private static let table = "name,lat,lon\nMill,10,20\n"

    private func permissions(of file: URL) throws -> Int? {
        try FileManager.default.attributesOfItem(atPath: file.path)[.posixPermissions] as? Int
    }

    private func setPermissions(_ mode: Int, of file: URL) throws {
        try FileManager.default.setAttributes([.posixPermissions: mode], ofItemAtPath: file.path)
    }

    @Test(arguments: [
        ("test.ambit", "is a store"), ("test.ambit-wal", "side file"), ("test.ambit-journal", "side file"),
        ("other.ambit", "is a store"), ("other.ambit-wal", "side file"), ("other.ambit-shm", "side file"),
        ("data.csv", "is a source"), ("folder/a.csv", "is a source"), ("folder/b.zip", "is a source"),
        ("gone.csv", "is a source"),
    ])
    func neitherAStoreNorASourceIsReplaced(name: String, reason: String) async throws {
        let imported = try await Imported(Self.table)
        let (scratch, files) = (imported.scratch, FileManager.default)
        _ = try Store(at: scratch.folder.appending(path: "other.ambit"))
        _ = try [scratch.file("folder/a.csv", Self.table), scratch.file("folder/b.zip", zipped(["c.csv": Self.table]))]
        let gone = try scratch.file("gone.csv", Self.table)
        try await imported.store.importSources([scratch.folder.appending(path: "folder"), gone])
        try files.removeItem(at: gone)
        try files.createSymbolicLink(atPath: scratch.folder.path + "/link", withDestinationPath: name)
        try files.createSymbolicLink(atPath: scratch.folder.path + "/here", withDestinationPath: ".")
        for path in [name, "link", "here/" + name, "folder/../" + name] {
            await expectError(.invalidRequest, reason) {
                try await imported.store.export(Query(), as: .csv, to: scratch.folder.appending(path: path))
            }
        }
        #expect(try String(contentsOf: scratch.folder.appending(path: "data.csv"), encoding: .utf8) == Self.table)
        #expect(try await imported.store.export(Query(), as: .csv, to: scratch.file("folder/new.csv", "")).records == 4)
    }

    @Test func aHardLinkToASourceIsTheSource() async throws {
        let imported = try await Imported(Self.table)
        let second = imported.scratch.folder.appending(path: "second.csv")
        try FileManager.default.linkItem(at: imported.scratch.folder.appending(path: "data.csv"), to: second)
        await expectError(.invalidRequest, "is a source") {
            try await imported.store.export(Query(), as: .csv, to: second)
        }
    }

    @Test(arguments: [(0o600, nil, 0o600), (0o600, 0o644, 0o600), (0o644, 0o600, 0o600), (0o640, nil, 0o640)])
    func anExportIsAsPrivateAsTheStore(store: Int, old: Int?, expected: Int) async throws {
        let imported = try await Imported(Self.table)
        let file = imported.scratch.folder.appending(path: "out.csv")
        try setPermissions(store, of: imported.store.url)
        if let old { try setPermissions(old, of: imported.scratch.file("out.csv", "old")) }
        try await imported.store.export(Query(), as: .csv, to: file)
        let allowedByUmask = try #require(try permissions(of: imported.scratch.file("plain", "")))
        #expect(try permissions(of: file) == expected & allowedByUmask)
    }
}
