import Foundation

/// An app's bundle and container, which get new paths when the app is updated or restored.
///
/// A store remembers a source inside one of them by a name for the folder, as in `$BUNDLE/trees.csv`.
package struct AppFolders: Hashable, Sendable {
    /// This process's folders. A command has neither, so its paths stay absolute.
    static let current = AppFolders(
        bundle: Bundle.main.bundleURL.pathExtension == "app" ? Bundle.main.bundleURL.standardized.path : nil,
        container: NSHomeDirectory().contains("/Containers/") ? NSHomeDirectory() : nil)

    /// Each folder's path, by its name.
    private var paths: [String: String] = [:]

    package init(bundle: String?, container: String?) {
        for case (let name, let path?) in [("$BUNDLE", bundle), ("$CONTAINER", container)] {
            // Apple's systems spell these paths both with and without /private, and each must come back as it was.
            let short = path.hasPrefix("/private/") ? String(path.dropFirst("/private".count)) : path
            paths[name] = short
            paths["/private" + name] = "/private" + short
        }
    }

    /// A path or an address as a store remembers it.
    func abbreviating(_ location: String) -> String {
        // The bundle's name sorts first, so it wins if the bundle lies inside the container.
        paths.keys.sorted().lazy.compactMap { Self.replacing(paths[$0] ?? $0, with: $0, in: location) }.first
            ?? location
    }

    /// Where a remembered path is now.
    func expanding(_ location: String) -> String {
        paths.lazy.compactMap { Self.replacing($0.key, with: $0.value, in: location) }.first ?? location
    }

    private static func replacing(_ folder: String, with other: String, in path: String) -> String? {
        (path + "/").utf8.starts(with: (folder + "/").utf8)
            ? other + String(decoding: path.utf8.dropFirst(folder.utf8.count), as: UTF8.self) : nil
    }
}
