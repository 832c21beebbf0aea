import AmbitHistory
import AmbitStore
import AmbitSupport

/// The chosen days in figures, wherever the map is.
package struct ReviewContent: Sendable, Encodable {
    /// A month or, of more than two years, a year.
    package struct Bar: Hashable, Sendable, Encodable {
        package let (first, last): (String, String)
        /// For each mode, in the order of ``HistoryContent/modes``.
        package let metres: [Double]
    }

    /// A country or a town.
    package struct Area: Hashable, Sendable, Encodable {
        package let name: String
        package let days: Int
        package let firstVisit: String
        package let isNew: Bool
    }

    /// A year of the calendar, from its first known day to its last.
    package struct Year: Hashable, Sendable, Encodable {
        package let first: String
        /// For each day, from 1 to 4 by its distance, or 0 if nothing is known of it. A night away adds 8.
        package let levels: [Int]
    }

    private static let (mostYears, mostTowns, mostPlaces) = (3, 10, 5)

    /// The years of the whole history, the latest first.
    package let years: [String]
    package let bars: [Bar]
    package let (countries, towns): ([Area], [Area])
    package let (topPlaces, newPlaces): ([PlaceRow], [PlaceRow])
    package let (townCount, placeCount, newPlaceCount): (Int, Int, Int)
    package let (nightsAway, daysWithoutCountry): (Int, Int)
    /// The latest years of the chosen days, the latest first.
    package let calendar: [Year]
    /// The days per country, to save as a file.
    package let csv: String

    init(of resolved: ResolvedState, modes: [TravelMode], knownDays: [CalendarDay]) throws {
        let review = try resolved.history(resolved.chosenHistory()).review()
        func year(of day: CalendarDay) -> String { String(day.description.prefix(4)) }
        years = knownDays.map(year).uniqued().reversed()
        let isByYear = review.months.count > 24
        bars = Dictionary(grouping: review.months) { isByYear ? $0.id.prefix(4) + "-01-01" : $0.id + "-01" }
            .sorted { $0.key < $1.key }.compactMap { first, months in
                CalendarDay(first).map { day in
                    Bar(
                        first: first, last: (isByYear ? day.endOfYear : day.endOfMonth).description,
                        metres: modes.map { mode in months.reduce(0) { $0 + ($1.distances[mode] ?? 0) } })
                }
            }
        func area(_ area: HistoryReview.Area) -> Area {
            Area(name: area.name, days: area.days.count, firstVisit: area.firstVisit.description, isNew: area.isNew)
        }
        (countries, towns) = (review.countries.map(area), review.towns.prefix(Self.mostTowns).map(area))
        topPlaces = review.places.prefix(Self.mostPlaces).map(PlaceRow.init)
        newPlaces = review.newPlaces.prefix(Self.mostPlaces).map(PlaceRow.init)
        (townCount, placeCount, newPlaceCount) = (review.towns.count, review.places.count, review.newPlaces.count)
        (nightsAway, daysWithoutCountry, csv) = (review.nightsAway, review.daysWithoutCountry, review.countriesCSV)
        calendar = Dictionary(grouping: review.days) { year(of: $0.id) }.sorted { $0.key > $1.key }.prefix(
            Self.mostYears
        ).map { Self.calendar(of: $1) }
    }

    private static func calendar(of days: [HistoryReview.Day]) -> Year {
        var levels = [Int](repeating: 0, count: days[days.count - 1].id.number - days[0].id.number + 1)
        for day in days {
            let level = 1 + [5000.0, 25_000, 150_000].count { day.distances.total >= $0 }
            levels[day.id.number - days[0].id.number] = level + (day.endsAway ? 8 : 0)
        }
        return Year(first: days[0].id.description, levels: levels)
    }
}

extension CalendarDay {
    var startOfMonth: CalendarDay { CalendarDay(description.prefix(8) + "01") ?? self }
    var endOfMonth: CalendarDay { max(self, startOfMonth.advanced(by: 31).startOfMonth.advanced(by: -1)) }
    var endOfYear: CalendarDay { CalendarDay(description.prefix(5) + "12-31") ?? self }
}
