import AmbitSupport

extension IndexSetup {
    /// Builds the index from the rows, and keeps all of it in memory.
    package func buildInMemory() throws -> IndexState {
        var blocks: [Block] = []
        try makeBlocks(from: plan(measuring: [])) { block, _ in
            block
        } then: {
            blocks.append($0)
        }
        return IndexState(blocks: blocks, kind: kind, fields: fields)
    }

    /// Builds the index from the rows, and hands over each block without keeping it.
    ///
    /// - Parameters:
    ///   - measures: The fields whose histograms are summed in advance.
    ///   - save: Takes a block, and the share of the blocks that is done.
    package func build(measures: [ColumnKey], save: (EncodedBlock, Double) throws -> Void) throws {
        let plan = try plan(measuring: measures)
        var done = 0.0
        try makeBlocks(from: plan) {
            encode($0, columns: $1, ranges: plan.ranges)
        } then: { encoded in
            done += 1
            try save(encoded, done / Double(plan.runs.count))
        }
    }

    /// Reads the rows of each planned block. `finish` runs on all cores, and `body` gets its results in order.
    private func makeBlocks<Output>(
        from plan: BlockPlan, into finish: (Block, [ColumnKey: Column]) -> Output, then body: (Output) throws -> Void
    ) throws {
        let batchSize = plan.table != nil ? .max : plan.spooled?.isComplete == true ? batchValues / 2 : nil
        try readRows(rowKeys, of: plan.runs.lazy.map { $0.ids }, valuesPerBatch: batchSize) { blocks in
            plan.table
                ?? plan.spooled?.rows(
                    from: plan.runs[blocks.lowerBound].first, to: plan.runs[blocks.upperBound - 1].last)
        } making: { index, table, rows in
            let (columns, run) = (blockColumns(of: table, at: rows), plan.runs[index])
            return finish(
                Block(origin: .memory(columns), placing: columns, kind: kind, first: run.first, last: run.last), columns
            )
        } then: {
            try body($1)
        }
    }
}

extension LayerIndex {
    /// Compares the index with the rows, and describes the first difference.
    package func firstDifference(rowCount: Int) throws -> String? {
        guard extent.count == rowCount else { return "it holds \(extent.count) records, and the table \(rowCount)" }
        var difference: String?
        var previous: SortKey?
        let ids = try blocks.map { try column(.id, of: $0, keeping: false).ids }
        try setup.readRows(setup.rowKeys, of: ids, valuesPerBatch: setup.kind == .fixes ? nil : setup.batchValues / 2) {
            _, table, rows in
            setup.blockColumns(of: table, at: rows)
        } then: { index, expected in
            guard difference == nil else { return }
            let block = blocks[index]
            if let previous, block.header.firstKey <= previous { difference = "its blocks are out of order" }
            previous = block.header.lastKey
            for (key, values) in expected {
                let saved = try column(key, of: block, keeping: false)
                // Grid positions are not compared: another platform's logarithm may round them a step away.
                if ![.x, .y, .coarse].contains(key), saved.encoded != values.encoded {
                    difference = "it differs from the rows"
                }
            }
            try readSavedParts(of: block)
        }
        return difference
    }

    /// Encodes the blocks that differ from what is saved.
    package func encodeUnsavedBlocks(measures: [ColumnKey], save: (EncodedBlock) throws -> Void) throws {
        var ranges: [ColumnKey: TypicalRange] = [:]
        for key in measures { ranges[key] = try typicalRange(of: key) }
        let unsaved = blocks.filter { $0.savedID == nil }
        for start in stride(from: 0, to: unsaved.count, by: 16) {
            let encoded = try parallelMap(Array(unsaved[start...].prefix(16)), ifMoreThan: 4) { block in
                let columns = try setup.blockKeys.map { try ($0, column($0, of: block)) }
                return setup.encode(block, columns: Dictionary(uniqueKeysWithValues: columns), ranges: ranges)
            }
            try encoded.forEach(save)
        }
    }
}

extension IndexSetup {
    /// Cuts sorted keys of one group into runs that each fit a block of a layer with `total` records.
    func cut(_ run: Range<Int>, among total: Int, key: (Int) -> SortKey) -> [Range<Int>] {
        // A filtered wide view pays for each block, and a narrow one or an edit for each block's size.
        var capacity = blockCapacity
        while kind == .places, total > 128 * capacity, capacity < Block.greatestGrowth * blockCapacity { capacity *= 2 }
        guard run.count > capacity else { return run.isEmpty ? [] : [run] }
        if kind == .fixes {
            let pieces = (run.count + capacity - 1) / capacity
            return (0..<pieces).map {
                run.lowerBound + run.count * $0 / pieces..<run.lowerBound + run.count * ($0 + 1) / pieces
            }
        }
        let middle = curveSplit(of: run, key: key)
        return cut(run.lowerBound..<middle, among: total, key: key)
            + cut(middle..<run.upperBound, among: total, key: key)
    }

    /// The ids of one planned block, stored compactly since the plan holds those of the whole layer.
    fileprivate struct Run {
        let first: SortKey
        let last: SortKey
        private let count: Int
        /// The low and high 32 bits of the ids. Both are empty if the ids are consecutive, and `upper` is if all are
        /// zero.
        private var halves: (lower: [UInt32], upper: [Int32]) = ([], [])

        init(ids: [Int64], first: SortKey, last: SortKey) {
            (self.first, self.last, count) = (first, last, ids.count)
            guard !ids.indices.allSatisfy({ ids[$0] == first.id &+ Int64($0) }) else { return }
            let upper = ids.map { Int32($0 >> 32) }
            halves = (ids.map { UInt32(truncatingIfNeeded: $0) }, upper.allSatisfy { $0 == 0 } ? [] : upper)
        }

        var ids: [Int64] {
            guard !halves.lower.isEmpty else { return (0..<count).map { first.id &+ Int64($0) } }
            return (0..<count).map {
                Int64(halves.upper.isEmpty ? 0 : halves.upper[$0]) << 32 | Int64(halves.lower[$0])
            }
        }
    }

