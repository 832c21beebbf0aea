import Ambit
import Foundation

@testable import TestSupport

/// Months of someone's life, made up day by day, with the truth about its visits, travel and countries.
///
/// They live near a border, work on weekdays, run errands and do sport, cross the border, and fly abroad. Halfway through
/// they move house.
struct Life {
    struct Visit {
        let spot: Int
        let times: ClosedRange<Double>
    }

    struct Travel {
        let mode: TravelMode
        let times: ClosedRange<Double>
        let metres: Double
    }

    /// How a tracker records a life.
    struct Tracker: CustomStringConvertible {
        let description: String
        let device: Journey.Device
        /// Whether it falls silent at rest, and wakes only once it is 150 metres away.
        var sleeps = false

        static let all = [
            Tracker(description: "every 10 s", device: .init(seconds: 10, jitter: 6, memory: 0.8)),
            Tracker(description: "every 30 s, asleep at rest", device: .init(seconds: 30, jitter: 8), sleeps: true),
            Tracker(description: "every minute", device: .init(seconds: 60, jitter: 12)),
            Tracker(description: "every 5 minutes", device: .init(seconds: 300, jitter: 20)),
        ]
    }

    private typealias Spot = (place: Coordinate, country: String, zone: String)

    /// The two homes, work, the local places, and then those abroad.
    private(set) var spots: [Coordinate] = []
    private(set) var visits: [Visit] = []
    private(set) var travel: [Travel] = []
    /// The local days of which any part was spent on the ground in each country.
    private(set) var countries: [String: Set<CalendarDay>] = [:]
    private(set) var nightsAway = 0
    private var details: [Spot] = []
    private var journey: Journey
    private var (here, home) = (0, 0)
    private let start: Double

    init(days: Int, seed: Int) {
        let strasbourg = at(48.58, 7.72)
        (journey, start) = (
            Journey(from: strasbourg, at: "2024-01-01T00:00:00Z", seed: seed),
            date("2024-01-01T00:00:00Z").timeIntervalSince1970
        )
        details = [(0.0, 0.0), (-2500, 2500), (-9000, -4000)].map {
            (strasbourg.moved(east: $0, north: $1), "FR", "Europe/Paris")
        }
        while details.count < 15 {
            let place = strasbourg.moved(
                east: journey.dice.double(-6000...1000), north: journey.dice.double(-4000...4000))
            if details.allSatisfy({ $0.place.distance(to: place) > 400 }) {
                details.append((place, "FR", "Europe/Paris"))
            }
        }
        details += [
            (at(48.54, 7.63), "FR", "Europe/Paris"), (at(48.472, 7.944), "DE", "Europe/Berlin"),
            (at(38.77, -9.13), "PT", "Europe/Lisbon"), (at(38.72, -9.16), "PT", "Europe/Lisbon"),
            (at(35.77, 140.39), "JP", "Asia/Tokyo"), (at(35.69, 139.75), "JP", "Asia/Tokyo"),
        ]
        spots = details.map(\.place)
        var day = 0
        while day < days {
            if day % 45 == 20, day + 8 < days {
                fly(to: day % 90 == 20 ? 17 : 19, on: day)
                day += 7
            } else {
                home = 2 * day >= days ? 1 : 0
                spend(day)
                day += 1
            }
        }
        stay(until: days, hour: -2)
    }

    func fixes(by tracker: Tracker) -> [Fix] {
        var journey = journey
        let all = journey.fixes(of: tracker.device)
        guard tracker.sleeps else { return all }
        var index = 0
        return all.filter { fix in
            let time = fix.time?.timeIntervalSince1970 ?? 0
            while index + 1 < visits.count, visits[index + 1].times.lowerBound <= time { index += 1 }
            let isAwake =
                time < visits[index].times.lowerBound + 120
                || fix.coordinate.distance(to: spots[visits[index].spot]) > 150
            return isAwake || fix == all.last
        }
    }

