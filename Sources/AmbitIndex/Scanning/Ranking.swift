/// Finds the first records of a sorted list by always opening the node that could hold the best one.
package struct Ranking {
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
    package init(_ layers: [(selection: Selection, key: ColumnKey?)], descends: Bool) throws {
        self.descends = descends
        lists = try layers.map { selection, key in
            try List(selection: selection, field: key.map { try FieldReader($0, of: selection.index) })
        }
    }

    /// The first `limit` records that rank after `cursor`.
    package func first(_ limit: Int, after cursor: Rank?) throws -> [Rank] {
        guard limit > 0 else { return [] }
        var heap = Heap<Candidate>()
        func consider(_ node: Int, of list: Int) {
            let selection = lists[list].selection
            guard selection.coverage(of: selection.index.tree.nodes[node].extent) != .noneDo,
                selection.matcher.verdict(at: node) != .noneDo
            else { return }
            if let cursor, bound(of: node, in: lists[list], best: false) <= cursor { return }
            heap.insert(Candidate(bound: bound(of: node, in: lists[list], best: true), list: list, node: node))
        }
        for list in lists.indices {
            for node in try startingNodes(of: lists[list], hasCursor: cursor != nil) { consider(node, of: list) }
        }

        var best = Shortlist(limit: limit, cursor: cursor)
        while let candidate = heap.popLeast(), best.admits(candidate.bound) {
            let list = lists[candidate.list]
            let node = list.selection.index.tree.nodes[candidate.node]
            if node.isLeaf {
                try read(block: node.block, of: list, into: &best)
            } else {
                consider(candidate.node + 1, of: candidate.list)
                consider(node.right, of: candidate.list)
            }
        }
        best.trim()
        return best.ranks
    }

    /// The root, unless the list is sorted by text. The tree's summaries have text in another order, which is that of
    /// filters, so such a list starts from the selected blocks and their leaders.
    private func startingNodes(of list: List, hasCursor: Bool) throws -> [Int] {
        let index = list.selection.index
        guard let field = list.field, field.isText else { return index.blocks.isEmpty ? [] : [0] }
        var positions: [Int] = []
        list.selection.forEachBlock { positions.append($0) }
        for direction in hasCursor ? [descends, !descends] : [descends] {
            try index.findTextLeaders(TextLeaders.Key(field: field.key, descends: direction), ofBlocks: positions)
        }
        return positions.map { index.tree.leaves[$0] }
    }

    /// A rank that no record under the node comes before (`best`), or after.
    private func bound(of position: Int, in list: List, best: Bool) -> Rank {
        let (index, wantsGreatest) = (list.selection.index, best == descends)
        let node = index.tree.nodes[position]
        let address = RecordAddress(layer: list.selection.layer, id: best ? node.extent.firstID : node.extent.lastID)
        var value = Rank.Value.missing
        if let field = list.field, case let count = field.summaries[position].numbers.count,
            best ? count > 0 : count == node.extent.count
        {
            if field.isText {
                let key = TextLeaders.Key(field: field.key, descends: wantsGreatest)
                if let first = index.blocks[node.block].textLeaders[key]?.entries.first { value = .text(first.text) }
            } else {
                value = Rank.Value(field.limit(at: position, greatest: wantsGreatest))
            }
        }
        return Rank(value: value, address: address, descends: descends)
    }

    private func read(block position: Int, of list: List, into best: inout Shortlist) throws {
        defer { best.trimIfFull() }
        let rows = try list.selection.rows(ofBlock: position)
        guard !rows.isEmpty else { return }
        guard let field = list.field else {
            let (index, layer) = (list.selection.index, list.selection.layer)
            let ids = try index.column(.id, of: index.blocks[position]).ids
            let last = best.cutoff.flatMap { $0.address.layer == layer ? $0.address.id : nil } ?? .max
            return rows.forEachRow { if ids[$0] <= last { best.offer(rank(.missing, id: ids[$0], in: list)) } }
        }
        if field.isText {
            try read(texts: field, in: rows, ofBlock: position, of: list, into: &best)
        } else {
            try read(numbers: field, in: rows, ofBlock: position, of: list, into: &best)
        }
    }

    private func read(
        numbers field: FieldReader, in rows: RowMask, ofBlock position: Int, of list: List, into best: inout Shortlist
    ) throws {
        let (index, block) = (list.selection.index, list.selection.index.blocks[position])
        if let last = best.cutoff?.rounded, field.summaries[0].numbers.count > 0,
            let entries = try index.leaders(field.key, of: block).all(reaching: last, descends: descends)
        {
            let remainders = try field.remainders(ofBlock: position)
            for entry in entries {
                guard (0..<block.count).contains(entry.row) else { throw DamagedIndex() }
                let number = ExactNumber(
                    rounded: entry.value, remainder: remainders.isEmpty ? 0 : remainders[entry.row])
                if rows[entry.row] { best.offer(rank(Rank.Value(number), id: entry.id, in: list)) }
            }
            return
        }
        let values = try field.values(ofBlock: position)
        var rows = rows
        // Most rows lose to the current last place, which one vector comparison finds out.
        if case .numbers(let numbers) = values.column,
            let last = best.lastPlace(among: numbers, in: rows, descends: descends)
        {
            var (low, high) = descends ? (last, Double.infinity) : (-Double.infinity, last)
            if let start = best.cursor?.rounded { if descends { high = start } else { low = start } }
            rows.formIntersection(RowMask(numbers, from: low, to: high))
            guard !rows.isEmpty else { return }
        }
        let ids = try index.column(.id, of: block).ids
        rows.forEachRow { best.offer(rank(values[$0], id: ids[$0], in: list)) }
    }

    /// Comparing text is slow, so each distinct text is judged once, and most are ruled out by the block's leaders.
    private func read(
        texts field: FieldReader, in rows: RowMask, ofBlock position: Int, of list: List, into best: inout Shortlist
    ) throws {
        let (index, block) = (list.selection.index, list.selection.index.blocks[position])
        let (values, ids) = try (field.values(ofBlock: position), index.column(.id, of: block).ids)
        let text = values.column.text
        let leaders = block.textLeaders[TextLeaders.Key(field: field.key, descends: descends)]
        let reached = leaders?.codes { best.reaches(.text($0)) }
        // Whether the rows with each code may be listed, once that is known.
        var verdicts = [Bool?](repeating: reached == nil ? nil : false, count: text.words.count + 1)
        for code in [0] + (reached ?? []) { verdicts[Int(code)] = nil }
        rows.forEachRow { row in
            let code = Int(text.codes[row])
            if verdicts[code] == nil { verdicts[code] = best.reaches(values[row]) && !best.hasPassed(values[row]) }
            if verdicts[code] == true { best.offer(rank(values[row], id: ids[row], in: list)) }
        }
    }

    private func rank(_ value: Rank.Value, id: Int64, in list: List) -> Rank {
        Rank(value: value, address: RecordAddress(layer: list.selection.layer, id: id), descends: descends)
    }
}
