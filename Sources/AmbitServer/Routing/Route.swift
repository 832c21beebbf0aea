/// A method and a path, and their handler. A placeholder such as `{id}` stands for any one segment, and `{layer}` for one
/// or more, since a layer's name may have slashes.
struct Route: Sendable {
    let method: String
    let path: String
    let level: AccessLevel
    /// The most bytes of a body that it takes in memory.
    let bodyLimit: Int
    /// Takes the request, and what its path has in place of the first placeholder.
    let respond: @Sendable (Request, String) throws -> Response
    private let segments: [Substring]

    init(
        _ method: String, _ path: String, level: AccessLevel = .owner, bodyLimit: Int = BodyHandling.standardLimit,
        respond: @escaping @Sendable (Request, String) throws -> Response
    ) {
        (self.method, self.path, self.level, self.bodyLimit, self.respond) = (method, path, level, bodyLimit, respond)
        segments = path.split(separator: "/")
    }

    /// What `requested` has in place of the first placeholder. It is empty if the route has none, and nil if the path does
    /// not match.
    func match(_ requested: [Substring]) -> String? {
        guard requested.count >= segments.count, requested.first == segments.first else { return nil }
        var given = requested
        if given.count > segments.count, let start = segments.firstIndex(of: "{layer}") {
            let name = start...(start + given.count - segments.count)
            given.replaceSubrange(name, with: [Substring(given[name].joined(separator: "/"))])
        }
        guard segments.elementsEqual(given, by: { $0 == $1 || $0.hasPrefix("{") }) else { return nil }
        return segments.firstIndex { $0.hasPrefix("{") }.map { String(given[$0]) } ?? ""
    }
}

/// Which token a route needs.
enum AccessLevel {
    /// None. This is for the page's own files, which hold no data.
    case anyone
    /// Either token. These routes add fixes and return no data.
    case trackers
    /// The full token.
    case owner
}
