import AmbitStore
import AmbitSupport
import AmbitTracks

/// The evidence on whether two devices go with one person.
///
/// While one person's devices are apart, only the one that they carry can travel. The other waits until they are back.
struct DeviceComparison: Sendable {
    /// Counts of the motion spans of either, at which it is known where the other was.
    struct Tally: Sendable {
        var (together, travelledTogether) = (0, 0)
        /// Those that one travelled while apart, as far as the other did as many before they met again.
        var travelledApart = 0
        /// How many more the first has travelled than the second since they last met.
        fileprivate var lead = 0

        /// Whether no later fixes could make them one person's.
        var isSettled: Bool { travelledApart >= 24 && 8 * travelledApart > travelledTogether }
    }

    /// How long before the latest moment a later comparison takes up the count, since new fixes change the last spans.
    private static let margin = 2 * 86_400.0
    /// A device that wakes where it fell silent is taken to have been there for up to this long.
    private static let longestSleep = 86_400.0

    private(set) var tally = Tally()
    /// The tally of all spans that start before a time.
    private var checkpoint = (time: -Double.infinity, tally: Tally())

    var areApart: Bool {
        tally.isSettled || tally.travelledApart >= 2 && 2 * tally.travelledApart > tally.travelledTogether
    }

    /// - Parameters:
    ///   - period: When both recorded.
    ///   - earlier: The comparison in an earlier state, which was the same until `change`.
    ///   - change: That time.
    ///   - spans: Gives the motion spans of both, in order, for at least a period.
    init(
        during period: ClosedRange<Double>, after earlier: DeviceComparison?, change: Double,
        spans: (ClosedRange<Double>) throws -> [[MotionSpan]]
    ) rethrows {
        if let earlier, earlier.checkpoint.time < change - Self.longestSleep {
            (checkpoint, tally) = (earlier.checkpoint, earlier.checkpoint.tally)
        }
        let start = max(checkpoint.time, period.lowerBound)
        guard !tally.isSettled, start <= period.upperBound else { return }
        let both = try spans(start - Self.longestSleep...period.upperBound + Self.longestSleep)
        let (first, second) = (both[0], both[1])
        let pause = min(first.last?.end ?? start, second.last?.end ?? start) - Self.margin
        var (one, other) = (
            first.indices.partitionPoint { first[$0].start >= start },
            second.indices.partitionPoint { second[$0].start >= start }
        )
        var latest = -Double.infinity
        while one < first.count || other < second.count {
            let isFirst = other == second.count || one < first.count && first[one].start <= second[other].start
            let time = isFirst ? first[one].start : second[other].start
            if time > latest && time <= pause || tally.isSettled { checkpoint = (time, tally) }
            guard !tally.isSettled, time <= period.upperBound else { break }
            if isFirst {
                count(one, of: first, side: 1, against: other, of: second)
            } else {
                count(other, of: second, side: -1, against: one, of: first)
            }
            (one, other, latest) = (one + (isFirst ? 1 : 0), other + (isFirst ? 0 : 1), time)
        }
    }

    /// `next` is the other's first span that has not started before this one.
    private mutating func count(
        _ index: Int, of own: [MotionSpan], side: Int, against next: Int, of other: [MotionSpan]
    ) {
        let span = own[index]
        guard let (point, doubt) = Self.position(at: span.start, before: next, in: other) else { return }
        let step = index > 0 && span.start - own[index - 1].end <= 1200 ? own[index - 1].last.metres(to: span.first) : 0
        let travels = !span.isStill && span.box.width + step > 200
        if span.first.metres(to: point) <= 1000 + doubt {
            (tally.together, tally.travelledTogether, tally.lead) = (
                tally.together + 1, tally.travelledTogether + (travels ? 1 : 0), 0
            )
        } else if travels {
            if tally.lead * side < 0 { tally.travelledApart += 1 }
            tally.lead += side
        }
    }

    /// Where a device was, and by how many metres that may be wrong. Nil if it was not recording.
    private static func position(at time: Double, before next: Int, in spans: [MotionSpan]) -> (EarthPoint, Double)? {
        if next < spans.count, spans[next].start == time { return (spans[next].first, spans[next].metres / 4) }
        guard next > 0, case let last = spans[next - 1], time <= last.end || next < spans.count else { return nil }
        let (from, to) = time <= last.end ? (last.startPoint, last.endPoint) : (last.endPoint, spans[next].startPoint)
        let (seconds, metres) = (
            max(1, to.time - from.time), max(from.point.metres(to: to.point), time <= last.end ? last.metres : 0)
        )
        guard seconds <= 1200 || metres <= 500 && seconds <= longestSleep else { return nil }
        // The way is not straight, and some sources cut their times to whole minutes.
        return (
            from.point.moved(towards: to.point, by: min(1, (time - from.time) / seconds)),
            metres / 3 + 60 * metres / max(30, seconds)
        )
    }
}
