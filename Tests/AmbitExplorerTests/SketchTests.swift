import Ambit
import AmbitExplorer
import Foundation
import Testing

@testable import TestSupport

@Suite struct ExplorerSketchTests {
    private let box = [at(50.05, 4.1), at(50.05, 4.2), at(50.15, 4.2), at(50.15, 4.1)]
    private let inBox =
        "SELECT count(*) FROM data WHERE latitude BETWEEN 50.05 AND 50.15 AND longitude BETWEEN 4.1 AND "

    @Test func anAreaAndACircleFilterAndARulerMeasures() async throws {
        let homes = try await Imported.homes(500)
        var window = try Window(on: homes.store)
        try window.send(.toolChosen(tool: .area), .mapPressed(at: box[0]), .mapPressed(at: box[1]), .sketchFinished)
        #expect(window.count == 500 && !window.screen.overlays.canFinish)
        try window.send(
            .mapPressed(at: at(0, 0)), .vertexRemoved(vertex: nil), .mapPressed(at: box[2]), .mapPressed(at: box[3]),
            .sketchFinished)
        #expect(
            try window.count == homes.number(inBox + "4.2")
                && Window(on: homes.store, link: window.state.link).count == window.count)

        let radius = box[0].distance(to: box[1])
        try window.send(.toolChosen(tool: .circle), .mapPressed(at: box[0]), .mapPressed(at: box[1]))
        let places = try homes.scratch.sql("SELECT latitude || ' ' || longitude FROM data").map {
            $0.split(separator: " ").compactMap { Double($0) }
        }
        #expect(
            window.count == places.count { at($0[0], $0[1]).distance(to: box[0]) <= radius }
                && window.chips == ["Inside: the circle"])
        #expect(window.screen.overlays.outlines[0].points.allSatisfy { abs($0.distance(to: box[0]) - radius) < 0.1 })

        // A degree of the equator is 111,319.5 m.
        try window.send(.toolChosen(tool: .ruler), .mapPressed(at: at(0, 179.5)), .mapPressed(at: at(0, 180.5)))
        #expect(abs((window.screen.overlays.metres ?? 0) - 111_319.5) < 0.1)
        #expect(window.screen.overlays.outlines[1].points.map(\.longitude) == [179.5, 180.5])
    }

    @Test func aDrawnShapeIsAFilterThatFollowsItsReshaping() async throws {
        let homes = try await Imported.homes(500)
        var window = try Window(on: homes.store)
        try window.send(.toolChosen(tool: .polygon))
        for corner in box { try window.send(.mapPressed(at: corner)) }
        try window.send(.sketchFinished, .savePressed(values: ["name": "Bed 1"]))
        let id = try #require(window.state.selection)
        #expect(window.screen.details?.layer == "My shapes" && window.screen.details?.isArea == true)
        try window.send(.regionChosen(region: .shape(id: id)))
        #expect(try window.count == homes.number(inBox + "4.2") && window.chips == ["Inside: Bed 1"])

        try window.send(
            .reshapePressed(id: id), .vertexMoved(vertex: .init(index: 1), to: at(50.05, 4.25)),
            .vertexInserted(vertex: .init(index: 2), to: at(50.15, 4.25)), .vertexRemoved(vertex: .init(index: 3)),
            .vertexRemoved(vertex: .init(path: 3, index: -1)))
        #expect(window.screen.overlays.handles.count == 8)
        try window.send(.sketchFinished)
        #expect(try window.count == homes.number(inBox + "4.25"))
        try window.send(.undoPressed)
        #expect(try window.count == homes.number(inBox + "4.2"))
        try window.send(.deletePressed(id: id))
        #expect(window.count == 0 && window.chips == ["Inside: a deleted shape"])
    }
}
