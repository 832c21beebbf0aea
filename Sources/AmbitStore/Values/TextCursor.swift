/// Steps through ASCII text, for the small parsers of times and numbers.
package struct TextCursor {
    private let bytes: ArraySlice<UInt8>
    private var index: Int

    package init(_ bytes: ArraySlice<UInt8>) {
        self.bytes = bytes
        index = bytes.startIndex
    }

    package var isAtEnd: Bool { index == bytes.endIndex }
    package var next: UInt8? { isAtEnd ? nil : bytes[index] }

    @inline(__always)
    package mutating func skip(_ character: Unicode.Scalar) -> Bool {
        guard next == UInt8(truncatingIfNeeded: character.value) else { return false }
        index += 1
        return true
    }

    /// Skips a lowercase word, in any case.
    package mutating func skip(word: String) -> Bool {
        guard bytes[index...].starts(with: word.utf8, by: { $0 | 0x20 == $1 }) else { return false }
        index += word.utf8.count
        return true
    }

    package mutating func skipSpaces() { while skip(" ") {} }

    /// Reads as many digits as it can, up to the most allowed.
    @inline(__always)
    package mutating func digits(_ lengths: ClosedRange<Int>) -> Int? {
        var (value, length) = (0, 0)
        while length < lengths.upperBound, index + length < bytes.endIndex,
            case let digit = bytes[index + length] &- 48, digit < 10
        {
            (value, length) = (value &* 10 &+ Int(digit), length + 1)
        }
        guard length >= lengths.lowerBound else { return nil }
        index += length
        return value
    }

    /// Reads the digits after a decimal point.
    package mutating func fraction() -> Double {
        var (value, scale) = (0.0, 1.0)
        while let digit = digits(1...1) {
            if scale < 1e15 { (value, scale) = (value * 10 + Double(digit), scale * 10) }
        }
        return value / scale
    }

    /// Reads a run of letters, in lowercase.
    package mutating func word() -> String {
        let letters = bytes[index...].prefix { ($0 | 0x20) &- 97 < 26 }
        index += letters.count
        return String(decoding: letters.map { $0 | 0x20 }, as: UTF8.self)
    }
}

extension ArraySlice<UInt8> {
    /// A short text with the digits of any script and every kind of space in ASCII, and no marks of direction.
    package var withASCIIDigits: ArraySlice<UInt8> {
        guard count <= 128 else { return self }
        return String(decoding: self, as: UTF8.self).unicodeScalars.flatMap { scalar -> [UInt8] in
            switch scalar.properties.generalCategory {
            case .decimalNumber: [48 + UInt8(scalar.properties.numericValue ?? 0)]
            case .spaceSeparator: [32]
            case .format: []
            // U+066B is the Arabic decimal point.
            default: scalar == "\u{66B}" ? [UInt8(ascii: ".")] : [UInt8](String(scalar).utf8)
            }
        }[...]
    }
}
