import Ambit
import AmbitExplorer
import Testing

@Suite struct ExplorerTests {
    private let size = ExplorerState.Size(width: 900, height: 700)

    private func opened(_ data: Imported) throws -> (Explorer, ExplorerScreen) {
        let explorer = Explorer(store: data.store)
        return (explorer, try explorer.step(ExplorerState(), .opened(size: size)))
    }

    private func shops() async throws -> Imported {
        try await Imported(
            "id,name,lat,lon,price\n"
                + (1...80).map { "\($0),Shop \($0),\(Double($0) / 100),5,\($0)" }.joined(separator: "\n"))
    }

    @Test func openingFramesTheDataAndMeasuresItsFirstNumber() async throws {
        let (_, screen) = try await opened(shops())
        #expect(screen.movesCamera && screen.frame.count == 80 && screen.state.camera?.zoom == 10)
        #expect(screen.measures == ["price"] && screen.frame.summary?.mean == 40.5)
    }

    @Test func theFiguresFollowTheCamera() async throws {
        let (explorer, first) = try await opened(shops())
        let camera = Viewport(bounds: Bounds(west: 4, south: 0, east: 6, north: 0.1), zoom: 12)
        let moved = try explorer.step(first.state, .cameraMoved(to: camera, size: size))
        #expect(moved.frame.count == 10 && !moved.movesCamera)
        let opened = try explorer.step(moved.state, .clusterPressed(at: Coordinate(latitude: 0.5, longitude: 5)))
        #expect(opened.movesCamera && opened.state.camera?.zoom == 14)
        #expect(try explorer.step(opened.state, .showAllPressed).frame.count == 80)
    }

    @Test func aBadFilterIsExplainedAndTheLastGoodOneStays() async throws {
        let (explorer, first) = try await opened(shops())
        let good = try explorer.step(first.state, .filterEntered(text: "price > 70"))
        let bad = try explorer.step(good.state, .filterEntered(text: "prize > 1"))
        #expect(bad.frame.count == 10 && bad.state.filter == "price > 70")
        #expect(bad.filterProblem?.contains(#"Did you mean "price"?"#) == true)
    }

    @Test func theListSortsAndGrows() async throws {
        let (explorer, first) = try await opened(shops())
        let sorted = try explorer.step(first.state, .sortChosen(field: "price"))
        #expect(sorted.frame.rows.first?.name == "Shop 80" && sorted.hasMoreRows)
        #expect(try explorer.step(sorted.state, .sortReversed).frame.rows.first?.name == "Shop 1")
        let longer = try explorer.step(sorted.state, .moreRowsPressed)
        #expect(longer.frame.rows.count == 80 && !longer.hasMoreRows)
    }

    @Test func recordsWithoutPositionsAreStillListed() async throws {
        let (_, screen) = try opened(await Imported("item,price\nTea,3") { $0.tableKind = .table })
        #expect(screen.frame.rows.count == 1)
    }
}
