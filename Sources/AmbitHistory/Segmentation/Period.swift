/// The limits of a query, each of which is a local day or an instant, as they apply to episodes.
struct Period {
    /// No clock is further from UTC.
    static let widestOffset = 86_400.0

    /// No episode that is in the period lies outside these times.
    private let (earliest, latest): (Double, Double)
    private let (firstDay, endDay): (Int, Int)

    init(from start: TimelineLimit?, to end: TimelineLimit?) {
        func time(of limit: TimelineLimit, margin: Double) -> Double {
            limit.dateInUTC.timeIntervalSince1970 + (limit.isDay ? margin : 0)
        }
        earliest = start.map { time(of: $0, margin: -Self.widestOffset) } ?? -.infinity
        latest = max(earliest, end.map { time(of: $0, margin: Self.widestOffset) } ?? .infinity)
        (firstDay, endDay) = (start?.day?.number ?? -1 << 30, end?.day?.number ?? 1 << 30)
    }

    init(of query: HistoryQuery) { self.init(from: query.start, to: query.end) }

    /// The episodes that may be in it.
    func indices(in episodes: [Episode]) -> Range<Int> { episodes.indices(around: earliest...latest) }

    /// The days of an episode that are in it, which may be none.
    func days(of episode: Episode) -> Range<Int> {
        guard episode.kind == .stay else {
            let (time, day) = (episode.countedTime, episode.days.lowerBound)
            return day..<day + (contains(time, on: day) ? 1 : 0)
        }
        var within = episode
        (within.start.time, within.end.time) = (max(earliest, episode.start.time), min(latest, episode.end.time))
        guard within.seconds > 0 else { return 0..<0 }
        let first = max(firstDay, within.days.lowerBound)
        return first..<max(first, min(endDay, within.days.upperBound + 1))
    }

    func contains(_ time: Double, on day: Int) -> Bool {
        time >= earliest && time < latest && day >= firstDay && day < endDay
    }

    /// How much of a stay is in it.
    func seconds(of stay: Episode) -> Double {
        let start = max(earliest, stay.start.time, Double(firstDay) * 86_400 - Double(stay.startClock))
        return max(0, min(latest, stay.end.time, Double(endDay) * 86_400 - Double(stay.endClock)) - start)
    }
}
