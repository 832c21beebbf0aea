import AmbitSupport

/// The unit of the index: a few thousand records that are neighbours in its sort order, stored column by column. It is
/// immutable, so an edit makes a new block, and snapshots share all the others.
package final class Block: Sendable {
    /// Where a block's columns come from.
    enum Origin {
        case saved(id: Int64)
        /// The same rows as a saved block, whose derived parts no longer hold because a neighbouring block has changed.
        case renewed(base: Block)
        /// A saved block with edits applied on top. Each entry of `rowMap` is a row of `base`, or the complement
        /// (`~row`) of a row of `added`, which has every column that a block stores.
        case patched(base: Block, rowMap: [Int32], added: [ColumnKey: Column])
        case memory([ColumnKey: Column])
    }

    /// The parts of a block's summary that are not about a field.
    package struct Header: Sendable, BitwiseCopyable {
        package let extent: Extent
        package let firstKey: SortKey
        package let lastKey: SortKey
    }

    /// A field's histogram in this block. `layout` is the fingerprint of the ``BinLayout`` that it was counted in.
    struct Bins {
        let layout: UInt64
        let counts: [UInt16]
    }

    /// Per-field statistics, which are saved with the header or else computed when a query first needs them. They are
    /// small, so they are never evicted.
    struct Statistics {
        var summaries: [ColumnKey: FieldSummary] = [:]
        var bins: [ColumnKey: Bins] = [:]
        var topTexts: [TopTexts.Key: TopTexts] = [:]
        /// A few values of columns that have not been read whole, by row.
        var lookedUp: [ColumnKey: [Int: Double]] = [:]
    }

    /// The most records that a block holds by default. A large layer of places has twice as many.
    package static let standardCapacity = 2048

    package let header: Header
    /// Its places summed per coarse cell. Empty unless it is a saved block of places.
    package let cellSums: [CellSum]
    package let slot = CacheSlot()
    /// A derived part that every frame needs, and that is therefore kept outside the cache: a track's strip tree.
    package let pinnedPart = Locked<(any SavedPart)?>(nil)
    let origin: Origin
    let statistics: Locked<Statistics>

    init(origin: Origin, header: Header, cellSums: [CellSum] = [], statistics: Statistics = Statistics()) {
        (self.origin, self.header, self.cellSums, self.statistics) = (origin, header, cellSums, Locked(statistics))
    }

    /// Creates a block, and computes its extent from its id and position columns. `first` and `last` are the keys of
    /// its first and last records.
    convenience init(
        origin: Origin, placing columns: [ColumnKey: Column], kind: IndexKind, first: SortKey, last: SortKey
    ) {
        self.init(
            origin: origin, header: Header(extent: Extent(of: columns, kind: kind), firstKey: first, lastKey: last))
    }

    package var count: Int { header.extent.count }
    package var group: UInt64 { header.firstKey.group }

    /// The block's id in the file, unless it differs from what is saved there.
    package var savedID: Int64? { if case .saved(let id) = origin { id } else { nil } }

    /// A block with the same rows, and none of the parts that were derived from them and their neighbours.
    package func renewed() -> Block {
        Block(origin: savedID == nil ? origin : .renewed(base: self), header: header, statistics: statistics.value)
    }
}

extension BinLayout {
    func bins(of values: [Double]) -> Block.Bins { Block.Bins(layout: fingerprint, counts: counts(of: values)) }
}

/// A block as it goes into the file.
package struct EncodedBlock {
    package let header: [UInt8]
    package let columns: [(key: ColumnKey, bytes: [UInt8])]
}

extension Block {
    /// Encodes the block, with a summary of every field in `columns` and its bins in the given layout.
    func encoded(as kind: IndexKind, columns: [ColumnKey: Column], layouts: [ColumnKey: BinLayout]) -> EncodedBlock {
        let sorted = columns.sorted { $0.key < $1.key }
        let fields = sorted.filter { $0.key >= .time && $0.key != .quality }
        let bytes = ByteWriter.bytes { writer in
            writer.write(header)
            writer.write(
                array: kind == .places && group != SortKey.unplaced ? CellSum.all(of: columns[.coarse]?.grid ?? []) : []
            )
            writer.write(Int64(fields.count))
            for (key, column) in fields {
                let (summary, bins) = (FieldSummary(of: column), layouts[key]?.bins(of: column.numbers))
                writer.write(Int64(key.rawValue))
                writer.write(summary.numbers)
                writer.write(UInt8(summary.isWhole ? 1 : 0))
                writer.write(UInt8(summary.textRange == nil ? 0 : 1))
                if let range = summary.textRange {
                    writer.write(text: range.lowerBound)
                    writer.write(text: range.upperBound)
                }
                writer.write(bins?.layout ?? 0)
                writer.write(array: bins?.counts ?? [])
            }
        }
        var parts = sorted.map { ($0.key, $0.value.encoded) }
        for case (let key, .numbers(let values)) in fields {
            parts.append((key.topRows, TopRows(of: values, ids: columns[.id]?.ids ?? []).encoded))
        }
        return EncodedBlock(header: bytes, columns: parts)
    }

    package convenience init(id: Int64, from reader: inout ByteReader) throws {
        let (header, cellSums) = try (reader.read(Header.self), reader.readArray(of: CellSum.self))
        guard (1...2 * Block.standardCapacity).contains(header.extent.count),
            cellSums.isEmpty || cellSums.reduce(0, { $0 + Int($1.count) }) == header.extent.count
        else { throw DamagedIndex() }
        var statistics = Statistics()
        for _ in 0..<(try reader.readCount()) {
            let key = try ColumnKey(rawValue: Int(reader.read(Int64.self)))
            var summary = FieldSummary()
            summary.numbers = try reader.read()
            summary.isWhole = try reader.read(UInt8.self) == 1
            if try reader.read(UInt8.self) == 1 {
                let (first, last) = try (reader.readText(), reader.readText())
                summary.textRange = first...max(first, last)
            }
            statistics.summaries[key] = summary
            statistics.bins[key] = try Bins(layout: reader.read(), counts: reader.readArray())
        }
        self.init(origin: .saved(id: id), header: header, cellSums: cellSums, statistics: statistics)
    }
}
