import Ambit
import Foundation
import Testing

@testable import TestSupport

@Suite struct DatabaseTests {
    let scratch: Scratch
    let source: URL
    /// Stays open, so that its rows stay in the WAL.
    let app: OutsideConnection

    init() throws {
        scratch = try Scratch()
        source = try scratch.file("app/Model.sqlite", "")
        app = try OutsideConnection(source)
        try app.run("PRAGMA journal_mode = WAL; PRAGMA wal_autocheckpoint = 0")
    }

    private func contents() throws -> [String: Data] {
        let folder = source.deletingLastPathComponent()
        let names = try FileManager.default.contentsOfDirectory(atPath: folder.path)
        return try Dictionary(
            uniqueKeysWithValues: names.map { ($0, try Data(contentsOf: folder.appending(path: $0))) })
    }

    @Test func aCoreDataStoreIsReadWithItsWALAndLeftAsItWas() async throws {
        try app.run(
            """
            CREATE TABLE Z_PRIMARYKEY (Z_ENT INTEGER PRIMARY KEY, Z_NAME VARCHAR, Z_SUPER INTEGER, Z_MAX INTEGER);
            CREATE TABLE Z_METADATA (Z_VERSION INTEGER); CREATE TABLE ZTAG (Z_PK INTEGER PRIMARY KEY, ZLABEL VARCHAR);
            INSERT INTO Z_PRIMARYKEY VALUES (1, 'Spot', 0, 2), (2, 'Camp', 1, 0), (3, 'Tag', 0, 0);
            CREATE TABLE ZSPOT (Z_PK INTEGER PRIMARY KEY, Z_ENT INTEGER, Z_OPT INTEGER, ZLATITUDE FLOAT, ZLONGITUDE FLOAT,
                ZLATITUDE1 FLOAT, ZLONGITUDE1 FLOAT, ZCREATED TIMESTAMP, ZTITLE VARCHAR, ZUUID BLOB, ZPHOTO BLOB);
            INSERT INTO ZSPOT VALUES (1, 1, 4, 45.5, -73.5, NULL, NULL, 731685900.5, '007', x'000102030405060708090a0b0c0d0e0f', x'ffd8'),
                (2, 2, 1, NULL, NULL, 30.25, -97.75, NULL, '42', NULL, NULL)
            """)
        let before = try contents()
        let store = try scratch.open()
        let report = try await store.importSources([source])
        #expect(try contents() == before)
        let rows = try await store.rows(in: "Model")
        #expect(rows.map(\.coordinate) == [at(45.5, -73.5), at(30.25, -97.75)])
        #expect(
            rows.map(\.name) == ["007", "42"] && rows.map { $0.fields["entity"] } == [.text("Spot"), .text("Camp")])
        #expect(rows[0].time == date("2024-03-09T14:05:00Z") + 0.5)
        #expect(rows[0].fields["uuid"] == .text("00010203-0405-0607-0809-0A0B0C0D0E0F"))
        #expect(report.skippedFiles.map(\.name).map { $0.hasSuffix("Model.sqlite/Tag") } == [true])
        #expect(report.warnings.contains { $0.contains("binary data in \"photo\"") })

        try app.run("UPDATE ZSPOT SET ZTITLE = 'Lake' WHERE Z_PK = 2; DELETE FROM ZSPOT WHERE Z_PK = 1")
        let refreshed = try await store.refreshSources()
        #expect((refreshed.updated, refreshed.removed) == (1, 1))
        #expect(try await store.rows(in: "Model").map(\.id) == [rows[1].id])
    }

    @Test func rowsAddedByHandToATrailAreOneLine() async throws {
        try app.run(
            """
            CREATE TABLE ZITEM (Z_PK INTEGER PRIMARY KEY, Z_ENT INTEGER, Z_OPT INTEGER, ZLATITUDE FLOAT, ZLONGITUDE FLOAT, ZTIMESTAMP TIMESTAMP);
            INSERT INTO ZITEM VALUES (1, 1, 1, 37.3, -122.0, 700000000), (2, NULL, NULL, 45.5, -73.5, NULL), (3, NULL, NULL, 30.2, -97.7, NULL)
            """)
        let store = try scratch.open()
        #expect(try await store.importSources([source]).fixes == 3)
        #expect(
            try await store.frame(Query(viewport: Viewport(bounds: .world, zoom: 3))).lines.map(\.coordinates.count)
                == [3])
    }

    @Test func eachPlainTableWithPositionsIsALayer() async throws {
        try app.run(
            """
            CREATE TABLE "bus stops" (code TEXT PRIMARY KEY, lat TEXT, lon TEXT, covered BOOLEAN) WITHOUT ROWID;
            CREATE TABLE zones (name, shape); CREATE TABLE fares (price);
            INSERT INTO "bus stops" VALUES ('007', '1.5', '2.5', 1); INSERT INTO zones VALUES ('A', 'POLYGON ((0 0, 1 0, 1 1, 0 0))')
            """)
        let store = try scratch.open()
        let report = try await store.importSources([source.deletingLastPathComponent()])
        #expect(try await store.layerCounts() == ["bus stops places 1", "zones shapes 1"])
        #expect(try await store.rows(in: "bus stops")[0].fields == ["code": .text("007"), "covered": .boolean(true)])
        #expect(report.parts[0].keyFields == ["code"] && report.skippedFiles.count == 1)
    }

    @Test func aDatabaseWithoutPositionsOrWithDamageIsRefused() async throws {
        try app.run(
            "CREATE TABLE fares (price); INSERT INTO fares VALUES (zeroblob(90000)); PRAGMA wal_checkpoint(TRUNCATE)")
        let store = try scratch.open()
        await expectError(.badSource, "Model.sqlite", "\"price\"") { try await store.importSources([source]) }
        let cut = try scratch.file("cut.sqlite", Data(contentsOf: source).prefix(5000))
        await expectError(.badSource, "cut.sqlite", "damaged") { try await store.importSources([cut]) }
        await expectError(.badSource, "Ambit store") { try await store.importSources([scratch.url]) }
    }
}
