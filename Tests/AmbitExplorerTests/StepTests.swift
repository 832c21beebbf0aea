import Ambit
import AmbitExplorer
import Testing

@testable import TestSupport

@Suite struct StepTests {
    @Test(arguments: [
        [ExplorerAction.filterEntered(text: "v > 50"), .searchTyped(text: "n7"), .sortChosen(field: "v")],
        [.filterEntered(text: "v > 50"), .filterEntered(text: "w > 1")],
        [.listScrolled(row: 150), .searchTyped(text: "n")],
        [.listScrolled(row: 150), .filterEntered(text: "v > 5")],
        [.searchTyped(text: "n"), .dismissed, .sortChosen(field: "v"), .sortReversed],
    ])
    func actionsInOneStepGiveWhatTheyGiveOneByOne(actions: [ExplorerAction]) async throws {
        let data = try await Imported(
            "name,lat,lon,v\n" + (0..<300).map { "n\($0),1,\(Double($0) / 100),\($0)\n" }.joined())
        var window = try Window(on: data.store)
        let together = try Explorer(store: data.store).step(
            window.state, actions[actions.count - 1], after: actions.dropLast())
        for action in actions { try window.send(action) }
        #expect(together.state == window.state && together.list.rows == window.screen.list.rows)
        #expect(together.results == window.screen.results)
        #expect(together.panel.filterProblem == window.screen.panel.filterProblem)
    }

    @Test func aLinkMayMixEscapedPlainAndMalformedText() {
        let link = "#where=a%20|%20é=1+2&area=%zz&hide=%FF&measure=&zone=Etc/GMT+5&is.a%26b=x#y"
        let state = ExplorerState(link: link, size: Window.size, timeZone: "UTC")
        #expect(state.filters.expression == "a | é=1+2" && state.measure == "" && state.timeZone == "Etc/GMT+5")
        #expect(state.filters.byField.map { [$0.field] + $0.values } == [["a&b", "x#y"]])
    }
}
