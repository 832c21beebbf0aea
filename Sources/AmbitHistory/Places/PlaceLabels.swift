import AmbitStore
import AmbitSupport

/// What a source calls each place, and when each was home or work.
struct PlaceLabels: Sendable {
    /// A day that speaks for a place having a role.
    private typealias Vote = (day: Int, place: Int)

    /// Roles are decided for each 30 days, by the votes of two such months on either side too. So a holiday is no move.
    private static let (month, window) = (30, 2)
    private static let fewestDays = 5

    /// By place.
    private(set) var sourceNames: [Int: String] = [:]
    private(set) var tenures: [Int: [VisitedPlace.Tenure]] = [:]
    /// The last day on which any place had each role.
    private(set) var lastDays: [VisitedPlace.Role: CalendarDay] = [:]

    init(of index: PlaceIndex, in episodes: [Episode], visits: some Sequence<StoreSnapshot.TimedRecord>) {
        let stated = read(visits, at: index)
        let stays = index.stays.map { (stay: episodes[$0], place: index.place(ofStay: $0)) }
        var (nights, workdays) = ([Vote](), [Vote]())
        for (stay, place) in stays { for night in stay.nights { nights.append((night, place)) } }
        let known = Self.counts(of: nights).mapValues { $0.values.reduce(0, +) }
        // A stay's last night is followed by a morning at home.
        decide(.home, stated: stated[.home] ?? [], inferred: nights, known: known, share: 3, daysAfter: 1)
        for (stay, place) in stays where stay.seconds < 16 * 3600 && !has(.home, place, on: stay.startDay) {
            // 1 January 1970 was a Thursday.
            let (day, morning) = (stay.startDay, Double(stay.startDay) * 86_400 - Double(stay.startClock) + 9 * 3600)
            let isWeekday = ((day + 3) % 7 + 7) % 7 < 5
            guard isWeekday, stay.overlap(with: morning...morning + 8 * 3600) >= 2.5 * 3600 else { continue }
            if workdays.last.map({ $0 == (day, place) }) != true { workdays.append((day, place)) }
        }
        decide(.work, stated: stated[.work] ?? [], inferred: workdays, known: known, share: 5, daysAfter: 0)
    }

    func has(_ role: VisitedPlace.Role, _ place: Int, on day: Int) -> Bool {
        tenures[place]?.contains { $0.role == role && $0.days.contains(CalendarDay(number: day)) } == true
    }

    /// Takes each place's name from the visits that were longest there, and returns the votes of those with a role.
    private mutating func read(_ visits: some Sequence<StoreSnapshot.TimedRecord>, at index: PlaceIndex)
        -> [VisitedPlace.Role: [Vote]]
    {
        let parts = index.places.enumerated().flatMap { place, found in
            found.parts.map { (place: place, point: $0.point) }
        }
        var grid: PointGrid?
        var (names, votes) = ([Int: [String: Double]](), [VisitedPlace.Role: [Vote]]())
        var roles: [String?: VisitedPlace.Role?] = [:]
        for visit in visits {
            // Google writes "Home", or "Inferred home" where it has guessed.
            let role =
                roles[visit.type]
                ?? visit.type?.lowercased().split(separator: " ").last.flatMap {
                    VisitedPlace.Role(rawValue: String($0))
                }
            roles[visit.type] = .some(role)
            guard role != nil || visit.name != nil, let coordinate = visit.coordinate else { continue }
            grid = grid ?? PointGrid(parts.map(\.point))
            guard let part = grid?.nearest(to: EarthPoint(coordinate), within: 150), case let place = parts[part].place
            else { continue }
            if let name = visit.name, !name.allSatisfy(\.isWhitespace) {
                names[place, default: [:]][name, default: 0] += visit.period.upperBound - visit.period.lowerBound
            }
            guard let role else { continue }
            for time in [visit.period.lowerBound, visit.period.upperBound] {
                votes[role, default: []].append(
                    (CalendarDay(atClock: time + Double(visit.utcOffset ?? 0)).number, place))
            }
        }
        sourceNames = names.compactMapValues { $0.max { ($0.value, $1.key) < ($1.value, $0.key) }?.key }
        return votes
    }

    /// The source decides where it says anything. Elsewhere a place needs a vote for one in `share` of the known nights.
    private mutating func decide(
        _ role: VisitedPlace.Role, stated: [Vote], inferred: [Vote], known: [Int: Int], share: Int, daysAfter: Int
    ) {
        let (statedCounts, inferredCounts) = (Self.counts(of: stated), Self.counts(of: inferred))
        var runs: [(place: Int, months: ClosedRange<Int>, isStated: Bool)] = []
        for month in Set(statedCounts.keys).union(inferredCounts.keys).sorted() {
            let around = month - Self.window...month + Self.window
            func leader(_ counts: [Int: [Int: Int]]) -> (key: Int, value: Int)? {
                around.reduce(into: [:]) { $0.merge(counts[$1] ?? [:], uniquingKeysWith: +) }.max {
                    ($0.value, $1.key) < ($1.value, $0.key)
                }
            }
            let (said, needed) = (
                leader(statedCounts), max(Self.fewestDays, around.reduce(0) { $0 + (known[$1] ?? 0) } / share)
            )
            guard let place = said?.key ?? leader(inferredCounts).flatMap({ $0.value >= needed ? $0.key : nil }) else {
                continue
            }
            if let last = runs.last, last.place == place {
                runs[runs.count - 1] = (place, last.months.lowerBound...month, last.isStated || said != nil)
            } else {
                runs.append((place, month...month, said != nil))
            }
        }
        let votes = Dictionary(grouping: stated + inferred, by: \.place)
        for run in runs {
            let months = run.months.lowerBound - Self.window...run.months.upperBound + Self.window
            let days = (votes[run.place] ?? []).lazy.map(\.day).filter { months.contains(Self.month(of: $0)) }
            guard let first = days.min().map(CalendarDay.init(number:)),
                let last = days.max().map({ CalendarDay(number: $0 + daysAfter) })
            else { continue }
            tenures[run.place, default: []].append(.init(role: role, days: first...last, isStated: run.isStated))
            lastDays[role] = max(lastDays[role] ?? last, last)
        }
    }

    private static func month(of day: Int) -> Int { Int((Double(day) / Double(month)).rounded(.down)) }

    /// By month, and then by place.
    private static func counts(of votes: [Vote]) -> [Int: [Int: Int]] {
        votes.reduce(into: [:]) { $0[month(of: $1.day), default: [:]][$1.place, default: 0] += 1 }
    }
}
