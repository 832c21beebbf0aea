import AmbitStore
import AmbitSupport
import Foundation

/// What a user hands to an import: a file, a folder, a pipe or a URL.
package struct Origin: Sendable {
    enum Kind {
        case path(URL)
        /// Bytes that can be read only once, so that a refresh has nothing to go back to.
        case passing(URL)
        case web(WebAddress)
    }

    let kind: Kind
    /// What messages call it.
    package let name: String
    /// What a layer or a store would be called after it.
    package let stem: String

    /// What a store remembers it by. It holds no secret.
    let location: String

    package init(_ url: URL) throws {
        guard url.isFileURL else {
            let address = try WebAddress(url)
            (kind, name, stem, location) = (.web(address), address.shown, address.stem, address.shown)
            return
        }
        let (path, isInput) = (url.absoluteURL.standardized.path, url.path == "/dev/stdin")
        let isPipe = isInput || path.hasPrefix("/dev/fd/") || FileStatus(url)?.type == .typeUnknown
        kind = isPipe ? .passing(url) : .path(url)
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
        (kind, self.name, stem, location) = (.passing(url), name.printable, SourceFile.stem(of: name), name)
    }

    /// The file or folder, unless it is a pipe or on the web.
    package var localURL: URL? { if case .path(let url) = kind { url } else { nil } }

    var webAddress: WebAddress? { if case .web(let address) = kind { address } else { nil } }

    var canBeReadAgain: Bool { if case .passing = kind { false } else { true } }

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
