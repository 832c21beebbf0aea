/// A run of neighbouring records in the index. Its contents never change: an edit makes a new block.
///
/// The summaries and bins are filled in as they are needed, by the one thread that plans a query.
package final class Block {
    /// Where a block's columns come from.
    enum Origin {
        case saved(id: Int64)
        /// The rows of a saved block of fixes, whose derived parts a change nearby has outdated.
        case renewed(base: Block)
        /// A saved block with edits laid over it. `picks` chooses its rows from `base` and `added`, which has every
        /// column that a block carries.
        case patched(base: Block, picks: [Int32], added: [ColumnKey: Column])
        case memory([ColumnKey: Column])
    }

    /// The parts of a block's summary that are not about a field.
    struct Outline: BitwiseCopyable {
        var extent: Extent
        var firstKey: SortKey
        var lastKey: SortKey
    }

    /// How many values fall in each bin of the layout with this fingerprint.
    struct Bins {
        let layout: UInt64
        let counts: [UInt16]
    }

    /// The most records that a block holds, unless a test asks for fewer. A large layer of places has twice as many.
    package static let standardCapacity = 2048

    let shelf = BlockShelf()
    let origin: Origin
    let outline: Outline
    var summaries: [ColumnKey: FieldSummary] = [:]
    var bins: [ColumnKey: Bins] = [:]
    /// Only the thread that sorts a list uses these.
    var textLeaders: [TextLeaders.Key: TextLeaders] = [:]
    /// Empty unless it is a saved block of places.
    var cellSums: [CellSum] = []
    /// Every frame of a track needs every block's, so they stay in memory: about 2 bytes a fix.
    var trace: Trace?

    init(origin: Origin, outline: Outline) {
        self.origin = origin
        self.outline = outline
    }

    /// Creates a block whose first and last records have these keys, from the columns that place its records.
    convenience init(
        origin: Origin, placing columns: [ColumnKey: Column], kind: IndexKind, first: SortKey, last: SortKey
    ) {
        self.init(
            origin: origin, outline: Outline(extent: Extent(of: columns, kind: kind), firstKey: first, lastKey: last))
    }

    var count: Int { outline.extent.count }
    var group: UInt64 { outline.firstKey.group }

    /// The block's id in the file, unless it differs from what is saved there.
    package var savedID: Int64? { if case .saved(let id) = origin { id } else { nil } }

    func binCounts(of column: [Double], in layout: BinLayout) -> Bins {
        Bins(layout: layout.fingerprint, counts: layout.counts(of: column))
    }
}
