import Ambit
import AmbitExplorer
import Foundation
import Testing

@testable import TestSupport

@Suite struct ExplorerHistoryTests {
    /// Three evenings in Tokyo with an outing each, and one fix at 0, 0.
    private func history() async throws -> Store {
        var life = Journey(from: at(35.68, 139.76), at: "2024-03-04T14:00:00Z")
        for length in [2000.0, 4000, 6000] {
            life.stay(minutes: 90)
            life.travel(metres: length, speed: 5)
            life.stay(minutes: 1350 - length / 300, isRecorded: false)
        }
        var fixes = life.fixes(of: .init(seconds: 20, jitter: 2))
        fixes[50].coordinate = at(0, 0)
        return try await Imported(fixes: fixes).store
    }

    @Test func aHistoryOpensOnItsDaysAndOneDayHasItsStaysAndTrips() async throws {
        var window = try Window(on: await history(), timeZone: "America/Chicago")
        let all = try #require(window.screen.history)
        #expect(
            window.zoom > 11 && window.screen.panel.days == ["2024-03-04", "2024-03-07"]
                && window.screen.panel.flagged == 0)
        #expect(all.days.map { ($0.metres / 1000).rounded() } == [6, 4, 2, 0] && all.days[0].places.count == 1)
        #expect(abs(all.bars.reduce(0) { $0 + $1.metres } - all.metres) < 1e-6)

        try window.send(.daysChanged(first: "2024-03-06", last: "2024-03-06"))
        let day = try #require(window.screen.history)
        #expect(
            day.entries.map(\.number) == [1, nil, 2] && day.metres == all.days[1].metres && window.screen.movesCamera)
        #expect([day.previousDay, day.nextDay] == ["2024-03-05", "2024-03-07"] && day.bars.count == 31)
        // From the local midnight, half an hour before it sets out, to the next.
        #expect(abs(window.count - (90 + 40 + 180)) <= 2)

        try window.send(
            .filtersCleared, .flaggedToggled,
            .cameraMoved(to: Viewport(center: at(0, 0), zoom: 5, width: 900, height: 700), size: Window.size))
        try window.send(.placePressed(id: try #require(window.screen.map?.flagged.first?.id)))
        #expect(window.screen.details?.subtitle == "Flagged: its position is 0, 0")
        try window.send(.listScopeChosen(scope: .fixes))
        #expect(window.screen.history == nil && window.screen.list.total == 1)
    }

    @Test func aPartOfATripIsMarkedDeletedAndBroughtBack() async throws {
        var window = try Window(on: await history(), link: "from=2024-03-07&to=2024-03-07")
        let (before, trip) = (window.count, try #require(window.screen.history?.entries[1]))
        try window.send(
            .segmentPressed(start: trip.start, end: trip.end),
            .segmentNarrowed(from: trip.start + 200, through: trip.start + 390))
        #expect(
            window.screen.history?.markedFixes == 10 && window.screen.map?.markedLines.map(\.coordinates.count) == [10])
        try window.send(.segmentDeleted)
        #expect(window.count == before - 10 && window.screen.notice?.offersUndo == true && window.state.segment == nil)
        try window.send(.undoPressed)
        #expect(window.count == before)
    }
}
