/// A set of row ids, optimised for testing every row of a layer against it.
package struct IDSet: Sendable {
    /// A bitmap indexed by an id's low bits, which is small enough for the processor's cache. Where two ids can share a
    /// bit, a binary search confirms each hit.
    private var bits: [UInt64]
    private let ids: [Int64]
    /// Whether the ids are so dense that none in their range share a bit.
    private let isExact: Bool

    /// `ids` must be in ascending order.
    package init(_ ids: [Int64]) {
        self.ids = ids
        let words = 1 << (Int.bitWidth - (ids.count / 2).leadingZeroBitCount)
        bits = Array(repeating: 0, count: words)
        isExact =
            Double(ids.last ?? 0) - Double(ids.first ?? 0) < Double(words * 32)
            && ids.allSatisfy { $0.magnitude < 1 << 52 }
        for id in ids { bits[Int(truncatingIfNeeded: id >> 6) & (words - 1)] |= 1 << UInt64(id & 63) }
    }

    /// The positions of those of `candidates` that are in the set.
    package func positions(in candidates: [Int64]) -> [Int] {
        var found: [Int] = []
        found.reserveCapacity(min(ids.count, candidates.count / 8))
        for index in candidates.indices where contains(candidates[index]) { found.append(index) }
        return found
    }

    @inline(__always)
    package func contains(_ id: Int64) -> Bool {
        guard bits[Int(truncatingIfNeeded: id >> 6) & (bits.count &- 1)] &>> UInt64(id & 63) & 1 == 1, id >= ids[0],
            id <= ids[ids.count - 1]
        else { return false }
        return isExact || ids[ids.indices.partitionPoint { ids[$0] >= id }] == id
    }
}
