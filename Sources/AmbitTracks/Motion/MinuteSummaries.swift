import AmbitGeometry
import AmbitIndex
import AmbitSupport

/// Groups a run's good fixes by clock minute, and works out how far each minute went once jitter is smoothed away, and
/// whether it was spent at rest. ``MotionSpan``s are made from the result.
struct MinuteSummaries {
    private struct Minute {
        /// Its range in `points`.
        var fixes: Range<Int>
        /// Its number among the minutes that have any fix, good or not.
        let ordinal: Int
        /// Whether it starts in the run's own block, which then reports all of it.
        let isOwn: Bool
        var middle = EarthPoint(x: 0, y: 0, z: 0)
        var accuracy = 0.0
        /// How far from its middle its smoothed fixes lie, on average.
        var spread = 0.0
        var isStill = false
    }

    /// Smoothing takes no more than this many fixes, and this many seconds, from either side.
    private static let widestSmoothing = 32
    private static let longestSmoothing = 60.0
    /// The length of path to smooth over, as a multiple of the jitter. What jitter remains lengthens a path by about
    /// one part in this number squared.
    private static let jittersPerBaseline = 7.0
    private static let restSeconds = 230.0
    /// How far a path may stray from the smoothed fixes, in metres.
    private static let pathTolerance = 6.0

    private var points: [EarthPoint] = []
    private var times: [Double] = []
    private var qualities: [FixQuality] = []
    private var minutes: [Minute] = []
    private var smoothed: [EarthPoint] = []

    init(of run: FixRun) {
        var (currentMinute, ordinal, firstFix) = (Double.nan, 0, 0)
        for fix in run.points.indices {
            let time = run.times[fix]
            // The context cannot hold a minute of thousands of fixes, so each block reports its own part of such a
            // minute.
            let isCut = (fix == run.own.lowerBound || fix == run.own.upperBound) && run.splitsMinute(at: fix)
            if case let now = (time / 60).rounded(.down),
                now != currentMinute || isCut || run.qualities[fix].followsHidden
            {
                (currentMinute, ordinal, firstFix) = (now, ordinal + 1, fix)
            }
            guard run.flags[fix] == nil, !time.isNaN else { continue }
            if minutes.last?.ordinal != ordinal {
                minutes.append(
                    Minute(fixes: points.count..<points.count, ordinal: ordinal, isOwn: run.own.contains(firstFix)))
            }
            points.append(run.points[fix])
            times.append(time)
            qualities.append(run.qualities[fix])
            minutes[minutes.count - 1].fixes = minutes[minutes.count - 1].fixes.lowerBound..<points.count
        }
        smooth()
        minutes = minutes.map(withStatistics)
        findRests()
    }

    var motionSpans: [MotionSpan] {
        var motionSpans: [MotionSpan] = []
        for minute in minutes where minute.isOwn {
            let (first, last) = (minute.fixes.lowerBound, minute.fixes.upperBound - 1)
            var motion = MotionSpan(
                from: times[first], to: max(times[first], times[last]), at: minute.middle, isStill: minute.isStill)
            (motion.fixCount, motion.accuracy) = (Int32(minute.fixes.count), Int32(minute.accuracy))
            (motion.startOffset, motion.endOffset) = (qualities[first].utcOffset, qualities[last].utcOffset)
            motion.followsHidden = qualities[first].followsHidden
            if !minute.isStill {
                (motion.first, motion.last) = (smoothed[first], smoothed[last])
                for fix in minute.fixes { motion.box.add(PointBox(smoothed[fix])) }
                for fix in minute.fixes.dropFirst() {
                    let step = smoothed[fix - 1].metres(to: smoothed[fix])
                    if Link(metres: step, from: times[fix - 1], to: times[fix]) != .impossible {
                        motion.millimetres += Int(step * 1000)
                    }
                }
                motion.topSpeed = Int32(100 * speed(of: minute, recorded: motion.metres))
                for fix in minute.fixes { motion.millimetres += Int(1000 * cutCorner(at: fix)) }
            }
            motionSpans.append(joining: motion)
        }
        return motionSpans
    }

