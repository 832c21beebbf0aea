import AmbitStore
import AmbitSupport

/// One subject's stays and legs in one state of a store, and what is worked out from them when it is first needed.
final class Itinerary: Sendable {
    let subject: Subject
    let records: HistoryRecords
    let episodes: [Episode]
    private let derived = Memo<ObjectIdentifier, any Sendable>()
    /// The paths of an earlier state, and for how many episodes they still hold.
    private let paths: Locked<(paths: TravelPaths, kept: Int)?>

    /// Only what has changed since `earlier` is worked out again, so a new fix costs weeks and not years.
    fileprivate init(
        of subject: Subject, from records: HistoryRecords, after earlier: Itinerary?, in snapshot: StoreSnapshot
    ) throws {
        (self.subject, self.records) = (subject, records)
        let changed = Set(subject.corrections).symmetricDifference(earlier?.subject.corrections ?? [])
        let change = min(
            earlier.map { records.firstChange(from: $0.records) } ?? -.infinity,
            changed.compactMap(\.period?.lowerBound).min() ?? .infinity)
        let (episodes, kept) = try subject.episodes(after: earlier?.episodes ?? [], change: change, in: snapshot)
        (self.episodes, paths) = (episodes, Locked(earlier?.paths.value.map { ($0.paths, min(kept, $0.kept)) }))
    }

    func derived<Value: Sendable>(in snapshot: StoreSnapshot, _ make: () throws -> Value) throws -> Value {
        try derived.value(for: ObjectIdentifier(Value.self), unless: snapshot.cancellation, make) as? Value ?? make()
    }

    func paths(in snapshot: StoreSnapshot) throws -> TravelPaths {
        try derived(in: snapshot) {
            let made = try TravelPaths(of: episodes, lines: subject.lines, after: paths.value, in: snapshot)
            paths.withLock { $0 = (made, episodes.count) }
            return made
        }
    }
}

/// Keeps the latest itineraries of a store from one state to the next. No query waits for another's work on it.
final class HistoryCache: Sendable {
    /// What all the histories of one state share.
    struct State: Sendable {
        let records: HistoryRecords
        let people: People
        let names: StoreNames
        /// It goes up whenever anything that a history depends on has changed.
        fileprivate let generation: Int
    }

    private static let capacity = 4

    private let latest = Locked<(state: State?, generation: Int)>((nil, 0))
    /// The most recently used last.
    private let itineraries = Locked<[(itinerary: Itinerary, generation: Int)]>([])

    static func of(_ snapshot: StoreSnapshot) throws -> HistoryCache { try snapshot.lasting(HistoryCache.init) }

    func state(in snapshot: StoreSnapshot) throws -> State {
        try snapshot.derived {
            let earlier = latest.value.state
            let records = try HistoryRecords(in: snapshot, after: earlier?.records)
            let change = earlier.map { records.firstChange(from: $0.records) } ?? -.infinity
            let hasSamePlaces = earlier.map { records.hasSamePlaces(as: $0.records) } == true
            if let earlier, change == .infinity, hasSamePlaces, records.corrections == earlier.records.corrections,
                records.layers == earlier.records.layers
            {
                return earlier
            }
            let people = try People(of: records, in: snapshot, after: earlier?.people, change: change)
            let names = (hasSamePlaces ? earlier?.names : nil) ?? StoreNames(among: records.layers)
            return latest.withLock { latest in
                let state = State(records: records, people: people, names: names, generation: latest.generation + 1)
                latest = (state, state.generation)
                return state
            }
        }
    }

    func itinerary(of subject: Subject, in state: State, _ snapshot: StoreSnapshot) throws -> Itinerary {
        let earlier = itineraries.value.last { $0.itinerary.subject.key == subject.key }
        if let earlier, earlier.generation == state.generation,
            earlier.itinerary.subject.corrections == subject.corrections
        {
            return earlier.itinerary
        }
        let itinerary = try Itinerary(of: subject, from: state.records, after: earlier?.itinerary, in: snapshot)
        itineraries.withLock { all in
            all =
                all.filter { $0.itinerary.subject.key != subject.key }.suffix(Self.capacity - 1) + [
                    (itinerary, state.generation)
                ]
        }
        return itinerary
    }
}
