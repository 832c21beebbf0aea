import Ambit
import Foundation
import Testing

@testable import TestSupport

@Suite struct TrackerFileTests {
    @Test func aRecorderFileIsOneDeviceInMetresPerSecond() async throws {
        let imported = try await Imported(
            """
            2024-03-01T09:00:09Z\t*                 \t{"_type":"location","lat":40.5,"lon":-77.25,"tst":1709283600,"vel":18,"topic":"owntracks/me/phone"}
            2024-03-01T09:01:00Z\tlwt               \t0
            2024-03-01T09:01:00Z\tevent             \t{"_type":"transition","lat":1,"lon":1,"tst":1709283660}
            2024-03-01T09:02:00Z *   {"_type":"location","lat":40.6,"lon":-77.25,"tst":1709283720,"tid":"ab","SSID":"private"}\r2024-03-01T09:02:30Z * {"_type":"lwt"}
            2024-03-01T09:03:00Z\twaypoints         \t{"_type":"waypoints","waypoints":[{"_type":"waypoint","desc":"Home","lat":4,"lon":5}]}
            """, as: "march.rec")
        #expect(
            try imported.scratch.sql("SELECT time, device, speed FROM march") == [
                "1709283600|me/phone|5.0", "1709283720|me/phone|",
            ])
        #expect(try await imported.rows(in: "march_places").map(\.name) == ["Home"])
        #expect(imported.report.skipped == 3)
        await expectError(.badSource, "cut.rec, line 2", "ends early") {
            let line =
                "2024-03-01T09:00:09Z\t*\t{\"_type\":\"location\",\"lat\":40.5,\"lon\":-77.25,\"tst\":1709283600}\n"
            try await imported.add(line + line.dropLast(9), as: "cut.rec")
        }
    }

    @Test func overlandTellsFixesFromVisitsAndEvents() async throws {
        func entry(_ properties: String) -> String {
            #"{"type":"Feature","geometry":{"type":"Point","coordinates":[-77.25,40.5]},"properties":{"timestamp":"2024-03-09T14:05:00-0500","#
                + properties + "}}"
        }
        let entries = [
            #""speed":-1,"horizontal_accuracy":5,"battery_level":0.5"#, #""action":"visit","arrival_date":null"#,
            #""type":"trip""#,
        ]
        let imported = try await Imported(
            #"{"locations":["# + entries.map(entry).joined(separator: ",") + "]}", as: "batch.json")
        #expect(try await imported.store.layerCounts() == ["batch track 1", "batch_visits places 1"])
        #expect(
            try imported.scratch.sql("SELECT time, ambit_utc_offset, speed, accuracy, battery FROM batch") == [
                "1710011100|-18000||5.0|50"
            ])
    }

    @Test func tcxActivitiesAreSeparateLines() async throws {
        func point(_ second: Int, _ latitude: Double?) -> String {
            let position = latitude.map {
                "<Position><LatitudeDegrees>\($0)</LatitudeDegrees><LongitudeDegrees>7</LongitudeDegrees></Position>"
            }
            return
                "<Trackpoint><Time>2024-03-09T10:00:0\(second)Z</Time>\(position ?? "")<HeartRateBpm><Value>9\(second)</Value></HeartRateBpm></Trackpoint>"
        }
        let imported = try await Imported(
            """
                  <?xml version="1.0"?><TrainingCenterDatabase><Activities>
            <Activity Sport="Running"><Lap><Track>\(point(0, nil))\(point(1, 50))</Track></Lap><Lap><Track>\(point(2, 51))</Track></Lap></Activity>
            <Activity><Lap><Track>\(point(3, 52))\(point(4, 53))</Track></Lap></Activity></Activities></TrainingCenterDatabase>
            """, as: "run.tcx")
        #expect(try await imported.values("heart_rate") == [91, 92, 93, 94].map(FieldValue.integer))
        #expect(try await imported.frame(0, 40, 10, 60, zoom: 6).lines.map(\.coordinates.count) == [2, 2])
        #expect(imported.report.skipped == 1)
    }

    /// Three records: big-endian with a developer's field, one with a compressed time, and one with no position.
    static let fit: Data = {
        func big(_ value: Int, _ size: Int) -> [UInt8] { littleEndian(value, size).reversed() }
        let start = 1_000_000_030
        let messages: [[UInt8]] = [
            [0x60, 0, 1, 0, 20, 4, 253, 4, 0x86, 0, 4, 0x85, 1, 4, 0x85, 2, 2, 0x84, 1, 0, 3, 0],
            [0], big(start, 4), big(1 << 29, 4), big(-(1 << 30), 4), big(3001, 2), [9, 9, 9],
            [0x41, 0, 0, 20, 0, 3, 0, 4, 0x85, 1, 4, 0x85, 6, 2, 0x84],
            [0xA0 | 3], littleEndian(1 << 28, 4), littleEndian(0, 4), littleEndian(2500, 2),
            [0xA0 | 4], littleEndian(0x7FFF_FFFF, 4), littleEndian(0x7FFF_FFFF, 4), littleEndian(0xFFFF, 2),
            [0x42, 0, 0, 34, 0, 2, 253, 4, 0x86, 5, 4, 0x86], [2], littleEndian(start, 4),
            littleEndian(start + 7200, 4),
        ]
        let body = Array(messages.joined())
        return Data([[12, 16, 0, 0], littleEndian(body.count, 4), Array(".FIT".utf8), body, [0, 0]].joined())
    }()

    @Test func fitFollowsItsDefinitionsAndCompressedTimes() async throws {
        let imported = try await Imported(Self.fit, as: "ride.bin")
        #expect(
            try imported.scratch.sql("SELECT latitude, longitude, time, altitude, speed, ambit_utc_offset FROM ride")
                == [
                    "45.0|-90.0|1631065630|100.2||7200", "22.5|0.0|1631065635||2.5|7200",
                ])
        #expect(imported.report.skipped == 1)
        let damaged = try await Imported(Self.fit.dropLast() + [1], as: "ride.fit")
        #expect(damaged.report.warnings.first?.contains("checksum") == true)
    }

    @Test func aFITFileCutOffAnywhereIsRefused() async throws {
        for length in stride(from: 12, to: Self.fit.count - 2, by: 7) {
            await expectError(.badSource, "ride.fit, byte", "cut off") {
                _ = try await Imported(Self.fit.prefix(length), as: "ride.fit")
            }
        }
    }
}
