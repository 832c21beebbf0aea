import AmbitSupport
import Foundation

/// Gives each leg of a trip its mode: the one that the source states, or else the likeliest by its speed.
///
/// The legs of a trip are decided together (Viterbi's method), with a cost for each change of mode. So a car in slow
/// traffic stays a car, and a bicycle on a descent stays a bicycle.
struct ModeClassifier {
    /// A cost for each mode, in the order of `TravelMode.allCases`. The other lanes are not used.
    private typealias Costs = SIMD8<Float>

    /// For each mode, its usual speeds in metres a second, and the most that going slower can count against it.
    private static let speeds: [(usual: ClosedRange<Double>, slowCost: Double)] = [
        (0...1.85, 0), (2.0...4.0, 1.5), (4.2...8.6, 1.2), (9.0...85, 1), (95...1000, 3),
    ]
    private static let modes = TravelMode.allCases
    /// People nearly always walk from one mode to the next.
    private static let (changeOnFoot, otherChange): (Float, Float) = (0.7, 5)

    /// The sport of each recording that states one, by its line's key.
    let sports: [UInt64: TravelMode]
    /// The journeys that a phone has recognised, in order.
    let journeys: [(period: ClosedRange<Double>, mode: TravelMode)]

    func classify(_ episodes: inout [Episode]) {
        var start = 0
        while start < episodes.count {
            var end = start + 1
            if episodes[start].kind != .stay {
                while end < episodes.count, episodes[end].kind != .stay, !episodes[end].followsBreak { end += 1 }
                classify(start..<end, in: &episodes)
            }
            start = end
        }
    }

    private func classify(_ trip: Range<Int>, in episodes: inout [Episode]) {
        var totals = Costs()
        // For each leg that tells anything, and each mode that it may have, the best mode of the one before.
        var steps: [(leg: Int, earlier: SIMD8<UInt8>)] = []
        let isRide = Self.isLongRide(episodes[trip])
        for leg in trip {
            guard let costs = costs(of: leg, in: episodes[trip], isLongRide: isRide) else { continue }
            var (next, earlier) = (costs, SIMD8<UInt8>())
            for mode in 0..<5 {
                var least = Float.infinity
                for before in 0..<5 {
                    let total = totals[before] + Self.cost(from: before, to: mode)
                    if total < least { (least, earlier[mode]) = (total, UInt8(before)) }
                }
                next[mode] += least
            }
            totals = next
            steps.append((leg, earlier))
        }
        var mode = (0..<5).min { totals[$0] < totals[$1] } ?? 0
        for leg in trip.reversed() {
            episodes[leg].mode = Self.modes[mode]
            if steps.count > 1, steps[steps.count - 1].leg == leg { mode = Int(steps.removeLast().earlier[mode]) }
        }
    }

    private static func cost(from before: Int, to mode: Int) -> Float {
        // A plane taxis like a vehicle.
        before == mode ? 0 : min(before, mode) == 0 || min(before, mode) == 3 ? changeOnFoot : otherChange
    }

    /// Nil for a leg that is too short to tell anything, which takes the mode of its neighbour.
    private func costs(of index: Int, in trip: ArraySlice<Episode>, isLongRide: Bool) -> Costs? {
        let leg = trip[index]
        let mean = leg.metres / max(1, leg.seconds)
        if let mode = statedMode(of: leg) ?? (leg.kind == .gap && Self.isFlown(leg.metres, at: mean) ? .flight : nil) {
            var costs = Costs(repeating: 100)
            costs[mode.number] = 0
            return costs
        }
        guard leg.seconds >= 20, leg.metres >= (leg.seconds < 90 ? 250 : 20) else { return nil }
        // With minutes between fixes, a trip begins and ends at some time within its first and last legs.
        let isSparse = leg.kind == .gap || leg.topSpeed == 0 && leg.seconds > 150
        let hidesWaiting = leg.kind == .gap || isSparse && (index == trip.startIndex || index == trip.endIndex - 1)
        // The true way between distant fixes is not straight. The fastest minute shows the mode through stops, but
        // jitter adds to it.
        let measured =
            isSparse ? (leg.kind == .leg && trip.count <= 2 ? 1.5 : 1.2) * mean : max(mean, 0.85 * Double(leg.topSpeed))
        let speed = isLongRide ? min(measured, 8) : measured
        var costs = Costs()
        for (mode, (usual, slowCost)) in Self.speeds.enumerated() where !usual.contains(speed) {
            let isSlow = speed < usual.lowerBound
            let deviation = log(speed / (isSlow ? usual.lowerBound : usual.upperBound)) / 0.25
            let limit = !isSlow ? 30 : hidesWaiting && mode < 4 ? slowCost / 8 : slowCost
            costs[mode] = Float(min(limit, deviation * deviation) * max(0.3, min(1, leg.seconds / 240)))
        }
        // A gap at a runner's speed is more often a ride with a wait, unless the legs around it say otherwise.
        if leg.kind == .gap { costs[TravelMode.run.number] += 0.5 }
        if leg.kind == .gap, leg.metres > 3000, speed < 0.8 || leg.metres > 30_000 {
            costs += [3, 3, 1, 0, 0, 0, 0, 0]
        }
        return costs
    }

    /// A racing bicycle is as fast as a car in town. But over 20 km, a car either speeds up or keeps stopping.
    private static func isLongRide(_ trip: ArraySlice<Episode>) -> Bool {
        var (metres, seconds, atTopSpeed) = (0.0, 0.0, 0.0)
        for leg in trip where leg.topSpeed > 0 {
            guard leg.topSpeed <= 17 else { return false }
            (metres, seconds) = (metres + leg.metres, seconds + leg.seconds)
            atTopSpeed += Double(leg.topSpeed) * leg.seconds
        }
        return metres >= 20_000 && metres <= 9.8 * seconds && metres >= 0.72 * atTopSpeed
    }

    /// Whether nothing but a plane is likely to have made a gap, whose time includes any waiting.
    private static func isFlown(_ metres: Double, at speed: Double) -> Bool {
        metres > 1_200_000 || metres > 400_000 && speed > 35 || metres > 150_000 && speed > 60
    }

    private func statedMode(of leg: Episode) -> TravelMode? {
        if !sports.isEmpty, let sport = sports[leg.line] { return sport }
        var (longest, covered) = ((seconds: 0.0, mode: TravelMode?.none), 0.0)
        var index = journeys.indices.partitionPoint { journeys[$0].period.lowerBound >= leg.end.time } - 1
        while index >= 0, case let seconds = leg.overlap(with: journeys[index].period), seconds > 0 {
            if seconds > longest.seconds { longest = (seconds, journeys[index].mode) }
            (covered, index) = (covered + seconds, index - 1)
        }
        return covered >= leg.seconds / 2 ? longest.mode : nil
    }
}
