import Ambit
import Foundation
import Testing

@testable import TestSupport

@Suite struct ShapeTests {
    private func shapes(_ geometries: [String]) async throws -> Imported {
        let features = geometries.enumerated().map {
            #"{"type":"Feature","properties":{"n":\#($0)},"geometry":\#($1)}"#
        }
        return try await Imported(features.joined(separator: "\n"), as: "shapes.geojsonl")
    }

    private func ring(_ west: Double, _ south: Double, _ east: Double, _ north: Double) -> [[Double]] {
        [[west, south], [east, south], [east, north], [west, north], [west, south]]
    }

    private func polygon(_ rings: [[Double]]...) -> String { #"{"type":"Polygon","coordinates":\#(rings)}"# }

    @Test func aShapeIsInViewByItsOutlineNotItsBox() async throws {
        let data = try await shapes([
            polygon(ring(0, 0, 10, 10), ring(4, 4, 6, 6)), #"{"type":"LineString","coordinates":[[20,0],[30,10]]}"#,
        ])
        #expect(try await data.frame(1, 1, 2, 2, zoom: 9).shapeCount == 1)
        #expect(try await data.frame(4.5, 4.5, 5.5, 5.5, zoom: 9).shapeCount == 0)
        #expect(try await data.frame(20, 8, 22, 10, zoom: 9).shapeCount == 0)
        #expect(try await data.frame(24, 4, 26, 6, zoom: 9).rows.map { $0.fields["n"] } == [.integer(1)])
        #expect(try await data.frame(-1, -1, 11, 11, zoom: 6).shapes.map { $0.geometry.polygons.map(\.count) } == [[2]])
    }

    @Test func aLongEdgeIsStraightInDegrees() async throws {
        let data = try await shapes([#"{"type":"LineString","coordinates":[[0,0],[80,80]]}"#])
        // A straight line on the map would pass 40° east at 57° north.
        #expect(try await data.frame(39, 56, 41, 58, zoom: 8).shapeCount == 0)
        for (low, high, zoom) in [(39.0, 41.0, 8.0), (-10, 85, 2), (60, 70, 6), (40, 40.001, 20)] {
            let frame = try await data.frame(low, low, high, high, zoom: zoom)
            let drawn = try #require(frame.shapes.first?.geometry.lines.first).map(MapPoint.init)
            let pixel = 1 / Viewport.worldWidth(at: zoom)
            for degrees in stride(from: max(0, low), through: min(80, high), by: (high - low) / 100) {
                let point = MapPoint(at(degrees, degrees))
                #expect(
                    zip(drawn, drawn.dropFirst()).contains { point.squaredDistance(toSegment: $0, $1) < pixel * pixel })
            }
        }
    }

    @Test func shapesBeyondTheEdgeOfTheMapAreToldApart() async throws {
        let data = try await shapes([#"{"type":"LineString","coordinates":[[0,86],[10,89]]}"#])
        #expect(
            try await [data.frame(0, 88, 2, 90, zoom: 3), data.frame(8, 88, 9, 90, zoom: 3)].map(\.shapeCount) == [
                0, 1,
            ])
    }

    @Test func aShapeAcross180IsSplitThere() async throws {
        let data = try await shapes([polygon(ring(170, 0, 190, 10))])
        #expect(try await data.frame(-20, 0, 20, 10, zoom: 5).shapeCount == 0)
        #expect(try await data.frame(-179, 1, -178, 2, zoom: 9).shapeCount == 1)
        let parts = try await data.frame(-180, -90, 180, 90, zoom: 2).shapes[0].geometry.polygons
        #expect(parts.map { Set($0[0].map(\.longitude)) } == [[170, 180], [-180, -170]])
    }

    @Test func aRingAroundAPoleCoversIt() async throws {
        let data = try await shapes([polygon([[0, 80], [90, 80], [180, 80], [-90, 80], [0, 80]])])
        #expect(
            try await [data.frame(-10, 82, -9, 83, zoom: 6), data.frame(-10, 70, -9, 71, zoom: 6)].map(\.shapeCount)
                == [1, 0])
    }

    @Test func aBoxAroundTheWorldStaysThatWide() async throws {
        #expect(
            try await shapes([polygon(ring(-180, -90, 180, -60))]).frame(10, -75, 11, -74, zoom: 8).shapes.count == 1)
    }

    @Test(arguments: 1...4) func boxesEqualBruteForceAndNoneVanishes(seed: Int) async throws {
        var dice = Dice(seed: seed)
        let boxes = (0..<300).map { _ in
            let (west, south, size) = (dice.double(-180...180), dice.double(-60...50), dice.pick([0.0001, 0.1, 3, 25]))
            return Bounds(west: west, south: south, east: west + size, north: south + size)
        }
        let data = try await shapes(boxes.map { polygon(ring($0.west, $0.south, $0.east, $0.north)) })
        for _ in 0..<25 {
            var query = Query(
                viewport: dice.viewport(
                    around: boxes.map { Coordinate(latitude: $0.south + 0.00005, longitude: $0.west + 0.00005) }))
            query.vertexBudget = dice.pick([100, 20_000])
            let view = query.viewport?.bounds ?? .world
            let expected = boxes.count { box in
                box.south <= view.north && box.north >= view.south
                    && box.splitAtAntimeridian.contains { part in
                        view.splitAtAntimeridian.contains { part.west <= $0.east && part.east >= $0.west }
                    }
            }
            let frame = try await data.store.frame(query)
            #expect(frame.shapeCount == expected)
            #expect(frame.shapes.reduce(0) { $0 + $1.count } == expected)
            #expect(frame.shapes.reduce(0) { $0 + max(1, $1.geometry.paths.joined().count) } <= query.vertexBudget)
        }
    }
}
