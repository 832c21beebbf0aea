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
        let isLocal = AccessControl.isLoopback(authority.lowercased())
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

extension TrackerSetup.App {
    /// The token goes in the URL for every app, so that there is only one thing to paste.
    init(_ tracker: Tracker, at address: String, token: String?) {
        let query = [token.map { "token=\($0.percentEncoded())" }, tracker.template].compactMap { $0 }
        let url = address + (query.isEmpty ? "" : "?" + query.joined(separator: "&"))
        self.init(
            name: tracker.name, url: url, link: tracker.link(to: url),
            steps: tracker.steps(isSecure: address.hasPrefix("https:")))
    }
}

extension Tracker {
    /// The placeholders that the app fills in.
    fileprivate var template: String? {
        switch self {
        case .owntracks, .overland, .traccar: nil
        case .osmand: "id=phone&lat={0}&lon={1}&timestamp={2}&accuracy={3}&altitude={4}&speed={5}"
        case .gpslogger:
            "id=phone&lat=%LAT&lon=%LON&timestamp=%TIMESTAMP&timeoffset=%TIMEOFFSET&acc=%ACC&alt=%ALT&spd=%SPD"
        }
    }

    fileprivate func link(to url: String) -> String? {
        switch self {
        case .owntracks:
            // Mode 3 is HTTP.
            let json: JSONObject = ["_type": "configuration", "mode": 3, "url": url]
            return "owntracks:///config?inline=" + Data(json.bytes).base64EncodedString().percentEncoded()
        case .overland: return "overland://setup?url=\(url.percentEncoded())&device_id=phone"
        case .traccar, .osmand, .gpslogger: return nil
        }
    }

    fileprivate func steps(isSecure: Bool) -> [String] {
        let naming = "Give each phone its own name in place of id=phone."
        return switch self {
        case .owntracks:
            [
                "In the connection settings, choose HTTP mode and paste the URL.",
                "Or allow configuration by URL in its settings, and open the link on the phone.",
                "Give each phone its own device ID, and leave the encryption key empty.",
            ] + (isSecure ? [] : ["An iPhone may refuse plain HTTP. If so, put an HTTPS proxy in front of Ambit."])
        case .overland:
            [
                "Open the link on the phone, or paste the URL as the receiver endpoint in the settings.",
                "Give each phone its own device ID, and do not choose the OwnTracks logging mode.",
            ]
        case .traccar:
            [
                "In the settings, paste the URL as the server URL.",
                "On an iPhone with a version before 9, put a slash in place of ?token=.",
                "Set the device identifier, and turn tracking on.",
            ]
        case .osmand:
            [
                "In the trip recording plugin, turn on online tracking and paste the URL as its web address.", naming,
                "Start recording a trip. OsmAnd sends only while it records.",
            ]
        case .gpslogger: ["In the logging details, turn on logging to a custom URL and paste the URL.", naming]
        }
    }
}
