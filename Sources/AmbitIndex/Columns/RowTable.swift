/// Some of a layer's rows in order of id, as the store hands them to the index.
package struct RowTable {
    package var ids: [Int64] = []
    package var numbers: [ColumnKey: [Double]] = [:]
    package var texts: [ColumnKey: TextPool] = [:]

    package init() {}

    subscript(key: ColumnKey) -> [Double] { numbers[key] ?? [] }

    /// The chosen rows of every column but the ids.
    func columns(at rows: [Int]) -> [ColumnKey: Column] {
        var columns = numbers.mapValues { values in Column.numbers(rows.map { values[$0] }) }
        for (key, pool) in texts { columns[key] = .text(TextColumn(rows.map { pool.entries[$0] }, of: pool.words)) }
        return columns
    }
}

/// A long run of text values that stores a repeated one once.
package struct TextPool {
    private(set) var words: [String] = []
    /// Each row's index into `words`, or -1 for no value.
    private(set) var entries: [Int32] = []
    private var known: [String: Int32] = [:]

    package init() {}

    package mutating func append(_ text: String?) {
        guard let text else { return entries.append(-1) }
        // Past this many values the field is no category, and looking each one up would only cost time.
        if words.count < 20_000 {
            if let entry = known[text] { return entries.append(entry) }
            known[text] = Int32(words.count)
        }
        entries.append(Int32(words.count))
        words.append(text)
    }
}
