import AmbitStore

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
