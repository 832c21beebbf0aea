import AmbitCLibArchive
import AmbitFormats
import AmbitStore
import Foundation

/// Reads zip, tar and 7z archives, and bzip2, xz and zstd files, through libarchive. It never lets libarchive write to
/// the disk.
enum Archive {
    /// libarchive gives entries' names in the locale's encoding, and none at all if that cannot spell them.
    private static let usesUTF8 = setlocale(LC_CTYPE, "C.UTF-8") != nil || setlocale(LC_CTYPE, "UTF-8") != nil

    private static let mostReopenings = 1000

    static func unpack(_ url: URL, _ handle: ImportTools.EntryHandler) throws {
        _ = usesUTF8
        var handled = 0
        // A broken entry can leave libarchive unable to go on, so the archive is then opened again and read from the next.
        for _ in 0..<mostReopenings where try unpack(url, after: &handled, handle) { return }
        throw ToolFailure("more than \(mostReopenings.grouped) of its entries are damaged, which is the limit.")
    }

    /// Returns whether it came to the end. `handled` counts the entries that are done with.
    private static func unpack(_ url: URL, after handled: inout Int, _ handle: ImportTools.EntryHandler) throws -> Bool
    {
        let archive = archive_read_new()
        defer { archive_read_free(archive) }
        func failure() -> ToolFailure {
            let detail = archive_error_string(archive).map { String(cString: $0) } ?? "unknown error"
            return ToolFailure("the archive cannot be read (\(detail.printable)). Is it cut off, damaged or locked?")
        }
        for support in [
            archive_read_support_filter_gzip, archive_read_support_filter_bzip2, archive_read_support_filter_xz,
            archive_read_support_filter_zstd, archive_read_support_format_tar, archive_read_support_format_7zip,
            // Not the streaming reader, which takes a zip that is cut off between two entries for a whole one.
            archive_read_support_format_zip_seekable, archive_read_support_format_raw,
        ] {
            _ = support(archive)
        }
        guard archive_read_open_filename(archive, url.path, 1 << 16) == ARCHIVE_OK else { throw failure() }
        var entry: OpaquePointer?
        var (count, isStuck) = (0, false)
        while case let code = archive_read_next_header(archive, &entry), code != ARCHIVE_EOF {
            guard code == ARCHIVE_OK || code == ARCHIVE_WARN else { throw failure() }
            count += 1
            guard count > handled, ambit_is_folder(entry) == 0 else { continue }
            handled = count
            let isRaw = archive_format(archive) == ARCHIVE_FORMAT_RAW
            // Anything at all can be read as raw bytes, so they count only if a filter has decompressed them.
            guard !isRaw || archive_filter_count(archive) > 1 else {
                throw ToolFailure("the archive cannot be read. Is it cut off, damaged or locked?")
            }
            let path =
                isRaw
                ? ImportTools.wholeStream
                : archive_entry_pathname(entry).map { String(cString: $0) } ?? "entry \(count)"
            func read() throws -> [UInt8] {
                var chunk = [UInt8](repeating: 0, count: 1 << 18)
                let count = archive_read_data(archive, &chunk, chunk.count)
                isStuck = count == Int(ARCHIVE_FATAL)
                guard count >= 0 else { throw failure() }
                chunk.removeLast(chunk.count - count)
                return chunk
            }
            try handle(path, ambit_is_file(entry) == 0 ? nil : read)
            if isStuck { return false }
        }
        return true
    }
}