    private mutating func spend(_ day: Int) {
        let isWeekday = day % 7 < 5
        stay(until: day, hour: journey.dice.double(6.5...8))
        if isWeekday {
            go(to: 2, by: journey.dice.pick([.vehicle, .vehicle, .cycle]))
            stay(until: day, hour: journey.dice.double(15...16))
        } else if day % 21 == 5 {
            go(to: 16, by: .vehicle)
            stay(minutes: 150)
        }
        for _ in 0..<journey.dice.int(isWeekday ? 0...1 : 1...3) {
            guard case let spot = journey.dice.int(3...14), spot != here else { continue }
            go(to: spot)
            stay(minutes: journey.dice.double(12...90))
        }
        if here != home { go(to: home) }
        guard day % 3 == 0 else { return }
        stay(minutes: 40)
        move(to: spots[home].moved(east: -2500, north: journey.dice.double(-1500...1500)), by: .run)
        move(to: spots[home], by: .run)
    }

    /// The flight out is recorded, and the flight back is not.
    private mutating func fly(to airport: Int, on day: Int) {
        stay(until: day, hour: 7)
        for (spot, minutes) in [(15, 100.0), (airport, 45), (airport + 1, 0)] {
            go(to: spot, by: spot == airport ? .flight : .vehicle)
            if minutes > 0 { stay(minutes: minutes) }
        }
        stay(until: day + 6, hour: airport == 17 ? 9 : -1)
        for (spot, minutes) in [(airport, 100.0), (15, 45), (home, 0)] {
            go(to: spot, by: spot == 15 ? .flight : .vehicle)
            if minutes > 0 { stay(minutes: minutes) }
        }
        nightsAway += 6
    }

    private mutating func go(to spot: Int, by chosen: TravelMode? = nil) {
        let metres = journey.place.distance(to: spots[spot])
        let mode = chosen ?? (metres < 1800 ? .walk : metres < 6000 && journey.dice.chance(0.6) ? .cycle : .vehicle)
        if mode == .flight {
            let (begin, before) = (journey.now, journey.metres)
            journey.go(to: spots[spot], seconds: metres / 235, isRecorded: spot == 17)
            travel.append(Travel(mode: mode, times: begin...journey.now, metres: journey.metres - before))
        } else if mode == .vehicle, journey.dice.chance(0.3) {
            // By bus, from a stop that is a walk away.
            move(to: journey.place.moved(east: -600, north: 300), by: .walk)
            journey.stay(minutes: journey.dice.double(0.5...2.5))
            move(to: spots[spot], by: mode)
        } else {
            move(to: spots[spot], by: mode)
        }
        here = spot
    }

    /// Goes along streets that bend or turn, at a speed that varies, with stops at junctions.
    private mutating func move(to end: Coordinate, by mode: TravelMode) {
        let (begin, before) = (journey.now, journey.metres)
        let speeds: [TravelMode: ClosedRange<Double>] = [.walk: 1.1...1.6, .run: 2.5...3.6, .cycle: 4.2...6.8]
        let usual = journey.dice.double(speeds[mode] ?? (journey.place.distance(to: end) > 15_000 ? 18...30 : 10...16))
        while case let left = journey.place.distance(to: end), left > 0 {
            let length = (120 * usual.squareRoot() + 10 * usual) * journey.dice.double(0.5...1.5)
            let course = atan2(
                (end.longitude - journey.place.longitude) * cos(end.latitude * .pi / 180),
                end.latitude - journey.place.latitude)
            let heading = course + journey.dice.pick([0, 0, 0.3, -0.3, 0.78, -0.78])
            let next =
                left < 1.5 * length
                ? end : journey.place.moved(east: sin(heading) * length, north: cos(heading) * length)
            journey.go(to: next, seconds: journey.place.distance(to: next) / usual / journey.dice.double(0.8...1.2))
            if next != end, journey.dice.chance(mode == .vehicle ? 0.25 : 0.1) {
                journey.stay(minutes: journey.dice.double(0.2...0.8))
            }
        }
        travel.append(Travel(mode: mode, times: begin...journey.now, metres: journey.metres - before))
    }

