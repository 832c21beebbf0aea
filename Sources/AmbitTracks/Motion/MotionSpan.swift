import AmbitGeometry
import AmbitIndex

/// Some consecutive minutes of one line, spent either at rest or on the move. A timeline is put together from these,
/// and never reads a fix.
///
/// Spans end at fixed clock boundaries, and their sums are integers. So joining them gives the same result wherever the
/// blocks were cut.
package struct MotionSpan: PlainData {
    /// The times of the first and the last fix.
    package var start: Double
    package var end: Double
    package var millimetres = 0
    /// The sum of its minutes' positions.
    package var sum = PointSum()
    package var box: PointBox
    /// Its ends, smoothed. At rest, they are the middles of its first and last minutes.
    package var first: EarthPoint
    package var last: EarthPoint
    package var fixCount: Int32 = 0
    /// The worst of its minutes' accuracies, in metres, or 0.
    package var accuracy: Int32 = 0
    /// The local clock's seconds east of UTC at either end.
    package var startOffset = FixQuality.unknownOffset
    package var endOffset = FixQuality.unknownOffset
    /// The speed of its fastest minute, in centimetres a second, or 0 if that is not known.
    package var topSpeed: Int32 = 0
    /// Integers and not `Bool`s, since spans are read from raw bytes, and most bit patterns are no valid `Bool`.
    private var (stillness, hiddenBefore): (Int16, Int16)

    package init(from start: Double, to end: Double, at point: EarthPoint, isStill: Bool) {
        (self.start, self.end, first, last) = (start, end, point, point)
        (box, stillness, hiddenBefore) = (PointBox(point), isStill ? 1 : 0, 0)
        sum.add(point)
    }

    package var isStill: Bool { stillness != 0 }
    /// Whether the fixes just before it are hidden, so that nothing may be inferred about that time.
    package var followsHidden: Bool {
        get { hiddenBefore != 0 }
        set { hiddenBefore = newValue ? 1 : 0 }
    }
    package var metres: Double { Double(millimetres) / 1000 }

    /// Merges the line's next span into this one, if both are at rest within the same clock hour, or both moving within
    /// the same five minutes. Returns whether it did.
    ///
    /// So midnight in any time zone falls between two moving spans, and a slow drift that passes for rest cannot get
    /// far within one span.
    package mutating func absorb(_ next: MotionSpan) -> Bool {
        let (step, period) = (last.metres(to: next.first), isStill ? 3600.0 : 300)
        guard isStill == next.isStill, next.start >= end, !next.followsHidden,
            (end / period).rounded(.down) == (next.start / period).rounded(.down),
            isStill ? step <= 60 : Link(metres: step, from: end, to: next.start) == .joined
        else { return false }
        millimetres &+= isStill ? 0 : Int(step * 1000) &+ next.millimetres
        (end, last, endOffset) = (next.end, next.last, next.endOffset)
        (fixCount, accuracy) = (fixCount &+ next.fixCount, max(accuracy, next.accuracy))
        topSpeed = max(topSpeed, next.topSpeed)
        sum.add(next.sum)
        box.add(next.box)
        return true
    }
}

extension [MotionSpan] {
    package mutating func append(joining next: MotionSpan) {
        if isEmpty || !self[count - 1].absorb(next) { append(next) }
    }
}

/// The sum of some points, which is the same in whatever order they are added.
@usableFromInline
package struct PointSum: Sendable, BitwiseCopyable {
    @usableFromInline var x = 0
    @usableFromInline var y = 0
    @usableFromInline var z = 0
    @usableFromInline package private(set) var weight = 0

    package init() {}

    package mutating func add(_ point: EarthPoint, times: Int = 1) {
        (x, y, z) = (x &+ Int(point.x) &* times, y &+ Int(point.y) &* times, z &+ Int(point.z) &* times)
        weight &+= times
    }

    mutating func add(_ other: PointSum, sign: Int = 1) {
        (x, y, z) = (x &+ other.x &* sign, y &+ other.y &* sign, z &+ other.z &* sign)
        weight &+= other.weight &* sign
    }

    @inlinable
    package var mean: EarthPoint {
        // Dividing doubles is several times quicker than dividing whole numbers.
        let share = 1 / Double(max(1, weight))
        func part(_ sum: Int) -> Int32 { Int32(max(-1e9, min(1e9, Double(sum) * share))) }
        return EarthPoint(x: part(x), y: part(y), z: part(z))
    }
}

/// The box around some points.
package struct PointBox: Sendable, BitwiseCopyable {
    private var low: EarthPoint
    private var high: EarthPoint

    package init(_ point: EarthPoint) { (low, high) = (point, point) }

    package mutating func add(_ other: PointBox) {
        low = EarthPoint(x: min(low.x, other.low.x), y: min(low.y, other.low.y), z: min(low.z, other.low.z))
        high = EarthPoint(x: max(high.x, other.high.x), y: max(high.y, other.high.y), z: max(high.z, other.high.z))
    }

    /// Its longest side, in metres.
    package var width: Double {
        max(Double(high.x) - Double(low.x), Double(high.y) - Double(low.y), Double(high.z) - Double(low.z)) / 100
    }

    /// How far it reaches from a point along any one axis, in metres.
    package func reach(from point: EarthPoint) -> Double {
        func along(_ axis: (EarthPoint) -> Int32) -> Double {
            max(Double(axis(high)) - Double(axis(point)), Double(axis(point)) - Double(axis(low)))
        }
        return max(along { $0.x }, along { $0.y }, along { $0.z }) / 100
    }
}
