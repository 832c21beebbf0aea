import AmbitStore
import Foundation

/// Reads a file's bytes as they are.
final class ByteFile {
    static let chunkSize = 1 << 18

    private let file: SourceFile
    private let descriptor: Int32

    init(_ file: SourceFile) throws {
        self.file = file
        let descriptor = open(file.url.path, O_RDONLY | O_CLOEXEC)
        guard descriptor >= 0 else { throw Self.failure(file) }
        self.descriptor = descriptor
    }

    deinit { close(descriptor) }

    /// Fewer than `count` only at the end.
    func bytes(at offset: Int, count: Int = ByteFile.chunkSize) throws -> [UInt8] {
        var bytes = [UInt8](repeating: 0, count: max(0, min(count, file.size - offset)))
        let found = bytes.isEmpty ? 0 : pread(descriptor, &bytes, bytes.count, off_t(offset))
        guard found >= 0 else { throw Self.failure(file) }
        bytes.removeLast(bytes.count - found)
        return bytes
    }

    /// Gives the bytes of `range` a chunk at a time, and then nothing.
    func chunks(in range: Range<Int> = 0..<Int.max) -> () throws -> [UInt8] {
        var rest = range
        return {
            let chunk = try self.bytes(at: rest.lowerBound, count: min(rest.count, Self.chunkSize))
            rest.removeFirst(chunk.count)
            return chunk
        }
    }

    private static func failure(_ file: SourceFile) -> AmbitError {
        file.error("it cannot be read: \(String(cString: strerror(errno))).")
    }
}

/// Writes a new file.
package final class OutputFile {
    package let url: URL
    package private(set) var size = 0
    let descriptor: Int32
    private let name: String

    /// `name` is what messages call it.
    package init(creating url: URL, as name: String? = nil, permissions: mode_t = 0o600) throws {
        (self.url, self.name) = (url, name ?? url.path)
        let descriptor = open(url.path, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, permissions)
        guard descriptor >= 0 else { throw Self.failure(name ?? url.path) }
        self.descriptor = descriptor
    }

    deinit { close(descriptor) }

    package func write(_ bytes: some ContiguousBytes) throws {
        try bytes.withUnsafeBytes { buffer in
            var done = 0
            while let start = buffer.baseAddress, done < buffer.count {
                let count = Foundation.write(descriptor, start + done, buffer.count - done)
                guard count >= 0 || errno == EINTR else { throw Self.failure(name) }
                done += max(0, count)
            }
            size += done
        }
    }

    /// Waits until what was written is on the disk. A full disk may show only now.
    func synchronize() throws { guard fsync(descriptor) == 0 || errno == EINVAL else { throw Self.failure(name) } }

    static func failure(_ name: String) -> AmbitError {
        AmbitError(.storage, about: name, "\(name.printable) cannot be written: \(String(cString: strerror(errno))).")
    }
}

/// A private temporary folder for downloads and unpacked files. It is made when first needed, and goes with this object.
package final class Workspace {
    private let root = FileManager.default.temporaryDirectory.appending(path: "ambit-\(UUID().uuidString)")
    private var count = 0

    package init() {}

    deinit { if count > 0 { try? FileManager.default.removeItem(at: root) } }

    package func newFolder() throws -> URL {
        count += 1
        let folder = root.appending(path: String(count))
        do {
            if count == 1 {
                try FileManager.default.createDirectory(
                    at: root, withIntermediateDirectories: false, attributes: [.posixPermissions: 0o700])
            }
            try FileManager.default.createDirectory(at: folder, withIntermediateDirectories: false)
        } catch {
            throw AmbitError(
                .storage, about: root.path, "The temporary folder \(root.path) cannot be made. Set TMPDIR to another.")
        }
        return folder
    }

    package func newFile() throws -> OutputFile { try OutputFile(creating: newFolder().appending(path: "data")) }
}

/// Thrown from a reader's callback to end the reading early. The code that started the reading catches it.
struct StopReading: Error {}
