import AmbitStore
import Foundation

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
