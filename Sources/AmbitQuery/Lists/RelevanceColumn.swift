import AmbitIndex
import AmbitSupport

/// How well a record matches a search. Each typed word scores 4 as a whole word of the name, 3 as a whole word
/// elsewhere, 2 as the start of a word of the name, and 1 otherwise.
///
/// Scores are kept as row masks, since a first letter can match millions of records.
final class RelevanceColumn: SortColumn {
    /// What the scores depend on, so that the lists of one plan can share them.
    struct Key: Hashable {
        let layer: Int
        let words: [[UInt8]]
        let keys: [ColumnKey]
    }

    let descends = true
    private let tests: [(startsName: Matcher, isWhole: Matcher, isWholeInName: Matcher)]
    private let index: LayerIndex
    private let known = Locked([Int: [RowMask]]())

    init(_ key: Key, nameKeys: [ColumnKey], index: LayerIndex) throws {
        let names = nameKeys.filter(key.keys.contains)
        self.index = index
        tests = try key.words.map { word in
            func test(isWhole: Bool, in keys: [ColumnKey]) throws -> Matcher {
                try Matcher(.word(word, isWhole: isWhole, in: keys, of: index), on: index)
            }
            return try (
                test(isWhole: false, in: names), test(isWhole: true, in: key.keys), test(isWhole: true, in: names)
            )
        }
    }

    func bound(at node: Int, isBest: Bool) -> Rank.Key { key(.number(Double(tests.count * (isBest ? 4 : 1)))) }

    func keys(ofBlock position: Int, at rows: RowMask) throws -> (Int) -> Rank.Key {
        let masks = try rowsByScore(ofBlock: position)
        return { [self] row in key(.number(Double(tests.count + (masks.firstIndex { $0[row] } ?? 0)))) }
    }

    func compare(_ rows: RowMask, ofBlock position: Int, with key: Rank.Key, after: Bool) throws -> (
        beyond: RowMask, tied: RowMask
    ) {
        var (beyond, tied) = (RowMask(none: rows.rowCount), RowMask(none: rows.rowCount))
        for (score, mask) in try zip(tests.count..., rowsByScore(ofBlock: position)) {
            let precedes = self.key(.number(Double(score))).precedes(key)
            if precedes == nil { tied = mask } else if precedes != after { beyond.formUnion(mask) }
        }
        beyond.formIntersection(rows)
        tied.formIntersection(rows)
        return (beyond, tied)
    }

    /// The rows that have each score, from the least possible one up.
    private func rowsByScore(ofBlock position: Int) throws -> [RowMask] {
        if let masks = known.withLock({ $0[position] }) { return masks }
        let (all, none) = (RowMask(all: index.blocks[position].count), RowMask(none: index.blocks[position].count))
        var masks = [all]
        for test in tests {
            let (starts, whole) = try (test.startsName.rows(ofBlock: position), test.isWhole.rows(ofBlock: position))
            let named = whole.isEmpty || starts.isEmpty ? none : try test.isWholeInName.rows(ofBlock: position)
            let tiers = [
                all.subtracting(starts).subtracting(whole), starts.subtracting(whole), whole.subtracting(named), named,
            ]
            var sums = [RowMask](repeating: none, count: masks.count + tiers.count - 1)
            for (gain, tier) in tiers.enumerated() where !tier.isEmpty {
                for (score, var mask) in masks.enumerated() where !mask.isEmpty {
                    mask.formIntersection(tier)
                    sums[score + gain].formUnion(mask)
                }
            }
            masks = sums
        }
        known.withLock { $0[position] = masks }
        return masks
    }
}
