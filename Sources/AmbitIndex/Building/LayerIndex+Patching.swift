import AmbitGeometry
import AmbitSupport

/// The rows that have been added, changed or deleted since an index was made.
package struct RowChanges {
    /// The ids of the changed rows, ascending and without repeats.
    package private(set) var ids: [Int64] = []
    /// The rows whose old versions must leave the index, each with its old position if that is known. Nil means that
    /// any of `ids` may be in any block.
    let removals: [(id: Int64, position: Coordinate?)]?
    /// The change log's copies of rows as they were just after a change, which save reading the table.
    private let copies: [RowTable]
    /// The copies that no later change has outdated, as row numbers in the concatenation of `copies`.
    private var current: [Int] = []
    /// The ids whose last change has no copy, so that they must be read from the table.
    private var uncopied: [Int64] = []
    /// Whether each line stays in the order that it has, even if it loses its untimed fixes.
    fileprivate var keepsOrder = false

    /// Takes every change in the order that it was made, and a copy of the row for each that says it has one.
    package init(
        _ changes: [(id: Int64, isCopied: Bool)], copies: [RowTable], removals: [(id: Int64, position: Coordinate?)]?
    ) {
        (self.copies, self.removals) = (copies, removals)
        var copy = -1
        var entries = [(id: Int64, copy: Int)](count: changes.count) {
            if changes[$0].isCopied { copy += 1 }
            return (changes[$0].id, changes[$0].isCopied ? copy : -1)
        }
        // The sort is stable, so a row's last change stays its last.
        if zip(changes, changes.dropFirst()).contains(where: { $0.id > $1.id }) { entries.sort { $0.id < $1.id } }
        ids.reserveCapacity(entries.count)
        current.reserveCapacity(copy + 1)
        for (index, (id, copy)) in entries.enumerated() where index + 1 == entries.count || entries[index + 1].id != id
        {
            ids.append(id)
            if copy < 0 { uncopied.append(id) } else { current.append(copy) }
        }
    }

    /// Takes rows out although the table still has them. `samples` has one of them from each block that holds any.
    ///
    /// The rows of `replacements` take the place of those with their ids, and must lie where those do.
    package init(hiding ids: [Int64], samples: [(id: Int64, position: Coordinate?)], replacements: RowTable) {
        (self.ids, copies, removals, keepsOrder) = ((ids + replacements.ids).sorted(), [replacements], samples, true)
        current = Array(replacements.ids.indices)
    }

    /// The changed rows that still exist, as they now are: the chosen `rows` of `table`.
    func remainingRows(in setup: IndexSetup) throws -> (table: RowTable, rows: [Int]) {
        let read = try setup.rows(setup.rowKeys, ids: uncopied)
        let table = RowTable(joining: copies + [read])
        return (table, current + table.ids.indices.suffix(read.ids.count))
    }
}

extension LayerIndex {
    /// Reads whole rows from the table, and changes the numbers of one column.
    package func rows(_ ids: [Int64], changing key: ColumnKey, by change: (Double) -> Double) throws -> RowTable {
        var table = try setup.rows(setup.rowKeys, ids: ids)
        if !ids.isEmpty { table[key] = table[key].map(change) }
        return table
    }

    /// Returns the index as it is after `changes`.
    ///
    /// Only the blocks that they touch are replaced. The result is nil if a line has gained its first untimed fix
    /// or lost its last, since the whole line then takes another order and must be built again.
    ///
    /// For a track, `renewing` gets the new blocks, and replaces those whose derived parts depend on a changed
    /// neighbour.
    package func applying(_ changes: RowChanges, renewing: ([Block]) throws -> [Block] = { $0 }) throws -> IndexState? {
        let (table, rows) = try changes.remainingRows(in: setup)
        let changed = IDSet(changes.ids)
        let (insertions, newGroups) = try assign(rows, of: table)
        let touched = blocks(thatMayHold: changes).union(
            insertions.indices.filter { !insertions[$0].isEmpty }
        ).sorted()

        let replacements = try inSlices(of: touched.count, inParallel: touched.count > 16) { slice in
            try touched[slice].map { try replace(blocks[$0], removing: changed, adding: insertions[$0], from: table) }
        }
        var (result, next) = ([Block](), 0)
        result.reserveCapacity(blocks.count)
        for (index, replacement) in zip(touched, replacements.joined()) {
            result += blocks[next..<index]
            result += replacement
            next = index + 1
        }
        result += blocks[next...]
        if !newGroups.isEmpty {
            for group in newGroups.values { result += try replace(nil, removing: changed, adding: group, from: table) }
            result.sort { $0.header.firstKey < $1.header.firstKey }
        }
        guard setup.kind != .fixes || changes.keepsOrder || Self.linesKeepTheirOrder(result) else { return nil }
        let keepsShape =
            setup.kind != .fixes && newGroups.isEmpty && touched.count <= blocks.count / 8
            && replacements.joined().allSatisfy { $0.count == 1 }
        if keepsShape { return IndexState(state, replacing: touched, in: result) }
        return try IndexState(
            blocks: setup.kind == .fixes ? renewing(result) : result, kind: setup.kind, fields: setup.fields,
            earlierRanges: state.earlierRanges.value)
    }

