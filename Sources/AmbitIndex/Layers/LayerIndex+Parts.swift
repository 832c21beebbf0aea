import AmbitSupport

// What is derived from a block's columns so that queries need not read them. A saved block has these parts in the file.
// For any other, they are worked out when they are first needed.
extension LayerIndex {
    package func numberPlanes(_ key: ColumnKey, of block: Block) throws -> NumberPlanes {
        if let known = cachedNumberPlanes(key, of: block) { return known }
        let planes = try load(key.planes, of: block) {
            try NumberPlanes(column(key, of: block, keeping: false).numbers)
        }
        guard planes.rowCount == block.count else { throw DamagedIndex() }
        setup.cache.keep(.numbers(planes), byteCount: planes.byteCount, as: key.planes, in: block.slot)
        return planes
    }

    package func cachedNumberPlanes(_ key: ColumnKey, of block: Block) -> NumberPlanes? {
        if case .numbers(let known) = setup.cache.item(key.planes, in: block.slot) { known } else { nil }
    }

    /// The block must have at most ``CategoryPlanes/limit`` distinct texts.
    package func categoryPlanes(_ key: ColumnKey, of block: Block) throws -> CategoryPlanes {
        if case .categories(let known) = setup.cache.item(key.planes, in: block.slot) { return known }
        let planes = try load(key.planes, of: block) { try CategoryPlanes(column(key, of: block, keeping: false).text) }
        guard planes.codes.rowCount == block.count else { throw DamagedIndex() }
        setup.cache.keep(.categories(planes), byteCount: planes.byteCount, as: key.planes, in: block.slot)
        return planes
    }

    /// Each row's code in a histogram's layout, which may have at most ``BinCodes/limit``.
    package func binCodes(_ key: ColumnKey, in layout: BinLayout, of block: Block) throws -> BinCodes {
        if case .bins(let known) = setup.cache.item(key.bins(in: layout), in: block.slot) { return known }
        let codes = try load(key.savedBins, of: block, if: block.savedBins[key]?.layout == layout.fingerprint) {
            try BinCodes(layout.codes(of: column(key, of: block, keeping: false).numbers))
        }
        setup.cache.keep(.bins(codes), byteCount: codes.byteCount, as: key.bins(in: layout), in: block.slot)
        // A chart is there to be brushed, and the planes for that lie beside its codes in the file. Reading them ahead
        // keeps the first touch of each chart from stuttering, if the cache is large enough for a whole screen.
        let isSaved = block.savedID != nil && setup.savedKey(ofPart: key.planes) != nil
        if isSaved, setup.cache.holds(bytes: 16 * extent.count) {
            _ = try numberPlanes(key, of: block)
        }
        return codes
    }

    /// Returns a function that gives the ids of a block, for about `count` of its rows. A few are read from planes,
    /// which take under half the bytes of the column.
    package func ids(of block: Block, count: Int) throws -> (Int) -> Int64 {
        guard count * 8 < block.count, let planes = try savedIDPlanes(of: block) else {
            let ids = try column(.id, of: block).ids
            return { ids[$0] }
        }
        return { [first = block.header.extent.firstID] in first &+ Int64(bitPattern: planes[$0]) }
    }

    /// Those of a block's `rows` whose id is above `id` or, unless `above`, below it.
    package func rows(among rows: RowMask, of block: Block, beyondID id: Int64, above: Bool) throws -> RowMask {
        let (first, last) = (block.header.extent.firstID, block.header.extent.lastID)
        if above ? id < first : id > last { return rows }
        if above ? id >= last : id <= first { return RowMask(none: rows.rowCount) }
        var found = rows
        guard let planes = try savedIDPlanes(of: block) else {
            let ids = try column(.id, of: block).ids
            rows.forEachRow { found[$0] = above ? ids[$0] > id : ids[$0] < id }
            return found
        }
        let bound = UInt64(bitPattern: (above ? id + 1 : id - 1) &- first)
        guard bound <= planes.greatestCode, planes.rowCount == rows.rowCount else { throw DamagedIndex() }
        planes.narrow(&found, to: bound, atMost: !above)
        return found
    }

    /// The least id among some of a block's rows, of which there must be one.
    package func leastID(among rows: RowMask, of block: Block) throws -> Int64 {
        guard let planes = try savedIDPlanes(of: block) else {
            let ids = try column(.id, of: block).ids
            var least = Int64.max
            rows.forEachRow { least = min(least, ids[$0]) }
            return least
        }
        guard planes.rowCount == rows.rowCount, let code = planes.extreme(of: rows, greatest: false, reaching: .max)
        else { throw DamagedIndex() }
        return block.header.extent.firstID &+ Int64(bitPattern: code)
    }

    private func savedIDPlanes(of block: Block) throws -> BitPlanes? {
        guard block.savedID != nil, setup.kind != .fixes else { return nil }
        return try codes(ColumnKey.id.planes, of: block) {
            try load(ColumnKey.id.planes, of: block) { try block.idPlanes(column(.id, of: block).ids) }
        }
    }

