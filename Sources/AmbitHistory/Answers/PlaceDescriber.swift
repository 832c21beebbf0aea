import AmbitStore

/// Names the places of a history, and remembers what it has looked up.
struct PlaceDescriber {
    typealias Town = (name: String, metres: Double, id: Int)

    let index: PlaceIndex
    let labels: PlaceLabels
    private let history: History
    private var known: [Int: (match: StoreNames.Match?, town: Town?)] = [:]

    fileprivate init(of history: History) throws {
        let (snapshot, episodes, subject) = (history.snapshot, history.episodes, history.subject)
        let index = try history.itinerary.derived(in: snapshot) {
            PlaceIndex(of: episodes, corrections: subject.corrections)
        }
        labels = try history.itinerary.derived(in: snapshot) {
            PlaceLabels(of: index, in: episodes, visits: subject.visits.joined())
        }
        (self.index, self.history) = (index, history)
    }

    /// What a place was called on a day, or without one what it is called in a list of all places.
    mutating func name(of place: Int, on day: Int? = nil) throws -> String? {
        if let name = index.places[place].userName { return name }
        let (match, town) = try surroundings(of: place)
        let tenures = labels.tenures[place] ?? []
        let tenure =
            day.map { day in tenures.first { $0.days.contains(CalendarDay(number: day)) } }
            ?? tenures.max { $0.days.upperBound < $1.days.upperBound }
        let role = tenure.map { tenure in
            let isPast = day == nil && labels.lastDays[tenure.role] != tenure.days.upperBound
            return isPast ? "Former \(tenure.role.rawValue)" : tenure.role.rawValue.asLabel
        }
        let names = [
            match?.isPin == true ? match?.name : nil, tenure?.isStated == true ? role : nil, labels.sourceNames[place],
            match?.name, role, town?.name,
        ]
        return names.lazy.compactMap { $0 }.first
    }

    mutating func town(of place: Int) throws -> Town? { try surroundings(of: place).town }

    private mutating func surroundings(of place: Int) throws -> (match: StoreNames.Match?, town: Town?) {
        if let found = known[place] { return found }
        let point = index.places[place].point
        let found = (
            try history.storeNames.match(near: point, in: history.snapshot), Atlas.town(near: point.coordinate)
        )
        known[place] = found
        return found
    }
}

extension History {
    func placeDescriber() throws -> PlaceDescriber { try PlaceDescriber(of: self) }
}
