import AmbitExplorer
import AmbitFormats
import AmbitStore
import AmbitSupport

/// The whole server as a function from request to response. It keeps nothing between requests.
package struct Router: Sendable {
    private let accessControl: AccessControl
    private let page: WebMap
    let routes: [Route]

    package init(store: Store, access: Access = Access(), baseMap: BaseMap?, tools: ImportTools = ImportTools()) {
        let explorer = Explorer(store: store, tools: tools)
        accessControl = AccessControl(access: access)
        page = WebMap(baseMap: baseMap, explorer: explorer)
        routes = [
            Route.reads(from: store), Route.edits(to: store), [Route.erasure(in: store)], Route.messages(in: store),
            Route.attachments(in: store),
            Route.steps(of: explorer, in: store, baseMap: baseMap), Route.transfers(of: explorer, in: store),
            Route.trackers(recordingIn: store), [Route.trackerSetup(for: store, access: access)],
        ].flatMap { $0 }
    }

    /// The body of a request that will be refused is discarded, so that it cannot fill the memory or the disk.
    package func bodyHandling(for request: Request) -> BodyHandling {
        let request = request.withTokenOutOfPath
        let level = handler(of: request)?.level
        guard accessControl.refusal(of: request, for: level ?? .owner) == nil else { return .discard }
        if level == .trackers { return .spillToDisk }
        return request.method == "POST" && request.path == Route.uploadPath
            ? .writeToDisk : .keepInMemory(limit: bodyLimit(for: request))
    }

    private func handler(of request: Request) -> Route? {
        routes.first { $0.method == request.method && $0.match(request.path) != nil }
    }

    private func bodyLimit(for request: Request) -> Int {
        handler(of: request)?.bodyLimit ?? BodyHandling.standardLimit
    }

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
        let level = file != nil ? .anyone : candidates.first { $0.method == method }?.level ?? .owner
        if let refusal = accessControl.refusal(of: request, for: level) { return refusal }
        if request.isTooLarge, level != .trackers {
            let limit = bodyLimit(for: request) >> 20
            return Response(status: 413, error: "too_large", "A request's body may be at most \(limit) MB.")
        }
        if let error = request.bodyError, level != .trackers { return Response(error) }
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
        // Only reads stop when their client disconnects. A write runs to its end, and trackers write with GET too.
        let isRead = method == "GET" && level != .trackers
        do {
            return try Cancellation.$current.withValue(isRead ? request.cancellation : nil) {
                try route.respond(request, route.match(request.path) ?? "")
            }
        } catch { return Response(error) }
    }
}