    /// The sums of the coarse x and y of a block's chosen rows, of which there are `count`.
    package func coarseSums(of rows: RowMask, count: Int, in block: Block) throws -> (x: UInt64, y: UInt64) {
        func sum(_ axis: ColumnKey, least: UInt32) throws -> UInt64 {
            let planes = try codes(axis.planes, of: block) {
                try load(axis.planes, of: block) {
                    try block.coarsePlanes(axis, of: column(.coarse, of: block, keeping: false).grid)
                }
            }
            return planes.sum(of: rows, count: count) + UInt64(least >> 16) * UInt64(count)
        }
        return try (sum(.x, least: block.header.extent.low.x), sum(.y, least: block.header.extent.low.y))
    }

    package func cellRuns(of block: Block) throws -> [CellRun] {
        try setup.cache.part(ColumnKey.coarse.planes, in: block.slot) {
            let runs = try load(ColumnKey.coarse.planes, of: block) {
                try CellRun.all(of: column(.coarse, of: block, keeping: false).grid)
            }
            guard runs.last.map({ Int($0.end) }) == block.count,
                zip(runs, runs.dropFirst()).allSatisfy({ $0.end < $1.end })
            else { throw DamagedIndex() }
            return runs
        }
    }

    /// The members of a field's arrays.
    package func members(_ key: ColumnKey, of block: Block) throws -> Postings {
        try setup.cache.part(key.members, in: block.slot) {
            try setup.cancellation?.check()
            return try Postings(membersOf: column(key, of: block, keeping: false).text)
        }
    }

    package func topRows(_ key: ColumnKey, of block: Block) throws -> TopRows {
        try setup.cache.part(key.topRows, in: block.slot) {
            try load(key.topRows, of: block) {
                try TopRows(of: column(key, of: block).numbers, ids: column(.id, of: block).ids)
            }
        }
    }

    package func topTexts(_ key: ColumnKey, of block: Block, descends: Bool) throws -> TopTexts {
        let name = TopTexts.Key(field: key, descends: descends)
        if let known = block.statistics.withLock({ $0.topTexts[name] }) { return known }
        try setup.cancellation?.check()
        let found = try TopTexts(of: column(key, of: block, keeping: false).text, descends: descends)
        block.statistics.withLock { $0.topTexts[name] = found }
        return found
    }

    /// Reads every part that a block has in the file, which checks their checksums.
    func readSavedParts(of block: Block) throws {
        guard let id = block.savedID else { return }
        var keys = [ColumnKey.id, .x, .y, .coarse].map(\.planes) + block.savedBins.keys.map(\.savedBins)
        for key in setup.fields {
            switch try column(key, of: block, keeping: false) {
            case .numbers: keys += [key.topRows, key.planes]
            case .text(let text) where text.strings.count <= CategoryPlanes.limit: keys.append(key.planes)
            default: break
            }
        }
        for key in keys.compactMap(setup.savedKey) + (0..<block.wordPartitionCount).map(ColumnKey.wordPartition) {
            let _: UndecodedPart = try setup.storage.savedPart(key, ofBlock: id)
        }
    }

    /// The rows of a block with a word that passes `test`.
    func rows(passing test: WordTest, in block: Block) throws -> RowMask {
        var rows = RowMask(none: block.count)
        if test.carriedFields != 0 { rows = try self.rows(passing: test, inCarriedFieldsOf: block) }
        for key in test.otherKeys {
            let words = try setup.cache.part(key.words, in: block.slot) {
                try setup.cancellation?.check()
                return try WordIndex(of: [(0, column(key, of: block, keeping: false).text)])
            }
            try test.insertMatches(in: words, fields: 1, into: &rows)
        }
        return rows
    }

    private func rows(passing test: WordTest, inCarriedFieldsOf block: Block) throws -> RowMask {
        func matches(among columns: [ColumnKey: Column]) throws -> RowMask {
            let words = try setup.cache.part(ColumnKey.id.words, in: block.slot) {
                try setup.cancellation?.check()
                return setup.wordIndex(of: columns)
            }
            var rows = RowMask(none: columns[.id]?.count ?? 0)
            try test.insertMatches(in: words, fields: test.carriedFields, into: &rows)
            return rows
        }
        switch block.origin {
        case .saved(let id):
            var rows = RowMask(none: block.count)
            guard block.wordPartitionCount > 0 else { return rows }
            let key = ColumnKey.wordPartition(test.partition(among: block.wordPartitionCount))
            let postings: Postings = try setup.cache.part(key, in: block.slot) {
                try setup.cancellation?.check()
                return try setup.storage.savedPart(key, ofBlock: id)
            }
            try test.insertMatches(in: postings, fields: test.carriedFields, into: &rows)
            return rows
        case .renewed(let base): return try rows(passing: test, inCarriedFieldsOf: base)
        case .memory(let columns): return try matches(among: columns)
        case .patched(let base, let rowMap, let added):
            // Only the added rows' words are indexed, so that a search after many edits need not read every text.
            let (old, new) = try (rows(passing: test, inCarriedFieldsOf: base), matches(among: added))
            return RowMask(rowCount: block.count) { rowMap[$0] >= 0 ? old[Int(rowMap[$0])] : new[Int(~rowMap[$0])] }
        }
    }

