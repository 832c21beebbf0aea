/// The best ranks so far. It sorts only now and then, and in between turns away whatever loses to the last place.
struct Shortlist {
    let limit: Int
    let cursor: Rank?
    private(set) var ranks: [Rank] = []
    private(set) var cutoff: Rank?

    init(limit: Int, cursor: Rank?) { (self.limit, self.cursor) = (limit, cursor) }

    func admits(_ rank: Rank) -> Bool { cutoff.map { rank < $0 } ?? true }

    /// Whether a record with this value could tie with the last place, or beat it.
    func reaches(_ value: Rank.Value) -> Bool { cutoff.map { $0.replacing(value) <= $0 } ?? true }

    /// Whether every record with this value was on an earlier page.
    func hasPassed(_ value: Rank.Value) -> Bool { cursor.map { $0.replacing(value) < $0 } ?? false }

    mutating func offer(_ rank: Rank) {
        guard admits(rank), cursor.map({ $0 < rank }) ?? true else { return }
        ranks.append(rank)
        if ranks.count / 2 >= limit { trim() }
    }

    /// The worst value with which one of these rows could be listed, if that is known.
    func lastPlace(among values: [Double], in rows: RowMask, descends: Bool) -> Double? {
        if let last = cutoff?.rounded { return last }
        guard cursor == nil, rows.count / 2 > limit else { return nil }
        // Sorting plain numbers is far quicker than offering them all.
        var chosen: [Double] = []
        rows.forEachRow { if !values[$0].isNaN { chosen.append(values[$0]) } }
        chosen.sort(byKey: SortKey.order(of:))
        return chosen.count < limit ? nil : chosen[descends ? chosen.count - limit : limit - 1]
    }

    mutating func trimIfFull() { if ranks.count - limit >= (cutoff == nil ? 0 : max(1, limit / 4)) { trim() } }

    mutating func trim() {
        ranks.sort()
        guard ranks.count >= limit else { return }
        ranks.removeLast(ranks.count - limit)
        cutoff = ranks.last
    }
}
