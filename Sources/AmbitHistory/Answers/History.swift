import AmbitStore
import AmbitSupport

/// Answers a query about one person's location history. It is valid only as long as its snapshot.
package struct History {
    let snapshot: StoreSnapshot
    let query: HistoryQuery
    let subject: Subject
    let itinerary: Itinerary
    let period: Period
    let storeNames: StoreNames

    package init(_ query: HistoryQuery, in snapshot: StoreSnapshot) throws {
        // This throws for a layer that does not exist.
        if query.layers != nil { _ = try Plan(in: snapshot).select(Query(layers: query.layers)) }
        let cache = try HistoryCache.of(snapshot)
        let state = try cache.state(in: snapshot)
        subject = try Subject(named: query.person, layers: query.layers, among: state.people, in: state.records)
        itinerary = try cache.itinerary(of: subject, in: state, snapshot)
        (self.snapshot, self.query, period, storeNames) = (snapshot, query, Period(of: query), state.names)
    }

    /// Whose it is, if the store has several people or vehicles.
    package var person: String? { subject.name }

    var episodes: [Episode] { itinerary.episodes }

    /// Whether an episode is a stay, or travel by one of the query's modes.
    func hasChosenMode(_ episode: Episode) -> Bool {
        episode.kind == .stay || query.modes?.contains(episode.mode) != false
    }

    /// Returns a function that gives the time at which an episode is first in the query's area, or nil if it never is.
    /// There is none if the query has no area.
    func areaEntries() throws -> ((_ episode: Int) -> Double?)? {
        let tests = try [query.region.map(AreaTest.init), query.bounds.map(AreaTest.init)].compactMap { $0 }
        guard !tests.isEmpty else { return nil }
        let (paths, episodes) = (try itinerary.paths(in: snapshot), episodes)
        return { index in
            guard !episodes[index].isFlight else { return nil }
            var share = 0.0
            for test in tests {
                guard let entry = test.entry(of: paths.paths[index], isGap: episodes[index].kind == .gap, in: paths)
                else { return nil }
                share = max(share, entry)
            }
            return episodes[index].start.time + share * episodes[index].seconds
        }
    }

    /// The days of the period that came into the query's area, and had travel by its modes. Nil if it has neither.
    func chosenDays() throws -> Set<Int>? {
        let (episodes, range) = (episodes, period.indices(in: episodes))
        let travelled = query.modes.map { modes in
            Set(
                range.lazy.filter { episodes[$0].kind != .stay && modes.contains(episodes[$0].mode) }.map {
                    episodes[$0].days.lowerBound
                })
        }
        guard let entry = try areaEntries() else { return travelled }
        var (found, latest) = (Set<Int>(), Int.min)
        for index in range where hasChosenMode(episodes[index]) {
            let episode = episodes[index]
            // Once a day is found, its other legs need no test.
            guard episode.kind != .leg || episode.startDay != latest, let time = entry(index) else { continue }
            // A gap has its start on the day that it started.
            let isAtStart = episode.kind == .gap && time == episode.start.time
            let days = isAtStart ? episode.startDay..<episode.startDay + 1 : period.days(of: episode)
            found.formUnion(days)
            latest = days.last ?? latest
        }
        return travelled.map(found.intersection) ?? found
    }
}

extension StoreSnapshot {
    package func people() throws -> [HistoryPerson] {
        let state = try HistoryCache.of(self).state(in: self)
        let names = Dictionary(uniqueKeysWithValues: state.records.layers.map { ($0.number, $0.name) })
        return state.people.all.map { person in
            HistoryPerson(
                name: person.name,
                devices: person.devices.map {
                    .init(layer: names[$0.layer] ?? "", name: $0.name, fixes: state.people.fixCounts[$0] ?? 0)
                })
        }
    }
}
