/// The rows of one layer that an import has added, or has found in a source again.
final class SeenRows {
    private let lastOldRow: Int64
    /// A bit for each old row, in words that exist only where one is set, since ids may be far apart.
    private var words: [Int64: UInt64] = [:]

    init(lastOldRow: Int64) { self.lastOldRow = lastOldRow }

    func insert(_ row: Int64) { words[row >> 6, default: 0] |= 1 << UInt64(row & 63) }

    func contains(_ row: Int64) -> Bool { row > lastOldRow || words[row >> 6, default: 0] >> UInt64(row & 63) & 1 == 1 }
}