    @inline(__always)
    private func codes(_ key: ColumnKey, of block: Block, orMake make: () throws -> BitPlanes) throws -> BitPlanes {
        if case .codes(let known) = setup.cache.item(key, in: block.slot) { return known }
        let planes = try make()
        guard planes.rowCount == block.count else { throw DamagedIndex() }
        setup.cache.keep(.codes(planes), byteCount: planes.byteCount, as: key, in: block.slot)
        return planes
    }

    /// Reads a part from the file if it is there, and otherwise makes it.
    private func load<Part: SavedPart>(
        _ key: ColumnKey, of block: Block, if isSaved: Bool = true, orMake make: () throws -> Part
    ) throws -> Part {
        try setup.cancellation?.check()
        guard isSaved, let id = block.savedID, let saved = setup.savedKey(ofPart: key) else { return try make() }
        return try setup.storage.savedPart(saved, ofBlock: id)
    }
}

extension IndexSetup {
    /// The number under which a block saves a part, or nil if it does not save it. The file has 4,096 for each block,
    /// of which the columns take the first half.
    func savedKey(ofPart key: ColumnKey) -> ColumnKey? {
        let owner = key.owner
        guard let kind = [owner.topRows, owner.planes, owner.savedBins].firstIndex(of: key),
            self.kind != .fixes || key == owner.topRows,
            let position = [ColumnKey.id, .x, .y, .coarse].firstIndex(of: owner)
                ?? fields.firstIndex(of: owner).map({ $0 + 4 })
        else { return nil }
        return ColumnKey(rawValue: 2048 + position * 3 + kind)
    }

    /// The words of all the carried texts, each under its field's position in ``fields``.
    func wordIndex(of columns: [ColumnKey: Column]) -> WordIndex {
        WordIndex(
            of: fields.enumerated().compactMap { if case .text(let text) = columns[$1] { ($0, text) } else { nil } })
    }

    /// Encodes a block with its parts. The fields in `ranges` get their bins too.
    func encode(_ block: Block, columns: [ColumnKey: Column], ranges: [ColumnKey: TypicalRange]) -> EncodedBlock {
        var parts = columns.sorted { $0.key < $1.key }.map { ($0.key, $0.value.encoded) }
        func add(_ key: ColumnKey, _ part: @autoclosure () -> some SavedPart) {
            if let saved = savedKey(ofPart: key) { parts.append((saved, part().encoded)) }
        }
        let coarse = columns[.coarse]?.grid ?? []
        add(ColumnKey.id.planes, block.idPlanes(columns[.id]?.ids ?? []))
        for axis in [ColumnKey.x, .y] { add(axis.planes, block.coarsePlanes(axis, of: coarse)) }
        add(ColumnKey.coarse.planes, CellRun.all(of: coarse))
        var described: [Block.SavedField] = []
        for key in fields {
            guard let column = columns[key] else { continue }
            var field = Block.SavedField(key: key, summary: FieldSummary(of: column))
            if case .numbers(let values) = column {
                add(key.topRows, TopRows(of: values, ids: columns[.id]?.ids ?? []))
                add(key.planes, NumberPlanes(values))
            } else if case .text(let text) = column, text.strings.count <= CategoryPlanes.limit {
                add(key.planes, CategoryPlanes(text))
            }
            if let range = ranges[key], case let layout = range.layout {
                let codes = layout.codes(of: column.numbers)
                add(key.savedBins, BinCodes(codes))
                field.bins = Block.Bins(layout: layout.fingerprint, counts: layout.counts(ofCodes: codes), range: range)
            }
            described.append(field)
        }
        let words = described.contains { $0.summary.textRange != nil } ? wordIndex(of: columns).partitions : []
        parts += words.enumerated().map { (.wordPartition($0), $1.encoded) }
        let cellSums = kind == .places && block.group != SortKey.unplaced ? CellSum.all(of: coarse) : []
        return EncodedBlock(
            header: block.encodedHeader(cellSums: cellSums, fields: described, wordPartitionCount: words.count),
            columns: parts)
    }
}

extension Block {
    /// The ids, counted from the block's least.
    fileprivate func idPlanes(_ ids: [Int64]) -> BitPlanes {
        BitPlanes(Array(count: ids.count) { UInt64(bitPattern: ids[$0] &- header.extent.firstID) })
    }

    /// One axis of the coarse positions, counted from the block's least.
    fileprivate func coarsePlanes(_ axis: ColumnKey, of coarse: [UInt32]) -> BitPlanes {
        let (shift, least): (UInt32, UInt32) =
            axis == .x ? (16, header.extent.low.x >> 16) : (0, header.extent.low.y >> 16)
        let isPlaced = header.extent.placed > 0
        return BitPlanes(Array(count: coarse.count) { isPlaced ? UInt64((coarse[$0] >> shift) & 0xFFFF &- least) : 0 })
    }
}

/// Stands for a part of any type whose contents are not wanted.
private struct UndecodedPart: SavedPart {
    init(from reader: inout ByteReader) {}
    func write(to writer: inout ByteWriter) {}
    var byteCount: Int { 0 }
}
