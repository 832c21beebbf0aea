import AmbitExplorer
import AmbitFormats
import AmbitStore
import AmbitSupport

/// The whole server as a function from request to response. It keeps nothing between requests.
package struct Router: Sendable {
    private let gatekeeper: Gatekeeper
    private let page: WebMap
    private let routes: [Route]

    package init(store: Store, access: Access = Access(), baseMap: BaseMap?, tools: ImportTools = ImportTools()) {
        let explorer = Explorer(store: store, tools: tools)
        gatekeeper = Gatekeeper(access: access)
        page = WebMap(baseMap: baseMap, explorer: explorer)
        routes =
            Route.questions(about: store) + Route.edits(to: store) + [
                Route.steps(of: explorer, in: store, baseMap: baseMap)
            ]
            + Route.transfers(of: explorer, in: store) + [Route.erasure(in: store)] + Route.messages(in: store)
            + Route.trackers(recordingIn: store) + [Route.trackerSetup(for: store, access: access)]
    }

    /// Only someone who may write gets to fill the memory or the disk.
    package func bodyHandling(for request: Request) -> BodyHandling {
        let request = request.withTokenOutOfPath
        let audience = routes.first { $0.method == request.method && $0.match(request.path) != nil }?.audience
        guard gatekeeper.refusal(of: request, for: audience ?? .owner) == nil else { return .discard }
        if audience == .trackers { return .spillToDisk }
        return request.method == "POST" && request.path == Route.uploadPath ? .writeToDisk : .keepInMemory
    }

    /// Every route but the page's files, as "GET /api/view".
    package var allRoutes: [String] { routes.map { "\($0.method) \($0.path)" } }

    package func respond(to request: Request) -> Response {
        var response = route(request.withTokenOutOfPath)
        if (400..<500).contains(response.status), request.isDeletedIfRefused { response.status = 503 }
        response.headers.merge(page.securityHeaders) { own, _ in own }
        return response
    }

    private func route(_ request: Request) -> Response {
        let method = request.method == "HEAD" ? "GET" : request.method
        let file = method == "GET" ? page.file(at: request.path) : nil
        let candidates = routes.filter { $0.match(request.path) != nil }
        let audience = file != nil ? .anyone : candidates.first { $0.method == method }?.audience ?? .owner
        if let refusal = gatekeeper.refusal(of: request, for: audience) { return refusal }
        if request.isTooLarge, audience != .trackers {
            return Response(status: 413, error: "too_large", "A request's body may be at most 8 MB.")
        }
        if let file { return file }
        guard !candidates.isEmpty else {
            let advice = suggestion(
                for: request.path, among: Set(routes.map(\.path)).filter { $0.hasPrefix("/api/") }.sorted())
            return Response(status: 404, error: "not_found", "There is nothing at \(request.path.quoted). \(advice)")
        }
        guard let route = candidates.first(where: { $0.method == method }) else {
            let allowed = candidates.map(\.method).joined(separator: ", ")
            var response = Response(status: 405, error: "wrong_method", "\(request.path.quoted) takes \(allowed).")
            response.headers["Allow"] = allowed
            return response
        }
        // A request that writes runs to its end, whether or not its client waits for that.
        do {
            return try Cancellation.$current.withValue(method == "GET" ? request.cancellation : nil) {
                try route.respond(request, route.match(request.path) ?? "")
            }
        } catch { return Response(error) }
    }
}
