import Ambit
import Foundation
import Testing

@testable import AmbitHistory
@testable import TestSupport

@Suite struct TravelTests {
    private let view = Viewport(center: Town.home, zoom: 12, width: 800, height: 600)

    private func modes(in store: Store) async throws -> [[TravelMode]] {
        try await store.timeline().days.flatMap(\.trips).map { $0.segments.map(\.mode) }
    }

    @Test func oneTripHasSeveralModesWhichCanBeCorrectedAndChosen() async throws {
        var trip = Journey(from: Town.home, at: "2024-03-05T06:00:00Z")
        trip.stay(minutes: 10)
        for (metres, speed) in [(1200.0, 1.3), (9000, 15), (600, 3), (6000, 15), (1200, 1.3)] {
            trip.travel(metres: metres, speed: speed)
        }
        trip.stay(minutes: 10)
        let store = try await Imported(fixes: trip.fixes()).store
        #expect(try await modes(in: store) == [[.walk, .vehicle, .walk]])
        let last = try await store.timeline().days[0].trips[0].segments[2]
        try await store.correct(.setMode(.run, during: last.start.date..<last.end.date))
        #expect(try await modes(in: store) == [[.walk, .vehicle, .run]])

        var query = HistoryQuery()
        query.modes = [.run]
        let wide = Viewport(center: Town.home, zoom: 10, width: 800, height: 600)
        #expect(try await store.review(query).distances == [.run: last.distance])
        #expect(try await store.timeline(query).distance == last.distance)
        #expect(try await store.routes(in: wide).map(\.mode) == [.walk, .vehicle, .run])
        #expect(try await store.routes(in: wide, query).count == 1)
        query.modes = [.flight]
        #expect(try await store.timeline(query).days.isEmpty)
    }

    @Test(arguments: [(TravelMode.cycle, [7.0, 9, 13, 8]), (.vehicle, [7, 9, 22, 6]), (.run, [2.1, 2, 2.2])])
    func aWholeTripTellsARacingBicycleFromACarAndAJogFromAWalk(mode: TravelMode, speeds: [Double]) async throws {
        var trip = Journey(from: Town.home, at: "2024-03-05T06:00:00Z")
        for speed in speeds + speeds { trip.travel(metres: 400 * speed, speed: speed) }
        #expect(try await modes(in: Imported(fixes: trip.fixes(of: .init(jitter: 2))).store) == [[mode]])
    }

    @Test func theSourcesModeWinsOverTheSpeedAndComesThroughAnExport() async throws {
        let points = (10...40).map {
            #"<trkpt lat="\#(48 + Double($0) * 0.0007)" lon="2"><time>2024-03-05T10:\#($0):00Z</time></trkpt>"#
        }
        func ride(_ type: String) -> String { "<gpx><trk>\(type)<trkseg>\(points.joined())</trkseg></trk></gpx>" }
        #expect(try await modes(in: Imported(ride(""), as: "a.gpx").store) == [[.walk]])
        let stated = try await Imported(ride("<type>mountain_biking</type>"), as: "a.gpx").store
        #expect(try await modes(in: Imported(stated.exported(as: .gpx), as: "b.gpx").store) == [[.cycle]])

        let bus = """
            [{"startTime": "2024-03-05T10:00:00Z", "endTime": "2024-03-05T10:20:00Z",
            "activity": {"start": "geo:48.85,2.35", "end": "geo:48.86,2.35", "topCandidate": {"type": "in bus"}}}]
            """
        #expect(try await modes(in: Imported(bus, as: "google.json").store) == [[.vehicle]])
        let words = [
            "MOTORCYCLING", "In train", "strength_training", "Biking", "Trail Run", "FLYING", "Unknown", "cardio",
        ]
        #expect(words.map(TravelMode.init(stated:)) == [.vehicle, .vehicle, nil, .cycle, .run, .flight, nil, nil])
    }

