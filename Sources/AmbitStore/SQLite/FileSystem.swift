import AmbitSupport
import Foundation

/// What the file system says, at one moment, of a database and of the files that SQLite keeps beside it.
///
/// It opens none of them, since closing any descriptor would drop this process's SQLite locks.
struct FileState {
    /// The inode, size and modification time. Empty if there is no file.
    let stamp: [Int]
    let isEmpty: Bool
    /// Whether a WAL or a journal holds something, so that the main file alone is not the whole store.
    let hasSideChanges: Bool
    /// Whether the WAL and its shared memory are there, so that a reader need make neither.
    let hasSideFiles: Bool
    /// Whether permissions rule a write out.
    let isReadOnly: Bool

    init(of path: String) {
        // SQLite keeps its side files beside the target of a link.
        let url = URL(filePath: path).resolvingSymlinksInPath()
        func status(_ suffix: String) -> stat? {
            var status = stat()
            return stat(url.path + suffix, &status) == 0 ? status : nil
        }
        let (main, log) = (status(""), status("-wal"))
        #if canImport(Darwin)
            let written = main?.st_mtimespec
        #else
            let written = main?.st_mtim
        #endif
        let inode = main.map { Int(truncatingIfNeeded: $0.st_ino) }
        stamp = [inode, main.map { Int($0.st_size) }, written?.tv_sec, written?.tv_nsec].compactMap { $0 }
        isEmpty = main?.st_size ?? 0 == 0
        hasSideChanges = log?.st_size ?? 0 > 0 || status("-journal")?.st_size ?? 0 > 0
        hasSideFiles = log != nil && status("-shm") != nil
        let canHaveSideFiles = hasSideFiles || access(url.deletingLastPathComponent().path, W_OK) == 0
        isReadOnly = main != nil && (access(url.path, W_OK) != 0 || !canHaveSideFiles)
    }
}

/// Flushes a file to the drive, and returns whether that worked. A file system that cannot sync counts as success.
func syncToDisk(_ descriptor: Int32) -> Bool {
    #if canImport(Darwin)
        if fcntl(descriptor, F_FULLFSYNC) == 0 { return true }
    #endif
    return fsync(descriptor) == 0 || errno == EINVAL
}

/// Flushes a folder's list of names. A folder that is gone or cannot be opened has nothing that can be synced.
func syncToDisk(folder: URL) -> Bool {
    let descriptor = open(folder.path, O_RDONLY | O_DIRECTORY | O_CLOEXEC)
    guard descriptor >= 0 else { return true }
    defer { close(descriptor) }
    return syncToDisk(descriptor)
}

/// A folder that only its owner may enter. It is deleted when this is released, or when the process exits normally.
final class TemporaryFolder: Sendable {
    private static let prefix = FileManager.default.temporaryDirectory.appending(path: "ambit-\(UUID().uuidString)-")
        .path
    private static let existing: Locked<Set<String>> = {
        atexit { for path in TemporaryFolder.existing.value { try? FileManager.default.removeItem(atPath: path) } }
        return Locked([])
    }()

    let path = TemporaryFolder.prefix + UUID().uuidString

    init() throws {
        guard mkdir(path, 0o700) == 0 else { throw AmbitError.notCreated(path) }
        Self.existing.withLock { _ = $0.insert(path) }
    }

    deinit {
        try? FileManager.default.removeItem(atPath: path)
        Self.existing.withLock { _ = $0.remove(path) }
    }

    /// Whether a file is in one of this process's temporary folders.
    static func contains(_ path: String) -> Bool { path.hasPrefix(prefix) }
}
