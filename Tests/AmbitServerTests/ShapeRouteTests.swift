import Ambit
import AmbitServer
import Foundation
import Testing

@testable import TestSupport

@Suite struct ShapeRouteTests {
    private let line = #"{"type":"LineString","coordinates":[[1,2],[3,4.5]]}"#
    private let polygon = #"{"type":"Polygon","coordinates":[[[0,0],[1,0],[1,1],[0,0]]]}"#

    @Test func aShapeIsAddedChangedAndUndone() throws {
        let client = try TrackerClient { $0.busyTimeout = 10 }
        func geometry() -> String { client.send("/api/records/1-1/geometry", method: "GET").text }
        let added = client.send("/api/records", #"{"layer":"paths","name":"Towpath","geometry":\#(line)}"#)
        #expect(added.status == 201 && added.text.contains("Towpath") && geometry() == line)
        #expect(client.send("/api/view?bbox=0,0,5,5&zoom=6", method: "GET").text.contains(line))

        let both = #"{"type":"GeometryCollection","geometries":[\#(polygon),\#(line)]}"#
        #expect(client.send("/api/records/1-1", #"{"geometry":\#(both)}"#, method: "PATCH").status == 200)
        #expect(geometry() == both)
        client.send("/api/edits", #"[{"op":"update","id":"1-1","geometry":\#(polygon)}]"#)
        #expect(geometry() == polygon)
        for _ in 1...2 { client.send("/api/undo") }
        #expect(geometry() == line)
        client.send("/api/undo")
        #expect(geometry().contains("not_found"))
    }

    @Test(arguments: [
        (#"{"type":"Point","coordinates":[1,2]}"#, "Point"), ("null", "geometry"),
        (#"{"type":"LineString","coordinates":[[1,2]]}"#, "line 1"),
        (#"{"type":"LineString","coordinates":[[1,2],[3]]}"#, "1 number"),
        (#"{"type":"LineString","coordinates":[[1,2],[3,95]]}"#, "latitude of point 2"),
        (#"{"type":"Polygon","coordinates":[[1,2],[3,4]]}"#, "geometry.coordinates"),
        (#"{"type":"MultiPolygon","coordinates":[[[[0,0],[1,0],[1,1],[0,1]]]]}"#, "first point"),
        (#"{"type":"GeometryCollection","geometries":[{"type":"GeometryCollection"}]}"#, "one GeometryCollection"),
        (#"{"type":"LineString","coordinates":[[1,2],[3,4]]},"lon":1,"lat":2"#, "a position"),
    ])
    func badGeometryIsRefusedByName(geometry: String, phrase: String) throws {
        let client = try TrackerClient { $0.busyTimeout = 10 }
        let reply = client.send("/api/records", #"{"layer":"paths","geometry":\#(geometry)}"#)
        #expect(reply.status == 400 && reply.text.contains(phrase), "\(reply.text)")
        #expect(try client.store.readLayers().isEmpty)
    }

    @Test func aPlaceTakesNoGeometry() throws {
        let client = try TrackerClient { $0.busyTimeout = 10 }
        client.send("/api/records", #"{"layer":"pins","lon":1,"lat":2}"#)
        #expect(client.send("/api/records/1-1", #"{"geometry":\#(line)}"#, method: "PATCH").status == 400)
        #expect(client.send("/api/records", #"{"layer":"pins","geometry":\#(line)}"#).status == 400)
    }
}

extension Response {
    var text: String { String(decoding: body, as: UTF8.self) }
}
