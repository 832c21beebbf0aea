import AmbitGeometry
import AmbitSupport

/// The rows and saved blocks behind one layer's index, all from one committed state.
///
/// Several threads may call it at once.
package protocol LayerStorage: AnyObject, Sendable {
    /// A column of a saved block, or a part that is derived from it.
    func savedPart<Part: SavedPart>(_ key: ColumnKey, ofBlock id: Int64) throws -> Part
    /// A pre-rendered tile of a track.
    func savedTile<Part: SavedPart>(_ number: Int, ofRange id: Int64) throws -> Part
    /// The rows with these ids, which ascend. Ids that no longer exist are left out.
    func rows(_ keys: [ColumnKey], ids: [Int64]) throws -> RowTable
    /// Up to `limit` rows with ids from `first` on.
    func rows(_ keys: [ColumnKey], from first: Int64, limit: Int) throws -> RowTable
    /// The size of the range from the first id to the last: a cheap upper bound on the number of rows.
    func idSpan() throws -> Double
    /// Whether a field may have ``ColumnKey/remainders`` even though none of its numbers is a large integer.
    func storesRemainders(of key: ColumnKey) -> Bool
    func geometry(ofShape id: Int64) throws -> Geometry?
}

/// How one layer is indexed, and where one query reads it from.
package struct IndexSetup: Sendable {
    package let kind: IndexKind
    /// The fields that every block stores, or "carries". Any other is read from the rows when it is first needed.
    package let fields: [ColumnKey]
    package let storage: any LayerStorage
    package let cache: ColumnCache
    let blockCapacity: Int
    /// For a track, the number of fixes in a rendered range of the lowest tier.
    package let renderedRangeSize: Int
    /// The query's cancellation, which is checked before each block's work.
    package let cancellation: Cancellation?

    package init(
        kind: IndexKind, fields: [ColumnKey], storage: any LayerStorage, cache: ColumnCache, blockCapacity: Int,
        renderedRangeSize: Int = .max, cancellation: Cancellation?
    ) {
        (self.kind, self.fields, self.storage) = (kind, fields, storage)
        self.renderedRangeSize = renderedRangeSize
        (self.cache, self.blockCapacity, self.cancellation) = (cache, blockCapacity, cancellation)
    }

    /// The columns to read from a row in order to index it.
    package var rowKeys: [ColumnKey] { kind.rowKeys(with: fields) }

    /// The columns from which a block's extent and sort keys are computed.
    var placingColumns: [ColumnKey] { [.id, .x, .y] + kind.placingKeys.filter { $0 != .line } }

    /// Every column that a block carries.
    var blockKeys: [ColumnKey] { [.id, .x, .y, .coarse] + rowKeys.filter { $0 != .line } }

    func carries(_ key: ColumnKey) -> Bool { key < .line || key == .quality || fields.contains(key) }

    /// The columns of the chosen rows, as a block carries them.
    func blockColumns(of table: RowTable, at rows: [Int]) -> [ColumnKey: Column] {
        var columns = table.columns(at: rows)
        let points = table.points[rows]
        columns[.id] = .ids(table.ids[rows])
        columns[.x] = .grid(Array(count: rows.count) { points[$0].x })
        columns[.y] = .grid(Array(count: rows.count) { points[$0].y })
        columns[.coarse] = .grid(Array(count: rows.count) { points[$0].coarse })
        columns[.line] = nil
        return columns
    }
}

extension IndexSetup {
    /// The most values that are held in memory at once while rows are read in bulk: about eight million.
    var batchValues: Int { blockCapacity * 4000 }

    /// About how many 8-byte values a row takes in memory with these columns, judged by the text of the first few rows.
    func valuesPerRow(_ keys: [ColumnKey]) throws -> Int {
        let sample = try storage.rows(keys, from: .min, limit: 32)
        return keys.count + 4 + sample.textByteCount / max(1, sample.ids.count) / 8
    }

    /// The rows with these ids, which ascend. Ids that no longer exist are left out.
    func rows(_ keys: [ColumnKey], ids: [Int64]) throws -> RowTable {
        let slices = try inSlices(of: ids.count, inParallel: ids.count > Block.standardCapacity) {
            try cancellation?.check()
            return try storage.rows(keys, ids: Array(ids[$0]))
        }
        try cancellation?.check()
        return RowTable(joining: slices)
    }

