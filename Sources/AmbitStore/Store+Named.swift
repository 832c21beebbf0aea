import Foundation

extension Store {
    /// Opens the store of this name in Application Support, where an app may write, and creates it if it is missing.
    ///
    /// - Parameters:
    ///   - name: The file's name, without its extension.
    ///   - options: How the store uses memory and waits for others.
    public convenience init(named name: String, options: Options = Options()) throws {
        try self.init(makingFolderOf: Self.url(named: name), options: options)
    }

    package convenience init(makingFolderOf url: URL, options: Options) throws {
        // If this fails, the store's own error says more.
        try? FileManager.default.createDirectory(at: url.deletingLastPathComponent(), withIntermediateDirectories: true)
        try self.init(at: url, options: options)
    }

    package static func url(named name: String) -> URL {
        let support = FileManager.default.urls(for: .applicationSupportDirectory, in: .userDomainMask).first
        // A Mac app outside the sandbox shares that folder with every other.
        let folder = (support ?? URL(filePath: NSHomeDirectory())).appending(
            path: Bundle.main.bundleIdentifier ?? "Ambit")
        return folder.appending(path: name + ".ambit")
    }
}
