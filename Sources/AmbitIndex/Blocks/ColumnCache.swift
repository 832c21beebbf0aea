import AmbitGeometry
import AmbitSupport
import Foundation

/// The cached data of one block or rendered range. Its owner holds it, so a lookup needs no hash table.
package final class CacheSlot: @unchecked Sendable {  // The cache's locks guard all of it.
    /// What the walk reads for every block has a case of its own, since casting a `part` would take as long as using
    /// it.
    enum Item {
        case column(Column)
        case numbers(NumberPlanes)
        case codes(BitPlanes)
        case categories(CategoryPlanes)
        case bins(BinCodes)
        case mask(RowMask, version: Int)
        case part(any SavedPart)
    }

    fileprivate struct Entry {
        let key: ColumnKey
        var lastUse: Int32
        let byteCount: Int32
        /// Whether it is a column of positions, ids or numbers. Those are large, and serve few queries.
        let isPlainColumn: Bool
    }

    /// The entries are apart from their items, so that searching them reads little memory.
    @exclusivity(unchecked) fileprivate var entries: [Entry] = []
    @exclusivity(unchecked) fileprivate var items: [Item] = []
    /// Shapes by their row. They are evicted together.
    @exclusivity(unchecked) fileprivate var geometries: [Int: UnwrappedGeometry] = [:]
    @exclusivity(unchecked) fileprivate var geometryUse = (last: Int32(0), byteCount: 0)
    fileprivate var byteCount = 0

    package init() {}

    @inline(__always)
    fileprivate func position(of key: ColumnKey) -> Int? { entries.firstIndex { $0.key == key } }
}