    /// `hour` is in UTC.
    private mutating func stay(until day: Int, hour: Double) {
        stay(minutes: max(30, (start + Double(day) * 86_400 + hour * 3600 - journey.now) / 60))
    }

    private mutating func stay(minutes: Double) {
        let arrival = visits.last?.times.upperBound == journey.now ? visits.removeLast().times.lowerBound : journey.now
        journey.stay(minutes: minutes)
        visits.append(Visit(spot: here, times: arrival...journey.now))
        let zone = TimeZone(identifier: details[here].zone) ?? .gmt
        for time in Array(stride(from: arrival, to: journey.now, by: 6 * 3600)) + [journey.now] {
            countries[details[here].country, default: []].insert(
                CalendarDay(Date(timeIntervalSince1970: time), in: zone))
        }
    }
}

/// How well a store tells a life.
struct LifeScore: CustomStringConvertible {
    /// The share of true visits that have a stay which covers most of them, at a place within 100 metres that is the
    /// one which most visits to that spot got.
    let found: Double
    /// The share of stays that are no such visit.
    let invented: Double
    /// The share of the true distance on the ground that has the right mode, and of all of it.
    let (rightOnGround, rightInAll): (Double, Double)
    /// How much longer the distance on the ground is than the true one, as a share.
    let distanceError: Double
    let hasExactCountries: Bool

    init(of store: Store, telling life: Life) async throws {
        let (days, review) = try await (store.timeline().days, store.review())
        let stays = Set(days.flatMap(\.stays))
        let places = Dictionary(uniqueKeysWithValues: review.places.map { ($0.id, $0.coordinate) })
        func overlap(_ times: ClosedRange<Double>, _ start: LocationTimeline.Moment, _ end: LocationTimeline.Moment)
            -> Double
        {
            max(
                0,
                min(times.upperBound, end.date.timeIntervalSince1970)
                    - max(times.lowerBound, start.date.timeIntervalSince1970))
                / (times.upperBound - times.lowerBound)
        }
        let matches = life.visits.compactMap { visit in
            stays.first { overlap(visit.times, $0.start, $0.end) >= 0.5 }.map { (spot: visit.spot, place: $0.place) }
        }
        let right = Dictionary(grouping: matches, by: \.spot).reduce(0) { sum, entry in
            let near = entry.value.filter { places[$0.place]?.distance(to: life.spots[entry.key]) ?? .infinity <= 100 }
            return sum + (Dictionary(grouping: near, by: \.place).values.map(\.count).max() ?? 0)
        }
        (found, invented) = (
            Double(right) / Double(life.visits.count), Double(stays.count - right) / Double(stays.count)
        )

        let segments = days.flatMap(\.trips).flatMap(\.segments)
        func rightShare(of travel: [Life.Travel]) -> Double {
            travel.reduce(0) { sum, part in
                sum + part.metres
                    * segments.reduce(0) { $0 + ($1.mode == part.mode ? overlap(part.times, $1.start, $1.end) : 0) }
            } / travel.reduce(0) { $0 + $1.metres }
        }
        let onGround = life.travel.filter { $0.mode != .flight }
        (rightOnGround, rightInAll) = (rightShare(of: onGround), rightShare(of: life.travel))
        distanceError =
            segments.filter { $0.mode != .flight }.reduce(0) { $0 + $1.distance }
            / onGround.reduce(0) { $0 + $1.metres } - 1
        hasExactCountries =
            Dictionary(uniqueKeysWithValues: review.countries.map { ($0.countryCode ?? "", Set($0.days)) })
            == life.countries
    }

    var description: String {
        String(
            format:
                "%.1f%% of visits found, %.1f%% false, %.1f%% of the distance on the ground in the right mode and %.1f%% of all, distance %+.1f%%",
            100 * found, 100 * invented, 100 * rightOnGround, 100 * rightInAll, 100 * distanceError)
            + ", days per country \(hasExactCountries ? "exact" : "wrong")"
    }
}
