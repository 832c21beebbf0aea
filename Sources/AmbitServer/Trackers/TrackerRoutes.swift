import AmbitFormats
import AmbitStore

extension Tracker {
    var path: String { "/api/track/\(rawValue)" }

    /// The apps that fill in a URL template may use GET or POST.
    fileprivate var methods: [String] { self == .owntracks || self == .overland ? ["POST"] : ["GET", "POST"] }
}

extension Request {
    /// Traccar Client for iOS before version 9 replaces its URL's query and sets no headers, so its token can travel
    /// only as the end of the path.
    var withTokenOutOfPath: Request {
        let start = Tracker.traccar.path + "/"
        guard path.hasPrefix(start) else { return self }
        var request = self
        request.path = Tracker.traccar.path
        request.parameters.append(("token", String(path.dropFirst(start.count))))
        return request
    }

    /// Whether it is from OwnTracks for iOS, which deletes a message on any 4xx, even for a mistyped secret or route.
    /// Apple's networking names itself in the User-Agent.
    var isDeletedIfRefused: Bool {
        guard let agent = headers["user-agent"]?.lowercased(), agent.contains("cfnetwork") else { return false }
        return agent.contains("owntracks") || path.hasPrefix(Tracker.owntracks.path)
    }
}

extension Route {
    /// The routes that phones post to. A phone drops a fix, or blocks its queue, on a 4xx, so these give 200 or 503.
    static func trackers(recordingIn store: Store) -> [Route] {
        Tracker.allCases.flatMap { tracker in
            tracker.methods.map { method in
                Route(method, tracker.path, level: .trackers) { request, _ in
                    do {
                        if request.method != "HEAD" { try record(request, from: tracker, in: store) }
                    } catch {
                        return Response(askingToResendAfter: error)
                    }
                    return tracker.acknowledgement.map { Response(type: "application/json", body: Array($0.utf8)) }
                        ?? Response(type: "text/plain", body: [])
                }
            }
        }
    }

    /// Returns only if all that the request holds is on disk.
    private static func record(_ request: Request, from tracker: Tracker, in store: Store) throws {
        if let error = request.bodyError { throw error }
        guard !request.isTooLarge else { throw Tracker.TooLarge() }
        var isWhole = true
        let message = Tracker.Message(parameters: request.parameters, headers: request.headers, chunk: request.chunk)
        try tracker.read(message) { if try !store.record($0) { isWhole = false } }
        guard isWhole else { throw NoRoomForMessages() }
    }
}

private struct NoRoomForMessages: Error {}

extension Response {
    /// Asks a tracker to keep its message. The error's own text is not sent, since it names the store's file.
    fileprivate init(askingToResendAfter error: any Error) {
        let (kind, text): (String, String) =
            switch error {
            case is Tracker.TooLarge:
                ("too_large", "A post may be at most 128 MB, of which at most 8 MB cannot be read as entries.")
            case is NoRoomForMessages:
                ("too_large", "This cannot be read, and the store keeps no more such messages until some are erased.")
            case let error as AmbitError where error.kind == .busy:
                ("busy", "The store is busy. Send this again later.")
            default: ("storage", "The store cannot be written. Send this again later.")
            }
        self.init(status: 503, error: kind, text)
        headers["Retry-After"] = "30"
    }
}
