import Foundation

/// How a sandboxed app reaches a file outside its container, such as one from the document picker.
///
/// It is a value so that tests can stand in for a sandbox.
struct SecurityScope: Sendable {
    @TaskLocal static var current = system

    /// Starts access to a file. It returns false if the file needs none, or none can be had.
    var start: @Sendable (URL) -> Bool
    var stop: @Sendable (URL) -> Void
    /// What gives access to the file again in a later launch. Access must have started.
    var bookmark: @Sendable (URL) throws -> Data
    var resolve: @Sendable (Data) throws -> URL

    /// Runs `body` with access to `urls`. It gets those of them that needed it.
    func accessing<Output>(_ urls: [URL], _ body: ([URL]) throws -> Output) rethrows -> Output {
        let started = urls.filter { $0.isFileURL && start($0) }
        defer { started.forEach(stop) }
        return try body(started)
    }

    #if canImport(Darwin)
        private static let system = SecurityScope(
            start: { $0.startAccessingSecurityScopedResource() }, stop: { $0.stopAccessingSecurityScopedResource() },
            bookmark: { try $0.bookmarkData(options: options.creation) },
            resolve: { bookmark in
                var isStale = false
                return try URL(
                    resolvingBookmarkData: bookmark, options: options.resolution.union([.withoutUI, .withoutMounting]),
                    bookmarkDataIsStale: &isStale)
            })

        /// On iOS every bookmark carries its file's scope. A Mac's does so only on request.
        private static var options: (creation: URL.BookmarkCreationOptions, resolution: URL.BookmarkResolutionOptions) {
            #if os(macOS) || targetEnvironment(macCatalyst)
                ([.withSecurityScope, .securityScopeAllowOnlyReadAccess], .withSecurityScope)
            #else
                ([], [])
            #endif
        }
    #else
        /// There is no sandbox, so no file needs access, and another system's bookmark leads nowhere.
        private static let system = SecurityScope(
            start: { _ in false }, stop: { _ in }, bookmark: { _ in throw CocoaError(.featureUnsupported) },
            resolve: { _ in throw CocoaError(.featureUnsupported) })
    #endif
}
