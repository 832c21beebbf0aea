import AmbitStore
import AmbitSupport
import Foundation

/// A file to import, which can be read more than once.
struct SourceFile {
    /// Where its bytes are, which for a download or an archive's entry is a temporary file.
    let url: URL
    /// Its name in error messages.
    var name: String
    /// The default name for a layer made from it.
    var stem: String
    /// Its identity in a store: its full path or address, and its path within an archive.
    var location: String
    let size: Int
    /// Differs once the file has changed.
    let fingerprint: String

    init(at url: URL, name: String, stem: String, location: String) throws {
        (self.url, self.name, self.stem, self.location) = (url, name.printable, stem, location)
        guard let status = FileStatus(url) else {
            throw AmbitError(.badSource, about: self.name, "\(self.name): there is no such file.")
        }
        (size, fingerprint) = (status.size, status.fingerprint)
    }

    /// Makes a placeholder for bytes that are in memory, so that error messages have a name to show.
    init(standingFor name: String) {
        (url, self.name, stem, location, size, fingerprint) = (URL(filePath: "/dev/null"), name, name, name, 0, "")
    }

    static let inMemory = SourceFile(standingFor: "the value")

    /// A file within this archive, or a table within this database, whose bytes are at `url`.
    func member(_ path: String, at url: URL) throws -> SourceFile {
        try SourceFile(at: url, name: "\(name)/\(path)", stem: Self.stem(of: path), location: "\(location)/\(path)")
    }

    /// The same file in another form, such as uncompressed.
    func converted(to url: URL) throws -> SourceFile {
        try SourceFile(at: url, name: name, stem: stem, location: location)
    }

    /// A path's last part without its extensions, so that `ride.fit.gz` is `ride`.
    static func stem(of path: String) -> String {
        var name = path.split(separator: "/").last ?? ""
        if let wrapper = [".gz", ".bz2", ".xz", ".zst"].first(where: name.lowercased().hasSuffix) {
            name = name.dropLast(wrapper.count)
        }
        return String(name.lastIndex(of: ".").flatMap { $0 == name.startIndex ? nil : name[..<$0] } ?? name)
    }

    /// The suffixes of sidecar files, each with the suffix of the main file that it is read with.
    private static let sidecars =
        [".shx", ".dbf", ".prj", ".cpg", ".sbn", ".sbx", ".qix", ".shp.xml"].map { ($0, ".shp") }
        + ["-wal", "-shm", "-journal"].map { ($0, "") }

    /// If `path` is that of a sidecar file, the path of its main file in lowercase.
    static func mainFile(of path: String) -> String? {
        let path = path.lowercased()
        return sidecars.first { path.hasSuffix($0.0) }.map { path.dropLast($0.count) + $1 }
    }

    /// An error about the file, at a place such as "line 7".
    func error(at place: String? = nil, _ message: String) -> AmbitError {
        AmbitError(.badSource, about: name, note(at: place, message))
    }

    func note(at place: String? = nil, _ message: String) -> String {
        "\(name)\(place.map { ", \($0)" } ?? ""): \(message)"
    }
}

/// The error for a valid file that holds no spatial data. A file that the user named is refused, and one found in a
/// folder or an archive is skipped.
struct NoSpatialData: Error {
    let reason: String
    /// What the user could do about it, if they did mean this file.
    var advice = "expected CSV, GeoJSON, GPX, KML or another format that ambit import --help lists."
    var place: String?

    func error(about file: SourceFile) -> AmbitError {
        file.error(at: place, advice.isEmpty ? "\(reason)." : "\(reason); \(advice)")
    }
}

/// The type and size of the file at a path, with symbolic links followed.
struct FileStatus {
    let type: FileAttributeType?
    let size: Int
    let fingerprint: String

    init?(_ url: URL) {
        let attributes = withAutoreleasePool {
            try? FileManager.default.attributesOfItem(atPath: url.resolvingSymlinksInPath().path)
        }
        guard let attributes else { return nil }
        (type, size) = (attributes[.type] as? FileAttributeType, attributes[.size] as? Int ?? 0)
        fingerprint = "\(size) \((attributes[.modificationDate] as? Date)?.timeIntervalSince1970 ?? 0)"
    }
}

/// Lists what is in a folder and the folders within it.
enum FolderWalk {
    /// Returns the entries in order of their paths. `obstacle` is the reason why an entry must be skipped.
    static func entries(of folder: URL, under prefix: String = "") -> [(path: String, obstacle: String?)] {
        guard let names = try? FileManager.default.contentsOfDirectory(atPath: folder.appending(path: prefix).path)
        else {
            return [(prefix, "the folder cannot be read")]
        }
        return names.sorted().flatMap { name -> [(String, String?)] in
            let (path, url) = (prefix + name, folder.appending(path: prefix + name))
            guard !isHidden(path) else { return [(path, "it is hidden")] }
            switch FileStatus(url)?.type {
            case .typeRegular: return [(path, nil)]
            // A link to a folder could lead round in a circle.
            case .typeDirectory where (try? FileManager.default.destinationOfSymbolicLink(atPath: url.path)) == nil:
                return entries(of: folder, under: path + "/")
            default: return [(path, "it is not an ordinary file")]
            }
        }
    }

    static func isHidden(_ path: String) -> Bool {
        path.split(separator: "/").contains { $0.hasPrefix(".") && $0 != "." && $0 != ".." || $0 == "__MACOSX" }
    }
}
