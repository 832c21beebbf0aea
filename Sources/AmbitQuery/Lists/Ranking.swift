import AmbitIndex
import AmbitSupport

/// A top-N search: finds the first records of a sorted list by always opening the node that could hold the best one.
struct Ranking {
    private struct Candidate: Comparable {
        /// No record under the node ranks before this.
        let bound: Rank
        let list: Int
        let node: Int

        static func < (one: Candidate, other: Candidate) -> Bool { one.bound < other.bound }
    }

    struct List {
        let selection: Selection
        let field: FieldReader?
    }

    let lists: [List]
    let descends: Bool

    /// Takes each layer with the field that it is sorted by, or nil to sort it as if every value were missing.
    init(_ layers: [(selection: Selection, key: ColumnKey?)], descends: Bool) throws {
        self.descends = descends
        lists = try layers.map { selection, key in
            try List(selection: selection, field: key.map { try FieldReader($0, of: selection.index) })
        }
    }

    /// The first `limit` records that rank after `cursor`.
    func first(_ limit: Int, after cursor: Rank?) throws -> [Rank] {
        guard limit > 0 else { return [] }
        var (heap, best) = (Heap<Candidate>(), TopN(limit: limit, cursor: cursor))
        func consider(_ node: Int, of list: Int) throws {
            guard lists[list].selection.match(at: node) != .noRows else { return }
            if let cursor, try bound(of: node, in: lists[list], best: false) <= cursor { return }
            let first = try bound(of: node, in: lists[list], best: true)
            if best.admits(first) { heap.insert(Candidate(bound: first, list: list, node: node)) }
        }
        for list in lists.indices {
            for node in try startingNodes(of: lists[list], hasCursor: cursor != nil) { try consider(node, of: list) }
        }

        while let candidate = heap.popLeast(), best.admits(candidate.bound) {
            let list = lists[candidate.list]
            let node = list.selection.index.tree.nodes[candidate.node]
            if node.isLeaf {
                try read(block: node.block, of: list, into: &best)
            } else {
                try consider(candidate.node + 1, of: candidate.list)
                try consider(node.right, of: candidate.list)
            }
        }
        best.trim()
        return best.ranks
    }

    /// The root, unless the list is sorted by text. The tree's summaries order text as filters do and not by collation,
    /// so they give no bounds. Such a list starts from every selected block, bounded by its top texts.
    private func startingNodes(of list: List, hasCursor: Bool) throws -> [Int] {
        let index = list.selection.index
        guard let field = list.field, field.isText else { return index.blocks.isEmpty ? [] : [0] }
        let positions = list.selection.blocks
        // Compute the top texts on all cores. Later sorts find them cached.
        _ = try parallelMap(positions, ifMoreThan: 1) { position in
            for direction in hasCursor ? [descends, !descends] : [descends] {
                _ = try index.topTexts(field.key, of: index.blocks[position], descends: direction)
            }
        }
        return positions.map { index.tree.leaves[$0] }
    }

    /// A rank that no record under the node comes before (`best`), or after.
    private func bound(of position: Int, in list: List, best: Bool) throws -> Rank {
        let (index, wantsGreatest) = (list.selection.index, best == descends)
        let node = index.tree.nodes[position]
        let id = RecordID(layer: list.selection.layer, row: best ? node.extent.firstID : node.extent.lastID)
        var value = IndexValue.missing
        if let field = list.field, case let count = field.summaries[position].numbers.count,
            best ? count > 0 : count == node.extent.count
        {
            if field.isText {
                let top = try index.topTexts(field.key, of: index.blocks[node.block], descends: wantsGreatest)
                if let first = top.entries.first { value = .text(first.text) }
            } else {
                value = IndexValue(field.limit(at: position, greatest: wantsGreatest))
            }
        }
        return Rank(value: value, id: id, descends: descends)
    }

    private func read(block position: Int, of list: List, into best: inout TopN) throws {
        defer { best.trimIfFull() }
        let rows = try list.selection.rows(ofBlock: position)
        guard !rows.isEmpty else { return }
        guard let field = list.field else {
            let (index, layer) = (list.selection.index, list.selection.layer)
            let ids = try index.column(.id, of: index.blocks[position]).ids
            let last = best.cutoff.flatMap { $0.id.layer == layer ? $0.id.row : nil } ?? .max
            return rows.forEachRow { if ids[$0] <= last { best.offer(rank(.missing, id: ids[$0], in: list)) } }
        }
        if field.isText {
            try read(texts: field, in: rows, ofBlock: position, of: list, into: &best)
        } else {
            try read(numbers: field, in: rows, ofBlock: position, of: list, into: &best)
        }
    }

