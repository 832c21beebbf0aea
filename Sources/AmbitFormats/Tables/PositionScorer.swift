import AmbitStore

/// Finds the candidates for a table's position, and scores each by its names and its values.
struct PositionScorer {
    enum Source {
        case point(PositionColumns.Point)
        case geometry(Int)
    }

    typealias Candidate = CandidateRanking<Source>.Candidate

    private let table: TableSample
    /// Whether the user has said that the numbers are not degrees.
    private let isProjected: Bool

    private static let pairNames: Set = [
        "coordinates", "coordinate", "coords", "position", "location", "gps", "geolocation", "geopoint", "point",
        "latlon", "latlng", "latlong", "lonlat", "lnglat", "longlat", "lat", "latitude", "xy",
    ]
    /// Words that mark a column as a position's error or the like, and not the position itself.
    private static let errorWords: Set = [
        "error", "err", "accuracy", "acc", "sd", "std", "stdev", "stddev", "sigma", "uncertainty", "unc", "delta",
        "diff", "offset", "precision", "rms", "variance", "var", "span", "velocity",
    ]
    /// Words for the position of something other than the record.
    private static let otherPlaceWords: Set = [
        "base", "home", "depot", "ref", "reference", "hq", "center", "centre", "centroid", "min", "max", "prev",
        "previous", "next", "old", "raw", "city", "country", "nearest",
    ]

    init(_ table: TableSample, options: ImportOptions) {
        self.table = table
        isProjected =
            options.coordinateSystem.map { !CoordinateSystem.degreeCodes.contains(where: $0.hasSuffix) } == true
    }

    func candidates() -> [Candidate] {
        let found = geometries() + pairs()
        // Trying every column as a pair of numbers is slow, and none could come near a score like this.
        return found.contains { $0.score >= 8 } ? found : found + singleColumns()
    }

    /// The columns that the user has named.
    func candidate(latitude: Int, longitude: Int) -> Candidate {
        guard latitude == longitude else { return pair(latitude, longitude, nameScore: 0) }
        let isGeometry = table.values(latitude).contains(where: GeometryCell.looksLikeOne)
        return Candidate(
            value: isGeometry ? .geometry(latitude) : .point(combined(latitude)), columns: [table.names[latitude]],
            score: 0)
    }

    /// Whether two readings put the rows in different places. A shape and its middle do not conflict.
    func differ(_ one: Source, _ other: Source) -> Bool {
        let gaps = zip(positions(one), positions(other)).compactMap { first, second -> Double? in
            guard case .given(let first) = first, case .given(let second) = second else { return nil }
            return max(abs(first.latitude - second.latitude), abs(first.longitude - second.longitude))
        }
        return gaps.count { $0 > 0.001 } * 4 > gaps.count
    }

    private func geometries() -> [Candidate] {
        table.names.indices.compactMap { column in
            let (values, words) = (table.values(column), table.words[column])
            guard
                values.isEmpty
                    ? words.joined == "wkt" : values.count(where: GeometryCell.looksLikeOne) * 2 > values.count
            else { return nil }
            let isPlain = ["wkt", "geom", "geometry", "thegeom", "shape", "geojson"].contains(words.joined)
            let fill = Double(values.count) / Double(max(1, table.rows.count))
            return Candidate(
                value: .geometry(column), columns: [table.names[column]],
                score: 20 + 2 * fill - (isPlain ? 0 : Self.penalty(for: words.words)))
        }
    }

    private func pairs() -> [Candidate] {
        let named = table.axisNames.enumerated().compactMap { column, name in name.map { (column: column, name: $0) } }
        let easts = named.filter { $0.name.axis == .longitude }
        var found: [(candidate: Candidate, companions: [Int], column: Int)] = []
        for (column, north) in named.filter({ $0.name.axis == .latitude }).prefix(40) {
            let alike = easts.filter { $0.name.isGrid == north.isGrid }
            let twin =
                alike.first { $0.name.qualifier == north.qualifier && $0.name.part == north.part }
                ?? alike.first { $0.name.qualifier == north.qualifier }
            // Names that do not agree in all else are a pair only if they stand side by side, and have the values.
            let neighbour = alike.first { abs($0.column - column) == 1 && !$0.name.isEmbedded && !north.isEmbedded }
            guard let east = twin ?? (north.isGrid ? nil : neighbour) else { continue }
            let qualifier = north.qualifier + east.name.qualifier
            let nameScore =
                (north.isGrid == isProjected ? 4.0 : 1) - Self.penalty(for: qualifier) - (twin == nil ? 2 : 0)
            let candidate = pair(column, east.column, nameScore: nameScore)
            guard case .point(.pair(let latitude, let longitude)) = candidate.value else { continue }
            let isUnsure = twin == nil || north.isEmbedded && !table.values(column).isEmpty
            if isUnsure, !positions(candidate.value).contains(where: isPlausible) { continue }
            found.append((candidate, latitude.companions + longitude.companions, column))
        }
        let companions = Set(found.flatMap(\.companions))
        return found.filter { !companions.contains($0.column) }.map(\.candidate)
    }

