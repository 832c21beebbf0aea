import AmbitStore
import AmbitSupport
import Foundation

/// What the visitors of a read-only server may ask for. What they can see is for the store's `Restriction` to decide.
package struct VisitorPolicy: Sendable {
    package static let defaultTimeLimit = 2.0
    /// The settings that the page needs in order to look as the owner has set it up.
    package static let settings =
        ["baseMap", "units", "pictures from *"]
        + (1...6).map { "layer \(String(repeating: "[0-9]", count: $0)) style" }

    /// A route that is not listed here does not exist for them. Nor does any that writes, but for a step, whose edits the
    /// store refuses.
    private static let routes: Set = [
        "GET /api/info", "GET /api/view", "GET /api/rows", "GET /api/nearest", "GET /api/clusters/{id}",
        "GET /api/records/{id}", "GET /api/records/{id}/geometry", "GET /api/events",
        "POST /ui/step", "GET /ui/picture",
    ]
    private static let standardPrefixes = ["/ogc", "/tiles/", "/basemap/"]
    /// The most rows, markers, dots or flagged fixes of one reply.
    private static let countLimit = 10_000
    static let bodyLimit = 1 << 20
    /// A query is slow once it has had this share of the time limit.
    private static let slowShare = 0.25
    /// More slow queries than this would take all the store's connections, and quick ones would have to wait.
    private static let mostSlow = 8

    /// The origins of the sites that may frame the page and read the replies. `*` stands for all.
    let sites: [String]
    /// In seconds.
    private let timeLimit: Double
    private let slowCount = Locked(0)

    /// Takes the values of `--embed` and `--time-limit`.
    package init(sites: [String] = [], timeLimit: String? = nil) throws {
        // These go into security headers.
        self.sites = try sites.map { site in
            if site == "*" { return site }
            guard let match = site.lowercased().wholeMatch(of: /(https?:\/\/[a-z0-9.-]+)(:[0-9]{1,5})?\/?/) else {
                throw AmbitError(
                    .invalidRequest, about: "embed",
                    "--embed is \(site.quoted); expected a site with its http:// or https:// and no path, such as https://example.org, or *."
                )
            }
            // A browser leaves the usual port out of an origin.
            return match.1 + (match.2 == (match.1.hasPrefix("https:") ? ":443" : ":80") ? "" : String(match.2 ?? ""))
        }
        guard let seconds = timeLimit.map(Double.init) ?? Self.defaultTimeLimit, (0.001...3600).contains(seconds) else {
            throw AmbitError(
                .invalidRequest, about: "time-limit",
                "--time-limit is \((timeLimit ?? "").quoted); expected seconds, from 0.001 to 3600.")
        }
        self.timeLimit = seconds
    }

    func allows(_ route: Route) -> Bool {
        Self.routes.contains("\(route.method) \(route.path)")
            || route.method == "GET" && Self.standardPrefixes.contains(where: route.path.hasPrefix)
    }

    /// The request's origin, if it is that of a named site.
    func site(of request: Request) -> String? {
        request.headers["origin"].flatMap { sites.contains("*") ? "*" : sites.contains($0) ? $0 : nil }
    }

    /// Answers a request, and stops its queries at the time limit.
    func respond(to request: Request, with handler: (Request) throws -> Response) -> Response {
        if let refusal = Self.refusalOfCounts(in: request) { return refusal }
        let (start, client) = (ContinuousClock.now, request.cancellation)
        let progress = Locked<(isSlow: Bool, refusal: Response?)>((false, nil))
        let cancellation = Cancellation {
            client?.isCancelled == true
                || progress.withLock {
                    $0.refusal = refusal(after: (ContinuousClock.now - start) / .seconds(1), isSlow: &$0.isSlow)
                    return $0.refusal != nil
                }
        }
        defer { if progress.value.isSlow { slowCount.withLock { $0 -= 1 } } }
        var limited = request
        limited.cancellation = cancellation
        do {
            return try Cancellation.$current.withValue(cancellation) { try handler(limited) }
        } catch {
            let response = (error is CancellationError ? progress.value.refusal : nil) ?? Response(error)
            guard response.status >= 500, !(error is CancellationError) else { return response }
            // The message names the file, and is for the owner to act on.
            FileHandle.standardError.write(Data("ambit: \(error)\n".utf8))
            return Response(
                status: response.status, error: response.problem?.kind ?? "internal", "The map could not be read.")
        }
    }

    private func refusal(after seconds: Double, isSlow: inout Bool) -> Response? {
        guard seconds < timeLimit else {
            return Response(
                status: 503, error: "time_limit",
                "The query was stopped at this server's limit of \(timeLimit.asText) s. Ask for less, or with a simpler filter."
            )
        }
        guard !isSlow, seconds > timeLimit * Self.slowShare else { return nil }
        isSlow = true
        let count = slowCount.withLock { count in
            count += 1
            return count
        }
        guard count > Self.mostSlow else { return nil }
        var response = Response(
            status: 503, error: "busy",
            "\(Self.mostSlow) slow queries are running, which is the limit. Try again later.")
        response.headers["Retry-After"] = "5"
        return response
    }

    private static func refusalOfCounts(in request: Request) -> Response? {
        guard request.segments.first == "api" else { return nil }
        return request.parameters.first {
            ["limit", "markers", "dots", "flagged"].contains($0.name) && Int($0.value) ?? 0 > countLimit
        }.map {
            Response(
                status: 400, error: "invalid_request",
                "\($0.name) is \($0.value.quoted); this server's limit is \(countLimit.grouped).")
        }
    }
}
