import Ambit
import AmbitExplorer
import Foundation
import Testing

@testable import TestSupport

@Suite struct ExplorerGardenTests {
    let garden: Imported
    var store: Store { garden.store }

    init() async throws { garden = try await Imported(Data(contentsOf: gardenSample), as: "garden.json") }

    @Test func theWholeGardenShowsAsDotsAndItsStrayPlantDoesNotRuinTheFraming() throws {
        var window = try Window(on: store)
        #expect(window.screen.movesCamera && window.zoom > 17)
        #expect((window.count, window.screen.map?.dots.count, window.screen.map?.markers.count) == (2999, 2999, 0))
        let chips = window.screen.panel.categories
        #expect(Set(chips.map(\.colour)).count == 7)
        #expect(chips.allSatisfy { chip in window.screen.map?.dots.count { $0.colour == chip.colour } == chip.count })
        #expect(window.screen.panel.areas.count == 12 && window.screen.map?.labels.first?.text == "Children's Garden")

        try window.send(.areaChosen(name: "Rose Walk"))
        #expect(window.count == 219 && window.zoom > 19.5 && window.screen.isNewPlaceInHistory)
        #expect(window.screen.panel.categories.map(\.colour) == chips.map(\.colour))
        try window.send(.showAllPressed)
        #expect(window.count == 220)
    }

    @Test func eachControlCountsWhatTheOthersLeave() throws {
        var window = try Window(on: store)
        try window.send(
            .areaChosen(name: "Children's Garden"), .categoryToggled(value: "Tree"), .rangeChanged(low: 10, high: nil),
            .daysChanged(first: "2000-01-01", last: "2019-12-31"))
        func count(_ condition: String) throws -> Int? {
            let rest = "Location = 'Children''s Garden' AND Planted >= '2000' AND Planted < '2020'"
            return try Int(garden.scratch.sql("SELECT count(*) FROM garden WHERE \(rest) AND \(condition)")[0])
        }
        #expect(try window.count == count("Life_Form = 'Tree' AND Height_m >= 10") && window.count > 10)
        #expect(try window.screen.panel.categories.map(\.count).reduce(0, +) == count("Height_m >= 10"))
        #expect(try window.screen.panel.chart?.bars.map(\.wholeCount).reduce(0, +) == count("Life_Form = 'Tree'"))

        try window.send(.sortChosen(field: "Height_m"), .recordSelected(id: window.screen.list.rows[0].id))
        let bookmark = try Window(on: store, link: "#" + window.state.link)
        #expect(
            bookmark.state.link == window.state.link && bookmark.titles == window.titles
                && bookmark.screen.details != nil)
        try window.send(.filtersCleared)
        #expect(window.count >= 600 && !window.screen.panel.hasFilters)
    }

    @Test func aSearchFliesToAPlantWhoseDetailsAreInPeoplesWords() throws {
        try garden.scratch.sql(
            """
            UPDATE garden SET Common_Nam = 'Érable unique', Taxon_Name = 'Acer solum', Notes = 'See https://example.org/a. Or javascript://x',
                Picture = '<img src="https://Pictures.example.org/a.jpg?x=1&amp;y=2">', Condition = NULL WHERE ambit_id = 2500
            """)
        var window = try Window(on: store)
        try window.send(.areaChosen(name: "Prairie"), .searchTyped(text: "erab"))
        #expect(window.screen.results?.map(\.title.text) == ["Érable unique"])
        try window.send(.searchSubmitted)
        let details = try #require(window.screen.details)
        let place = try #require(details.row?.coordinate)
        #expect(window.screen.movesCamera && isNear(window.state.camera?.center, place))
        #expect(window.screen.results == nil && window.screen.map?.dots.contains { $0.id == details.id } == true)
        #expect(
            details.subtitle == "Acer solum"
                && details.facts.prefix(3).map(\.label) == ["Life form", "Location", "Height (m)"])
        #expect(!details.facts.contains { ["Condition", "Picture", "Common Name"].contains($0.label) })
        guard case .text(let pieces) = details.description else { throw CancellationError() }
        #expect(pieces.compactMap(\.url) == ["https://example.org/a"])
        #expect(
            details.nearby.count == 5
                && details.nearby.compactMap(\.metres) == details.nearby.compactMap(\.metres).sorted())

        #expect(details.picture?.host == "https://pictures.example.org" && details.picture?.url == nil)
        try window.send(.pictureHostToggled(host: "https://pictures.example.org", isAllowed: true))
        #expect(window.screen.details?.picture?.url == "https://Pictures.example.org/a.jpg?x=1&y=2")
        try window.send(.pictureHostToggled(host: "https://a; script-src *", isAllowed: true))
        #expect(window.screen.notice?.isProblem == true && window.screen.settings.pictureHosts.count == 1)
    }

    @Test func aWindowStartsWhereTheSettingsSayAndFallsBackWhenTheAreaIsGone() throws {
        var window = try Window(on: store)
        try window.send(.areaChosen(name: "Pinetum"), .cameraRested)
        let lastView = try Window(on: store)
        #expect(lastView.zoom == window.zoom && lastView.state.filters.area == nil)

        try window.send(.startChosen(start: .lastArea, area: nil), .areaChosen(name: "Prairie"))
        #expect(try Window(on: store).state.filters.area == "Prairie")
        try window.send(.startChosen(start: .fixedArea, area: "Fern Glen"), .areaChosen(name: "Oak Grove"))
        #expect(try Window(on: garden.scratch.open()).count == 170)

        try garden.scratch.sql("UPDATE garden SET Location = 'Fernery' WHERE Location = 'Fern Glen'")
        let fallback = try Window(on: store)
        #expect(
            fallback.count == 2999 && fallback.screen.notice?.text.contains("\"Fern Glen\" no longer exists") == true)
    }

    @Test func anotherRoleChangesThePanel() throws {
        var window = try Window(on: store)
        try window.send(
            .categoryToggled(value: "Tree"), .sheetChosen(sheet: .settings),
            .roleChosen(role: .category, field: "Condition"))
        #expect(
            window.screen.panel.categories.map(\.value).sorted() == ["", "Fair", "Good", "Poor"] && window.count == 2999
        )
        #expect(
            window.screen.sheet?.roles.first { $0.role == .measure }?.choices.contains { $0.name == "Family" } == false)
        try window.send(.categoryToggled(value: ""))
        #expect(
            try [String(window.count)]
                == garden.scratch.sql("SELECT count(*) FROM garden WHERE Condition ISNULL AND longitude < -77.92"))
    }
}
