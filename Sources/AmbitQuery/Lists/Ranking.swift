import AmbitIndex
import AmbitSupport

/// A top-N search: finds the first records of a sorted list by always opening the node that could hold the best one.
struct Ranking {
    /// A node to start from and, if that is known better than from its summary, the best first key under it.
    typealias Start = (node: Int, best: IndexValue?)

    /// A class, since the heap would otherwise copy two ranks for each comparison.
    private final class Candidate: Comparable {
        /// No record under the node ranks before this.
        let bound: Rank
        let list: Int
        let node: Int

        init(bound: Rank, list: Int, node: Int) { (self.bound, self.list, self.node) = (bound, list, node) }

        static func < (one: Candidate, other: Candidate) -> Bool { one.bound < other.bound }
        static func == (one: Candidate, other: Candidate) -> Bool { one.bound == other.bound }
    }

    /// One layer's selected records, and its column for each sort key, of which there is at least one.
    struct List {
        let selection: Selection
        let columns: [any SortColumn]
    }

    let lists: [List]

    /// The first `limit` records that rank after `cursor`. `starts` may have, for each list, nodes that hold all of
    /// those.
    func first(_ limit: Int, after cursor: Rank?, from starts: [[Start]?] = []) throws -> [Rank] {
        guard limit > 0 else { return [] }
        // A cursor has only the stored values, from which a developer's own must be decoded again.
        let cursor = cursor.flatMap { cursor in
            lists.first.map { list in
                let keys = zip(list.columns, cursor.keys).map { $0.key($1.value) }
                return Rank(keys, id: cursor.id)
            }
        }
        var (heap, best) = (Heap<Candidate>(), TopN(limit: limit, cursor: cursor))
        func consider(_ node: Int, of list: Int, best value: IndexValue? = nil) throws {
            guard lists[list].selection.match(at: node) != .noRows else { return }
            if let cursor, try lists[list].bound(at: node, isBest: false) <= cursor { return }
            var bound = try lists[list].bound(at: node, isBest: true)
            if let value { bound.first = lists[list].columns[0].key(value) }
            if best.admits(bound) { heap.insert(Candidate(bound: bound, list: list, node: node)) }
        }
        for list in lists.indices {
            let given = list < starts.count ? starts[list] : nil
            for (node, value) in try given ?? lists[list].starts(hasCursor: cursor != nil) {
                try consider(node, of: list, best: value)
            }
        }

        while let candidate = heap.popLeast(), best.admits(candidate.bound) {
            let list = lists[candidate.list]
            let node = list.selection.index.tree.nodes[candidate.node]
            if node.isLeaf {
                try list.read(block: node.block, into: &best)
                best.trimIfFull()
            } else {
                try consider(candidate.node + 1, of: candidate.list)
                try consider(node.right, of: candidate.list)
            }
        }
        best.trim()
        return best.ranks
    }
}

extension Ranking.List {
    /// Returns a function that gives the rank of each of `rows`.
    func ranks(ofBlock position: Int, at rows: RowMask) throws -> (Int) -> Rank {
        let keys = try columns.map { try $0.keys(ofBlock: position, at: rows) }
        let (ids, layer) = (
            try selection.index.ids(of: selection.index.blocks[position], count: rows.count), selection.layer
        )
        let (first, rest) = (keys[0], Array(keys.dropFirst()))
        return { row in
            Rank(
                first: first(row), rest: rest.isEmpty ? [] : rest.map { $0(row) },
                id: RecordID(layer: layer, row: ids(row)))
        }
    }

    /// Those of `rows` that surely rank after `rank` or, unless `after`, before it. Whole masks are compared, key by
    /// key, which is far quicker than making a rank for each row.
    func rows(among rows: RowMask, ofBlock position: Int, beyond rank: Rank, after: Bool) throws -> RowMask {
        var (found, tied) = (RowMask(none: rows.rowCount), rows)
        for (column, key) in zip(columns, rank.keys) where !tied.isEmpty {
            let compared = try column.compare(tied, ofBlock: position, with: key, after: after)
            found.formUnion(compared.beyond)
            tied = compared.tied
        }
        guard !tied.isEmpty else { return found }
        if selection.layer == rank.id.layer {
            let block = selection.index.blocks[position]
            try found.formUnion(selection.index.rows(among: tied, of: block, beyondID: rank.id.row, above: after))
        } else if (selection.layer > rank.id.layer) == after {
            found.formUnion(tied)
        }
        return found
    }

    /// The root, unless the list is sorted by text. Such a list starts from every selected block, since only blocks
    /// have bounds.
    fileprivate func starts(hasCursor: Bool) throws -> [Ranking.Start] {
        let index = selection.index
        guard let column = columns[0] as? TextSortColumn else { return index.blocks.isEmpty ? [] : [(0, nil)] }
        let leaves = selection.blocks.map { index.tree.leaves[$0] }
        // Compute the top texts on all cores. Later sorts find them cached.
        _ = try parallelMap(leaves, ifMoreThan: 1) { leaf in
            for isBest in hasCursor ? [true, false] : [true] { _ = try column.bound(at: leaf, isBest: isBest) }
        }
        return leaves.map { ($0, nil) }
    }

