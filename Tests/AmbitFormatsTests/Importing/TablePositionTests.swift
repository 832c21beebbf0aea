import Ambit
import Foundation
import Testing

@testable import TestSupport

@Suite struct TablePositionTests {
    @Test(arguments: [
        "coordinates,name\n\"40.5, -77.25\",a", "where it is;name\n40.5001 -77.2499;a",
        "lng_lat,name\n\"-77.25,40.5\",a",
        "GPS;name\n40,5, -77,25;a", "location\tname\n40°30'0\"N 77°15'0\"W\ta", "position|name\nW 77 15 N 40 30|a",
        "Location 1,name\n\"1 High St\n(40.5, -77.25)\",a", "geo point,name\n\"geo:40.5,-77.25;u=10\",a",
        "the_geom,name\nPOINT (-77.25 40.5),a", "WKT\tname\nSRID=4326;pointM(-77.25 40.5 9)\ta",
        #"[{"name": "a", "place": {"lat": 40.5, "lng": -77.25}}]"#,
        #"{"total": 1, "data": [{"name": "a", "y": "40.5", "x": -77.25}]}"#,
        "{\"name\": \"a\", \"latitude\": 40.5, \"longitude\": -77.25}\n",
        #"[{"name": "a", "place": {"type": "Point", "coordinates": [-77.25, 40.5]}}]"#,
        #"{"data": {"stations": [{"name": "a", "lat": 40.5, "lon": -77.25}]}}"#,
        "name\t.geo\na\t{\"type\":\"Point\",\"coordinates\":[-77.25,40.5]}",
        "name,geom\na,0101000020E610000000000000005053C00000000000404440",
        "name,Latitude (N),Longitude (W)\na,40.5,77.25", "name,Latitude,N/S,Longitude,E/W\na,40.5,N,77.25,W",
        "name,LATITUDE N/S,LONGITUDE E/W\na,40.500000N,077.250000W",
        "name\tlat\tlon\na\t40 deg 30' 0.00\" N\t77 deg 15' 0.00\" W",
        "name;Geo Point;x;y\na;40.5, -77.25;647512.3;6860321.5",
    ])
    func aPositionIsFoundHoweverItIsWritten(table: String) async throws {
        let row = try #require(await Imported(table).rows().first)
        #expect(row.name == "a")
        #expect(
            abs((row.coordinate?.latitude ?? 0) - 40.5) < 0.001 && abs((row.coordinate?.longitude ?? 0) + 77.25) < 0.001
        )
    }

    @Test(arguments: ["name;price\na;12,5", "name,size\na,3 4", "name,date\na,1.25/2.75", "name,note\na,Point taken"])
    func otherValuesAreNoPositions(table: String) async {
        await expectError(.badSource, "--latitude") { _ = try await Imported(table) }
    }

    @Test func anOrderThatCannotBeToldIsSaidAndCanBeSwapped() async throws {
        let table = "coords\n\"2.35, 48.85\""
        #expect(try await Imported(table).report.warnings.first?.contains("--swap-axes") == true)
        let swapped = try await Imported(table) { $0.swapsAxes = true }
        #expect(try await swapped.rows().map(\.coordinate) == [at(48.85, 2.35)])
        #expect(swapped.report.warnings.isEmpty)
        #expect(try await Imported("coords\n\"139.7, 35.7\"").rows().map(\.coordinate) == [at(35.7, 139.7)])
        await expectError(.badSource, "line 2", "--swap-axes") { _ = try await Imported("lat,lon\n139.7,35.7") }
        #expect(
            try await Imported("lat,lon\n139.7,35.7") { $0.swapsAxes = true }.rows(where: "latitude < 40").count == 1)
    }

    @Test func decimalCommasInThePositionSettleTheOtherNumbers() async throws {
        #expect(
            try await Imported("lat;lon;people\n52,52;13,4;3.645\n48,1;11,5;950").values("people") == [
                .integer(3645), .integer(950),
            ])
    }

    @Test func strayQuotesInTabbedTextDoNotJoinRows() async throws {
        let imported = try await Imported("name\tlat\tlon\n\"Small hill\t1\t1\npipe of 5\"\t2\t2\n")
        #expect(try await imported.rows().map(\.name) == ["\"Small hill", "pipe of 5\""])
        #expect(try await Imported("name\tlat\tlon\n\"two\nlines\"\t1\t1\n").rows().map(\.name) == ["two\nlines"])
    }

    @Test func aZoneMayBeNamed() async throws {
        #expect(
            try await Imported("name,time,lat,lon\na,2024-03-19 14:05:00 EDT,1,1").rows()[0].time
                == date("2024-03-19T18:05:00Z"))
    }

    @Test func projectedNumbersAskForTheirSystemAndAreKept() async throws {
        let table = "Easting,Northing\n-8599430.66,4938869.18"
        await expectError(.badSource, "line 2", "4938869.18", "--crs") { _ = try await Imported(table) }
        let row = try await Imported(table) { $0.coordinateSystem = "epsg:3857" }.rows()[0]
        #expect(isNear(row.coordinate, at(40.5, -77.25)))
        #expect(row.fields["Easting"] == .number(-8_599_430.66))
        await expectError(.invalidRequest, "PROJ") {
            _ = try await Imported(table) { $0.coordinateSystem = "EPSG:27700" }
        }
    }

    @Test func geoJSONMayNameItsSystemLast() async throws {
        let text = """
            {"features": [{"type": "Feature", "geometry": {"type": "Point", "coordinates": [50, 0]}}],
             "crs": {"type": "name", "properties": {"name": "urn:ogc:def:crs:EPSG::3857"}}}
            """
        #expect(isNear(try await Imported(text, as: "a.json").rows()[0].coordinate, at(0, 0.000449)))
    }

    @Test func wellKnownTextOfEveryKindAndOfNone() async throws {
        let rows = [
            "MULTIPOINT (1 2, (3 4))", "LINESTRING Z (0 0 1, 1 1 2)", "MULTIPOLYGON (((0 0,1 0,1 1,0 0)))",
            "POINT EMPTY",
            "GEOMETRYCOLLECTION (POINT (5 6), MULTILINESTRING ((0 0, 2 2)))", "POLYGON ((0 0, 1 0",
            "01050000000100000001020000000200000000000000000000000000000000000000000000000000F03F000000000000F03F",
        ]
        let imported = try await Imported("geometry\n" + rows.map { "\"\($0)\"" }.joined(separator: "\n"))
        #expect((imported.report.places, imported.report.unplaced, imported.report.shapes) == (3, 2, 4))
        #expect(imported.report.warnings.last?.contains("line 7: \"POLYGON ((0 0, 1 0\"") == true)
    }
}