    private func read(
        numbers field: FieldReader, in rows: RowMask, ofBlock position: Int, of list: List, into best: inout TopN
    ) throws {
        let (index, block) = (list.selection.index, list.selection.index.blocks[position])
        if let last = best.cutoff?.rounded, field.summaries[0].numbers.count > 0,
            let entries = try index.topRows(field.key, of: block).all(reaching: last, descends: descends)
        {
            let remainders = try field.remainders(ofBlock: position)
            for entry in entries {
                guard (0..<block.count).contains(entry.row) else { throw DamagedIndex() }
                let number = ExactNumber(
                    rounded: entry.value, remainder: remainders.isEmpty ? 0 : remainders[entry.row])
                if rows[entry.row] { best.offer(rank(IndexValue(number), id: entry.id, in: list)) }
            }
            return
        }
        let values = try field.values(ofBlock: position)
        var rows = rows
        // Most rows rank after the cutoff, which one vector comparison finds out.
        if case .numbers(let numbers) = values.column,
            let last = best.worstListedValue(among: numbers, in: rows, descends: descends)
        {
            var (low, high) = descends ? (last, Double.infinity) : (-Double.infinity, last)
            if let start = best.cursor?.rounded { if descends { high = start } else { low = start } }
            rows.formIntersection(RowMask(numbers, from: low, to: high))
            guard !rows.isEmpty else { return }
        }
        let ids = try index.column(.id, of: block).ids
        rows.forEachRow { best.offer(rank(values[$0], id: ids[$0], in: list)) }
    }

    /// Collation is slow, so each distinct text is tested once, and most are ruled out by the block's top texts.
    private func read(
        texts field: FieldReader, in rows: RowMask, ofBlock position: Int, of list: List, into best: inout TopN
    ) throws {
        let (index, block) = (list.selection.index, list.selection.index.blocks[position])
        let (values, ids) = try (field.values(ofBlock: position), index.column(.id, of: block).ids)
        let text = values.column.text
        let reached = try index.topTexts(field.key, of: block, descends: descends).codes { best.reaches(.text($0)) }
        // Whether the rows with each code may be listed, once that is known.
        var matches = [Bool?](repeating: reached == nil ? nil : false, count: text.strings.count + 1)
        for code in [0] + (reached ?? []) { matches[Int(code)] = nil }
        rows.forEachRow { row in
            let code = Int(text.codes[row])
            if matches[code] == nil { matches[code] = best.reaches(values[row]) && !best.hasPassed(values[row]) }
            if matches[code] == true { best.offer(rank(values[row], id: ids[row], in: list)) }
        }
    }

    private func rank(_ value: IndexValue, id: Int64, in list: List) -> Rank {
        Rank(value: value, id: RecordID(layer: list.selection.layer, row: id), descends: descends)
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

    /// Whether a record with this value could tie with the cutoff, or come before it.
    func reaches(_ value: IndexValue) -> Bool { cutoff.map { $0.replacing(value) <= $0 } ?? true }

    /// Whether every record with this value was on an earlier page.
    func hasPassed(_ value: IndexValue) -> Bool { cursor.map { $0.replacing(value) < $0 } ?? false }

    mutating func offer(_ rank: Rank) {
        guard admits(rank), cursor.map({ $0 < rank }) ?? true else { return }
        ranks.append(rank)
        if ranks.count / 2 >= limit { trim() }
    }

    /// The worst value with which one of these rows could be listed, if that is known.
    func worstListedValue(among values: [Double], in rows: RowMask, descends: Bool) -> Double? {
        if let last = cutoff?.rounded { return last }
        guard cursor == nil, rows.count / 2 > limit else { return nil }
        // Choosing among plain numbers is far quicker than offering them all.
        var chosen: [Double] = []
        rows.forEachRow { if !values[$0].isNaN { chosen.append(values[$0]) } }
        guard chosen.count >= limit else { return nil }
        if limit <= 256 { return chosen.least(limit) { descends ? $0 > $1 : $0 < $1 }.last }
        chosen.sort(byKey: { $0.sortKey })
        return chosen[descends ? chosen.count - limit : limit - 1]
    }

    mutating func trimIfFull() { if ranks.count - limit >= (cutoff == nil ? 0 : max(1, limit / 4)) { trim() } }

    mutating func trim() {
        ranks = ranks.sortedRanks()
        guard ranks.count >= limit else { return }
        ranks.removeLast(ranks.count - limit)
        cutoff = ranks.last
    }
}
