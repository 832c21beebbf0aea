import Ambit
import AmbitExplorer
import Foundation
import Testing

@testable import TestSupport

@Suite struct ExplorerNavigationTests {
    private func store(of rows: [String], header: String) async throws -> Store {
        let scratch = try Scratch()
        let store = try scratch.open(blockCapacity: 512)
        try await store.importSources([scratch.file("data.csv", ([header] + rows).joined(separator: "\n"))])
        return store
    }

    @Test func manyPlacesAreClustersThatOpenAndThoseOnOneSpotAreListed() async throws {
        let rows =
            (0..<5001).map { "tower \($0),10,10" } + (0..<30).map { "house \($0),\(30 + Double($0) / 1000),40" } + [
                "hut,50,-20", "twin,50,-20",
            ]
        var window = try Window(
            on: await store(of: rows, header: "name,lat,lon"), link: "at=30,10,3&marks.data=clusters")
        let markers = try #require(window.screen.map?.markers.sorted { $0.count < $1.count })
        #expect(markers.map(\.count) == [2, 30, 5001] && window.screen.map?.dots == [])
        try window.send(.clusterPressed(id: markers[2].id, at: markers[2].coordinate))
        #expect(window.screen.list.total == 5001 && !window.screen.movesCamera)
        try window.send(.dismissed, .clusterPressed(id: markers[1].id, at: markers[1].coordinate))
        #expect(window.zoom > 9 && window.screen.map?.dots.count == 30)
        let dot = try #require(window.screen.map?.dots[28])
        try window.send(.placePressed(id: dot.id))
        #expect(window.screen.details?.row?.title.text == "house 28" && window.screen.list.revealedRow == 28)
        try window.send(.searchTyped(text: "hut"), .searchSubmitted)
        try window.send(.placePressed(id: try #require(window.state.selection)))
        #expect(window.titles == ["hut", "twin"] && window.screen.details == nil)
    }

    @Test(arguments: [nil, "size", "kind"]) func theListJumpsToAnyRow(sort: String?) async throws {
        let values = (0..<60_000).map {
            (name: "n\($0)", size: $0 % 11 == 0 ? nil : $0 * 7919 % 1000, kind: "k\($0 * 31 % 7)")
        }
        let rows = values.enumerated().map {
            "\($1.name),\($1.size.map(String.init) ?? ""),\($1.kind),\($0 * 13 % 50),\($0 % 97)"
        }
        var window = try Window(on: await store(of: rows, header: "name,size,kind,lat,lon"))
        try window.send(.sortChosen(field: sort))
        let expected = values.sorted {
            sort == "size" ? $0.size ?? -1 > $1.size ?? -1 : sort == "kind" && $0.kind < $1.kind
        }.map(\.name)
        for row in [40, 4000, 5030, 33_333, 59_990, 70_000, 0] {
            try window.send(.listScrolled(row: row), .refreshed)
            let offset = window.screen.list.window.offset
            #expect(offset == max(0, min(row, 60_000) - 25))
            #expect(window.titles == Array(expected.dropFirst(offset).prefix(80)))
        }
    }

    @Test func thePanelTurnsToTheLayerThatTheMapIsMovedTo() async throws {
        let data = try await Imported("name,height,lat,lon\na,7,1,1\nnowhere,8,,")
        try await data.add("name,price,lat,lon\nb,2,50,50", as: "shops.csv")
        var window = try Window(on: data.store)
        try window.send(.listScopeChosen(scope: .unplaced))
        #expect(window.titles == ["nowhere"] && window.state.measure == "height")
        try window.send(
            .dismissed,
            .cameraMoved(to: Viewport(center: at(50, 50), zoom: 9, width: 900, height: 700), size: Window.size))
        #expect(window.state.measure == "price" && !window.screen.movesCamera)
        try window.send(.layerChosen(name: "data"))
        #expect(window.titles == ["a"] && window.screen.movesCamera)
    }

    @Test func theLeadLayerComesFirstInASearchAndAloneOffersItsDays() async throws {
        let data = try await Imported("name,time,lat,lon\nRed maple,2024-01-01,1,1")
        try await data.add("name,lat,lon\nMaple Ridge,50,50", as: "towns.csv")
        var window = try Window(on: data.store)
        try window.send(.searchTyped(text: "map"))
        #expect(
            window.screen.results?.map(\.title.text) == ["Red maple", "Maple Ridge"] && window.screen.panel.days != nil)
        try window.send(.layerChosen(name: "towns"), .searchTyped(text: "map"))
        #expect(
            window.screen.results?.map(\.title.text) == ["Maple Ridge", "Red maple"] && window.screen.panel.days == nil)
    }

    @Test func placesOnBothSidesOf180AreFramedTogether() async throws {
        let window = try Window(on: await Imported("lat,lon\n-17,178\n-16,-179\n-18,179.5").store)
        #expect(window.count == 3 && window.zoom > 7)
    }

    @Test(arguments: [
        "at=91,0,3", "at=1,1,1e9&record=9-9", "layer=x&area=y&category=z&measure=q&min=nan&from=May&sort=&=&%",
        "where=a%20%3E", "box=1,5,2,3&spot=x",
    ])
    func anOldOrMistypedLinkStillOpens(link: String) async throws {
        #expect(try Window(on: await Imported("name,lat,lon\na,1,1").store, link: link).titles == ["a"])
    }
}