    /// A rank that no record under the node comes before or, unless `isBest`, after.
    fileprivate func bound(at node: Int, isBest: Bool) throws -> Rank {
        let extent = selection.index.tree.nodes[node].extent
        return try Rank(
            first: columns[0].bound(at: node, isBest: isBest),
            rest: columns.count == 1 ? [] : columns.dropFirst().map { try $0.bound(at: node, isBest: isBest) },
            id: RecordID(layer: selection.layer, row: isBest ? extent.firstID : extent.lastID))
    }

    fileprivate func read(block position: Int, into best: inout TopN) throws {
        var rows = try selection.rows(ofBlock: position)
        guard !rows.isEmpty else { return }
        if let column = columns[0] as? NumberColumn {
            if columns.count == 1, try offerTopRows(of: column, among: rows, ofBlock: position, to: &best) { return }
            if best.cutoff == nil, best.cursor == nil, rows.count / 2 > best.limit {
                try selection.index.numberPlanes(column.field.key, of: selection.index.blocks[position])
                    .keepLeading(best.limit, of: &rows, greatest: column.descends)
            }
        } else if columns.count == 1, let column = columns[0] as? TextSortColumn,
            try offerTopTexts(of: column, among: rows, ofBlock: position, to: &best)
        {
            return
        }
        for (rank, after) in [(best.cutoff, true), (best.cursor, false)] {
            guard let rank, !rows.isEmpty else { continue }
            rows = try rows.subtracting(self.rows(among: rows, ofBlock: position, beyond: rank, after: after))
        }
        guard !rows.isEmpty else { return }
        let rank = try ranks(ofBlock: position, at: rows)
        rows.forEachRow { best.offer(rank($0)) }
    }

    /// Offers rows from the block's saved top rows, which have their ids too. Returns false if those may not be all
    /// that could be listed.
    private func offerTopRows(of column: NumberColumn, among rows: RowMask, ofBlock position: Int, to best: inout TopN)
        throws -> Bool
    {
        let (field, block) = (column.field, selection.index.blocks[position])
        guard let last = best.cutoff?.first.rounded,
            let entries = try selection.index.topRows(field.key, of: block).all(
                reaching: last, descends: column.descends)
        else { return false }
        let remainders = try field.remainders(ofBlock: position)
        for entry in entries {
            guard (0..<block.count).contains(entry.row) else { throw DamagedIndex() }
            guard rows[entry.row] else { continue }
            let number = ExactNumber(rounded: entry.value, remainder: remainders.isEmpty ? 0 : remainders[entry.row])
            best.offer(Rank(first: column.key(IndexValue(number)), id: RecordID(layer: selection.layer, row: entry.id)))
        }
        return true
    }

    /// The same from the block's top texts, which saves reading all its others.
    private func offerTopTexts(
        of column: TextSortColumn, among rows: RowMask, ofBlock position: Int, to best: inout TopN
    )
        throws -> Bool
    {
        let block = selection.index.blocks[position]
        guard let cutoff = best.cutoff?.first, cutoff.value != .missing,
            let entries = try selection.index.topTexts(column.field.key, of: block, descends: column.descends)
                .entries(while: { column.key(.text($0)).precedes(cutoff) != false }),
            entries.allSatisfy({ $0.onlyRow != nil })
        else { return false }
        let ids = try selection.index.ids(of: block, count: entries.count)
        for case (let text, _, let row?) in entries where rows[row] {
            best.offer(Rank(first: column.key(.text(text)), id: RecordID(layer: selection.layer, row: ids(row))))
        }
        return true
    }
}

/// The best `limit` ranks so far. It sorts only now and then, and in between rejects any rank after `cutoff`, which was
/// the last to be kept at the latest sort.
private struct TopN {
    let limit: Int
    let cursor: Rank?
    private(set) var ranks: [Rank] = []
    private(set) var cutoff: Rank?

    init(limit: Int, cursor: Rank?) { (self.limit, self.cursor) = (limit, cursor) }

    func admits(_ rank: Rank) -> Bool { cutoff.map { rank < $0 } ?? true }

    mutating func offer(_ rank: Rank) {
        guard admits(rank), cursor.map({ $0 < rank }) ?? true else { return }
        ranks.append(rank)
        if ranks.count / 2 >= limit { trim() }
    }

    mutating func trimIfFull() { if ranks.count - limit >= (cutoff == nil ? 0 : max(1, limit / 4)) { trim() } }

    mutating func trim() {
        ranks = ranks.sortedRanks()
        guard ranks.count >= limit else { return }
        ranks.removeLast(ranks.count - limit)
        cutoff = ranks.last
    }
}
