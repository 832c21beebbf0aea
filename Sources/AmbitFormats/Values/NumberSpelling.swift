import AmbitStore
import Foundation

/// How a table writes its numbers.
enum NumberSpelling: CaseIterable {
    /// 1,234.5
    case decimalPoint
    /// 1.234,5 or 1 234,5
    case decimalComma

    /// Reads a number. Text that would not survive being one, such as 00501 or a 20-digit id, gives nil.
    func number(_ text: ArraySlice<UInt8>) -> Double? {
        guard let number = lenientNumber(text) else { return nil }
        let digits = text.first?.isDigit == true ? text : text.dropFirst()
        if digits.first == UInt8(ascii: "0"), digits.dropFirst().first?.isDigit == true { return nil }
        // A long run of digits after a plus sign is a telephone number.
        let isCode = abs(number) >= 0x1p53 || text.first == UInt8(ascii: "+") && text.count > 7
        return isCode && digits.allSatisfy(\.isDigit) ? nil : number
    }

    /// The value of `text`, which has been read as `number`, with every digit. Nil if no number can hold them all.
    @inline(__always)
    func exactValue(_ number: Double, of text: ArraySlice<UInt8>) -> FieldValue? {
        abs(number) < 0x1p53 ? FieldValue(numeric: number) : largeValue(number, of: text)
    }

    private func largeValue(_ number: Double, of text: ArraySlice<UInt8>) -> FieldValue? {
        guard let plain = plainText(text) else { return nil }
        let written = Decimal(string: plain)
        if let whole = written.flatMap({ Int64($0.description) }) { return .integer(whole) }
        // An exponent marks a measurement, whose last digits nobody counts on.
        return plain.contains("e") || written == Decimal(string: number.description) ? .number(number) : nil
    }

    /// Reads a number, leading zeros and all.
    func lenientNumber(_ text: ArraySlice<UInt8>) -> Double? {
        if let number = shortNumber(text) { return number }
        // Most other text starts with a letter.
        guard let first = text.first, (first | 0x20) &- 97 >= 26 else { return nil }
        return unusualNumber(text)
    }

    /// Reads up to 15 digits, with at most a minus sign and a decimal mark. Anything else gives nil.
    @inline(__always)
    func shortNumber(_ text: ArraySlice<UInt8>) -> Double? {
        let (mark, isNegative) = (mark, text.first == UInt8(ascii: "-"))
        // An import reads every number twice, and a buffer spares it a slice's checks on each byte.
        return text.withUnsafeBufferPointer { bytes in
            var (whole, digits, scale, sawMark) = (0, 0, 1, false)
            for byte in UnsafeBufferPointer(rebasing: bytes[(isNegative ? 1 : 0)...]) {
                if byte.isDigit, digits < 15 {
                    (whole, digits, scale) = (whole &* 10 &+ Int(byte &- 48), digits &+ 1, sawMark ? scale &* 10 : 1)
                } else if byte == mark, !sawMark {
                    sawMark = true
                } else {
                    return nil
                }
            }
            // Both numbers are exact, so their quotient is the nearest Double, as a full parser would give.
            return digits == 0 ? nil : Double(isNegative ? -whole : whole) / Double(scale)
        }
    }

    private var mark: UInt8 { UInt8(ascii: self == .decimalPoint ? "." : ",") }

    /// Handles exponents, long fractions, thousands separators, and the signs and digits of word processors.
    private func unusualNumber(_ text: ArraySlice<UInt8>) -> Double? {
        guard text.count < 64 else { return nil }
        // The commonest by far: a coordinate with all its digits.
        if self == .decimalPoint, text.allSatisfy({ $0.isDigit || $0 == mark || $0 == UInt8(ascii: "-") }) {
            return Double(String(decoding: text, as: UTF8.self))
        }
        return plainText(text).flatMap { Double($0) }.flatMap { $0.isFinite ? $0 : nil }
    }

    /// A number as Swift would write it.
    private func plainText(_ text: ArraySlice<UInt8>) -> String? {
        var plain: [UInt8] = []
        var groups = [0]
        var isWholePart = true
        let isASCII = text.allSatisfy { $0 < 128 }
        for scalar in String(utf8: isASCII ? text : text.withASCIIDigits).unicodeScalars {
            let byte: UInt8 =
                switch scalar.value {
                case 0x2212, 0x2013: UInt8(ascii: "-")
                case 0x2019, 0x27: UInt8(ascii: " ")
                case 0xFF01...0xFF5E: UInt8(scalar.value - 0xFEE0)
                default: UInt8(clamping: scalar.value)
                }
            if byte.isDigit {
                plain.append(byte)
                if isWholePart { groups[groups.count - 1] += 1 }
            } else if byte == mark || byte | 0x20 == UInt8(ascii: "e") {
                plain.append(byte == mark ? UInt8(ascii: ".") : byte | 0x20)
                isWholePart = false
            } else if "+-".utf8.contains(byte) {
                plain.append(byte)
            } else if isWholePart, " .,".utf8.contains(byte) {
                groups.append(0)
            } else {
                return nil
            }
        }
        guard groups.count == 1 || (1...3).contains(groups[0]) && groups.dropFirst().allSatisfy({ $0 == 3 }) else {
            return nil
        }
        if groups.count > 1, plain.first(where: \.isDigit) == UInt8(ascii: "0") { return nil }
        return String(decoding: plain, as: UTF8.self)
    }
}

private let missingMarkers: Set = [
    "na", "n/a", "n.a.", "nan", "null", "none", "nil", "-", "--", "?", "\\n", "inf", "-inf", "infinity", "-infinity",
    "#n/a", "#value!", "#div/0!", "#ref!", "#num!", "#name?",
]

/// Whether the text is one of the words that tables use for a missing number. It is kept, and counts as no value.
func isMissingMarker(_ text: ArraySlice<UInt8>) -> Bool {
    text.count <= 9 && missingMarkers.contains(String(decoding: text, as: UTF8.self).lowercased())
}

func truthValue(_ text: ArraySlice<UInt8>) -> Bool? {
    text.count == 4 || text.count == 5 ? Bool(String(decoding: text, as: UTF8.self).lowercased()) : nil
}
