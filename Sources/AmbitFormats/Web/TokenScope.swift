import AmbitStore

/// Which server a token is meant for.
///
/// A store may have come from someone else, or been altered, so that it names a server is no reason to send it one.
package struct TokenScope {
    /// With more, a made-up store would have too many guesses at a token's checksum.
    private static let mostHosts = 16

    /// The server that the user has named: a host, perhaps with its scheme and port.
    private let namedHost: String?
    /// Whether the token merely lies in the environment, and was not given for this very call.
    let isFromEnvironment: Bool

    package init(host: String? = nil, isFromEnvironment: Bool = false) {
        let trimmed = host?.lowercased().prefixMatch(of: /(?:[a-z]+:\/\/)?[^\/]+/)?.0
        (namedHost, self.isFromEnvironment) = (trimmed.map(String.init), isFromEnvironment)
    }

    /// Whether the token may go to an address that the user has just typed.
    package func admits(_ origin: Origin) -> Bool { origin.webAddress.map { isNamed($0.host) ?? true } ?? true }

    /// The one among `hosts` that a refresh may send `token` to. `known` are those that imports were given one for.
    func recipient(of token: String, among hosts: Set<String>, known: [TokenHost]) throws -> String? {
        guard namedHost == nil else { return hosts.filter { isNamed($0) == true }.max() }
        let candidates = known.filter { hosts.contains($0.name) }
        if candidates.count <= Self.mostHosts, let same = candidates.first(where: { $0.knows(token) }) {
            return same.name
        }
        guard !isFromEnvironment else { return nil }
        guard hosts.count <= 1 else {
            throw AmbitError(
                .invalidRequest,
                "The token could be for any of several servers. Refresh one layer at a time, with --layer.")
        }
        return candidates.first?.name
    }

    /// Nil if no host has been named.
    private func isNamed(_ host: String) -> Bool? {
        guard let namedHost else { return nil }
        let spellings = [host, String(host.replacing(/:\d+$/, with: ""))]
        return spellings.contains { $0 == namedHost || $0.hasSuffix("://" + namedHost) }
    }
}
