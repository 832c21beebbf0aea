import Ambit
import Foundation
import Testing

@testable import TestSupport

@Suite struct TimelineTests {
    private static let devices = [
        Journey.Device(seconds: 2, jitter: 4), .init(seconds: 5, jitter: 8, reportsAccuracy: false),
        .init(seconds: 10, jitter: 12),
        .init(seconds: 5, jitter: 10, memory: 0.9), .init(seconds: 30, jitter: 6),
        .init(seconds: 60, jitter: 15, reportsAccuracy: false),
    ]
    private let paris = at(48.8566, 2.3522)

    /// A walk, a drive with a red light and a tunnel, and a ride home, between four stays.
    private func workingDay(from home: Coordinate? = nil, at time: String = "2024-03-05T06:00:00Z", seed: Int = 1)
        -> Journey
    {
        var day = Journey(from: home ?? paris, at: time, seed: seed)
        day.stay(minutes: 70)
        day.travel(metres: 1200, speed: 1.4)
        day.stay(minutes: 12)
        day.travel(metres: 4000, speed: 12)
        day.stay(minutes: 2)
        day.travel(metres: 3000, speed: 15, isRecorded: false)
        day.travel(metres: 2000, speed: 12)
        day.stay(minutes: 90)
        day.travel(metres: 5000, speed: 5)
        day.stay(minutes: 40)
        return day
    }

    @Test(arguments: [(1, 0), (1, 20), (10, 0)], [37, 300])
    func segmentsThatFollowEachOtherAllCount(seconds: (step: Int, pause: Int), length: Int) async throws {
        let segments = (0..<4).map { segment in
            "<trkseg>"
                + (segment * length..<(segment + 1) * length).map { index in
                    let time = Timestamp(
                        seconds: 1_718_442_000 + Double(index * seconds.step + segment * seconds.pause)
                    ).iso
                    return
                        #"<trkpt lat="\#(47 + Double(index * seconds.step) * 3e-5)" lon="8"><time>\#(time)</time></trkpt>"#
                }.joined() + "</trkseg>"
        }
        let run = try await Imported("<gpx><trk>\(segments.joined())</trk></gpx>", as: "run.gpx")
        let metres = at(47, 8).distance(to: at(47 + Double((4 * length - 1) * seconds.step) * 3e-5, 8))
        #expect(try await abs(run.store.timeline().distance / metres - 1) < 0.05)
    }

