import Ambit
import AmbitSupport
import Foundation
import Testing

@testable import TestSupport

/// What the Core Data and SwiftData adapters leave to the mirror, with an SQLite file that keeps a history in their place.
@Suite(.timeLimit(.minutes(5))) struct HistoryMirrorTests {
    private struct Rows: RowSource {
        let layout: MirrorLayout
        let identity: String
        let connection: OutsideConnection
        let reads: Locked<[Int?]>

        func historyToken(after earlier: String?) throws -> String? {
            try connection.run("SELECT coalesce(max(step), 0) FROM history")[0]
        }

        func history(since token: String) throws -> RowHistory? {
            guard try token == "0" || connection.run("SELECT 1 FROM history WHERE step = \(token)") == ["1"] else {
                throw OutsideConnection.Failure(message: "The token has expired.")
            }
            let ids = try connection.run("SELECT id FROM history WHERE step > \(token)")
            return RowHistory(ids: ids.map(FieldValue.text), isComplete: true)
        }

        func read(_ ids: [FieldValue]?, into writer: MirrorWriter) throws {
            reads.value.append(ids?.count)
            for row in try connection.run("SELECT id, name FROM item").map({
                $0.split(separator: "|").map { FieldValue.text(String($0)) }
            })
            where ids?.contains(row[0]) != false {
                if row[1] == .text("fault") { throw OutsideConnection.Failure(message: "The read failed.") }
                try writer.put(id: row[0], row)
            }
        }
    }

    private let scratch: Scratch
    private let file: URL
    private let reads = Locked<[Int?]>([])
    private let saved = Notification.Name(UUID().uuidString)

    init() throws {
        scratch = try Scratch()
        file = scratch.folder.appending(path: "app.sqlite")
        try app(
            """
            CREATE TABLE item (id TEXT PRIMARY KEY, name TEXT); CREATE TABLE history (step INTEGER PRIMARY KEY AUTOINCREMENT, id);
            CREATE TRIGGER a AFTER INSERT ON item BEGIN INSERT INTO history (id) VALUES (new.id); END;
            CREATE TRIGGER b AFTER UPDATE ON item BEGIN INSERT INTO history (id) VALUES (new.id); END;
            CREATE TRIGGER c AFTER DELETE ON item BEGIN INSERT INTO history (id) VALUES (old.id); END;
            INSERT INTO item VALUES ('a', 'one'), ('b', 'two'), ('c', 'three')
            """)
    }

    private func app(_ sql: String) throws { try OutsideConnection(file).run(sql) }

    private func source(identity: String = "first") -> MirrorSource {
        MirrorSource(layer: "item", notifications: [saved]) { [file, reads] in
            try Rows(
                layout: MirrorLayout(ofObjectsWith: [("name", .text)], kind: .places), identity: identity,
                connection: OutsideConnection(file), reads: reads)
        }
    }

    private var mirrored: [String]? { try? scratch.sql("SELECT name FROM item ORDER BY id") }

    @Test func aRelaunchReadsOnlyWhatTheHistoryNames() async throws {
        try await scratch.open().update(from: source())
        // The history names "d" twice, although it has gone.
        try app(
            "UPDATE item SET name = 'uno' WHERE id = 'a'; INSERT INTO item VALUES ('d', 'four'); DELETE FROM item WHERE id > 'b'"
        )
        let report = try await scratch.open().update(from: source())
        #expect(report.added == 0 && report.updated == 1 && report.removed == 1 && mirrored == ["uno", "two"])
        try await scratch.open().update(from: source())
        #expect(reads.value == [nil, 3])
    }

    @Test func itComparesOnceTheHistoryHasGoneOrTheSourceIsAnother() async throws {
        let store = try scratch.open()
        try await store.update(from: source())
        try app("DELETE FROM item WHERE id = 'a'; DELETE FROM history; UPDATE item SET name = 'dos' WHERE id = 'b'")
        try await store.update(from: source())
        #expect(mirrored == ["dos", "three"])
        try app("DROP TRIGGER b; UPDATE item SET name = 'new'")
        try await store.update(from: source(identity: "second"))
        #expect(mirrored == ["new", "new"] && reads.value == [nil, nil, nil])
    }

    @Test func aFailedUpdateKeepsNeitherItsRowsNorItsTokenAndIsTriedAgain() async throws {
        let (store, errors) = (try scratch.open(), Locked(0))
        let task = Task { [source = source()] in await store.follow(source) { _ in errors.value += 1 } }
        defer { task.cancel() }
        #expect(await store.eventually { mirrored == ["one", "two", "three"] })
        try app("UPDATE item SET name = iif(id = 'a', 'uno', 'fault') WHERE id < 'c'")
        NotificationCenter.default.post(name: saved, object: nil)
        #expect(await eventually { errors.value == 1 })
        #expect(mirrored == ["one", "two", "three"])
        try app("DELETE FROM item WHERE id = 'b'")
        #expect(await store.eventually { mirrored == ["uno", "three"] })
    }
}
