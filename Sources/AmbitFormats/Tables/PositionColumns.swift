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
        let ranking = Ranking(.position, candidates, chosen: chosen, differ: scorer.differ)
        choice = ranking.choice
        switch ranking.best {
        case nil: return nil
        case .point(let best): point = best
        case .geometry(let column):
            (geometry, holdsFeatures) = (column, table.values(column).contains(where: GeometryCell.isFeature))
            for case .point(let other) in ranking.candidates.map(\.reading) where point == nil && chosen == nil {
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

extension [String] {
    /// Finds a name as it is, or else in any letter case.
    func position(of name: String) -> Int? {
        firstIndex(of: name) ?? firstIndex { $0.lowercased() == name.lowercased() }
    }
}
