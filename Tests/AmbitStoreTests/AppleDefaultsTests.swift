import Ambit
import AmbitCSQLite
import Foundation
import Testing

@testable import AmbitStore
@testable import TestSupport

/// Apple's SQLite is defensive, and keeps an emptied WAL when it closes. So does any connection to these files.
@Suite struct AppleDefaultsTests {
    private static let installed: Void = {
        #if os(Linux)
            let configure: @convention(c) (OpaquePointer?, OpaquePointer?, OpaquePointer?) -> Int32 = { handle, _, _ in
                guard let path = sqlite3_db_filename(handle, "main"), String(cString: path).contains("/apple/") else {
                    return SQLITE_OK
                }
                var persists: Int32 = 1
                sqlite3_file_control(handle, "main", SQLITE_FCNTL_PERSIST_WAL, &persists)
                return ambit_set_defensive(handle, 1)
            }
            // SQLite declares the parameter without its arguments, and casts it back before it calls it.
            sqlite3_auto_extension(unsafeBitCast(configure, to: (@convention(c) () -> Void).self))
        #endif
    }()

    private let source: URL
    private let (url, backup): (URL, URL)

    init() throws {
        Self.installed
        let scratch = try Scratch()
        source = try scratch.file("apple/data.csv", "lat,lon\n1,2\n3,4")
        (url, backup) = (scratch.folder.appending(path: "apple/store"), scratch.folder.appending(path: "apple/backup"))
    }

    private func files(of url: URL) -> [String] {
        ["", "-wal", "-shm"].filter { FileManager.default.fileExists(atPath: url.path + $0) }
    }

    @Test func aBackupThatWasOpenedAndDeletedCanBeMadeAgain() async throws {
        let store = try Store(at: url)
        try await store.importSources([source])
        try await store.backUp(to: backup)
        try StoreFile.connect(path: backup.path, writes: true, busyTimeout: 10).execute("DELETE FROM data")
        #expect(files(of: backup) == [""])
        try OutsideConnection(backup).run("PRAGMA journal_size_limit = 32768; SELECT * FROM data")
        try FileManager.default.removeItem(at: backup)
        #expect(files(of: backup) == ["-wal", "-shm"])

        try await store.backUp(to: backup)
        #expect(files(of: backup) == [""])
        #expect(try await Store(at: backup).layerCounts() == ["data places 2"])
    }

    @Test func aBackupKeepsTheSchemaVersionAtWhichItsIndexIsValid() async throws {
        let store = try Store(at: url)
        try await store.importSources([source])
        try await store.backUp(to: backup)
        let versions = try [url, backup].map { try OutsideConnection($0).run("PRAGMA schema_version") }
        #expect(versions[0] == versions[1])
    }

    @Test func onlyAStagingFileIsNotDefensive() throws {
        func mode(_ connection: Connection) throws -> [String] { try connection.texts("PRAGMA journal_mode = OFF") }
        #expect(try StagingFile(for: url).write(mode) == ["off"])
        let elsewhere = try Scratch().file("plain", "")
        #expect(try mode(Connection(path: elsewhere.path)) == ["delete"])
    }
}
