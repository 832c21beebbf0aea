import AmbitStore
import AmbitSupport
import AmbitTracks

/// Merges several overlapping lines into one sequence of motion spans, by choosing one line for each moment.
///
/// The current line is preferred, so a phone that was left at home does not pull the result back there. Another line
/// takes over when it moves while the current one is still, when it has the same trip in more detail, or when the
/// current one has no more data.
struct LineMerger {
    /// One span of the result.
    struct MergedSpan {
        var motion: MotionSpan
        /// Whether the way from the one before was really travelled, and is not just the distance between two devices.
        let isLinked: Bool
        /// The position of its line among those that were merged.
        let line: Int
    }

    /// A span that may be chosen next, or the remainder of one, with measures taken from its own line.
    private struct Candidate {
        var motion: MotionSpan
        let line: Int
        let position: Int
        /// The distance in metres from the previous span of its line. Nil for the first.
        let approach: Double?
        /// Fixes a minute.
        let rate: Double
        let travels: Bool
    }

    private struct QueueEntry: Comparable {
        let start: Double
        let line: Int

        static func < (one: QueueEntry, other: QueueEntry) -> Bool { (one.start, one.line) < (other.start, other.line) }
    }

    private let lines: [[MotionSpan]]
    /// The next candidate of each line.
    private var heads: [Candidate?] = []
    private var pending = Heap<QueueEntry>()
    private var current: Candidate?
    private var merged: [MergedSpan] = []

    /// Where two lines start a span at the same time, the earlier in `lines` is preferred.
    static func merge(_ lines: [[MotionSpan]]) -> [MergedSpan] {
        var merger = LineMerger(lines)
        merger.mergeAll()
        return merger.merged
    }

    private init(_ lines: [[MotionSpan]]) {
        // A line that runs in the order of its ids may go back in time.
        self.lines = lines.map { line in
            zip(line, line.dropFirst()).allSatisfy { $0.start <= $1.start } ? line : line.sorted { $0.start < $1.start }
        }
        heads = Array(repeating: nil, count: self.lines.count)
        merged.reserveCapacity(lines.reduce(0) { $0 + $1.count })
        for line in self.lines.indices { enqueue(candidate(0, of: line), of: line) }
    }

    private func candidate(_ position: Int, of line: Int) -> Candidate? {
        guard position < lines[line].count else { return nil }
        let (span, before) = (lines[line][position], position > 0 ? lines[line][position - 1] : nil)
        let approach = before?.last.metres(to: span.first)
        let minutes =
            span.fixCount > 1
            ? Double(span.sum.weight) : max(1, min(60, (span.end - (before?.end ?? span.start)) / 60))
        return Candidate(
            motion: span, line: line, position: position, approach: approach,
            rate: Double(span.fixCount) / minutes,
            travels: (span.isStill ? 0 : span.box.width) + (approach ?? 0) > 150)
    }

    private mutating func enqueue(_ candidate: Candidate?, of line: Int) {
        heads[line] = candidate
        if let candidate { pending.insert(QueueEntry(start: candidate.motion.start, line: line)) }
    }

    private mutating func mergeAll() {
        while let entry = pending.popLeast() {
            guard var next = heads[entry.line], next.motion.start == entry.start else { continue }
            if let current, !mayFollow(current, with: next) {
                let rival = heads[current.line]?.motion.end ?? -.infinity
                let later =
                    next.motion.start < current.motion.end ? current.motion.end : max(rival, next.motion.start + 1)
                enqueue(remainder(of: next, from: later), of: entry.line)
                continue
            }
            // Usually only one line has data, so its spans are accepted without going through the heap.
            while true {
                accept(next)
                heads[entry.line] = candidate(next.position + 1, of: entry.line)
                guard let head = heads[entry.line], head.motion.start >= next.motion.end,
                    head.motion.start < pending.least?.start ?? .infinity
                else { break }
                next = head
            }
            enqueue(heads[entry.line], of: entry.line)
        }
    }

    /// The candidate's line from `time` on: the rest of this span, or else the next span.
    private func remainder(of candidate: Candidate, from time: Double) -> Candidate? {
        guard candidate.motion.end > time else { return self.candidate(candidate.position + 1, of: candidate.line) }
        var remainder = candidate
        remainder.motion = candidate.motion.part(from: time)
        return remainder
    }

    private func mayFollow(_ current: Candidate, with next: Candidate) -> Bool {
        let (last, span) = (current.motion, next.motion)
        guard next.line != current.line else { return span.start >= last.end }
        let coming = heads[current.line]
        if next.travels, span.fixCount > 0 {
            // A line that has ended, as one segment does where the next begins, does not compete with later spans.
            let rivals = [
                last.end > span.start - (coming == nil ? 0 : 60) ? current : nil,
                coming.flatMap { $0.motion.start < span.end + 60 ? $0 : nil },
            ]
            guard let rival = rivals.compactMap({ $0 }).filter(\.travels).max(by: { $0.rate < $1.rate }) else {
                return true
            }
            let together = 1000 + rival.motion.metres + (rival.approach ?? 0) + span.metres
            let isMidway = current.travels && span.start > last.start + 60 && span.start < last.end
            return !isMidway && next.rate > 2 * rival.rate && rival.motion.first.metres(to: span.first) < together
        }
        guard span.start >= last.end else { return false }
        guard let returns = coming?.motion.start, returns - last.end < 3 * 86_400 else {
            // When a recording ends, a device that is there carries on, rather than one that was left elsewhere.
            func carriesOn(_ other: MotionSpan) -> Bool {
                other.start <= span.start + 600 && last.last.metres(to: other.first) < 500
            }
            return carriesOn(span) || !heads.contains { $0.map { carriesOn($0.motion) } == true }
        }
        // Google's visits have no fixes, and are believed wherever they are.
        return returns > span.start + 600 && (span.fixCount == 0 || last.last.metres(to: span.first) < 500)
    }

    private mutating func accept(_ next: Candidate) {
        defer { current = next }
        guard let current, current.line != next.line else {
            return merged.append(MergedSpan(motion: next.motion, isLinked: current != nil, line: next.line))
        }
        if next.motion.start < current.motion.end {
            merged[merged.count - 1].motion = current.motion.part(until: next.motion.start)
            enqueue(remainder(of: current, from: next.motion.start), of: current.line)
        }
        let last = merged[merged.count - 1].motion
        let step = last.last.metres(to: next.motion.first)
        // The step between two lines counts as travel only if one of them itself went about that far. So two separate
        // recordings are never joined by a trip.
        let recorded = [
            next.approach.map { $0 + lines[next.line][next.position].metres },
            heads[current.line].map { ($0.approach ?? 0) + lines[current.line][current.position].metres },
        ]
        .compactMap { $0 }.max()
        let isLinked = recorded.map { step <= 1.5 * $0 + 200 } ?? (step <= 50 && next.motion.start - last.end <= 3600)
        merged.append(MergedSpan(motion: next.motion, isLinked: isLinked, line: next.line))
    }
}

// A moving span does not record where it was at each time, so cutting one keeps only an end point. Interpolating would
// add a false detour.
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
