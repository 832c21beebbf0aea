import AmbitIndex

/// Orders records by a property's own `<`, which the index cannot know. Each distinct value is decoded once.
struct PropertyRanking {
    private typealias Entry = (rank: Rank, value: (any Comparable)?)

    let property: StoredProperty
    let layers: [Plan.SelectedLayer]
    let descends: Bool

    /// The first `limit` records that rank after `cursor`.
    func first(_ limit: Int, after cursor: Rank?) throws -> [Rank] {
        var best: [Entry] = []
        for layer in layers {
            let field = layer.schema.field(storing: property)
            var decoded: [IndexValue: (any Comparable)?] = [:]
            func entry(_ rank: Rank) -> Entry {
                if let known = decoded[rank.value] { return (rank, known) }
                let stored = StoredValue(indexed: rank.value, as: field?.type ?? .text)
                let value = stored == .null ? nil : property.value(of: stored) as? any Comparable
                // The memory stays bounded where every value is distinct.
                if decoded.count < 4096 { decoded[rank.value] = .some(value) }
                return (rank, value)
            }
            let start = cursor.map(entry)
            try layer.selection.forEachValue(of: field?.key) { row, value in
                let next = entry(
                    Rank(value: value, id: RecordID(layer: layer.schema.id, row: row), descends: descends))
                guard start.map({ precedes($0, next) }) ?? true else { return }
                best.append(next)
                if best.count / 2 > limit { best = Array(best.sorted(by: precedes).prefix(limit)) }
            }
        }
        return best.sorted(by: precedes).prefix(limit).map(\.rank)
    }

    /// Records without a value come last, and ties keep the order in which they were added.
    private func precedes(_ one: Entry, _ other: Entry) -> Bool {
        if let first = one.value, let second = other.value {
            if first.isLess(thanAny: second) { return !descends }
            if second.isLess(thanAny: first) { return descends }
        } else if (one.value == nil) != (other.value == nil) {
            return other.value == nil
        }
        return one.rank.id < other.rank.id
    }
}
