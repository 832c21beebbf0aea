import AmbitGeometry
import AmbitSupport
import Foundation

/// The cached data of one block or rendered range. Its owner holds it, so a lookup needs no hash table.
package final class CacheSlot: @unchecked Sendable {  // The cache's locks guard all of it.
    @exclusivity(unchecked) fileprivate var columns: [(key: ColumnKey, column: Column)] = []
    @exclusivity(unchecked) fileprivate var orders: [(key: ColumnKey, order: ValueOrder)] = []
    @exclusivity(unchecked) fileprivate var parts: [(key: ColumnKey, part: any SavedPart)] = []
    /// Shapes by their row.
    @exclusivity(unchecked) fileprivate var geometries: [Int: UnwrappedGeometry] = [:]
    @exclusivity(unchecked) fileprivate var lastUse = 0
    @exclusivity(unchecked) fileprivate var lastOrderUse = 0
    fileprivate var byteCount = 0

    package init() {}
}

/// Keeps the columns and shapes of recently used blocks in memory, up to a size, for any number of queries at once.
/// Blocks never change, so nothing goes stale.
package final class ColumnCache: @unchecked Sendable {  // `lock` guards all mutable state, but for that of the slots.
    /// Taken before a stripe's lock, never after.
    private let lock = NSLock()
    /// Striped locks: each guards the contents of some of the slots. Each also holds a copy of the clock, which counts
    /// queries. Threads seldom want the same stripe, and a lock in each slot would cost one more cache miss.
    private let stripes = (0..<64).map { _ in Locked(0) }
    let limit: Int
    private var slots: [CacheSlot] = []
    private var size = 0
    private var addedSinceSweep = 0

    package init(byteLimit: Int) { limit = byteLimit }

    var byteCount: Int { lock.withLock { size } }

    /// Advances the clock by which least recent use is judged. Call it when a query starts.
    package func tick() {
        for stripe in stripes { stripe.withLock { $0 += 1 } }
        lock.withLock { if addedSinceSweep > 1 << 18 { sweep() } }
    }

    func column(_ key: ColumnKey, in slot: CacheSlot) -> Column? {
        use(slot) { slot in slot.columns.firstIndex { $0.key == key }.map { slot.columns[$0].column } }
    }

    func order(_ key: ColumnKey, in slot: CacheSlot) -> ValueOrder? {
        stripe(of: slot).withLock { clock in
            slot.lastOrderUse = clock
            return slot.orders.firstIndex { $0.key == key }.map { slot.orders[$0].order }
        }
    }

    func geometry(at row: Int, in slot: CacheSlot) -> UnwrappedGeometry? { use(slot) { $0.geometries[row] } }

    /// The cached part with this key. If there is none, `make` creates it.
    package func part<Part: SavedPart>(_ key: ColumnKey, in slot: CacheSlot, orMake make: () throws -> Part) rethrows
        -> Part
    {
        if let known = use(slot, { $0.parts.first { $0.key == key }?.part }) as? Part { return known }
        let part = try make()
        add(part.byteCount, to: slot) { $0.parts.append((key, part)) }
        return part
    }

    func keep(_ column: Column, as key: ColumnKey, in slot: CacheSlot) {
        add(column.byteCount, to: slot) { $0.columns.append((key, column)) }
    }

    func keep(_ order: ValueOrder, as key: ColumnKey, in slot: CacheSlot) {
        add(order.byteCount, to: slot) { $0.orders.append((key, order)) }
    }

    func keep(_ geometry: UnwrappedGeometry, at row: Int, in slot: CacheSlot) {
        add(geometry.byteCount, to: slot) { $0.geometries[row] = geometry }
    }

    @inline(__always)
    private func use<Output>(_ slot: CacheSlot, _ body: (CacheSlot) -> Output) -> Output {
        stripe(of: slot).withLock { clock in
            slot.lastUse = clock
            return body(slot)
        }
    }

    @inline(__always)
    private func stripe(of slot: CacheSlot) -> Locked<Int> {
        stripes[Int(scrambled(UInt64(UInt(bitPattern: ObjectIdentifier(slot)))) >> 58)]
    }

    /// Two queries that miss at once may both add the same item. The duplicate is counted, and freed with its slot.
    private func add(_ bytes: Int, to slot: CacheSlot, _ store: (CacheSlot) -> Void) {
        lock.withLock {
            use(slot, store)
            if slot.byteCount == 0 { slots.append(slot) }
            slot.byteCount += bytes + 128
            size += bytes + 128
            addedSinceSweep += bytes + 128
            if size > limit { evict() }
        }
    }

    /// Frees the slots of blocks that have been replaced. A recording would otherwise fill the whole cache with them.
    private func sweep() {
        for index in 0..<slots.count where isKnownUniquelyReferenced(&slots[index]) {
            size -= slots[index].byteCount
            slots[index].byteCount = 0
        }
        slots.removeAll { $0.byteCount == 0 }
        addedSinceSweep = 0
    }

    /// Frees an eighth at a time, least recently used first, so that the sort is rare.
    ///
    /// Among the slots of one query, the last added goes first. A query too large for the cache then keeps its first
    /// blocks for the next time, whereas strict LRU would evict each block just before it is needed again.
    private func evict() {
        let aged = slots.reversed().map { slot in (slot, stripe(of: slot).withLock { _ in slot.lastUse }) }.sorted {
            $0.1 < $1.1
        }
        // Sorting a block again costs ten times as much as loading it, so the orders of a filter in use go last.
        for sparesOrders in [true, false] {
            for (slot, _) in aged where size > limit - limit / 8 {
                let kept = stripe(of: slot).withLock { clock in
                    (slot.columns, slot.parts, slot.geometries) = ([], [], [:])
                    if !sparesOrders || clock - slot.lastOrderUse > 200 { slot.orders = [] }
                    return slot.orders.reduce(0) { $0 + $1.order.byteCount + 128 }
                }
                size -= slot.byteCount - kept
                slot.byteCount = kept
            }
        }
        slots.removeAll { $0.byteCount == 0 }
    }
}
