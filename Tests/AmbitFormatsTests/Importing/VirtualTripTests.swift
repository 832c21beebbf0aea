import Ambit
import Foundation
import Testing

@testable import TestSupport

@Suite struct VirtualTripTests {
    private static let fixes = (0..<10).map { (latitude: 45 + Double($0) / 1000, time: "2024-03-09T10:0\($0):00Z") }

    /// The ten fixes are about a kilometre from end to end.
    private func expectTrip(in file: Data, isVirtual: Bool) async throws {
        let imported = try await Imported(file, as: "ride")
        #expect(imported.report.fixes == 10)
        let distance = try await imported.store.timeline().days.reduce(0) { $0 + $1.distance }
        #expect(isVirtual ? distance == 0 : abs(distance - 1000) < 20, "\(distance)")
    }

    @Test(arguments: [
        ("StravaGPX", "<type>VirtualRide</type>", true), ("StravaGPX", "<type>17</type>", true),
        ("Garmin Connect", "<type>treadmill_running</type>", true), ("Zwift", "", true),
        ("StravaGPX", "<name>Zwift - Hills</name>", true), ("Logger", "<type>17</type>", false),
        ("StravaGPX", "<name>Virtual 5K past the indoor pool</name><type>running</type>", false),
    ])
    func gpxSaysSoInItsTypeCreatorOrTitle(creator: String, header: String, isVirtual: Bool) async throws {
        let points = Self.fixes.map { "<trkpt lat='\($0.latitude)' lon='7'><time>\($0.time)</time></trkpt>" }
        let text = "<gpx creator='\(creator)'><trk>\(header)<trkseg>\(points.joined())</trkseg></trk></gpx>"
        try await expectTrip(in: Data(text.utf8), isVirtual: isVirtual)
    }

    @Test(arguments: [
        ("VirtualRide", "", "", true), ("Biking", "<Creator><Name>Zwift</Name></Creator>", "", true),
        ("Biking", "", "<Author><Name>Rouvy</Name></Author>", true),
        ("Biking", "<Creator><Name>Edge 530</Name></Creator>", "", false),
    ])
    func tcxMaySaySoOnlyAtItsEnd(sport: String, creator: String, author: String, isVirtual: Bool) async throws {
        let points = Self.fixes.map {
            "<Trackpoint><Time>\($0.time)</Time><Position><LatitudeDegrees>\($0.latitude)</LatitudeDegrees>"
                + "<LongitudeDegrees>7</LongitudeDegrees></Position></Trackpoint>"
        }
        let activity = "<Activity Sport='\(sport)'><Lap><Track>\(points.joined())</Track></Lap>\(creator)</Activity>"
        let text = "<TrainingCenterDatabase><Activities>\(activity)</Activities>\(author)</TrainingCenterDatabase>"
        try await expectTrip(in: Data(text.utf8), isVirtual: isVirtual)
    }

    /// Each session is the number of its first fix, and its sub-sport.
    private func fit(sessions: [(start: Int, subSport: UInt8)]) -> Data {
        var body: [UInt8] = [0x40, 0, 0, 20, 0, 3, 253, 4, 0x86, 0, 4, 0x85, 1, 4, 0x85]
        for (number, fix) in Self.fixes.enumerated() {
            let values = [1_000_000_000 + number * 60, Int(fix.latitude / 180 * 0x1p31), 1 << 26]
            body += [0] + values.flatMap { littleEndian($0, 4) }
        }
        body += [0x41, 0, 0, 18, 0, 3, 2, 4, 0x86, 5, 1, 0, 6, 1, 0]
        for (start, subSport) in sessions { body += [1] + littleEndian(1_000_000_000 + start * 60, 4) + [2, subSport] }
        return Data([[12, 16, 0, 0], littleEndian(body.count, 4), Array(".FIT".utf8), body, [0, 0]].joined())
    }

    @Test(arguments: [(58, true), (6, true), (1, true), (7, false), (0, false)] as [(UInt8, Bool)])
    func fitSaysSoInItsSubSport(subSport: UInt8, isVirtual: Bool) async throws {
        try await expectTrip(in: fit(sessions: [(0, subSport)]), isVirtual: isVirtual)
    }

    @Test func onlyTheIndoorSessionOfSeveralIsFlagged() async throws {
        let imported = try await Imported(fit(sessions: [(0, 7), (4, 6), (7, 0)]), as: "brick.fit")
        #expect(try imported.scratch.sql("SELECT ambit_id FROM brick WHERE ambit_flag") == ["5", "6", "7"])
    }
}
