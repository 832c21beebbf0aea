import Ambit
import AmbitExplorer
import Foundation
import Testing

@testable import TestSupport

@Suite struct HistoryByPlaceTests {
    private let home = at(48.8566, 2.3522)
    private let east = at(48.8566, 2.45)
    private let west = at(48.8566, 2.25)

    /// Two days with a drive to the east, and a third with a ride to the west.
    private func fixes(of device: String = "phone", mirrored: Bool = false) -> [Fix] {
        var life = Journey(from: home, at: "2024-03-04T06:00:00Z")
        for (isEast, seconds) in [(true, 600.0), (true, 600), (false, 1400)] {
            life.stay(minutes: 60)
            life.go(to: isEast != mirrored ? east : west, seconds: seconds)
            life.stay(minutes: 60)
            life.go(to: home, seconds: seconds)
            life.stay(minutes: 1320 - seconds / 30, isRecorded: false)
        }
        return life.fixes(of: .init(name: device, seconds: 60))
    }

    private func look(at place: Coordinate) -> ExplorerAction {
        .cameraMoved(to: Viewport(center: place, zoom: 15, width: 900, height: 700), size: Window.size)
    }

    @Test func theDaysFollowTheViewOrADrawnAreaAndAPressSaysWhen() async throws {
        let store = try await Imported(fixes: fixes()).store
        var window = try Window(on: store)
        #expect(window.screen.history?.dayCount == 3 && window.screen.history?.modes.map(\.mode) == [.cycle, .vehicle])
        let road = at(48.8566, 2.4)
        try window.send(look(at: road))
        #expect(
            window.screen.history?.days.map(\.first) == ["2024-03-05", "2024-03-04"]
                && window.screen.history?.daysElsewhere == 1)
        try window.send(.daysChanged(first: "2024-03-05", last: "2024-03-06"))
        #expect(window.screen.history?.dayCount == 1 && !window.screen.movesCamera)

        try window.send(.mapPressed(at: road))
        #expect(window.screen.history?.visits?.visits.map(\.mode) == [.vehicle, .vehicle, .vehicle, .vehicle])
        #expect(try Window(on: store, link: window.state.link).screen.history?.visits?.count == 4)
        try window.send(.dismissed, .filtersCleared, .regionChosen(region: .circle(center: west, metres: 300)))
        #expect(window.screen.history?.visits == nil && window.screen.history?.days.map(\.first) == ["2024-03-06"])
    }

    @Test func aPlaceIsRenamedFoundAndHiddenAndAStayIsAdded() async throws {
        let store = try await Imported(fixes: fixes()).store
        var window = try Window(on: store, link: "tab=places")
        let places = try #require(window.screen.history?.places?.rows)
        #expect(places.map(\.visits) == [3, 2, 1])
        try window.send(
            .history(action: .placeRenamed(id: places[1].id, value: "Allotment")), .searchTyped(text: "allo"))
        #expect(window.screen.history?.matches.map(\.id) == [places[1].id])
        try window.send(.searchSubmitted, .history(action: .placeHidden(id: places[1].id)))
        #expect(window.screen.history?.visits?.count == 2 && window.screen.history?.visits?.zone == "Allotment")

        try window.send(.history(action: .dayChosen(day: "2024-03-05")))
        try window.send(
            .history(action: .stayAdded(day: "2024-03-05", from: "19:00", until: "20:30", place: places[2].id)))
        let added = try #require(window.screen.history?.entries.first { $0.place == places[2].id })
        #expect(added.start == date("2024-03-05T18:00:00Z").timeIntervalSince1970 && added.end - added.start == 5400)
        try window.send(.history(action: .stayAdded(day: "2024-03-05", from: "soon", until: "", place: nil)))
        #expect(window.screen.notice?.isProblem == true)
    }

    @Test func eachPersonHasTheirOwnLinesAndDeletingLeavesTheOthersFixes() async throws {
        let data = try await Imported(fixes: fixes(of: "anna") + fixes(of: "ben", mirrored: true))
        var window = try Window(on: data.store, link: "person=ben&from=2024-03-04&to=2024-03-04")
        #expect(window.screen.history?.people == ["anna", "ben"])
        #expect(window.screen.map?.lines.flatMap(\.coordinates).allSatisfy { $0.longitude < 2.36 } == true)
        let (trip, before) = (
            try #require(window.screen.history?.entries[1]),
            try data.number("SELECT count(*) FROM data WHERE device = 'anna'")
        )
        try window.send(.segmentPressed(start: trip.start, end: trip.end))
        #expect(window.screen.history?.drawing.handles.count == window.screen.history?.markedFixes)
        try window.send(.segmentDeleted)
        #expect(try data.number("SELECT count(*) FROM data WHERE device = 'anna'") == before)
        #expect(try data.number("SELECT count(*) FROM data WHERE device = 'ben'") <= before - 9)
    }
}
