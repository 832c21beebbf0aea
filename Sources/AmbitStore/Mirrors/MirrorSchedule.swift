/// When a mirror updates although its source has not changed: to try again, or for a comparison that it has put off.
struct MirrorSchedule {
    typealias Instant = ContinuousClock.Instant

    private(set) var nextUpdate: Instant?
    /// When a comparison was first put off, and when it is due. At the start nothing is known, so one is due at once.
    private var comparison: (since: Instant, due: Instant)?
    private var retryDelay = Duration.zero

    init(at now: Instant = .now) { comparison = (now, now) }

    func isComparisonDue(at now: Instant) -> Bool { comparison.map { $0.due <= now } ?? false }

    /// A comparison waits for a pause of 2 seconds, so that it does not hold up a run of changes, but not beyond 20.
    mutating func succeeded(owingComparison: Bool, at now: Instant) {
        let since = comparison?.since ?? now
        comparison = owingComparison ? (since, min(now + .seconds(2), since + .seconds(20))) : nil
        (nextUpdate, retryDelay) = (comparison?.due, .zero)
    }

    mutating func failed(at now: Instant) {
        retryDelay = min(max(retryDelay * 2, .seconds(1)), .seconds(60))
        nextUpdate = now + retryDelay
    }
}
