import AmbitStore
import AmbitSupport
import AmbitTracks
import Foundation

/// A time and a place, with the clock's offset if the data had one.
struct TimedPoint: Equatable, Sendable {
    var time: Double
    var point: EarthPoint
    var offset: Int32
}

/// A stay, or one leg of a trip. A leg is either short or a gap, so it can be assigned to one day.
struct Episode: Equatable, Sendable {
    enum Kind {
        case stay, leg, gap
    }

    var kind: Kind
    var mode = TravelMode.walk
    /// Whether nothing is known of the way from the episode before.
    var followsBreak = false
    /// The speed of a leg's fastest minute in metres a second, or 0 if that is not known.
    var topSpeed: Float = 0
    var start: TimedPoint
    var end: TimedPoint
    var metres = 0.0
    /// The key of the line that recorded a leg.
    var line: UInt64 = 0
    /// The local clock's seconds east of UTC at either end, whether the data or the atlas gave them.
    var startClock: Int32 = 0
    var endClock: Int32 = 0

    var seconds: Double { end.time - start.time }
    var isFlight: Bool { kind != .stay && mode == .flight }

    /// The moment that decides a leg's day. A gap counts when it ends, since nothing tells when it was travelled.
    var countedTime: Double { kind == .gap ? end.time : start.time }

    var startDay: Int { CalendarDay(atClock: start.time + Double(startClock)).number }
    var endDay: Int { CalendarDay(atClock: end.time + Double(endClock)).number }

    /// The local days that it belongs to.
    var days: ClosedRange<Int> {
        let first = kind == .gap ? endDay : startDay
        // A stay that ends on the stroke of midnight has nothing of the next day.
        return
            first...(kind == .stay
            ? max(first, CalendarDay(atClock: end.time - 0.001 + Double(endClock)).number) : first)
    }

    var startMoment: LocationTimeline.Moment {
        .init(date: Date(timeIntervalSince1970: start.time), utcOffset: Int(startClock))
    }
    var endMoment: LocationTimeline.Moment {
        .init(date: Date(timeIntervalSince1970: end.time), utcOffset: Int(endClock))
    }

    /// The days whose following night it takes in, going by three in the morning.
    var nights: Range<Int> {
        let first = CalendarDay(atClock: start.time + Double(startClock) - 3 * 3600).number
        return first..<max(first, CalendarDay(atClock: end.time + Double(endClock) - 3 * 3600).number)
    }

    func overlap(with period: ClosedRange<Double>) -> Double {
        min(end.time, period.upperBound) - max(start.time, period.lowerBound)
    }

    /// Whether it is the stay that a correction with this period was about. New fixes may have moved its ends.
    func isStay(during period: ClosedRange<Double>) -> Bool {
        kind == .stay && overlap(with: period) > min(seconds, period.upperBound - period.lowerBound) / 2
    }
}

extension [Episode] {
    func firstIndex(endingFrom time: Double) -> Int { indices.partitionPoint { self[$0].end.time >= time } }

    /// Those that overlap a period, or touch it.
    func indices(around period: ClosedRange<Double>) -> Range<Int> {
        let first = firstIndex(endingFrom: period.lowerBound)
        return first..<(first..<count).partitionPoint { self[$0].start.time > period.upperBound }
    }

    func startsTrip(at index: Int) -> Bool { index == 0 || self[index].followsBreak || self[index - 1].kind == .stay }
}

extension MotionSpan {
    var startPoint: TimedPoint { TimedPoint(time: start, point: first, offset: startOffset) }
    var endPoint: TimedPoint { TimedPoint(time: end, point: last, offset: endOffset) }
}
