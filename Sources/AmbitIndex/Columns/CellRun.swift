/// Consecutive rows of a block that lie in one cell of a world-fixed grid. Places are in Z-order, so every cell of
/// every grid is such a run, and counting a cell's selected rows needs no positions.
package struct CellRun: PlainData {
    package let column: UInt16
    package let row: UInt16
    /// The row after its last.
    package fileprivate(set) var end: UInt16
    /// The world is `1 << level` cells wide.
    package let level: UInt16

    /// A block's runs, from its coarse positions, on the finest grid on which they are few beside its rows.
    static func all(of coarse: [UInt32]) -> [CellRun] {
        // For each level, how many neighbouring rows first fall into different cells there.
        var partings = [Int](repeating: 0, count: 18)
        for (one, other) in zip(coarse, coarse.dropFirst()) {
            let difference = one ^ other
            partings[UInt16(truncatingIfNeeded: difference >> 16 | difference).leadingZeroBitCount + 1] += 1
        }
        var (level, count) = (0, 1)
        while level < 16, count + partings[level + 1] <= max(1, coarse.count / 16) {
            level += 1
            count += partings[level]
        }
        var runs: [CellRun] = []
        for (index, point) in coarse.enumerated() {
            let (column, row) = (UInt16(point >> 16) >> (16 - level), UInt16(point & 0xFFFF) >> (16 - level))
            if runs.last?.column != column || runs.last?.row != row {
                runs.append(CellRun(column: column, row: row, end: 0, level: UInt16(level)))
            }
            runs[runs.count - 1].end = UInt16(index + 1)
        }
        return runs
    }
}
