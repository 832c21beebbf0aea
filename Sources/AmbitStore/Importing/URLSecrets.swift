import Foundation

/// Finds the passwords, tokens and keys in a URL, so that they are never stored or shown.
package struct URLSecrets {
    /// The text without its user, its password and the values of its secret parameters.
    package private(set) var redacted = ""
    /// What was left out, decoded.
    package private(set) var values: [String] = []

    /// What marks a name as a secret's wherever in the name it stands.
    private static let fragments = [
        "token", "secret", "key", "passw", "passphrase", "passcode", "pwd", "credential", "signature", "auth", "jwt",
        "bearer", "session", "sessid", "hmac", "ticket", "accesscode", "appcode", "appid",
    ]
    /// What marks it only as a word of its own.
    private static let words: Set<String> = ["sig", "sign", "pass", "pw", "sas", "sid", "otp", "tok", "tk", "ak"]

    /// Takes any text. It also looks into an address within the address, as a proxy takes one, escaped or not.
    package init(in text: String) { self.init(in: text, depth: 0) }

    private init(in text: String, depth: Int) {
        var rest = text[...]
        // Each turn takes one separator, and what follows it up to the next.
        while !rest.isEmpty {
            var piece = rest[..<(rest.dropFirst().firstIndex(where: "?&;#".contains) ?? rest.endIndex)]
            guard "?&;#".contains(piece[piece.startIndex]), let equals = piece.firstIndex(of: "="),
                !piece[..<equals].contains("//")
            else {
                append(piece, depth: depth)
                rest = rest[piece.endIndex...]
                continue
            }
            let start = piece.index(after: equals)
            redacted += piece[..<start]
            if Self.isSecret(Self.decoded(piece[..<equals].dropFirst()), value: piece[start...]) {
                // A secret in the query may itself hold a semicolon or a question mark.
                let ends = redacted.contains("?") ? "&#" : "?&;#"
                piece = rest[..<(rest[start...].firstIndex(where: ends.contains) ?? rest.endIndex)]
                values.append(Self.decoded(piece[start...]))
            } else {
                append(piece[start...], depth: depth)
            }
            rest = rest[piece.endIndex...]
        }
        values.removeAll(where: \.isEmpty)
    }

    /// Whether a parameter's name suggests a secret, whatever its letter case and punctuation.
    package static func isSecret(_ name: String, value: some StringProtocol) -> Bool {
        let joined = name.lowercased().filter(\.isLetter).replacing("keyword", with: "")
            .replacing(/author(?!i[sz])/, with: "")
        let parts = name.replacing(/([a-z])([A-Z])/) { "\($0.1) \($0.2)" }.lowercased().split { !$0.isLetter }
        // A short code is a country's or a product's. A long one is a key, and an empty one has been left out.
        return fragments.contains { joined.contains($0) } || parts.contains { words.contains(String($0)) }
            || joined == "code" && (value.isEmpty || value.count >= 20)
    }

    /// A name or a value of a query, without its escapes.
    package static func decoded(_ text: some StringProtocol) -> String {
        String(text).replacing("+", with: " ").removingPercentEncoding ?? String(text)
    }

    /// Adds text that is no secret itself, but may hold an address that has some.
    private mutating func append(_ text: Substring, depth: Int) {
        if depth < 4, let plain = text.removingPercentEncoding, plain != text,
            case let inner = URLSecrets(in: plain, depth: depth + 1), !inner.values.isEmpty
        {
            redacted += inner.redacted.addingPercentEncoding(withAllowedCharacters: .alphanumerics) ?? ""
            values += inner.values
            return
        }
        var found: [String] = []
        redacted += String(text).replacing(/\/\/([^\/]*)@/) { match in
            found.append(Self.decoded(match.1))
            return "//"
        }
        values += found
    }
}
