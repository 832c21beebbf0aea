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
            let (selection, index) = (list.selection, list.selection.index)
            return try parallelMap(selection.blocks, ifMoreThan: 32) { position in
                let (rows, field) = try (selection.rows(ofBlock: position), list.field?.values(ofBlock: position))
                let ids = try index.column(.id, of: index.blocks[position]).ids
                let start = Int(scrambled(UInt64(position)) % UInt64(step))
                return stride(from: start, to: ids.count, by: step).filter { rows[$0] }.map {
                    let id = RecordID(layer: selection.layer, row: ids[$0])
                    return Rank(value: field?[$0] ?? .missing, id: id, descends: descends)
                }
            }.joined()
        }
    }

    /// Counts the selected records before `low`, and collects those from `low` to `high`.
    private func scan(from low: Rank?, to high: Rank?) throws -> (before: Int, kept: [Rank]) {
        var (before, kept) = (0, [Rank]())
        for list in lists {
            let (selection, index) = (list.selection, list.selection.index)
            let parts = try parallelMap(selection.blocks, ifMoreThan: 32) { position in
                let block = index.blocks[position]
                let field = try list.field?.values(ofBlock: position)
                var (rows, before, kept) = (try selection.rows(ofBlock: position), 0, [Rank]())
                // Nearly all numbers are outside the two bounds, which vector comparisons find without making a rank
                // for each.
                if case .numbers(let values) = field?.column, let first = low?.rounded, let last = high?.rounded {
                    var earlier = RowMask(
                        values, from: descends ? first.nextUp : -.infinity, to: descends ? .infinity : first.nextDown)
                    earlier.formIntersection(rows)
                    before = earlier.count
                    rows.formIntersection(RowMask(values, from: min(first, last), to: max(first, last)))
                }
                let ids = try index.column(.id, of: block).ids
                rows.forEachRow { row in

                    let id = RecordID(layer: selection.layer, row: ids[row])
                    let rank = Rank(value: field?[row] ?? .missing, id: id, descends: descends)
                    if let low, rank < low {
                        before += 1
                    } else if high.map({ rank <= $0 }) ?? true {
                        kept.append(rank)
                    }
                }
                return (before, kept)
            }
            before += parts.reduce(0) { $0 + $1.0 }
            kept += parts.flatMap(\.1)
        }
        return (before, kept)
    }
}
