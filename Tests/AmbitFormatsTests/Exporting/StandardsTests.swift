import Ambit
import Foundation
import Testing

@testable import TestSupport

@Suite struct StandardsTests {
    private func geoJSON(of text: String) async throws -> String {
        try await Imported(text, as: "a.json").store.exported(as: .geoJSON)
    }

    @Test(arguments: [
        (#""Point","coordinates":[3,4,55]"#, #""Point","coordinates":[3,4,55]"#),
        (
            #""LineString","coordinates":[[170,5,10],[-170,7,30]]"#,
            #""MultiLineString","coordinates":[[[170,5,10],[180,6,20]],[[-180,6,20],[-170,7,30]]]"#
        ),
        (#""LineString","coordinates":[[170,5],[-180,5]]"#, #""LineString","coordinates":[[170,5],[180,5]]"#),
        (#""LineString","coordinates":[[-180,0],[180,0]]"#, #""LineString","coordinates":[[-180,0],[180,0]]"#),
        (
            #""Polygon","coordinates":[[[0,0],[0,9],[9,0],[0,0]],[[1,1],[2,1],[1,2],[1,1]]]"#,
            #""Polygon","coordinates":[[[0,0],[9,0],[0,9],[0,0]],[[1,1],[1,2],[2,1],[1,1]]]"#
        ),
        (
            #""Polygon","coordinates":[[[170,0],[170,9],[-170,9],[-170,0],[170,0]]]"#,
            #""MultiPolygon","coordinates":[[[[180,9],[170,9],[170,0],[180,0],[180,9]]],"#
                + #"[[[-180,0],[-170,0],[-170,9],[-180,9],[-180,0]]]]"#
        ),
    ])
    func geometryFollowsRFC7946(written: String, expected: String) async throws {
        let text = try await geoJSON(of: #"{"type":\#(written)}"#)
        #expect(text.contains(#""geometry":{"type":\#(expected)}"#), "\(text)")
    }

    @Test func aTrackIsCutWithItsTimesAndHeights() async throws {
        let times = #""times":["2024-03-09T10:00:00Z","2024-03-09T10:02:00Z"]"#
        let line = #"{"type":"LineString","coordinates":[[179.5,1,10],[-179.5,3,20]]}"#
        let text = try await geoJSON(of: #"{"type":"Feature","geometry":\#(line),"properties":{\#(times)}}"#)
        #expect(text.contains("[[[179.5,1,10],[180,2,15]],[[-180,2,15],[-179.5,3,20]]]"))
        #expect(text.contains(#""times":[["2024-03-09T10:00:00Z","2024-03-09T10:01:00Z"],["2024-03-09T10:01:00Z","#))
    }

    @Test func arraysAndObjectsStayWhatTheyWereAndSoDoesText() async throws {
        let properties = #""properties":{"a":[1,2],"b":{"c":[null]},"d":"[1,2]"}"#
        let original = try await Imported(
            #"{"type":"Feature","geometry":{"type":"Point","coordinates":[1,2]},\#(properties)}"#)
        for format in ExportFormat.allCases {
            #expect(try await geoJSON(of: original.store.exported(as: format)).contains(properties), "\(format)")
        }
    }

    @Test func gpxUsesItsOwnElementsInItsOrder() async throws {
        let elements = [
            "<ele>3</ele>", "<name>Spring</name>", "<cmt>Dry</cmt>", "<desc>Since May</desc>", "<src>Map</src>",
            "<link href=\"https://example.org/\"><text>More</text></link>", "<sym>Well</sym>", "<type>Water</type>",
            "<fix>3d</fix>", "<sat>7</sat>", "<hdop>1.5</hdop>",
        ]
        let odd = "<wpt lat='6' lon='7'><fix>good</fix><sat>7.5</sat></wpt>"
        let imported = try await Imported(
            "<gpx><wpt lat='5' lon='180'>\(elements.reversed().joined())</wpt>\(odd)</gpx>")
        let text = try await imported.store.exported(as: .gpx)
        #expect(text.contains("<wpt lat=\"5\" lon=\"-180\">\(elements.joined())</wpt>"), "\(text)")
        #expect(text.contains("<wpt lat=\"6\" lon=\"7\"><extensions>"), "\(text)")
    }
}
