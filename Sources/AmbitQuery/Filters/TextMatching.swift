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

/// What CQL2's `CASEI` and `ACCENTI` leave out of a comparison.
struct TextFolding: OptionSet, Hashable {
    let rawValue: UInt8

    static let letterCase = TextFolding(rawValue: 1)
    static let accents = TextFolding(rawValue: 2)

    func applied(to text: String) -> String {
        guard !isEmpty else { return text }
        guard text.utf8.contains(where: { $0 >= 128 }) else { return contains(.letterCase) ? text.lowercased() : text }
        var options: String.CompareOptions = contains(.letterCase) ? .caseInsensitive : []
        if contains(.accents) { options.insert(.diacriticInsensitive) }
        return withAutoreleasePool { text.composed.folding(options: options, locale: nil) }
    }
}
