import AmbitSupport
import Foundation

#if os(Linux)
    import AmbitCCollation
#endif

/// The order in which text is listed: that of `localizedStandardCompare`, which is the default of `SortDescriptor`.
///
/// On Linux it calls the ICU collator that lies beneath that method. The method itself is several times slower
/// there, contradicts itself on some accented text, and frees a stack buffer after a very long word.
package enum TextOrder {
    /// Texts are the same only if they are equal as Swift strings, as the two ways to write "é" are.
    package static func compare(_ one: String, _ other: String) -> ComparisonResult {
        var (one, other) = (one, other)
        return one.withUTF8 { one in
            other.withUTF8 { compare(utf8: UnsafeRawBufferPointer(one), UnsafeRawBufferPointer($0)) }
        }
    }

    package static func precedes(_ one: String, _ other: String) -> Bool { compare(one, other) == .orderedAscending }

    /// Borrows the bytes, so that searching a block's texts need make no strings.
    static func compare(utf8 one: UnsafeRawBufferPointer, _ other: UnsafeRawBufferPointer) -> ComparisonResult {
        var shared = 0
        while shared < one.count, shared < other.count, one[shared] == other[shared] { shared += 1 }
        if shared == one.count, shared == other.count { return .orderedSame }
        if let order = orderOfNumbers(in: one, other, at: shared) { return order }
        if case let order = collate(one, other), order != .orderedSame { return order }
        // Collation ignores leading zeros and invisible characters, so distinct strings still need a tie-break.
        let (one, other) = (String(decoding: one, as: UTF8.self), String(decoding: other, as: UTF8.self))
        return one == other
            ? .orderedSame : (one.count, one) < (other.count, other) ? .orderedAscending : .orderedDescending
    }

    /// If two texts first differ within numbers, as "Bed 2" and "Bed 10" do, the numbers decide in every language. The
    /// collator is ten times slower on these than on letters.
    private static func orderOfNumbers(
        in one: UnsafeRawBufferPointer, _ other: UnsafeRawBufferPointer, at difference: Int
    ) -> ComparisonResult? {
        var start = difference
        while start > 0, one[start - 1] &- 48 < 10 { start -= 1 }
        func number(in text: UnsafeRawBufferPointer) -> Int? {
            var (value, end) = (0, start)
            while end < text.count, text[end] &- 48 < 10 {
                (value, end) = (value &* 10 &+ Int(text[end] &- 48), end + 1)
            }
            // Beyond ASCII, a neighbour could be a digit of another script, and so part of the number.
            return (1...18).contains(end - start) && (end == text.count || text[end] < 128) ? value : nil
        }
        guard start == 0 || (32..<127).contains(one[start - 1]), let first = number(in: one),
            let second = number(in: other), first != second
        else { return nil }
        return first < second ? .orderedAscending : .orderedDescending
    }

    #if os(Linux)
        // It never changes once it is open, and ICU lets threads share it.
        private nonisolated(unsafe) static let collator = ambit_open_collator(Locale.current.identifier)

        private static func collate(_ one: UnsafeRawBufferPointer, _ other: UnsafeRawBufferPointer) -> ComparisonResult
        {
            precondition(collator != nil, "Foundation's ICU has no collation data.")
            let order = ambit_collate(
                collator, one.baseAddress, Int32(one.count), other.baseAddress, Int32(other.count))
            return order < 0 ? .orderedAscending : order > 0 ? .orderedDescending : .orderedSame
        }
    #else
        private static func collate(_ one: UnsafeRawBufferPointer, _ other: UnsafeRawBufferPointer) -> ComparisonResult
        {
            let (one, other) = (String(decoding: one, as: UTF8.self), String(decoding: other, as: UTF8.self))
            return one == other ? .orderedSame : withAutoreleasePool { one.localizedStandardCompare(other) }
        }
    #endif
}
