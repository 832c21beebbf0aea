import AmbitIndex
import Foundation

/// What someone has typed into a search field. Each of its words must start a word in one of a record's text fields.
struct SearchText {
    private let words: [[UInt8]]

    /// Letters that are not a plain letter with an accent, so that folding alone leaves them.
    private static let spellings: [Unicode.Scalar: String] = [
        "ø": "o", "ł": "l", "đ": "d", "ð": "d", "ı": "i", "ß": "ss", "æ": "ae", "œ": "oe", "þ": "th", "’": "'",
    ]

    init(_ text: String) {
        words = Self.folded(text).filter { $0 != UInt8(ascii: "'") }.split { !Self.isInWord($0) }.map(Array.init)
    }

    func conditions(for schema: LayerSchema, namesOnly: Bool) -> [Condition] {
        let wanted = namesOnly ? schema.columns(playing: .name) : schema.columns
        let keys = schema.valueColumns.filter {
            schema.columns[$0].type == .text && wanted.contains(schema.columns[$0])
        }.map(schema.key(ofColumn:))
        return words.map { word in
            let test = TextTest {
                // A UUID would match many a first letter by chance.
                ($0.utf8.count != 36 || UUID(uuidString: $0) == nil)
                    && Self.bytes(
                        $0.utf8.allSatisfy { $0 < 128 } ? Array($0.utf8) : Self.folded($0), haveWordStarting: word)
            } shortCut: { bytes, ends in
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
        // Thai, Chinese, Japanese and their neighbours put no spaces between words.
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
                    (spellings[scalar]
                    ?? (!scalar.isASCII && (character.isWhitespace || character.isPunctuation) ? " " : String(scalar)))
                    .utf8
            }
    }
}