    /// Reads the rows of several blocks, a batch of blocks at a time.
    ///
    /// `make` gets each block's position in `idLists`, the batch's table, and the block's rows in that table. It runs
    /// on all cores, while `body` takes its results in order. `source` may supply a table that includes a batch's rows,
    /// which saves reading them from storage.
    func readRows<Output>(
        _ keys: [ColumnKey], of idLists: some RandomAccessCollection<[Int64]>, valuesPerBatch: Int? = nil,
        from source: (_ blocks: Range<Int>) -> RowTable? = { _ in nil },
        making make: (Int, RowTable, [Int]) throws -> Output, then body: (Int, Output) throws -> Void
    ) throws {
        // A track's blocks have neighbouring rows, so a large batch would save it nothing.
        let batchSize = valuesPerBatch ?? (kind == .fixes ? batchValues / 8 : batchValues)
        let width = idLists.count > 1 ? try valuesPerRow(keys) : 1
        var (lists, start) = (idLists.makeIterator(), 0)
        while start < idLists.count {
            try cancellation?.check()
            var (batch, count) = ([[Int64]](), 0)
            while count * width < batchSize, let ids = lists.next() {
                batch.append(ids)
                count += ids.count
            }
            let supplied = source(start..<start + batch.count)
            let ids = supplied?.ids ?? Array(joining: batch)
            try cancellation?.check()
            var lookup = IDLookup(ids)
            let table = try supplied ?? rows(keys, ids: lookup.sorted)
            try cancellation?.check()
            guard table.ids.count == lookup.sorted.count else { throw DamagedIndex() }
            lookup.recordOrder(of: table.ids)
            var made: [(position: Int, output: Output)] = []
            // Two groups of about 100,000 rows are in memory at once: one that is being made, and the one before.
            let group = max(8, min(64, 100_000 * batch.count / max(1, count)))
            for first in stride(from: 0, to: batch.count, by: group) {
                let (count, earlier) = (min(group, batch.count - first), made)
                func makeNext() throws {
                    made = Array(
                        try inSlices(of: count, inParallel: count > 4) { slice in
                            try slice.map { offset in
                                try cancellation?.check()
                                let position = start + first + offset
                                return (position, try make(position, table, batch[first + offset].map(lookup.row)))
                            }
                        }.joined())
                }
                if earlier.isEmpty { try makeNext() } else { try sideBySide({ try earlier.forEach(body) }, makeNext) }
            }
            try made.forEach(body)
            start += batch.count
        }
    }
}

/// Sorts distinct ids and finds each one's row. Ids are mostly dense, and then neither needs a comparison.
private struct IDLookup {
    let sorted: [Int64]
    /// If the ids are dense, a bitmap of them from the least on, with the number of bits set before each word.
    private var dense: [(bits: UInt64, before: Int)] = []
    /// The table row of each sorted id. Empty if the table is in sorted order.
    private var rows: [Int] = []

    init(_ ids: [Int64]) {
        let (low, high) = (ids.min() ?? 0, ids.max() ?? 0)
        guard Double(high) - Double(low) < Double(ids.count) * 64, high < 1 << 52, low > -(1 << 52) else {
            sorted = ids.sorted()
            return
        }
        dense = Array(repeating: (0, 0), count: Int(high - low) / 64 + 1)
        for id in ids { dense[Int(id - low) >> 6].bits |= 1 &<< UInt64(id - low) }
        var sorted: [Int64] = []
        sorted.reserveCapacity(ids.count)
        for word in dense.indices {
            dense[word].before = sorted.count
            var rest = dense[word].bits
            while rest != 0 {
                sorted.append(low + Int64(word * 64 + rest.trailingZeroBitCount))
                rest &= rest - 1
            }
        }
        self.sorted = sorted
    }

    /// Records the order in which a table has the same ids.
    mutating func recordOrder(of ids: [Int64]) {
        guard ids != sorted else { return }
        rows = Array(repeating: 0, count: ids.count)
        for row in ids.indices { rows[position(of: ids[row])] = row }
    }

    func row(of id: Int64) -> Int { rows.isEmpty ? position(of: id) : rows[position(of: id)] }

    private func position(of id: Int64) -> Int {
        guard !dense.isEmpty else { return sorted.indices.partitionPoint { sorted[$0] >= id } }
        let (bits, before) = dense[Int(id - sorted[0]) >> 6]
        return before + (bits & (1 &<< UInt64(id - sorted[0]) - 1)).nonzeroBitCount
    }
}
