/// Thrown when the saved index is corrupt or disagrees with the rows. The rows are intact, so the store recovers by
/// building the index again.
package struct DamagedIndex: Error {
    package init() {}
}

/// Serialises values by copying their memory, which is little-endian on every supported platform.
@usableFromInline
package struct ByteWriter {
    @usableFromInline package var bytes: [UInt8] = []

    /// The bytes that `write` produces.
    package static func bytes(_ write: (inout ByteWriter) -> Void) -> [UInt8] {
        var writer = ByteWriter()
        write(&writer)
        return writer.bytes
    }

    @inlinable
    package mutating func write<Value: BitwiseCopyable>(_ value: Value) {
        withUnsafeBytes(of: value) { bytes.append(contentsOf: $0) }
    }

    @inlinable
    package mutating func write<Value: BitwiseCopyable>(array: [Value]) {
        write(Int64(array.count))
        array.withUnsafeBytes { bytes.append(contentsOf: $0) }
    }

    package mutating func write(text: String) { write(array: Array(text.utf8)) }
}

/// Reads what ``ByteWriter`` wrote.
///
/// It borrows its buffer to save a copy, so it must not outlive the call that lent it. Every read is checked against
/// the buffer's end, and only types for which any bit pattern is a value may be read.
@usableFromInline
package struct ByteReader {
    private let bytes: UnsafeRawBufferPointer
    private var offset = 0

    package init(_ bytes: UnsafeRawBufferPointer) { self.bytes = bytes }

    @inlinable
    package mutating func read<Value: BitwiseCopyable>(_ type: Value.Type = Value.self) throws -> Value {
        try take(MemoryLayout<Value>.size).loadUnaligned(as: Value.self)
    }

    @inlinable
    package mutating func readArray<Value: BitwiseCopyable>(of type: Value.Type = Value.self) throws -> [Value] {
        let count = try readCount()
        // All empty arrays share one buffer, to which the initializer below would write from several threads.
        guard count > 0 else { return [] }
        let source = try take(count * MemoryLayout<Value>.stride)
        return Array(unsafeUninitializedCapacity: count) { buffer, filled in
            UnsafeMutableRawBufferPointer(buffer).copyMemory(from: source)
            filled = count
        }
    }

    package mutating func readText() throws -> String { try String(decoding: take(readCount()), as: UTF8.self) }

    /// Reads a number of items. Each takes at least a byte, so a count beyond the remaining bytes is corrupt.
    @usableFromInline
    package mutating func readCount() throws -> Int {
        let count = try read(Int64.self)
        guard count >= 0, count <= bytes.count - offset else { throw DamagedIndex() }
        return Int(count)
    }

    @usableFromInline
    mutating func take(_ count: Int) throws -> UnsafeRawBufferPointer {
        guard count <= bytes.count - offset else { throw DamagedIndex() }
        offset += count
        return UnsafeRawBufferPointer(rebasing: bytes[offset - count..<offset])
    }
}
