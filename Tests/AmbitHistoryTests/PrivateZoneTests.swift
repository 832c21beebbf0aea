import Ambit
import Foundation
import Testing

@testable import TestSupport

@Suite struct PrivateZoneTests {
    private let home = at(48.8566, 2.3522)

    @Test(arguments: ExportFormat.allCases) func anExportHasNothingOfAZoneAndItsLinesBreakThere(format: ExportFormat)
        async throws
    {
        var walk = Journey(from: home.moved(east: -1000, north: 0), at: "2024-03-05T06:00:00Z")
        walk.go(to: home.moved(east: 1000, north: 0), seconds: 600)
        let store = try await Imported(fixes: walk.fixes(of: .init(jitter: 0))).store
        try await store.edit { [home] in
            try $0.addPlace(at: home, fields: ["name": .text("Secret")], to: "pins")
            try $0.addPlace(at: home.moved(east: 0, north: 900), fields: ["name": .text("Bakery")], to: "pins")
            try $0.addPrivateZone(PrivateZone("Home", center: home, radius: 250))
        }
        let file = try Scratch().folder.appending(path: "walk.\(format)")
        #expect(
            try await store.export(Query(), as: format, to: file).warnings == ["Left out 16 records in private zones."])
        let copy = try await Imported(Data(contentsOf: file), as: file.lastPathComponent).store
        let frame = try await copy.frame(Query(viewport: Viewport(center: home, zoom: 14, width: 800, height: 600)))
        #expect(frame.rows.map(\.name) == ["Bakery"] && frame.lines.count == 2)
        #expect(frame.lines.flatMap(\.coordinates).allSatisfy { $0.distance(to: home) > 250 })

        #expect(try await store.export(Query(), as: format, to: file, includingPrivateZones: true).records == 63)
        try await store.undo()
        #expect(try await store.privateZones().isEmpty)
        #expect(try await store.export(Query(), as: format, to: file).records == 61)
    }

    @Test func googlesJourneysThatTouchAZoneAreLeftOutAndOtherUnplacedRecordsStay() async throws {
        func journey(_ hour: Int, _ latitudes: [Double]) -> String {
            let points = latitudes.map { #"{"latE7": \#(Int($0 * 1e7)), "lngE7": 23522000}"# }
            return """
                {"activitySegment": {"startLocation": \(points[0]), "endLocation": \(points[2]), "activityType": "WALKING",
                "duration": {"startTimestamp": "2024-03-05T\(hour):00:00Z", "endTimestamp": "2024-03-05T\(hour):50:00Z"},
                "waypointPath": {"waypoints": [\(points.joined(separator: ","))]}}}
                """
        }
        let journeys = [
            [48.8566, 48.87, 48.88], [48.88, 48.8566, 48.84], [48.84, 48.83, 48.82], [48.82, 48.83, 48.8566],
        ]
        let text = journeys.enumerated().map { journey(10 + $0, $1) }.joined(separator: ",")
        let store = try await Imported(#"{"timelineObjects": [\#(text)]}"#, as: "may.json").store
        try await store.edit { [home] in
            try $0.addPlace(at: nil, fields: ["name": .text("Nowhere")], to: "pins")
            try $0.addPrivateZone(PrivateZone("Home", hiding: home))
        }
        let exported = try await store.exported(as: .geoJSON)
        #expect(!exported.contains("48.85") && exported.contains("Nowhere"))
        #expect(exported.components(separatedBy: "LINESTRING").count == 2)
    }

    @Test func aZoneThatHidesAPlaceCoversItWithoutPointingToIt() {
        for place in [home, at(-16.8, 180), at(90, 0)] {
            let zones = (0..<50).map { _ in PrivateZone("Home", hiding: place, within: 200) }
            #expect(zones.allSatisfy { $0.center.distance(to: place) + 200 <= $0.radius })
        }
        #expect((0..<50).contains { _ in PrivateZone("Home", hiding: home).center.distance(to: home) > 50 })
    }

    @Test func aWrongOrDamagedZoneIsRefused() async throws {
        let data = try await Imported("name,lat,lon\nOak,1,2")
        for (zone, phrase) in [
            (PrivateZone(" ", center: home, radius: 9), "line of text"),
            (.init("A", center: at(91, 0), radius: 9), "91"),
            (.init("A", center: home, radius: .nan), "metres"),
        ] {
            let error = await #expect(throws: AmbitError.self) {
                try await data.store.edit { try $0.addPrivateZone(zone) }
            }
            #expect(error?.description.contains(phrase) == true)
        }
        await expectError(.notFound, "Flat") { try await data.store.edit { try $0.removePrivateZone(named: "Flat") } }
        try data.scratch.sql("INSERT INTO ambit_zones VALUES (1, 'Flat', 'north', 2, 100)")
        await expectError(.storage, "Flat", "damaged") { _ = try await data.store.exported(as: .csv) }
    }
}
