import AmbitCSQLite
import Foundation

/// A file system for SQLite that keeps its files in memory.
///
/// SQLite's own memory databases have no WAL, so a frame would wait for a writer. With this one, a store in memory
/// runs the same code as any other. A database lasts while a connection has it open.
enum MemoryFileSystem {
    static let name = "ambit-memory"

    private static let directory = Directory()

    static func holds(_ path: String) -> Bool { directory.contains(path) }

    /// Makes an empty database, and keeps it while `body` connects to it.
    static func withNewFile<Output>(_ body: (String) throws -> Output) throws -> Output {
        guard isRegistered else { throw AmbitError(.storage, "SQLite would not take a store in memory.") }
        let path = "/\(name)/\(UUID().uuidString)"
        _ = directory.open(path)
        defer { directory.close(path) }
        return try body(path)
    }

    private static let isRegistered: Bool = {
        // Time, sleep and randomness stay the default file system's.
        guard var system = sqlite3_vfs_find(nil)?.pointee else { return false }
        (system.zName, system.szOsFile) = (UnsafePointer(strdup(name)), Int32(MemoryLayout<Handle>.stride))
        system.xOpen = { _, path, handle, flags, grantedFlags in
            let path = path.map { String(cString: $0) }
            let use = Use(path: path, file: path.map(MemoryFileSystem.directory.open) ?? MemoryFile())
            UnsafeMutableRawPointer(handle)?.storeBytes(
                of: Handle(base: sqlite3_file(pMethods: MemoryFileSystem.methods), use: .passRetained(use)),
                as: Handle.self)
            grantedFlags?.pointee = flags
            return SQLITE_OK
        }
        system.xDelete = { _, path, _ in
            if let path { MemoryFileSystem.directory.remove(String(cString: path)) }
            return SQLITE_OK
        }
        system.xAccess = { _, path, _, answer in
            answer?.pointee = path.map { MemoryFileSystem.holds(String(cString: $0)) } == true ? 1 : 0
            return SQLITE_OK
        }
        system.xFullPathname = { _, path, capacity, result in
            guard let path, let result, strlen(path) < capacity else { return SQLITE_CANTOPEN }
            result.update(from: path, count: strlen(path) + 1)
            return SQLITE_OK
        }
        return sqlite3_vfs_register(lasting(system), 0) == SQLITE_OK
    }()

    // It is never written after it is made.
    nonisolated(unsafe) private static let methods: UnsafeMutablePointer<sqlite3_io_methods> = {
        var methods = sqlite3_io_methods()
        methods.iVersion = 2
        methods.xClose = { handle in
            guard let use = handle?.use.takeRetainedValue() else { return SQLITE_MISUSE }
            if let handle { use.file.lowerLock(of: handle, to: SQLITE_LOCK_NONE) }
            if let path = use.path { MemoryFileSystem.directory.close(path) }
            return SQLITE_OK
        }
        methods.xRead = { $0?.file.read(into: .init(start: $1, count: Int($2)), at: Int($3)) ?? SQLITE_MISUSE }
        methods.xWrite = { done($0?.file.write(.init(start: $1, count: Int($2)), at: Int($3))) }
        methods.xTruncate = { done($0?.file.truncate(to: Int($1))) }
        methods.xSync = { _, _ in SQLITE_OK }
        methods.xFileSize = { done($1?.initialize(to: Int64($0?.file.size ?? 0))) }
        methods.xLock = { handle, level in handle.map { $0.file.raiseLock(of: $0, to: level) } ?? SQLITE_MISUSE }
        methods.xUnlock = { handle, level in done(handle.map { $0.file.lowerLock(of: $0, to: level) }) }
        methods.xCheckReservedLock = { done($1?.initialize(to: $0?.file.isReserved == true ? 1 : 0)) }
        methods.xFileControl = { _, _, _ in SQLITE_NOTFOUND }
        methods.xSectorSize = { _ in 4096 }
        methods.xDeviceCharacteristics = { _ in SQLITE_IOCAP_POWERSAFE_OVERWRITE }
        methods.xShmMap = { done($4?.initialize(to: $0?.file.region(Int($1), size: Int($2), extends: $3 != 0))) }
        methods.xShmLock = { handle, first, count, flags in
            handle.map { $0.file.lockSlots(((1 << Int(count)) - 1) << Int(first), for: $0, flags: flags) }
                ?? SQLITE_MISUSE
        }
        methods.xShmBarrier = { $0?.file.fence() }
        methods.xShmUnmap = { handle, isLast in
            if isLast != 0 { handle?.file.dropRegions() }
            return handle.map { $0.file.lockSlots(~0, for: $0, flags: SQLITE_SHM_UNLOCK) } ?? SQLITE_MISUSE
        }
        return lasting(methods)
    }()

    /// SQLite keeps such a pointer for as long as the process runs.
    private static func lasting<Value>(_ value: Value) -> UnsafeMutablePointer<Value> {
        let pointer = UnsafeMutablePointer<Value>.allocate(capacity: 1)
        pointer.initialize(to: value)
        return pointer
    }
}

/// The result of a call that can fail only if SQLite has passed a null pointer.
private func done(_ result: Void?) -> Int32 { result == nil ? SQLITE_MISUSE : SQLITE_OK }

/// What SQLite holds for each open file.
private struct Handle {
    let base: sqlite3_file
    let use: Unmanaged<Use>
}

private final class Use {
    /// Nil for a temporary file.
    let path: String?
    let file: MemoryFile

    init(path: String?, file: MemoryFile) { (self.path, self.file) = (path, file) }
}

extension MemoryFile.Holder {
    fileprivate var use: Unmanaged<Use> { UnsafeRawPointer(self).load(as: Handle.self).use }

    fileprivate var file: MemoryFile { use.takeUnretainedValue().file }
}

/// The files by their paths. Each goes when its last user closes it.
private final class Directory: @unchecked Sendable {  // `lock` guards `entries`.
    private let lock = NSLock()
    private var entries: [String: (file: MemoryFile, users: Int)] = [:]

    func contains(_ path: String) -> Bool { lock.withLock { entries[path] != nil } }

    func open(_ path: String) -> MemoryFile {
        lock.withLock {
            let entry = entries[path] ?? (MemoryFile(), 0)
            entries[path] = (entry.file, entry.users + 1)
            return entry.file
        }
    }

    func close(_ path: String) {
        lock.withLock {
            entries[path]?.users -= 1
            if entries[path]?.users == 0 { entries[path] = nil }
        }
    }

    func remove(_ path: String) { lock.withLock { entries[path] = nil } }
}
