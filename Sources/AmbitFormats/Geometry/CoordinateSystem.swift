import AmbitStore
import Foundation

/// A source's coordinate reference system.
struct CoordinateSystem {
    /// Takes x as the longitude and y as the latitude. Nil if they are just that already.
    let toDegrees: ((Coordinate) -> Coordinate)?

    /// NAD83 and ETRS89 are among them, being within a metre or two of WGS 84.
    static let degreeCodes: Set = ["CRS84", "CRS84H", "WGS84", "4326", "4979", "4269", "4258"]
    private static let webMercatorCodes: Set = ["3857", "3785", "102100", "102113", "900913"]

    /// Takes a code such as `EPSG:2229`, `2229` or an OGC URN, or a definition as WKT or for PROJ.
    init(named name: String, tools: ImportTools) throws {
        let isDefinition = name.contains { "[=".contains($0) }
        let parts = name.uppercased().split { ":/#".contains($0) }
        let code = isDefinition ? "" : parts.last?.filter { $0 != " " } ?? ""
        if Self.degreeCodes.contains(code) {
            toDegrees = nil
        } else if Self.webMercatorCodes.contains(code) {
            toDegrees = Self.fromWebMercator
        } else {
            guard let projection = tools.projection else {
                throw ToolFailure("needs PROJ, which the ambit command has; expected WGS 84 or Web Mercator.")
            }
            // Esri's own codes are often passed off as EPSG's.
            let isEPSG =
                Int(code) != nil && (parts.count == 1 || parts.contains { $0.contains("EPSG") || $0 == "ESRI" })
            let spellings = isEPSG ? ["EPSG:\(code)", "ESRI:\(code)"] : [name]
            guard let found = spellings.lazy.compactMap(projection).first else {
                throw ToolFailure("is not one that PROJ knows; expected a code such as EPSG:2229.")
            }
            toDegrees = found
        }
    }

    private static func fromWebMercator(_ metres: Coordinate) -> Coordinate {
        let radius = 6_378_137.0
        // Rounding must not carry the map's edge round to its other side.
        let longitude = metres.longitude / radius * 180 / .pi
        return Coordinate(
            latitude: atan(sinh(metres.latitude / radius)) * 180 / .pi,
            longitude: abs(abs(longitude) - 180) < 1e-7 ? longitude.rounded() : longitude)
    }
}
