import AmbitStore
import AmbitSupport
import AmbitTracks

/// Makes one account of someone's movements from several lines, by choosing one line for each moment.
///
/// The line that is being followed keeps its turn, so a phone that was left at home does not pull the account back
/// there. Another takes over when it travels while this one rests, when it sees the same trip in more detail, or when
/// this one falls silent.
struct Witnesses {
    /// A motion span that was chosen.
    struct Chosen {
        var motion: MotionSpan
        /// Whether the way from the one before was really travelled, and is not just the distance between two devices.
        let isLinked: Bool
    }

    /// A motion span, or what is left of it, with what its own line says of it.
    private struct Offer {
        var motion: MotionSpan
        let line: Int
        let position: Int
        /// How far its line came to reach it, unless it is the first.
        let approach: Double?
        /// Fixes a minute.
        let rate: Double
        let travels: Bool
    }

    private struct Turn: Comparable {
        let start: Double
        let line: Int

        static func < (one: Turn, other: Turn) -> Bool { (one.start, one.line) < (other.start, other.line) }
    }

    private let lines: [[MotionSpan]]
    /// What each line has to offer next.
    private var heads: [Offer?] = []
    private var turns = Heap<Turn>()
    private var current: Offer?
    private var chosen: [Chosen] = []

    static func account(from lines: [[MotionSpan]]) -> [Chosen] {
        var witnesses = Witnesses(lines)
        witnesses.hearAll()
        return witnesses.chosen
    }

    private init(_ lines: [[MotionSpan]]) {
        // A line that runs in the order of its ids may go back in time. The order of lines must not depend on ids.
        let ordered = lines.filter { !$0.isEmpty }.map { line in
            zip(line, line.dropFirst()).allSatisfy { $0.start <= $1.start } ? line : line.sorted { $0.start < $1.start }
        }
        self.lines = ordered.sorted {
            ($0[0].start, $1[0].fixCount, $0[0].first.x) < ($1[0].start, $0[0].fixCount, $1[0].first.x)
        }
        heads = Array(repeating: nil, count: self.lines.count)
        chosen.reserveCapacity(lines.reduce(0) { $0 + $1.count })
        for line in self.lines.indices { queue(offer(0, of: line), of: line) }
    }

    private func offer(_ position: Int, of line: Int) -> Offer? {
        guard position < lines[line].count else { return nil }
        let (motion, before) = (lines[line][position], position > 0 ? lines[line][position - 1] : nil)
        let approach = before?.last.metres(to: motion.first)
        let minutes =
            motion.fixCount > 1
            ? Double(motion.sum.weight) : max(1, min(60, (motion.end - (before?.end ?? motion.start)) / 60))
        return Offer(
            motion: motion, line: line, position: position, approach: approach,
            rate: Double(motion.fixCount) / minutes,
            travels: (motion.isStill ? 0 : motion.box.width) + (approach ?? 0) > 150)
    }

    private mutating func queue(_ offer: Offer?, of line: Int) {
        heads[line] = offer
        if let offer { turns.insert(Turn(start: offer.motion.start, line: line)) }
    }

    private mutating func hearAll() {
        while let turn = turns.popLeast() {
            guard var next = heads[turn.line], next.motion.start == turn.start else { continue }
            if let current, !mayFollow(current, with: next) {
                let rival = heads[current.line]?.motion.end ?? -.infinity
                let later =
                    next.motion.start < current.motion.end ? current.motion.end : max(rival, next.motion.start + 1)
                queue(rest(of: next, from: later), of: turn.line)
                continue
            }
            // Most of the time there is one line, and it need not queue.
            while true {
                accept(next)
                heads[turn.line] = offer(next.position + 1, of: turn.line)
                guard let head = heads[turn.line], head.motion.start >= next.motion.end,
                    head.motion.start < turns.least?.start ?? .infinity
                else { break }
                next = head
            }
            queue(heads[turn.line], of: turn.line)
        }
    }

    /// What the offer's line has from a time on.
    private func rest(of offer: Offer, from time: Double) -> Offer? {
        guard offer.motion.end > time else { return self.offer(offer.position + 1, of: offer.line) }
        var rest = offer
        rest.motion = offer.motion.part(from: time)
        return rest
    }

    private func mayFollow(_ current: Offer, with next: Offer) -> Bool {
        let (last, motion) = (current.motion, next.motion)
        guard next.line != current.line else { return motion.start >= last.end }
        let coming = heads[current.line]
        if next.travels, motion.fixCount > 0 {
            // A line that has ended, as one segment does where the next begins, is no rival for what comes after it.
            let rivals = [
                last.end > motion.start - (coming == nil ? 0 : 60) ? current : nil,
                coming.flatMap { $0.motion.start < motion.end + 60 ? $0 : nil },
            ]
            guard let rival = rivals.compactMap({ $0 }).filter(\.travels).max(by: { $0.rate < $1.rate }) else {
                return true
            }
            let together = 1000 + rival.motion.metres + (rival.approach ?? 0) + motion.metres
            let isMidway = current.travels && motion.start > last.start + 60 && motion.start < last.end
            return !isMidway && next.rate > 2 * rival.rate && rival.motion.first.metres(to: motion.first) < together
        }
        guard motion.start >= last.end else { return false }
        guard let returns = coming?.motion.start, returns - last.end < 3 * 86_400 else {
            // When a recording ends, a device that is there carries on, rather than one that was left elsewhere.
            func carriesOn(_ other: MotionSpan) -> Bool {
                other.start <= motion.start + 600 && last.last.metres(to: other.first) < 500
            }
            return carriesOn(motion) || !heads.contains { $0.map { carriesOn($0.motion) } == true }
        }
        // Google's visits have no fixes, and are believed wherever they are.
        return returns > motion.start + 600 && (motion.fixCount == 0 || last.last.metres(to: motion.first) < 500)
    }

    private mutating func accept(_ next: Offer) {
        defer { current = next }
        guard let current, current.line != next.line else {
            return chosen.append(Chosen(motion: next.motion, isLinked: current != nil))
        }
        if next.motion.start < current.motion.end {
            chosen[chosen.count - 1].motion = current.motion.part(until: next.motion.start)
            queue(rest(of: current, from: next.motion.start), of: current.line)
        }
        let last = chosen[chosen.count - 1].motion
        let step = last.last.metres(to: next.motion.first)
        // The step counts if either line itself went about that far. So two recordings are never joined by a trip.
        let witnessed = [
            next.approach.map { $0 + lines[next.line][next.position].metres },
            heads[current.line].map { ($0.approach ?? 0) + lines[current.line][current.position].metres },
        ]
        .compactMap { $0 }.max()
        let isLinked = witnessed.map { step <= 1.5 * $0 + 200 } ?? (step <= 50 && next.motion.start - last.end <= 3600)
        chosen.append(Chosen(motion: next.motion, isLinked: isLinked))
    }
}

// Nothing tells where a moving motion span was in its course, so a part of one is only its end. A guess would add a detour.
extension MotionSpan {
    fileprivate func part(from time: Double) -> MotionSpan {
        var part = self
        (part.start, part.first, part.millimetres) = isStill ? (time, first, 0) : (end, last, 0)
        return part
    }

    fileprivate func part(until time: Double) -> MotionSpan {
        var part = self
        (part.end, part.last, part.millimetres) = isStill ? (time, last, 0) : (start, first, 0)
        return part
    }
}
