import Ambit
import Foundation
import Testing

@testable import TestSupport

@Suite struct PlaceTests {
    @Test func staysAtOneSpotAreOnePlaceWhoseIDHoldsAsHistoryGrows() async throws {
        let fixes = Town.fixes(days: 9)
        let store = try await Imported(fixes: Array(fixes[1440..<2880])).store
        let early = try await store.places()
        #expect(early.map(\.visits) == [5, 2, 2] && early.map(\.name) == ["Paris", "Paris", "Paris"], "\(early)")
        #expect(abs(early[1].duration - 16 * 3600) < 600 && early[1].last.day.description == "2024-03-07")
        try await store.append(Array(fixes[2880...]), to: "data")
        let later = try await store.places()
        #expect(later.map(\.id) == early.map(\.id) && later.map(\.name) == ["Home", "Work", "Paris"])

        try await store.correct(.renamePlace(early[2].id, to: " Épicerie "))
        try await store.append(Array(fixes[..<1440]), to: "data")
        #expect(try await store.places(matching: "epic").map(\.id) == [early[2].id])
        #expect(try await store.visits(to: early[1].id).count == 9)
        let week = HistoryQuery(from: CalendarDay("2024-03-05"), to: CalendarDay("2024-03-06"))
        let total = try await store.places(week).reduce(0) { $0 + $1.duration }
        #expect(abs(total - (86_400 - 2280)) < 900)
        await expectError(.notFound, "nowhere") { _ = try await store.visits(to: "nowhere") }
    }

