import AmbitStore
import Foundation

// For the exports that are made elsewhere: pictures, vector tiles and GeoPackages.
extension Store {
    /// Writes a file as an export is written: never over a store or a source, only once it is whole, and for nobody to
    /// read who cannot read the store.
    package func writeExport<Output>(to file: URL, _ body: (OutputFile) throws -> Output) throws -> Output {
        let target = try ExportDestination(file, named: file.relativePath, for: self)
        func write(to url: URL) throws -> (OutputFile, Output) {
            let output = try OutputFile(creating: url, as: target.name, permissions: target.permissions)
            target.restrict(output.descriptor)
            return (output, try body(output))
        }
        if target.isSpecialFile || ["/dev/std", "/dev/fd/"].contains(where: file.path.hasPrefix) {
            return try write(to: file).1
        }
        return try Self.replacing(target.url, named: target.name) { draft in
            let (output, result) = try write(to: draft)
            try output.synchronize()
            return result
        }
    }

    /// The same for a folder, which must be new or empty. `body` fills the one that it is given.
    package func writeExport<Output>(toFolder folder: URL, _ body: (URL) throws -> Output) throws -> Output {
        let (name, target) = (folder.relativePath, folder.absoluteURL.standardizedFileURL.resolvingSymlinksInPath())
        guard
            !FileManager.default.fileExists(atPath: target.path)
                || (try? FileManager.default.contentsOfDirectory(atPath: target.path))?.isEmpty == true
        else {
            throw AmbitError(
                .invalidRequest, about: name, "\(name.printable) is there already; expected a new or empty folder.")
        }
        // Whoever cannot enter the folder cannot read what is in it.
        let store = try? FileManager.default.attributesOfItem(atPath: url.resolvingSymlinksInPath().path)
        let readers = store?[.posixPermissions] as? Int ?? 0
        return try Self.replacing(target, named: name) { draft in
            guard mkdir(draft.path, readers & 0o004 == 0 ? 0o700 : 0o755) == 0 else { throw OutputFile.failure(name) }
            return try body(draft)
        }
    }

    /// Has `body` make a hidden draft beside `target`, which takes its place if all goes well.
    private static func replacing<Output>(_ target: URL, named name: String, with body: (URL) throws -> Output) throws
        -> Output
    {
        let draft = target.deletingLastPathComponent().appending(path: ".ambit-\(UUID().uuidString)")
        defer { try? FileManager.default.removeItem(at: draft) }
        let result = try body(draft)
        guard rename(draft.path, target.path) == 0 else { throw OutputFile.failure(name) }
        return result
    }
}

extension Geometry {
    /// The geometry as RFC 7946 wants it: cut at 180°, and with its outer rings anticlockwise.
    package func standardJSON(heights: String? = nil) -> some JSONValue {
        let shape = Geometry3D(self, heights: heights)
        return shape.cutAtAntimeridian() ?? shape.wound().outline
    }
}
