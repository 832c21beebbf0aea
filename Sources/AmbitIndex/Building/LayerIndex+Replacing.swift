extension LayerIndex {
    /// A row of a table that is to join a block.
    typealias Arrival = (key: SortKey, row: Int)

    /// The blocks that take the place of `block`: none if it empties, and several if it overflows.
    func replace(
        _ block: Block?, removing changed: IDSet, adding arrivals: [Arrival], from table: RowTable
    ) throws -> [Block] {
        // Nothing is cached here: after many edits, most of these columns will not be needed again.
        func load(_ key: ColumnKey) throws -> Column? { try block.map { try column(key, of: $0, keeping: false) } }
        let ids = try load(.id)?.ids ?? []
        let leavers = changed.positions(in: ids)
        if let block, arrivals.isEmpty, leavers.isEmpty { return [block] }
        if arrivals.isEmpty, leavers.count == ids.count { return [] }

        var old: [ColumnKey: Column] = [.id: .ids(ids)]
        for key in [ColumnKey.x, .y] + (setup.kind == .fixes ? [.time] : []) { old[key] = try load(key) }
        let (group, orders) = (block?.group ?? 0, block.map { sortOrders(of: $0, columns: old) } ?? [])
        let arrivals = arrivals.sorted { $0.key < $1.key }
        let picks = Self.merge(orders: orders, ids: ids, without: leavers, with: arrivals)
        func sortKey(_ index: Int) -> SortKey {
            let pick = Int(picks[index])
            return pick < 0 ? arrivals[~pick].key : SortKey(group: group, order: orders[pick], id: ids[pick])
        }
        let runs = setup.cut(picks.indices, among: extent.count, key: sortKey)

        // Degrees are half of the bytes, and are wanted only for the bounds.
        let kept = runs.count == 1 ? block.map { edgesKept(by: $0, columns: old, without: leavers) } ?? [:] : [:]
        for key in setup.placingColumns where old[key] == nil && kept[key] == nil { old[key] = try load(key) }

        func makeBlock(_ run: Range<Int>) -> Block {
            // A run's arrivals are consecutive, and its picks count them from its own first.
            let first = picks[run].first { $0 < 0 }.map { ~$0 } ?? 0
            let last = picks[run].last { $0 < 0 }.map { ~$0 } ?? -1
            let piece = first == 0 ? Array(picks[run]) : picks[run].map { $0 < 0 ? $0 + first : $0 }
            let added = setup.blockColumns(of: table, at: arrivals[Int(first)..<Int(last + 1)].map(\.row))
            var placing = block == nil ? added : Self.pick(piece, from: old, extra: added)
            for (key, edges) in kept { placing[key] = .numbers(edges + (added[key]?.numbers ?? [])) }
            return Block(
                origin: Self.origin(picking: piece, from: block, added: added), placing: placing, kind: setup.kind,
                first: sortKey(run.lowerBound), last: sortKey(run.upperBound - 1))
        }
        return try inSlices(of: runs.count, inParallel: runs.count > 16) { runs[$0].map(makeBlock) }.flatMap { $0 }
    }

    /// Puts the rows that stay and those that arrive in one order, as picks. All four lists ascend.
    private static func merge(orders: [UInt64], ids: [Int64], without leavers: [Int], with arrivals: [Arrival])
        -> [Int32]
    {
        var (row, left, arrived) = (0, 0, 0)
        return Array(count: ids.count - leavers.count + arrivals.count) { _ in
            while left < leavers.count, leavers[left] == row { (row, left) = (row + 1, left + 1) }
            if arrived < arrivals.count, case let key = arrivals[arrived].key,
                row == ids.count || (key.order, key.id) < (orders[row], ids[row])
            {
                arrived += 1
                return ~Int32(arrived - 1)
            }
            row += 1
            return Int32(row - 1)
        }
    }

    private func sortOrders(of block: Block, columns: [ColumnKey: Column]) -> [UInt64] {
        if block.group == SortKey.unplaced || setup.kind == .fixes && block.outline.firstKey.order == 0 {
            return Array(repeating: 0, count: block.count)
        }
        if setup.kind == .fixes { return (columns[.time]?.numbers ?? []).map(SortKey.order(of:)) }
        let (xs, ys) = (columns[.x]?.grid ?? [], columns[.y]?.grid ?? [])
        return Array(count: min(xs.count, ys.count)) { GridPoint(x: xs[$0], y: ys[$0]).curveOrder }
    }

    /// The block's least and greatest degrees, on each axis on which none of `leavers` can have had them.
    private func edgesKept(by block: Block, columns: [ColumnKey: Column], without leavers: [Int]) -> [ColumnKey:
        [Double]]
    {
        guard setup.kind != .shapes, block.group != SortKey.unplaced else { return [:] }
        // A step to spare, since rounding need not keep the order of two neighbours.
        func areInside(_ axis: ColumnKey, _ low: UInt32, _ high: UInt32) -> Bool {
            let steps = columns[axis]?.grid ?? []
            return leavers.allSatisfy { Int64(steps[$0]) > Int64(low) + 1 && Int64(steps[$0]) < Int64(high) - 1 }
        }
        let extent = block.outline.extent
        var edges: [ColumnKey: [Double]] = [:]
        if areInside(.x, extent.low.x, extent.high.x) { edges[.longitude] = [extent.west, extent.east] }
        if areInside(.y, extent.low.y, extent.high.y) { edges[.latitude] = [extent.south, extent.north] }
        return edges
    }

    /// Lays a patch straight over the saved block, so that repeated edits never make a chain.
    private static func origin(picking picks: [Int32], from block: Block?, added: [ColumnKey: Column]) -> Block.Origin {
        guard let block else { return .memory(added) }
        switch block.origin {
        case .saved: return .patched(base: block, picks: picks, added: added)
        case .renewed(let base): return .patched(base: base, picks: picks, added: added)
        case .memory(let columns): return .memory(pick(picks, from: columns, extra: added))
        case .patched(let base, let earlierPicks, let earlier):
            var addedPicks: [Int32] = []
            addedPicks.reserveCapacity(picks.count / 8)
            let basePicks = [Int32](count: picks.count) { index in
                let pick = picks[index]
                if pick >= 0, earlierPicks[Int(pick)] >= 0 { return earlierPicks[Int(pick)] }
                addedPicks.append(pick >= 0 ? ~earlierPicks[Int(pick)] : pick)
                return ~Int32(addedPicks.count - 1)
            }
            return .patched(base: base, picks: basePicks, added: pick(addedPicks, from: earlier, extra: added))
        }
    }

    /// The result lacks any column that either side lacks, so no row can be taken from the wrong side.
    private static func pick(
        _ picks: [Int32], from columns: [ColumnKey: Column], extra: [ColumnKey: Column]
    ) -> [ColumnKey: Column] {
        var picked: [ColumnKey: Column] = [:]
        for (key, column) in columns { picked[key] = extra[key].map { column.picking(picks, extra: $0) } }
        return picked
    }
}