    @Test func namesComeFromTheUserThenTheSourceThenTheStoreThenTheTown() async throws {
        func visit(_ hour: Int, _ place: Coordinate, _ details: String) -> String {
            """
            {"placeVisit": {"location": {"latitudeE7": \(Int(place.latitude * 1e7)), "longitudeE7": \(Int(place.longitude * 1e7))\(details)},
            "duration": {"startTimestamp": "2024-03-05T\(hour):00:00Z", "endTimestamp": "2024-03-05T\(hour):50:00Z"}}}
            """
        }
        let visits = [
            visit(10, Town.home, #", "name": "1 Rue Haute", "semanticType": "TYPE_HOME""#),
            visit(12, Town.shop, #", "name": "Grocer""#),
            visit(14, Town.park, ""), visit(16, at(48.805, 2.13), ""),
        ]
        let data = try await Imported(#"{"timelineObjects": [\#(visits.joined(separator: ","))]}"#, as: "may.json")
        let rows = [Town.home, Town.shop, Town.park].map { "Fountain,\($0.latitude),\($0.longitude)" }
        try await data.add((["name,lat,lon"] + rows).joined(separator: "\n"), as: "sights.csv")
        func names() async throws -> [String?] { try await data.store.timeline().days[0].stays.map(\.name) }
        #expect(try await names() == ["Home", "Grocer", "Fountain", "Versailles"])
        let home = try #require(await data.store.place(at: Town.home))
        #expect(home.tenures.map(\.isStated) == [true])
        try await data.store.correct(.renamePlace(home.id, to: "Flat"))
        #expect(try await names()[0] == "Flat")
        try await data.store.correct(.renamePlace(home.id, to: nil))
        #expect(try await names()[0] == "Home")
    }

    @Test func placesAreMergedAndSplitAndThatHoldsForLaterVisits() async throws {
        let nextDoor = Town.shop.moved(east: 70, north: 0)
        var journey = Journey(from: Town.home, at: "2024-03-04T06:00:00Z")
        for place in [Town.shop, nextDoor, Town.shop, Town.park, Town.shop, nextDoor, Town.park] {
            journey.stay(minutes: 30)
            journey.go(to: place, seconds: 600)
            journey.stay(minutes: 20)
            journey.go(to: Town.home, seconds: 600)
        }
        let fixes = journey.fixes(of: .init(seconds: 30))
        let store = try await Imported(fixes: Array(fixes[..<600])).store
        let (shop, park) = try await (#require(store.place(at: Town.shop)), #require(store.place(at: Town.park)))
        #expect(shop.visits == 3)
        let other = try #require(await store.correct(.splitPlace(shop.id, at: nil)))
        try await store.correct(.mergePlace(park.id, into: other))
        try await store.append(Array(fixes[600...]), to: "data")
        #expect(
            try await [store.visits(to: shop.id).count, store.visits(to: other).count, store.places().count] == [
                3, 4, 3,
            ])

        let again = try #require(await store.correct(.splitPlace(other, at: Town.park)))
        #expect(try await store.place(at: Town.park)?.id == again)
        #expect(try await store.place(at: nextDoor)?.visits == 2)
        for _ in 0..<3 { try await store.undo() }
        #expect(try await store.corrections().isEmpty)
        #expect(try await store.visits(to: shop.id).count == 5)
        await expectError(.invalidRequest, "itself") { try await store.correct(.mergePlace(shop.id, into: shop.id)) }
    }

    @Test func staysAreAddedMergedReassignedAndDeletedAndAnImportChangesNoneOfIt() async throws {
        let data = try await Imported(fixes: Town.fixes(days: 1, seconds: 30))
        let store = data.store
        func day() async throws -> LocationTimeline.Day { try await store.timeline().days[0] }
        let first = try await day()
        let (office, shop) = (first.stays[1], first.stays[3])

        try await store.correct(.deleteStay(at: shop.start.date))
        #expect(try await day().stays.count == 4)
        #expect(try await day().trips.count == 3)
        #expect(try await abs(day().distance - first.distance) < 1)
        try await store.correct(.mergeStays(during: first.stays[2].start.date..<first.stays[4].end.date))
        #expect(try await day().stays.map(\.end) == [first.stays[0].end, office.end, first.stays[4].end])
        #expect(try await day().trips.count == 2)
        let lunch = date("2024-03-04T11:00:00Z")..<date("2024-03-04T12:00:00Z")
        try await store.correct(.addStay(during: lunch, at: Town.park))
        #expect(try await store.place(at: Town.park)?.duration == 3600)
        #expect(try await store.place(at: Town.office)?.visits == 2)
        try await store.correct(.reassignStay(at: date("2024-03-04T13:00:00Z"), to: first.stays[0].place))
        #expect(try await store.place(at: Town.office)?.visits == 1)
        #expect(try await store.place(at: Town.home)?.visits == 3)

        let corrected = try await day().stays
        let rows = Town.fixes(days: 2, seconds: 45).map {
            "\(Timestamp($0.time ?? .now).iso),\($0.coordinate.latitude),\($0.coordinate.longitude),old"
        }
        try await data.add((["time,lat,lon,device"] + rows).joined(separator: "\n"), as: "old.csv") {
            $0.tableKind = .track
        }
        #expect(try await day().stays.count == corrected.count)
        for (now, before) in zip(try await day().stays, corrected) {
            #expect(try await store.visits(to: before.place).first?.place == now.place)
        }
        #expect(try await store.account() == data.scratch.open().account())

        try await store.correct(.deleteStay(at: lunch.lowerBound))
        #expect(try await store.place(at: Town.park) == nil)
        for saved in try await store.corrections() { try await store.correct(.remove(saved.id)) }
        #expect(try await day().stays.count == 5)
        await expectError(.notFound, "no stay at 2020") {
            try await store.correct(.deleteStay(at: date("2020-01-01T00:00:00Z")))
        }
        await expectError(.invalidRequest, "years") {
            try await store.correct(.deleteStay(at: Date(timeIntervalSince1970: .nan)))
        }
    }

    @Test func anAddedStayThatMissesAnothersEndsBySecondsLeavesNoSliverOfIt() async throws {
        let store = try await Imported(fixes: Town.fixes(days: 1)).store
        let shop = try await store.timeline().days[0].stays[3]
        try await store.correct(.addStay(during: shop.start.date + 1..<shop.end.date - 20, at: Town.park))
        #expect(try await store.place(at: Town.shop) == nil)
    }

    @Test func erasingAPlaceOrATimeTakesItsCorrectionsAndLeavesTheOthers() async throws {
        let data = try await Imported(fixes: Town.fixes(days: 2))
        let store = data.store
        for (spot, name) in [(Town.shop, "Clinic"), (Town.office, "Studio"), (Town.home, "Nest")] {
            try await store.correct(.renamePlace(#require(await store.place(at: spot)).id, to: name))
        }
        try await store.correct(
            .addStay(during: date("2024-03-05T11:00:00Z")..<date("2024-03-05T12:00:00Z"), at: at(48.912345, 2.412345)))
        var query = Query()
        (query.from, query.to) = (date("2024-03-05T06:00:00Z"), date("2024-03-07T00:00:00Z"))
        #expect(try await store.erase(Erasure(query)).corrections == 1)
        // The only visit to the office that is left, but none of the way there.
        (query.from, query.to) = (date("2024-03-04T07:05:00Z"), date("2024-03-04T15:11:00Z"))
        #expect(try await store.erase(Erasure(query)).corrections == 2)
        try await store.erase(Erasure(Query(where: Filter(within: .circle(center: Town.shop, radius: 200)))))
        #expect(try data.scratch.remains(of: ["Clinic", "Studio", "Nest"], [48.912345]) == ["Nest"])
        try await store.erase(Erasure(Query()))
        #expect(try await store.corrections().isEmpty)
    }

    @Test(arguments: 1...2) func whatFollowsChangesEqualsANewStoreOfTheSameRows(seed: Int) async throws {
        var (journey, dice) = (Town.days(40, seed: seed), Dice(seed: seed))
        let fixes =
            journey.fixes(of: .init(seconds: 400))
            + (seed == 1 ? [] : journey.fixes(of: .init(name: "old", seconds: 1000)))
        var waiting = fixes.sorted { $0.time ?? .now < $1.time ?? .now }[...]
        let data = try await Imported(fixes: Array(waiting.prefix(fixes.count * 3 / 4)), blockCapacity: 128)
        waiting = waiting.dropFirst(fixes.count * 3 / 4)
        var live = data.store.livePlaces().makeAsyncIterator()
        for step in 0..<6 {
            _ = try await data.store.account()
            let time = date("2024-03-04T07:00:00Z") + 86_400 * Double(dice.int(15...29))
            switch step % 3 {
            case 0: try await data.store.deleteFixes(during: time..<time + 40_000)
            case 1: try await data.store.correct(.addStay(during: time..<time + 3000, at: Town.park))
            default: break
            }
            try await data.store.append(Array(waiting.prefix(100 * step + 1)), to: "data")
            waiting = waiting.dropFirst(100 * step + 1)
            #expect(try await data.store.account() == data.scratch.open().account(), "step \(step)")
        }
        #expect(try await live.next()?.get() == data.store.places())
    }
}
