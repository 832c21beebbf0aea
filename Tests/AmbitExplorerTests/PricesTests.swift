import Ambit
import AmbitExplorer
import Foundation
import Testing

@testable import TestSupport

@Suite struct ExplorerPricesTests {
    private func prices() async throws -> Imported {
        try await Imported(
            "item,price,time\nTea,3,2024-03-09T23:30:00-05:00\nCake,5,2024-03-10T08:00:00Z\nJam,10,2024-03-11T08:00:00Z"
        ) {
            $0.tableKind = .table
        }
    }

    @Test func aTableHasThePanelAloneWithItsSliderAndSort() async throws {
        var window = try Window(on: await prices().store, timeZone: "America/New_York")
        #expect(
            window.screen.map == nil && window.screen.panel.chart?.mean == 6
                && window.screen.panel.counts[0].noun == "item")
        try window.send(.rangeChanged(low: 5, high: nil), .sortChosen(field: "price"))
        #expect(window.titles == ["Jam", "Cake"] && window.screen.panel.chart?.mean == 7.5)
        let chart = window.screen.panel.chart
        try window.send(.sortReversed)
        #expect(window.titles == ["Cake", "Jam"] && window.screen.panel.chart == chart)
        try window.send(.filtersCleared, .daysChanged(first: nil, last: "2024-03-09"))
        #expect(window.titles == ["Tea"] && window.screen.panel.days == ["2024-03-09", "2024-03-11"])
    }

    @Test func itemsAreAddedEditedAndDeleted() async throws {
        let data = try await prices()
        var window = try Window(on: data.store, timeZone: "Europe/Paris")
        try window.send(.addPressed, .savePressed(values: ["item": "Bun", "price": "1,250"]))
        #expect(
            window.state.form?.problem
                == #"Price must be a number with no separator for thousands, and "1,250" is not."#)
        try window.send(.savePressed(values: ["price": "2,5", "time": "2024-07-01T12:00"]))
        #expect(
            try data.scratch.sql("SELECT item, price, datetime(time, 'unixepoch') FROM data")[3]
                == "Bun|2.5|2024-07-01 10:00:00")
        let id = try #require(window.state.selection)
        try window.send(.editPressed(id: id))
        #expect(window.state.form?.entries.map(\.text) == ["Bun", "2.5", "2024-07-01T12:00:00"])
        try window.send(.savePressed(values: ["price": "22"]))
        #expect(window.screen.panel.chart?.mean == 10)
        for row in window.screen.list.rows { try window.send(.deletePressed(id: row.id)) }
        #expect(window.screen.map == nil && window.count == 0)
    }

    @Test func aBadFilterIsExplainedAndTheLastGoodOneStays() async throws {
        var window = try Window(on: await prices().store)
        try window.send(.filterEntered(text: "price > 4"), .filterEntered(text: "prize > 1"))
        #expect(window.count == 2 && window.state.filters.expression == "price > 4")
        #expect(window.screen.panel.filterProblem?.contains(#"Did you mean "price"?"#) == true)
    }
}
