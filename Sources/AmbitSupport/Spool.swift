import Foundation

/// A temporary spill file for data that would be slow to compute again. It is best effort: without disk space it drops
/// its contents, and the caller must then compute them again.
///
/// The file is unlinked at once, so it disappears even if the process is killed. One thread may write, and afterwards
/// any may read.
package final class Spool {
    /// An entry's range of bytes in the file.
    package typealias Location = Range<Int>

    /// Linux often keeps /tmp in memory, hence the second choice. A phone has no space to spare, so it gets no folder.
    private static var defaultFolders: [String] {
        #if os(Linux)
            ProcessInfo.processInfo.environment["TMPDIR"].map { [$0] } ?? ["/tmp", "/var/tmp"]
        #elseif os(macOS)
            [FileManager.default.temporaryDirectory.path]
        #else
            []
        #endif
    }

    private var descriptor: Int32?
    private var size = 0
    private var byteLimit = 0.0

    /// It takes only a small share of what is free, since the store may be growing on the same disk.
    package convenience init() { self.init(in: Self.defaultFolders, share: 1 / 8) }

    /// Uses the first of the folders that is on a disk.
    init(in folders: [String], share: Double) {
        for folder in folders where descriptor == nil {
            let path = "\(folder)/ambit-\(UUID().uuidString)"
            guard case let opened = open(path, O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, 0o600), opened >= 0 else {
                continue
            }
            unlink(path)
            (descriptor, byteLimit) = (opened, Self.freeDiskBytes(beside: opened) * share)
            if byteLimit == 0 { discardFile() }
        }
    }

    deinit { discardFile() }

    /// Appends an entry. If that fails or passes the size limit, the whole file is discarded.
    package func append(_ write: (inout ByteWriter) -> Void) -> Location {
        guard let descriptor else { return 0..<0 }
        let bytes = ByteWriter.bytes(write)
        let fits = Double(size + bytes.count) <= byteLimit
        if !fits || pwrite(descriptor, bytes, bytes.count, off_t(size)) != bytes.count { discardFile() }
        size += bytes.count
        return size - bytes.count..<size
    }

    /// Whether it has every entry that it was given.
    package var isComplete: Bool { descriptor != nil }

    /// Gives nil if the entry cannot be read.
    package func entry<Entry>(at location: Location, _ read: (inout ByteReader) throws -> Entry) -> Entry? {
        var bytes = [UInt8](repeating: 0, count: location.count)
        guard let descriptor, pread(descriptor, &bytes, location.count, off_t(location.lowerBound)) == location.count
        else {
            return nil
        }
        return try? bytes.withUnsafeBytes {
            var reader = ByteReader($0)
            return try read(&reader)
        }
    }

    private static func freeDiskBytes(beside descriptor: Int32) -> Double {
        #if os(Linux)
            // 1034 is F_GET_SEALS, which succeeds only for a file in memory. Spilling to such a file would save
            // nothing.
            if fcntl(descriptor, 1034) >= 0 { return 0 }
        #endif
        #if os(Linux) || os(macOS)
            var status = statvfs()
            if fstatvfs(descriptor, &status) == 0 { return Double(status.f_bavail) * Double(status.f_frsize) }
        #endif
        return 0
    }

    private func discardFile() { if let descriptor = descriptor.take() { close(descriptor) } }
}
