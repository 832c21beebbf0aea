import AmbitFormats
import AmbitServer
import AmbitStore
import Foundation

/// A socket and settings that are ready to serve, so that a mistake in them shows before a long import.
struct Serving {
    static let usualPort = 8745

    private let listener: Listener
    private let host: String
    private let access: Access
    private let baseMap: BaseMap?

    init(_ arguments: Arguments) throws {
        HTTPServer.keepMemorySteady()
        let host = arguments["host"] ?? "127.0.0.1"
        let token = try Self.secret("token", or: "AMBIT_TOKEN", in: arguments)
        let trackerToken = try Self.secret("tracker-token", or: "AMBIT_TRACKER_TOKEN", in: arguments)
        self.host = host
        baseMap = try BaseMap(setting: arguments["basemap"])
        guard token == nil || token != trackerToken else {
            throw AmbitError.wrongCall("--tracker-token is the same as --token, so a phone could read the store.")
        }
        guard let port = UInt16(arguments["port"] ?? String(Self.usualPort)) else {
            throw AmbitError.wrongCall(
                "--port is \((arguments["port"] ?? "").quoted); expected a number from 0 to 65535.")
        }
        func listen(on port: Int) throws -> Listener {
            try Listener(host: host, port: port) { isLoopback in
                guard isLoopback || token != nil else {
                    throw AmbitError.wrongCall(
                        "Listening on \(host) would show the store to other machines. Add --token SECRET"
                            + (trackerToken == nil ? "." : ": the tracker token guards only the routes for phones."))
                }
            }
        }
        do {
            listener = try listen(on: Int(port))
        } catch let error as AmbitError where error.kind == .busy && !arguments.has("port") {
            listener = try listen(on: 0)
        }
        access = Access(
            token: token, trackerToken: trackerToken, network: listener.isLoopback ? nil : (host, listener.port))
    }

    /// The environment keeps a secret out of the list of processes.
    private static func secret(_ option: String, or variable: String, in arguments: Arguments) throws -> String? {
        guard arguments[option] != "" else { throw AmbitError.wrongCall("--\(option) is empty; expected a secret.") }
        return arguments[option] ?? ProcessInfo.processInfo.environment[variable].flatMap { $0.isEmpty ? nil : $0 }
    }

    /// Serves until Ctrl-C.
    func run(_ store: Store, opensBrowser: Bool = false) throws {
        let interruption = Interruption.shared
        signal(SIGPIPE) { _ in }
        let token = access.token
        let router = Router(store: store, access: access, baseMap: baseMap, tools: .command)
        let server = try HTTPServer(on: listener, bodyHandling: router.bodyHandling, handler: router.respond)
        let name = host == "0.0.0.0" ? "127.0.0.1" : host == "::" ? "[::1]" : host.contains(":") ? "[\(host)]" : host
        let url = "http://\(name):\(listener.port)/"
        Output.result(url)
        Output.remark(
            "Serving \(store.url.relativePath.printable)\(token == nil ? "" : "; add ?token= and the secret to the address"). Press Ctrl-C to stop."
        )
        if token == nil, access.trackerToken != nil {
            Output.remark("Reading needs no token here. Add --token before you put a proxy or a tunnel in front.")
        }
        let workspace = Workspace()
        if opensBrowser { Self.openBrowser(at: url, token: token, using: workspace) }
        withExtendedLifetime(workspace) { interruption.wait() }
        server.stop()
    }
}
