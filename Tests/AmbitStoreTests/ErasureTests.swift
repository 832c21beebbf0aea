import Ambit
import Foundation
import Testing

@testable import TestSupport

private func selecting(_ filter: String) throws -> Erasure { Erasure(Query(where: try Filter(parsing: filter))) }

private let home = Erasure(Query(viewport: Viewport(fitting: Bounds(west: 19, south: 9, east: 21, north: 11))))

@Suite struct ErasureTests {
    private let pins = "id,name,lat,lon\nkey-mill,Millhouse,10.123456,20.654321\nkey-ford,Fordside,41.5,51.5\n"

    @Test func aRecordLeavesNoByteAndDoesNotComeBack() async throws {
        let data = try await Imported(pins, as: "p.csv")
        let mill = try #require(try await data.rows().first?.id)
        try await data.store.edit { try $0.update(mill, fields: ["name": .text("Millrace")]) }
        try await data.add(pins.replacing("10.123456", with: "10.987654"), as: "p.csv")
        let (texts, numbers) = (["key-mill", "Millhouse", "Millrace"], [10.123456, 10.987654, 20.654321])
        let other = try data.scratch.open()

        #expect(try await other.previewErasure(home).description == "1 place")
        #expect(try data.scratch.remains(of: texts, numbers).count == 6)
        #expect(try await other.erase(home).description == "1 place")
        #expect(try data.scratch.remains(of: texts + ["Fordside"], numbers) == ["Fordside"])

        try await data.store.undo()
        try await data.add(pins, as: "p.csv")
        #expect(try await data.rows().map(\.name) == ["Fordside"])
        #expect(try data.scratch.remains(of: texts, numbers).isEmpty)
    }

