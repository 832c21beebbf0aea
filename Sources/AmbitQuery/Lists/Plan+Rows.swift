import AmbitIndex

// A list of rows is found by a best-first search, not by an aggregator. The search stops after a few blocks, whereas a
// walk would read every block that a filter leaves undecided. It runs beside the walk, and the two share their row
// masks.
extension Plan {
    /// The rows that follow `cursor`, up to the query's limit.
    ///
    /// `isCounted` says that the plan also counts these records, so that its walk can show the search where to look.
    package func page<Row>(
        _ query: Query<Row>, after cursor: PageCursor? = nil, in selected: [SelectedLayer]? = nil,
        isCounted: Bool = false
    ) throws -> Planned<Page<Record>> {
        let (order, limit) = (query.orderNames, min(query.limit, .max - 1))
        if let cursor, cursor.order != order {
            throw AmbitError(
                .invalidRequest, "The cursor belongs to a list in another order. Start again from the first page.")
        }
        let layers = try (selected ?? select(query)).listed
        guard limit > 0, !layers.isEmpty else { return Planned { Page(rows: [], nextPage: nil, unreadableRows: []) } }
        let ranking = try ranking(of: query, in: layers)
        // One more than the page holds shows whether another page follows.
        let leading = ranking.lists.map { list -> (() -> [Ranking.Start])? in
            guard cursor == nil, !list.selection.filters.isEmpty, list.selection.index.setup.kind != .fixes else {
                return nil
            }
            if list.columns.count == 1, let column = list.columns[0] as? RelevanceColumn {
                let found = add(BestMatchesAggregator(of: column), over: list.selection)
                return { found.result.starts(limit: limit + 1) }
            }
            guard isCounted, let column = list.columns[0] as? NumberColumn else { return nil }
            let found = add(LeadingBlocksAggregator(of: column, limit: limit + 1), over: list.selection)
            return { found.result.starts }
        }
        let search =
            leading.allSatisfy { $0 == nil } ? addSearch { try ranking.first(limit + 1, after: cursor?.rank) } : nil
        return answer { [snapshot] in
            let ranks =
                try search?.finish() ?? ranking.first(limit + 1, after: nil, from: leading.map { $0?() })
            var rows = try snapshot.records(ranks.prefix(limit).map(\.id), for: Row.self)
            if query.near != nil {
                let metres = Dictionary(uniqueKeysWithValues: ranks.map { ($0.id, $0.first.rounded) })
                for row in rows.indices { rows[row].distance = metres[rows[row].id] ?? nil }
            }
            return Page(
                rows: rows, nextPage: ranks.count > limit ? PageCursor(rank: ranks[limit - 1], order: order) : nil,
                unreadableRows: [])
        }
    }

    /// The query's first rows. It runs the plan straight away.
    package func rows(_ query: Query<Record>) throws -> [Record] { try page(query).get().rows }

    /// The query's places that are nearest to a point, nearest first, up to its limit.
    package func nearest(to origin: Coordinate, _ query: Query<some Any>) throws -> [(record: Record, metres: Double)] {
        var query = query
        (query.near, query.sortsByRelevance, query.sort, query.tieBreakers) = (origin, false, nil, [])
        return try page(query, in: select(query).listed.of(.places, .track)).get().rows.compactMap { record in
            record.distance.map { (record, $0) }
        }
    }

    /// The cursor from which a page starts with the row at `offset`, which is above 0. Nil past the list's end.
    package func cursor(before offset: Int, in query: Query<Record>, ofAbout total: Int) throws -> PageCursor? {
        try ranking(of: query, in: select(query).listed).rank(at: offset - 1, ofAbout: total).map {
            PageCursor(rank: $0, order: query.orderNames)
        }
    }

    /// Where a record is in the query's list, if it is within the query's limit.
    package func offset(of id: RecordID, in query: Query<Record>) throws -> Int? {
        try ranking(of: query, in: select(query).listed).first(query.limit, after: nil).firstIndex { $0.id == id }
    }

    private func ranking(of query: Query<some Any>, in layers: [SelectedLayer]) throws -> Ranking {
        try Ranking(
            lists: layers.map { layer in
                let (schema, index) = (layer.schema, layer.index)
                var columns: [any SortColumn] = query.near.map { [DistanceColumn(origin: $0, index: index)] } ?? []
                if query.sortsByRelevance {
                    let key = try RelevanceColumn.Key(
                        layer: schema.id, words: Words.typed(query.search), keys: query.searchedKeys(in: schema))
                    let column =
                        try shared[key] as? RelevanceColumn
                        ?? RelevanceColumn(key, nameKeys: schema.searchedKeys(namesOnly: true), index: index)
                    shared[key] = column
                    columns.append(column)
                }
                for sort in query.sorts {
                    try columns.append(Self.column(for: sort, in: layer, isFirst: columns.isEmpty))
                }
                return Ranking.List(
                    selection: layer.selection, columns: columns.isEmpty ? [MissingColumn(descends: false)] : columns)
            })
    }

    private static func column(for sort: Sort<some Any>, in layer: SelectedLayer, isFirst: Bool) throws
        -> any SortColumn
    {
        let descends = sort.isDescending
        guard let field = layer.schema.field(sort.field) else { return MissingColumn(descends: descends) }
        let reader = try FieldReader(field.key, of: layer.index)
        guard reader.summaries.first?.numbers.count ?? 0 > 0 else { return MissingColumn(descends: descends) }
        if let property = sort.field.property, property.hasOwnOrder {
            return PropertyColumn(property, field: reader, type: field.type, descends: descends)
        }
        return reader.isText
            ? TextSortColumn(field: reader, index: layer.index, descends: descends, usesTopTexts: isFirst)
            : NumberColumn(field: reader, index: layer.index, descends: descends)
    }
}

extension Query {
    /// A name and a direction for each key of the list's order, by which a cursor is known to belong to it.
    fileprivate var orderNames: [PageCursor.Key] {
        var keys = near.map { [PageCursor.Key(name: "near \($0.longitude),\($0.latitude)", descends: false)] } ?? []
        if sortsByRelevance { keys.append(PageCursor.Key(name: "relevance to \(search)", descends: true)) }
        keys += sorts.map { PageCursor.Key(name: $0.field.name, descends: $0.isDescending) }
        return keys.isEmpty ? [PageCursor.Key(name: nil, descends: false)] : keys
    }
}
