import AmbitStore

/// Decides who may talk to the server. A page from another site can neither read nor write a store.
struct Gatekeeper: Sendable {
    /// Without a token, the server listens on loopback alone.
    let token: String?

    /// The refusal that a request earns, if any.
    ///
    /// - Parameter isPublic: Whether the route gives only the page's own files, which hold no data.
    func refusal(of request: Request, isPublic: Bool) -> Response? {
        let host = request.headers["host"]?.lowercased() ?? ""
        // A foreign name that resolves to loopback is how DNS rebinding looks. With a token, a proxy's name is fine.
        if token == nil, !Self.isLoopback(host) { return forbidden("The Host \(host.quoted) is not this machine.") }
        if let origin = request.headers["origin"]?.lowercased(), origin != "http://\(host)", origin != "https://\(host)"
        {
            return forbidden("Requests from \(origin.quoted) are not allowed.")
        }
        // Following a link to the page is fine. Nothing else may come from another site.
        let isLink = isPublic && request.headers["sec-fetch-mode"] == "navigate"
        if let site = request.headers["sec-fetch-site"], site != "same-origin", site != "none", !isLink {
            return forbidden("Requests from other sites are not allowed.")
        }
        return token == nil || isPublic || hasToken(request) ? nil : unauthorized
    }

    private var unauthorized: Response {
        var response = Response(
            status: 401, error: "unauthorized", "A token is needed, as Authorization: Bearer or ?token=.")
        response.headers["WWW-Authenticate"] = "Bearer"
        return response
    }

    private func forbidden(_ message: String) -> Response { Response(status: 403, error: "forbidden", message) }

    private func hasToken(_ request: Request) -> Bool {
        let bearer = request.headers["authorization"].flatMap {
            $0.lowercased().hasPrefix("bearer ") ? String($0.dropFirst(7)) : nil
        }
        guard let secret = token.map({ Array($0.utf8) }), !secret.isEmpty,
            let offered = bearer ?? request.parameters.first(where: { $0.name == "token" })?.value
        else { return false }
        // Every byte is looked at, so the time taken says nothing of where a guess went wrong.
        let difference = offered.utf8.enumerated().reduce(UInt8(0)) {
            $0 | ($1.element ^ secret[$1.offset % secret.count])
        }
        return difference == 0 && offered.utf8.count == secret.count
    }

    private static func isLoopback(_ host: String) -> Bool {
        let port = host.lastIndex(of: ":").flatMap { host[$0...].dropFirst().allSatisfy(\.isNumber) ? $0 : nil }
        let name = host[..<(port ?? host.endIndex)]
        let parts = name.split(separator: ".", omittingEmptySubsequences: false)
        return name == "localhost" || name == "[::1]"
            || parts.count == 4 && parts[0] == "127" && parts.allSatisfy { UInt8($0) != nil }
    }
}
