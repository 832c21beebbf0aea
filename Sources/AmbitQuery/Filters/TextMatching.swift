import AmbitIndex
import AmbitSupport
import Foundation

/// A `LIKE` pattern: `%` is any run of characters, `_` is any one, and a backslash takes the next one literally.
struct LikePattern {
    private enum Piece: Equatable {
        case literal(Unicode.Scalar)
        case anyOne
        case anyRun
    }

    private var pieces: [Piece] = []
    private let ignoresCase: Bool

    init(_ pattern: String, ignoresCase: Bool) {
        self.ignoresCase = ignoresCase
        var rest = Substring((ignoresCase ? pattern.lowercased() : pattern).composed).unicodeScalars
        while let scalar = rest.popFirst() {
            switch scalar {
            case "%": pieces.append(.anyRun)
            case "_": pieces.append(.anyOne)
            case "\\": pieces.append(.literal(rest.popFirst() ?? scalar))
            default: pieces.append(.literal(scalar))
            }
        }
    }

    /// Only ever goes back to the last `%`, so no pattern takes more than quadratic time.
    func matches(_ text: String) -> Bool {
        let scalars = (ignoresCase ? text.lowercased() : text).composed.unicodeScalars
        var (index, piece) = (scalars.startIndex, 0)
        var retry: (index: String.Index, piece: Int)?
        while index < scalars.endIndex {
            if piece < pieces.count, pieces[piece] == .anyRun {
                piece += 1
                if piece == pieces.count { return true }
                retry = (index, piece)
            } else if piece < pieces.count, pieces[piece] == .anyOne || pieces[piece] == .literal(scalars[index]) {
                (index, piece) = (scalars.index(after: index), piece + 1)
            } else if let last = retry {
                (index, piece) = (scalars.index(after: last.index), last.piece)
                retry = (index, piece)
            } else {
                return false
            }
        }
        return pieces[piece...].allSatisfy { $0 == .anyRun }
    }
}

extension String {
    /// In Unicode's normalization form C, where "é" is one scalar however it was written.
    package var composed: String {
        // The first combining mark is U+0300, whose UTF-8 starts with this byte. All text below it is composed already.
        utf8.contains { $0 >= 0xCC } ? precomposedStringWithCanonicalMapping : self
    }
}

/// What someone has typed into a search field. Each of its words must start a word in one of a record's text fields.
struct SearchText {
    private let words: [[UInt8]]

    /// Letters that are not a base letter with an accent, so that folding leaves them as they are.
    ///
    /// ICU's Latin-ASCII transform spells them the same way, but takes 9.8 µs for a name such as "Tromsø kirke" where
    /// this takes 2.5, and 8.0 µs for Cyrillic or Japanese where this takes 4.4. It also turns symbols into words, such
    /// as "©" into "(C)".
    private static let transliterations: [Unicode.Scalar: String] = [
        "ø": "o", "ł": "l", "đ": "d", "ð": "d", "ı": "i", "ß": "ss", "æ": "ae", "œ": "oe", "þ": "th", "’": "'",
    ]

    init(_ text: String) {
        words = Self.folded(text).filter { $0 != UInt8(ascii: "'") }.split { !Self.isInWord($0) }.map(Array.init)
    }

    /// One condition for each word.
    func conditions(for schema: any SourceLayer, namesOnly: Bool) -> [Condition] {
        let keys = schema.searchedKeys(namesOnly: namesOnly)
        return words.map { word in
            let test = TextTest {
                // A UUID would match many a first letter by chance.
                ($0.utf8.count != 36 || UUID(uuidString: $0) == nil)
                    && Self.bytes(
                        $0.utf8.allSatisfy { $0 < 128 } ? Array($0.utf8) : Self.folded($0), haveWordStarting: word)
            } fastPath: { bytes, ends in
                let isASCII = bytes.reduce(0, |) < 128
                return Array(count: ends.count) { number in
                    let text = UnsafeRawBufferPointer(
                        rebasing: bytes[(number > 0 ? ends[number - 1] : 0)..<ends[number]])
                    guard text.count != 36, isASCII || text.reduce(0, |) < 128 else { return nil }
                    return Self.bytes(text, haveWordStarting: word)
                }
            }
            return .any(keys.map { .text($0, test) })
        }
    }

    @inline(__always)
    private static func bytes<Bytes: RandomAccessCollection<UInt8>>(_ bytes: Bytes, haveWordStarting word: [UInt8])
        -> Bool
    where Bytes.Index == Int {
        // Thai, Chinese, Japanese and their neighbours put no spaces between words, so a match may start anywhere.
        // Their letters take three or more bytes of UTF-8.
        let (startsAnywhere, initial) = (word[0] >= 0xE0, word[0] | 0x20)
        for start in bytes.indices
        where (startsAnywhere || start == 0 || !isInWord(bytes[start - 1])) && bytes[start] | 0x20 == initial {
            var (index, matched) = (start, 0)
            while index < bytes.endIndex, matched < word.count {
                let byte = bytes[index]
                if byte &- 65 < 26 ? byte | 0x20 == word[matched] : byte == word[matched] {
                    matched += 1
                } else if byte != UInt8(ascii: "'") {
                    break
                }
                index += 1
            }
            if matched == word.count { return true }
        }
        return false
    }

    private static func isInWord(_ byte: UInt8) -> Bool { byte >= 128 || (byte | 0x20) &- 97 < 26 || byte &- 48 < 10 }

    /// In lowercase without accents, and with a space for any space or punctuation outside ASCII.
    private static func folded(_ text: String) -> [UInt8] {
        text.composed.folding(options: [.caseInsensitive, .diacriticInsensitive, .widthInsensitive], locale: nil)
            .unicodeScalars
            .flatMap { scalar in
                let character = Character(scalar)
                return
                    (transliterations[scalar]
                    ?? (!scalar.isASCII && (character.isWhitespace || character.isPunctuation) ? " " : String(scalar)))
                    .utf8
            }
    }
}
