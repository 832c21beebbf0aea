import AmbitFormats
import AmbitHistory
import AmbitStore
import Foundation

/// The flags of the commands that ask about a location history, and the parameters of the same routes.
package struct HistoryRequest {
    private static let names = ["from", "to", "year", "layer", "person", "near", "radius", "area", "bbox", "mode"]
    /// In metres.
    private static let standardRadius = 100.0

    private var query = HistoryQuery()
    private let parameters: ViewParameters
    /// What the parameters that a view has too say.
    private let view: Query<Record>

    package init(_ values: [(name: String, value: String)], prefix: String = "", alsoTaking extras: [String] = [])
        throws
    {
        parameters = try ViewParameters(values, prefix: prefix, taking: Self.names + extras)
        view = try parameters.query()
        (query.layers, query.bounds, query.person) = (view.layers, view.viewport?.bounds, parameters.text("person"))
        try readPeriod()
        try readArea()
        let words = parameters.texts("mode").flatMap { $0.split(separator: ",") }
        query.modes = try words.isEmpty ? nil : Set(words.map { try parameters.choice(String($0), of: "mode") })
    }

    /// The most places or visits to list, if it is given.
    package var limit: Int? { parameters.text("limit") == nil ? nil : view.limit }

    package func timeline(in store: Store) throws -> LocationTimeline {
        try answer(query, in: store) { try $0.timeline() }
    }

    package func review(in store: Store) throws -> HistoryReview { try answer(query, in: store) { try $0.review() } }

    package func places(in store: Store) throws -> PlaceList {
        try answer(query, in: store) {
            PlaceList(person: $0.person, all: try $0.places(matching: view.search), limit: limit)
        }
    }

    /// The stays at a place, or without one each time in the area.
    package func visits(to place: String?, in store: Store) throws -> VisitList {
        try answer(query, in: store) { history in
            let (place, visits) = try place.map(history.visits(toPlace:)) ?? (nil, history.visits())
            return VisitList(person: history.person, place: place, all: visits, limit: limit)
        }
    }

    package func heatMap(in store: Store) throws -> HeatMap {
        let weight: HeatMap.Weight = try parameters.choice(parameters.text("weight") ?? "time", of: "weight")
        let size = try parameters.read("cell", expecting: "a cell's width in points, from 1 to 256") { Double($0) }
        return try drawing(in: store) { try $0.heatMap(of: weight, in: $1, cellSize: size ?? 4) }
    }

    func routes(in store: Store) throws -> [RouteLine] { try drawing(in: store) { try $0.routes(in: $1) } }

    func wantsCSV() throws -> Bool {
        try parameters.read("format", expecting: "json or csv") { ["json": false, "csv": true][$0] } ?? false
    }

    /// For a map, the box is what it shows, and chooses no days.
    private func drawing<Answer>(in store: Store, _ body: (History, Viewport) throws -> Answer) throws -> Answer {
        var query = query
        query.bounds = nil
        return try answer(query, in: store) { try body($0, view.viewport ?? Viewport(fitting: .world)) }
    }

    private func answer<Answer>(_ query: HistoryQuery, in store: Store, _ body: (History) throws -> Answer) throws
        -> Answer
    {
        try store.read { try body(History(query, in: $0)) }
    }

    private mutating func readPeriod() throws {
        (query.start, query.end) = try (parameters.limit("from"), parameters.limit("to"))
        let year = try parameters.read("year", expecting: "a year, such as 2024") {
            Int($0).flatMap { (1..<9999).contains($0) ? $0 : nil }
        }
        guard let year else { return }
        guard query.start == nil, query.end == nil else {
            throw parameters.conflict("year", with: query.start == nil ? "to" : "from")
        }
        (query.from, query.to) = (
            CalendarDay(year: year, month: 1, day: 1), CalendarDay(year: year + 1, month: 1, day: 1)
        )
    }

    private mutating func readArea() throws {
        let outline = try parameters.read("area", expecting: "three or more corners, as lon,lat,lon,lat,… in degrees") {
            Coordinate.list($0).flatMap { $0.count >= 3 ? $0 : nil }
        }
        let radius = try parameters.metres("radius")
        guard outline == nil || view.near == nil else { throw parameters.conflict("area", with: "near") }
        guard radius == nil || view.near != nil else { throw parameters.missing("near", for: "a radius") }
        query.region =
            view.near.map { .circle(center: $0, radius: radius ?? Self.standardRadius) } ?? outline.map { .polygon($0) }
    }
}

extension Coordinate {
    /// Reads longitudes and latitudes in turn, with commas between them.
    static func list(_ text: String) -> [Coordinate]? {
        let numbers = text.split(separator: ",", omittingEmptySubsequences: false).map {
            Double($0.trimmingCharacters(in: .whitespaces)) ?? .nan
        }
        let positions = stride(from: 1, to: numbers.count, by: 2).compactMap {
            Coordinate(latitude: numbers[$0], longitude: numbers[$0 - 1]).wrapped
        }
        return 2 * positions.count == numbers.count ? positions : nil
    }
}

extension ViewParameters {
    func position(_ name: String) throws -> Coordinate? {
        try read(name, expecting: "longitude,latitude in degrees, with the latitude in -90...90") {
            Coordinate.list($0).flatMap { $0.count == 1 ? $0[0] : nil }
        }
    }

    func metres(_ name: String) throws -> Double? {
        try read(name, expecting: "metres, more than 0") { Double($0).flatMap { $0 > 0 && $0.isFinite ? $0 : nil } }
    }

    func choice<Choice: RawRepresentable<String> & CaseIterable>(_ text: String, of name: String) throws -> Choice {
        if let choice = Choice(rawValue: text) { return choice }
        throw AmbitError(
            .invalidRequest, about: name,
            "\(prefix)\(name) cannot be \(text.quoted). \(suggestion(for: text, among: Choice.allCases.map(\.rawValue)))"
        )
    }

    func missing(_ name: String, for purpose: String) -> AmbitError {
        AmbitError(.invalidRequest, about: name, "\(prefix)\(name) is missing, and \(purpose) needs it.")
    }

    func conflict(_ name: String, with other: String) -> AmbitError {
        AmbitError(.invalidRequest, about: name, "\(prefix)\(name) and \(prefix)\(other) are both given; expected one.")
    }
}
