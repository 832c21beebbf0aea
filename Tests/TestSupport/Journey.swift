import Ambit
import Foundation

/// Someone's movements, made up step by step, with the truth about them.
struct Journey {
    /// A device's errors of measurement.
    struct Device {
        var name = "phone"
        var seconds = 10.0
        /// The deviation of its error along each axis, in metres.
        var jitter = 5.0
        /// The share of its error that is still there at the next fix.
        var memory = 0.0
        var reportsAccuracy = true
    }

    private struct Step {
        let (start, end): (Double, Double)
        let (from, to): (Coordinate, Coordinate)
        let isRecorded: Bool
    }

    private var steps: [Step] = []
    private var heading = 0.0
    var dice: Dice
    private(set) var now: Double
    private(set) var place: Coordinate
    private(set) var metres = 0.0
    private(set) var stays: [(start: Double, end: Double, place: Coordinate)] = []

    init(from place: Coordinate, at time: String, seed: Int = 1) {
        (self.place, now, dice) = (place, date(time).timeIntervalSince1970, Dice(seed: seed))
    }

    mutating func stay(minutes: Double, isRecorded: Bool = true) {
        if minutes >= 5 { stays.append((now, now + minutes * 60, place)) }
        go(to: place, seconds: minutes * 60, isRecorded: isRecorded)
    }

    /// Goes along streets that bend or turn a corner every so often.
    mutating func travel(metres: Double, speed: Double, isRecorded: Bool = true) {
        let (count, course) = (max(1, Int(metres / (120 * speed.squareRoot() + 10 * speed))), dice.double(0...6.28))
        for _ in 0..<count {
            heading = isRecorded ? course + dice.pick([0, 0, 0.3, -0.3, 0.78, -0.78]) : course
            go(
                to: place.moved(
                    east: sin(heading) * metres / Double(count), north: cos(heading) * metres / Double(count)),
                seconds: metres / Double(count) / speed, isRecorded: isRecorded)
        }
    }

    mutating func go(to next: Coordinate, seconds: Double, isRecorded: Bool = true) {
        steps.append(Step(start: now, end: now + seconds, from: place, to: next, isRecorded: isRecorded))
        (metres, now, place) = (metres + place.distance(to: next), now + seconds, next)
    }

    mutating func fixes(of device: Device = Device()) -> [Fix] {
        var (fixes, error, index) = ([Fix](), (east: 0.0, north: 0.0), 0)
        for time in stride(from: steps[0].start, through: now, by: device.seconds) {
            while steps[index].end < time { index += 1 }
            let step = steps[index]
            guard step.isRecorded else { continue }
            func noise(_ old: Double) -> Double {
                let normal = (-2 * log(dice.double(1e-9...1))).squareRoot() * cos(dice.double(0...2 * .pi))
                return old * device.memory + normal * device.jitter * (1 - device.memory * device.memory).squareRoot()
            }
            error = (noise(error.east), noise(error.north))
            let share = (time - step.start) / (step.end - step.start)
            let truth = at(
                step.from.latitude + (step.to.latitude - step.from.latitude) * share,
                step.from.longitude + Coordinate.wrap(longitude: step.to.longitude - step.from.longitude) * share)
            fixes.append(
                Fix(
                    truth.moved(east: error.east, north: error.north), time: Date(timeIntervalSince1970: time),
                    accuracy: device.reportsAccuracy ? max(3, 1.5 * device.jitter) : nil, device: device.name))
        }
        return fixes
    }
}

extension Coordinate {
    func moved(east: Double, north: Double) -> Coordinate {
        let longitude = Coordinate.wrap(longitude: longitude + east / 111_320 / cos(latitude * .pi / 180))
        return at(((latitude + north / 111_200) * 1e7).rounded() / 1e7, (longitude * 1e7).rounded() / 1e7)
    }
}

extension Imported {
    /// Imports fixes into the track "data".
    init(fixes: [Fix], blockCapacity: Int = 256) async throws {
        let rows = fixes.map {
            "\($0.time.map { Timestamp($0).iso } ?? ""),\($0.coordinate.latitude),\($0.coordinate.longitude),\($0.accuracy?.description ?? ""),\($0.device ?? "")"
        }
        try await self.init(
            Data((["time,lat,lon,accuracy,device"] + rows).joined(separator: "\n").utf8), blockCapacity: blockCapacity
        ) { $0.tableKind = .track }
    }
}
