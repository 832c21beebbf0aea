import Ambit
import Foundation
import Testing

@testable import TestSupport

@Suite struct RegionTests {
    private func names(_ data: Imported, _ filter: String) async throws -> [String] {
        try await data.rows(where: filter).compactMap(\.name)
    }

    @Test func edgesBelongToAPolygonHoweverItCrosses180() async throws {
        let data = try await Imported(
            "name,lat,lon\ncorner,-10,170\nedge,10,-175\nseam,0,180\nhole,5,-172\nrim,4,-172\nfar,0.5,0\nnowhere,,")
        let spellings = [
            "POLYGON((170 -10, -170 -10, -170 10, 170 10, 170 -10), (-173 4, -171 4, -171 6, -173 6))",
            "polygon ((170 -10, 190 -10, 190 10, 170 10), (187 4, 189 4, 189 6, 187 6))",
            "MULTIPOLYGON(((170 -10, 180 -10, 180 10, 170 10)), ((-180 -10, -170 -10, -170 10, -180 10), (-173 4, -171 4, -171 6, -173 6)))",
        ]
        for polygon in spellings {
            #expect(try await names(data, "S_INTERSECTS(geometry, \(polygon))") == ["corner", "edge", "seam", "rim"])
            #expect(try await names(data, "NOT S_INTERSECTS(\(polygon), geom)") == ["hole", "far"])
        }
        #expect(try await names(data, "S_INTERSECTS(geometry, BBOX(-171, -20, 171, 20))") == ["corner", "far"])
        // Polygons that overlap do not cancel out.
        #expect(
            try await names(data, "S_INTERSECTS(geometry, MULTIPOLYGON(((-1 -1, 1 -1, 0 1)), ((-2 -2, 2 -2, 0 2))))")
                == ["far"])
    }

    @Test func shapesAreTestedAndSortedByTheirOutlines() async throws {
        let shapes = [
            ("road", "LINESTRING (-10 1, 10 1)"), ("lake", "POLYGON ((-5 -5, 5 -5, 5 5, -5 5, -5 -5))"),
            ("ring", "POLYGON ((-9 -9, 9 -9, 9 9, -9 9, -9 -9), (-3 -3, 3 -3, 3 3, -3 3, -3 -3))"),
            ("ferry", "LINESTRING (179 2, -179 2)"),
        ]
        let data = try await Imported((["name,wkt"] + shapes.map { "\($0),\"\($1)\"" }).joined(separator: "\n"))
        #expect(try await names(data, "S_INTERSECTS(geometry, POLYGON((0 0, 0.5 0, 0 0.5)))") == ["lake"])
        #expect(try await names(data, "S_INTERSECTS(geometry, POLYGON((0 0, 0.5 0, 0 1.5)))") == ["road", "lake"])
        #expect(try await names(data, "S_INTERSECTS(geometry, BBOX(-179.6, 0, -179.4, 3))") == ["ferry"])
        let toRoad = at(0, 0.3).distance(to: at(1, 0.3))
        #expect(try await names(data, "DWITHIN(geometry, POINT(0.3 0), \(toRoad + 1), meters)") == ["road", "lake"])
        #expect(try await names(data, "DWITHIN(geometry, POINT(0.3 0), \(toRoad - 1))") == ["lake"])
        var query = Query()
        query.near = at(0, 0.3)
        let rows = try await data.store.frame(query).rows
        #expect(rows.map(\.name) == ["lake", "road", "ring", "ferry"] && abs((rows[1].distance ?? 0) - toRoad) < 0.01)
    }

    @Test(arguments: [
        ("S_INTERSECTS(geometry, POLYGON((0 0, 1 1)))", "three corners"),
        ("S_INTERSECTS(geometry, LINESTRING(0 0, 1 1))", "POLYGON"),
        ("S_INTERSECTS(geometry, POLYGON((0 95, 1 1, 2 2)))", "latitude"), ("DWITHIN(name, POINT(0 0), 5)", "POINT"),
        ("DWITHIN(geometry, POINT(0 0), -5)", "metres"), ("DWITHIN(geometry, POINT(0 0), 5, feet)", "meters"),
        ("A_CONTAINS(tags, 'a')", "("), ("CASEI(a) = b", "one field"), ("S_INTERSECTS(", "POLYGON"),
        ("S_WITHIN(geometry, BBOX(0, 0, 1, 1))", "S_INTERSECTS"),
    ])
    func aWrongFunctionSaysWhatWasExpected(text: String, expected: String) async {
        await expectError(.invalidRequest, expected) { _ = try Filter<Ambit.Record>(parsing: text) }
    }

    @Test func anImpossibleRegionIsRefused() async throws {
        let data = try await Imported("lat,lon\n1,1")
        for region in [
            Region.circle(center: at(0, 0), radius: .nan), .polygon([at(0, 0), at(.nan, 1), at(1, .infinity)]),
        ] {
            await #expect(throws: AmbitError.self) { try await data.store.frame(Query(where: Filter(within: region))) }
        }
        #expect(try await data.store.frame(Query(where: Filter(within: .polygon([])))).count == 0)
    }
}
