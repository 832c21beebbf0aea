import AmbitExplorer
import AmbitFormats
import AmbitStore
import AmbitSupport

/// The whole server as a function from request to response. It keeps nothing between requests.
package struct Router: Sendable {
    private let accessControl: AccessControl
    /// Nil unless the store is read-only.
    private let visitors: VisitorPolicy?
    private let page: WebMap
    let routes: [Route]

    /// Only a read-only store can have visitors.
    package init(store: Store, access: Access = Access(), baseMap: BaseMap?, tools: ImportTools = ImportTools()) {
        precondition(store.isReadOnly == (access.visitors != nil))
        let explorer = Explorer(store: store, tools: tools)
        (accessControl, visitors) = (AccessControl(access: access), access.visitors)
        page = WebMap(baseMap: baseMap, explorer: explorer, framedBy: access.visitors?.sites ?? [])
        let groups: [[Route]] = [
            Route.reads(from: store), Route.edits(to: store), [Route.erasure(in: store)], Route.messages(in: store),
            Route.attachments(in: store),
            Route.steps(of: explorer, in: store, baseMap: baseMap), Route.transfers(of: explorer, in: store),
            Route.trackers(recordingIn: store), [Route.trackerSetup(for: store, access: access)],
            Route.features(of: store), Route.vectorTiles(of: store), Route.tiles(of: baseMap),
            [Route.picture(of: explorer, baseMap: baseMap)],
        ]
        routes = groups.joined().filter { access.visitors?.allows($0) ?? true }
    }

    /// The body of a request that will be refused is discarded, so that it cannot fill the memory or the disk.
    package func bodyHandling(for request: Request) -> BodyHandling {
        let request = request.withTokenOutOfPath
        let route = handler(of: request)
        guard accessControl.refusal(of: request, for: route?.level ?? .owner) == nil else { return .discard }
        if route?.level == .trackers { return .spillToDisk }
        return route?.path == Route.uploadPath ? .writeToDisk : .keepInMemory(limit: bodyLimit(of: route))
    }

    private func handler(of request: Request) -> Route? {
        let segments = request.segments
        return routes.first { $0.method == request.method && $0.match(segments) != nil }
    }

    private func bodyLimit(of route: Route?) -> Int {
        visitors != nil ? VisitorPolicy.bodyLimit : route?.bodyLimit ?? BodyHandling.standardLimit
    }

    package func respond(to request: Request) -> Response {
        var response = route(request.withTokenOutOfPath)
        if (400..<500).contains(response.status), request.isDeletedIfRefused { response.status = 503 }
        if request.segments.first == "ogc" { response.restateAsOGCException() }
        response.headers.merge(page.securityHeaders) { own, _ in own }
        if let visitors {
            response.headers["Vary"] = "Origin"
            response.headers["Access-Control-Allow-Origin"] = visitors.site(of: request)
        }
        return response
    }

    private func route(_ request: Request) -> Response {
        let (method, segments) = (request.method == "HEAD" ? "GET" : request.method, request.segments)
        // A browser asks before it sends a token to another site, and sends none while it asks.
        if method == "OPTIONS", visitors?.site(of: request) != nil {
            var response = Response(status: 204, type: "text/plain", body: [])
            response.headers["Access-Control-Allow-Headers"] = "Authorization, If-None-Match"
            return response
        }
        let file = method == "GET" ? page.file(at: request.path) : nil
        let candidates = routes.filter { $0.match(segments) != nil }
        let level = file != nil ? .anyone : candidates.first { $0.method == method }?.level ?? .owner
        if let refusal = accessControl.refusal(of: request, for: level) { return refusal }
        if request.isTooLarge, level != .trackers {
            let limit = bodyLimit(of: handler(of: request)) >> 20
            return Response(status: 413, error: "too_large", "A request's body may be at most \(limit) MB.")
        }
        if let error = request.bodyError, level != .trackers { return Response(error) }
        if let file { return file }
        // A tracker's fix is worth more than the spelling of its device's name.
        if let name = request.malformedParameter, level != .trackers {
            return Response(
                AmbitError(
                    .invalidRequest, about: name,
                    "The escapes in the parameter \(name.quoted) do not spell UTF-8; expected a percent sign to be written as %25."
                ))
        }
        guard !candidates.isEmpty else {
            let family = ["ogc", "tiles"].first { $0[...] == segments.first } ?? "api"
            let advice = suggestion(
                for: request.path, among: Set(routes.map(\.path)).filter { $0.hasPrefix("/\(family)/") }.sorted())
            return Response(status: 404, error: "not_found", "There is nothing at \(request.path.quoted). \(advice)")
        }
        guard let route = candidates.first(where: { $0.method == method }) else {
            let allowed = candidates.map(\.method).uniqued().joined(separator: ", ")
            var response = Response(status: 405, error: "wrong_method", "\(request.path.quoted) takes \(allowed).")
            response.headers["Allow"] = allowed
            return response
        }
        func respond(to request: Request) throws -> Response { try route.respond(request, route.match(segments) ?? "") }
        if let visitors { return visitors.respond(to: request, with: respond) }
        // Only reads stop when their client disconnects. A write runs to its end, and trackers write with GET too.
        let isRead = method == "GET" && level != .trackers
        do {
            return try Cancellation.$current.withValue(isRead ? request.cancellation : nil) { try respond(to: request) }
        } catch { return Response(error) }
    }
}
