import AmbitGeometry
import Foundation
import Testing

@Suite struct BoundsTests {
    @Test func edgesAreNormalised() {
        let crossing = Bounds(west: 170, south: -100, east: 190, north: 10)
        #expect([crossing.west, crossing.south, crossing.east, crossing.width] == [170, -90, -170, 20])
        #expect(Bounds(west: -500, south: -90, east: -140, north: 90) == .world)
        #expect(!Bounds(west: .nan, south: 0, east: 1, north: 1).isValid)
    }

    @Test(arguments: [(170.0, true), (180, true), (-180, true), (-170, true), (-169.9, false), (0, false)])
    func aBoxAcross180HoldsBothSides(longitude: Double, isInside: Bool) {
        #expect(
            Bounds(west: 170, south: 0, east: -170, north: 10).contains(Coordinate(latitude: 10, longitude: longitude))
                == isInside)
    }

    @Test func aViewportKeepsItsCentreAndZoom() {
        let centre = Coordinate(latitude: 60, longitude: 179)
        let view = Viewport(center: centre, zoom: 5, width: 1280, height: 800)
        #expect(view.bounds.crossesAntimeridian && view.bounds.width == 56.25)
        #expect(view.center.distance(to: centre) < 0.001)
        #expect(abs(Viewport(fitting: view.bounds).zoom - 5) < 1e-9)
        #expect(Viewport(center: centre, zoom: 0, width: 1280, height: 800).bounds == .world)
    }
}

@Suite struct DistanceTests {
    /// A degree of the equator, the meridian from pole to pole, and Flinders Peak to Buninyong.
    @Test(
        arguments: [
            ([0, 179.5, 0, -179.5], 111_319.4908), ([90, 0, -90, 0], 20_003_931.4586), ([5, 5, 5, 5], 0),
            ([-37.951_033_417, 144.424_867_889, -37.652_821_139, 143.926_495_528], 54_972.271),
        ] as [([Double], Double)])
    func knownDistances(ends: [Double], metres: Double) {
        let distance = Coordinate(latitude: ends[0], longitude: ends[1]).distance(
            to: Coordinate(latitude: ends[2], longitude: ends[3]))
        #expect(abs(distance - metres) < 0.002)
    }

    @Test func oppositePointsAreHalfAMeridianApart() {
        let distance = Coordinate(latitude: 0, longitude: 0).distance(to: Coordinate(latitude: 0, longitude: 180))
        #expect(abs(distance / 20_003_931 - 1) < 0.002)
    }
}

@Suite struct PathTests {
    private let square = MapRect(minX: 0, minY: 0, maxX: 4, maxY: 4)

    private func path(_ numbers: Double...) -> [MapPoint] {
        stride(from: 0, to: numbers.count, by: 2).map { MapPoint(x: numbers[$0], y: numbers[$0 + 1]) }
    }

    @Test func mercatorRoundTripsAndClampsThePoles() {
        let place = Coordinate(latitude: 45.5019, longitude: -73.5674)
        #expect(MapPoint(place).roundedCoordinate == place)
        #expect(MapPoint(Coordinate(latitude: 90, longitude: 180)) == MapPoint(x: 1, y: 0))
    }

    @Test func aLineThatLeavesAndReturnsIsTwoStretches() {
        #expect(square.clip(line: path(1, 2, 1, 6, 3, 6, 3, 2)) == [path(1, 2, 1, 4), path(3, 4, 3, 2)])
        #expect(square.clip(line: path(-4, 2, 12, 2)) == [path(0, 2, 4, 2)])
        #expect(square.clip(line: path(3, 6, 6, 3)) == [])
    }

    @Test func aRingIsClippedAndClosed() {
        let clipped = square.clip(ring: path(2, 2, 6, 2, 6, 6, 2, 6, 2, 2))
        #expect(Set(clipped) == Set(path(2, 2, 4, 2, 4, 4, 2, 4)) && clipped.first == clipped.last)
        #expect(square.clip(ring: path(5, 5, 6, 5, 6, 6, 5, 5)) == [])
    }

    @Test func simplifyingKeepsCornersAndTurningPoints() {
        #expect(simplified(path(0, 0, 1, 0.01, 2, 0, 2, 2), tolerance: 0.1) == path(0, 0, 2, 0, 2, 2))
        #expect(simplified(path(0, 0, 9, 0, 1, 0), tolerance: 0.1) == path(0, 0, 9, 0, 1, 0))
    }
}
