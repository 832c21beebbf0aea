import AmbitIndex
import AmbitSupport

extension Ranking {
    private static let sampleSize = 4000
    /// So many ranks take about as long to sort as a further scan does.
    private static let mostSorted = 40_000

    /// The record at `offset` in a list of about `total`, without sorting all that come before it.
    ///
    /// A sorted sample gives two ranks that very likely lie on either side, and a sample of the records between those
    /// gives two closer ones. The last scan counts what is before the first, and collects the few that are between
    /// them.
    func rank(at offset: Int, ofAbout total: Int) throws -> Rank? {
        guard offset >= Self.sampleSize else { return try first(offset + 1, after: nil).dropFirst(offset).first }
        // In samples. The first is over three standard deviations.
        for margin in [110, 1000, Int.max / 2] {
            var (low, high, step) = (Rank?.none, Rank?.none, max(1, total / Self.sampleSize))
            while true {
                let (before, sample) = try scan(from: low, to: high, every: step)
                guard step > 1 else {
                    if sample.indices.contains(offset - before) { return sample[offset - before] }
                    if high == nil, offset >= before { return nil }
                    break
                }
                let middle = max(0, min(sample.count, (offset - before) / step))
                if middle - margin >= 0 { low = sample[middle - margin] }
                if middle + margin < sample.count { high = sample[middle + margin] }
                let between = min(2 * margin, sample.count) * step
                step = between <= Self.mostSorted ? 1 : max(1, min(step / 2, between / Self.sampleSize))
            }
        }
        return nil
    }

    /// Counts the selected records before `low`, and sorts about one in `step` of those from `low` to `high`. The count
    /// is exact if `step` is 1.
    private func scan(from low: Rank?, to high: Rank?, every step: Int) throws -> (before: Int, sample: [Rank]) {
        let parts = try lists.flatMap { list in
            try parallelMap(list.selection.blocks, ifMoreThan: 32) { position -> (before: Int, kept: [Rank]) in
                var (rows, before) = (try list.selection.rows(ofBlock: position), 0)
                if let high {
                    rows = try rows.subtracting(list.rows(among: rows, ofBlock: position, beyond: high, after: true))
                }
                if let low, case let earlier = try list.rows(among: rows, ofBlock: position, beyond: low, after: false)
                {
                    (rows, before) = (rows.subtracting(earlier), earlier.count)
                }
                var sampled = step == 1 ? rows : RowMask(none: rows.rowCount)
                for row in stride(
                    from: Int(scrambled(UInt64(position)) % UInt64(step)), to: step == 1 ? 0 : rows.rowCount, by: step)
                {
                    sampled[row] = rows[row]
                }
                guard !sampled.isEmpty else { return (before, []) }
                let rank = try list.ranks(ofBlock: position, at: sampled)
                var kept: [Rank] = []
                sampled.forEachRow { row in
                    let rank = rank(row)
                    if let low, rank < low {
                        before += step
                    } else if high.map({ rank <= $0 }) ?? true {
                        kept.append(rank)
                    }
                }
                return (before, kept)
            }
        }
        return (parts.reduce(0) { $0 + $1.before }, parts.flatMap(\.kept).sortedRanks())
    }
}
