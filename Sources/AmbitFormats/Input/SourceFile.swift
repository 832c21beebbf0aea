import AmbitStore
import Foundation

/// A file to import, which can be read more than once.
struct SourceFile {
    let url: URL
    /// What messages call it.
    let name: String
    /// Its name without the folder and the extension.
    let stem: String
    /// Its full path.
    let location: String
    let size: Int
    private let modified: Date?

    init(_ url: URL) throws {
        self.url = url
        name = url.relativePath.printable
        (stem, location) = (url.deletingPathExtension().lastPathComponent.printable, url.absoluteURL.standardized.path)
        guard let attributes = try? FileManager.default.attributesOfItem(atPath: url.resolvingSymlinksInPath().path)
        else {
            throw AmbitError(.badSource, about: name, "\(name): there is no such file.")
        }
        size = (attributes[.size] as? Int) ?? 0
        modified = attributes[.modificationDate] as? Date
        guard attributes[.type] as? FileAttributeType == .typeRegular else {
            throw error("expected a file, not a folder or a pipe.")
        }
    }

    /// Differs once the file has changed.
    var fingerprint: String { "\(size) \(modified?.timeIntervalSince1970 ?? 0)" }

    /// An error about the file, at a place such as "line 7".
    func error(at place: String? = nil, _ message: String) -> AmbitError {
        AmbitError(.badSource, about: name, note(at: place, message))
    }

    func note(at place: String? = nil, _ message: String) -> String {
        "\(name)\(place.map { ", \($0)" } ?? ""): \(message)"
    }
}
