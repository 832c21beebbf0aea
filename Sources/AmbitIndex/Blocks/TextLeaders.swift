/// The few texts of a block that come first when it is sorted by one field in one direction.
///
/// Unlike ``Leaders`` they are never saved, since the order of text depends on the user's language.
struct TextLeaders {
    struct Key: Hashable {
        let field: ColumnKey
        let descends: Bool
    }

    private static let count = 16

    /// In order, each with its code in the block's column.
    let entries: [(text: String, code: UInt16)]

    init(of words: Words, descends: Bool) {
        let first = words.indices.least(Self.count) { one, other in
            let order = words.withBytes(of: one) { one in
                words.withBytes(of: other) { TextOrder.compare(utf8: one, $0) }
            }
            return order == (descends ? .orderedDescending : .orderedAscending)
        }
        entries = first.map { (words[$0], UInt16($0 + 1)) }
    }

    /// The codes of all the block's texts that come before some point of the list, or nil if there may be more.
    func codes(while isBefore: (String) -> Bool) -> [UInt16]? {
        let codes = entries.prefix { isBefore($0.text) }.map(\.code)
        return codes.count < Self.count ? codes : nil
    }
}

extension LayerIndex {
    /// Finds the leaders of those blocks that lack them.
    func findTextLeaders(_ key: TextLeaders.Key, ofBlocks positions: [Int]) throws {
        let missing = positions.map { blocks[$0] }.filter { $0.textLeaders[key] == nil }
        let found = try inSlices(of: missing.count, inParallel: missing.count > 1) { slice in
            try missing[slice].map {
                try TextLeaders(of: column(key.field, of: $0, keeping: false).text.words, descends: key.descends)
            }
        }
        for (block, leaders) in zip(missing, found.joined()) { block.textLeaders[key] = leaders }
    }
}
