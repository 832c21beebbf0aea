import AmbitExplorer
import AmbitStore

/// The web map's files, which are part of the binary, and their security headers.
struct WebMap: Sendable {
    /// Sent with every response.
    let securityHeaders: [String: String]

    private let baseMap: BaseMap?
    private let explorer: Explorer

    private static let types = [
        "html": "text/html; charset=utf-8", "css": "text/css; charset=utf-8", "js": "text/javascript; charset=utf-8",
        "json": "application/json", "svg": "image/svg+xml",
    ]

    init(baseMap: BaseMap?, explorer: Explorer) {
        (self.baseMap, self.explorer) = (baseMap, explorer)
        securityHeaders = [
            "Content-Security-Policy": Self.policy(imagesFrom: []),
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
        let hosts = (baseMap.map { [$0.origin] } ?? []) + ((try? explorer.settings().pictureHosts) ?? [])
        response.headers["Content-Security-Policy"] = Self.policy(imagesFrom: hosts)
        return response
    }

    private static func policy(imagesFrom hosts: [String]) -> String {
        let images = (["'self'", "data:"] + hosts).joined(separator: " ")
        return
            "default-src 'self'; img-src \(images); object-src 'none'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'"
    }
}

/// Where the page gets its map tiles. They are the one thing that it asks of another host.
package struct BaseMap: Sendable {
    let template: String
    /// The tile server, as a Content Security Policy names it.
    let origin: String

    private static let openStreetMapTemplate = "https://tile.openstreetmap.org/{z}/{x}/{y}.png"

    /// Reads `--basemap`: a URL template, `none`, or nothing for OpenStreetMap.
    package init?(setting: String?) throws {
        guard setting != "none" else { return nil }
        template = setting ?? Self.openStreetMapTemplate
        let parts = template.split(separator: "/", maxSplits: 3, omittingEmptySubsequences: false)
        let host = parts.count == 4 ? parts[2].replacing("{s}", with: "*") : ""
        guard parts.count == 4, ["http:", "https:"].contains(parts[0]), parts[1].isEmpty, !host.isEmpty,
            host.allSatisfy({ $0.isASCII && ($0.isLetter || $0.isNumber || ".-:*".contains($0)) }),
            ["{z}", "{x}", "y}"].allSatisfy({ parts[3].contains($0) })
        else {
            throw AmbitError(
                .invalidRequest, about: "basemap",
                "--basemap is \(template.quoted); expected none, or a URL such as \(Self.openStreetMapTemplate).")
        }
        origin = "\(parts[0])//\(host)"
    }

    var isOpenStreetMap: Bool { template == Self.openStreetMapTemplate }
}
