import Ambit
import AmbitExplorer
import Foundation
import Testing

@testable import TestSupport

@Suite struct ExplorerFilterTests {
    /// Each pair of fields has the same values on other records, so a filter that slips to the other one shows.
    private func shops() async throws -> Store {
        let store = try await Imported(
            """
            name,town,depot,kind,former,price,floor.area,opened,closed,lat,lon
            a,Ely,Rye,inn,mill,10,40,2020-01-01,2024-01-01,1,1
            b,Ely,Rye,mill,inn,20,30,2021-01-01,2023-01-01,2,2
            c,Rye,Ely,inn,mill,30,20,2022-01-01,2022-01-01,3,3
            d,Rye,Ely,mill,inn,40,10,2023-01-01,2021-01-01,4,4
            """
        ) { $0.tableKind = .places }.store
        try store.setRolesNow(
            [(.area, "town"), (.category, "kind"), (.measure, "price"), (.time, "opened")], in: "data")
        return store
    }

    @Test(arguments: [
        (ExplorerAction.areaChosen(name: "Ely"), ["a", "b"]), (.categoryToggled(value: "inn"), ["a", "c"]),
        (.rangeChanged(low: 30, high: nil), ["c", "d"]), (.daysChanged(first: "2023-01-01", last: nil), ["d"]),
    ])
    func aLinkKeepsItsMeaningWhenRolesChange(action: ExplorerAction, expected: [String]) async throws {
        let store = try await shops()
        var window = try Window(on: store)
        try window.send(action, .showAllPressed)
        let link = window.state.link
        #expect(window.titles == expected)
        for fields in [["depot", "former", "floor.area", "closed"], [nil, nil, nil, nil]] as [[String?]] {
            try store.setRolesNow(
                zip([FieldRole.area, .category, .measure, .time], fields).map { ($0, $1) }, in: "data")
            let reopened = try Window(on: store, link: link)
            try window.send(.refreshed)
            #expect(reopened.titles == expected && window.titles == expected)
            #expect(try Window(on: store, link: reopened.state.link).titles == expected)
        }
        try store.setRolesNow([(.area, "town"), (.category, "kind"), (.time, "opened")], in: "data")
        try window.send(.refreshed)
        #expect(window.state.link == link && window.state.filters.byField.isEmpty)
    }

    @Test func choosingAnotherMeasureKeepsTheLimit() async throws {
        let store = try await shops()
        var window = try Window(on: store)
        try window.send(.rangeChanged(low: 20, high: nil), .measureChosen(field: "floor.area"))
        #expect(window.titles == ["b", "c", "d"] && window.screen.panel.chart?.mean == 20)
        try window.send(.rangeChanged(low: 20, high: nil), .measureChosen(field: nil))
        #expect(window.chips == ["Price: from 20", "Floor.area: from 20"])
        #expect(try window.titles == ["b", "c"] && Window(on: store, link: window.state.link).titles == ["b", "c"])
        try window.send(.measureChosen(field: "price"), .fieldFilterRemoved(field: "floor.area"))
        #expect(window.state.filters.low == 20 && window.titles == ["b", "c", "d"])
    }

    @Test func aPositionsColumnsAreNeverTheMeasure() async throws {
        let store = try Scratch().open()
        let fields = ["lat", "lng", "gps", "Easting", "Northing", "accel_x", "accel_y"]
        try await store.edit { editor in
            for name in fields { try editor.addField(name, type: .number, to: "own") }
            let values = [51.507, -0.128, 51.507, 530_000, 180_000, 1, 2].map(FieldValue.number)
            try editor.addPlace(
                at: at(51.507, -0.128), fields: Dictionary(uniqueKeysWithValues: zip(fields, values)), to: "own")
        }
        for role in [nil, "latitude", "Easting"] {
            try store.setRolesNow([(.measure, role)], in: "own")
            let window = try Window(on: store, link: "measure=lng")
            #expect(
                window.screen.panel.measures.map(\.name) == ["accel_x", "accel_y"] && window.state.measure == "accel_x")
        }
    }

    @Test func aMapThatShowsMercatorsEdgeShowsWhatLiesBeyond() async throws {
        var window = try Window(on: await Imported("name,lat,lon\nnorth,89.9,10\nsouth,-90,20\nhome,50,5").store)
        // This is the box that a map reports, which never reaches a pole.
        let camera = Viewport(bounds: Bounds(west: -180, south: -85.2, east: 180, north: 85.2), zoom: 1.4)
        try window.send(.showAllPressed, .cameraMoved(to: camera, size: Window.size))
        #expect(window.count == 3)
        let inner = Viewport(bounds: Bounds(west: -180, south: -85, east: 180, north: 85), zoom: 1.5)
        try window.send(.cameraMoved(to: inner, size: Window.size))
        #expect(window.titles == ["home"])
    }
}
