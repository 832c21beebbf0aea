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
    private let known = Locked([Int: [(score: Int, rows: RowMask)]]())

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
        return { [self] row in key(.number(Double(masks.first { $0.rows[row] }?.score ?? 0))) }
    }

    func compare(_ rows: RowMask, ofBlock position: Int, with key: Rank.Key, after: Bool) throws -> (
        beyond: RowMask, tied: RowMask
    ) {
        var (beyond, tied) = (rows, RowMask?.none)
        for (score, mask) in try rowsByScore(ofBlock: position) {
            let precedes = self.key(.number(Double(score))).precedes(key)
            if precedes == nil { tied = mask }
            if precedes != !after { beyond = beyond.subtracting(mask) }
        }
        tied?.formIntersection(rows)
        return (beyond, tied ?? RowMask(none: rows.rowCount))
    }

    /// The block's rows, divided by their scores, with the best first. Most blocks have one or two.
    fileprivate func rowsByScore(ofBlock position: Int) throws -> [(score: Int, rows: RowMask)] {
        if let masks = known.withLock({ $0[position] }) { return masks }
        var masks = [(score: tests.count, rows: RowMask(all: index.blocks[position].count))]
        /// Moves the rows that pass to a higher score.
        func add(_ points: Int, to passing: RowMask) {
            guard !passing.isEmpty else { return }
            var next: [(score: Int, rows: RowMask)] = []
            for (score, rows) in masks {
                var raised = rows
                raised.formIntersection(passing)
                for (score, part) in [(score, rows.subtracting(passing)), (score + points, raised)] where !part.isEmpty
                {
                    if let same = next.firstIndex(where: { $0.score == score }) {
                        next[same].rows.formUnion(part)
                    } else {
                        next.append((score, part))
                    }
                }
            }
            masks = next
        }
        for test in tests {
            let (starts, whole) = try (test.startsName.rows(ofBlock: position), test.isWhole.rows(ofBlock: position))
            guard !whole.isEmpty else {
                add(1, to: starts)
                continue
            }
            add(1, to: starts.subtracting(whole))
            add(2, to: whole)
            if !starts.isEmpty { try add(1, to: test.isWholeInName.rows(ofBlock: position)) }
        }
        masks.sort { $0.score > $1.score }
        known.withLock { $0[position] = masks }
        return masks
    }
}

/// Finds the few blocks that can hold the first rows of a list that is sorted by relevance alone.
///
/// No summary tells a block's best score, so a ``Ranking`` would read every block, on one core. The walk reads their
/// words anyway, on all cores.
struct BestMatchesAggregator: Aggregator {
    /// Each block's first row.
    private var found: [(node: Int, score: Int, id: Int64)] = []
    private let column: RelevanceColumn

    init(of column: RelevanceColumn) { self.column = column }

    /// The first `limit` rows lie in the `limit` blocks whose own first rows come first.
    func starts(limit: Int) -> [Ranking.Start] {
        found.least(limit) { ($1.score, $0.id) < ($0.score, $1.id) }.map { ($0.node, .number(Double($0.score))) }
    }

    mutating func add(_ block: SelectedBlock) throws {
        guard try block.count() > 0 else { return }
        for (score, var rows) in try column.rowsByScore(ofBlock: block.position) {
            try rows.formIntersection(block.rows())
            guard !rows.isEmpty else { continue }
            return try found.append(
                (block.node, score, block.index.leastID(among: rows, of: block.index.blocks[block.position])))
        }
    }

    mutating func merge(_ other: BestMatchesAggregator) { found += other.found }
}
