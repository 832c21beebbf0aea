import Ambit
import AmbitExplorer
import Foundation
import Testing

@testable import TestSupport

@Suite struct ExplorerChartTests {
    @Test func eachChartCountsWhatTheOthersLeave() async throws {
        let homes = try await Imported.homes(2000)
        var window = try Window(on: homes.store, link: "chart=price&chart=year&chart=kind&chart=sold")
        try window.send(
            .chartBrushed(field: "price", low: 200, below: 600), .limitsEntered(field: "year", low: "", below: "1990"),
            .valueToggled(field: "kind", value: "barn"), .categoryToggled(value: "house"),
            .limitsEntered(field: "sold", low: "2019", below: "2022-07"), .showAllPressed)
        let terms = [
            "price": "price >= 200 AND price < 600", "year": "year < 1990", "kind": "kind IN ('barn', 'house')",
            "sold": "sold >= '2019' AND sold < '2022-07'",
        ]
        func count(_ condition: String, without field: String = "") throws -> Int {
            try homes.number(
                "SELECT count(*) FROM data WHERE "
                    + (terms.filter { $0.key != field }.values + [condition]).joined(separator: " AND "))
        }
        #expect(try window.count == count("1") && window.count > 50)
        for chart in window.screen.panel.charts {
            let field = chart.field.name
            for value in chart.values { #expect(try value.count == count("kind = '\(value.value)'", without: field)) }
            guard let bins = chart.histogram else { continue }
            let value = field == "sold" ? "unixepoch(sold)" : field
            #expect(
                try bins.counts
                    == zip(bins.edges, bins.edges.dropFirst()).map {
                        try count("\(value) >= \($0) AND \(value) < \($1)", without: field)
                    })
            #expect(try chart.missing == count("\(field) ISNULL", without: field))
        }
        #expect(
            window.screen.panel.charts.map { $0.histogram?.limits } == [
                ["200", "600"], ["", "1990"], nil, ["2019-01-01", "2022-07-01"],
            ])
        #expect(window.chips.prefix(3) == ["Kind: barn, house", "Price: 200 to under 600", "Year: under 1990"])
        #expect(try Window(on: homes.store, link: window.state.link).screen.panel.charts == window.screen.panel.charts)

        for chip in window.screen.panel.filters.dropLast() { try window.send(chip.removal) }
        #expect(try window.count == homes.number("SELECT count(*) FROM data WHERE \(terms["sold"] ?? "")"))
        try window.send(.limitsEntered(field: "sold", low: "spring", below: ""))
        #expect(window.screen.notice?.text.contains("\"spring\" is not") == true && window.chips.count == 1)
        try window.send(.limitsEntered(field: "price", low: "60", below: "10"))
        #expect(window.screen.notice?.isProblem == true && window.chips.count == 1)
        try window.send(.chartRemoved(field: "sold"))
        #expect(window.count == 2000 && !window.screen.panel.hasFilters)
    }

    @Test func aRareValueAmongThousandsIsFoundAndStaysChosenOnceItIsGone() async throws {
        let homes = try await Imported.homes(3000)
        try homes.scratch.sql("UPDATE data SET agent = 'Zoë Zed' WHERE ambit_id = 7")
        var window = try Window(on: homes.store, link: "chart=agent")
        #expect(
            try window.screen.panel.charts[0].moreValues == homes.number("SELECT count(DISTINCT agent) - 30 FROM data"))
        try window.send(.valueSearchTyped(field: "agent", text: "zoe z"))
        #expect(window.screen.panel.charts[0].values.map(\.value) == ["Zoë Zed"])
        try window.send(.valueToggled(field: "agent", value: "Zoë Zed"), .valueSearchTyped(field: "agent", text: ""))
        #expect(window.titles == ["Home 6"] && window.screen.panel.charts[0].values[0].count == 1)
        try homes.scratch.sql("UPDATE data SET agent = NULL WHERE ambit_id = 7")
        try window.send(.refreshed)
        #expect(window.count == 0 && window.chips == ["Agent: Zoë Zed"])
        try window.send(.valueToggled(field: "agent", value: ""))
        #expect(window.titles == ["Home 6"])
    }

    @Test func arraysAreChartedByTheirMembers() async throws {
        let features = [#"["a","b"]"#, #"["b",7]"#, "[]", "null"].enumerated().map {
            #"{"type":"Feature","properties":{"name":"n\#($0)","tags":\#($1)},"geometry":{"type":"Point","coordinates":[1,\#($0)]}}"#
        }
        var window = try Window(
            on: await Imported(features.joined(separator: "\n"), as: "data.geojsonl").store, link: "chart=tags")
        let values = window.screen.panel.charts[0].values
        #expect(
            Dictionary(uniqueKeysWithValues: values.map { ($0.value, $0.count) }) == ["a": 1, "b": 2, "7": 1, "": 2])
        for value in values {
            try window.send(.filtersCleared, .valueToggled(field: "tags", value: value.value))
            #expect(window.count == value.count)
        }
    }

    @Test func theDaysOfPlainDatesAreTheSameInEveryZone() async throws {
        let trees = try await Imported("name,planted,lat,lon\na,1995-04-01,1,1\nb,2024-10-27,2,2") {
            $0.tableKind = .places
        }
        var window = try Window(on: trees.store, link: "chart=planted", timeZone: "America/New_York")
        try window.send(.daysChanged(first: nil, last: "2004-12-31"))
        #expect(window.screen.panel.charts[0].histogram?.limits == ["", "2005-01-01"] && window.titles == ["a"])
    }

    @Test func playingVisitsEachBinOnceAndStops() async throws {
        var window = try Window(on: await Imported.homes(500).store, link: "chart=sold", timeZone: "Asia/Tokyo")
        let bins = try #require(window.screen.panel.charts[0].histogram?.counts)
        try window.send(.playToggled(field: "sold"))
        var counts = [window.count]
        while window.state.playingChart != nil, counts.count <= bins.count {
            try window.send(.playAdvanced)
            counts.append(window.count)
        }
        #expect(counts == bins && bins.count > 5)
    }

    @Test func aSearchFiltersEverythingAndRanksWholeWordsFirst() async throws {
        let names = (0..<30).map { "Oakleaf Hydrangea \($0)" } + (0..<30).map { "White Oak \($0)" } + ["Elm", "Oak"]
        let rows = names.enumerated().map { "\($1),\($0),\(50 + Double($0) / 1000),4" }
        var window = try Window(
            on: await Imported((["name,height,lat,lon"] + rows).joined(separator: "\n")).store, link: "chart=height")
        try window.send(.searchTyped(text: "oak"))
        #expect(window.count == 61 && window.screen.map?.dots.count == 61 && window.chips == ["Search: oak"])
        #expect(window.screen.panel.charts[0].histogram?.counts.reduce(0, +) == 61)
        #expect(window.titles == Array(names[30..<60] + ["Oak"] + names[..<30]))
        #expect(window.screen.results?.count == 20 && window.screen.hasMoreResults)
        try window.send(.moreResultsWanted, .moreResultsWanted)
        #expect(
            window.screen.results?.map(\.title.text) == ["Oak"] + names[30..<60] + names[..<30]
                && !window.screen.hasMoreResults)
        try window.send(
            .searchSubmitted, .recordSelected(id: window.screen.list.rows[0].id), .mapPressed(at: at(0, 0)),
            .mapPressed(at: at(0, 0)))
        #expect(window.screen.results == nil && window.count == 61)
        try window.send(.erasePressed(scope: .view), .eraseConfirmed, .dismissed)
        #expect(window.titles == ["Elm"])
    }
}
