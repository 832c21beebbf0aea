import AmbitStore
import AmbitTracks

extension [Episode] {
    /// Adds and takes away the stays that a user has, in the order in which they did.
    mutating func correctStays(by corrections: [CorrectionRow]) {
        for correction in corrections {
            guard let period = correction.period else { continue }
            if correction.kind == .stay, let coordinate = correction.coordinate {
                insertStay(during: period, at: EarthPoint(coordinate))
            }
            guard correction.kind == .noStay else { continue }
            for index in indices(around: period).reversed() where self[index].isStay(during: period) {
                if remove(at: index).followsBreak, index < count { self[index].followsBreak = true }
            }
        }
    }

    mutating func correctModes(by corrections: [CorrectionRow]) {
        for correction in corrections where correction.kind == .mode {
            guard let period = correction.period, let mode = correction.value.flatMap(TravelMode.init) else { continue }
            for index in legs(during: period) { self[index].mode = mode }
        }
    }

    /// The legs whose middle is in a period.
    func legs(during period: ClosedRange<Double>) -> [Int] {
        indices(around: period).filter {
            self[$0].kind != .stay && period.contains((self[$0].start.time + self[$0].end.time) / 2)
        }
    }

    /// What lies wholly within the period goes, and what reaches beyond it is cut.
    private mutating func insertStay(during period: ClosedRange<Double>, at point: EarthPoint) {
        let (arrival, departure) = (
            TimedPoint(time: period.lowerBound, point: point, offset: FixQuality.unknownOffset),
            TimedPoint(time: period.upperBound, point: point, offset: FixQuality.unknownOffset)
        )
        var (stay, before, after) = (Episode(kind: .stay, start: arrival, end: departure), [Episode](), [Episode]())
        let replaced = indices(around: period)
        for old in self[replaced] {
            if old.kind == .stay, old.start.point.metres(to: point) <= 100 {
                (stay.start.time, stay.end.time) = (
                    Swift.min(stay.start.time, old.start.time), Swift.max(stay.end.time, old.end.time)
                )
                (stay.start.offset, stay.end.offset) = (old.start.offset, old.end.offset)
                continue
            }
            let outside = old.seconds - old.overlap(with: period)
            if old.start.time < arrival.time { before.append(old.part(from: old.start, to: arrival, of: outside)) }
            if old.end.time > departure.time {
                after.append(old.part(from: departure, to: old.end, of: outside))
                after[after.count - 1].followsBreak = false
            }
        }
        // A user gives times to the second or the minute, and does not mean to leave the rest of another stay.
        before.removeAll { $0.kind == .stay && $0.seconds < 60 }
        after.removeAll { $0.kind == .stay && $0.seconds < 60 }
        stay.followsBreak = before.isEmpty && self[replaced].first?.followsBreak != false
        replaceSubrange(replaced, with: before + [stay] + after)
    }
}

extension Episode {
    /// What is left of it on one side of an added stay. `remaining` is how many seconds are left on both sides.
    fileprivate func part(from first: TimedPoint, to last: TimedPoint, of remaining: Double) -> Episode {
        var part = self
        guard kind != .stay else {
            (part.start.time, part.end.time) = (first.time, last.time)
            return part
        }
        (part.start, part.end) = (first, last)
        part.metres = kind == .gap ? first.point.metres(to: last.point) : metres * part.seconds / remaining
        return part
    }
}
