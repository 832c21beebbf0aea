import AmbitSupport

/// The few rows of a block that come first when it is sorted by one field, in either direction.
///
/// A sorted list takes one or two rows from each of dozens of blocks. This saves reading their columns.
package struct TopRows: SavedPart {
    package struct Entry: Sendable, BitwiseCopyable {
        package let value: Double
        package let id: Int64
        package let row: Int
    }

    private static let count = 16

    private let (least, greatest): ([Entry], [Entry])

    init(of values: [Double], ids: [Int64]) {
        func first(sign: Double) -> [Entry] {
            var (entries, threshold) = ([Entry](), Double.infinity)
            for (row, value) in values.enumerated() where value * sign < threshold {
                let place = entries.indices.partitionPoint { entries[$0].value * sign > value * sign }
                entries.insert(Entry(value: value, id: ids[row], row: row), at: place)
                if entries.count > Self.count { entries.removeLast() }
                if entries.count == Self.count { threshold = entries[Self.count - 1].value * sign }
            }
            return entries
        }
        (least, greatest) = (first(sign: 1), first(sign: -1))
    }

    package init(from reader: inout ByteReader) throws {
        (least, greatest) = try (reader.readArray(), reader.readArray())
    }

    package func write(to writer: inout ByteWriter) {
        writer.write(array: least)
        writer.write(array: greatest)
    }

    package var byteCount: Int { (least.count + greatest.count) * MemoryLayout<Entry>.stride + 64 }

    /// The first of the chosen rows, if it is among these. Otherwise no chosen row has a value better than `bound`.
    package func first(among rows: RowMask, descends: Bool) throws -> (value: Double?, bound: Double?) {
        let entries = descends ? greatest : least
        guard entries.allSatisfy({ (0..<rows.rowCount).contains($0.row) }) else { throw DamagedIndex() }
        return (entries.first { rows[$0.row] }?.value, entries.count == Self.count ? entries.last?.value : nil)
    }

    /// All the block's rows that tie with `cutoff` or beat it, or nil if there may be more than these.
    package func all(reaching cutoff: Double, descends: Bool) -> ArraySlice<Entry>? {
        let entries = (descends ? greatest : least).prefix { descends ? $0.value >= cutoff : $0.value <= cutoff }
        return entries.count < Self.count ? entries : nil
    }
}

/// The few texts of a block that come first when it is sorted by one field in one direction.
///
/// Unlike ``TopRows`` they are never saved, since the order of text depends on the user's language.
package struct TopTexts: Sendable {
    struct Key: Hashable, Sendable {
        let field: ColumnKey
        let descends: Bool
    }

    private static let count = 16

    /// A text with its code in the block's column and, if just one row has it, that row.
    package typealias Entry = (text: String, code: UInt16, onlyRow: Int?)

    /// In order.
    package let entries: [Entry]

    init(of column: TextColumn, descends: Bool) {
        let strings = column.strings
        let first = strings.indices.least(Self.count) { one, other in
            let order = strings.withBytes(of: one) { one in
                strings.withBytes(of: other) { TextOrder.compare(utf8: one, $0) }
            }
            return order == (descends ? .orderedDescending : .orderedAscending)
        }
        var rows = [(count: Int32, last: Int32)](repeating: (0, 0), count: strings.count + 1)
        for (row, code) in column.codes.enumerated() { rows[Int(code)] = (rows[Int(code)].count + 1, Int32(row)) }
        entries = first.map { (strings[$0], UInt16($0 + 1), rows[$0 + 1].count == 1 ? Int(rows[$0 + 1].last) : nil) }
    }

    /// All the block's texts for which `isBefore` holds, or nil if there may be more than these.
    package func entries(while isBefore: (String) -> Bool) -> ArraySlice<Entry>? {
        let found = entries.prefix { isBefore($0.text) }
        return found.count < Self.count ? found : nil
    }
}
