import Ambit
import AmbitExplorer
import Foundation
import Testing

@testable import AmbitStore
@testable import TestSupport

/// Formats/format-1.ambit was written by the first release, and never changes. Every release must open all of it.
@Suite struct FormatTests {
    struct Note: Codable, Identifiable, Equatable {
        var id = UUID(uuid: (1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16))
        var name = "Lunch"
        var coordinate = at(40.5, -77.25)
        var tags = ["a", "b"]
        var picture = Data([0, 255])
        var isDone = true
        var due = date("2024-03-09T12:00:00Z")
    }

    /// What it imported. Afterwards the oak was renamed, the elm was deleted, and a fix was flagged.
    static let sources = [
        "trees.csv": """
        id,name,lat,lon,height,native,planted,bed,Latitude
        T1,Oak,40.5,-77.25,21.5,true,1999-04-01T09:00:00+02:00,North,x
        T2,Elm,40.6,-77.26,9,false,2001-05-01,North,y
        T3,Yew,140,-77,,true,,South,z
        T4,Érable,-33.9,179.9,4,false,2020-01-01,South,
        """,
        "benches.json": """
        {"features": [{"attributes": {"OBJECTID": 1, "st": "G"}, "geometry": {"x": -77.2, "y": 40.4}}],
         "fields": [{"name": "st", "alias": "State", "domain": {"codedValues": [{"code": "G", "name": "Good"}]}}]}
        """,
        "beds.geojson": """
        {"type": "FeatureCollection", "features": [
         {"type": "Feature", "properties": {"name": "Pond"}, "geometry": {"type": "Polygon",
          "coordinates": [[[0, 0], [9, 0], [9, 9], [0, 9], [0, 0]], [[2, 2], [2, 4], [4, 4], [2, 2]]]}},
         {"type": "Feature", "properties": {}, "geometry": {"type": "LineString", "coordinates": [[170, 1], [-170, 2]]}}]}
        """,
        "walk.gpx": "<gpx><trk><name>Monday</name><trkseg>"
            + (0..<200).map {
                let time = Timestamp(seconds: 1_700_000_000 + 10 * Double($0)).iso
                return
                    #"<trkpt lat="\#(40 + Double($0) / 8192)" lon="-77"><ele>\#($0)</ele><time>\#(time)</time></trkpt>"#
            }.joined() + "</trkseg></trk></gpx>",
        "google.json": """
        {"semanticSegments": [{"startTime": "2024-03-09T08:00:00-05:00", "endTime": "2024-03-09T09:00:00-05:00",
          "visit": {"topCandidate": {"semanticType": "HOME", "placeLocation": {"latLng": "40.5°, -77.25°"}}}}]}
        """,
    ]

    private let scratch: Scratch

    init() throws {
        scratch = try Scratch()
        let saved = URL(filePath: #filePath).deletingLastPathComponent().appending(path: "Formats/format-1.ambit")
        try FileManager.default.copyItem(at: saved, to: scratch.url)
    }

    @Test func itUsesEveryTable() throws {
        let tables = try scratch.sql("SELECT name FROM sqlite_schema WHERE type = 'table' AND name GLOB 'ambit_*'")
        #expect(try tables.count == 15 && scratch.sql("PRAGMA user_version") == ["1"])
        #expect(try tables.filter { try scratch.sql("SELECT 1 FROM \($0)").isEmpty } == [])
    }

    @Test func itsRecordsAreAllThere() async throws {
        let store = try Store(at: scratch.url)
        #expect(try store.check().allSatisfy(\.isRepairable) && SystemTables(of: connection()).unknown.isEmpty)
        #expect(
            try await store.layerCounts() == [
                "beds shapes 2", "benches places 1", "google_visits places 1", "trees places 4", "walk track 201",
                "Note places 1", "tracks track 1",
            ])
        let trees = try await store.rows(in: "trees")
        #expect(trees.map(\.name) == ["Old oak", "Yew", "Érable", "From the shell"])
        #expect(trees.map(\.coordinate) == [at(40.5, -77.25), nil, at(-33.9, 179.9), at(1, 2)])
        #expect(trees[0].time == date("1999-04-01T07:00:00Z"))
        #expect(
            ["height", "native", "Latitude"].map { trees[0].fields[$0] } == [.number(21.5), .boolean(true), .text("x")])
        #expect(try await store.fetch(Note.self, id: Note().id) == Note())

