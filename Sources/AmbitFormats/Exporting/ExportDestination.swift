import AmbitStore
import Foundation

/// Decides whether an export of a store may be written to a file, and who may then read it.
struct ExportDestination {
    /// What follows a store's name in those of SQLite's side files, and of the folder where trackers' posts wait.
    private static let sideSuffixes = ["-wal", "-shm", "-journal", "-queue"]

    /// The file itself, with every symbolic link followed.
    let url: URL
    /// Its name in error messages.
    let name: String
    private let status: stat?
    private let storeStatus: stat?

    /// Throws if the file is a folder, a store, a store's side file, or a source of `store`.
    init(_ file: URL, named name: String, for store: Store) throws {
        (url, self.name) = (Self.resolving(file), name)
        (status, storeStatus) = (Self.status(of: file.absoluteURL.path), Self.status(of: store.url.absoluteURL.path))
        guard status?.fileType != S_IFDIR else { throw refusal("is a folder; expected a file's name.") }
        guard status == nil || isRegularFile else { return }
        try requireNoStore(besides: store)
        try requireNoSource(of: store)
    }

    var isRegularFile: Bool { status?.fileType == S_IFREG }

    /// Whether it is a pipe or a device, which cannot be replaced but only written to.
    var isSpecialFile: Bool { status != nil && !isRegularFile }

    /// Nobody else may read an export who could not read the store, or the file that it replaces.
    var permissions: mode_t { 0o600 | (storeStatus?.st_mode ?? 0) & (status?.st_mode ?? 0o666) & 0o066 }

    /// Takes from an open file the permissions that an export must not have. A file with content is left as it is.
    func restrict(_ descriptor: Int32) {
        var current = stat()
        guard fstat(descriptor, &current) == 0, current.fileType == S_IFREG, current.st_size == 0 else { return }
        // What the store allows its own group, it does not allow another.
        let allowed = current.st_gid == storeStatus?.st_gid || permissions & 0o004 != 0 ? permissions : 0o600
        // File systems without permissions, such as a memory card's, refuse this.
        fchmod(descriptor, current.st_mode & allowed)
    }

    private func requireNoStore(besides store: Store) throws {
        if isRegularFile {
            guard !isSameFile(as: store.url.absoluteURL.path), !ForeignDatabase.isStore(url.path) else {
                throw refusal("is a store, and an export would overwrite it.")
            }
            guard status?.st_size == 0 || access(url.path, R_OK) == 0 || errno != EACCES else {
                throw refusal("cannot be read, so it may be a store. Remove it first, or choose another name.")
            }
        }
        let own = Self.resolving(store.url).path
        let owners = [url.path, url.deletingLastPathComponent().path].compactMap { path in
            Self.sideSuffixes.first(where: path.lowercased().hasSuffix).map { String(path.dropLast($0.count)) }
        }
        if Self.sideSuffixes.contains(where: { isSameFile(as: own + $0) })
            || owners.contains(where: { Self.status(of: $0)?.fileType == S_IFREG && ForeignDatabase.isStore($0) })
        {
            throw refusal("is a store's side file, and an export would damage the store.")
        }
    }

    private func requireNoSource(of store: Store) throws {
        // A Shapefile's other parts, and a database's WAL, are read with the file that the store remembers.
        let mainFile = SourceFile.mainFile(of: url.path)
        for source in try store.readSources() where source.descriptor.origin?.hasPrefix("/") == true {
            let paths = [source.descriptor.origin ?? "", Self.file(holding: source.descriptor.location)]
            let isSource = paths.contains { path in
                let resolved = Self.resolving(URL(filePath: path)).path
                return resolved == url.path || resolved.lowercased() == mainFile || isSameFile(as: path)
            }
            if isSource {
                throw refusal("is a source of the layer \(source.layer.quoted), and an export would overwrite it.")
            }
        }
    }

    private func refusal(_ reason: String) -> AmbitError {
        AmbitError(.invalidRequest, about: name, "\(name.printable) \(reason)")
    }

    private func isSameFile(as path: String) -> Bool {
        guard let status, let other = Self.status(of: path) else { return false }
        return (status.st_dev, status.st_ino) == (other.st_dev, other.st_ino)
    }

    /// The file that has a location within it, as an archive has its members and a database its tables.
    private static func file(holding location: String) -> String {
        let prefixes = location.indices.dropFirst().filter { location[$0] == "/" }.map { String(location[..<$0]) }
        return prefixes.first { status(of: $0)?.fileType == S_IFREG } ?? location
    }

    /// Unlike Foundation, it also follows the links that lead to a file which does not exist yet.
    private static func resolving(_ file: URL) -> URL {
        var url = file.absoluteURL
        for _ in 0..<40 {
            let folder = url.deletingLastPathComponent().resolvingSymlinksInPath()
            url = folder.appending(path: url.lastPathComponent)
            guard let link = try? FileManager.default.destinationOfSymbolicLink(atPath: url.path) else { break }
            url = link.hasPrefix("/") ? URL(filePath: link) : folder.appending(path: link)
        }
        return url
    }

    private static func status(of path: String) -> stat? {
        var status = stat()
        return stat(path, &status) == 0 ? status : nil
    }
}

extension stat {
    fileprivate var fileType: mode_t { st_mode & S_IFMT }
}
