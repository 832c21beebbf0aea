import Foundation
import Testing

@testable import AmbitMap
@testable import AmbitUI

@MainActor @Suite(.timeLimit(.minutes(5))) struct OverlayTests {
    private func view(of geoJSON: [String], in scratch: Scratch) async throws -> LiveView<Ambit.Record> {
        let file = scratch.folder.appending(path: "shapes.geojson")
        let features = geoJSON.map { #"{"type":"Feature","properties":{},"geometry":\#($0)}"# }.joined(separator: ",")
        try #"{"type":"FeatureCollection","features":[\#(features)]}"#.write(
            to: file, atomically: true, encoding: .utf8)
        let view = LiveView(Query(), in: await scratch.launch(importing: file))
        await view.settle()
        return view
    }

    @Test func noSegmentIsLongEnoughForMapKitToTakeTheOtherWayRound() async throws {
        let scratch = try Scratch()
        let band = "[[-180,-60],[180,-60],[180,-40],[-180,-40],[-180,-60]],[[0,-55],[0,-45],[20,-45],[20,-55],[0,-55]]"
        let drawing = try await view(
            of: [
                #"{"type":"LineString","coordinates":[[-170,10],[0,10],[170,10]]}"#,
                #"{"type":"Polygon","coordinates":[\#(band)]}"#,
            ], in: scratch
        ).results.drawing
        #expect(drawing.lines.count == 1 && drawing.polygons.flatMap(\.holes).count == 1)
        for path in drawing.lines.map(\.coordinates) + drawing.polygons.map(\.outline) {
            let steps = zip(path, path.dropFirst()).map { abs($1.longitude - $0.longitude) }
            #expect(steps.allSatisfy { $0 < 180 } && steps.reduce(0, +) >= 339.9)
        }
    }

    @Test func anOverlayKeepsItsIdentityUntilItChangesAndNoTwoShareOne() async throws {
        let scratch = try Scratch()
        let line = #"{"type":"LineString","coordinates":[[0,10],[40,10]]}"#
        let view = try await view(of: [line, line], in: scratch)
        let before = view.results.drawing.lines
        try await view.store?.append([Fix(at(-20, 0)), Fix(at(-20, 40))], to: "trail")
        await view.settle { $0.fixCount == 2 }
        let after = view.results.drawing.lines
        #expect(before.count == 1 && after.contains(before[0]) && Set(after.map(\.id)).count == 2)
    }

    @Test func aGapIsDashedAndIsAnotherOverlayThanATrackAlongIt() async throws {
        func flight(by device: String, timed: Bool) -> [Fix] {
            [(0.0, 1.7e9), (20, 1.7e9 + 36_000)].map { longitude, seconds in
                Fix(at(10, longitude), time: timed ? Date(timeIntervalSince1970: seconds) : nil, device: device)
            }
        }
        let store = try Store.inMemory()
        try await store.append(flight(by: "phone", timed: true), to: "trail")
        let view = LiveView(Query(), in: StoreContainer(store))
        await view.settle()
        #expect(view.results.drawing.lines.map(\.isDashed) == [true])

        let explorer = ExplorerModel(store: store)
        explorer.resize(to: .phone)
        await until { !explorer.isBusy }
        #expect(explorer.drawing.lines.map(\.isDashed) == [true])

        try await store.append(flight(by: "plan", timed: false), to: "trail")
        await view.settle { $0.fixCount == 4 }
        let lines = view.results.drawing.lines
        #expect(lines.map(\.isDashed) == [false, true] && Set(lines.map(\.id)).count == 2)
        #expect(Set(lines.map(\.coordinates)).count == 1)
    }

    @Test func tinyShapesAndLoneFixesAreAFewHundredDotsAtMost() async throws {
        let scratch = try Scratch()
        let dotPositions = (0..<1600).map { (index: Int) in (x: Double(index % 40 * 4), y: Double(index / 40 * 2 - 40))
        }
        let view = try await view(
            of: dotPositions.map {
                #"{"type":"LineString","coordinates":[[\#($0.x),\#($0.y)],[\#($0.x + 0.001),\#($0.y)]]}"#
            },
            in: scratch)
        try await view.store?.append([Fix(at(70, -100))], to: "trail")
        await view.settle { $0.fixCount == 1 }
        let drawing = view.results.drawing
        #expect(view.results.shapes.count > 1000 && drawing.lines.isEmpty && (50...300).contains(drawing.dots.count))
        // Three points of a world that is 1,024 wide, at 70° north.
        #expect(abs(try #require(drawing.dots.first { $0.center.longitude < -99 }).radius - 40_156) < 10)
    }
}