    @Test(arguments: ["box", "filter", "id", "trash"])
    func aDeletedRecordIsErasedFromTheTrash(way: String) async throws {
        let data = try await Imported(pins + "key-quay,Quayside,42.5,52.5", as: "p.csv")
        let ids = try await data.rows().map(\.id)
        try await data.store.edit { editor in for id in ids.prefix(2) { try editor.delete(id) } }
        let ways = [
            "box": home, "filter": try selecting("name = 'Millhouse'"), "id": Erasure(records: [ids[0]]),
            "trash": Erasure(trash: true),
        ]
        let report = try await data.store.erase(#require(ways[way]))
        #expect(report.description == (way == "trash" ? "2 records in the trash" : "1 record in the trash"))
        #expect(try data.scratch.remains(of: ["key-mill", "Millhouse"], [10.123456, 20.654321]).isEmpty)
        #expect(!data.store.canUndo)
        if way != "trash" { try await data.store.edit { try $0.restore(ids[1]) } }
        try await data.add(pins, as: "p.csv")
        #expect(try await data.rows().map(\.name) == (way == "trash" ? ["Quayside"] : ["Fordside", "Quayside"]))
    }

    @Test func earlierValuesInTheSelectionGoThoughTheirRecordsStay() async throws {
        let data = try await Imported(pins + "key-quay,Quayside,10.555551,20.555552", as: "p.csv")
        let quay = try #require(try await data.rows().last?.id)
        try await data.store.edit { try $0.move(quay, to: at(60, 60)) }
        let moved = pins.replacing("10.123456,20.654321", with: "70,70") + "key-quay,Quayside,10.555551,20.555552"
        try await data.add(moved, as: "p.csv")
        #expect(try await data.store.erase(home).description == "2 earlier versions")
        #expect(try data.scratch.remains(of: [], [10.123456, 20.654321, 10.555551, 20.555552]).isEmpty)
        #expect(try await data.rows().map(\.coordinate?.latitude) == [70, 41.5, 60])
        try await data.store.refreshSources()
        #expect(try data.scratch.remains(of: [], [10.555551, 20.555552]).isEmpty)
        #expect(try await data.rows().map(\.coordinate?.latitude) == [70, 41.5, 60])
    }

    @Test func aPlaceWithNoIDStaysAwayWhenItsSourceChangesIt() async throws {
        let data = try await Imported("name,lat,lon,visits\nHome,10.123456,20.654321,1\nFar,50,50,1")
        try await data.store.erase(home)
        try await data.add("name,lat,lon,visits\nHome,10.123456,20.654321,2\nFar,50,50,1")
        #expect(try await data.rows().map(\.name) == ["Far"])
    }

    @Test func whatARefreshRemovedIsErasedToo() async throws {
        let data = try await Imported(pins + "key-quay,Quayside,42.5,52.5", as: "p.csv")
        _ = try data.scratch.file("p.csv", "id,name,lat,lon\nkey-ford,Fordside,41.5,51.5\nkey-quay,Quayside,42.5,52.5")
        try await data.store.refreshSources()
        #expect(try await data.store.erase(home).description == "1 record in the trash")
        #expect(try data.scratch.remains(of: ["key-mill", "Millhouse"], [10.123456]).isEmpty)
    }

    @Test func aRecordingGoesWithItsNameAndAShapeWithItsOutline() async throws {
        func track(_ name: String, _ latitude: Double) -> String {
            let points = (0..<40).map {
                #"<trkpt lat="\#(latitude)" lon="\#(20 + Double($0) / 1e4)"><time>2024-01-01T10:\#(10 + $0):00Z</time></trkpt>"#
            }
            return "<trk><name>\(name)</name><trkseg>\(points.joined())</trkseg></trk>"
        }
        let gpx = "<gpx>\(track("Clinic visit", 10.123456))\(track("Hill walk", 50.25))</gpx>"
        let data = try await Imported(gpx, as: "w.gpx")
        try await data.add(#"{"type":"LineString","coordinates":[[20.654321,10],[20.7,10.5]]}"#, as: "l.geojson")
        #expect(try await data.store.erase(home).description == "40 fixes and 1 shape")
        try await data.store.refreshSources()
        try await data.add(gpx + "\n", as: "w.gpx")
        #expect(try data.scratch.remains(of: ["Clinic", "Hill walk"], [10.123456, 20.654321]) == ["Hill walk"])
        #expect(try await data.store.layers().map(\.count) == [40, 0])
    }

    @Test func aSkippedFixGoesWithItsTime() async throws {
        let log =
            "time,lat,lon,note\n2024-01-01T10:00Z,1,2,a\n2024-01-05T10:00Z,99,2,Hideout\n2024-01-09T10:00Z,98,2,Kept"
        let data = try await Imported(log, as: "l.csv") { $0.tableKind = .track }
        var query = Query()
        (query.from, query.to) = (date("2024-01-05T00:00:00Z"), date("2024-01-06T00:00:00Z"))
        #expect(try await data.store.erase(Erasure(query)).trashed == 1)
        try await data.add(log + "\n", as: "l.csv") { $0.tableKind = .track }
        #expect(try data.scratch.remains(of: ["Hideout", "Kept"]) == ["Kept"])
    }

    @Test func aJourneyThatEndsInTheBoxGoesThoughItHasNoPosition() async throws {
        let segment = """
            [{"startTime":"2024-01-01T10:00:00Z","endTime":"2024-01-01T11:00:00Z",
            "activity":{"start":"geo:40.5,20.5","end":"geo:10.123456,20.654321"}}]
            """
        let data = try await Imported(segment, as: "Timeline.json")
        #expect(try await data.store.erase(home).description == "1 place and 1 fix")
        #expect(try data.scratch.remains(of: [], [10.123456, 20.654321]).isEmpty)
    }

    @Test func aReaderThatKeepsOldBytesAliveIsReported() async throws {
        let data = try await Imported(pins, as: "p.csv")
        let (store, reader) = try (data.scratch.open { $0.busyTimeout = 0.05 }, OutsideConnection(data.scratch.url))
        try reader.run("BEGIN; SELECT * FROM p")
        await expectError(.busy, "Erased 1 place", "Erase again") { try await store.erase(home) }
        try reader.run("ROLLBACK")
        #expect(try await data.store.erase(home).isEmpty)
        #expect(try data.scratch.remains(of: ["Millhouse"], [10.123456]).isEmpty)
    }

    @Test func anotherProcessCannotUndoItsWayBackToAnErasedValue() async throws {
        let scratch = try Scratch()
        let store = try scratch.open()
        let pin = try await store.edit { try $0.addPlace(at: at(10.123456, 20), to: "pins") }
        try await store.edit { try $0.move(pin, to: at(60, 60)) }
        try await scratch.open().erase(home)
        #expect(try await !store.undo())
        #expect(try scratch.remains(of: [], [10.123456]).isEmpty)
        try await store.edit { try $0.move(pin, to: at(61, 61)) }
        #expect(try await store.undo())
    }

    @Test func aStoreInMemoryErasesToo() async throws {
        let store = try Store.inMemory { try $0.delete($0.addPlace(at: at(10, 20), to: "pins")) }
        #expect(try await store.erase(home).trashed == 1)
    }
}
