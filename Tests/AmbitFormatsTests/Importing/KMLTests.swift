import Ambit
import Foundation
import Testing

@testable import TestSupport

@Suite struct KMLTests {
    static let document = """
        <?xml version="1.0" encoding="UTF-8"?>
        <!-- not <gpx> -->
        <kml xmlns="http://www.opengis.net/kml/2.2"><Document><name>Trip</name>
          <Schema><SimpleField name="zip" type="string"/></Schema>
          <Folder><name>Food</name>
            <Placemark><name>Café &amp; bar</name><description><![CDATA[<b>Good</b>]]></description>
              <LookAt><longitude>1</longitude><gx:TimeStamp><when>1999</when></gx:TimeStamp></LookAt>
              <TimeSpan><begin>2024-03</begin></TimeSpan>
              <ExtendedData><Data name="price"><displayName>Price (€)</displayName><value>2.5</value></Data>
                <SchemaData><SimpleData name="zip">75001</SimpleData></SchemaData></ExtendedData>
              <Point><coordinates> 2.35, 48.85, 0 </coordinates></Point></Placemark></Folder>
          <Placemark><name>Park</name><MultiGeometry><LineString><coordinates>0,0,5 1,1,5</coordinates></LineString>
            <Polygon><innerBoundaryIs><LinearRing><coordinates>1,1 2,1 2,2 1,1</coordinates></LinearRing></innerBoundaryIs>
            <outerBoundaryIs><LinearRing><coordinates>0,0 9,0 9,9 0,0</coordinates></LinearRing></outerBoundaryIs></Polygon>
          </MultiGeometry></Placemark>
          <Placemark><name>Walk</name><gx:Track><when>2024-03-09T10:00:00Z</when><when>2024-03-09T10:01:00Z</when>
            <gx:coord>2 48 30</gx:coord><gx:coord>2.1 48 31</gx:coord>
            <ExtendedData><SchemaData><gx:SimpleArrayData name="speed"><gx:value>1.5</gx:value><gx:value/></gx:SimpleArrayData>
            </SchemaData></ExtendedData></gx:Track></Placemark>
        </Document></kml>
        """

    @Test(arguments: [Data(document.utf8), zipped(["files/notes.txt": "hello", "doc.kml": document])])
    func placemarksBecomePlacesShapesAndTracks(file: Data) async throws {
        let imported = try await Imported(file, as: "trip.kmz")
        #expect(
            try await imported.store.layerCounts() == ["trip places 1", "trip_track track 2", "trip_shapes shapes 1"])
        let cafe = try await imported.rows(in: "trip")[0]
        #expect(
            (cafe.name, cafe.coordinate, cafe.time) == ("Café & bar", at(48.85, 2.35), date("2024-03-01T00:00:00Z")))
        #expect(
            cafe.fields == [
                "description": .text("<b>Good</b>"), "price": .number(2.5), "zip": .text("75001"),
                "folder": .text("Food"),
            ])
        #expect(try await imported.store.layers()[0].fields.first { $0.name == "price" }?.label == "Price (€)")
        #expect(
            try imported.scratch.sql("SELECT longitude, altitude, speed FROM trip_track") == [
                "2.0|30.0|1.5", "2.1|31.0|",
            ])
        #expect(
            try await imported.store.exported(["trip_shapes"], as: .csv).contains(
                "GEOMETRYCOLLECTION (POLYGON ((0 0, 9 0, 9 9, 0 0), (1 1, 2 1, 2 2, 1 1)), LINESTRING (0 0, 1 1))"))
    }

    @Test func theTableThatArcGISWritesBecomesFields() async throws {
        let page =
            "<html><table><tr><td>Oak</td></tr><tr><td>Type</td><td>A &amp; B</td></tr><tr bgcolor='x'><td>Age</td><td>12</td></tr></table></html>"
        let text =
            "<kml><Placemark><description><![CDATA[\(page)]]></description><Point><coordinates>1,2</coordinates></Point></Placemark></kml>"
        #expect(
            try await Imported(text, as: "a.kml").rows()[0].fields == ["Type": .text("A & B"), "Age": .integer(12)])
    }

    @Test func neitherEntitiesNorLinksAreFetched() async throws {
        let scratch = try Scratch()
        let secret = try scratch.file("secret.txt", "classified")
        let entity = """
            <!DOCTYPE kml [<!ENTITY x SYSTEM "\(secret.absoluteString)">]>
            <kml><Placemark><name>&x;</name><Point><coordinates>1,2</coordinates></Point></Placemark></kml>
            """
        await expectError(.badSource, "line 2", "Entity 'x'") { _ = try await Imported(entity, as: "a.kml") }
        let link = try await Imported(
            "<kml><NetworkLink><Link><href>other.kml?key=abc</href></Link></NetworkLink></kml>", as: "a.kml")
        #expect(link.report.warnings.first?.contains("links to other.kml?key=, which is not followed") == true)
    }
}
