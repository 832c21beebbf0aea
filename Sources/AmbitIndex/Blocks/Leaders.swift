/// The few rows of a block that come first when it is sorted by one field in one direction.
///
/// Under a narrow filter, a list opens hundreds of blocks for one or two rows each. This spares reading their columns.
struct Leaders {
    private static let count = 16

    /// In order.
    let entries: [(value: Double, row: Int)]
    private let descends: Bool

    init(of values: [Double], descends: Bool) {
        let sign: Double = descends ? -1 : 1
        var entries: [(value: Double, row: Int)] = []
        var threshold = Double.infinity
        for (row, value) in values.enumerated() where value * sign < threshold {
            entries.insert((value, row), at: entries.indices.partitionPoint { entries[$0].value * sign > value * sign })
            if entries.count > Self.count { entries.removeLast() }
            if entries.count == Self.count { threshold = entries[Self.count - 1].value * sign }
        }
        (self.entries, self.descends) = (entries, descends)
    }

    /// Whether they are all the block's rows that could tie with `cutoff` or beat it.
    func includeAll(reaching cutoff: Double) -> Bool {
        entries.count < Self.count
            || (descends ? entries[Self.count - 1].value < cutoff : entries[Self.count - 1].value > cutoff)
    }
}
