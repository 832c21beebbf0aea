import Ambit
import Foundation
import Testing

@testable import TestSupport

@Suite struct TrackTests {
    private let montreal = Coordinate(latitude: 45.5019, longitude: -73.5674)
    private let austin = Coordinate(latitude: 30.2672, longitude: -97.7431)
    private let seattle = Coordinate(latitude: 47.6062, longitude: -122.3321)

    private func track(_ fixes: [Coordinate]) async throws -> Imported {
        try await Imported((["lat,lon"] + fixes.map { "\($0.latitude),\($0.longitude)" }).joined(separator: "\n")) {
            $0.tableKind = .track
        }
    }

    @Test func aViewWithoutAustinShowsTwoLegsRunningOffTheScreen() async throws {
        let trail = try await track([montreal, austin, seattle])
        #expect(
            try await trail.frame(-130, 20, -65, 55, zoom: 4).lines.map(\.coordinates) == [[montreal, austin, seattle]])
        let frame = try await trail.frame(-130, 40, -65, 55, zoom: 4)
        let legs = frame.lines.map(\.coordinates)
        #expect(frame.fixCount == 2)
        try #require(legs.map(\.count) == [2, 2])
        #expect(legs[0][0] == montreal && legs[1][1] == seattle)
        #expect(MapPoint(legs[0][1]).squaredDistance(toSegment: MapPoint(montreal), MapPoint(austin)) < 1e-18)
        #expect(legs[0][1].latitude < 40 && legs[1][0].latitude < 40)
    }

    @Test func aSegmentWithBothEndsOutsideIsDrawn() async throws {
        let frame = try await track([Coordinate(latitude: 0, longitude: -50), Coordinate(latitude: 0, longitude: 50)])
            .frame(-1, -1, 1, 1, zoom: 9)
        #expect(frame.fixCount == 0)
        #expect(frame.lines.map { $0.coordinates.map { $0.longitude.rounded() } } == [[-1, 1]])
    }

    @Test func aPacificCrossingGoesTheShortWay() async throws {
        let flight = try await track([
            Coordinate(latitude: 35.5, longitude: 139.8), Coordinate(latitude: 37.6, longitude: -122.4),
        ])
        let lines = try await flight.frame(-180, -90, 180, 90, zoom: 2).lines
        #expect(lines.map { $0.coordinates.map(\.longitude) } == [[139.8, 180], [-180, -122.4]])
        #expect(try await flight.frame(-20, 20, 20, 50, zoom: 5).lines == [])
        #expect(try await flight.frame(170, 20, -170, 50, zoom: 5).lines.count == 2)
    }

    @Test func devicesAreNeverJoinedAndALoneFixIsADot() async throws {
        let data = try await Imported(
            "time,lat,lon,device\n2024-01-01T00:00:00Z,1,1,a\n2024-01-01T00:01:00Z,5,5,b\n2024-01-01T00:02:00Z,2,2,a")
        let lines = try await data.frame(0, 0, 9, 9, zoom: 6).lines.map { $0.coordinates.map(\.latitude) }
        #expect(Set(lines) == [[1, 2], [5, 5]])
    }

    @Test func aFilterBreaksTheLineInsteadOfInventingASegment() async throws {
        let data = try await Imported(
            "time,lat,lon,speed\n" + (1...5).map { "2024-01-0\($0),\($0),0,\($0 == 3 ? 0 : 9)" }.joined(separator: "\n")
        )
        let frame = try await data.store.frame(Query(where: Filter(parsing: "speed > 1")))
        #expect(frame.lines.map { $0.coordinates.map(\.latitude) } == [[1, 2], [4, 5]])
    }

    @Test func fixesJoinByTimeUnlessOneHasNone() async throws {
        let data = try await Imported("time,lat,lon\n2024-01-01T10:00:00Z,1.001,0\n2024-01-01T10:02:00Z,1.003,0")
        func latitudes() async throws -> [[Double]] {
            try await data.store.frame(Query()).lines.map { $0.coordinates.map(\.latitude) }
        }
        try data.scratch.sql(
            "INSERT INTO data (latitude, longitude, time) VALUES (1.002, 0.001, '2024-01-01T10:01:00Z')")
        #expect(try await latitudes() == [[1.001, 1.002, 1.003]])
        try data.scratch.sql("INSERT INTO data (latitude, longitude) VALUES (1.004, 0)")
        #expect(try await latitudes() == [[1.001, 1.003, 1.002, 1.004]])
        try data.scratch.sql("DELETE FROM data WHERE time IS NULL")
        #expect(try await latitudes() == [[1.001, 1.002, 1.003]])
    }

    @Test func aRepeatedCommuteCostsAboutAsMuchAsOne() async throws {
        let commute = (0..<30).map { Coordinate(latitude: Double($0) / 100, longitude: Double($0 % 2) / 50) }
        let frame = try await track(Array(Array(repeating: commute + commute.reversed(), count: 100).joined())).frame(
            -1, -1, 1, 1, zoom: 10)
        #expect(frame.fixCount == 6000)
        #expect(frame.lines.reduce(0) { $0 + $1.coordinates.count } == 30)
    }

    /// Whatever is drawn is near the true line, and whatever of the true line is in view is near something drawn.
    @Test(arguments: 1...8) func linesStayWithinTwoPixels(seed: Int) async throws {
        var dice = Dice(seed: seed)
        var fixes = [Coordinate(latitude: 10, longitude: dice.pick([179, 0]))]
        for _ in 0..<250 {
            let (last, stride) = (fixes[fixes.count - 1], dice.pick([0, 0.0001, 0.01, 0.01, 1, 1, 40]))
            fixes.append(
                Coordinate(
                    latitude: max(-70, min(70, last.latitude + dice.double(-stride...stride))),
                    longitude: Coordinate.wrap(longitude: last.longitude + dice.double(-stride...stride))))
        }
        let data = try await track(Array(fixes[..<200]))
        for fix in fixes[200...] {
            try data.scratch.sql("INSERT INTO data (latitude, longitude) VALUES (\(fix.latitude), \(fix.longitude))")
        }
        for _ in 0..<8 {
            var query = Query(
                viewport: Viewport(center: dice.pick(fixes), zoom: dice.double(1...14), width: 1280, height: 800))
            query.vertexBudget = dice.pick([100, 400, 20_000])
            try await expectTrueLines(of: query, in: data.store, to: fixes)
        }
    }

    /// The same for a history, whose stays are dense clouds of fixes and whose roads are travelled many times.
    @Test(arguments: 1...4) func aJitteryHistoryStaysWithinTwoPixelsInAnyPeriod(seed: Int) async throws {
        let home = at(60, seed % 2 == 0 ? 179.999 : 25)
        var life = Journey(from: home, at: "2024-03-05T06:00:00Z", seed: seed)
        for day in 0..<5 {
            life.stay(minutes: 15)
            life.dice = Dice(seed: day % 3)
            life.travel(metres: 1500, speed: 6)
            life.go(to: home, seconds: 200)
        }
        let fixes = life.fixes(of: .init(seconds: 3, jitter: 4))
        let (store, times) = (try await Imported(fixes: fixes, blockCapacity: 700).store, fixes.compactMap(\.time))
        var dice = Dice(seed: seed)
        for zoom in [9, 12.5, 14, 16, 18, 23] {
            var query = Query(
                viewport: Viewport(center: dice.pick(fixes).coordinate, zoom: zoom, width: 640, height: 400))
            let shown = dice.chance(0.5) ? fixes.indices : dice.int(0...900)..<dice.int(1500...fixes.count - 1)
            (query.from, query.to) = (times[shown.lowerBound], times[shown.upperBound - 1] + 1)
            query.vertexBudget = dice.pick([150, 1000])
            try await expectTrueLines(of: query, in: store, to: fixes[shown].map(\.coordinate))
        }
    }

    /// Small rendered ranges, so that a few days are drawn as ten years would be.
    private func chaptered(_ fixes: [Fix], in scratch: Scratch) async throws -> Store {
        let store = try scratch.open(blockCapacity: 64) {
            ($0.renderedRangeSize, $0.compactionDelay) = (256, .infinity)
        }
        try await store.append(fixes, to: "data")
        try store.compact()
        try #require(try scratch.sql("SELECT count(*) > 12 FROM ambit_chapters") == ["1"])
        return store
    }

    @Test(arguments: 1...3) func whatIsDrawnInAdvanceFollowsPeriodsAndEdits(seed: Int) async throws {
        let home = at(seed == 3 ? 0 : 60, [25, 179.999, 45][seed - 1])
        var life = Journey(from: home, at: "2024-03-05T06:00:00Z", seed: seed)
        for day in 0..<9 {
            life.stay(minutes: 15)
            life.dice = Dice(seed: day % 5)
            life.travel(metres: 1500, speed: 6)
            life.go(to: home, seconds: 200)
        }
        var (fixes, dice, scratch) = (life.fixes(of: .init(seconds: 2, jitter: 3)), Dice(seed: seed), try Scratch())
        let store = try await chaptered(fixes, in: scratch)
        for (step, zoom) in [13, 16, 9, 12.5, 14, 15.2, 17, 19].enumerated() {
            if step % 3 == 2 {
                // Deletes one day's outward trip, so its road may no longer be drawn.
                let start = dice.int(0...4) * fixes.count / 9
                let gone = start..<start + (step == 2 ? 700 : 2100)
                let ids = "SELECT rowid FROM data ORDER BY time LIMIT \(gone.count) OFFSET \(start)"
                try scratch.sql(
                    "UPDATE data SET latitude = \(home.latitude), longitude = \(home.longitude) WHERE rowid IN (\(ids))"
                )
                for index in gone { fixes[index].coordinate = home }
                try store.compact()
            }
            var query = Query(viewport: Viewport(center: home, zoom: zoom, width: 640, height: 400))
            let shown = step % 2 == 0 ? fixes.indices : dice.int(0...1500)..<dice.int(4500...fixes.count - 1)
            (query.from, query.to) = (fixes[shown.lowerBound].time, fixes[shown.upperBound - 1].time?.advanced(by: 1))
            query.vertexBudget = dice.pick([300, 2000])
            try await expectTrueLines(of: query, in: store, to: fixes[shown].map(\.coordinate))
        }
    }

    @Test func framesAreMadeOfSheetsAndSurviveTheirLoss() async throws {
        let commute = (0..<30).map { at(10 + Double($0) / 1000, 10 + Double($0 % 2) / 500) }
        let fixes = Array(repeating: commute + commute.reversed(), count: 120).joined().enumerated().map {
            Fix($1, time: date("2024-03-05T06:00:00Z") + Double($0) * 20)
        }
        let scratch = try Scratch()
        let query = Query(viewport: Viewport(center: commute[15], zoom: 13, width: 640, height: 400))
        let lines = try await chaptered(fixes, in: scratch).frame(query).lines
        // Once for the rendered ranges, and once for the end that is still being recorded.
        #expect(lines.reduce(0) { $0 + $1.coordinates.count } <= 2 * 32)

        try scratch.sql("UPDATE ambit_sheets SET data = x'00'")
        let store = try scratch.open(blockCapacity: 64) {
            ($0.renderedRangeSize, $0.compactionDelay) = (256, .infinity)
        }
        try await expectTrueLines(of: query, in: store, to: fixes.map(\.coordinate))
        try store.compact()
        #expect(try scratch.sql("SELECT count(*) FROM ambit_sheets WHERE data = x'00'") == ["0"])
    }

    private func expectTrueLines(of query: Query<Ambit.Record>, in store: Store, to fixes: [Coordinate]) async throws {
        let truth = zip(fixes, fixes.dropFirst()).map { (MapPoint($0), MapPoint($1)) }.flatMap { start, end in
            start.seamCrossing(to: end).map { [(start, $0.near), ($0.far, end)] } ?? [(start, end)]
        }
        let (frame, bounds) = (try await store.frame(query), try #require(query.viewport?.bounds))
        let drawn = frame.lines.map { $0.coordinates.map(MapPoint.init) }.flatMap { zip($0, $0.dropFirst()) }
        let limit = pow(2 / Viewport.worldWidth(at: frame.zoom), 2)
        func strays(_ segments: [(MapPoint, MapPoint)], from others: [(MapPoint, MapPoint)]) -> Int {
            let samples = segments.flatMap { a, b in
                [0, 0.37, 1].map { MapPoint(x: a.x + (b.x - a.x) * $0, y: a.y + (b.y - a.y) * $0) }
            }
            // The segment that was near the last sample is likely near the next.
            var start = 0
            return samples.count { point in
                guard bounds.contains(point.coordinate) else { return false }
                for tried in 0..<others.count {
                    let index = (start + tried) % others.count
                    guard point.squaredDistance(toSegment: others[index].0, others[index].1) <= limit else { continue }
                    start = index
                    return false
                }
                return true
            }
        }
        #expect(frame.fixCount == fixes.count(where: bounds.contains) && frame.flaggedCount == 0)
        #expect(frame.lines.reduce(0) { $0 + $1.coordinates.count } <= query.vertexBudget)
        #expect(strays(drawn, from: truth) == 0)
        #expect(strays(truth, from: drawn) == 0)
    }
}
