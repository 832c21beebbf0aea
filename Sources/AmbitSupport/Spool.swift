import Foundation

/// A temporary file for what would be slow to work out again. Its user must manage without it where there is no room.
///
/// The file has no name, so it goes even if the process is killed. One thread may write, and afterwards any may read.
package final class Spool {
    /// Where one entry is.
    package typealias Location = Range<Int>

    /// Linux often keeps /tmp in memory. A phone has no room to spare.
    private static var usualFolders: [String] {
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
    private var mostBytes = 0.0

    /// It takes only a small share of what is free, since the store may be growing on the same disk.
    package convenience init() { self.init(in: Self.usualFolders, share: 1 / 8) }

    /// Uses the first of the folders that is on a disk.
    init(in folders: [String], share: Double) {
        for folder in folders where descriptor == nil {
            let path = "\(folder)/ambit-\(UUID().uuidString)"
            guard case let opened = open(path, O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, 0o600), opened >= 0 else {
                continue
            }
            unlink(path)
            (descriptor, mostBytes) = (opened, Self.freeDiskBytes(beside: opened) * share)
            if mostBytes == 0 { giveUp() }
        }
    }

    deinit { giveUp() }

    package func keep(_ write: (inout ByteWriter) -> Void) -> Location {
        guard let descriptor else { return 0..<0 }
        let bytes = ByteWriter.bytes(write)
        let fits = Double(size + bytes.count) <= mostBytes
        if !fits || pwrite(descriptor, bytes, bytes.count, off_t(size)) != bytes.count { giveUp() }
        size += bytes.count
        return size - bytes.count..<size
    }

    /// Whether it has every entry that it was given.
    package var isWhole: Bool { descriptor != nil }

    /// Gives nil if the entry cannot be read.
    package func entry<Entry>(at place: Location, _ read: (inout ByteReader) throws -> Entry) -> Entry? {
        var bytes = [UInt8](repeating: 0, count: place.count)
        guard let descriptor, pread(descriptor, &bytes, place.count, off_t(place.lowerBound)) == place.count else {
            return nil
        }
        return try? bytes.withUnsafeBytes {
            var reader = ByteReader($0)
            return try read(&reader)
        }
    }

    private static func freeDiskBytes(beside descriptor: Int32) -> Double {
        #if os(Linux)
            // F_GET_SEALS, which only a file in memory answers.
            if fcntl(descriptor, 1034) >= 0 { return 0 }
        #endif
        #if os(Linux) || os(macOS)
            var status = statvfs()
            if fstatvfs(descriptor, &status) == 0 { return Double(status.f_bavail) * Double(status.f_frsize) }
        #endif
        return 0
    }

    private func giveUp() { if let descriptor = descriptor.take() { close(descriptor) } }
}
