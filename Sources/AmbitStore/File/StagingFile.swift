import Foundation

/// A new store that is written under a hidden name, so that it appears only once it is whole and on disk.
final class StagingFile {
    private static let prefix = ".ambit-draft-"

    private let target: String
    private let folder: String
    private let path: String
    /// The folder's descriptor, or -1 if the folder may not be read.
    private let descriptor: Int32

    init(for url: URL) {
        (target, folder) = (url.absoluteURL.path, url.absoluteURL.deletingLastPathComponent().path)
        path = "\(folder)/\(Self.prefix)\(UUID().uuidString)"
        descriptor = open(folder, O_RDONLY | O_DIRECTORY | O_CLOEXEC)
    }

    deinit {
        for suffix in ["", "-wal", "-shm", "-journal"] { unlink(path + suffix) }
        if descriptor >= 0 { close(descriptor) }
    }

    /// The suffix of an existing file that blocks the target's name. A leftover WAL or journal counts unless it is
    /// empty, since SQLite would apply it to the new store.
    var conflictingSuffix: String? {
        var status = stat()
        return ["", "-wal", "-journal"].first { lstat(target + $0, &status) == 0 && ($0.isEmpty || status.st_size > 0) }
    }

    /// Calls `body` with a connection to the empty staging file. Errors name the target instead.
    func write<Output>(_ body: (Connection) throws -> Output) throws -> Output {
        lockFolderAndRemoveLeftovers()
        do {
            try StoreFile.createEmptyFile(at: path)
            let connection = try StoreFile.open(path: path, busyTimeout: 0)
            // Nobody else has the file open, so it is safe to turn its journal off or to set its schema's version.
            connection.setDefensive(false)
            return try body(connection)
        } catch let error as AmbitError where error.subject == path {
            throw AmbitError(error.kind, about: target, error.description.replacing(path, with: target))
        }
    }

    /// Gives the staging file the target's name, or returns false if that name is taken.
    func publish() throws -> Bool {
        guard conflictingSuffix == nil else { return false }
        // Apple's SQLite leaves these behind when it has read an earlier file of this name. The new store must not
        // share them with a program that still has that file open.
        for suffix in ["-wal", "-shm"] { unlink(target + suffix) }
        // A link never replaces a file, as a rename would. But some file systems, such as FAT, have no links.
        guard link(path, target) == 0 || errno != EEXIST && rename(path, target) == 0 else {
            if errno == EEXIST { return false }
            throw AmbitError.notCreated(target)
        }
        unlink(path)
        // Makes the new name survive a power cut, where the file system supports that.
        if descriptor >= 0 { _ = syncToDisk(descriptor) }
        return true
    }

    /// Takes a shared lock on the folder, which every process holds while it stages a file there. If no other process
    /// holds it, the staging files in the folder were left by killed processes, and are deleted.
    ///
    /// A process id would not identify the owner, since containers share and reuse ids.
    private func lockFolderAndRemoveLeftovers() {
        guard descriptor >= 0 else { return }
        let isAlone = flock(descriptor, LOCK_EX | LOCK_NB) == 0
        let names = isAlone ? (try? FileManager.default.contentsOfDirectory(atPath: folder)) ?? [] : []
        // Ambit holds the exclusive lock only briefly. A longer one belongs to a script, which may be waiting for this
        // process, so the wait is bounded.
        for _ in 0..<100 {
            guard flock(descriptor, LOCK_SH | LOCK_NB) != 0, errno == EWOULDBLOCK else { break }
            Thread.sleep(forTimeInterval: 0.01)
        }
        for name in names where name.hasPrefix(Self.prefix) { unlink("\(folder)/\(name)") }
    }

}
