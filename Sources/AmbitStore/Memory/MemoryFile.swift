import AmbitCSQLite
import Foundation

/// The bytes of a database, a journal or a WAL in memory, with the locks that SQLite's connections hold on it.
final class MemoryFile: @unchecked Sendable {  // `lock` guards all mutable state.
    private let lock = NSLock()
    private var bytes: [UInt8] = []
    /// Each connection's lock on the file, from `SQLITE_LOCK_SHARED` to `SQLITE_LOCK_EXCLUSIVE`.
    private var levels: [Holder: Int32] = [:]
    /// The WAL's index. SQLite keeps pointers into it, so a region never moves.
    private var regions: [UnsafeMutableRawPointer] = []
    /// Each connection's locks on the WAL's index, one bit a slot.
    private var slots: [Holder: (shared: Int, exclusive: Int)] = [:]

    /// Tells one connection's use of the file from another's.
    typealias Holder = UnsafeMutablePointer<sqlite3_file>

    deinit { dropRegions() }

    var size: Int { lock.withLock { bytes.count } }

    var isReserved: Bool { lock.withLock { levels.values.contains { $0 >= SQLITE_LOCK_RESERVED } } }

    func read(into buffer: UnsafeMutableRawBufferPointer, at offset: Int) -> Int32 {
        lock.withLock {
            let found = min(offset, bytes.count)..<min(offset + buffer.count, bytes.count)
            if found.count < buffer.count { buffer.initializeMemory(as: UInt8.self, repeating: 0) }
            bytes.withUnsafeBytes { buffer.copyMemory(from: UnsafeRawBufferPointer(rebasing: $0[found])) }
            // SQLITE_IOERR_SHORT_READ, a macro that Swift does not import.
            return found.count < buffer.count ? SQLITE_IOERR | 2 << 8 : SQLITE_OK
        }
    }

    func write(_ buffer: UnsafeRawBufferPointer, at offset: Int) {
        lock.withLock {
            bytes += repeatElement(0, count: max(0, offset + buffer.count - bytes.count))
            bytes.withUnsafeMutableBytes {
                UnsafeMutableRawBufferPointer(rebasing: $0[offset...]).copyMemory(from: buffer)
            }
        }
    }

    func truncate(to size: Int) { lock.withLock { if size < bytes.count { bytes = Array(bytes[..<size]) } } }

    func raiseLock(of holder: Holder, to level: Int32) -> Int32 {
        lock.withLock {
            let others = levels.filter { $0.key != holder }.values.max() ?? SQLITE_LOCK_NONE
            let obstacle =
                switch level {
                case SQLITE_LOCK_SHARED: SQLITE_LOCK_PENDING
                case SQLITE_LOCK_RESERVED: SQLITE_LOCK_RESERVED
                default: SQLITE_LOCK_SHARED
                }
            guard others < obstacle else { return SQLITE_BUSY }
            levels[holder] = max(level, levels[holder] ?? level)
            return SQLITE_OK
        }
    }

    func lowerLock(of holder: Holder, to level: Int32) {
        lock.withLock { levels[holder] = level == SQLITE_LOCK_NONE ? nil : min(level, levels[holder] ?? level) }
    }

    func region(_ index: Int, size: Int, extends: Bool) -> UnsafeMutableRawPointer? {
        lock.withLock {
            while extends, regions.count <= index {
                let region = UnsafeMutableRawPointer.allocate(byteCount: size, alignment: 16)
                region.initializeMemory(as: UInt8.self, repeating: 0, count: size)
                regions.append(region)
            }
            return index < regions.count ? regions[index] : nil
        }
    }

    /// Only when no connection uses them.
    func dropRegions() {
        lock.withLock {
            for region in regions { region.deallocate() }
            regions = []
        }
    }

    func lockSlots(_ mask: Int, for holder: Holder, flags: Int32) -> Int32 {
        lock.withLock {
            var own = slots[holder] ?? (0, 0)
            if flags & SQLITE_SHM_UNLOCK != 0 {
                own = (own.shared & ~mask, own.exclusive & ~mask)
            } else {
                let isExclusive = flags & SQLITE_SHM_EXCLUSIVE != 0
                for (other, held) in slots where other != holder {
                    if (held.exclusive | (isExclusive ? held.shared : 0)) & mask != 0 { return SQLITE_BUSY }
                }
                if isExclusive { own.exclusive |= mask } else { own.shared |= mask }
            }
            slots[holder] = own == (0, 0) ? nil : own
            return SQLITE_OK
        }
    }

    /// Taking a lock orders this thread's reads and writes of the regions with those of the others.
    func fence() { lock.withLock {} }
}
