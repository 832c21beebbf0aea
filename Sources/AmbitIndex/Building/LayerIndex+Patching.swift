extension LayerIndex {
    /// Returns the index as it is after `changes`.
    ///
    /// Only the blocks that they touch are replaced. The result is nil if a line has gained its first untimed fix
    /// or lost its last, since the whole line then takes another order and must be built again.
    package func applying(_ changes: RowChanges) throws -> LayerIndex? {
        let (table, rows) = try changes.survivors(in: setup)
        let changed = IDSet(changes.ids)
        let (arrivals, newGroups) = try route(rows, of: table)
        let touched = blocks(thatMayHold: changes).union(
            arrivals.indices.filter { !arrivals[$0].isEmpty }
        ).sorted()

        let replacements = try inSlices(of: touched.count, inParallel: touched.count > 16) { slice in
            try touched[slice].map { try replace(blocks[$0], removing: changed, adding: arrivals[$0], from: table) }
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
            result.sort { $0.outline.firstKey < $1.outline.firstKey }
        }
        guard setup.kind != .fixes || Self.linesKeepTheirOrder(result) else { return nil }
        let keepsShape =
            setup.kind != .fixes && newGroups.isEmpty && touched.count <= blocks.count / 8
            && replacements.joined().allSatisfy { $0.count == 1 }
        let patched =
            try keepsShape
            ? LayerIndex(self, replacing: touched, in: result)
            : LayerIndex(setup: setup, blocks: setup.kind == .fixes ? renewingNeighbours(ofChangesIn: result) : result)
        (patched.likelyLayouts, patched.chapters) = (likelyLayouts, chapters)
        return patched
    }

    /// Sorts some rows of `table` into the blocks that they belong in, or else into groups that have no block yet.
    private func route(_ rows: [Int], of table: RowTable) throws -> (blocks: [[Arrival]], groups: [UInt64: [Arrival]]) {
        var keys = SortKey.keys(of: table, kind: setup.kind)
        let (firstKeys, lastKeys) = (blocks.map { $0.outline.firstKey }, blocks.map { $0.outline.lastKey })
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
        var (byBlock, byGroup) = (counts.map { _ in [Arrival]() }, [UInt64: [Arrival]]())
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
        guard let departures = changes.departures, !blocks.isEmpty else {
            let first = changes.ids.first ?? .max
            return Set(blocks.indices.filter { blocks[$0].outline.extent.lastID >= first })
        }
        var found = Set<Int>()
        for change in departures {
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
        let untimed = Set(blocks.filter { $0.outline.extent.untimed > 0 }.map(\.group))
        return blocks.allSatisfy {
            $0.group == SortKey.unplaced
                || untimed.contains($0.group) == ($0.outline.firstKey.order == 0)
                    && untimed.contains($0.group) == ($0.outline.lastKey.order == 0)
        }
    }
}
