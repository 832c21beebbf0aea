import AmbitStore
import AmbitSupport
import Foundation

/// What a user hands to an import: a file, a folder, a pipe or a URL.
package struct Origin: Sendable {
    enum Kind {
        case path(URL)
        /// A pipe or an upload. It can be read only once, so it cannot be refreshed.
        case stream(URL)
        case web(WebAddress)
    }

    let kind: Kind
    /// Its name in error messages.
    package let name: String
    /// The default name for a layer or a store made from it.
    package let stem: String

    /// Its identity in a store. It holds no secret.
    let location: String

    package init(_ url: URL) throws {
        guard url.isFileURL else {
            let address = try WebAddress(url)
            (kind, name, stem, location) = (.web(address), address.shown, address.stem, address.shown)
            return
        }
        let (path, isInput) = (url.absoluteURL.standardized.path, url.path == "/dev/stdin")
        let isPipe = isInput || path.hasPrefix("/dev/fd/") || FileStatus(url)?.type == .typeUnknown
        kind = isPipe ? .stream(url) : .path(url)
        name = isInput ? "standard input" : url.relativePath.printable
        let isFolder = FileStatus(url)?.type == .typeDirectory
        stem = isInput ? "input" : isFolder ? URL(filePath: path).lastPathComponent : SourceFile.stem(of: path)
        location = path
    }

    /// Takes a path, a URL, or `-` for standard input.
    package init(typed text: String) throws {
        guard text.prefixMatch(of: /[A-Za-z][A-Za-z0-9+.-]+:\/\//) != nil else {
            try self.init(URL(filePath: text == "-" ? "/dev/stdin" : text))
            return
        }
        try self.init(WebAddress.url(pasted: text))
    }

    /// A file that came without a path, as one dropped on a page does.
    package init(upload url: URL, named name: String) {
        (kind, self.name, stem, location) = (.stream(url), name.printable, SourceFile.stem(of: name), name)
    }

    /// The file or folder, unless it is a pipe or on the web.
    package var localURL: URL? { if case .path(let url) = kind { url } else { nil } }

    var webAddress: WebAddress? { if case .web(let address) = kind { address } else { nil } }

    var canBeReadAgain: Bool { if case .stream = kind { false } else { true } }

    /// Differs once a file, or any file in a folder, has changed.
    var fingerprint: String? {
        guard let url = localURL, let status = FileStatus(url) else { return nil }
        guard status.type == .typeDirectory else {
            // A database's latest rows, and a Shapefile's fields, are in a file beside it.
            let companions = [url.path + "-wal", url.deletingPathExtension().path + ".dbf"].compactMap {
                FileStatus(URL(filePath: $0))
            }
            return ([status] + companions).map(\.fingerprint).joined(separator: " ")
        }
        var hash = StableHash()
        for path in FolderWalk.entries(of: url).map(\.path) where !path.contains(".ambit") {
            hash.add(path + (FileStatus(url.appending(path: path))?.fingerprint ?? ""))
        }
        return String(hash.value)
    }
}

/// Which server a token is meant for.
///
/// A store may have come from someone else, or been altered. So a token is not sent to a server just because the store
/// names it.
package struct TokenScope {
    /// With more hosts than this, a forged store would have too many guesses at a token's checksum.
    private static let mostHosts = 16

    /// The server that the user has named: a host, perhaps with its scheme and port.
    private let namedHost: String?
    /// Whether the token comes from an environment variable, and was not given for this call.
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
