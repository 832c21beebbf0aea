import Ambit
import Foundation
import Testing

@testable import TestSupport

@Suite struct GPXTests {
    private static let walk = """
          <?xml version="1.0" encoding="UTF-8"?>
        <gpx version="1.1" xmlns="http://www.topografix.com/GPX/1/1" xmlns:x="urn:x">
          <metadata><time>2020-01-01T00:00:00Z</time></metadata>
          <wpt lat="1" lon="2"><ele>30.5</ele><name>007</name><desc><![CDATA[<b>Café</b>]]> &amp; bar</desc><link href="https://example.org/?a=1&amp;b=2"/></wpt>
          <rte><name>Plan</name><rtept lat="1" lon="1"><name>Start</name></rtept><rtept lat="2" lon="2"/></rte>
          <trk><name>Walk</name>
            <trkseg>
              <trkpt lat="1" lon="1"><ele>5</ele><time>2024-01-01T10:00:00.25+01:00</time><extensions><x:e><x:hr>90</x:hr></x:e></extensions></trkpt>
              <trkpt lat="2" lon="1"><time>2024-01-01T09:01:00Z</time></trkpt>
            </trkseg>
            <trkseg><trkpt lat="3" lon="1"/><trkpt lat="4" lon="1"/><trkpt lat="3" lon="1"/><trkpt lon="1"/></trkseg>
          </trk>
        </gpx>
        """

    @Test(arguments: [
        Data(walk.utf8), walk.replacing("UTF-8", with: "UTF-16").data(using: .utf16),
        walk.replacing("UTF-8", with: "ISO-8859-1").data(using: .isoLatin1),
    ])
    func waypointsRoutesAndTracksAreRead(bytes: Data?) async throws {
        let data = try await Imported(#require(bytes), as: "walk.gpx")
        #expect((data.report.places, data.report.shapes, data.report.fixes, data.report.skipped) == (1, 1, 5, 1))
        let frame = try await data.store.frame(Query())
        #expect(frame.rows.map(\.name) == ["007", "Plan"])
        #expect(
            frame.rows[0].fields == [
                "ele": .number(30.5), "desc": .text("<b>Café</b> & bar"), "link": .text("https://example.org/?a=1&b=2"),
            ])
        #expect(Set(frame.lines.map { $0.coordinates.map(\.latitude) }) == [[1, 2], [3, 4, 3]])
        #expect(
            try data.scratch.sql("SELECT time, ambit_utc_offset, altitude, hr FROM walk_track LIMIT 1") == [
                "1704099600.25|3600|5.0|90"
            ])
    }

    @Test func aRecordingThatHasGrownCarriesOn() async throws {
        let data = try await Imported(Self.walk, as: "walk.gpx")
        let longer = Self.walk.replacing(#"<trkpt lon="1"/>"#, with: #"<trkpt lat="9" lon="1"/>"#)
        let report = try await data.add(longer, as: "walk.gpx")
        #expect((report.fixes, report.unchanged) == (1, 7))
        #expect(try await data.store.frame(Query()).lines.contains { $0.coordinates.map(\.latitude) == [3, 4, 3, 9] })
    }

    @Test func entitiesAreNeverExpanded() async throws {
        let scratch = try Scratch()
        let other = try scratch.file("other.txt", "private")
        let text =
            #"<!DOCTYPE gpx [<!ENTITY e SYSTEM "\#(other)">]><gpx><wpt lat="1" lon="1"><name>&e;</name></wpt></gpx>"#
        await expectError(.badSource, "Entity 'e' not defined") { _ = try await Imported(text, as: "a.gpx") }
    }

    @Test(arguments: [
        (String(walk.prefix(600)), "the file ends early"),
        ("<gpx>\n<wpt lat='1' lon='1'></trk></gpx>", "line 2: expected well-formed XML"),
        ("<svg></svg>", "found <svg>"), ("<?xml version='1.0'?>", "expected well-formed XML"),
    ])
    func malformedFilesAreRefused(text: String, message: String) async {
        await expectError(.badSource, message) { _ = try await Imported(text, as: "a.gpx") }
    }

    @Test func aWarningCountsTheBlankLinesBeforeTheRoot() async throws {
        let imported = try await Imported(
            "\n\n<gpx>\n<wpt lat=\"99\" lon=\"1\"/><wpt lat=\"1\" lon=\"1\"/></gpx>", as: "a.gpx")
        #expect(imported.report.warnings.map { $0.contains("line 4") } == [true])
    }
}