    /// Assigns each of `rows` to the block that it belongs in, or to its group if that has no block yet.
    private func assign(_ rows: [Int], of table: RowTable) throws -> (
        blocks: [[InsertedRow]], groups: [UInt64: [InsertedRow]]
    ) {
        var keys = SortKey.keys(of: table, kind: setup.kind)
        let (firstKeys, lastKeys) = (blocks.map { $0.header.firstKey }, blocks.map { $0.header.lastKey })
        if setup.kind == .fixes {
            let known = Set(firstKeys.map(\.group))
            let new = keys[rows].filter { !known.contains($0.group) }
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
        let targets = try inSlices(of: rows.count, inParallel: rows.count > 5000) { [keys] in
            rows[$0].map { block(for: keys[$0]) }
        }
        var counts = [Int](repeating: 0, count: blocks.count)
        for case let target? in targets.joined() { counts[target] += 1 }
        var (byBlock, byGroup) = (counts.map { _ in [InsertedRow]() }, [UInt64: [InsertedRow]]())
        for index in blocks.indices where counts[index] > 0 { byBlock[index].reserveCapacity(counts[index]) }
        for (row, target) in zip(rows, targets.joined()) {
            if let target {
                byBlock[target].append((keys[row], row))
            } else {
                byGroup[keys[row].group, default: []].append((keys[row], row))
            }
        }
        return (byBlock, byGroup)
    }

    private func blocks(thatMayHold changes: RowChanges) -> Set<Int> {
        guard let removals = changes.removals, !blocks.isEmpty else {
            let first = changes.ids.first ?? .max
            return Set(blocks.indices.filter { blocks[$0].header.extent.lastID >= first })
        }
        var found = Set<Int>()
        for change in removals {
            var pending = [0]
            while let index = pending.popLast() {
                let node = tree.nodes[index]
                guard node.extent.firstID <= change.id, change.id <= node.extent.lastID else { continue }
                if let position = change.position, node.extent.bounds?.contains(position) != true { continue }
                if node.isLeaf { found.insert(node.block) } else { pending += [index + 1, node.right] }
            }
        }
        return found
    }

    /// Whether exactly the lines that have an untimed fix run in the order of their ids.
    private static func linesKeepTheirOrder(_ blocks: [Block]) -> Bool {
        let untimed = Set(blocks.filter { $0.header.extent.untimed > 0 }.map(\.group))
        return blocks.allSatisfy {
            $0.group == SortKey.unplaced
                || untimed.contains($0.group) == ($0.header.firstKey.order == 0)
                    && untimed.contains($0.group) == ($0.header.lastKey.order == 0)
        }
    }
}

extension LayerIndex {
    /// A row of a table that is to join a block.
    fileprivate typealias InsertedRow = (key: SortKey, row: Int)

    /// The blocks that take the place of `block`: none if it empties, and several if it overflows.
    fileprivate func replace(
        _ block: Block?, removing changed: IDSet, adding insertions: [InsertedRow], from table: RowTable
    ) throws -> [Block] {
        // Nothing is cached here: after many edits, most of these columns will not be needed again.
        func load(_ key: ColumnKey) throws -> Column? { try block.map { try column(key, of: $0, keeping: false) } }
        let ids = try load(.id)?.ids ?? []
        let removed = changed.positions(in: ids)
        if let block, insertions.isEmpty, removed.isEmpty { return [block] }
        if insertions.isEmpty, removed.count == ids.count { return [] }

        var old: [ColumnKey: Column] = [.id: .ids(ids)]
        for key in [ColumnKey.x, .y] + (setup.kind == .fixes ? [.time] : []) { old[key] = try load(key) }
        let (group, orders) = (block?.group ?? 0, block.map { sortOrders(of: $0, columns: old) } ?? [])
        let insertions = insertions.sorted { $0.key < $1.key }
        let rowMap = Self.merge(orders: orders, ids: ids, without: removed, with: insertions)
        func sortKey(_ index: Int) -> SortKey {
            let pick = Int(rowMap[index])
            return pick < 0 ? insertions[~pick].key : SortKey(group: group, order: orders[pick], id: ids[pick])
        }
        let runs = setup.cut(rowMap.indices, among: extent.count, key: sortKey)

        // Latitudes and longitudes are half of the bytes and serve only for the bounds, so avoid loading them.
        let kept = runs.count == 1 ? block.map { unchangedBounds(of: $0, columns: old, without: removed) } ?? [:] : [:]
        for key in setup.placingColumns where old[key] == nil && kept[key] == nil { old[key] = try load(key) }

        func makeBlock(_ run: Range<Int>) -> Block {
            // A run's inserted rows are consecutive, and its row map counts them from its own first.
            let first = rowMap[run].first { $0 < 0 }.map { ~$0 } ?? 0
            let last = rowMap[run].last { $0 < 0 }.map { ~$0 } ?? -1
            let piece = first == 0 ? Array(rowMap[run]) : rowMap[run].map { $0 < 0 ? $0 + first : $0 }
            let added = setup.blockColumns(of: table, at: insertions[Int(first)..<Int(last + 1)].map(\.row))
            var placing = block == nil ? added : Self.pick(piece, from: old, extra: added)
            for (key, edges) in kept { placing[key] = .numbers(edges + (added[key]?.numbers ?? [])) }
            return Block(
                origin: Self.origin(picking: piece, from: block, added: added), placing: placing, kind: setup.kind,
                first: sortKey(run.lowerBound), last: sortKey(run.upperBound - 1))
        }
        return try inSlices(of: runs.count, inParallel: runs.count > 16) { runs[$0].map(makeBlock) }.flatMap { $0 }
    }

