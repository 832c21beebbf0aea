import Ambit
import AmbitExplorer
import Foundation
import Testing

@testable import TestSupport

@Suite struct ExplorerPinsTests {
    @Test func aPinIsDroppedNamedDraggedDeletedAndBroughtBack() throws {
        let scratch = try Scratch()
        var (window, other) = try (Window(on: scratch.open()), Window(on: scratch.open()))
        try window.send(.mapPressed(at: at(1, 2)), .addPressed, .mapPressed(at: at(10, 380)))
        #expect(window.state.form?.pin == at(10, 20) && !window.state.isAddingPin)
        #expect(window.state.form?.entries.map(\.label) == ["Name", "Description", "Latitude", "Longitude"])
        try window.send(.savePressed(values: ["name": " <b>Lunch</b> ", "description": "Soup"]))
        #expect(window.screen.panel.layers.map(\.name) == ["My places"])
        let id = try #require(window.state.selection)
        try window.send(.recordDragged(id: id, to: at(11, 21)))
        try other.send(.refreshed)
        #expect(other.screen.map?.pins.map(\.coordinate) == [at(11, 21)] && other.titles == ["<b>Lunch</b>"])

        try window.send(.editPressed(id: id), .cancelPressed, .deletePressed(id: id))
        #expect(window.titles == [] && window.screen.details == nil && window.screen.notice?.offersUndo == true)
        try window.send(.undoPressed, .undoPressed)
        #expect(window.screen.map?.pins.map(\.coordinate) == [at(10, 20)])
        #expect(try scratch.sql("SELECT name, description FROM \"My places\"") == ["<b>Lunch</b>|Soup"])
    }

    @Test func pinsHaveTheirOwnLayerAndStayUnderTheLeadLayersFilters() async throws {
        let data = try await Imported("name,type,lat,lon\na,x,1,1\nb,y,2,2")
        var window = try Window(on: data.store)
        try window.send(.categoryToggled(value: "x"), .pinDropped(at: at(1.5, 1.5)), .savePressed(values: [:]))
        #expect(window.titles == ["a", "Dropped pin"] && window.state.activeLayerName == "data")
        try window.send(.layerToggled(name: "My places"))
        #expect(window.titles == ["a"] && window.screen.map?.pins == [])

        let own = try Scratch().open()
        try await own.edit { try $0.addPlace(at: at(1, 1), to: "Favourites") }
        window = try Window(on: own)
        try window.send(.pinDropped(at: at(1, 1)), .savePressed(values: [:]))
        #expect(try await own.layerCounts() == ["Favourites places 2"])
    }

    @Test(arguments: [ExplorerAction.cancelPressed, .dismissed])
    func cancelUndoesADragAndTakesAwayANewPin(cancel: ExplorerAction) async throws {
        let data = try await Imported("name,lat,lon\na,1,1")
        var window = try Window(on: data.store)
        let id = window.screen.list.rows[0].id
        try window.send(.editPressed(id: id), .recordDragged(id: id, to: at(2, 3)))
        #expect(window.state.form?.pin == at(2, 3) && window.state.form?.entries.suffix(2).map(\.text) == ["2", "3"])
        try window.send(cancel, .pinDropped(at: at(4, 4)), .recordDragged(id: nil, to: at(5, 5)))
        #expect(window.state.form?.pin == at(5, 5))
        try window.send(cancel)
        #expect(try await data.store.layerCounts() == ["data places 1"] && !window.screen.canUndo)
        #expect(try await data.rows().map(\.coordinate) == [at(1, 1)])

        // A drag and what was typed are saved, and undone, together.
        try window.send(.editPressed(id: id), .recordDragged(id: id, to: at(2, 3)), .savePressed(values: ["name": "b"]))
        #expect(try data.scratch.sql("SELECT name, latitude, longitude FROM data") == ["b|2.0|3.0"])
        try window.send(.undoPressed)
        #expect(try data.scratch.sql("SELECT name, latitude, longitude FROM data") == ["a|1.0|1.0"])
    }

    @Test func aTypedLatitudeMovesThePinAndTheFieldsThatRepeatIt() async throws {
        let feature = """
            {"type":"Feature","geometry":{"type":"Point","coordinates":[2.351,48.853]},
             "properties":{"name":"a","latitude":48.853,"longitude":2.351,"spot":"(48.853, 2.351)","size":3}}
            """
        let data = try await Imported(feature, as: "data.geojson")
        var window = try Window(on: data.store)
        try window.send(.editPressed(id: window.screen.list.rows[0].id))
        let entries = try #require(window.state.form?.entries)
        #expect(entries.map(\.label) == ["Name", "Description", "Size", "Latitude", "Longitude"])
        let latitude = try #require(entries.first { $0.label == "Latitude" }).field
        try window.send(.formTyped(values: [latitude: "41,125"]), .formTyped(values: [latitude: "-"]))
        #expect(window.state.form?.pin == at(41.125, 2.351))
        try window.send(.savePressed(values: [latitude: "91"]))
        #expect(window.state.form?.problem == #"Latitude must be a number from -90 to 90, and "91" is not."#)
        try window.send(.savePressed(values: [latitude: "41.125"]))
        let record = try #require(await data.rows().first)
        #expect(record.coordinate == at(41.125, 2.351) && record.fields["spot"] == .text("(41.125, 2.351)"))
        #expect(record.fields.values.contains(.number(41.125)) && window.titles == ["a"] && window.screen.movesCamera)
    }

    @Test func aFailedSaveKeepsWhatWasTypedAndOnlyChangesAreWritten() throws {
        let scratch = try Scratch()
        var window = try Window(on: scratch.open { $0.busyTimeout = 0 })
        try window.send(.pinDropped(at: at(1, 2)), .savePressed(values: [:]))
        let (id, outsider) = try (#require(window.state.selection), OutsideConnection(scratch.url))
        try window.send(.editPressed(id: id))
        try outsider.run("BEGIN IMMEDIATE; UPDATE \"My places\" SET description = 'Theirs'")
        try window.send(.savePressed(values: ["name": "Mine"]), .mapPressed(at: at(5, 5)), .recordSelected(id: nil))
        #expect(window.state.form?.problem?.contains("busy") == true && window.state.form?.entries[0].text == "Mine")

        try outsider.run("COMMIT")
        var other = try Window(on: scratch.open())
        try other.send(.deletePressed(id: id))
        try window.send(.savePressed(values: [:]))
        #expect(window.screen.details?.row == nil && window.state.form?.problem?.contains("deleted") == true)
        try window.send(.restorePressed(id: id), .savePressed(values: [:]))
        #expect(
            try window.state.form == nil
                && scratch.sql("SELECT name, description FROM \"My places\"") == ["Mine|Theirs"])
    }
}
