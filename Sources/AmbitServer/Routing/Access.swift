import AmbitStore
import Foundation

/// Where a server listens, and the secrets that it asks for.
package struct Access: Sendable {
    /// Allows everything. Without it, the server answers this machine alone.
    package var token: String?
    /// Allows adding fixes through the trackers' routes, and nothing else.
    package var trackerToken: String?
    /// The address and port that it listens on, unless that is loopback.
    package var network: (host: String, port: Int)?
    /// Set for a read-only server, which is meant for other machines and so needs no token.
    package var visitors: VisitorPolicy?

    package init(
        token: String? = nil, trackerToken: String? = nil, network: (host: String, port: Int)? = nil,
        visitors: VisitorPolicy? = nil
    ) {
        (self.token, self.trackerToken, self.network, self.visitors) = (token, trackerToken, network, visitors)
    }

    var listensBeyondLoopback: Bool { network != nil }

    /// Where another machine would find the server. It is looked up each time, as a laptop changes networks.
    func networkAddress() -> (host: String, port: Int)? {
        guard let network, network.host == "0.0.0.0" || network.host == "::" else { return network }
        return NetworkInterface.likeliest(among: NetworkInterface.all()).map { ($0.address, network.port) }
    }
}

/// Decides who may talk to the server. A page from another site can neither read nor write a store.
struct AccessControl: Sendable {

    private static let proxyHeaders = ["forwarded", "via", "x-forwarded-for", "x-forwarded-host", "x-real-ip"]

    let access: Access

    /// The error response for a request that is not allowed, or nil if it is.
    func refusal(of request: Request, for level: AccessLevel) -> Response? {
        if let refusal = refusalOfOutsider(request) ?? refusalOfOtherSite(request, for: level) { return refusal }
        let secrets: [String?] =
            switch level {
            case .anyone: []
            case .trackers: [access.token, access.trackerToken]
            case .owner: [access.token]
            }
        let (known, offered) = (secrets.compactMap { $0 }, Self.tokens(in: request, takesBasic: level == .trackers))
        let matches = known.flatMap { secret in offered.map { Self.isSame($0, as: secret) } }
        return known.isEmpty || matches.contains(true) ? nil : unauthorized
    }

    /// Only the full token opens the server to other machines. The tracker token alone would leave it readable.
    private func refusalOfOutsider(_ request: Request) -> Response? {
        guard access.token == nil, access.visitors == nil else { return nil }
        let host = request.headers["host"]?.lowercased() ?? ""
        // A foreign name that resolves to loopback is how DNS rebinding looks. With a token, a proxy's name is fine.
        guard Self.isLoopback(host) else { return forbidden("The Host \(host.quoted) is not this machine.") }
        let isForwarded = Self.proxyHeaders.contains { request.headers[$0] != nil }
        return isForwarded ? forbidden("Behind a proxy, Ambit must be started with --token.") : nil
    }

    private func refusalOfOtherSite(_ request: Request, for level: AccessLevel) -> Response? {
        if let visitors = access.visitors {
            // A link may lead to anything there. A proxy may have changed the Host, so the browser's own word counts.
            let isOwn = request.headers["sec-fetch-site"] == "same-origin"
            if isOwn || request.headers["sec-fetch-mode"] == "navigate" || visitors.site(of: request) != nil {
                return nil
            }
        }
        let host = request.headers["host"]?.lowercased() ?? ""
        if let origin = request.headers["origin"]?.lowercased(), origin != "http://\(host)", origin != "https://\(host)"
        {
            return forbidden("Requests from \(origin.quoted) are not allowed.")
        }
        // Following a link to the page is fine. Nothing else may come from another site.
        let isLink = level == .anyone && request.headers["sec-fetch-mode"] == "navigate"
        if let site = request.headers["sec-fetch-site"], site != "same-origin", site != "none", !isLink {
            return forbidden("Requests from other sites are not allowed.")
        }
        // These routes write on a GET, which any picture or link makes, even one in imported data on Ambit's own page.
        // An older browser, or any browser over plain HTTP, sends no Sec-Fetch-Site, but its Referer or Accept header
        // shows what it is.
        let isFromPage =
            request.headers["referer"] != nil || request.headers["sec-fetch-site"] == "same-origin"
            || request.headers["accept"]?.hasPrefix("image/") == true
        return level == .trackers && request.method != "POST" && isFromPage
            ? forbidden("A page cannot add a fix with a link or a picture.") : nil
    }

    private var unauthorized: Response {
        var response = Response(
            status: 401, error: "unauthorized", "A token is needed, as Authorization: Bearer or ?token=.")
        response.headers["WWW-Authenticate"] = "Bearer"
        return response
    }

    private func forbidden(_ message: String) -> Response { Response(status: 403, error: "forbidden", message) }

    /// Every token that a request carries. All are tried, since a proxy may want an Authorization of its own.
    private static func tokens(in request: Request, takesBasic: Bool) -> [[UInt8]] {
        var tokens = request.parameters.first { $0.name == "token" }.map { [Array($0.value.utf8)] } ?? []
        let words = request.headers["authorization"]?.split(separator: " ", maxSplits: 1) ?? []
        guard words.count == 2 else { return tokens }
        if words[0].lowercased() == "bearer" { tokens.append(Array(words[1].utf8)) }
        if takesBasic, words[0].lowercased() == "basic", let pair = Data(base64Encoded: String(words[1])) {
            tokens.append(Array(pair.drop { $0 != UInt8(ascii: ":") }.dropFirst()))
        }
        return tokens
    }

    /// Compares in constant time, so that the time taken does not reveal how much of a guess is right.
    private static func isSame(_ offered: [UInt8], as token: String) -> Bool {
        let secret = Array(token.utf8)
        guard !secret.isEmpty else { return false }
        let difference = offered.enumerated().reduce(offered.count ^ secret.count) {
            $0 | Int($1.element ^ secret[$1.offset % secret.count])
        }
        return difference == 0
    }

    static func isLoopback(_ host: String) -> Bool {
        let port = host.lastIndex(of: ":").flatMap { host[$0...].dropFirst().allSatisfy(\.isNumber) ? $0 : nil }
        let name = host[..<(port ?? host.endIndex)]
        let parts = name.split(separator: ".", omittingEmptySubsequences: false)
        return name == "localhost" || name == "[::1]"
            || parts.count == 4 && parts[0] == "127" && parts.allSatisfy { UInt8($0) != nil }
    }
}
