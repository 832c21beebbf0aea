import AmbitStore

/// The address of an ArcGIS service, of one of its layers, or of a query on one.
struct ServiceAddress {
    let address: WebAddress
    /// Up to and including `FeatureServer` or `MapServer`.
    let servicePath: String
    let layer: Int?
    /// The parameters that choose records. Those that page, round or format them are left out.
    let selection: [(name: String, value: String)]
    let token: String?
    /// Keys for a gateway in front of the service.
    let otherSecrets: [(name: String, value: String)]

    private static let selecting = [
        "where", "objectIds", "time", "geometry", "geometryType", "inSR", "spatialRel", "relationParam", "distance",
        "units",
        "datumTransformation", "gdbVersion", "historicMoment",
    ]

    init?(_ address: WebAddress) {
        let pattern = /(.*\/(?:FeatureServer|MapServer))(?:\/(\d{1,9}))?(?:\/query|\/layers)?\/*/.ignoresCase()
        guard let match = address.path.wholeMatch(of: pattern) else { return nil }
        (self.address, servicePath, layer) = (address, String(match.1), match.2.flatMap { Int($0) })
        func value(_ name: String) -> String? {
            address.parameters.last {
                $0.name.lowercased() == name.lowercased() && !$0.value.allSatisfy(\.isWhitespace)
            }?.value
        }
        // The query form sends every parameter, so these have values even when there is no geometry.
        let idle = value("geometry") == nil ? ["geometryType", "inSR", "spatialRel", "distance", "units"] : []
        selection = Self.selecting.filter { !idle.contains($0) }.compactMap { name in
            value(name).flatMap { name == "where" && $0.filter { $0 != " " } == "1=1" ? nil : (name, $0) }
        }
        token = value("token")
        otherSecrets = address.parameters.filter {
            URLSecrets.isSecret($0.name, value: $0.value) && $0.name.lowercased() != "token"
        }
    }

    var serviceName: String {
        servicePath.split(separator: "/").dropLast().last.map { $0.removingPercentEncoding ?? String($0) } ?? "service"
    }

    var shown: String { shown(layer: layer) }

    func path(layer: Int?) -> String { servicePath + (layer.map { "/\($0)" } ?? "") }

    func shown(layer: Int?) -> String {
        let path = path(layer: layer) + (selection.isEmpty ? "" : "/query")
        return address.url(path: path, query: WebAddress.form(selection))?.absoluteString ?? path
    }
}

/// The error that ArcGIS sends in the body of a reply, most often under HTTP 200.
enum ServiceFailure {
    static let tokenAdvice = "If it needs a token, add token= to its URL, or pass --source-token"

    static func failure(in reply: JSONNode) -> WebFailure? {
        let error = reply["error"]
        guard error.has("code") || error.has("message") else { return nil }
        let said = ([error["message"]] + error["details"].elements).compactMap(\.text).joined(separator: " ")
        let code = error["code"].integer ?? 0
        let message = "ArcGIS answered error \(code), \"\(said)\""
        switch code {
        case 401, 403, 498, 499: return WebFailure(kind: .fatal, message: "\(message). \(tokenAdvice)")
        case 429:
            let seconds = said.firstMatch(of: /(?i)retry after (\d+(?:\.\d+)?)/).flatMap { Double($0.1) }
            return WebFailure(kind: .throttled(seconds: seconds), message: message)
        default: return WebFailure(kind: code >= 500 ? .overloaded : .refused, message: message)
        }
    }
}
