import AmbitSupport

/// Makes the keys of one source distinct, so that a record which appears twice is kept twice, yet only once over.
///
/// A repeat's key is a hash of the first one's and of which occurrence it is, so it is the same in every import.
struct KeyCounter {
    /// Many sets and not one, so that growing never holds two copies of everything.
    private var shards = [HashSet](repeating: HashSet(), count: 64)
    /// The keys that were each the greatest so far. Ids and times mostly count up, and then need no set.
    private var rising: [Int64] = []
    private var repeats: [UInt64: UInt64] = [:]
    /// How many of the source's own ids were repeats.
    private(set) var repeatedIDs = 0

    mutating func distinct(_ key: IncomingRecord.Key) -> FieldValue {
        let (stored, hash): (FieldValue, UInt64)
        switch key {
        case .own(.integer(let id)): (stored, hash) = (.integer(id), UInt64(bitPattern: id))
        case .own(let id): (stored, hash) = (id, StableHash(id.spelled).value)
        case .content(let content): (stored, hash) = (.integer(Int64(bitPattern: content)), content)
        }
        guard !isNew(hash) else { return stored }
        if case .own = key { repeatedIDs += 1 }
        repeats[hash, default: 0] += 1
        var later = StableHash()
        later.add(hash)
        later.add(repeats[hash] ?? 0)
        return .integer(Int64(bitPattern: later.value))
    }

    private mutating func isNew(_ hash: UInt64) -> Bool {
        let number = Int64(bitPattern: hash)
        guard let last = rising.last, number <= last else {
            rising.appendSparingly(number)
            return true
        }
        guard rising[rising.indices.partitionPoint({ rising[$0] >= number })] != number else { return false }
        let mark = scrambled(hash &+ 0x5851_F42D_4C95_7F2D)
        return shards[Int(mark >> 58)].insert(mark)
    }

}

/// An open-addressed set in which 0 marks a free slot: 8 bytes a key, where a `Set` would hash each again.
private struct HashSet {
    private var slots = [UInt64](repeating: 0, count: 16)
    private var count = 0

    /// Returns whether the value is new.
    mutating func insert(_ value: UInt64) -> Bool {
        let value = max(value, 1)
        var slot = Int(truncatingIfNeeded: value) & (slots.count - 1)
        while slots[slot] != 0 {
            if slots[slot] == value { return false }
            slot = (slot + 1) & (slots.count - 1)
        }
        slots[slot] = value
        count += 1
        if count * 4 > slots.count * 3 {
            let old = slots
            (slots, count) = ([UInt64](repeating: 0, count: old.count * 2), 0)
            for value in old where value != 0 { _ = insert(value) }
        }
        return true
    }
}
