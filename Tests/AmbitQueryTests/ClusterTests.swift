import Ambit
import Foundation
import Testing

@testable import TestSupport

@Suite struct ClusterTests {
    /// Places spread evenly across 180°, far more densely than markers can show.
    private func evenSpread(seed: Int) async throws -> Imported {
        var dice = Dice(seed: seed)
        let rows = (0..<12_000).map { _ in "\(dice.double(-30...30)),\(dice.double(135...225))" }
        return try await Imported((["lat,lon"] + rows).joined(separator: "\n"))
    }

    private func view(latitude: Double = 0, longitude: Double, zoom: Double = 5) -> Query<Ambit.Record> {
        Query(
            viewport: Viewport(
                center: Coordinate(latitude: latitude, longitude: longitude), zoom: zoom, width: 1280, height: 800))
    }

    @Test func clustersHoldStillWhilePanningAndAcrossLaunches() async throws {
        let data = try await evenSpread(seed: 1)
        var dice = Dice(seed: 2)
        var seen: [String: PlaceMarker] = [:]
        var repeats = 0
        for step in 0..<25 {
            let store = step % 5 == 0 ? try data.scratch.open() : data.store
            let frame = try await store.frame(view(latitude: dice.double(-15...15), longitude: dice.double(155...205)))
            #expect(frame.zoom == 5)
            for marker in frame.markers {
                guard let earlier = seen.updateValue(marker, forKey: marker.id) else { continue }
                #expect(earlier == marker)
                repeats += 1
            }
        }
        #expect(repeats > 2000)
        // Markers of different frames would overlap if any view had chosen other seeds.
        let points = seen.values.map { MapPoint($0.coordinate) }
        let nearest = points.indices.dropFirst().map { one in
            points[..<one].map { wrappedDistance($0, points[one]) }.min() ?? 1
        }
        #expect((nearest.min() ?? 0) * Viewport.worldWidth(at: 5) >= 43.99)
    }

    @Test func evenlySpreadPlacesMakeNoLattice() async throws {
        let frame = try await evenSpread(seed: 3).store.frame(view(longitude: 180))
        #expect((120...300).contains(frame.markers.count))
        // On a lattice, positions would gather in a part of its period.
        for period in [32.0, 64] {
            let quarters = frame.markers.map {
                Int((MapPoint($0.coordinate).x * Viewport.worldWidth(at: 5) / period * 4)) % 4
            }
            for quarter in 0..<4 { #expect(quarters.count { $0 == quarter } > quarters.count / 10) }
        }
    }

    @Test func theBudgetWinsAndTheFrameSaysSo() async throws {
        let frame = try await evenSpread(seed: 4).frame(-180, -90, 180, 90, zoom: 16)
        #expect(frame.zoom == 4)
        #expect(frame.markers.count <= 300)
        #expect(frame.markers.reduce(0) { $0 + $1.count } == 12_000)
    }

    @Test(arguments: [0.0, 5, 6, 30]) func identicalPlacesAreOneMarkerOnTheirSpot(zoom: Double) async throws {
        let data = try await Imported("lat,lon\n" + String(repeating: "10.5,20.25\n", count: 500))
        let frame = try await data.frame(20, 10, 21, 11, zoom: zoom)
        #expect(frame.markers.map(\.count) == [500])
        #expect(frame.markers[0].coordinate == Coordinate(latitude: 10.5, longitude: 20.25))
    }
}
