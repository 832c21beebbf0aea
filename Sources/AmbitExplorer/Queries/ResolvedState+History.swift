import AmbitHistory
import AmbitStore
import AmbitSupport

extension ResolvedState {
    /// Those who have fixes or visits in a visible layer.
    func people() throws -> [HistoryPerson] {
        let names = historyLayers
        return try cache.value(for: ["people"] + names, in: snapshot) {
            try snapshot.people().filter { $0.devices.contains { names.contains($0.layer) } }
        }
    }

    /// Whose days are shown: the chosen person, or else the first with a part in the active layer.
    func person() throws -> HistoryPerson? {
        let people = try people()
        return people.first { $0.name == state.history.person }
            ?? people.first { $0.devices.contains { $0.layer == state.activeLayerName } } ?? people.first
    }

    /// All of that person's history in the visible layers.
    func wholeHistory() throws -> HistoryQuery {
        var query = HistoryQuery(person: try person()?.name)
        query.layers = historyLayers
        return query
    }

    /// The part of it in the chosen days and the drawn area, by the chosen modes. It is not limited to the view.
    func chosenHistory() throws -> HistoryQuery {
        var query = try wholeHistory()
        (query.from, query.to, query.region) = (chosenDays.first, chosenDays.last?.advanced(by: 1), try region())
        query.modes = state.history.modes.isEmpty ? nil : Set(state.history.modes)
        return query
    }

    func history(_ query: HistoryQuery) throws -> History { try History(query, in: snapshot) }

    func distances(_ query: HistoryQuery) throws -> [History.DayDistances] {
        // Each pan has another box, and would push all else out of the cache.
        guard query.bounds == nil else { return try history(query).distances() }
        return try cache.value(for: query, in: snapshot) { try history(query).distances() }
    }

    /// The one with the most time first.
    func places(_ query: HistoryQuery, matching search: String = "") throws -> [VisitedPlace] {
        try cache.value(for: [query, search] as [AnyHashable], in: snapshot) {
            try history(query).places(matching: search)
        }
    }

    /// The visited places that the search finds, from any time.
    func matchingPlaces() throws -> [VisitedPlace] {
        guard showsDays, state.search.contains(where: { $0.isLetter || $0.isNumber }) else { return [] }
        return try places(wholeHistory(), matching: state.search)
    }

    /// Whether the map draws the history itself, in place of the fixes' lines and the source's visits.
    var drawsHistory: Bool { showsDays && (state.history.drawing != .lines || !state.history.modes.isEmpty) }

    /// Takes other people's fixes out of a query, so that nothing draws, exports or deletes them with this person's.
    func limitedToPerson(_ query: Query<Record>) throws -> Query<Record> {
        guard showsDays, case let people = try people(), people.count > 1, let person = try person() else {
            return query
        }
        let tracks = Set(person.devices.map(\.layer))
        let others = people.filter { $0 != person }.flatMap(\.devices)
        let foreign = Set(others.map(\.layer)).subtracting(tracks).flatMap { [$0, $0 + "_visits"] }
        var query = query
        query.layers = query.layers?.filter { !foreign.contains($0) }
        let shared = others.filter { tracks.contains($0.layer) }.map(\.name)
        guard !shared.isEmpty, let field = layers.first(where: { tracks.contains($0.name) })?.field("device"),
            query.layers?.contains(where: tracks.contains) == true
        else { return query }
        let own = person.devices.map(\.name).uniqued().filter { !shared.contains($0) }
        query.filter = Filter(allOf: [query.filter, .facet(field, in: own.map { $0.map(FieldValue.text) ?? .null })])
        return query
    }
}
