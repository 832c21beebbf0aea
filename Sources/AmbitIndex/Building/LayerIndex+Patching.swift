import AmbitGeometry

/// A row that has been added, changed or deleted since an index was made.
package struct RowChange {
    package let id: Int64
    /// Whether the index may hold the row.
    package let existed: Bool
    /// Where the row was, if that is known. It saves a search through every block.
    package let oldPosition: Coordinate?

    package init(id: Int64, existed: Bool, oldPosition: Coordinate?) {
        (self.id, self.existed, self.oldPosition) = (id, existed, oldPosition)
    }
}

extension LayerIndex {
    private typealias Arrival = (key: SortKey, row: Int)

    /// Returns the index as it is after `changes`, which ascend by id and name each row once.
    ///
    /// Only the blocks that they touch are replaced. The result is nil if a line has gained its first untimed fix
    /// or lost its last, since the whole line then takes another order and must be built again.
    package func applying(_ changes: [RowChange]) throws -> LayerIndex? {
        let table = try setup.storageLock.withLock { try setup.storage.rows(setup.rowKeys, ids: changes.map(\.id)) }
        let changed = IDSet(changes.map(\.id))
        let (arrivals, newGroups) = try route(table)
        let touched = blocks(thatMayHold: changes.filter(\.existed)).union(
            arrivals.indices.filter { !arrivals[$0].isEmpty }
        ).sorted()

        let replacements = try inSlices(of: touched.count, inParallel: touched.count > 16) { slice in
            try touched[slice].map { try patch(blocks[$0], removing: changed, adding: arrivals[$0], from: table) }
        }
        var pieces = blocks.map { [$0] }
        for (index, replacement) in zip(touched, replacements.joined()) { pieces[index] = replacement }
        var result = Array(pieces.joined())
        if !newGroups.isEmpty {
            for group in newGroups.values { result += try patch(nil, removing: changed, adding: group, from: table) }
            result.sort { $0.outline.firstKey < $1.outline.firstKey }
        }
        guard setup.kind != .fixes || Self.linesKeepTheirOrder(result) else { return nil }
        let patched = LayerIndex(setup: setup, blocks: result)
        patched.likelyLayouts = likelyLayouts
        return patched
    }

    /// Sorts the rows of `table` into the blocks that they belong in, or else into groups that have no block yet.
    private func route(_ table: RowTable) throws -> (blocks: [[Arrival]], groups: [UInt64: [Arrival]]) {
        var keys = SortKey.keys(of: table, kind: setup.kind)
        let (firstKeys, lastKeys) = (blocks.map(\.outline.firstKey), blocks.map(\.outline.lastKey))
        if setup.kind == .fixes {
            let known = Set(firstKeys.map(\.group))
            let new = keys.filter { !known.contains($0.group) }
            let untimed = Set((firstKeys + new).filter { $0.order == 0 }.map(\.group))
            for row in keys.indices where untimed.contains(keys[row].group) { keys[row].order = 0 }
        }
        func block(for key: SortKey) -> Int? {
            let next = firstKeys.indices.partitionPoint { firstKeys[$0] > key }
            let fitsBefore = next > 0 && lastKeys[next - 1].group == key.group
            guard next < firstKeys.count, firstKeys[next].group == key.group else { return fitsBefore ? next - 1 : nil }
            guard fitsBefore else { return next }
            // Between two blocks, it joins the one with which it shares the smaller cell.
            return key > lastKeys[next - 1] && key.order ^ firstKeys[next].order < key.order ^ lastKeys[next - 1].order
                ? next : next - 1
        }
        let targets = try inSlices(of: keys.count, inParallel: keys.count > 5000) { [keys] in keys[$0].map(block) }
        var (byBlock, byGroup) = ([[Arrival]](repeating: [], count: blocks.count), [UInt64: [Arrival]]())
        for (row, target) in targets.joined().enumerated() {
            if let target {
                byBlock[target].append((keys[row], row))
            } else {
                byGroup[keys[row].group, default: []].append((keys[row], row))
            }
        }
        return (byBlock, byGroup)
    }

    private func blocks(thatMayHold changes: [RowChange]) -> Set<Int> {
        guard changes.count < blocks.count else { return Set(blocks.indices) }
        var found = Set<Int>()
        for change in changes {
            var pending = [0]
            while let index = pending.popLast() {
                let node = tree.nodes[index]
                guard node.extent.firstID <= change.id, change.id <= node.extent.lastID else { continue }
                if let position = change.oldPosition, node.extent.bounds?.contains(position) != true { continue }
                if node.isLeaf { found.insert(node.block) } else { pending += [index + 1, node.right] }
            }
        }
        return found
    }

