import AmbitIndex
import AmbitSupport

extension Ranking {
    private static let sampleSize = 20_000

    /// The record at `offset` in a list of about `total`, without sorting all that come before it.
    ///
    /// A sorted sample gives two ranks that very likely lie on either side. One scan then counts what is before the
    /// first, and collects the few that are between them.
    func rank(at offset: Int, ofAbout total: Int) throws -> Rank? {
        guard offset >= Self.sampleSize / 4 else { return try first(offset + 1, after: nil).dropFirst(offset).first }
        let sample = try sample(every: max(1, total / Self.sampleSize)).sortedRanks()
        let middle = Int(min(1, Double(offset) / Double(max(1, total))) * Double(sample.count))
        for margin in [300, 3000, sample.count + 1] {
            let low = middle - margin >= 0 ? sample[middle - margin] : nil
            let high = middle + margin < sample.count ? sample[middle + margin] : nil
            let (before, between) = try scan(from: low, to: high)
            if between.indices.contains(offset - before) { return between.sortedRanks()[offset - before] }
            if high == nil, offset >= before { break }
        }
        return nil
    }

    /// The ranks of about one in `step` of the selected records.
    private func sample(every step: Int) throws -> [Rank] {
        try lists.flatMap { list in
            try parallelMap(list.selection.blocks, ifMoreThan: 32) { position in
                let rows = try list.selection.rows(ofBlock: position)
                var sampled = RowMask(none: rows.rowCount)
                for row in stride(from: Int(scrambled(UInt64(position)) % UInt64(step)), to: rows.rowCount, by: step) {
                    sampled[row] = rows[row]
                }
                return try list.allRanks(ofBlock: position, at: sampled)
            }.joined()
        }
    }

    /// Counts the selected records before `low`, and collects those from `low` to `high`.
    private func scan(from low: Rank?, to high: Rank?) throws -> (before: Int, kept: [Rank]) {
        let parts = try lists.flatMap { list in
            try parallelMap(list.selection.blocks, ifMoreThan: 32) { position in
                var (rows, before) = (try list.selection.rows(ofBlock: position), 0)
                if let high {
                    rows = try rows.subtracting(list.rows(among: rows, ofBlock: position, beyond: high, after: true))
                }
                if let low, case let earlier = try list.rows(among: rows, ofBlock: position, beyond: low, after: false)
                {
                    (rows, before) = (rows.subtracting(earlier), earlier.count)
                }
                let ranks = try list.allRanks(ofBlock: position, at: rows)
                let reaching = ranks.filter { rank in low.map { $0 <= rank } ?? true }
                return (
                    before + ranks.count - reaching.count, reaching.filter { rank in high.map { rank <= $0 } ?? true }
                )
            }
        }
        return (parts.reduce(0) { $0 + $1.0 }, parts.flatMap(\.1))
    }
}

extension Ranking.List {
    fileprivate func allRanks(ofBlock position: Int, at rows: RowMask) throws -> [Rank] {
        guard !rows.isEmpty else { return [] }
        let rank = try ranks(ofBlock: position, at: rows)
        var all: [Rank] = []
        rows.forEachRow { all.append(rank($0)) }
        return all
    }
}
