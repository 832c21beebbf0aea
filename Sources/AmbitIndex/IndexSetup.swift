import AmbitGeometry

/// The rows and saved blocks behind one layer's index, all from one committed state.
///
/// Several threads may call it at once.
package protocol LayerStorage: AnyObject {
    func savedColumn(_ key: ColumnKey, ofBlock id: Int64) throws -> Column
    func savedSheet(_ number: Int, ofChapter id: Int64) throws -> Column
    /// The rows with these ids, which ascend. Ids that no longer exist are left out.
    func rows(_ keys: [ColumnKey], ids: [Int64]) throws -> RowTable
    /// Up to `limit` rows with ids from `first` on.
    func rows(_ keys: [ColumnKey], from first: Int64, limit: Int) throws -> RowTable
    /// How many ids lie from the first row's to the last's, which is at least the number of rows.
    func idSpan() throws -> Double
    /// Whether a field may have ``ColumnKey/remainders`` even though none of its numbers is a large integer.
    func storesRemainders(of key: ColumnKey) -> Bool
    func geometry(ofShape id: Int64) throws -> Geometry?
}

/// What all states of one layer's index have in common.
package struct IndexSetup {
    let kind: IndexKind
    /// The fields that every block carries. Any other is read from the rows when it is first needed.
    package let fields: [ColumnKey]
    let storage: any LayerStorage
    let cache: ColumnCache
    let blockCapacity: Int
    let chapterSize: Int

    package init(
        kind: IndexKind, fields: [ColumnKey], storage: any LayerStorage, cache: ColumnCache,
        blockCapacity: Int, chapterSize: Int
    ) {
        (self.kind, self.fields, self.storage) = (kind, fields, storage)
        (self.cache, self.blockCapacity, self.chapterSize) = (cache, blockCapacity, chapterSize)
    }

    /// What is read from a row to index it.
    package var rowKeys: [ColumnKey] { kind.rowKeys(with: fields) }

    /// The columns that place a block's records.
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
