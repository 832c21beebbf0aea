import AmbitStore

/// A year, or any period, of a location history in figures.
public struct HistoryReview: Hashable, Sendable {
    /// A month's travel.
    public struct Month: Hashable, Sendable, Identifiable {
        /// The month, as in 2024-03.
        public let id: String
        /// The metres by each mode that was used.
        public internal(set) var distances: [TravelMode: Double]
    }

    /// A day of the calendar.
    public struct Day: Hashable, Sendable, Identifiable {
        /// Its date.
        public let id: CalendarDay
        /// The metres by each mode that was used.
        public internal(set) var distances: [TravelMode: Double] = [:]
        /// The codes of the countries that it was spent in, in order.
        public internal(set) var countries: [String] = []
        /// Whether the night after it was spent away from home, or in the air.
        public internal(set) var endsAway = false
    }

    /// A country or a town, and the days that were spent in it.
    public struct Area: Hashable, Sendable {
        /// Its name. A country's is in English.
        public let name: String
        /// The two letters that ISO 3166 gives the country. Nil for a town whose country is not known.
        public let countryCode: String?
        /// Each day of which any part was spent there, in order.
        public let days: [CalendarDay]
        /// The first day there in the whole history.
        public let firstVisit: CalendarDay

        /// Whether the first visit was in the period.
        public var isNew: Bool { firstVisit == days.first }

        /// Its days as unbroken runs, which are the dates of entry and exit.
        public var periods: [ClosedRange<CalendarDay>] {
            days.reduce(into: []) { runs, day in
                guard let last = runs.last, last.upperBound.number + 1 == day.number else {
                    return runs.append(day...day)
                }
                runs[runs.count - 1] = last.lowerBound...day
            }
        }
    }

    /// Whose history it is, if the store has several people or vehicles.
    public let person: String?
    /// The days of which anything is known, in order.
    public let days: [Day]
    /// The months of those days, in order.
    public let months: [Month]
    /// The one with the most days first. Flying over one is no visit.
    public let countries: [Area]
    /// The towns that had a stay, the one with the most days first.
    public let towns: [Area]
    /// The places that had a stay, the one with the most time first.
    public let places: [VisitedPlace]

    /// The metres by each mode that was used.
    public var distances: [TravelMode: Double] {
        months.reduce(into: [:]) { $0.merge($1.distances, uniquingKeysWith: +) }
    }
    /// The places that had never been visited before, the one with the most time first.
    public var newPlaces: [VisitedPlace] { places.filter(\.isNew) }
    /// How many nights were spent away from home. It is 0 if the history shows no home.
    public var nightsAway: Int { days.count(where: \.endsAway) }

    /// How many days between the first and the last count for no country, as they were not recorded or spent at sea.
    public var daysWithoutCountry: Int {
        guard let first = days.first, let last = days.last else { return 0 }
        return last.id.number - first.id.number + 1 - days.count { !$0.countries.isEmpty }
    }

    /// The days per country as a CSV table, with a row for each country. A day of travel counts for both ends.
    public var countriesCSV: String {
        let rows = countries.map { country in
            let periods = country.periods.map { "\($0.lowerBound)/\($0.upperBound)" }.joined(separator: " ")
            let name = country.name.contains(",") ? "\"\(country.name)\"" : country.name
            let ends = [country.days.first, country.days.last].map { $0?.description ?? "" }
            return ([name, country.countryCode ?? "", String(country.days.count)] + ends + [periods]).joined(
                separator: ",")
        }
        return (["country,code,days,first_day,last_day,periods"] + rows).map { $0 + "\r\n" }.joined()
    }
}

extension [TravelMode: Double] {
    /// The sum, which is added up in the same order each time.
    package var total: Double { TravelMode.allCases.reduce(0) { $0 + (self[$1] ?? 0) } }
}
