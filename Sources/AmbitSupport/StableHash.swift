/// Mixes every bit of `value` into the result (the SplitMix64 finaliser). It is one-to-one, and the same in every
/// process.
@inlinable @inline(__always)
package func scrambled(_ value: UInt64) -> UInt64 {
    var bits = (value ^ (value &>> 30)) &* 0xBF58_476D_1CE4_E5B9
    bits = (bits ^ (bits &>> 27)) &* 0x94D0_49BB_1331_11EB
    return bits ^ (bits &>> 31)
}

/// A hash that is the same in every process and on every platform, unlike `Hasher`.
///
/// Records' keys are made with it, so it is part of the file format and must never change.
package struct StableHash {
    package private(set) var value: UInt64 = 0x9E37_79B9_7F4A_7C15

    package init() {}

    package init(_ text: String) { add(text) }

    package mutating func add(_ word: UInt64) { value = scrambled(value ^ word) &+ 1 }

    package mutating func add(_ number: Double) { add((number + 0).bitPattern) }

    package mutating func add(_ text: String) {
        var text = text
        text.withUTF8 { add(raw: UnsafeRawBufferPointer($0)) }
    }

    package mutating func add(_ bytes: ArraySlice<UInt8>) { bytes.withUnsafeBytes { add(raw: $0) } }

    /// Unsafe so as to read eight bytes at a time; every load ends within `bytes`.
    package mutating func add(raw bytes: UnsafeRawBufferPointer) {
        let whole = bytes.count & ~7
        for offset in stride(from: 0, to: whole, by: 8) {
            add(UInt64(littleEndian: bytes.loadUnaligned(fromByteOffset: offset, as: UInt64.self)))
        }
        var tail = UInt64(truncatingIfNeeded: bytes.count)
        for byte in bytes[whole...] { tail = tail &<< 8 | UInt64(byte) }
        add(tail)
    }
}