    /// A sort key without its group, to save memory while a whole layer is sorted.
    private struct Entry: Comparable {
        var order: UInt64
        let id: Int64

        static func < (one: Entry, other: Entry) -> Bool { (one.order, one.id) < (other.order, other.id) }
    }

    fileprivate struct BlockPlan {
        var runs: [Run] = []
        var ranges: [ColumnKey: TypicalRange] = [:]
        /// All the rows, if they are few enough to be read only once.
        var table: RowTable?
        /// Otherwise, for places and shapes, a copy of the rows on disk. A track needs none: a block's fixes are
        /// neighbours in the table, so they are quick to read again.
        var spooled: SpooledRows?
    }

    /// Reads the layer once, to assign its records to blocks and to choose the histogram bins of `measures`.
    fileprivate func plan(measuring measures: [ColumnKey]) throws -> BlockPlan {
        var groups: [UInt64: [Entry]] = [:]
        var samples: [ColumnKey: ValueSample] = [:]
        let isSmall = try storage.idSpan() * Double(valuesPerRow(rowKeys)) <= Double(2 * batchValues)
        let spooled = isSmall || kind == .fixes ? nil : SpooledRows(self)
        let keys = isSmall || spooled != nil ? rowKeys : Array(Set(kind.placingKeys + measures))
        var (next, tables) = (Int64?.some(.min), [RowTable]())
        func take(_ table: RowTable) {
            let sortKeys = SortKey.keys(of: table, kind: kind)
            // The spool returns each batch's keys sorted, so the final sort only has to merge them.
            var rest = (spooled?.add(table, keys: sortKeys) ?? sortKeys)[...]
            while let group = rest.first?.group {
                var entries = groups.removeValue(forKey: group) ?? []
                while let key = rest.first, key.group == group {
                    entries.appendGrowingFast(Entry(order: key.order, id: key.id))
                    rest.removeFirst()
                }
                groups[group] = entries
            }
            for key in measures { samples[key, default: ValueSample()].add(table[key]) }
            if isSmall { tables.append(table) }
        }
        var latest: RowTable?
        repeat {
            try cancellation?.check()
            let (first, earlier) = (next, latest.take())
            try sideBySide(
                { latest = try first.map { try storage.rows(keys, from: $0, limit: 32 * blockCapacity) } },
                { earlier.map(take) })
            next = latest?.ids.last.flatMap { $0 < .max ? $0 + 1 : nil }
        } while latest != nil
        var plan = BlockPlan(
            ranges: samples.compactMapValues(\.typicalRange),
            table: isSmall ? RowTable(joining: tables) : nil, spooled: spooled)
        tables = []
        for group in groups.keys.sorted() {
            var entries = groups.removeValue(forKey: group) ?? []
            if kind == .fixes, entries.contains(where: { $0.order == 0 }) {
                for index in entries.indices { entries[index].order = 0 }
            }
            if isSmall, kind != .fixes { entries.sort(byKey: { $0.order }) } else { entries.sort() }
            let key = { [entries] in SortKey(group: group, order: entries[$0].order, id: entries[$0].id) }
            plan.runs += cut(entries.indices, among: entries.count, key: key).map {
                Run(ids: entries[$0].map(\.id), first: key($0.lowerBound), last: key($0.upperBound - 1))
            }
        }
        return plan
    }
}

/// The rows of a layer that is too large for memory, kept on disk in pieces that each cover a run of the curve.
///
/// Neighbours on the curve lie all over the table, so reading them from there would take a pass for each batch.
private final class SpooledRows {
    private let setup: IndexSetup
    private let keys: [ColumnKey]
    private let spool = Spool()
    private var pieces: [(first: SortKey, last: SortKey, location: Spool.Location)] = []

    init(_ setup: IndexSetup) { (self.setup, keys) = (setup, [.id, .x, .y] + setup.rowKeys) }

    var isComplete: Bool { spool.isComplete }

    /// Writes a batch of rows to disk, given the key of each, and returns those keys in Z-order.
    func add(_ table: RowTable, keys sortKeys: [SortKey]) -> [SortKey] {
        var rows = [Int](sortKeys.indices)
        rows.sort(byKey: { sortKeys[$0].order })
        let (sorted, size) = (sortKeys[rows], max(1, setup.blockCapacity / 2))
        for start in stride(from: 0, to: rows.count, by: size) {
            let piece = start..<min(rows.count, start + size)
            guard isComplete, let first = sorted[piece].min(), let last = sorted[piece].max() else { break }
            let columns = setup.blockColumns(of: table, at: Array(rows[piece]))
            pieces.append((first, last, spool.append { for key in keys { columns[key]?.write(to: &$0) } }))
        }
        return sorted
    }

    /// At least the rows with keys from `first` to `last`, in no order. Nil if the spool has failed, and they must be
    /// read from the table.
    func rows(from first: SortKey, to last: SortKey) -> RowTable? {
        guard isComplete else { return nil }
        let wanted = pieces.filter { $0.first <= last && first <= $0.last }
        let slices = try? inSlices(of: wanted.count, inParallel: wanted.count > 16) { slice in
            wanted[slice].map { piece in
                spool.entry(at: piece.location) { reader in
                    try RowTable(columns: keys.map { ($0, try Column(from: &reader)) })
                }
            }
        }
        let tables = (slices ?? []).joined().compactMap { $0 }
        return tables.count == wanted.count ? RowTable(joining: tables) : nil
    }
}