    /// The first fix of each moving minute, and those after it at which the way bends (Douglas and Peucker's method).
    var path: [PathVertex] {
        var kept: [Int] = []
        for minute in minutes where minute.isOwn && !minute.isStill {
            let (first, last) = (minute.fixes.lowerBound, minute.fixes.upperBound - 1)
            let goesOn = isJoined(last) && times[last + 1] - times[last] <= 60
            var (start, ends) = (first, [goesOn ? last + 1 : last])
            kept.append(first)
            while let end = ends.last, end > start {
                let strays = (start + 1..<end).lazy.map {
                    ($0, smoothed[$0].metres(toSegment: smoothed[start], smoothed[end]))
                }
                if let furthest = strays.max(by: { $0.1 < $1.1 }), furthest.1 > Self.pathTolerance {
                    ends.append(furthest.0)
                } else {
                    start = ends.removeLast()
                    if start <= last { kept.append(start) }
                }
            }
        }
        return kept.map { PathVertex(time: times[$0], point: GridPoint(smoothed[$0].coordinate)) }
    }

    private func isJoined(_ fix: Int) -> Bool {
        points.indices.contains(fix) && fix + 1 < points.count && !qualities[fix + 1].followsHidden
            && Link(metres: smoothed[fix].metres(to: smoothed[fix + 1]), from: times[fix], to: times[fix + 1])
                == .joined
    }

    /// Metres a second, from the fix before a minute to its last. It is 0 if that is too short or too long a time to tell.
    private func speed(of minute: Minute, recorded: Double) -> Double {
        var (first, metres) = (minute.fixes.lowerBound, recorded)
        if isJoined(first - 1), times[first] - times[first - 1] <= 150 {
            (first, metres) = (first - 1, metres + smoothed[first - 1].metres(to: smoothed[first]))
        }
        let seconds = times[minute.fixes.upperBound - 1] - times[first]
        return seconds >= 30 ? min(1000, metres / seconds) : 0
    }

    /// The metres that straight lines between sparse fixes lose around one of them.
    ///
    /// What corners cost grows with the time between fixes. So what would be lost by leaving this fix out too is an
    /// estimate of what is lost already (Richardson's extrapolation). The limit is for turning back, where little is.
    private func cutCorner(at fix: Int) -> Double {
        guard fix > 0, fix + 1 < times.count,
            [times[fix] - times[fix - 1], times[fix + 1] - times[fix]].allSatisfy({ $0 >= 15 && $0 <= 600 }),
            isJoined(fix - 1), isJoined(fix)
        else { return 0 }
        let (before, after) = (smoothed[fix - 1].metres(to: smoothed[fix]), smoothed[fix].metres(to: smoothed[fix + 1]))
        let detour = before + after - smoothed[fix - 1].metres(to: smoothed[fix + 1])
        // Between near fixes, a bend is mostly jitter.
        let (step, jitter) = (min(before, after), max(90, 3 * qualities[fix].accuracy))
        return max(0, min(detour, step / 5)) * max(0, min(1, step / jitter - 1))
    }

    /// Replaces each fix by the mean of its neighbours, over a length of path that is long compared with the jitter. A
    /// clean track has next to no jitter, and so keeps its corners.
    private mutating func smooth() {
        var sums = [PointSum()]
        sums.reserveCapacity(points.count + 1)
        for point in points {
            var sum = sums[sums.count - 1]
            sum.add(point)
            sums.append(sum)
        }
        smoothed = points
        for minute in minutes {
            let (baseline, widest) = smoothing(of: minute.fixes)
            for fix in minute.fixes where widest > 0 {
                func isNear(_ other: Int) -> Bool {
                    abs(times[other] - times[fix]) <= Self.longestSmoothing
                        && points[other].metres(to: points[fix]) <= baseline
                }
                var reach = min(widest, fix, points.count - 1 - fix)
                while reach > 0, !isNear(fix - reach) || !isNear(fix + reach) { reach = reach * 3 / 4 }
                var sum = sums[fix + reach + 1]
                sum.add(sums[fix - reach], sign: -1)
                smoothed[fix] = sum.mean
            }
        }
    }

