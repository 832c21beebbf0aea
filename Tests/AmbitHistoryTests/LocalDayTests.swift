import Ambit
import AmbitServer
import AmbitSupport
import Foundation
import Testing

@testable import TestSupport

@Suite struct LocalDayTests {
    private func names(_ store: Store, from: String?, to: String?) throws -> [String] {
        let values = [("from", from), ("to", to)].compactMap { name, text in text.map { (name: name, value: $0) } }
        let frame = try store.readFrame(ViewParameters(values + [(name: "layer", value: "t")]).query(in: store))
        return frame.rows.compactMap { $0.fields["note"]?.string }.uniqued()
    }

    @Test func aBareDateIsTheDayOfTheTimeline() async throws {
        // An evening in Sydney, a morning there on the 2nd, then back to the 1st in Los Angeles, and London much later.
        let walks = [
            ("2022-03-01T09", -33.87, 151.2, "a"), ("2022-03-01T14", -33.87, 151.2, "b"),
            ("2022-03-02T05", 34.05, -118.24, "c"), ("2022-03-20T12", 51.5, -0.12, "d"),
        ]
        let rows = walks.flatMap { hour, latitude, longitude, note in
            (0..<4).map { "\(hour):0\($0):00Z,\(latitude + Double($0) / 500),\(longitude),\(note)" }
        }
        let csv = (["time,lat,lon,note"] + rows).joined(separator: "\n")
        let store = try await Imported(csv, as: "t.csv") { $0.tableKind = .track }.store
        #expect(try names(store, from: "2022-03-01", to: "2022-03-02") == ["a", "c"])
        #expect(try names(store, from: "2022-03-02", to: nil) == ["b", "d"])
        #expect(try names(store, from: nil, to: "2022-03-01").isEmpty)
        #expect(try names(store, from: "2022-03-01T10:00Z", to: "2022-03-02") == ["c"])
    }

    @Test func aDaysPeriodHoldsItsEveningThoughTheNextFixIsInAnotherZone() async throws {
        let store = try Store.inMemory()
        let walks = [("2022-03-02T05:00:00Z", at(34.05, -118.24)), ("2022-03-20T12:00:00Z", at(51.5, -0.12))]
        let fixes = walks.flatMap { start, place in
            (0..<4).map {
                Fix(at(place.latitude + Double($0) / 500, place.longitude), time: date(start) + Double($0 * 60))
            }
        }
        try await store.append(fixes, to: "t")
        let day = try #require(try await store.timeline().days.first)
        #expect(day.date.description == "2022-03-01" && fixes.count { day.period.contains($0.time ?? .now) } == 4)
    }

    @Test func theDatasOwnClockDecidesEvenForFlaggedFixesAndPlacesKeepUTC() async throws {
        let data = try await Imported("time,lat,lon,note\n2022-03-01T23:00-05:00,50,100,a", as: "t.csv") {
            $0.tableKind = .track
        }
        try await data.store.edit {
            try $0.addPlace(at: at(1, 1), fields: ["time": .time(date("2022-03-02T00:00:00Z"))], to: "pins")
        }
        for flag in [0, 1] {
            try data.scratch.sql("UPDATE t SET ambit_flag = \(flag)")
            #expect(try names(data.store, from: "2022-03-01", to: "2022-03-02") == ["a"])
            let query = try ViewParameters([(name: "from", value: "2022-03-02")]).query(in: data.store)
            #expect(try data.store.readFrame(query).rows.map(\.layer) == ["pins"])
        }
    }

    @Test(arguments: [("+01:00", "Z", 3600), ("-05:00", "+01:00", 3600), ("-05:00", "Z", -18000), ("Z", "+00:00", 0)])
    func aStayStartsAndEndsOnOneClock(first: String, last: String, offset: Int) async throws {
        let rows = (0..<40).map { step in
            let zone = step < 20 ? first : last
            let time = Timestamp(
                seconds: 1_646_128_800 + Double(step * 120),
                utcOffset: Timestamp(iso: "2022-03-01T00:00" + zone)?.utcOffset)
            return "\(time.iso),48.85,2.35"
        }
        let store = try await Imported((["time,lat,lon"] + rows).joined(separator: "\n")) { $0.tableKind = .track }
            .store
        let stays = try await store.timeline().days.flatMap(\.stays)
        #expect(stays.flatMap { [$0.start.utcOffset, $0.end.utcOffset] } == [offset, offset])
    }

    @Test func everyDeviceHasALatestFixHoweverLongItHasBeenSilent() async throws {
        let store = try Store.inMemory()
        let fixes = (0..<70).map { Fix(at(1, 2), time: date("2024-01-01T00:00:00Z") + Double($0), device: "d\($0)") }
        try await store.append(fixes, to: "t")
        #expect(try await store.latestFixes().map { $0.fields["device"]?.string } == fixes.reversed().map(\.device))
    }
}