    @Test func passingThroughBetweenTwoFixesCountsAndFlyingOverDoesNot() async throws {
        var journey = Town.days(3)
        journey.go(to: Town.park, seconds: 300)
        journey.stay(minutes: 1440)
        journey.go(to: Town.park.moved(east: 600_000, north: 0), seconds: 2700)
        journey.stay(minutes: 30)
        let store = try await Imported(fixes: journey.fixes(of: .init(seconds: 120))).store
        // Fixes on the way to the office are 1,500 metres apart.
        let bridge = Town.home.moved(east: 2200, north: 0)
        let corners = [(-60.0, -60.0), (60, -60), (60, 60), (-60, 60)].map { bridge.moved(east: $0, north: $1) }
        var inBox = HistoryQuery()
        inBox.bounds = Bounds(
            west: corners[0].longitude, south: corners[0].latitude, east: corners[2].longitude,
            north: corners[2].latitude)
        for query in [
            HistoryQuery(in: .circle(center: bridge, radius: 60)), HistoryQuery(in: .polygon(corners)), inBox,
        ] {
            let visits = try await store.visits(query)
            #expect(visits.map(\.mode) == Array(repeating: .vehicle, count: 6))
            #expect(abs(visits[5].start.date.timeIntervalSince(date("2024-03-04T07:02:56Z"))) < 60)
            #expect(try await store.timeline(query).days == Array(store.timeline().days[..<3]))
        }
        #expect(
            try await store.visits(HistoryQuery(in: .circle(center: bridge.moved(east: 0, north: 200), radius: 100)))
                .isEmpty)
        let atShop = try await store.visits(HistoryQuery(in: .circle(center: Town.shop, radius: 300)))
        #expect(atShop.count == 3 && atShop.allSatisfy { $0.place != nil && $0.mode == nil })
        await expectError(.invalidRequest, "radius") {
            _ = try await store.visits(HistoryQuery(in: .circle(center: bridge, radius: .nan)))
        }
    }

    @Test func heatMapsWeighByTimeAndPassageWhateverTheRateOfFixes() async throws {
        for seconds in [15.0, 60] {
            let store = try await Imported(fixes: Town.fixes(days: 2, seconds: seconds), blockCapacity: 2048).store
            func value(_ weight: HeatMap.Weight, around spot: Coordinate, _ query: HistoryQuery = .init()) async throws
                -> Double
            {
                let map = try await store.heatMap(of: weight, in: view, query)
                // One column of cells, across the road.
                let near = map.values.indices.filter { map.values[$0] > 0 }.map {
                    (map.center(ofCell: $0), Double(map.values[$0]))
                }
                let column = near.map(\.0.longitude).min { abs($0 - spot.longitude) < abs($1 - spot.longitude) }
                return near.filter { $0.0.longitude == column && $0.0.distance(to: spot) < 300 }.reduce(0) { $0 + $1.1 }
            }
            let road = Town.home.moved(east: 3000, north: 0)
            #expect(try await value(.passages, around: road) == 4)
            #expect(try await value(.passages, around: road, HistoryQuery(from: CalendarDay("2024-03-05"))) == 2)
            #expect(try await abs(value(.time, around: Town.office) / (16 * 3600) - 1) < 0.01)
            #expect(
                try await abs(Double(store.heatMap(of: .time, in: view).values.reduce(0, +)) / (48 * 3600) - 1) < 0.01)
        }
    }

    @Test func mapsAndAreasWorkAcross180() async throws {
        var ferry = Journey(from: at(-16.8, 179.98), at: "2024-03-05T20:00:00Z")
        ferry.go(to: at(-16.8, -179.98), seconds: 600)
        let store = try await Imported(fixes: ferry.fixes(of: .init(seconds: 100, jitter: 0))).store
        for view in [Viewport(center: at(-16.8, 180), zoom: 13, width: 800, height: 600), Viewport(fitting: .world)] {
            #expect(try await abs(store.heatMap(of: .time, in: view).values.reduce(0, +) - 600) < 1)
            #expect(try await store.routes(in: view).count == 1)
        }
        for longitude in [179.999, -179.999] {
            #expect(
                try await store.visits(HistoryQuery(in: .circle(center: at(-16.8, longitude), radius: 50))).count == 1)
        }
        #expect(try await store.visits(HistoryQuery(in: .circle(center: at(-16.8, 0), radius: 5000))).isEmpty)
    }

    @Test func twoPeopleStayApartWhileOnePersonsDevicesGoTogether() async throws {
        var (anna, ben) = (Town.days(2), Journey(from: Town.home, at: "2024-03-04T06:00:00Z"))
        for _ in 0..<2 {
            ben.stay(minutes: 55)
            ben.go(to: Town.home.moved(east: -20_000, north: 0), seconds: 1800)
            ben.stay(minutes: 385)
            ben.go(to: Town.home, seconds: 5400)
            ben.stay(minutes: 880)
        }
        let own = anna.fixes(of: .init(name: "anna", seconds: 60))
        let others = ben.fixes(of: .init(name: "ben", seconds: 90)) + anna.fixes(of: .init(name: "van", seconds: 120))
        let store = try await Imported(fixes: own + others).store
        #expect(try await store.people().map { $0.devices.map(\.name) } == [["anna", "van"], ["ben"]])
        for (person, metres) in [(nil, anna.metres), ("Ben", ben.metres), ("van", anna.metres)] {
            #expect(try await abs(store.timeline(HistoryQuery(person: person)).distance / metres - 1) < 0.04)
        }
        try await store.correct(.assignDevice("van", inLayer: "data", to: "Camper"))
        try await store.correct(
            .renamePlace(#require(await store.place(at: Town.home, of: "ben")).id, to: "Ours"), for: "ben")
        #expect(try await store.people().map(\.name) == ["anna", "ben", "Camper"])
        #expect(try await store.place(at: Town.home)?.name == "Paris")
        #expect(try await store.place(at: Town.home, of: "ben")?.name == "Ours")
        await expectError(.invalidRequest, "Did you mean \"anna\"") {
            _ = try await store.places(HistoryQuery(person: "ana"))
        }
    }
}
