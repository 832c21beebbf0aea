import AmbitIndex
import AmbitStore

/// The best matches for the typed words anywhere in the visible layers, whatever the view and the filters.
struct SearchRequest {
    /// How many are offered at first, how many more at a time, and how many at most. The list has the rest.
    static let (pageSize, mostResults) = (20, 1000)

    private let words: [[UInt8]]
    private let limit: Int
    /// The active layer's matches, and then those of the others.
    private let pages: [Planned<Page<Record>>]

    /// Adds the search to the screen's plan. Nil if nothing has been typed, or no results are wanted.
    init?(of resolved: ResolvedState, limit: Int) throws {
        guard resolved.state.hasSearch, limit > 0 else { return nil }
        let (words, limit) = (Words.typed(resolved.state.search), min(limit, Self.mostResults))
        let names = resolved.visibleLayers.filter { $0.kind != .track && !words.isEmpty }.map(\.name)
        let active = resolved.state.activeLayerName
        (self.words, self.limit) = (words, limit)
        pages = try [names.filter { $0 == active }, names.filter { $0 != active }].filter { !$0.isEmpty }.map {
            var query = Query(layers: $0)
            (query.search, query.sortsByRelevance, query.limit) = (resolved.state.search, true, limit)
            return try resolved.plan.page(query)
        }
    }

    /// Among equally good names the active layer comes first: someone in a garden means its maples, not Maple Ridge.
    func results() throws -> (records: [Record], hasMore: Bool) {
        let found = try pages.map { try $0.get() }
        let ranked = found.flatMap(\.rows).map { (record: $0, rank: rank(of: $0)) }.sorted { $0.rank < $1.rank }
        let hasMore = ranked.count > limit || found.contains { $0.nextPage != nil }
        return (ranked.prefix(limit).map(\.record), hasMore && limit < Self.mostResults)
    }

    /// Lower is better: the very name, then a name with all the words, then any other match.
    private func rank(of record: Record) -> Int {
        let name = Words.typed(record.name ?? "")
        return name == words ? 0 : words.allSatisfy(name.contains) ? 1 : 2
    }
}
