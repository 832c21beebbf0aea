import Ambit
import Foundation
import Testing

@testable import TestSupport

@Suite struct UntidyXMLTests {
    @Test(arguments: [
        ("Salt & Vinegar", "Salt & Vinegar"), ("B&B &amp; R&D; &#233;&#xE9; &#", "B&B & R&D; éé &#"),
        ("<![CDATA[a &amp; <b> ]]]]>> &", "a &amp; <b> ]]> &"), ("<!-- <![CDATA[ & -->x &lt; y &", "x < y &"),
    ])
    func aBareAmpersandIsText(written: String, name: String) async throws {
        let point = "<wpt lat='1' lon='2'><name>\(written)</name><link href='https://example.org/?a=1&b=2'/></wpt>"
        let row = try #require(try await Imported("<gpx>\(point)</gpx>", as: "a.gpx").rows().first)
        #expect(row.name == name && row.fields["link"] == .text("https://example.org/?a=1&b=2"))
    }

    @Test(arguments: 0..<8) func aReferenceMayStraddleTwoChunks(shift: Int) async throws {
        let padding = String(repeating: " ", count: (1 << 18) - 40 - shift * 3)
        let text = "<gpx>\(padding)<wpt lat='1' lon='2'><name>&quot;<![CDATA[&]]>&</name></wpt></gpx>"
        #expect(try await Imported(text, as: "a.gpx").rows().map(\.name) == ["\"&&"])
    }

    @Test(arguments: [
        "7.1, 46.1, 900, 7.2, 46.2, 910,\n7.3,46.3,920", "7.1,46.1,7.2,46.2,7.3,46.3",
        "7.1,46.1,0,7.2,46.2,0,7.3,46.3,0,",
        "7.1,46.1,0, 7.2,46.2, 7.3,46.3,0", "7.1 , 46.1 7.2 ,46.2 7.3, 46.3", "7.1,46.1,5,1 7.2,46.2,5,2 7.3,46.3,5,3",
        "7.1, 46.1, 7.2, 46.2, 7.3, 46.3",
    ])
    func aKMLLineKeepsEveryVertexHoweverTheyAreSetApart(coordinates: String) async throws {
        let text =
            "<kml><Placemark><LineString><coordinates>\(coordinates)</coordinates></LineString></Placemark></kml>"
        let table = try await Imported(text, as: "a.kml").store.exported(as: .csv)
        #expect(table.contains("LINESTRING (7.1 46.1, 7.2 46.2, 7.3 46.3)"))
    }

    @Test func numbersThatMakeNoTuplesAreNotCutShort() async {
        let text = "<kml><Placemark><LineString><coordinates>1,2,3,4,5,6,7</coordinates></LineString></Placemark></kml>"
        await expectError(.badSource, "a vertex lacks a number") { _ = try await Imported(text, as: "a.kml") }
    }
}
