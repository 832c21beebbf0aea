import AmbitSupport
import Foundation

/// Finds the passwords, tokens and keys in a URL, so that they are never stored or shown.
package struct URLSecrets {
    /// The text without its user, its password and the values of its secret parameters.
    package private(set) var redacted = ""
    /// What was left out, decoded.
    package private(set) var values: [String] = []

    /// Text that marks a parameter as secret wherever it occurs in the name.
    private static let fragments = [
        "token", "secret", "key", "passw", "passphrase", "passcode", "pwd", "credential", "signature", "auth", "jwt",
        "bearer", "session", "sessid", "hmac", "ticket", "accesscode", "appcode", "appid",
    ]
    /// Text that marks a parameter as secret only as a whole word.
    private static let words: Set<String> = ["sig", "sign", "pass", "pw", "sas", "sid", "otp", "tok", "tk", "ak"]

    /// Takes any text. It also looks into an address within the address, as a proxy takes one, escaped or not.
    package init(in text: String) { self.init(in: text, depth: 0) }

    private init(in text: String, depth: Int) {
        var rest = text[...]
        // Each iteration takes one separator and the text up to the next.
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
        // A short `code` is a country or product code. A long one is a key, and an empty one is a key that was
        // redacted.
        return fragments.contains { joined.contains($0) } || parts.contains { words.contains(String($0)) }
            || joined == "code" && (value.isEmpty || value.count >= 20)
    }

    /// A name or a value of a query, without its escapes.
    package static func decoded(_ text: some StringProtocol) -> String {
        String(text).replacing("+", with: " ").removingPercentEncoding ?? String(text)
    }

    /// Appends text that is not itself a secret, but may contain an address with secrets.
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

/// A server for which an import was given a token or a password.
package struct TokenHost: Sendable {
    /// Its scheme, host and port.
    package let name: String
    /// A 16-bit hash, which is enough to recognise the token and too short to reveal it.
    private let checksum: Int64?

    /// Pass nil for a password, since even a few bits would help to guess one that a person has chosen.
    package init(_ name: String, token: String?) {
        (self.name, checksum) = (name, token.map { Self.checksum(of: $0, for: name) })
    }

    init(_ row: Statement) { (name, checksum) = (row.text(0) ?? "", row.isNull(1) ? nil : row.integer(1)) }

    package static func name(of address: URLComponents) -> String {
        "\(address.scheme ?? "")://\(address.host ?? "")\(address.port.map { ":\($0)" } ?? "")".lowercased()
    }

    /// Whether this is the token that it was last given.
    package func knows(_ token: String) -> Bool { checksum == Self.checksum(of: token, for: name) }

    private static func checksum(of token: String, for name: String) -> Int64 {
        Int64(StableHash("\(token) \(name)").value >> 48)
    }

    func save(_ connection: Connection) throws {
        try connection.run(
            "REPLACE INTO ambit_token_hosts VALUES (?, ?)", .text(name), checksum.map(FieldValue.integer) ?? .null)
    }
}