        var everything = Query(viewport: Viewport(bounds: .world, zoom: 2))
        everything.measure = "height"
        let frame = try await store.frame(everything)
        #expect((frame.count, frame.fixCount, frame.flaggedCount, frame.shapeCount) == (6, 202, 1, 2))
        #expect(frame.summary?.sum == 25.5 && frame.shapes.map(\.geometry.polygons.first?.count) == [2, nil])
        let days = try await store.timeline(to: CalendarDay("2024-01-01"), layers: ["walk"]).days
        #expect(days.map(\.date.description) == ["2023-11-14"] && abs(days[0].distance - 2697) < 30)
    }

    @Test func whatWasChosenIsKept() async throws {
        let store = try Store(at: scratch.url)
        let layers = try await store.layers()
        #expect(layers[3].roles[.area] == "bed" && layers[3].keyFields == ["id"] && layers[3].credits == ["Made up"])
        #expect(layers[1].fields.first { $0.name == "st" }?.label == "State")
        let settings = try Explorer(store: store).settings()
        #expect(!settings.showsBaseMap && settings.pictureHosts == ["https://example.org"])
        #expect(try store.read { try $0.rejections().count } == 1)
    }

    @Test func itsKeysEditsAndDeletionsStillCount() async throws {
        let store = try Store(at: scratch.url)
        let report = try await store.importSources(Self.sources.map { try scratch.file($0, $1) })
        // The maple's date has no zone, so it gains the offset 0, which keeps it on its day.
        #expect(report.summary == "Added nothing; 1 updated; 206 unchanged; 1 skipped.")
        #expect(
            try await store.append(
                [Fix(at(41, -78), time: date("2024-01-01T00:00:00Z"), device: "phone")], to: "tracks") == 0)
        let elm = try #require(RecordID("4-2"))
        try await store.edit { try $0.restore(elm) }
        #expect(try await store.rows(in: "trees").map(\.name).prefix(2) == ["Old oak", "Elm"])
    }

    @Test func migrationsRunOnceInOrderAndOneThatFailsLeavesNoTrace() throws {
        func step(_ sql: String) -> Migrations.Step { { try $0.execute(sql) } }
        let sound = Migrations.released.steps + [step("CREATE TABLE t (a)"), step("INSERT INTO t VALUES (1)")]
        let broken = Migrations(steps: sound + [step("INSERT INTO t VALUES (2); SELECT nothing")])
        #expect(throws: AmbitError.self) { try broken.apply(to: connection()) }
        try Migrations(steps: sound).apply(to: connection())
        #expect(try scratch.sql("PRAGMA user_version; SELECT a FROM t") == [String(sound.count), "1"])
    }

    @Test func aStoreThatALaterReleaseUpgradesIsNoLongerReadOrWritten() async throws {
        let store = try Store(at: scratch.url)
        try await store.append([Fix(at(1, 2))], to: "walk")
        let later = Migrations(steps: Migrations.released.steps + [{ _ in }])
        try StoreFile.upgradeIfNeeded(connection(), by: later)
        await expectError(.newerFormat) { try await store.append([Fix(at(1, 2))], to: "walk") }
        await expectError(.newerFormat) { try store.saveSettings(["units": nil]) }
        await expectError(.newerFormat) { _ = try await store.layers() }
    }

    private func connection() throws -> Connection { try StoreFile.open(path: scratch.url.path, busyTimeout: 10) }
}
