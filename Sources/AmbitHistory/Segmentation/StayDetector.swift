import AmbitStore
import AmbitTracks

/// Segments a merged sequence of motion spans into stays and the legs between them.
struct StayDetector {
    /// Consecutive still spans at one place. They become a stay if they last long enough.
    private struct StayCandidate {
        var start: TimedPoint
        var end: TimedPoint
        var sum: PointSum
        var accuracy: Int32
        /// The moving spans since the last still one. They are GPS drift if another still span follows, and otherwise
        /// the start of a trip.
        var drift: [MotionSpan] = []

        /// Anything nearer than this is the same place.
        func radius(with other: MotionSpan) -> Double { max(100, 2 * Double(max(accuracy, other.accuracy))) }
    }

    /// Five minutes, less what the first and last fixes may miss.
    private static let shortestStay = 280.0
    /// Nobody can tell where a phone was in a longer silence.
    private static let longestSilentStay = 7 * 86_400.0
    private static let walkingSpeed = 1.2

    private var episodes: [Episode] = []
    private var candidate: StayCandidate?
    /// The end of the last episode. Nil at the start, and after a break in the sequence.
    private var position: TimedPoint?
    /// Where the open trip's legs start in `episodes`.
    private var tripStart = 0
    /// The key of the line that is being followed.
    private var line: UInt64 = 0
    /// Whether the last episode is a recorded leg that the step to the next span can still be added to.
    private var isLegOpen = false
    /// Where in `episodes` the sequence started again after its latest break.
    private var sequenceStart = 0

    /// `keys` has one for each line that was merged.
    static func episodes(of spans: [LineMerger.MergedSpan], keys: [UInt64]) -> [Episode] {
        var detector = StayDetector()
        detector.episodes.reserveCapacity(spans.count)
        for index in spans.indices {
            let span = spans[index].motion
            if index > 0, spans[index].isLinked, !span.followsHidden {
                detector.bridge(spans[index - 1].motion, to: span)
            } else {
                detector.endSequence()
            }
            detector.line = keys[spans[index].line]
            detector.add(span)
        }
        detector.endSequence()
        return detector.episodes
    }

    /// Decides whether the silence between two spans was a stay, travel or a break in the sequence.
    private mutating func bridge(_ last: MotionSpan, to next: MotionSpan) {
        let (silence, metres) = (next.start - last.end, last.last.metres(to: next.first))
        if Link(metres: metres, from: last.end, to: next.start) == .impossible { return endSequence() }
        guard silence >= Self.shortestStay else { return }
        absorbDrift()
        if silence > Self.longestSilentStay { return metres <= 300 ? endSequence() : () }
        // A tracker sleeps while it rests, and wakes some way down the road.
        let travel = metres <= 100 ? 0 : metres / Self.walkingSpeed
        guard metres <= 3000, silence >= Self.shortestStay + 3 * travel else { return }
        let restsLater = next.isStill && !last.isStill
        let pace = max(Self.walkingSpeed, next.metres / max(60, next.end - next.start))
        let time = metres <= 100 ? 0 : metres / pace
        var quiet =
            restsLater
            ? MotionSpan(from: last.end + time, to: next.start, at: next.first, isStill: true)
            : MotionSpan(from: last.end, to: next.start - time, at: last.last, isStill: true)
        (quiet.startOffset, quiet.endOffset, quiet.accuracy) = (
            last.endOffset, next.startOffset, restsLater ? next.accuracy : last.accuracy
        )
        add(quiet)
    }

    private mutating func add(_ span: MotionSpan) {
        if let radius = candidate?.radius(with: span), let middle = candidate?.sum.mean {
            if !span.isStill, span.box.reach(from: middle) <= radius {
                candidate?.drift.append(span)
                return
            }
            if span.isStill, span.sum.mean.metres(to: middle) <= radius {
                candidate?.end = span.endPoint
                candidate?.sum.add(span.sum.mean, times: span.sum.weight)
                candidate?.drift = []
                return
            }
            endCandidate()
        }
        guard span.isStill else { return travel(span) }
        candidate = StayCandidate(start: span.startPoint, end: span.endPoint, sum: span.sum, accuracy: span.accuracy)
    }

    /// Counts the pending drift as part of the stay, since no departure followed it.
    private mutating func absorbDrift() {
        guard let last = candidate?.drift.last else { return }
        candidate?.end = last.endPoint
        candidate?.drift = []
    }

    private mutating func endCandidate() {
        guard var candidate = candidate.take() else { return }
        (candidate.start.point, candidate.end.point) = (candidate.sum.mean, candidate.sum.mean)
        go(to: candidate.start, along: 0, until: candidate.start)
        if candidate.end.time - candidate.start.time >= Self.shortestStay {
            if let first = endTrip(beforeStayAt: candidate.start.point) { candidate.start.time = first }
            append(Episode(kind: .stay, start: candidate.start, end: candidate.end))
            tripStart = episodes.count
        }
        position = candidate.end
        for span in candidate.drift { travel(span) }
    }

    private mutating func travel(_ span: MotionSpan) {
        go(to: span.startPoint, along: span.metres, until: span.endPoint)
        if isLegOpen { episodes[episodes.count - 1].topSpeed = Float(span.topSpeed) / 100 }
    }

    /// Adds a leg from the current position to `start`, and then a recorded leg from there to `end`.
    private mutating func go(to start: TimedPoint, along metres: Double, until end: TimedPoint) {
        defer { position = end }
        if let position {
            let step = position.point.metres(to: start.point)
            let isGap = Link(metres: step, from: position.time, to: start.time) == .gap
            if isLegOpen, !isGap, let leg = episodes.last, leg.end.time == position.time,
                start.time - leg.start.time <= 600
            {
                (episodes[episodes.count - 1].end, episodes[episodes.count - 1].metres) = (start, leg.metres + step)
            } else {
                append(Episode(kind: isGap ? .gap : .leg, start: position, end: start, metres: step))
            }
        }
        isLegOpen = metres > 0
        if isLegOpen { append(Episode(kind: .leg, start: start, end: end, metres: metres)) }
    }

    private mutating func append(_ episode: Episode) {
        var episode = episode
        (episode.line, episode.followsBreak) = (episode.kind == .stay ? 0 : line, episodes.count == sequenceStart)
        episodes.append(episode)
    }

    /// Removes the current trip if it is only drift, and in that case returns the time at which it began.
    private mutating func endTrip(beforeStayAt stay: EarthPoint?) -> Double? {
        guard tripStart < episodes.count else { return nil }
        let first = episodes[tripStart].start
        let followsStay =
            tripStart > 0 && episodes[tripStart - 1].kind == .stay && episodes[tripStart - 1].end.time == first.time
        let (middle, radius) = stay.map { ($0, followsStay ? 0 : 100.0) } ?? (first.point, 20)
        let legs = episodes[tripStart...]
        guard legs.allSatisfy({ max($0.start.point.metres(to: middle), $0.end.point.metres(to: middle)) < radius }),
            legs.reduce(0, { $0 + $1.metres }) < 5 * radius
        else { return nil }
        episodes.removeSubrange(tripStart...)
        return first.time
    }

    private mutating func endSequence() {
        absorbDrift()
        endCandidate()
        _ = endTrip(beforeStayAt: nil)
        (position, tripStart, sequenceStart, isLegOpen) = (nil, episodes.count, episodes.count, false)
    }
}
