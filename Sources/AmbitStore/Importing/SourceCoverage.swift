/// What a source had for one layer when it was read again.
final class SourceCoverage {
    /// Whether any of its records was there already.
    var overlaps = false

    private let isTrack: Bool
    private let isNamed: Bool
    private var times: ClosedRange<Double>?
    /// Whether each time has been later than all before it, and whether each has been earlier.
    private var order = (rises: true, falls: true)

    init(isTrack: Bool, isNamed: Bool) { (self.isTrack, self.isNamed) = (isTrack, isNamed) }

    /// Whether its records are moments, so that an old one is history: fixes, or nameless rows in order of time.
    var isLog: Bool { times != nil && (isTrack || !isNamed && (order.rises || order.falls)) }

    func add(time value: FieldValue) {
        guard isTrack || !isNamed,
            let time = value.double ?? value.asStored.string.flatMap({ Timestamp(iso: $0)?.seconds })
        else { return }
        if let times { order = (order.rises && time > times.upperBound, order.falls && time < times.lowerBound) }
        times = min(time, times?.lowerBound ?? time)...max(time, times?.upperBound ?? time)
    }

    /// Whether a record that the source lacks has merely dropped out of it, as when a log is rotated or starts again.
    func hasMovedOn(from time: Double?) -> Bool {
        guard isLog, let time, let times else { return false }
        return overlaps ? isTrack && time < times.lowerBound : !times.contains(time)
    }
}
