import AmbitHistory
import AmbitStore
import AmbitSupport
import Foundation

/// Reads a query from named text values: the flags of `ambit view`, and the parameters of `GET /api/view`.
package struct ViewParameters {
    private static let names = [
        "bbox", "zoom", "layer", "where", "search", "category", "from", "to", "measure", "bins", "sort", "limit",
        "dots", "flagged", "facet", "zone", "quantile", "density", "density-field", "near", "relevance", "search-field",
        "markers", "marker-field", "cluster-field",
    ]

    private let values: [(name: String, value: String)]
    /// What goes before a parameter's name in an error, such as "--" for a flag.
    let prefix: String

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
        query.layers = texts("layer").isEmpty ? nil : texts("layer")
        let filters = try texts("where").filter { !$0.allSatisfy(\.isWhitespace) }.map {
            try Filter<Record>(parsing: $0)
        }
        query.filter = filters.count > 1 ? Filter(allOf: filters) : filters.first
        (query.from, query.to) = try (time("from"), time("to"))
        query.search = texts("search").joined(separator: " ")
        query.searchFields = texts("search-field").isEmpty ? nil : fields("search-field")
        try readCharts(into: &query)
        try readMap(into: &query)
        try readOrder(into: &query)
        query.limit = try count("limit") ?? query.limit
        return query
    }

    private func readCharts(into query: inout Query<Record>) throws {
        query.category = text("category").map { FieldName($0) }
        query.measure = text("measure").map { FieldName($0) }
        query.quantiles = try texts("quantile").flatMap { $0.split(separator: ",").map(String.init) }.map {
            try parse($0, of: "quantile", expecting: "a number from 0 to 1, such as 0.5 for the median") {
                Double($0).flatMap { (0...1).contains($0) ? $0 : nil }
            }
        }
        guard query.measure != nil || query.quantiles.isEmpty else {
            throw AmbitError(
                .invalidRequest, about: "quantile", "\(prefix)quantile needs a field: add \(prefix)measure.")
        }
        query.fitsBinsToView = texts("bins").last { $0 == "layer" || $0 == "view" } == "view"
        for text in texts("bins") where text != "layer" && text != "view" {
            query.binning = try parse(
                text, of: "bins", expecting: "layer, view, log, a calendar unit, or edges such as 0,10,50",
                Binning.init(named:))
        }
        query.facets = texts("facet").uniqued().map { text in
            // A colon may be part of the field's name, so only a suffix that names a binning counts as one.
            text.indices.lazy.filter { text[$0] == ":" }.compactMap { colon in
                Binning(named: String(text[colon...].dropFirst())).map {
                    Facet(FieldName(String(text[..<colon])), binning: $0)
                }
            }.first ?? Facet(FieldName(text))
        }
        if let repeated = Dictionary(grouping: query.facets, by: \.field.name).first(where: { $1.count > 1 })?.key {
            throw AmbitError(
                .invalidRequest, about: "facet",
                "\(prefix)facet has \(repeated.quoted) with different bins; expected each field once.")
        }
        // Finding a time zone takes a while, and only the bins of times need one.
        guard !query.facets.isEmpty || query.binning != .automatic || text("zone") != nil else { return }
        query.calendar = Calendar(identifier: .iso8601)
        query.calendar?.timeZone =
            try read("zone", expecting: "a time zone, such as Europe/Paris", parse: TimeZone.init(identifier:)) ?? .gmt
    }

    private func readMap(into query: inout Query<Record>) throws {
        let field = text("density-field").map { FieldName($0) }
        let size = try read("density", expecting: "a cell's width in points, from 1 to 256") {
            Double($0).flatMap { (1...256).contains($0) ? $0 : nil }
        }
        if size != nil || field != nil { query.density = Density(cellSize: size ?? 2, field: field) }
        (query.markerFields, query.clusterFields) = (fields("marker-field"), fields("cluster-field"))
        let isDensityAlone = query.density != nil && query.markerFields.isEmpty && query.clusterFields.isEmpty
        query.markerBudget = try count("markers") ?? (isDensityAlone ? 0 : query.markerBudget)
        query.dotLimit = try count("dots") ?? query.dotLimit
        query.flaggedLimit = try count("flagged") ?? query.flaggedLimit
    }

    private func readOrder(into query: inout Query<Record>) throws {
        let sorts = texts("sort").map { text in
            let suffix = [":desc", ":asc"].first(where: text.lowercased().hasSuffix) ?? ""
            return Sort(FieldName(String(text.dropLast(suffix.count))), descending: suffix == ":desc")
        }
        (query.sort, query.tieBreakers, query.sortsByRelevance) = (
            sorts.first, Array(sorts.dropFirst()), try isOn("relevance")
        )
        query.near = try read("near", expecting: "longitude,latitude in degrees, with the latitude in -90...90") {
            text in
            let parts = text.split(separator: ",", omittingEmptySubsequences: false)
                .map { Double($0.trimmingCharacters(in: .whitespaces)) ?? .nan }
            return parts.count == 2 ? Coordinate(latitude: parts[1], longitude: parts[0]).wrapped : nil
        }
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

    func texts(_ name: String) -> [String] { values.filter { $0.name == name }.map(\.value) }

    private func fields(_ name: String) -> [FieldName<Record>] { texts(name).map { FieldName($0) } }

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

    func read<Value>(_ name: String, expecting expectation: String, parse: (String) -> Value?) throws -> Value? {
        try text(name).map { try self.parse($0, of: name, expecting: expectation, parse) }
    }

    private func parse<Value>(
        _ text: String, of name: String, expecting expectation: String, _ parse: (String) -> Value?
    )
        throws -> Value
    {
        guard let value = parse(text) else {
            throw AmbitError(
                .invalidRequest, about: name, "\(prefix)\(name) is \(text.quoted); expected \(expectation).")
        }
        return value
    }
}

extension Binning {
    /// Reads `log`, a calendar unit, or a list of edges, which may be numbers or times.
    fileprivate init?(named text: String) {
        let units: [String: Calendar.Component] = [
            "minute": .minute, "hour": .hour, "day": .day, "week": .weekOfYear, "month": .month, "quarter": .quarter,
            "year": .year,
        ]
        let parts = text.split(separator: ",").map { $0.trimmingCharacters(in: .whitespaces) }
        let edges = parts.compactMap { Double($0) ?? Timestamp(isoFromQuery: $0)?.seconds }
        if text.lowercased() == "log" {
            self = .logarithmic
        } else if let unit = units[text.lowercased()] {
            self = .calendar(unit)
        } else {
            guard parts.count > 1, edges.count == parts.count else { return nil }
            self = .edges(edges)
        }
    }
}