    private func expect(
        _ timeline: LocationTimeline, toTell journey: Journey, slack: Double = 150,
        sourceLocation: SourceLocation = #_sourceLocation
    ) {
        var seen = Set<LocationTimeline.Stay>()
        let stays = timeline.days.flatMap(\.stays).filter { seen.insert($0).inserted }
        #expect(
            abs(timeline.distance / journey.metres - 1) < 0.05,
            "\(timeline.distance) of \(journey.metres): \(timeline.days.map { $0.trips.map { Int($0.distance) } })",
            sourceLocation: sourceLocation)
        #expect(stays.count == journey.stays.count, "\(stays)", sourceLocation: sourceLocation)
        for (found, truth) in zip(stays, journey.stays) {
            let errors = [
                found.start.date.timeIntervalSince1970 - truth.start, found.end.date.timeIntervalSince1970 - truth.end,
            ]
            #expect(
                errors.allSatisfy { abs($0) <= slack } && found.coordinate.distance(to: truth.place) < 60,
                "\(found), \(errors)", sourceLocation: sourceLocation)
        }
    }

    @Test(arguments: 0..<12) func aDayWithJitterSpikesAndATunnelIsToldTruly(seed: Int) async throws {
        var day = workingDay(seed: seed)
        var fixes = day.fixes(of: Self.devices[seed % Self.devices.count])
        let spikes = Set(stride(from: 20 + seed, to: fixes.count - 20, by: fixes.count / 7))
        for index in spikes {
            let reach = day.dice.pick([5000.0, 30_000, 900_000])
            fixes[index].coordinate = fixes[index].coordinate.moved(east: reach, north: -reach / 2)
        }
        let store = try await Imported(fixes: fixes).store
        let timeline = try await store.timeline()
        expect(timeline, toTell: day)
        #expect(timeline.days.map(\.trips.count) == [3] && timeline.days[0].stays[0].name == "Paris")
        var query = Query()
        query.flaggedLimit = 100
        let frame = try await store.frame(query)
        #expect(Set(frame.flaggedFixes.map(\.id.description)) == Set(spikes.map { "1-\($0 + 1)" }))
        #expect(frame.lines.flatMap(\.coordinates).allSatisfy { $0.distance(to: paris) < 16_000 })
    }

    @Test(arguments: 0..<6) func aWalkIsNotLengthenedAndStandingAddsNothing(device: Int) async throws {
        var (walk, rest) = (
            Journey(from: paris, at: "2024-03-05T06:00:00Z", seed: device),
            Journey(from: paris, at: "2024-03-05T06:00:00Z", seed: device)
        )
        walk.travel(metres: 3000, speed: 1.3)
        walk.stay(minutes: 20)
        rest.stay(minutes: 180)
        expect(try await Imported(fixes: walk.fixes(of: Self.devices[device])).store.timeline(), toTell: walk)
        let timeline = try await Imported(fixes: rest.fixes(of: Self.devices[device])).store.timeline()
        #expect(timeline.distance == 0 && timeline.days.map(\.stays.count) == [1] && timeline.days[0].trips.isEmpty)
    }

    @Test func silenceAtOnePlaceIsAStayAndAFlightIsATripOnTheDayThatItLands() async throws {
        var trip = Journey(from: at(35.55, 139.78), at: "2024-03-05T00:00:00Z")
        trip.travel(metres: 2000, speed: 10)
        trip.stay(minutes: 8 * 60, isRecorded: false)
        trip.travel(metres: 2000, speed: 10)
        trip.stay(minutes: 60)
        trip.go(to: at(-33.94, 151.18), seconds: 10 * 3600, isRecorded: false)
        trip.stay(minutes: 30)
        let store = try await Imported(fixes: trip.fixes()).store
        let timeline = try await store.timeline()
        expect(timeline, toTell: trip)
        #expect(timeline.days.map(\.date.description) == ["2024-03-05", "2024-03-06"])
        #expect(timeline.days.map(\.trips.count) == [2, 1], "\(timeline.days.map(\.trips))")
        let (day, flight) = (timeline.days[1], timeline.days[1].trips[0])
        #expect(
            flight.start.utcOffset == 9 * 3600 && flight.end.utcOffset == 11 * 3600 && flight.gapDistance > 7_700_000)

        var query = Query()
        (query.from, query.to) = (day.period.lowerBound, day.period.upperBound)
        let frame = try await store.frame(query)
        #expect(frame.lines.filter { $0.kind == .gap }.map(\.coordinates.count) == [2] && frame.flaggedCount == 0)
    }

    @Test func daysAreLocalAcrossMidnightAChangeOfClocksAnd180() async throws {
        // Clocks in New York go forward at 07:00 UTC on the 10th, which so ends at 04:00 UTC.
        var night = Journey(from: at(40.75, -73.98), at: "2024-03-10T04:40:00Z")
        night.travel(metres: 24_000, speed: 10)
        night.stay(minutes: 22 * 60 + 30, isRecorded: false)
        night.travel(metres: 12_000, speed: 10)
        let store = try await Imported(fixes: night.fixes()).store
        let days = try await store.timeline().days
        #expect(days.map(\.date.description) == ["2024-03-09", "2024-03-10", "2024-03-11"])
        #expect(days.map { ($0.distance / 1000).rounded() } == [12, 18, 6])
        #expect(days[1].period == date("2024-03-10T05:00:00Z")..<date("2024-03-11T04:00:00Z"))
        #expect(try await store.timeline(from: days[1].date, to: days[2].date).days == [days[1]])

        var island = Journey(from: at(-16.8, 179.98), at: "2024-03-05T20:00:00Z")
        island.stay(minutes: 10)
        island.go(to: at(-16.8, -180), seconds: 600)
        island.stay(minutes: 30)
        island.go(to: at(-16.8, -179.98), seconds: 600)
        let fiji = try await Imported(fixes: island.fixes()).store.timeline()
        expect(fiji, toTell: island)
        #expect(fiji.days.map(\.date.description) == ["2024-03-06"])
    }

    @Test func anyPeriodIsToldAsTheWholeHistoryTellsIt() async throws {
        var year = Journey(from: paris, at: "2024-01-01T06:00:00Z")
        for days in [1.0, 50, 2, 0.5, 20] {
            year.stay(minutes: days * 1440)
            year.travel(metres: 90_000, speed: 5)
            year.go(to: year.place.moved(east: 50_000, north: 0), seconds: days * 86_400, isRecorded: false)
        }
        let store = try await Imported(fixes: year.fixes(of: .init(seconds: 3000)), blockCapacity: 8).store
        let whole = try await store.timeline().days
        #expect(whole.count > 70)
        for index in stride(from: 0, to: whole.count, by: 5) + [51, 52, 53] {
            #expect(
                try await store.timeline(from: whole[index].date, to: whole[index].date.advanced(by: 1)).days == [
                    whole[index]
                ])
        }
    }

    @Test func theDatasOwnOffsetWins() async throws {
        let data = try await Imported(
            "time,lat,lon\n2024-03-05T23:00:00-11:00,48.85,2.35\n2024-03-05T23:30:00-11:00,48.85,2.35")
        #expect(try await data.store.timeline().days.map(\.date.description) == ["2024-03-05"])
    }

    @Test(arguments: 0..<6) func nothingCountsTwiceWithASecondPhoneAWatchAndATabletAtHome(seed: Int) async throws {
        var (day, home) = (workingDay(seed: seed), Journey(from: paris, at: "2024-03-05T05:58:00Z"))
        home.stay(minutes: 200)
        let watch = day.fixes(of: .init(name: "watch", seconds: 3, jitter: 3)).filter {
            (4500..<5500).contains($0.time?.timeIntervalSince(date("2024-03-05T06:00:00Z")) ?? 0)
        }
        let fixes =
            day.fixes() + day.fixes(of: .init(name: "old", seconds: [10, 45, 300][seed % 3], jitter: 12)) + watch
            + home.fixes(of: .init(name: "tablet", seconds: 5))
        expect(try await Imported(fixes: fixes).store.timeline(), toTell: day, slack: 300)
    }

    @Test func recordingsAreNeverJoined() async throws {
        func run(_ hour: Int, _ latitude: Double) -> String {
            "<trk><trkseg>"
                + (0...10).map {
                    #"<trkpt lat="\#(latitude + Double($0) / 1000)" lon="2"><time>2024-03-05T\#(hour):\#(10 + $0):00Z</time></trkpt>"#
                }.joined() + "</trkseg></trk>"
        }
        let day = try await Imported("<gpx>\(run(10, 48))\(run(15, 49))</gpx>", as: "runs.gpx").store.timeline().days[0]
        #expect(day.trips.map { ($0.distance / 10).rounded() } == [111, 111] && day.stays.isEmpty)
    }

    @Test(arguments: 1...3) func fixesThatComeShuffledAndTwiceGiveTheTimelineOfOneImport(seed: Int) async throws {
        var day = workingDay(seed: seed)
        var fixes = day.fixes(of: .init(seconds: 20)) + day.fixes(of: .init(name: "old", seconds: 120))
        for index in stride(from: 5, to: fixes.count, by: 41) {
            if index % 2 == 0 { fixes[index].accuracy = 900 } else { fixes[index].coordinate.latitude += 0.2 }
        }
        var query = Query()
        query.flaggedLimit = 100
        func account(_ store: Store) async throws -> [AnyHashable] {
            try await [store.timeline(), Set(store.frame(query).flaggedFixes.map(\.coordinate))]
        }
        let expected = try await account(Imported(fixes: fixes, blockCapacity: 2048).store)
        let scratch = try Scratch()
        let store = try scratch.open(blockCapacity: 32)
        let posts = (fixes + fixes).shuffled(using: &day.dice)
        for start in stride(from: 0, to: posts.count, by: 150) {
            try await store.append(Array(posts[start...].prefix(150)), to: "data")
            _ = try await store.timeline()
        }
        #expect(try await account(store) == expected)
        #expect(try await account(scratch.open()) == expected)
    }

    @Test func aFastLoggersTimelineDoesNotDependOnTheOrderOfArrival() async throws {
        var journey = Journey(from: at(40, 3), at: "2024-03-05T06:00:00Z")
        journey.travel(metres: 250, speed: 1.4)
        journey.stay(minutes: 7)
        journey.travel(metres: 250, speed: 1.4)
        let fixes = journey.fixes(of: Journey.Device(seconds: 0.08, jitter: 1))
        var timelines: [LocationTimeline] = []
        for parts in [[fixes[...]], [fixes[6777...], fixes[..<3001], fixes[3001..<6777]]] {
            let store = try Scratch().open(blockCapacity: 2048)
            for part in parts {
                try await store.append(Array(part), to: "walk")
                _ = try await store.timeline()
            }
            timelines.append(try await store.timeline())
        }
        #expect(timelines[0] == timelines[1] && timelines[0].days.flatMap(\.stays).count == 1)
    }

    @Test func googlesVisitsStandInForFixesAndPinsNameStays() async throws {
        func visit(_ start: String, _ end: String, _ place: String) -> String {
            #"{"startTime": "2024-03-05T\#(start):00+01:00", "endTime": "2024-03-05T\#(end):00+01:00", "visit": {"topCandidate": {"placeLocation": "geo:\#(place)"}}}"#
        }
        let data = try await Imported(
            "[\(visit("08:00", "09:00", "48.85,2.35")), \(visit("09:30", "17:00", "48.805,2.13"))]", as: "google.json")
        var timelines = data.store.timelines().makeAsyncIterator()
        let day = try #require(await timelines.next()?.get().days.first)
        #expect(
            day.stays.map(\.name) == ["Paris", "Versailles"]
                && day.trips.map { ($0.gapDistance / 1000).rounded() } == [17])
        try await data.store.edit {
            try $0.addPlace(at: at(48.8504, 2.35), fields: ["name": .text("Home")], to: "pins")
        }
        #expect(try await timelines.next()?.get().days[0].stays.map(\.name) == ["Home", "Versailles"])
    }

    @Test func aBadStretchIsDeletedAndComesBack() async throws {
        var day = Journey(from: paris, at: "2024-03-05T06:00:00Z")
        day.stay(minutes: 30)
        day.travel(metres: 3000, speed: 10)
        day.go(to: paris, seconds: 300)
        day.stay(minutes: 30)
        let store = try await Imported(fixes: day.fixes(of: .init(seconds: 30))).store
        let before = try await store.timeline()
        let trip = before.days[0].trips[0]
        #expect(try await store.deleteFixes(during: trip.start.date..<trip.end.date) >= 20)
        #expect(try await store.timeline().distance == 0)
        try await store.undo()
        #expect(try await store.timeline() == before)
        #expect(try await store.latestFixes().map(\.time) == [date("2024-03-05T07:10:00Z")])
    }
}
