import AmbitStore

extension History {
    /// The first day in each country and town, in the whole history.
    private struct FirstVisits: Sendable {
        var countries: [String: Int] = [:]
        var towns: [Int: Int] = [:]
    }

    /// A stay that is further than this from every town's centre is in none, in metres.
    private static let townReach = 25_000.0

    package func review() throws -> HistoryReview {
        var describer = try placeDescriber()
        let chosen = try chosenDays()
        var days = Dictionary(
            uniqueKeysWithValues: try distances().map {
                ($0.day.number, HistoryReview.Day(id: $0.day, distances: $0.metres))
            })
        let first = try itinerary.derived(in: snapshot) { try firstVisits(by: &describer) }
        let range = period.indices(in: episodes)

        var countries: [Atlas.Country: Set<Int>] = [:]
        forEachCountry(in: range, within: period) { country, day in
            guard chosen?.contains(day) != false, countries[country, default: []].insert(day).inserted else { return }
            days[day, default: HistoryReview.Day(id: CalendarDay(number: day))].countries.append(country.code)
        }
        var towns: [Int: (name: String, code: String?, days: Set<Int>)] = [:]
        let hasHome = describer.labels.lastDays[.home] != nil
        for index in range {
            let episode = episodes[index]
            let place = episode.kind == .stay ? describer.index.place(ofStay: index) : nil
            for night in episode.nights where hasHome {
                let isAway =
                    place.map { !describer.labels.has(.home, $0, on: night) }
                    ?? (episode.isFlight && episode.seconds < 86_400)
                if isAway { days[night]?.endsAway = true }
            }
            guard let place, let town = try describer.town(of: place), town.metres <= Self.townReach else { continue }
            for day in period.days(of: episode) where chosen?.contains(day) != false {
                towns[town.id, default: (town.name, Atlas.country(at: episode.start.point.coordinate)?.code, [])].days
                    .insert(day)
            }
        }
        let calendar = days.values.sorted { $0.id < $1.id }
        return HistoryReview(
            person: person, days: calendar, months: Self.months(of: calendar),
            countries: Self.ranked(countries.map { ($0.name, $0.code, $1, first.countries[$0.code]) }),
            towns: Self.ranked(towns.map { ($1.name, $1.code, $1.days, first.towns[$0]) }),
            places: try places(matching: "", by: &describer))
    }

    /// Calls `body` with each day of the period and a country that a part of it was spent in, perhaps many times.
    private func forEachCountry(
        in range: Range<Int>, within period: Period, _ body: (Atlas.Country, _ day: Int) -> Void
    ) {
        let episodes = episodes
        // A fix between two flights is on the ground only if both had time to spare, as with one fix a day.
        func isAirborne(_ index: Int) -> Bool {
            episodes.indices.contains(index) && episodes[index].isFlight
                && (episodes[index].kind == .leg || episodes[index].metres > 45 * episodes[index].seconds)
        }
        var (known, latest) = ((point: EarthPoint?.none, country: Atlas.Country?.none), (code: "", day: 0))
        func country(at point: EarthPoint) -> Atlas.Country? {
            if point != known.point { known = (point, Atlas.country(at: point.coordinate)) }
            return known.country
        }
        func note(_ country: Atlas.Country?, at time: Double, on day: Int) {
            guard let country, day != latest.day || country.code != latest.code, period.contains(time, on: day) else {
                return
            }
            latest = (country.code, day)
            body(country, day)
        }
        for index in range {
            let episode = episodes[index]
            guard episode.kind != .stay else {
                if let country = country(at: episode.start.point) {
                    for day in period.days(of: episode) { body(country, day) }
                }
                continue
            }
            guard !isAirborne(index) else { continue }
            let origin = country(at: episode.start.point)
            if !episode.isFlight || !isAirborne(index - 1) {
                note(origin, at: episode.start.time, on: episode.startDay)
            }
            let destination = country(at: episode.end.point)
            // Someone who falls silent for some days, and is next heard of nearby, has not left the country.
            if episode.kind == .gap, !episode.isFlight, origin == destination, episode.seconds <= 7 * 86_400 {
                for day in stride(from: episode.startDay + 1, to: episode.endDay, by: 1) {
                    note(origin, at: Double(day) * 86_400 - Double(episode.startClock), on: day)
                }
            }
            if !episode.isFlight || !isAirborne(index + 1) {
                note(destination, at: episode.end.time, on: episode.endDay)
            }
        }
    }

    private func firstVisits(by describer: inout PlaceDescriber) throws -> FirstVisits {
        var first = FirstVisits()
        forEachCountry(in: episodes.indices, within: Period(from: nil, to: nil)) { country, day in
            first.countries[country.code] = min(day, first.countries[country.code] ?? day)
        }
        for (number, place) in describer.index.places.enumerated() {
            guard let town = try describer.town(of: number), town.metres <= Self.townReach else { continue }
            first.towns[town.id] = min(episodes[place.stays[0]].startDay, first.towns[town.id] ?? .max)
        }
        return first
    }

    private static func ranked(_ areas: [(name: String, code: String?, days: Set<Int>, first: Int?)]) -> [HistoryReview
        .Area]
    {
        areas.map { name, code, days, first in
            let days = days.sorted().map(CalendarDay.init(number:))
            return HistoryReview.Area(
                name: name, countryCode: code, days: days, firstVisit: first.map(CalendarDay.init(number:)) ?? days[0])
        }.sorted { ($1.days.count, $0.days[0], $0.name) < ($0.days.count, $1.days[0], $1.name) }
    }

    private static func months(of days: [HistoryReview.Day]) -> [HistoryReview.Month] {
        days.reduce(into: []) { months, day in
            let month = String(day.id.description.prefix(7))
            if months.last?.id != month { months.append(HistoryReview.Month(id: month, distances: [:])) }
            months[months.count - 1].distances.merge(day.distances, uniquingKeysWith: +)
        }
    }
}