    /// Merges the rows that stay with those that are inserted, as a row map. All four lists ascend.
    private static func merge(orders: [UInt64], ids: [Int64], without removed: [Int], with insertions: [InsertedRow])
        -> [Int32]
    {
        var (row, left, inserted) = (0, 0, 0)
        return Array(count: ids.count - removed.count + insertions.count) { _ in
            while left < removed.count, removed[left] == row { (row, left) = (row + 1, left + 1) }
            if inserted < insertions.count, case let key = insertions[inserted].key,
                row == ids.count || (key.order, key.id) < (orders[row], ids[row])
            {
                inserted += 1
                return ~Int32(inserted - 1)
            }
            row += 1
            return Int32(row - 1)
        }
    }

    private func sortOrders(of block: Block, columns: [ColumnKey: Column]) -> [UInt64] {
        if block.group == SortKey.unplaced || setup.kind == .fixes && block.header.firstKey.order == 0 {
            return Array(repeating: 0, count: block.count)
        }
        if setup.kind == .fixes { return (columns[.time]?.numbers ?? []).map(\.sortKey) }
        let (xs, ys) = (columns[.x]?.grid ?? [], columns[.y]?.grid ?? [])
        return Array(count: min(xs.count, ys.count)) { GridPoint(x: xs[$0], y: ys[$0]).curveOrder }
    }

    /// The block's least and greatest longitude and latitude, for each axis on which no removed row lies on the edge of
    /// its bounds.
    private func unchangedBounds(of block: Block, columns: [ColumnKey: Column], without removed: [Int]) -> [ColumnKey:
        [Double]]
    {
        guard setup.kind != .shapes, block.group != SortKey.unplaced else { return [:] }
        // A margin of one grid step, since rounding to the grid need not keep the order of two neighbours.
        func areInside(_ axis: ColumnKey, _ low: UInt32, _ high: UInt32) -> Bool {
            let steps = columns[axis]?.grid ?? []
            return removed.allSatisfy { Int64(steps[$0]) > Int64(low) + 1 && Int64(steps[$0]) < Int64(high) - 1 }
        }
        let extent = block.header.extent
        var edges: [ColumnKey: [Double]] = [:]
        if areInside(.x, extent.low.x, extent.high.x) { edges[.longitude] = [extent.west, extent.east] }
        if areInside(.y, extent.low.y, extent.high.y) { edges[.latitude] = [extent.south, extent.north] }
        return edges
    }

    /// The origin of an edited block. A patch of a patch is flattened onto the saved block, so that repeated edits
    /// never make a chain.
    private static func origin(picking rowMap: [Int32], from block: Block?, added: [ColumnKey: Column]) -> Block.Origin
    {
        guard let block else { return .memory(added) }
        switch block.origin {
        case .saved: return .patched(base: block, rowMap: rowMap, added: added)
        case .renewed(let base): return .patched(base: base, rowMap: rowMap, added: added)
        case .memory(let columns): return .memory(pick(rowMap, from: columns, extra: added))
        case .patched(let base, let earlierMap, let earlier):
            var addedMap: [Int32] = []
            addedMap.reserveCapacity(rowMap.count / 8)
            let baseMap = [Int32](count: rowMap.count) { index in
                let pick = rowMap[index]
                if pick >= 0, earlierMap[Int(pick)] >= 0 { return earlierMap[Int(pick)] }
                addedMap.append(pick >= 0 ? ~earlierMap[Int(pick)] : pick)
                return ~Int32(addedMap.count - 1)
            }
            return .patched(base: base, rowMap: baseMap, added: pick(addedMap, from: earlier, extra: added))
        }
    }

    /// Applies `rowMap` to each column. A column that either side lacks is left out, since some of its rows would be
    /// unknown.
    private static func pick(
        _ rowMap: [Int32], from columns: [ColumnKey: Column], extra: [ColumnKey: Column]
    ) -> [ColumnKey: Column] {
        var picked: [ColumnKey: Column] = [:]
        for (key, column) in columns { picked[key] = extra[key].map { column.picking(rowMap, extra: $0) } }
        return picked
    }
}
