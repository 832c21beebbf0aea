import AmbitStore
import AmbitSupport
import Foundation

/// The decimal mark and thousands separator of a table's numbers.
enum NumberFormat: CaseIterable {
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
        let folded =
            isASCII
            ? String(utf8: text)
            : withAutoreleasePool {
                String(utf8: text.withASCIIDigits).folding(options: .widthInsensitive, locale: nil)
            }
        for scalar in folded.unicodeScalars {
            let byte: UInt8 =
                switch scalar.value {
                case 0x2212, 0x2013: UInt8(ascii: "-")
                case 0x2019, 0x27: UInt8(ascii: " ")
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

/// A number with a currency sign or a unit, such as `$1,250.00`, `12,5 kg` or `(€3)`.
struct Amount {
    /// The number's text, with its sign.
    let number: ArraySlice<UInt8>
    let unit: String

    private static let currencies: Set = [
        "USD", "EUR", "GBP", "CHF", "JPY", "CAD", "AUD", "NZD", "SEK", "NOK", "DKK", "PLN", "CZK", "INR", "CNY", "BRL",
        "kr", "kr.", "zł", "Kč", "Ft", "Fr.", "Rs", "Rs.", "円", "元",
    ]
    /// Only these units count. Accepting any letters after a number would also match house numbers and codes.
    private static let units: Set = [
        "%", "‰", "°", "°C", "°F", "mm", "cm", "m", "km", "in", "ft", "yd", "mi", "m2", "m²", "km2", "km²", "ha", "ac",
        "acres", "sq ft", "sqft", "ft²", "m3", "m³", "ml", "l", "gal", "mg", "g", "kg", "t", "lb", "lbs", "oz", "ms",
        "s", "sec", "min", "h", "hrs", "days", "years", "m/s", "km/h", "kph", "mph", "kn", "kt", "kW", "MW", "kWh",
        "MWh", "hPa", "kPa", "psi", "bar", "dB", "dBm", "Hz", "MHz", "bpm", "rpm", "ppm", "mg/l", "mg/L", "µg/m³",
        "meters", "metres", "feet", "miles",
    ]

    init?(_ written: ArraySlice<UInt8>) {
        guard written.count < 48, written.contains(where: \.isDigit) else { return nil }
        var text = String(utf8: written)[...]
        var isNegative = text.first == "(" && text.last == ")"
        if isNegative { text = text.dropFirst().dropLast() }
        if text.first == "-" || text.first == "−" { (isNegative, text) = (true, text.dropFirst()) }
        let before = text.prefix { !$0.isNumber && !"-−".contains($0) }
        let digits = text.dropFirst(before.count).prefix {
            $0.isASCII && $0.isNumber || $0.isWhitespace || ".,'’-−".contains($0)
        }
        let after = text.dropFirst(before.count + digits.count)
        guard before.isEmpty != after.isEmpty else { return nil }
        let unit = (before + after).trimmingCharacters(in: .whitespaces)
        let isCurrency = unit.count <= 3 && unit.last?.isCurrencySymbol == true || Self.currencies.contains(unit)
        guard isCurrency || before.isEmpty && Self.units.contains(unit) else { return nil }
        self.unit = unit
        number = Array(((isNegative ? "-" : "") + digits.trimmingCharacters(in: .whitespaces)).utf8)[...]
    }
}
