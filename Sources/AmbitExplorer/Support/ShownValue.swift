import AmbitStore
import Foundation

/// A value for a view to format in the user's locale.
package enum ShownValue: Hashable, Sendable, Encodable {
    case text(pieces: [WebLink])
    case number(value: Double)
    case truth(value: Bool)
    /// Seconds since 1970. A bare day is that day in UTC. A time with an offset, in seconds east of UTC, is shown with
    /// that offset, and any other in the user's time zone.
    case time(seconds: Double, isBareDay: Bool, utcOffset: Int? = nil)

    init?(_ value: FieldValue, isLabel: Bool = false) {
        switch value {
        case .null, .data: return nil
        case .boolean(let truth): self = .truth(value: truth)
        case .time(let date): self = .time(seconds: date.timeIntervalSince1970, isBareDay: date.isBareDay)
        case .integer(let number) where isLabel || number.magnitude > 1 << 53:
            self = .text(pieces: WebLink.pieces(of: value.asText))
        case .integer, .number: self = .number(value: value.double ?? 0)
        case .text(let text):
            guard !text.allSatisfy(\.isWhitespace) else { return nil }
            self = .text(pieces: WebLink.pieces(of: text))
        }
    }
}

extension ShownValue: ExpressibleByStringLiteral {
    package init(stringLiteral text: String) { self.init(plain: text) }

    /// Text without links, cut to what a line or two can show.
    init(plain text: String) { self = .text(pieces: [WebLink(text: String(text.prefix(200)), url: nil)]) }
}

/// Words and values, which a view formats and joins with spaces.
package typealias Phrase = [ShownValue]

extension Phrase {
    /// A range, as in "10 to under 20". It is empty if there are no limits.
    init(from low: ShownValue?, to high: ShownValue? = nil, below limit: ShownValue? = nil) {
        var (isTime, words) = (false, Phrase())
        if case .time = limit { isTime = true }
        if let low { words = high == nil && limit == nil ? ["from", low] : [low] }
        if let high { words += [low == nil ? "up to" : "to", high] }
        if let limit { words += (low == nil ? [] : ["to"]) + [isTime ? "before" : "under", limit] }
        self = words
    }
}

/// A run of text, which may be a link. Only http and https addresses ever are.
package struct WebLink: Hashable, Sendable, Encodable {
    package let text: String
    package let url: String?

    /// Splits text at the addresses in it. A value that is one HTML link, as ArcGIS has them, becomes just that link.
    static func pieces(of text: String) -> [WebLink] {
        guard text.utf8.firstRange(of: "://".utf8) != nil else { return [WebLink(text: text, url: nil)] }
        if let anchor = text.wholeMatch(of: /(?i)\s*<a\s[^>]*?href=["'](https?:\/\/[^"']+)["'][^>]*>([^<]*)<\/a>\s*/) {
            let url = String(anchor.1.replacing("&amp;", with: "&"))
            return [WebLink(text: anchor.2.isEmpty ? url : String(anchor.2), url: url)]
        }
        var (pieces, rest) = ([WebLink](), text[...])
        // Punctuation at the end belongs to the sentence.
        while pieces.count < 100, let match = rest.firstMatch(of: /(?i)https?:\/\/[^\s"'<>]*[^\s"'<>.,;:!?)]/) {
            pieces += [
                WebLink(text: String(rest[..<match.range.lowerBound]), url: nil),
                WebLink(text: String(match.0), url: String(match.0)),
            ]
            rest = rest[match.range.upperBound...]
        }
        return (pieces + [WebLink(text: String(rest), url: nil)]).filter { !$0.text.isEmpty }
    }

    /// An address's scheme, host and port, if they are plain enough to stand in a Content Security Policy.
    static func host(of address: String) -> String? {
        address.lowercased().prefixMatch(of: /(https?:\/\/[a-z0-9][a-z0-9.-]*(?::[0-9]{1,5})?)(?:[\/?#]|$)/).map {
            String($0.1)
        }
    }
}
