import AmbitStore
import Foundation

// In a sandbox, access to a file that the user has picked ends with the app's process. A bookmark in the store's
// settings, under the file's path, gives it back for a refresh.
extension Store {
    private static let bookmarkPrefix = "bookmark:"

    /// Imports with access to the sources, and saves a bookmark for each that needed it.
    func importNow(_ sources: [URL], options: ImportOptions, job: ImportJob, scope: SecurityScope) throws
        -> ImportReport
    {
        try scope.accessing(sources) { scoped in
            var report = try Importer(sources.map(Origin.init), options: options, job: job).load(into: self)
            for origin in try scoped.map(Origin.init) {
                guard let url = origin.localURL else { continue }
                do {
                    try saveSettings([Self.bookmarkPrefix + origin.location: scope.bookmark(url).base64EncodedString()])
                } catch {
                    report.warnings.append(
                        "\(origin.name): it was imported, but a refresh may not be allowed to read it. \(AmbitError(error))"
                    )
                }
            }
            return report
        }
    }

    /// The sources whose bookmarks still lead somewhere. A refresh reports the others as missing.
    func bookmarkedSources(in scope: SecurityScope) throws -> [URL] {
        let settings = try read { try $0.settings() }
        return try Set(readSources().compactMap(\.descriptor.origin)).compactMap { path in
            settings[Self.bookmarkPrefix + path].flatMap { Data(base64Encoded: $0) }.flatMap { try? scope.resolve($0) }
        }
    }
}
