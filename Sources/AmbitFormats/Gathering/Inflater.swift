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
