import AmbitExplorer
import AmbitStore

/// The web map's files, which are part of the binary, and their security headers.
struct WebMap: Sendable {
    /// Sent with every response.
    let securityHeaders: [String: String]

    private let baseMap: BaseMap?
    private let explorer: Explorer
    /// The sites that may show the page in a frame.
    private let sites: [String]

    private static let types = [
        "html": "text/html; charset=utf-8", "css": "text/css; charset=utf-8", "js": "text/javascript; charset=utf-8",
        "json": "application/json", "svg": "image/svg+xml",
    ]

    init(baseMap: BaseMap?, explorer: Explorer, framedBy sites: [String]) {
        (self.baseMap, self.explorer, self.sites) = (baseMap, explorer, sites)
        securityHeaders = [
            "Content-Security-Policy": Self.policy(imagesFrom: [], framedBy: []),
            // OpenStreetMap requires a referrer. This one leaves out the path and any token.
            "Referrer-Policy": "strict-origin",
            "X-Content-Type-Options": "nosniff",
            "Cross-Origin-Resource-Policy": "same-origin",
            "Cache-Control": "no-store",
        ]
    }

    func file(at path: String) -> Response? {
        guard path == "/" || path.hasPrefix("/ui/") else { return nil }
        let name = path == "/" ? "index.html" : String(path.dropFirst(4))
        guard let text = embeddedFile(named: name), let type = Self.types[String(name.split(separator: ".").last ?? "")]
        else { return nil }
        var response = Response(type: type, body: text.withUTF8Buffer { Array($0) })
        guard name == "index.html" else { return response }
        let hosts = (baseMap?.origin.map { [$0] } ?? []) + ((try? explorer.settings().pictureHosts) ?? [])
        response.headers["Content-Security-Policy"] = Self.policy(imagesFrom: hosts, framedBy: sites)
        return response
    }

    private static func policy(imagesFrom hosts: [String], framedBy sites: [String]) -> String {
        let ancestors = sites.isEmpty ? "'none'" : sites.joined(separator: " ")
        let images = (["'self'", "data:"] + hosts).joined(separator: " ")
        return
            "default-src 'self'; img-src \(images); object-src 'none'; base-uri 'none'; form-action 'none'; frame-ancestors \(ancestors)"
    }
}
