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

    /// A field's count for each code of a ``BinLayout``, whose fingerprint is `layout`.
    struct Bins {
        let layout: UInt64
        let counts: [UInt16]
        /// For saved bins, the range of the whole layer that the layout was chosen from.
        var range: TypicalRange?
    }

    /// What the header says of one field.
    struct SavedField {
        let key: ColumnKey
        let summary: FieldSummary
        var bins: Bins?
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

    /// The most records that a block holds by default.
    package static let standardCapacity = 2048
    /// A large layer of places has blocks of up to this many times as many.
    static let greatestGrowth = RowMask.greatestRowCount / standardCapacity

    package let header: Header
    /// Its places summed per coarse cell. Empty unless it is a saved block of places.
    package let cellSums: [CellSum]
    package let slot = CacheSlot()
    /// A derived part that every frame needs, and that is therefore kept outside the cache: a track's strip tree.
    package let pinnedPart = Locked<(any SavedPart)?>(nil)
    let origin: Origin
    let statistics: Locked<Statistics>
    /// The bins whose codes are in the file.
    let savedBins: [ColumnKey: Bins]
    /// How many partitions of its ``WordIndex`` are in the file.
    let wordPartitionCount: Int

    init(
        origin: Origin, header: Header, cellSums: [CellSum] = [], statistics: Statistics = Statistics(),
        savedBins: [ColumnKey: Bins] = [:], wordPartitionCount: Int = 0
    ) {
        (self.origin, self.header, self.cellSums, self.statistics) = (origin, header, cellSums, Locked(statistics))
        (self.savedBins, self.wordPartitionCount) = (savedBins, wordPartitionCount)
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

    /// The saved block that it was made from, or else itself.
    var base: Block {
        switch origin {
        case .renewed(let base), .patched(let base, _, _): base
        case .saved, .memory: self
        }
    }

    /// A block with the same rows, and none of the parts that were derived from them and their neighbours.
    package func renewed() -> Block {
        Block(origin: savedID == nil ? origin : .renewed(base: self), header: header, statistics: statistics.value)
    }
}

/// A block as it goes into the file.
package struct EncodedBlock {
    package let header: [UInt8]
    package let columns: [(key: ColumnKey, bytes: [UInt8])]
}

extension Block {
    func encodedHeader(cellSums: [CellSum], fields: [SavedField], wordPartitionCount: Int) -> [UInt8] {
        ByteWriter.bytes { writer in
            writer.write(header)
            writer.write(array: cellSums)
            writer.write(UInt8(wordPartitionCount))
            writer.write(Int64(fields.count))
            for field in fields {
                writer.write(Int64(field.key.rawValue))
                field.summary.write(to: &writer)
                writer.write(array: field.bins?.counts ?? [])
                guard let bins = field.bins else { continue }
                writer.write(bins.layout)
                bins.range?.write(to: &writer)
            }
        }
    }

    package convenience init(id: Int64, from reader: inout ByteReader) throws {
        let (header, cellSums) = try (reader.read(Header.self), reader.readArray(of: CellSum.self))
        let wordPartitionCount = try Int(reader.read(UInt8.self))
        guard (1...RowMask.greatestRowCount).contains(header.extent.count),
            cellSums.isEmpty || cellSums.reduce(0, { $0 + Int($1.count) }) == header.extent.count,
            wordPartitionCount <= WordIndex.partitionLimit
        else { throw DamagedIndex() }
        var (statistics, bins, fieldCount) = (Statistics(), [ColumnKey: Bins](), try reader.readCount())
        statistics.summaries.reserveCapacity(fieldCount)
        for _ in 0..<fieldCount {
            let key = try ColumnKey(rawValue: Int(reader.read(Int64.self)))
            statistics.summaries[key] = try FieldSummary(from: &reader)
            guard case let counts = try reader.readArray(of: UInt16.self), !counts.isEmpty else { continue }
            bins[key] = try Bins(layout: reader.read(), counts: counts, range: TypicalRange(from: &reader))
        }
        self.init(
            origin: .saved(id: id), header: header, cellSums: cellSums, statistics: statistics, savedBins: bins,
            wordPartitionCount: wordPartitionCount)
    }
}
