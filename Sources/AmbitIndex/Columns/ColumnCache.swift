import AmbitGeometry
import Foundation

/// What is in memory of one block or chapter. One of the cache's locks guards it.
final class BlockShelf {
    @exclusivity(unchecked) fileprivate var columns: [(key: ColumnKey, column: Column, lastUse: Int)] = []
    @exclusivity(unchecked) fileprivate var orders: [(key: ColumnKey, order: ValueOrder)] = []
    /// Shapes by their row.
    @exclusivity(unchecked) fileprivate var geometries: [Int: UnwrappedGeometry] = [:]
    /// Of the columns and shapes.
    @exclusivity(unchecked) fileprivate var lastUse = 0
    @exclusivity(unchecked) fileprivate var lastOrderUse = 0
    /// Guarded by the cache's lock.
    fileprivate var byteCount = 0
}

/// Keeps the columns and shapes of recently used blocks in memory, up to a size. Blocks never change, so nothing
/// goes stale.
package final class ColumnCache {
    /// Guards `shelves` and the counts of bytes. It is taken before a shelf's lock, never after.
    private let lock = NSLock()
    /// Each guards some of the shelves. Threads seldom want the same, and a lock for each shelf would be one more fetch.
    private let shelfLocks = (0..<64).map { _ in NSLock() }
    let limit: Int
    private var shelves: [BlockShelf] = []
    private(set) var byteCount = 0
    private var addedSinceSweep = 0
    @exclusivity(unchecked) private var clock = 0

    package init(byteLimit: Int) { limit = byteLimit }

    /// Makes all that has been used so far less recent. Call it between queries.
    package func tick() {
        clock += 1
        lock.withLock { if addedSinceSweep > 1 << 18 { sweep() } }
    }

    /// At least this many bytes of the cache were read by the latest query, which the benchmark sets against its time.
    ///
    /// An order is searched, not scanned, and so are the columns of a track. They count as the cache lines of one search.
    package func bytesLastUsed(scanningColumns: Bool) -> Int {
        lock.withLock {
            shelves.reduce(0) { sum, shelf in
                lock(of: shelf).withLock {
                    let orders = shelf.lastOrderUse == clock ? 5 * 64 : 0
                    return shelf.columns.filter { $0.lastUse == clock }.reduce(sum + orders) { sum, entry in
                        sum + (scanningColumns || entry.column.count == 0 ? entry.column.byteCount : 2 * 64)
                    }
                }
            }
        }
    }

    func column(_ key: ColumnKey, on shelf: BlockShelf) -> Column? {
        use(shelf) { shelf in
            guard let index = shelf.columns.firstIndex(where: { $0.key == key }) else { return nil }
            shelf.columns[index].lastUse = clock
            return shelf.columns[index].column
        }
    }

    func order(_ key: ColumnKey, of block: Block) -> ValueOrder? {
        let shelf = block.shelf
        return lock(of: shelf).withLock {
            shelf.lastOrderUse = clock
            for index in shelf.orders.indices where shelf.orders[index].key == key { return shelf.orders[index].order }
            return nil
        }
    }

    func geometry(at row: Int, of block: Block) -> UnwrappedGeometry? { use(block.shelf) { $0.geometries[row] } }

    func keep(_ column: Column, as key: ColumnKey, on shelf: BlockShelf) {
        add(column.byteCount, to: shelf) { $0.columns.append((key, column, clock)) }
    }

    func keep(_ order: ValueOrder, as key: ColumnKey, of block: Block) {
        add(order.byteCount, to: block.shelf) { $0.orders.append((key, order)) }
    }

    func keep(_ geometry: UnwrappedGeometry, at row: Int, of block: Block) {
        add(geometry.vertexCount * 16 + 128, to: block.shelf) { $0.geometries[row] = geometry }
    }

    @inline(__always)
    private func use<Output>(_ shelf: BlockShelf, _ body: (BlockShelf) -> Output) -> Output {
        lock(of: shelf).withLock {
            shelf.lastUse = clock
            return body(shelf)
        }
    }

    @inline(__always)
    private func lock(of shelf: BlockShelf) -> NSLock {
        shelfLocks[Int(scrambled(UInt64(UInt(bitPattern: ObjectIdentifier(shelf)))) >> 58)]
    }

    private func add(_ size: Int, to shelf: BlockShelf, _ store: (BlockShelf) -> Void) {
        lock.withLock {
            use(shelf, store)
            if shelf.byteCount == 0 { shelves.append(shelf) }
            shelf.byteCount += size + 128
            byteCount += size + 128
            addedSinceSweep += size + 128
            if byteCount > limit { evict() }
        }
    }

    /// Frees the shelves of blocks that have been replaced. A recording would otherwise fill the whole cache with them.
    private func sweep() {
        for index in 0..<shelves.count where isKnownUniquelyReferenced(&shelves[index]) {
            byteCount -= shelves[index].byteCount
            shelves[index].byteCount = 0
        }
        shelves.removeAll { $0.byteCount == 0 }
        addedSinceSweep = 0
    }

    /// Frees an eighth at a time, so that the sort is rare.
    ///
    /// Of what one query has used, the latest goes first. A query too large for the cache then keeps its first
    /// blocks for the next time, instead of always losing each block just before it is needed.
    private func evict() {
        let aged = shelves.reversed().map { shelf in (shelf, lock(of: shelf).withLock { shelf.lastUse }) }.sorted {
            $0.1 < $1.1
        }
        // Sorting a block again costs ten times as much as loading it, so the orders of a filter in use go last.
        for sparesOrders in [true, false] {
            for (shelf, _) in aged where byteCount > limit - limit / 8 {
                let kept = lock(of: shelf).withLock {
                    (shelf.columns, shelf.geometries) = ([], [:])
                    if !sparesOrders || clock - shelf.lastOrderUse > 200 { shelf.orders = [] }
                    return shelf.orders.reduce(0) { $0 + $1.order.byteCount + 128 }
                }
                byteCount -= shelf.byteCount - kept
                shelf.byteCount = kept
            }
        }
        shelves.removeAll { $0.byteCount == 0 }
    }
}
