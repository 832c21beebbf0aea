/// A method and a path, and their handler. `{id}` in the path stands for any one segment.
struct Route: Sendable {
    let method: String
    let path: String
    let level: AccessLevel
    /// The most bytes of a body that it takes in memory.
    let bodyLimit: Int
    /// Takes the request, and the path's segment in place of `{id}`.
    let respond: @Sendable (Request, String) throws -> Response

    init(
        _ method: String, _ path: String, level: AccessLevel = .owner, bodyLimit: Int = BodyHandling.standardLimit,
        respond: @escaping @Sendable (Request, String) throws -> Response
    ) {
        (self.method, self.path, self.level, self.bodyLimit, self.respond) = (method, path, level, bodyLimit, respond)
    }

    /// The segment of `requested` in place of `{id}`. It is empty if the route has none, and nil if the path does not
    /// match.
    func match(_ requested: String) -> String? {
        let (expected, given) = (path.split(separator: "/"), requested.split(separator: "/"))
        guard expected.elementsEqual(given, by: { $0 == $1 || $0 == "{id}" }) else { return nil }
        return expected.firstIndex(of: "{id}").map { String(given[$0]) } ?? ""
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
