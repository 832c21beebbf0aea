import AmbitFormats
import AmbitStore
import Foundation

/// What the page shows to someone who wants a phone to record into this store.
package struct TrackerSetup: Encodable {
    package struct App: Encodable {
        package let name: String
        /// Ready to paste. It holds the tracker token, and never the full one.
        package let url: String
        /// Sets the app up, when opened on the phone.
        package let link: String?
        package let steps: [String]
    }

    private enum CodingKeys: CodingKey {
        case apps, problem, rejected, lastRejection
    }

    package let apps: [App]
    /// Why a phone cannot post to the server as it was started, and what to run.
    package let problem: String?
    package let rejected: Int
    package let lastRejection: String?

    /// `origin` is where the page was loaded from, which is a proxy's address if there is one.
    init(origin: String, access: Access, rejections: Rejections) throws {
        guard let page = URLComponents(string: origin), let scheme = page.scheme?.lowercased(),
            scheme == "http" || scheme == "https", let host = page.host, !host.isEmpty
        else {
            throw AmbitError(
                .invalidRequest, "The origin is \(origin.quoted); expected one such as http://localhost:8745.")
        }
        let authority = Self.authority(host: host, port: page.port)
        let isLocal = Gatekeeper.isLoopback(authority.lowercased())
        let outside = isLocal ? access.networkAddress() : nil
        let base =
            outside.map { "http://" + Self.authority(host: $0.host, port: $0.port) } ?? "\(scheme)://\(authority)"
        apps = Tracker.allCases.map { App($0, at: base + $0.path, token: access.trackerToken) }
        problem =
            if isLocal, !access.listensBeyondLoopback {
                "Only this computer can reach Ambit, so a phone cannot. Start it again with "
                    + "--host 0.0.0.0 --token SECRET --tracker-token OTHER, choosing two secrets of your own."
            } else if isLocal, outside == nil {
                "This computer has no network address that a phone could reach. Connect it to the phone's network."
            } else if access.trackerToken == nil {
                "A phone needs a secret of its own. Start Ambit again and add --tracker-token OTHER, with a new secret."
            } else {
                nil
            }
        (rejected, lastRejection) = (rejections.count, rejections.lastReason)
    }

    /// Written out so that nil is null, not a missing key.
    package func encode(to encoder: any Encoder) throws {
        var values = encoder.container(keyedBy: CodingKeys.self)
        try values.encode(apps, forKey: .apps)
        try values.encode(problem, forKey: .problem)
        try values.encode(rejected, forKey: .rejected)
        try values.encode(lastRejection, forKey: .lastRejection)
    }

    private static func authority(host: String, port: Int?) -> String {
        (host.contains(":") && !host.hasPrefix("[") ? "[\(host)]" : host) + (port.map { ":\($0)" } ?? "")
    }
}

extension Route {
    static func trackerSetup(for store: Store, access: Access) -> Route {
        Route("GET", "/ui/trackers") { request, _ in
            let setup = try TrackerSetup(
                origin: Dictionary(request.parameters) { $1 }["origin"] ?? "http://\(request.headers["host"] ?? "")",
                access: access, rejections: store.read { try $0.rejections() })
            return Response(type: "application/json", body: Array(try JSONEncoder().encode(setup)))
        }
    }
}
