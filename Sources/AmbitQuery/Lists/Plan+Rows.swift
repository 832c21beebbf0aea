// A list of rows is found by a best-first search, not by an aggregator. The search stops after a few blocks, whereas a
// walk would read every block that a filter leaves undecided. It runs beside the walk, and the two share the row
// masks of slow conditions.
extension Plan {
    /// The rows that follow `cursor`, up to the query's limit.
    package func page(_ query: Query<some Any>, after cursor: PageCursor? = nil, in selected: [SelectedLayer]? = nil)
        throws -> Planned<Page<Record>>
    {
        let (field, limit) = (query.sort?.field.name, min(query.limit, .max - 1))
        if let cursor, cursor.field != field || cursor.rank.descends != (query.sort?.isDescending ?? false) {
            throw AmbitError(
                .invalidRequest, "The cursor belongs to a list in another order. Start again from the first page.")
        }
        let layers = try (selected ?? select(query)).listed
        guard limit > 0, !layers.isEmpty else { return Planned { Page(rows: [], nextPage: nil, unreadableRows: []) } }
        let first = try ordering(of: query, in: layers)
        // One more than the page holds shows whether another page follows.
        let search = addSearch { try first(limit + 1, cursor?.rank) }
        return answer { [snapshot] in
            let ranks = try search.finish()
            return Page(
                rows: try snapshot.records(ranks.prefix(limit).map(\.id)),
                nextPage: ranks.count > limit ? PageCursor(rank: ranks[limit - 1], field: field) : nil,
                unreadableRows: [])
        }
    }

    /// The query's first rows. It runs the plan straight away.
    package func rows(_ query: Query<Record>) throws -> [Record] { try page(query).get().rows }

    /// The cursor from which a page starts with the row at `offset`, which is above 0. Nil past the list's end.
    package func cursor(before offset: Int, in query: Query<Record>, ofAbout total: Int) throws -> PageCursor? {
        try ranking(of: query, in: select(query).listed).rank(at: offset - 1, ofAbout: total).map {
            PageCursor(rank: $0, field: query.sort?.field.name)
        }
    }

    /// Where a record is in the query's list, if it is within the query's limit.
    package func offset(of id: RecordID, in query: Query<Record>) throws -> Int? {
        try ranking(of: query, in: select(query).listed).first(query.limit, after: nil).firstIndex { $0.id == id }
    }

    private func ranking(of query: Query<some Any>, in layers: [SelectedLayer]) throws -> Ranking {
        try Ranking(
            layers.map { ($0.selection, $0.schema.field(query.sort?.field)?.key) },
            descends: query.sort?.isDescending ?? false)
    }

    /// Returns a function that gives the first few ranks after a cursor.
    private func ordering(of query: Query<some Any>, in layers: [SelectedLayer]) throws -> (Int, Rank?) throws -> [Rank]
    {
        guard let sort = query.sort, let property = sort.field.property, property.hasOwnOrder else {
            return try ranking(of: query, in: layers).first
        }
        return PropertyRanking(property: property, layers: layers, descends: sort.isDescending).first
    }
}
