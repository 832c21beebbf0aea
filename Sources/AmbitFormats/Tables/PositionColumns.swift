import AmbitStore

/// The columns of a table that say where its rows are.
struct PositionColumns {
    enum Point {
        case pair(latitude: AngleColumns, longitude: AngleColumns)
        /// `isGuess` if nothing shows which of the two numbers comes first.
        case combined(Int, longitudeFirst: Bool, isGuess: Bool)
        /// A link to Google Maps, as in Takeout's saved lists.
        case mapLink(Int)

        /// `cell` gives a row's text in a column.
        @inline(__always)
        func position(cell: (Int) -> ArraySlice<UInt8>) -> SourceRecord.Position {
            switch self {
            case .pair(let north, let east):
                let position = SourceRecord.Position(latitude: cell(north.degrees), longitude: cell(east.degrees))
                guard !north.isPlain || !east.isPlain, case .given(let given) = position else { return position }
                guard let latitude = north.angle(given.latitude, cell: cell),
                    let longitude = east.angle(given.longitude, cell: cell)
                else {
                    let texts = [north, east].map { ([$0.degrees] + $0.companions).map { String(utf8: cell($0)) } }
                    return .unreadable(texts.map { $0.joined(separator: " ") }.joined(separator: ", "))
                }
                return .given(Coordinate(latitude: latitude, longitude: longitude))
            case .combined(let column, let longitudeFirst, _):
                return .init(pair: cell(column), longitudeFirst: longitudeFirst)
            case .mapLink(let column): return .init(mapLink: String(utf8: cell(column)))
            }
        }
    }

    private(set) var point: Point?
    /// A column of whole geometries. Where it is filled, it counts instead of the point.
    private(set) var geometry: Int?
    /// Whether that column holds whole features, whose properties would be lost without it.
    private(set) var holdsFeatures = false
    /// Whether the pair is written with decimal commas, so that the table's other numbers surely are too.
    private(set) var hasDecimalCommas = false
    let choice: ColumnChoice

    /// The column of the geometry, or else the first of the point's.
    var mainColumn: Int {
        switch point {
        case .pair(let latitude, _): geometry ?? latitude.degrees
        case .combined(let column, _, _), .mapLink(let column): geometry ?? column
        case nil: geometry ?? 0
        }
    }

    /// Finds the columns that `options` name, or else those whose names, and values in the `sample`, fit best.
    init?(among names: [String], sample: [[ArraySlice<UInt8>]] = [], options: ImportOptions) {
        let table = TableSample(names: names, rows: sample)
        let scorer = PositionScorer(table, options: options)
        var (candidates, chosen) = (scorer.candidates(), [String]?.none)
        if let fields = options.positionFields {
            guard let latitude = names.position(of: fields.latitude),
                let longitude = names.position(of: fields.longitude)
            else { return nil }
            let named = scorer.candidate(latitude: latitude, longitude: longitude)
            (candidates, chosen) = (candidates.filter { $0.columns != named.columns } + [named], named.columns)
        }
        let ranking = CandidateRanking(.position, candidates, chosen: chosen, differ: scorer.differ)
        choice = ranking.choice
        switch ranking.best {
        case nil: return nil
        case .point(let best): point = best
        case .geometry(let column):
            (geometry, holdsFeatures) = (column, table.values(column).contains(where: GeometryCell.isFeature))
            for case .point(let other) in ranking.candidates.map(\.value) where point == nil && chosen == nil {
                point = other
            }
        }
        if case .pair(let latitude, _) = point {
            hasDecimalCommas = table.values(latitude.degrees).contains {
                $0.contains(UInt8(ascii: ",")) && !$0.contains(UInt8(ascii: "."))
            }
        }
    }
}

/// A table's header and first rows.
struct TableSample {
    /// The most bytes that any sample of records may hold, however wide or long its records are.
    static let byteLimit = 16 << 20

    let names: [String]
    let words: [NameWords]
    /// For each column, the axis that its name speaks of.
    let axisNames: [AxisName?]
    let rows: [[ArraySlice<UInt8>]]

    init(names: [String], rows: [[ArraySlice<UInt8>]]) {
        (self.names, self.rows, words) = (names, rows, names.map(NameWords.init))
        axisNames = zip(names, words).map { AxisName($0, words: $1) }
    }

    /// A column's cells that are filled.
    func values(_ column: Int) -> [ArraySlice<UInt8>] {
        rows.compactMap { column < $0.count ? $0[column].trimmed : nil }.filter { !$0.isEmpty && !isMissingMarker($0) }
    }

    /// Whether the column has values, and nearly all of them pass. A row of units or a typing error may not.
    func holds(_ column: Int, _ test: (ArraySlice<UInt8>) -> Bool) -> Bool {
        let values = values(column)
        return values.count(where: test) * 3 > values.count * 2
    }
}

/// The columns that together give one axis of a position: its degrees, and any minutes, seconds and hemisphere.
struct AngleColumns {
    let axis: Axis
    let degrees: Int
    /// The columns of the minutes and then the seconds.
    private(set) var fractions: [Int] = []
    /// A column of letters or words for the hemispheres.
    private(set) var hemisphere: Int?
    private var usesOForWest = false
    /// Whether the header says south or west.
    private var isNegated = false
    private var isNMEA = false

