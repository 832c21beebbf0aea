import AmbitSupport
import Foundation

/// The rules by which text is cut into words for searching, in lower case and without accents.
///
/// The functions borrow unsafe buffers so that indexing makes no `String`. They only read within them.
package enum Words {
    /// Letters that are not a base letter with an accent, so that folding leaves them as they are.
    ///
    /// ICU's Latin-ASCII transform spells them the same way, but takes 9.8 µs for a name such as "Tromsø kirke" where
    /// this takes 2.5, and 8.0 µs for Cyrillic or Japanese where this takes 4.4. It also turns symbols into words, such
    /// as "©" into "(C)".
    private static let transliterations: [Unicode.Scalar: String] = [
        "ø": "o", "ł": "l", "đ": "d", "ð": "d", "ı": "i", "ß": "ss", "æ": "ae", "œ": "oe", "þ": "th", "’": "'",
    ]
    private static let apostrophe = UInt8(ascii: "'")

    /// The words of what someone has typed.
    package static func typed(_ text: String) -> [[UInt8]] {
        folded(text).filter { $0 != apostrophe }.split { !isInWord($0) }.map(Array.init)
    }

    /// The index keeps only this many bytes of a word that starts with this byte. In a script without spaces every
    /// character starts a word, so whole ones would take quadratic room.
    static func indexedLength(ofWordStarting byte: UInt8) -> Int { startsAnywhere(byte) ? 12 : 32 }

    /// Whether a typed word starts one of the words of a text.
    package static func text(_ text: String, hasWordStarting typed: [UInt8]) -> Bool {
        var (text, isFound, scratch) = (text, false, [UInt8]())
        text.withUTF8 { bytes in
            forEachToken(in: UnsafeRawBufferPointer(bytes)) { token in
                forEachWord(in: token, length: typed.count, scratch: &scratch) {
                    if $0.elementsEqual(typed) { isFound = true }
                }
            }
        }
        return isFound
    }

    /// Cuts a text at ASCII's spaces and punctuation. The tokens are not folded yet, so that each need be only once.
    @inline(__always)
    static func forEachToken(in text: UnsafeRawBufferPointer, _ body: (UnsafeRawBufferPointer) -> Void) {
        // The keys of a nested value would match every record.
        guard text.first == UInt8(ascii: "{") || text.first == UInt8(ascii: "["),
            let strings = JSONText(Array(text)[...]).innerStrings
        else { return forEachToken(inPlain: text, body) }
        for var string in strings { string.withUTF8 { forEachToken(inPlain: UnsafeRawBufferPointer($0), body) } }
    }

    /// `UUID(uuidString:)` takes half a second for each million on Linux.
    private static func isUUID(_ text: UnsafeRawBufferPointer) -> Bool {
        text.count == 36
            && text.enumerated().allSatisfy { offset, byte in
                offset == 8 || offset == 13 || offset == 18 || offset == 23
                    ? byte == UInt8(ascii: "-") : byte &- 48 < 10 || (byte | 0x20) &- 97 < 6
            }
    }

    @inline(__always)
    private static func forEachToken(inPlain text: UnsafeRawBufferPointer, _ body: (UnsafeRawBufferPointer) -> Void) {
        // A UUID would match many a first letter by chance.
        if isUUID(text) { return }
        var start = 0
        for end in 0...text.count where end == text.count || !isInWord(text[end]) && text[end] != apostrophe {
            if start < end { body(UnsafeRawBufferPointer(rebasing: text[start..<end])) }
            start = end &+ 1
        }
    }

    /// Gives each folded word of a token, cut off after `length` bytes, or else where the index cuts it. "O'Brien" has
    /// the words "obrien" and "brien".
    @inline(__always)
    static func forEachWord(
        in token: UnsafeRawBufferPointer, length: Int? = nil, scratch word: inout [UInt8],
        _ body: (UnsafeRawBufferPointer) -> Void
    ) {
        func emitWords(of text: UnsafeRawBufferPointer) {
            var (isAfterBreak, isAfterUnspaced) = (true, false)
            for start in text.indices where text[start] & 0xC0 != 0x80 {
                let byte = text[start]
                defer { (isAfterBreak, isAfterUnspaced) = (!isInWord(byte), startsAnywhere(byte)) }
                guard isInWord(byte), isAfterBreak || isAfterUnspaced || startsAnywhere(byte) else { continue }
                word.removeAll(keepingCapacity: true)
                let limit = length ?? indexedLength(ofWordStarting: byte)
                for next in text[start...] where next != apostrophe {
                    guard isInWord(next), word.count < limit else { break }
                    word.append(next &- 65 < 26 ? next | 0x20 : next)
                }
                word.withUnsafeBytes(body)
            }
        }
        // Most tokens are one plain word.
        if token.count <= length ?? 32, token.allSatisfy({ $0 < 128 && $0 != apostrophe }) {
            return withUnsafeTemporaryAllocation(byteCount: token.count, alignment: 1) { lowered in
                for index in token.indices { lowered[index] = token[index] | 0x20 }
                body(UnsafeRawBufferPointer(rebasing: lowered[..<token.count]))
            }
        }
        guard token.reduce(0, |) >= 128 else { return emitWords(of: token) }
        folded(String(decoding: token, as: UTF8.self)).withUnsafeBytes(emitWords)
    }

    @inline(__always)
    private static func isInWord(_ byte: UInt8) -> Bool { byte >= 128 || (byte | 0x20) &- 97 < 26 || byte &- 48 < 10 }

    /// Thai, Chinese, Japanese and their neighbours put no spaces between words, so a match may start at any character.
    /// Their characters take three or more bytes of UTF-8.
    @inline(__always)
    private static func startsAnywhere(_ byte: UInt8) -> Bool { byte >= 0xE0 }

    /// In lower case without accents, and with a space for any space or punctuation outside ASCII.
    private static func folded(_ text: String) -> [UInt8] {
        withAutoreleasePool {
            text.composed.folding(options: [.caseInsensitive, .diacriticInsensitive, .widthInsensitive], locale: nil)
        }
        .unicodeScalars.flatMap { scalar in
            // Japanese is typed in hiragana, and the same word may be written in katakana.
            let scalar = ("ァ"..."ヶ").contains(scalar) ? Unicode.Scalar(scalar.value - 0x60) ?? scalar : scalar
            let isBreak = !scalar.isASCII && (Character(scalar).isWhitespace || Character(scalar).isPunctuation)
            return (transliterations[scalar] ?? (isBreak ? " " : String(scalar))).utf8
        }
    }
}

extension String {
    /// In Unicode's normalization form C, where "é" is one scalar however it was written.
    package var composed: String {
        // The first combining mark is U+0300, whose UTF-8 starts with this byte. All text below it is composed already.
        utf8.contains { $0 >= 0xCC } ? withAutoreleasePool { precomposedStringWithCanonicalMapping } : self
    }
}
