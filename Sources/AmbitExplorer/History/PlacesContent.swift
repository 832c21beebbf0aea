import AmbitHistory
import AmbitStore

/// The places of the chosen days that are in view, and whose devices the store has.
package struct PlacesContent: Sendable, Encodable {
    package struct Device: Hashable, Sendable, Encodable {
        package let layer: String
        package let name: String?
        package let person: String
    }

    package let count: Int
    /// The one with the most time first.
    package let rows: [PlaceRow]
    package let devices: [Device]

    init(of resolved: ResolvedState) throws {
        var query = try resolved.chosenHistory()
        query.modes = nil
        let inView = try resolved.places(query).filter {
            resolved.state.camera?.bounds.contains($0.coordinate) != false
        }
        (count, rows) = (inView.count, inView.prefix(resolved.state.history.listed).map(PlaceRow.init))
        devices = try resolved.people().flatMap { person in
            person.devices.map { Device(layer: $0.layer, name: $0.name, person: person.name) }
        }
    }
}

/// Each time at a place or a spot, from any day, the latest first.
package struct VisitsContent: Sendable, Encodable {
    package struct Visit: Hashable, Sendable, Encodable {
        package let day: String
        /// Seconds since 1970, and the local clock's seconds east of UTC at each.
        package let (start, end): (Double, Double)
        package let (startOffset, endOffset): (Int, Int)
        package let name: String?
        /// Set for passing through.
        package let mode: TravelMode?
    }

    package let count: Int
    package let visits: [Visit]
    package private(set) var place: PlaceRow?
    /// For a place, the ones that it can be merged into. For a spot, the ones in it.
    package private(set) var others: [PlaceRow] = []
    /// The private zone that the place is in.
    package private(set) var zone: String?

    /// Nil for a place that no longer exists.
    init?(of focus: HistoryState.Focus, in resolved: ResolvedState) throws {
        var query = try resolved.wholeHistory()
        let all: [HistoryVisit]
        switch focus {
        case .spot(let center, let metres):
            query.region = .circle(center: center, radius: metres)
            all = try resolved.cache.value(for: ["visits", query] as [AnyHashable], in: resolved.snapshot) {
                try resolved.history(query).visits()
            }
            others = try resolved.places(query).prefix(3).map(PlaceRow.init)
        case .place(let id):
            let found: (place: VisitedPlace?, visits: [HistoryVisit])
            do { found = try resolved.history(query).visits(toPlace: id) } catch let error as AmbitError
                where error.kind == .notFound
            { return nil }
            guard let own = found.place else { return nil }
            (all, place) = (found.visits, PlaceRow(own))
            others = try PlaceRow.choices(near: own.coordinate, in: resolved).filter { $0.id != own.id }
            zone = try resolved.snapshot.privateZones().first { $0.center.isWithin($0.radius, of: own.coordinate) }?
                .name
        }
        count = all.count
        visits = all.prefix(resolved.state.history.listed).map {
            Visit(
                day: $0.day.description, start: $0.start.date.timeIntervalSince1970,
                end: $0.end.date.timeIntervalSince1970,
                startOffset: $0.start.utcOffset, endOffset: $0.end.utcOffset, name: $0.name, mode: $0.mode)
        }
    }
}
