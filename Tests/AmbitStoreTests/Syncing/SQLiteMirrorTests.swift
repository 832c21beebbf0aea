import Ambit
import AmbitSupport
import Foundation
import Testing

@testable import TestSupport

/// Tests/EndToEnd/test_following.py has another process write the file.
@Suite(.timeLimit(.minutes(5))) struct SQLiteMirrorTests {
    private struct Cafe: Storable, Equatable {
        var id: UUID
        var title: String
        var latitude: Double
        var longitude: Double
        var openedAt: Date
        var isOpen: Bool
    }

    private let scratch: Scratch
    private let store: Store
    private let file: URL

    private static let coreData = """
        PRAGMA journal_mode = WAL;
        CREATE TABLE Z_PRIMARYKEY (Z_ENT INTEGER PRIMARY KEY, Z_NAME VARCHAR, Z_SUPER INTEGER, Z_MAX INTEGER);
        INSERT INTO Z_PRIMARYKEY VALUES (1, 'Location', 0, 2);
        CREATE TABLE ZLOCATION (Z_PK INTEGER PRIMARY KEY, Z_ENT INTEGER, Z_OPT INTEGER, ZLATITUDE FLOAT, ZLONGITUDE FLOAT,
            ZTIMESTAMP TIMESTAMP, ZPHOTO BLOB);
        CREATE TABLE ACHANGE (Z_PK INTEGER PRIMARY KEY, ZCHANGETYPE INTEGER, ZENTITY INTEGER, ZENTITYPK INTEGER);
        INSERT INTO ZLOCATION VALUES (1, 1, 1, 45, -73, 0, zeroblob(99)), (2, 1, 1, 45.001, -73, 60, NULL);
        """

    init() throws {
        scratch = try Scratch()
        (store, file) = (try scratch.open(), scratch.folder.appending(path: "app.sqlite"))
    }

    private func app(_ sql: String) throws { try OutsideConnection(file).run(sql) }

    private func counts(_ source: MirrorSource) async throws -> [Int] {
        let report = try await store.update(from: source)
        return [report.added, report.updated, report.removed]
    }

    @Test func aGRDBTableReadsAsTheAppsOwnType() async throws {
        try app(
            """
            CREATE TABLE cafe (id BLOB PRIMARY KEY, title TEXT, latitude DOUBLE, longitude DOUBLE, openedAt DATETIME, isOpen BOOLEAN);
            INSERT INTO cafe VALUES (x'000102030405060708090A0B0C0D0E0F', 'Été', 1.5, 2.5, '2024-03-09 14:05:00.250', 1),
                (x'100102030405060708090A0B0C0D0E0F', 'Shut', 3, 4, 86400, 0)
            """)
        let before = try Data(contentsOf: file)
        #expect(try await counts(.table("cafe", in: file, layer: "Cafe")) == [2, 0, 0])
        var query = Query(Cafe.self, viewport: Viewport(bounds: .world, zoom: 3), where: \.isOpen == true)
        let frame = try await store.frame(query)
        let id = try #require(UUID(uuidString: "00010203-0405-0607-0809-0A0B0C0D0E0F"))
        let opened = date("2024-03-09T14:05:00Z") + 0.25
        #expect(
            frame.rows == [Cafe(id: id, title: "Été", latitude: 1.5, longitude: 2.5, openedAt: opened, isOpen: true)])
        #expect(frame.markers.map(\.name) == ["Été"])
        query.filter = \.openedAt == date("1970-01-02T00:00:00Z")
        #expect(try await store.frame(query).rows.map(\.title) == ["Shut"])
        #expect(try await counts(.table("cafe", in: file, layer: "Cafe")) == [0, 0, 0])
        #expect(try Data(contentsOf: file) == before)
        #expect(
            try FileManager.default.contentsOfDirectory(atPath: scratch.folder.path).count { $0.hasPrefix("app") } == 1)
        #expect(try store.check().map(\.message) == [])
    }

    @Test(arguments: 1...3) func randomWritesLeaveTheMirrorEqual(seed: Int) async throws {
        var dice = Dice(seed: seed)
        try app("CREATE TABLE spot (code TEXT PRIMARY KEY, lat REAL, lng REAL, price INTEGER) WITHOUT ROWID")
        let source = MirrorSource.table("spot", in: file)
        var ids: [FieldValue: RecordID] = [:]
        for _ in 0..<8 {
            let writes = (0..<30).map { _ in
                let (code, number) = (Int.random(in: 0..<60, using: &dice), Int.random(in: -80...80, using: &dice))
                return number % 4 == 0
                    ? "DELETE FROM spot WHERE code = 'c\(code)'"
                    : "REPLACE INTO spot VALUES ('c\(code)', \(number), \(code), \(number % 3))"
            }
            try app(writes.joined(separator: ";"))
            try await store.update(from: source)
            let sql = "SELECT code, %@, %@, price FROM spot ORDER BY code"
            #expect(
                try scratch.sql(sql.replacing("%@, %@", with: "latitude, longitude"))
                    == OutsideConnection(file).run(sql.replacing("%@, %@", with: "lat, lng")))
            let now = try await Dictionary(
                uniqueKeysWithValues: store.rows(in: "spot").map { ($0.fields["code"] ?? .null, $0.id) })
            #expect(now.allSatisfy { ids[$0] ?? $1 == $1 })
            ids = now
        }
        #expect(try store.check().map(\.message) == [])
    }

    @Test func aCoreDataFileIsFollowedWithAndWithoutItsHistory() async throws {
        let writer = try OutsideConnection(file)
        try writer.run(Self.coreData)
        let errors = Locked<[AmbitError]>([])
        let task = Task { await store.follow(.table("Location", in: file, kind: .track)) { errors.value.append($0) } }
        defer { task.cancel() }
        func shows(_ rows: String...) async -> Bool {
            await store.eventually { (try? scratch.sql("SELECT id, latitude, time FROM Location ORDER BY id")) == rows }
        }
        #expect(await shows("1|45.0|978307200", "2|45.001|978307260"))
        try writer.run("BEGIN; DELETE FROM ZLOCATION WHERE Z_PK = 1; INSERT INTO ACHANGE VALUES (1, 2, 1, 1); COMMIT")
        #expect(await shows("2|45.001|978307260"))
        // The history names only one of these two changes.
        try writer.run(
            """
            BEGIN; UPDATE ZLOCATION SET ZLATITUDE = 46; INSERT INTO ZLOCATION VALUES (3, 1, 1, 47, -73, 120, NULL);
            INSERT INTO ACHANGE VALUES (2, 0, 1, 3); COMMIT
            """)
        #expect(await shows("2|46.0|978307260", "3|47.0|978307320"))
        #expect(try await store.layerCounts() == ["Location track 2"] && errors.value == [])
    }

    @Test func aReplacedFileAndAChangedSchemaAreFollowed() async throws {
        try app(
            "CREATE TABLE shop (name TEXT, lat REAL, lon REAL, size TEXT, old INT); INSERT INTO shop VALUES ('A', 1, 1, 'big', 1)"
        )
        let task = Task { await store.follow(.table("shop", in: file)) { _ in } }
        defer { task.cancel() }
        #expect(await store.eventually { (try? scratch.sql("SELECT name, size FROM shop")) == ["A|big"] })
        try FileManager.default.removeItem(at: file)
        try app("CREATE TABLE shop (lat REAL, lon REAL, size REAL); INSERT INTO shop VALUES (2, 2, 7.5)")
        #expect(await store.eventually { (try? scratch.sql("SELECT name, latitude, size FROM shop")) == ["|2.0|7.5"] })
        #expect(try await store.rows(in: "shop").map(\.fields) == [["id": .integer(1), "size": .number(7.5)]])
        #expect(try await store.frame(Query(where: Filter(parsing: "size > 7"))).count == 1)
    }

    @Test func aSelectJoinsAndBadRowsAreNamed() async throws {
        try app(
            """
            CREATE TABLE kind (id INTEGER PRIMARY KEY, label TEXT); INSERT INTO kind VALUES (1, 'oak');
            CREATE TABLE tree (n INTEGER PRIMARY KEY, kind INT, y REAL, x REAL, seen TEXT, height REAL);
            INSERT INTO tree VALUES (1, 1, 5, 6, '2024-03-09 14:05:00.000', 'tall'), (2, 1, 95, 6, NULL, 3)
            """)
        let sql = "SELECT n, label, y AS latitude, x AS longitude, seen, height FROM tree JOIN kind ON kind.id = kind"
        let source = MirrorSource.select(sql + " -- all;", in: file, layer: "trees", id: "n")
        let problems = try await store.update(from: source).problems
        #expect(
            problems.count == 2 && problems[0].contains("tall") && problems[1].contains("\"2\"")
                && problems[1].contains("95"))
        #expect(try await store.rows(in: "trees").map(\.time) == [date("2024-03-09T14:05:00Z"), nil])
        try app("UPDATE kind SET label = 'ash'")
        #expect(try await counts(source) == [0, 2, 0])
        await expectError(.badSource, "\"ash\"", "each id once") {
            _ = try await store.update(from: .select(sql, in: file, layer: "trees", id: "label"))
        }
        await expectError(.badSource, "\"id\"") {
            _ = try await store.update(from: .select(sql, in: file, layer: "trees"))
        }
        await expectError(.badSource, "\"tree\"") { _ = try await store.update(from: .table("tre", in: file)) }
        await expectError(.unknownField, "latitude") {
            _ = try await store.update(from: .table("tree", in: file, kind: .track))
        }
        await expectError(.badSource, "does not exist") {
            _ = try await store.update(from: .table("t", in: file.appendingPathExtension("no")))
        }
        #expect(try await store.layerCounts() == ["trees places 2"])
    }

    @Test func blanksMillisecondsAndAMissingIDCostNoOtherRow() async throws {
        try app(
            """
            CREATE TABLE trip (id TEXT PRIMARY KEY, lat, lon, day TEXT, ended TIMESTAMP);
            INSERT INTO trip VALUES ('a', '', '', '', ''), (NULL, 1, 1, NULL, NULL), ('b', '1.5', 2, '2024-03-09', 1709993100000)
            """)
        #expect(
            try await store.update(from: .table("trip", in: file)).problems == [
                "trip: a row is left out, since its id is NULL."
            ])
        let rows = try await store.rows(in: "trip")
        #expect(
            rows.map(\.coordinate) == [nil, at(1.5, 2)] && rows.map(\.time) == [nil, date("2024-03-09T00:00:00Z")])
        #expect(rows.map { $0.fields["ended"]?.date } == [nil, date("2024-03-09T14:05:00Z")])
    }

    @Test func nothingOfTheUsersIsOverwrittenAndNothingErasedComesBack() async throws {
        try app(
            "CREATE TABLE pin (name TEXT, lat REAL, lon REAL); INSERT INTO pin VALUES ('Clinic', 1, 1), ('Park', 2, 2)")
        try await store.edit { try $0.addPlace(at: at(1, 1), to: "own") }
        await expectError(.invalidRequest, "records of its own") {
            _ = try await store.update(from: .table("pin", in: file, layer: "own"))
        }
        try await store.update(from: .table("pin", in: file))
        let id = try await store.rows(in: "pin")[0].id
        await expectError(.invalidRequest, "mirrors") { _ = try await store.edit { try $0.move(id, to: at(3, 3)) } }
        await expectError(.invalidRequest, "mirrors") { _ = try await store.edit { try $0.delete(id) } }
        await expectError(.invalidRequest, "mirrors") {
            _ = try await store.edit { try $0.addPlace(at: nil, to: "pin") }
        }
        await expectError(.invalidRequest, "mirrors") {
            _ = try await store.importSources([scratch.file("pin.csv", "lat,lon\n1,2")])
        }
        try await store.erase(Erasure(records: [id]))
        #expect(try await counts(.table("pin", in: file)) == [0, 0, 0])
        #expect(try scratch.remains(of: ["Clinic", "Park"]) == ["Park"])
    }
}