    /// The length of path to smooth a minute over, and how many fixes on either side that takes.
    private func smoothing(of fixes: Range<Int>) -> (baseline: Double, reach: Int) {
        let padding = max(1, (12 - fixes.count) / 2)
        let sample = (fixes.lowerBound - padding..<fixes.upperBound + padding).clamped(to: points.indices).drop {
            times[$0] < times[fixes.lowerBound] - Self.longestSmoothing
        }.prefix { times[$0] <= times[fixes.upperBound - 1] + Self.longestSmoothing }
        guard sample.count >= 4, let first = sample.first, let last = sample.last else { return (0, 0) }
        var box = PointBox(points[first])
        for fix in sample { box.add(PointBox(points[fix])) }
        // Correlated error shows more over several steps than over one. So do real bends, hence the cap at twice the
        // one-step figure.
        let (oneStep, severalSteps) = (
            jitter(in: first...last, lag: 1), jitter(in: first...last, lag: min(4, sample.count / 3))
        )
        let jitter = min(30, max(oneStep, min(severalSteps, 2 * oneStep)))
        let (baseline, steps) = (Self.jittersPerBaseline * jitter, Double(sample.count - 1))
        let pace = max(0.01, max(points[first].metres(to: points[last]), box.width - 4 * jitter) / steps)
        let inTime = Self.longestSmoothing * steps / max(1, times[last] - times[first])
        return (baseline, Int(min(Double(Self.widestSmoothing), inTime, baseline / pace / 2)))
    }

    /// Estimates the jitter in metres, from how far fixes lie from the line between their neighbours `lag` fixes away.
    /// The median of that distance is 1.44 standard deviations.
    private func jitter(in fixes: ClosedRange<Int>, lag: Int) -> Double {
        let residuals = stride(from: fixes.lowerBound + lag, through: fixes.upperBound - lag, by: 1 + fixes.count / 12)
            .map { fix in
                let span = times[fix + lag] - times[fix - lag]
                let share = span > 0 ? max(0, min(1, (times[fix] - times[fix - lag]) / span)) : 0.5
                return points[fix].metres(to: points[fix - lag].moved(towards: points[fix + lag], by: share))
            }
        return residuals.sorted()[residuals.count / 2] / 1.44
    }

    private func withStatistics(_ minute: Minute) -> Minute {
        var (minute, sum) = (minute, PointSum())
        minute.accuracy = .infinity
        for fix in minute.fixes {
            sum.add(points[fix])
            minute.accuracy = min(minute.accuracy, qualities[fix].accuracy)
        }
        minute.middle = sum.mean
        minute.spread =
            minute.fixes.reduce(0) { $0 + smoothed[$1].metres(to: minute.middle) } / Double(minute.fixes.count)
        return minute
    }

    /// A minute is at rest if it belongs to a window of about four minutes that all stay close to their common centre.
    private mutating func findRests() {
        for first in minutes.indices {
            let start = times[minutes[first].fixes.lowerBound]
            let candidates = minutes[first...].prefix { $0.ordinal - minutes[first].ordinal <= 5 }
            guard
                let last = candidates.firstIndex(where: { times[$0.fixes.upperBound - 1] - start >= Self.restSeconds })
            else { continue }
            var sum = PointSum()
            for minute in minutes[first...last] { sum.add(minute.middle) }
            let middle = sum.mean
            let isRest = minutes[first...last].allSatisfy { minute in
                // A few fixes cannot average their jitter away, so they get a wider tolerance.
                let tolerance = max(
                    minute.fixes.count < 4 ? 60 : 25, minute.accuracy * (minute.fixes.count < 4 ? 1.5 : 1))
                return minute.spread <= tolerance && minute.middle.metres(to: middle) <= tolerance
            }
            for index in first...last where isRest { minutes[index].isStill = true }
        }
    }
}
