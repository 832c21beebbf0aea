import Ambit
import Foundation
import Testing

@testable import TestSupport

@Suite struct ContainerTests {
    static func ride(_ day: Int) -> String {
        let points = [1, 2].map {
            "<trkpt lat=\"\($0)\" lon=\"\(day)\"><time>2024-03-0\(day)T10:00:0\($0)Z</time></trkpt>"
        }
        return "<gpx><trk><trkseg>\(points.joined())</trkseg></trk></gpx>"
    }

    @Test func aFolderSharesOneTrackAndListsWhatItSkips() async throws {
        let scratch = try Scratch()
        _ = try scratch.file("rides/1.gpx", Self.ride(1))
        _ = try scratch.file("rides/2.gpx.gz", gzipped(Data(Self.ride(2).utf8)))
        _ = try scratch.file("rides/3.fit.gz", gzipped(TrackerFileTests.fit))
        let others = [
            "stops.csv": "name,lat,lon\na,1,2", "activities.csv": "id,name\n1,\"never closed",
            "Settings.json": "{\"on\": true}",
            "log.json": "[2024] not JSON", "index.html": "<!doctype html><html>", ".hidden.csv": "lat,lon\n1,2",
            "empty.gpx": "",
            "IMG_1.jpg.json": "{\"geoData\": {\"latitude\": 1, \"longitude\": 2}}",
        ]
        for (name, text) in others { _ = try scratch.file(name, text) }
        try FileManager.default.createSymbolicLink(
            at: scratch.folder.appending(path: "loop"), withDestinationURL: scratch.folder)
        let (store, name) = (try scratch.open(), scratch.folder.lastPathComponent)
        let report = try await store.importSources([scratch.folder])
        #expect(try await store.layerCounts() == ["\(name) track 6", "stops places 1"])
        #expect(try await store.frame(Query(viewport: Viewport(bounds: .world, zoom: 5))).lines.count == 3)
        let skipped = Set(report.skippedFiles.map { $0.name.dropFirst(scratch.folder.path.count + 1).description })
        #expect(skipped == Set(others.keys).subtracting(["stops.csv"]).union(["loop", "test.ambit"]))
        #expect(try await store.importSources([scratch.folder]).unchanged == 7)
    }

    @Test(arguments: [
        ("rides/2.gpx", String(ride(2).dropLast(20))), ("Records.json", "{\"locations\": [{\"latitudeE7\": 1"),
        ("a.csv", "lat,lon\n1,2,3"),
    ])
    func aBrokenFileInAnArchiveIsNamedAndTheRestLands(name: String, text: String) async throws {
        let scratch = try Scratch()
        let store = try scratch.open()
        let archive = try scratch.file("export.zip", zipped(["rides/1.gpx": Self.ride(1), name: text]))
        let skipped = try await store.importSources([archive]).skippedFiles
        #expect(
            skipped.map { $0.isBroken && $0.name.hasSuffix("export.zip/\(name)") && $0.reason.contains("line") } == [
                true
            ])
        #expect(try await store.layerCounts() == ["export track 2"])
    }

    @Test func damagedPackingIsRefused() async throws {
        let text = "lat,lon\n" + (0..<500).map { "1.\($0),2\n" }.joined()
        let (gzip, zip) = (gzipped(Data(text.utf8)), zipped(["a.csv": text]))
        #expect(
            try await Imported(gzip + gzipped(Data("3,4\n".utf8)), as: "a.csv.gz").store.layerCounts() == [
                "a places 501"
            ])
        await expectError(.badSource, "a.gz", "cut off") { _ = try await Imported(gzip.dropLast(9), as: "a.gz") }
        await expectError(.badSource, "a.gz", "damaged") {
            _ = try await Imported(gzip.dropLast(8) + Data(count: 8), as: "a.gz")
        }
        await expectError(.badSource, "a.zip", "cut off") { _ = try await Imported(zip.dropLast(30), as: "a.zip") }
        await expectError(.badSource, "nothing in it", "a.zip/notes.txt") {
            _ = try await Imported(zipped(["notes.txt": "hi"]), as: "a.zip")
        }
        let nested = (0..<6).reduce(Data(text.utf8)) { data, _ in gzipped(data) }
        await expectError(.badSource, "5 archives deep") { _ = try await Imported(nested, as: "a.gz") }
    }
}
