import AmbitFormats
import AmbitServer
import AmbitStore
import Foundation

/// Checks the server's options and binds its socket before it serves, so that a mistake shows before a long import.
struct ServerLauncher {
    static let defaultPort = 8745

    private let listener: Listener
    private let host: String
    private let access: Access
    private let baseMap: BaseMap?

    init(_ arguments: Arguments) throws {
        HTTPServer.keepMemorySteady()
        let host = arguments["host"] ?? "127.0.0.1"
        let token = try Self.secret("token", or: "AMBIT_TOKEN", in: arguments)
        let visitors = try Self.visitors(arguments)
        let trackerToken =
            visitors != nil ? nil : try Self.secret("tracker-token", or: "AMBIT_TRACKER_TOKEN", in: arguments)
        self.host = host
        baseMap = try BaseMap(setting: arguments["basemap"])
        guard token == nil || token != trackerToken else {
            throw AmbitError.wrongCall("--tracker-token is the same as --token, so a phone could read the store.")
        }
        guard let port = UInt16(arguments["port"] ?? String(Self.defaultPort)) else {
            throw AmbitError.wrongCall(
                "--port is \((arguments["port"] ?? "").quoted); expected a number from 0 to 65535.")
        }
        func listen(on port: Int) throws -> Listener {
            try Listener(host: host, port: port) { isLoopback in
                guard isLoopback || token != nil || visitors != nil else {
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
            token: token, trackerToken: trackerToken, network: listener.isLoopback ? nil : (host, listener.port),
            visitors: visitors)
    }

    /// Nil without `--read-only`. An option that would be passed over is refused, since its user believes that it hides
    /// something.
    private static func visitors(_ arguments: Arguments) throws -> VisitorPolicy? {
        guard arguments.has("read-only") else {
            guard let option = Command.sharingOptions.first(where: { arguments.has($0.name) }) else { return nil }
            throw AmbitError.wrongCall("--\(option.name) needs --read-only.")
        }
        if let name = (["follow", "tracker-token"] + FollowedFile.optionNames).first(where: arguments.has) {
            let advice = name == "layer" ? " Choose its layers with --show." : ""
            throw AmbitError.wrongCall("--\(name) does not go with --read-only.\(advice)")
        }
        return try VisitorPolicy(sites: arguments.all("embed"), timeLimit: arguments["time-limit"])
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

    /// Opens the page in the user's browser. `workspace` must last until the browser has started.
    ///
    /// Anyone on the machine can read a command line. So with a token, the browser is given a file that only its
    /// owner can read, which sends it on to the page.
    static func openBrowser(at address: String, token: String?, using workspace: Workspace) {
        #if os(macOS)
            let opener = "open"
        #else
            let opener = "xdg-open"
        #endif
        let environment = ProcessInfo.processInfo.environment
        let advice = "No browser could be opened. Go to the address above."
        let process = Process()
        process.executableURL = URL(filePath: "/usr/bin/env")
        // A browser outlives Ambit, and hands its environment to whatever it starts.
        process.environment = environment.filter { !($0.key.hasPrefix("AMBIT_") && $0.key.contains("TOKEN")) }
        (process.standardOutput, process.standardError) = (FileHandle.nullDevice, FileHandle.nullDevice)
        process.terminationHandler = {
            if $0.terminationReason == .exit, $0.terminationStatus != 0 { Output.remark(advice) }
        }
        do {
            let target = try token.map { try redirect(to: "\(address)?token=\($0.percentEncoded())", in: workspace) }
            process.arguments = [environment["BROWSER"] ?? opener, target?.absoluteString ?? address]
            try process.run()
        } catch {
            Output.remark(advice)
        }
    }

    private static func redirect(to address: String, in workspace: Workspace) throws -> URL {
        let file = try OutputFile(creating: workspace.newFolder().appending(path: "open.html"))
        let page = """
            <!DOCTYPE html>
            <meta charset="utf-8">
            <meta http-equiv="refresh" content="0; url=\(address)">
            <title>Ambit</title>
            <a href="\(address)">Open the map</a>

            """
        try file.write(Data(page.utf8))
        return file.url
    }
}
