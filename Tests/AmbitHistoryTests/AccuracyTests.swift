import Ambit
import Foundation
import Testing

@testable import TestSupport

/// With `AMBIT_LIVES` set to a number, each tracker records that many longer lives, and the scores are printed.
@Suite struct AccuracyTests {
    private static let lives = ProcessInfo.processInfo.environment["AMBIT_LIVES"].flatMap { Int($0) }

    @Test(arguments: Life.Tracker.all, 0..<(lives ?? 1)) func aLifeIsToldTruly(tracker: Life.Tracker, seed: Int)
        async throws
    {
        // The more fixes a day has, the fewer days there is time for.
        let (brief, long) = tracker.device.seconds < 30 ? (3, 30) : tracker.device.seconds < 300 ? (12, 90) : (80, 365)
        let life = Life(days: Self.lives == nil ? brief : long, seed: seed)
        let store = try await Imported(fixes: life.fixes(by: tracker), blockCapacity: 2048).store
        let score = try await LifeScore(of: store, telling: life)
        if Self.lives != nil { print("A fix \(tracker), life \(seed): \(score)") }
        #expect(score.found >= 0.95 && score.invented < 0.05 && score.hasExactCountries, "\(score)")
        #expect(score.rightInAll >= 0.9 && score.rightOnGround >= 0.9, "\(score)")
        // Five minutes between fixes hide whole streets.
        #expect(
            tracker.device.seconds > 60 || abs(score.distanceError) < 0.04, "\(score)")
    }

    @Test func aReviewHasTheHomesTheNightsAwayAndWhatWasNew() async throws {
        let life = Life(days: 200, seed: 3)
        let store = try await Imported(
            fixes: life.fixes(by: .init(description: "", device: .init(seconds: 450))),
            blockCapacity: 2048
        ).store
        let whole = try await store.review()
        func place(_ spot: Int) -> VisitedPlace? {
            whole.places.first { $0.coordinate.distance(to: life.spots[spot]) < 100 }
        }
        #expect((0...2).map { place($0)?.name } == ["Former home", "Home", "Work"])
        #expect(
            place(0)?.tenures.map { "\($0.days.upperBound)" } == ["2024-04-10"] && whole.nightsAway == life.nightsAway)
        #expect(try await store.timeline(to: CalendarDay("2024-01-02")).days.first?.stays.first?.name == "Home")
        // The flights went over Spain, and much of Asia.
        #expect(whole.countries.map(\.name).sorted() == ["France", "Germany", "Japan", "Portugal"])
        #expect(try await abs(whole.months.flatMap(\.distances.values).reduce(0, +) - store.timeline().distance) < 1)

        let march = try await store.review(HistoryQuery(from: CalendarDay("2024-03-01"), to: CalendarDay("2024-04-01")))
        #expect(march.days.count == 31 && march.months.map(\.id) == ["2024-03"] && march.nightsAway == 6)
        #expect(march.countries.filter(\.isNew).map(\.name) == ["Japan"] && march.daysWithoutCountry == 0)
        #expect(march.towns.contains { $0.name == "Tokyo" && $0.isNew && $0.countryCode == "JP" })
        let new = whole.places.filter { $0.first.day.description.hasPrefix("2024-03") }.map(\.id)
        #expect(Set(march.newPlaces.map(\.id)) == Set(new) && new.contains(place(20)?.id ?? ""))
        #expect(march.places.first?.id == place(0)?.id)
        #expect(march.countriesCSV.contains("\r\nJapan,JP,6,2024-03-07,2024-03-12,2024-03-07/2024-03-12\r\n"))
    }
}
