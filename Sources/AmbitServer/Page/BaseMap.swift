import AmbitStore
import Foundation

/// Where the page gets its map tiles. Unless they are in a file, they are the one thing that it asks of another host.
package struct BaseMap: Sendable {
    let template: String
    /// The tile server, as a Content Security Policy names it. Nil for a file.
    let origin: String?
    package let file: MBTiles?

    private static let openStreetMapTemplate = "https://tile.openstreetmap.org/{z}/{x}/{y}.png"
    fileprivate static let fileTemplate = "/basemap/{z}/{x}/{y}"

    /// Reads `--basemap`: a URL template, an MBTiles file, `none`, or nothing for OpenStreetMap.
    package init?(setting: String?) throws {
        guard setting != "none" else { return nil }
        if let setting, !setting.contains("://"),
            setting.lowercased().hasSuffix(".mbtiles") || FileManager.default.fileExists(atPath: setting)
        {
            (template, origin, file) = (Self.fileTemplate, nil, try MBTiles(at: setting))
            return
        }
        template = setting ?? Self.openStreetMapTemplate
        let parts = template.split(separator: "/", maxSplits: 3, omittingEmptySubsequences: false)
        let host = parts.count == 4 ? parts[2].replacing("{s}", with: "*") : ""
        guard parts.count == 4, ["http:", "https:"].contains(parts[0]), parts[1].isEmpty, !host.isEmpty,
            host.allSatisfy({ $0.isASCII && ($0.isLetter || $0.isNumber || ".-:*".contains($0)) }),
            ["{z}", "{x}", "y}"].allSatisfy({ parts[3].contains($0) })
        else {
            throw AmbitError(
                .invalidRequest, about: "basemap",
                "--basemap is \(template.quoted); expected none, an MBTiles file, or a URL such as \(Self.openStreetMapTemplate)."
            )
        }
        (origin, file) = ("\(parts[0])//\(host)", nil)
    }

    var isOpenStreetMap: Bool { template == Self.openStreetMapTemplate }

    /// What the page needs to know of a file.
    var fileJSON: JSONObject? {
        file.map { ["credit": $0.credit, "minZoom": $0.zooms.lowerBound, "maxZoom": $0.zooms.upperBound] }
    }
}

extension Route {
    /// The route that serves a base map's file, if it has one.
    static func tiles(of baseMap: BaseMap?) -> [Route] {
        guard let file = baseMap?.file else { return [] }
        let route = Route("GET", BaseMap.fileTemplate) { request, _ in
            let id = try request.tile(ending: "")
            // Most files cover only part of the world, so a missing tile is no error.
            return try file.tile(z: id.z, x: id.x, y: id.y).map {
                Response(type: $0.type, body: $0.bytes, revalidating: request)
            } ?? Response(status: 204, type: "image/png", body: [])
        }
        return [route]
    }
}
