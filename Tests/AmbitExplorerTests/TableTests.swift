import Ambit
import AmbitExplorer
import Foundation
import Testing

@testable import TestSupport

@Suite struct ExplorerTableTests {
    private func apply(_ change: BulkChange, in window: Window, progress: (Int) throws -> Void = { _ in }) throws
        -> String
    {
        try window.explorer.apply(change, to: #require(window.state.bulkEdit), timeZone: "UTC", progress: progress)
    }

    @Test func whatIsFilteredOrTickedChangesAsOneStep() async throws {
        let homes = try await Imported.homes(4000)
        let everything =
            "SELECT quote(ambit_id) || kind || agent || price || quote(year) || sold || latitude FROM data ORDER BY ambit_id"
        let (original, flats) = try (
            homes.scratch.sql(everything), homes.number("SELECT count(*) FROM data WHERE kind = 'flat'")
        )
        var window = try Window(on: homes.store, link: "table=1&is.kind=flat")
        try window.send(.bulkEditPressed)
        #expect(window.state.bulkEdit?.count == flats && flats > 2000)
        #expect(throws: AmbitError.self) { try apply(.set(field: "price", text: "dear"), in: window) }
        #expect(throws: CancellationError.self) {
            try apply(.delete, in: window) { if $0 > 0 { throw CancellationError() } }
        }
        #expect(try homes.scratch.sql(everything) == original)

        #expect(try apply(.set(field: "year", text: ""), in: window) == "Changed \(flats.grouped) records.")
        #expect(try homes.number("SELECT count(year) FROM data WHERE kind = 'flat'") == 0)
        #expect(try apply(.delete, in: window) == "Deleted \(flats.grouped) records.")
        #expect(try homes.number("SELECT count(*) FROM data") == 4000 - flats)
        // The count that was agreed to no longer holds.
        #expect(throws: AmbitError.self) { try apply(.delete, in: window) }
        try window.send(.dismissed, .undoPressed, .undoPressed)
        #expect(try homes.scratch.sql(everything) == original && homes.number("SELECT count(*) FROM ambit_edits") == 0)

        let ids = window.screen.list.rows.prefix(3).map(\.id)
        try window.send(.ticksToggled(ids: ids), .ticksToggled(ids: [ids[1]]), .bulkEditPressed)
        #expect(
            try window.screen.overlays.tickedPlaces.count == 2 && apply(.delete, in: window) == "Deleted 2 records.")
        try window.send(.dismissed)
        #expect(window.state.ticked == [] && window.screen.list.rows[0].id == ids[1])
    }

    /// A trigger of another program's keeps Ambit's own at work, so the second store shows what those record.
    @Test func aLargeEditLeavesWhatTheTriggersWould() async throws {
        let rows = ["id,name,note,lat,lon"] + (1...2200).map { "\($0 * 3),Tree \($0),n\($0 % 3),\(Double($0) / 100),4" }
        var dumps: [[[String]]] = []
        for extra in ["SELECT 1", "CREATE TRIGGER own AFTER UPDATE ON data BEGIN SELECT 1; END"] {
            let trees = try await Imported(rows.joined(separator: "\n")) { $0.keyFields = ["id"] }
            try trees.scratch.sql(extra)
            var (window, dump) = (try Window(on: trees.store, link: "table=1&min.id=3000&measure="), [[String]]())
            func takeDump() throws {
                let tables = [
                    "edits": "record || column_name || quote(imported)", "deletions": "key",
                    "deletion_digests": "key || id || position || label",
                ]
                dump += try tables.sorted(by: <).map {
                    try trees.scratch.sql("SELECT \($1) FROM ambit_\($0) ORDER BY 1")
                }
                dump.append(
                    try trees.scratch.sql(
                        "SELECT sql FROM sqlite_schema WHERE type = 'trigger' AND name != 'own' ORDER BY 1"))
                #expect(try trees.store.check().isEmpty)
            }
            try window.send(.bulkEditPressed)
            for change in [BulkChange.set(field: "note", text: "n1"), .set(field: "name", text: "Stump"), .delete] {
                #expect(try apply(change, in: window).hasSuffix(" 1,201 records."))
                try takeDump()
            }
            for _ in 0..<2 {
                try window.send(.undoPressed, .valueToggled(field: "note", value: "n1"))
                try takeDump()
            }
            #expect(window.count == 1201 && window.titles.first == "Tree 1000")
            dumps.append(dump)
        }
        #expect(dumps[0] == dumps[1] && dumps[0][8].count == 1201)
    }

    private static let plants = """
        {"objectIdFieldName":"ID","fields":[{"name":"ID","type":"esriFieldTypeOID"},{"name":"Name","type":"esriFieldTypeString"},
        {"name":"Height","type":"esriFieldTypeDouble"},{"name":"Form","type":"esriFieldTypeSmallInteger","domain":{"type":"codedValue",
        "codedValues":[{"code":10,"name":"Vine"},{"code":2,"name":"Tree"},{"code":3,"name":"Shrub"}]}}],"features":[
        {"attributes":{"ID":1,"Name":"Oak","Height":20,"Form":2},"geometry":{"x":4,"y":50}},
        {"attributes":{"ID":2,"Name":"Elm","Height":15,"Form":2},"geometry":{"x":4.001,"y":50}}]}
        """

    @Test func editsNewRecordsAndNewFieldsSurviveARefresh() async throws {
        let garden = try await Imported(Self.plants, as: "plants.json")
        var window = try Window(on: garden.store, link: "table=1")
        let oak = window.screen.list.rows[0].id
        try window.send(.cellPressed(id: oak, field: "Form"))
        let form = try #require(window.state.cellForm?.entries.first)
        #expect(form.choices == ["Tree", "Shrub", "Vine"] && form.allowsOnlyChoices)
        try window.send(.cellEntered(text: "Vine"), .cellPressed(id: oak, field: "Height"), .cellEntered(text: "tall"))
        #expect(
            window.state.cellForm?.entries[0].text == "tall"
                && window.state.cellForm?.problem?.contains("must be a number") == true)
        try window.send(.cellEntered(text: "21,5"), .addFieldPressed, .fieldAdded(name: "height", type: .text))
        #expect(window.state.cellForm == nil && window.state.fieldForm?.problem?.contains("already has") == true)
        try window.send(
            .fieldAdded(name: "Remove", type: .boolean), .cellPressed(id: oak, field: "Remove"),
            .cellEntered(text: "true"))
        try window.send(.tableToggled, .pinDropped(at: at(50, 4.0005)))
        #expect(window.state.form?.layers == ["My places", "plants"])
        try window.send(
            .formLayerChosen(name: "plants", values: ["name": "Yew"]),
            .savePressed(values: ["Form": "Shrub", "ID": "2"]))
        try window.send(.opened(link: "at=50,4,12", size: Window.size, timeZone: "UTC"))
        #expect(window.state.form?.problem?.hasPrefix("Another record has the ID \"2\"") == true)
        try window.send(.savePressed(values: ["ID": ""]))

        _ = try garden.scratch.file("plants.json", Self.plants.replacing("Elm", with: "Wych elm"))
        _ = try window.explorer.refresh(layer: "plants", options: ImportOptions())
        #expect(
            try garden.scratch.sql(
                "SELECT Name || ' ' || quote(Height) || ' ' || Form || ' ' || Form_code || ' ' || quote(Remove) FROM plants"
            )
                == ["Oak 21.5 Vine 10 1", "Wych elm 15 Tree 2 NULL", "Yew NULL Shrub 3 NULL"])
    }

    @Test func fewValuesGiveAPickListAndALocationTheNearestRecord() async throws {
        let homes = try await Imported.homes(100)
        var window = try Window(on: homes.store)
        let home = window.screen.list.rows[42]
        try window.send(.located(at: #require(home.coordinate), accuracy: 5), .editPressed(id: home.id))
        #expect(window.screen.list.rows.first?.id == home.id && window.screen.list.plainOrder == "Nearest")
        #expect(window.state.form?.entries.compactMap(\.choices) == [["barn", "flat", "house"]])
        try window.send(.cancelPressed, .located(at: at(40, 4), accuracy: 5))
        #expect(window.screen.details == nil && window.state.location == at(40, 4))
    }
}