    /// The columns besides the degrees.
    var companions: [Int] { fractions + [hemisphere].compactMap { $0 } }
    var isPlain: Bool { fractions.isEmpty && hemisphere == nil && !isNegated }

    init(_ axis: Axis, degrees: Int, in table: TableSample) {
        (self.axis, self.degrees) = (axis, degrees)
        findFractions(in: table)
        findHemisphere(in: table)
        let ending = table.names[degrees].lowercased().split { !$0.isLetter && $0 != "/" }.dropFirst().last ?? ""
        isNegated = hemisphere == nil && axis.isNegative(hemisphere: String(ending)) == true
        isNMEA = hemisphere != nil && table.holds(degrees, axis.isNMEA)
    }

    /// Completes the `number` in a row's column of degrees. Nil if its minutes or seconds are impossible.
    func angle(_ number: Double, cell: (Int) -> ArraySlice<UInt8>) -> Double? {
        var size = abs(isNMEA ? Axis.degrees(fromNMEA: number) : number)
        // Less than a degree south is written as -0, or with the sign on the minutes.
        var isNegative = isNegated || number < 0 || cell(degrees).first == UInt8(ascii: "-")
        for (column, scale) in zip(fractions, [60.0, 3600]) where !cell(column).isEmpty {
            guard let part = axis.degrees(cell(column)), abs(part) <= 60 else { return nil }
            (size, isNegative) = (size + abs(part) / scale, isNegative || part < 0)
        }
        if let hemisphere, side(cell(hemisphere)) == true { isNegative = true }
        return isNegative ? -size : size
    }

    /// Whether a cell says south or west. Nil if it names no hemisphere of this axis.
    private func side(_ text: ArraySlice<UInt8>) -> Bool? {
        guard text.count < 8 else { return nil }
        let word = String(utf8: text).lowercased().filter { $0 != "." }
        if ["ne", "nw", "se", "sw"].contains(word) { return axis == .latitude ? word.first == "s" : word.last == "w" }
        return axis == .longitude && word == "o" ? usesOForWest : axis.isNegative(hemisphere: word)
    }

    private mutating func findFractions(in table: TableSample) {
        let (axis, stem) = (axis, table.axisNames[degrees]?.stem ?? [])
        let numbers = table.values(degrees).compactMap(axis.degrees)
        guard !numbers.isEmpty, numbers.allSatisfy({ $0 == $0.rounded() }) else { return }
        // Beside a lat_max, lat_min is a bound.
        guard !table.axisNames.contains(where: { $0?.qualifier.contains("max") == true }) else { return }
        for part in [AxisName.Part.minutes, .seconds] {
            let next = (fractions.last ?? degrees) + 1
            let column = table.names.indices.first { column in
                guard let name = table.axisNames[column] else {
                    return column == next && table.words[column].words.first.flatMap(AxisName.part) == part
                }
                return column != degrees && name.axis == axis && name.part == part && name.stem == stem
            }
            guard let column, table.holds(column, { abs(axis.degrees($0) ?? 99) <= 60 }) else { return }
            fractions.append(column)
        }
    }

    /// The direction of a street or of the wind is a letter too, so the column's name or place must also fit.
    private mutating func findHemisphere(in table: TableSample) {
        let letters = axis == .latitude ? ["ns", "northsouth", "nors"] : ["ew", "we", "eastwest", "eorw"]
        let other = axis == .latitude ? Axis.longitude : .latitude
        let hasOtherAxis = table.names.indices.contains { column in
            let isHemisphere = { (text: ArraySlice<UInt8>) in
                text.count < 8 && other.isNegative(hemisphere: String(utf8: text).lowercased()) != nil
            }
            let cells = table.rows.lazy.filter { column < $0.count && !$0[column].isEmpty }.map { $0[column] }
            return !cells.isEmpty && cells.allSatisfy(isHemisphere)
        }
        func merit(_ column: Int) -> Int {
            let (words, name) = (table.words[column], table.axisNames[column])
            if column == degrees || words.mentions(["wind", "street", "road", "aspect", "facing", "heading"]) {
                return 0
            }
            if let name, !name.isEmbedded || name.axis == axis { return name.axis == axis ? 4 : 0 }
            if words.mentions(Set(letters)) || words.joined.hasPrefix("hemi") { return 3 }
            if column == (fractions.last ?? degrees) + 1 { return 2 }
            return words.mentions(["ref", "hemisphere", "hemi", "hem"]) || hasOtherAxis ? 1 : 0
        }
        let candidates = table.names.indices.map { (column: $0, merit: merit($0)) }.filter { candidate in
            guard candidate.merit > 0, case let values = table.values(candidate.column), !values.isEmpty else {
                return false
            }
            return candidate.merit > 2
                ? table.holds(candidate.column) { side($0) != nil }
                : values.allSatisfy { side($0) != nil && $0.count != 2 }
        }
        guard let column = candidates.max(by: { $0.merit < $1.merit })?.column else { return }
        hemisphere = column
        // O is Ost beside a W, and Ouest or Oeste otherwise, unless the table is in German.
        let isGerman = table.words[degrees].mentions(["lange", "langengrad", "laengengrad"])
        usesOForWest = !isGerman && !table.values(column).contains { $0.first.map { $0 | 0x20 } == UInt8(ascii: "w") }
    }
}
