import AmbitHistory
import AmbitStore
import Foundation

/// Reads a query from named text values: the flags of `ambit view`, and the parameters of `GET /api/view`.
package struct ViewParameters {
    private static let names = [
        "bbox", "zoom", "layer", "where", "search", "category", "from", "to", "measure", "bins", "sort", "limit",
        "dots", "flagged",
    ]

    private let values: [(name: String, value: String)]
    /// What goes before a parameter's name in an error, such as "--" for a flag.
    private let prefix: String

    package init(_ values: [(name: String, value: String)], prefix: String = "", alsoTaking extras: [String] = [])
        throws
    {
        try self.init(values, prefix: prefix, taking: Self.names + extras)
    }

    init(_ values: [(name: String, value: String)], prefix: String, taking names: [String]) throws {
        self.values = values.filter { $0.name != "token" }
        self.prefix = prefix
        if let unknown = self.values.first(where: { !names.contains($0.name) })?.name {
            throw AmbitError(
                .invalidRequest, about: unknown,
                "There is no parameter \(unknown.quoted). \(suggestion(for: unknown, among: names))")
        }
    }

    /// The query, in which a bare date is a local day of the store's tracks.
    package func query(in store: Store) throws -> Query<Record> {
        let (query, start, end) = try (query(), limit("from"), limit("to"))
        guard start != nil || end != nil || query.filter?.midnights.isEmpty == false else { return query }
        return try store.read { try $0.limiting(query, from: start, to: end) }
    }

    /// The query, in which a bare date is a day of UTC.
    package func query() throws -> Query<Record> {
        var query = Query(viewport: try viewport())
        let layers = values.filter { $0.name == "layer" }.map(\.value)
        query.layers = layers.isEmpty ? nil : layers
        query.filter = try text("where").flatMap { $0.allSatisfy(\.isWhitespace) ? nil : try Filter(parsing: $0) }
        (query.from, query.to) = try (time("from"), time("to"))
        query.search = text("search") ?? ""
        query.category = text("category").map { FieldName($0) }
        query.measure = text("measure").map { FieldName($0) }
        query.fitsBinsToView =
            try read("bins", expecting: "layer or view") { ["layer": false, "view": true][$0] } ?? false
        query.sort = text("sort").map { text in
            let suffix = [":desc", ":asc"].first(where: text.lowercased().hasSuffix) ?? ""
            return Sort(FieldName(String(text.dropLast(suffix.count))), descending: suffix == ":desc")
        }
        query.limit = try count("limit") ?? query.limit
        query.dotLimit = try count("dots") ?? query.dotLimit
        query.flaggedLimit = try count("flagged") ?? query.flaggedLimit
        return query
    }

    func cursor() throws -> PageCursor? {
        try read("after", expecting: "the \"next\" of the page before", parse: PageCursor.init)
    }

    func point() throws -> Coordinate {
        let numbers = try ["lat", "lon"].map { try read($0, expecting: "degrees") { Double($0) } ?? .nan }
        let given = Coordinate(latitude: numbers[0], longitude: numbers[1])
        return given.wrapped ?? given
    }

    private func viewport() throws -> Viewport? {
        let zoom = try read("zoom", expecting: "a number from 0 to 30") {
            Double($0).flatMap { (0...30).contains($0) ? $0 : nil }
        }
        let bounds = try read(
            "bbox",
            expecting: "west,south,east,north in degrees, with latitudes in -90...90 and south no greater than north"
        ) { text -> Bounds? in
            let parts = text.split(separator: ",", omittingEmptySubsequences: false)
            let edges = parts.compactMap { Double($0.trimmingCharacters(in: .whitespaces)) }.filter(\.isFinite)
            guard parts.count == 4, edges.count == 4, -90 <= edges[1], edges[1] <= edges[3], edges[3] <= 90 else {
                return nil
            }
            return Bounds(west: edges[0], south: edges[1], east: edges[2], north: edges[3])
        }
        guard let bounds else {
            if zoom != nil {
                throw AmbitError(
                    .invalidRequest, about: "zoom",
                    "\(prefix)zoom needs a box: add \(prefix)bbox, such as -180,-90,180,90.")
            }
            return nil
        }
        return zoom.map { Viewport(bounds: bounds, zoom: $0) } ?? Viewport(fitting: bounds)
    }

    func text(_ name: String) -> String? { values.last { $0.name == name }?.value }

    private func count(_ name: String) throws -> Int? {
        try read(name, expecting: "a whole number, 0 or more") { Int($0).flatMap { $0 >= 0 ? $0 : nil } }
    }

    /// Whether a switch is given. In an address it may have a value.
    func isOn(_ name: String) throws -> Bool {
        try read(name, expecting: "true or false") {
            ["": true, "true": true, "1": true, "false": false, "0": false][$0]
        }
            ?? false
    }

    func limit(_ name: String) throws -> TimelineLimit? {
        try text(name).flatMap(CalendarDay.init).map(TimelineLimit.day) ?? time(name).map(TimelineLimit.instant)
    }

    private func time(_ name: String) throws -> Date? {
        try read(name, expecting: "an ISO 8601 date or time, such as 2024-03-09 or 2024-03-09T14:05:00Z") {
            Timestamp(isoFromQuery: $0)?.date
        }
    }

    private func read<Value>(_ name: String, expecting expectation: String, parse: (String) -> Value?) throws -> Value?
    {
        guard let text = text(name) else { return nil }
        guard let value = parse(text) else {
            throw AmbitError(
                .invalidRequest, about: name, "\(prefix)\(name) is \(text.quoted); expected \(expectation).")
        }
        return value
    }
}
