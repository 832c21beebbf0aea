import AmbitStore
import Foundation

extension String {
    /// The text as one name or value in a URL.
    package func percentEncoded(but others: String = "") -> String {
        let plain = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789-._~" + others
        return addingPercentEncoding(withAllowedCharacters: CharacterSet(charactersIn: plain)) ?? ""
    }

    /// The decoded names and values of this query string or form body. A plus sign is a space.
    package var formFields: [(name: String, value: String)] {
        // Setting `percentEncodedQuery` would trap on malformed text. This way the items come back still escaped.
        var components = URLComponents()
        components.query = self
        return (components.queryItems ?? []).filter { !$0.name.isEmpty || $0.value != nil }.map {
            (URLSecrets.decoded($0.name), URLSecrets.decoded($0.value ?? ""))
        }
    }
}
