extension UInt8 {
    /// Lets a `switch` over bytes read as characters.
    @inline(__always)
    static func ~= (character: Unicode.Scalar, byte: UInt8) -> Bool { character.value == UInt32(byte) }

    var isDigit: Bool { self &- 48 < 10 }
    var isSpace: Bool { self == 32 || self == 9 || self == 10 || self == 13 }
}

extension ArraySlice<UInt8> {
    /// Without white space at either end, or the NULs that pad a database's text.
    var trimmed: ArraySlice<UInt8> {
        var (start, end) = (startIndex, endIndex)
        while start < end, self[start].isSpace { start += 1 }
        while start < end, self[end - 1].isSpace || self[end - 1] == 0 { end -= 1 }
        return self[start..<end]
    }
}

extension [UInt8] {
    /// The unsigned number of `size` bytes at `offset`. Bytes beyond the end count as zero.
    func number(at offset: Int, size: Int, isBigEndian: Bool = false) -> Int {
        (0..<size).reduce(0) { number, index in
            let position = offset + (isBigEndian ? index : size - 1 - index)
            return number << 8 | (indices.contains(position) ? Int(self[position]) : 0)
        }
    }

    func has(_ text: String, at offset: Int = 0) -> Bool { dropFirst(offset).starts(with: text.utf8) }
}

extension String {
    /// Text from a ``TextStream``, or from a format that is always UTF-8.
    init(utf8 bytes: ArraySlice<UInt8>) { self.init(decoding: bytes, as: UTF8.self) }
}