    private func pair(_ latitude: Int, _ longitude: Int, nameScore: Double) -> Candidate {
        let source = Source.point(
            .pair(
                latitude: AngleColumns(.latitude, degrees: latitude, in: table),
                longitude: AngleColumns(.longitude, degrees: longitude, in: table)))
        return Candidate(
            value: source, columns: [table.names[latitude], table.names[longitude]],
            score: nameScore + valueScore(source))
    }

    private func singleColumns() -> [Candidate] {
        table.names.indices.compactMap { column in
            let (values, words) = (table.values(column).prefix(100), table.words[column])
            if table.names[column] == "URL",
                values.contains(where: { $0.firstRange(of: "google.com/maps".utf8) != nil })
            {
                return Candidate(value: .point(.mapLink(column)), columns: ["URL"], score: 0)
            }
            let isNamed = words.mentions(Self.pairNames)
            guard values.count(where: { Self.isPair($0, isNamed: isNamed) }) * 2 > values.count else { return nil }
            let source = Source.point(combined(column))
            let qualifier = words.words.filter { !Self.pairNames.contains($0) && !["geo", "lon", "lng"].contains($0) }
            return Candidate(
                value: source, columns: [table.names[column]],
                score: (isNamed ? 2 : 1) - Self.penalty(for: qualifier) + valueScore(source))
        }
    }

    private static func penalty(for qualifier: [String]) -> Double {
        if qualifier.contains(where: errorWords.contains) { return 5 }
        return qualifier.contains(where: otherPlaceWords.contains) ? 2 : qualifier.isEmpty ? 0 : 1
    }

    /// A score of up to 5. It is highest for positions that every row has, that are on Earth, and that differ from row
    /// to row.
    private func valueScore(_ source: Source) -> Double {
        let written = positions(source).filter { if case .missing = $0 { false } else { true } }
        guard !written.isEmpty else { return 3 }
        let usable = written.filter(isPlausible)
        let places = usable.compactMap { if case .given(let place) = $0 { place } else { nil } }
        let isShared = places.count > 1 && places.allSatisfy { $0 == places[0] }
        let isCoarse = places.allSatisfy {
            $0.latitude == $0.latitude.rounded() && $0.longitude == $0.longitude.rounded()
        }
        let isTiny = places.allSatisfy { abs($0.latitude) < 1 && abs($0.longitude) < 1 }
        let count = Double(usable.count)
        let share: Double = 3 * count / Double(written.count) + 2 * count / Double(table.rows.count)
        if isShared { return share - 2 }
        return !places.isEmpty && !isProjected && (isCoarse || isTiny) ? share - 1 : share
    }

    /// Swapped axes count, since the right advice for them is to swap them back.
    private func isPlausible(_ position: SourceRecord.Position) -> Bool {
        guard case .given(let given) = position else { return false }
        let sizes = (abs(given.latitude), abs(given.longitude))
        return isProjected || min(sizes.0, sizes.1) <= 90 && max(sizes.0, sizes.1) <= 360
    }

    private func positions(_ source: Source) -> [SourceRecord.Position] {
        table.rows.map { row in
            let cell = { (column: Int) -> ArraySlice<UInt8> in column < row.count ? row[column].trimmed : [] }
            switch source {
            case .point(let point): return point.position(cell: cell)
            case .geometry(let column):
                let geometry = GeometryCell.geometry(cell(column))
                return geometry?.points.first.map { .given($0.coordinate) } ?? .missing
            }
        }
    }

    /// Whether text is a pair of coordinates. Unless the column is named as a position, both numbers need a fraction or
    /// a degree sign, so that 12,5 and "3 4" do not count.
    static func isPair(_ text: ArraySlice<UInt8>, isNamed: Bool) -> Bool {
        guard case .given(let pair) = SourceRecord.Position(pair: text),
            NumberFormat.decimalComma.lenientNumber(text) == nil || text.contains(32)
        else { return false }
        let isFine = [pair.latitude, pair.longitude].allSatisfy { abs($0) <= 180 && $0 * 10 != ($0 * 10).rounded() }
        return isNamed || isFine && !text.contains(UInt8(ascii: "/")) && !isClockOrDate(text)
    }

    /// 10:30 11:45 and 24-03-19 10:30 could be read as degrees and minutes.
    private static func isClockOrDate(_ text: ArraySlice<UInt8>) -> Bool {
        text.allSatisfy { $0.isDigit || " :-,;".utf8.contains($0) } && text.contains { ":-".utf8.contains($0) }
            && !text.contains(UInt8(ascii: ","))
    }

    private func combined(_ column: Int) -> PositionColumns.Point {
        if let first = table.words[column].joined.firstMatch(of: /lat|lon|lng|^xy$/)?.output {
            return .combined(column, longitudeFirst: first != "lat", isGuess: false)
        }
        let readings = [false, true].map { order in
            table.values(column).compactMap { SourceRecord.Position(pair: $0, longitudeFirst: order).coordinate }
        }
        return .combined(
            column, longitudeFirst: readings[1].count > readings[0].count,
            isGuess: readings[0].count == readings[1].count && readings[0] != readings[1])
    }
}
