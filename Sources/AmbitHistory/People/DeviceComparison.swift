import AmbitStore
import AmbitSupport
import AmbitTracks

/// The evidence on whether two devices go with one person. Nobody travels in two places at once.
struct DeviceComparison: Sendable {
    /// Counts of the moments that both recorded.
    struct Tally: Sendable {
        var (together, apart) = (0, 0)
        /// Those of them at which both were travelling.
        var (travelledTogether, travelledApart) = (0, 0)
        var (firstTravelled, secondTravelled) = (false, false)

        /// Whether no later fixes could make them one person's.
        var isSettled: Bool { travelledApart >= 24 && 4 * travelledApart > travelledTogether }
    }

    /// How long before the latest moment a later comparison takes up the count, since new fixes change the last spans.
    private static let margin = 2 * 86_400.0

    private(set) var tally = Tally()
    /// The tally of all moments before a time.
    private var checkpoint = (time: -Double.infinity, tally: Tally())

    /// One that was left at home is apart from the other, but does not travel meanwhile, and sees it come back.
    var areApart: Bool {
        tally.isSettled || tally.travelledApart >= 2 && tally.travelledApart > tally.travelledTogether
            || tally.firstTravelled && tally.secondTravelled && tally.apart >= 6 && 20 * tally.together < tally.apart
    }

    /// - Parameters:
    ///   - period: When both recorded.
    ///   - earlier: The comparison in an earlier state, which was the same until `change`.
    ///   - change: That time.
    ///   - spans: Gives the motion spans of both, in order, for at least a period.
    init(
        during period: ClosedRange<Double>, after earlier: DeviceComparison?, change: Double,
        spans: (ClosedRange<Double>) throws -> ([MotionSpan], [MotionSpan])
    ) rethrows {
        if let earlier, earlier.checkpoint.time < change - 3600 {
            (checkpoint, tally) = (earlier.checkpoint, earlier.checkpoint.tally)
        }
        let start = max(checkpoint.time, period.lowerBound)
        guard !tally.isSettled, start <= period.upperBound else { return }
        let (first, second) = try spans(start - 7200...period.upperBound + 7200)
        let pause = min(first.last?.end ?? start, second.last?.end ?? start) - Self.margin
        var other = second.indices.partitionPoint { second[$0].end >= start - 300 }
        for index in first.indices.partitionPoint({ first[$0].start >= start })..<first.count {
            let span = first[index]
            if span.start <= pause || tally.isSettled, index == 0 || first[index - 1].start < span.start {
                checkpoint = (span.start, tally)
            }
            while other < second.count, second[other].end < span.start - 300 { other += 1 }
            guard !tally.isSettled, other < second.count else { break }
            let next = other + 1 < second.count && second[other].end < span.start && second[other + 1].start <= span.end
            let match = other + (next ? 1 : 0)
            guard second[match].start <= span.end + 300 else { continue }
            let ways = (Self.way(to: index, in: first), Self.way(to: match, in: second))
            let isApart = span.first.metres(to: second[match].first) > 1500 + 2 * (ways.0 + ways.1)
            if isApart { tally.apart += 1 } else { tally.together += 1 }
            tally.firstTravelled = tally.firstTravelled || ways.0 > 150
            tally.secondTravelled = tally.secondTravelled || ways.1 > 150
            guard min(ways.0, ways.1) > 150 else { continue }
            if isApart { tally.travelledApart += 1 } else { tally.travelledTogether += 1 }
        }
    }

    /// The metres that a span went, with the step to it if that was recent.
    private static func way(to index: Int, in spans: [MotionSpan]) -> Double {
        guard !spans[index].isStill else { return 0 }
        let isRecent = index > 0 && spans[index].start - spans[index - 1].end <= 1200
        return spans[index].metres + (isRecent ? spans[index - 1].last.metres(to: spans[index].first) : 0)
    }
}
