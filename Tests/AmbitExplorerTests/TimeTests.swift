import Ambit
import AmbitExplorer
import Foundation
import Testing

@testable import TestSupport

@Suite struct ExplorerTimeTests {
    private static let zones = ["Pacific/Honolulu", "UTC", "Pacific/Auckland"]

    @Test(arguments: zones, [nil, "Australia/Sydney"])
    func aTimeWithNoZoneKeepsItsDayAndClock(browser: String, zone: String?) async throws {
        let text = """
            name,time,checked,lat,lon
            early,2022-03-01 00:30,2023-01-01 23:00,-33.8,151
            late,2022-03-01 23:30,2023-01-02 23:00,48,2
            next,2022-03-02 00:30,2023-01-03 23:00,21,-157
            """
        let data = try await Imported(text) { ($0.tableKind, $0.timeFields, $0.zone) = (.places, ["time"], zone) }
        var window = try Window(on: data.store, timeZone: browser)
        #expect(window.screen.panel.days == ["2022-03-01", "2022-03-02"])
        try window.send(.showAllPressed, .daysChanged(first: "2022-03-01", last: "2022-03-01"))
        #expect(window.titles == ["early", "late"])
        let id = try #require(window.screen.list.rows.last).id
        try window.send(.editPressed(id: id))
        #expect(window.clocks == ["2022-03-01T23:30", "2023-01-02T23:00"])
        #expect(window.state.form?.entries.first { $0.field == "time" }?.text == "2022-03-01T23:30:00")
        try window.send(.savePressed(values: ["time": "2022-03-01T22:15", "checked": "2023-01-02T01:00"]))
        #expect(window.clocks == ["2022-03-01T22:15", "2023-01-02T01:00"])
    }

    @Test(arguments: zones) func aVisitsStartAndEndShowTheClockOfItsPlace(browser: String) async throws {
        let visit = """
            {"timelineObjects":[{"placeVisit":{"location":{"latitudeE7":-338700000,"longitudeE7":1512000000,"name":"Quay"},
             "duration":{"startTimestamp":"2022-03-01T22:00:00Z","endTimestamp":"2022-03-02T00:00:00Z"}}}]}
            """
        let data = try await Imported(visit, as: "2022_MARCH.json")
        var window = try Window(on: data.store, timeZone: browser)
        try window.send(.recordSelected(id: await data.rows().first?.id))
        #expect(window.clocks == ["2022-03-02T09:00", "2022-03-02T11:00"])
        #expect(window.screen.panel.counts.map(\.noun) == ["visit"])
    }

    @Test(arguments: ["data", "homes"]) func aTracksDayIsTheLocalOneWhicheverLayerLeads(lead: String) async throws {
        let fixes = ["01T12:00", "01T12:05", "01T22:00", "01T22:05", "01T22:10"].enumerated().map {
            "2022-03-\($1)Z,-33.8\($0),151.2"
        }
        let data = try await Imported((["time,lat,lon"] + fixes).joined(separator: "\n"))
        try await data.add("name,lat,lon\nhome,-33.8,151.2", as: "homes.csv")
        let link = "layer=\(lead)&at=-33.8,151.2,8&from=2022-03-02&to=2022-03-02"
        let window = try Window(on: data.store, link: link, timeZone: "America/New_York")
        #expect(window.screen.panel.counts.first { $0.noun == "fix" }?.inView == 3)
    }
}

extension Window {
    /// The times of the selected record, on the clocks that they are shown on.
    fileprivate var clocks: [String] {
        (screen.details?.facts ?? []).compactMap { fact -> String? in
            guard case .time(_, false, .some) = fact.value else { return nil }
            return String(fact.value.text.prefix(16))
        }.sorted()
    }
}
