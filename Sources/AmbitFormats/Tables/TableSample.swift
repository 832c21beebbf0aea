/// A table's header and first rows.
struct TableSample {
    let names: [String]
    let words: [NameWords]
    /// For each column, the axis that its name speaks of.
    let axisNames: [AxisName?]
    let rows: [[ArraySlice<UInt8>]]

    init(names: [String], rows: [[ArraySlice<UInt8>]]) {
        (self.names, self.rows, words) = (names, rows, names.map(NameWords.init))
        axisNames = zip(names, words).map { AxisName($0, words: $1) }
    }

    /// A column's cells that are filled.
    func values(_ column: Int) -> [ArraySlice<UInt8>] {
        rows.compactMap { column < $0.count ? $0[column].trimmed : nil }.filter { !$0.isEmpty && !isMissingMarker($0) }
    }

    /// Whether the column has values, and nearly all of them pass. A row of units or a typing error may not.
    func holds(_ column: Int, _ test: (ArraySlice<UInt8>) -> Bool) -> Bool {
        let values = values(column)
        return values.count(where: test) * 3 > values.count * 2
    }
}
