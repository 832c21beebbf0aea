import AmbitSupport
import Foundation

extension FieldValue {
    /// The value as an id, which is the same whether a file writes it as a number or as text.
    package var asID: FieldValue {
        if case .integer = self { return self }
        let text = spelled
        if let number = Int64(text), String(number) == text { return .integer(number) }
        return .text(text)
    }

    /// The same for equal ids.
    var stableHash: UInt64 {
        if case .integer(let number) = self { UInt64(bitPattern: number) } else { StableHash(spelled).value }
    }

    /// Whether it is an id that no other source would come upon by counting: a UUID, a URL or a random string.
    var isGloballyUnique: Bool {
        guard let text = string, text.utf8.count >= 16 else { return false }
        func isDigit(_ byte: UInt8) -> Bool { (48...57).contains(byte) }
        let mixes = zip(text.utf8, text.utf8.dropFirst()).count { isDigit($0) && (97...122).contains($1 | 0x20) }
        return mixes >= 3 || text.hasPrefix("http")
            || UUID(uuidString: text.trimmingCharacters(in: ["{", "}"])) != nil
    }
}

/// Finds out whether a source's ids count its rows, up or down, as `1, 2, 3` and `ID_007, ID_006` do.
struct RowNumberCheck {
    private var last: Int64?
    private var rises = true
    private var falls = true
    private var count = 0

    /// A single id counts its row only if it is 0 or 1.
    var countsRows: Bool { (rises || falls) && (count > 1 || last ?? 0 <= 1) }

    mutating func add(_ id: FieldValue) {
        guard rises || falls else { return }
        let digits = id.spelled.utf8.reversed().prefix { (48...57).contains($0) }
        guard let number = Int64(String(decoding: digits.reversed(), as: UTF8.self)) else {
            (rises, falls) = (false, false)
            return
        }
        if let last { (rises, falls) = (rises && number - 1 == last, falls && last - 1 == number) }
        (last, count) = (number, count + 1)
    }
}
