import AmbitCZlib

/// Uncompresses gzip, or the bare deflate of a zip's entry, a chunk at a time.
final class Inflater {
    /// zlib keeps the stream's address, so it must not move.
    private let stream = UnsafeMutablePointer<z_stream>.allocate(capacity: 1)
    private let isGzip: Bool
    private let read: () throws -> [UInt8]
    private var input: ArraySlice<UInt8> = []
    private var isFinished = false

    init(isGzip: Bool, read: @escaping () throws -> [UInt8]) {
        (self.isGzip, self.read) = (isGzip, read)
        stream.initialize(to: z_stream())
        ambit_inflate_start(stream, isGzip ? 16 + MAX_WBITS : -MAX_WBITS)
    }

    deinit {
        inflateEnd(stream)
        stream.deallocate()
    }

    /// The next chunk, which is empty only at the end.
    func next() throws -> [UInt8] {
        var (output, count) = ([UInt8](repeating: 0, count: ByteFile.chunkSize), 0)
        while count < output.count, !isFinished {
            if input.isEmpty { input = try read()[...] }
            // Both buffers are lent for this one call, and are set again before the next.
            let code = input.withUnsafeBufferPointer { source in
                output.withUnsafeMutableBufferPointer { target in
                    (stream.pointee.next_in, stream.pointee.avail_in) = (
                        .init(mutating: source.baseAddress), uInt(source.count)
                    )
                    (stream.pointee.next_out, stream.pointee.avail_out) = (
                        target.baseAddress?.advanced(by: count), uInt(target.count - count)
                    )
                    return inflate(stream, Z_NO_FLUSH)
                }
            }
            (input, count) = (input.suffix(Int(stream.pointee.avail_in)), output.count - Int(stream.pointee.avail_out))
            switch code {
            case Z_OK: break
            case Z_STREAM_END:
                // Several gzip files joined together are one.
                if input.isEmpty { input = try read()[...] }
                isFinished = !isGzip || input.first != 0x1F
                inflateReset(stream)
            case Z_BUF_ERROR: throw ToolFailure("the compressed data ends early. Is it cut off?")
            default: throw ToolFailure("the compressed data is damaged.")
            }
        }
        output.removeLast(output.count - count)
        return output
    }
}

/// Reads zip and KMZ files in apps, where libarchive cannot be linked: iOS has no public API for zip archives. Only the
/// archive's directory is parsed here. zlib decompresses and computes the checksums. Zip64 and passwords are refused.
enum ZipReader {
    static func unpack(_ file: SourceFile, _ handle: ImportTools.EntryHandler) throws {
        let source = try ByteFile(file)
        let damage = ToolFailure("expected a zip archive's list of entries at its end. Is it cut off?")
        let tail = try source.bytes(at: max(0, file.size - 66_000))
        guard let end = tail.indices.last(where: { tail.has("PK\u{5}\u{6}", at: $0) }) else { throw damage }
        let (count, start) = (tail.number(at: end + 10, size: 2), tail.number(at: end + 16, size: 4))
        guard count < 0xFFFF, start < 0xFFFF_FFFF else {
            throw ToolFailure("this is a zip64 archive, which the ambit command reads. Or unpack it first.")
        }
        let list = try source.bytes(at: start, count: min(tail.number(at: end + 12, size: 4), 64 << 20))
        var offset = 0
        for _ in 0..<count {
            guard list.has("PK\u{1}\u{2}", at: offset) else { throw damage }
            func field(_ position: Int, _ size: Int) -> Int { list.number(at: offset + position, size: size) }
            let path = String(utf8: list.dropFirst(offset + 46).prefix(field(28, 2)))
            let (isLocked, method, checksum) = (field(8, 2) & 1 == 1, field(10, 2), field(16, 4))
            let local = try source.bytes(at: field(42, 4), count: 30)
            let first = field(42, 4) + 30 + local.number(at: 26, size: 2) + local.number(at: 28, size: 2)
            let stored = source.chunks(in: first..<first + field(20, 4))
            offset += 46 + field(28, 2) + field(30, 2) + field(32, 2)
            guard !path.hasSuffix("/") else { continue }
            let read = method == 0 ? stored : Inflater(isGzip: false, read: stored).next
            var sum = crc32(0, nil, 0)
            try handle(path) {
                guard !isLocked, method == 0 || method == 8 else {
                    throw ToolFailure("it has a password or an unusual compression. Unpack it first.")
                }
                let chunk = try read()
                guard !chunk.isEmpty || sum == checksum else {
                    throw ToolFailure("its checksum is wrong, so it is damaged.")
                }
                if !chunk.isEmpty { sum = crc32(sum, chunk, uInt(chunk.count)) }
                return chunk
            }
        }
    }
}