/// Keeps the columns, masks and shapes of recently used blocks in memory, up to a size, for any number of queries at
/// once. Blocks never change, so nothing goes stale.
package final class ColumnCache: @unchecked Sendable {  // `lock` guards all mutable state, but for that of the slots.
    /// About what the allocator and the slot add to an item.
    private static let overhead = 128

    package let maskNames = MaskNames()
    package let derivedColumns = DerivedColumns()

    /// Taken before a stripe's lock, never after.
    private let lock = NSLock()
    /// Striped locks: each guards the contents of some of the slots. Each also holds a copy of the clock, which counts
    /// queries. Threads seldom want the same stripe, and a lock in each slot would cost one more cache miss.
    private let stripes = (0..<64).map { _ in Locked(Int32(0)) }
    private let limit: Int
    /// In the order in which they were first filled.
    private var slots: [CacheSlot] = []
    private var size = 0
    private var addedSinceSweep = 0
    /// Whether this query has already evicted all that earlier ones left unused.
    private var hasOnlyRecentItems = false
    private var pressureSubscription: Subscription?

    /// The cache empties itself whenever `pressure` is notified.
    package init(byteLimit: Int, pressure: Listeners = MemoryPressure.listeners) {
        limit = byteLimit
        pressureSubscription = pressure.add { [weak self] in self?.removeAll() }
    }

    var byteCount: Int { lock.withLock { size } }

    func holds(bytes: Int) -> Bool { bytes <= limit }

    /// Advances the clock by which least recent use is judged. Call it when a query starts.
    package func tick() {
        for stripe in stripes { stripe.withLock { $0 &+= 1 } }
        lock.withLock {
            hasOnlyRecentItems = false
            if addedSinceSweep > 1 << 18 { sweep() }
        }
    }

    @inline(__always)
    func item(_ key: ColumnKey, in slot: CacheSlot) -> CacheSlot.Item? {
        stripe(of: slot).withLock { clock in
            guard let position = slot.position(of: key) else { return nil }
            slot.entries[position].lastUse = clock
            return slot.items[position]
        }
    }

    /// Caches an item. One that has the same key is replaced, and is taken to be as large.
    func keep(_ item: CacheSlot.Item, byteCount: Int, as key: ColumnKey, in slot: CacheSlot) {
        func replace() -> Bool {
            guard let position = slot.position(of: key) else { return false }
            slot.items[position] = item
            return true
        }
        // A slider replaces every block's mask at each step, which so needs only the stripe's lock.
        if case .mask = item, stripe(of: slot).withLock({ _ in replace() }) { return }
        add(to: slot) { clock in
            guard !replace(), let bytes = Int32(exactly: byteCount + Self.overhead) else { return 0 }
            let isPlain =
                switch item {
                case .column(.text): false
                case .column: true
                default: false
                }
            slot.entries.append(CacheSlot.Entry(key: key, lastUse: clock, byteCount: bytes, isPlainColumn: isPlain))
            slot.items.append(item)
            return Int(bytes)
        }
    }

    /// The cached part with this key. If there is none, `make` creates it.
    package func part<Part: SavedPart>(_ key: ColumnKey, in slot: CacheSlot, orMake make: () throws -> Part) rethrows
        -> Part
    {
        if case .part(let known as Part) = item(key, in: slot) { return known }
        let part = try make()
        keep(.part(part), byteCount: part.byteCount, as: key, in: slot)
        return part
    }

    func geometry(at row: Int, in slot: CacheSlot) -> UnwrappedGeometry? {
        stripe(of: slot).withLock { clock in
            slot.geometryUse.last = clock
            return slot.geometries[row]
        }
    }

    func keep(_ geometry: UnwrappedGeometry, at row: Int, in slot: CacheSlot) {
        add(to: slot) { clock in
            guard slot.geometries.updateValue(geometry, forKey: row) == nil else { return 0 }
            let bytes = geometry.byteCount + Self.overhead
            slot.geometryUse = (clock, slot.geometryUse.byteCount + bytes)
            return bytes
        }
    }

    @inline(__always)
    private func stripe(of slot: CacheSlot) -> Locked<Int32> {
        stripes[Int(scrambled(UInt64(UInt(bitPattern: ObjectIdentifier(slot)))) >> 58)]
    }

    /// `store` gets the clock, and returns how many bytes it has added.
    private func add(to slot: CacheSlot, _ store: (Int32) -> Int) {
        lock.withLock {
            let bytes = stripe(of: slot).withLock { store($0) }
            if slot.byteCount == 0, bytes > 0 { slots.append(slot) }
            slot.byteCount += bytes
            size += bytes
            addedSinceSweep += bytes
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

    /// Queries that are running keep what they have in hand, and load the rest again.
    private func removeAll() {
        lock.withLock {
            evict(until: 0) { _, _, _ in true }
            slots.removeAll { $0.byteCount == 0 }
        }
    }

    /// Frees an eighth at a time, so that the search for it is rare.
    ///
    /// What the last few queries have not used goes first, starting with plain columns. After that the slots that were
    /// filled last go first. A query too large for the cache then keeps its first blocks for the next time, whereas
    /// strict LRU would evict each block just before it is needed again. A read costs much the same whatever its size,
    /// so large items go before small ones.
    private func evict() {
        let target = limit - limit / 8
        if !hasOnlyRecentItems {
            evict(until: target) { age, _, isPlain in age >= 3 && isPlain }
            for leastAge: Int32 in [32, 3] { evict(until: target) { age, _, _ in age >= leastAge } }
            hasOnlyRecentItems = size > target
        }
        for leastSize in [16_384, 4096, 0] { evict(until: target) { _, byteCount, _ in byteCount >= leastSize } }
        slots.removeAll { $0.byteCount == 0 }
    }

    private func evict(until target: Int, where goes: (_ age: Int32, _ byteCount: Int, _ isPlain: Bool) -> Bool) {
        for slot in slots.reversed() {
            guard size > target else { return }
            let freed = stripe(of: slot).withLock { clock in
                var freed = 0
                for position in slot.entries.indices.reversed() {
                    let entry = slot.entries[position]
                    guard goes(clock &- entry.lastUse, Int(entry.byteCount), entry.isPlainColumn) else { continue }
                    slot.entries.remove(at: position)
                    slot.items.remove(at: position)
                    freed += Int(entry.byteCount)
                }
                if slot.geometryUse.byteCount > 0,
                    goes(clock &- slot.geometryUse.last, slot.geometryUse.byteCount, true)
                {
                    freed += slot.geometryUse.byteCount
                    (slot.geometries, slot.geometryUse.byteCount) = ([:], 0)
                }
                return freed
            }
            slot.byteCount -= freed
            size -= freed
        }
    }
}