    /// The blocks that take the place of `block`: none if it empties, and several if it overflows.
    private func patch(
        _ block: Block?, removing changed: IDSet, adding arrivals: [Arrival], from table: RowTable
    ) throws -> [Block] {
        var old: [ColumnKey: Column] = [:]
        // Nothing is cached here: after many edits, most of these columns will not be needed again.
        if let block { for key in setup.placingColumns { old[key] = try column(key, of: block, keeping: false) } }
        let oldKeys = block.map { sortKeys(of: $0, columns: old) } ?? []
        let arrivals = arrivals.sorted { $0.key < $1.key }
        var (keys, picks): ([SortKey], [Int32]) = ([], [])
        keys.reserveCapacity(oldKeys.count + arrivals.count)
        picks.reserveCapacity(oldKeys.count + arrivals.count)
        var arrived = 0
        for (row, key) in oldKeys.enumerated() where !changed.contains(key.id) {
            while arrived < arrivals.count, arrivals[arrived].key < key {
                keys.append(arrivals[arrived].key)
                picks.append(~Int32(arrived))
                arrived += 1
            }
            keys.append(key)
            picks.append(Int32(row))
        }
        if let block, arrivals.isEmpty, keys.count == oldKeys.count { return [block] }
        keys += arrivals[arrived...].map(\.key)
        picks += (arrived..<arrivals.count).map { ~Int32($0) }

        return setup.cut(keys.indices) { keys[$0] }.map { run in
            var (piece, rows) = (Array(picks[run]), [Int]())
            for index in piece.indices where piece[index] < 0 {
                rows.append(arrivals[Int(~piece[index])].row)
                piece[index] = ~Int32(rows.count - 1)
            }
            let added = setup.blockColumns(of: table, at: rows)
            let placing = block == nil ? added : Self.pick(piece, from: old, extra: added)
            return Block(
                origin: Self.origin(picking: piece, from: block, added: added), placing: placing, kind: setup.kind,
                first: keys[run.lowerBound], last: keys[run.upperBound - 1])

        }
    }

    private func sortKeys(of block: Block, columns: [ColumnKey: Column]) -> [SortKey] {
        let (group, ids) = (block.group, columns[.id]?.ids ?? [])
        let orders: [UInt64]
        if group == SortKey.unplaced || setup.kind == .fixes && block.outline.firstKey.order == 0 {
            orders = ids.map { _ in 0 }
        } else if setup.kind == .fixes {
            orders = (columns[.time]?.numbers ?? []).map(SortKey.order(ofTime:))
        } else {
            orders = zip(columns[.x]?.grid ?? [], columns[.y]?.grid ?? []).map { GridPoint(x: $0, y: $1).curveOrder }
        }
        return ids.indices.map { SortKey(group: group, order: orders[$0], id: ids[$0]) }
    }

    /// Lays a patch straight over the saved block, so that repeated edits never make a chain.
    private static func origin(picking picks: [Int32], from block: Block?, added: [ColumnKey: Column]) -> Block.Origin {
        guard let block else { return .memory(added) }
        switch block.origin {
        case .saved: return .patched(base: block, picks: picks, added: added)
        case .memory(let columns): return .memory(pick(picks, from: columns, extra: added))
        case .patched(let base, let earlierPicks, let earlier):
            var addedPicks: [Int32] = []
            let basePicks = picks.map { pick -> Int32 in
                if pick >= 0, earlierPicks[Int(pick)] >= 0 { return earlierPicks[Int(pick)] }
                addedPicks.append(pick >= 0 ? ~earlierPicks[Int(pick)] : pick)
                return ~Int32(addedPicks.count - 1)
            }
            return .patched(base: base, picks: basePicks, added: pick(addedPicks, from: earlier, extra: added))
        }
    }

    private static func pick(
        _ picks: [Int32], from columns: [ColumnKey: Column], extra: [ColumnKey: Column]
    ) -> [ColumnKey: Column] {
        Dictionary(uniqueKeysWithValues: columns.map { ($0, $1.picking(picks, extra: extra[$0] ?? $1)) })
    }

    /// Whether exactly the lines that have an untimed fix run in the order of their ids.
    private static func linesKeepTheirOrder(_ blocks: [Block]) -> Bool {
        let untimed = Set(blocks.filter { $0.outline.extent.untimed > 0 }.map(\.group))
        return blocks.allSatisfy {
            $0.group == SortKey.unplaced
                || untimed.contains($0.group) == ($0.outline.firstKey.order == 0)
                    && untimed.contains($0.group) == ($0.outline.lastKey.order == 0)
        }
    }
}
