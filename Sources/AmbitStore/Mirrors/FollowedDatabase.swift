import Foundation

/// Another program's database, which is read without ever holding up that program's writes or changing its files.
///
/// With a WAL, a reader blocks no writer. Without one, a read lock would make the program's commit fail, since GRDB and
/// the `sqlite3` shell do not wait by default. So such a file is read with no lock, and again if it changed meanwhile.
struct FollowedDatabase: Sendable {
    let path: String

    private static let pollingInterval = 0.02

    /// Calls `body` in one committed state. It is called again after a write has spoilt its reading, so it must undo its
    /// own work when it throws, and must call `verify` before it keeps that work.
    func read<Output>(_ body: (Connection, _ verify: () throws -> Void) throws -> Output) throws -> Output {
        let deadline = ContinuousClock.now + .seconds(10)
        while .now < deadline {
            let state = FileState(of: path)
            guard !state.stamp.isEmpty else {
                throw AmbitError(.badSource, about: path, "\(path) does not exist; expected an SQLite database.")
            }
            if FileManager.default.fileExists(atPath: sidePath("-wal")) { break }
            // A file's time is coarse, so a write in the same instant as the last one could leave it unchanged.
            Thread.sleep(forTimeInterval: Self.pollingInterval)
            guard !hasActiveJournal, FileState(of: path).stamp == state.stamp else { continue }
            func verify() throws {
                guard FileState(of: path).stamp == state.stamp else { throw AmbitError.busy(path, after: 0) }
            }
            do { return try body(connect(immutable: true), verify) } catch _ where (try? verify()) == nil {}
        }
        // A program without a WAL that has not paused in ten seconds has to wait for this one reading.
        let connection = try connect(immutable: false, waiting: 5)
        return try connection.transaction(writes: false) { try body(connection) {} }
    }

    /// Calls `changed` at once, and after each commit or replacement of the file, until the task is cancelled.
    func watch(_ changed: @Sendable () -> Void) async {
        var (connection, last): (Connection?, [Int]?)
        repeat {
            let state = FileState(of: path)
            if !state.hasSideFiles || (try? connection?.checkFile()) == nil {
                connection = state.hasSideFiles ? try? connect(immutable: false) : nil
                if connection != nil { last = nil }
            }
            // A commit in a WAL shows in `data_version` alone. A checkpoint changes the main file but not the data.
            let version = try? connection?.integer("PRAGMA data_version")
            let current = version.map { [Int($0)] } ?? state.stamp + [state.hasSideChanges ? 1 : 0]
            if current != last { changed() }
            last = current
        } while (try? await Task.sleep(for: .seconds(Self.pollingInterval))) != nil
    }

    /// Whether the main file may hold part of a transaction. A journal that is kept between them starts with zeros.
    private var hasActiveJournal: Bool {
        (try? FileHandle(forReadingAtPath: sidePath("-journal"))?.read(upToCount: 1))?.first ?? 0 != 0
    }

    private func sidePath(_ suffix: String) -> String { URL(filePath: path).resolvingSymlinksInPath().path + suffix }

    private func connect(immutable: Bool, waiting seconds: Double = 0) throws -> Connection {
        let connection = try Connection(path: path, immutable: immutable, readOnly: true)
        connection.busyTimeout = seconds
        do {
            try connection.execute("PRAGMA trusted_schema = OFF; PRAGMA schema_version")
        } catch _ where connection.isNotADatabase {
            throw AmbitError(.badSource, about: path, "\(path) is not an SQLite database, or it is encrypted.")
        }
        return connection
    }
}
