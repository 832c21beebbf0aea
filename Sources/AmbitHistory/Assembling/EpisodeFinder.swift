import AmbitStore
import AmbitTracks

/// Turns one account of motion spans into stays and the legs between them.
struct EpisodeFinder {
    /// Rests at one place, so far, and the drift between them.
    private struct Rest {
        var start: Mark
        var end: Mark
        var sum: PointSum
        var accuracy: Int32
        /// The legs since its last still moment, which are drift if it goes on.
        var wandering: [MotionSpan] = []

        /// Anything nearer than this is the same place.
        func radius(with other: MotionSpan) -> Double { max(100, 2 * Double(max(accuracy, other.accuracy))) }
    }

    /// Five minutes, less what the first and last fixes may miss.
    private static let shortestStay = 280.0
    /// Nobody can tell where a phone was in a longer silence.
    private static let longestSilentStay = 7 * 86_400.0
    private static let walkingSpeed = 1.2

    private var episodes: [Episode] = []
    private var rest: Rest?
    /// Where the legs so far have led, unless the account has just started or been broken.
    private var position: Mark?
    /// Where the open trip's legs start in `episodes`.
    private var tripStart = 0

    static func episodes(of account: [Witnesses.Chosen]) -> [Episode] {
        var finder = EpisodeFinder()
        finder.episodes.reserveCapacity(account.count)
        for index in account.indices {
            let motion = account[index].motion
            if index > 0, account[index].isLinked {
                finder.bridge(account[index - 1].motion, to: motion)
            } else {
                finder.breakOff()
            }
            finder.add(motion)
        }
        finder.breakOff()
        return finder.episodes
    }

    /// Decides what happened between two motion spans.
    private mutating func bridge(_ last: MotionSpan, to next: MotionSpan) {
        let (silence, metres) = (next.start - last.end, last.last.metres(to: next.first))
        if Link(metres: metres, from: last.end, to: next.start) == .impossible { return breakOff() }
        guard silence >= Self.shortestStay else { return }
        settle()
        if silence > Self.longestSilentStay { return metres <= 300 ? breakOff() : () }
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

    private mutating func add(_ motion: MotionSpan) {
        if let radius = rest?.radius(with: motion), let middle = rest?.sum.mean {
            if !motion.isStill, motion.box.reach(from: middle) <= radius {
                rest?.wandering.append(motion)
                return
            }
            if motion.isStill, motion.sum.mean.metres(to: middle) <= radius {
                rest?.end = motion.closing
                rest?.sum.add(motion.sum.mean, times: motion.sum.weight)
                rest?.wandering = []
                return
            }
            endRest()
        }
        guard motion.isStill else { return travel(motion) }
        rest = Rest(start: motion.opening, end: motion.closing, sum: motion.sum, accuracy: motion.accuracy)
    }

    /// Wandering that nothing follows was no departure.
    private mutating func settle() {
        guard let last = rest?.wandering.last else { return }
        rest?.end = last.closing
        rest?.wandering = []
    }

    private mutating func endRest() {
        guard var rest = rest.take() else { return }
        (rest.start.point, rest.end.point) = (rest.sum.mean, rest.sum.mean)
        go(to: rest.start, along: 0, until: rest.start)
        if rest.end.time - rest.start.time >= Self.shortestStay {
            if let first = endTrip(beforeStayAt: rest.start.point) { rest.start.time = first }
            episodes.append(Episode(kind: .stay, start: rest.start, end: rest.end))
            tripStart = episodes.count
        }
        position = rest.end
        for motion in rest.wandering { travel(motion) }
    }

    private mutating func travel(_ motion: MotionSpan) {
        go(to: motion.opening, along: motion.metres, until: motion.closing)
    }

    /// Adds the step to `start`, and then a recorded way from there to `end`.
    private mutating func go(to start: Mark, along metres: Double, until end: Mark) {
        defer { position = end }
        if let position {
            let step = position.point.metres(to: start.point)
            let isGap = Link(metres: step, from: position.time, to: start.time) == .gap
            episodes.append(
                Episode(kind: isGap ? .gap : .leg, start: position, end: start, metres: step, trip: tripStart))
        }
        if metres > 0 { episodes.append(Episode(kind: .leg, start: start, end: end, metres: metres, trip: tripStart)) }
    }

    /// Drops the open trip if it is only drift, and then gives the time at which it began.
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

    private mutating func breakOff() {
        settle()
        endRest()
        _ = endTrip(beforeStayAt: nil)
        (position, tripStart) = (nil, episodes.count)
    }
}

extension MotionSpan {
    var opening: Mark { Mark(time: start, point: first, offset: startOffset) }
    var closing: Mark { Mark(time: end, point: last, offset: endOffset) }
}
