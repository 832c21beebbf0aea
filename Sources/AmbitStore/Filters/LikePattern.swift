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
    var composed: String {
        // The first combining mark is U+0300, whose UTF-8 starts with this byte. All text below it is composed already.
        utf8.contains { $0 >= 0xCC } ? precomposedStringWithCanonicalMapping : self
    }
}
