import AmbitStore
import Foundation

/// An http or https URL, with its secrets held apart so that they are never shown or stored.
struct WebAddress: Sendable {
    /// Without a user, a password or a fragment.
    private let components: URLComponents
    /// The query's parameters, decoded, secrets included.
    let parameters: [(name: String, value: String)]
    /// `user:password`, if the URL had them.
    let credentials: String?

    init(_ url: URL) throws {
        guard var components = URLComponents(url: url, resolvingAgainstBaseURL: true),
            ["http", "https"].contains(components.scheme?.lowercased()), components.host?.isEmpty == false
        else { throw Self.notAnAddress(url.absoluteString) }
        let credentials = components.user.map { "\($0):\(components.password ?? "")" }
        (components.user, components.password, components.fragment) = (nil, nil, nil)
        let parameters = components.percentEncodedQuery?.formFields ?? []
        // ArcGIS's map viewer has the layer's address in its own.
        if components.path.hasSuffix(".html"), let inner = parameters.first(where: { $0.name == "url" }),
            let layer = try? WebAddress(Self.url(pasted: inner.value)), ArcGISAddress(layer) != nil
        {
            (self.components, self.parameters, self.credentials) = (
                layer.components, layer.parameters, layer.credentials
            )
            return
        }
        (self.components, self.parameters, self.credentials) = (components, parameters, credentials)
    }

    /// Reads what an address bar shows, which may have spaces, quotes and braces beside proper escapes.
    static func url(pasted text: String) throws -> URL {
        let allowed = CharacterSet.urlQueryAllowed.union(["%", "#"])
        let trimmed = text.trimmingCharacters(in: .whitespacesAndNewlines).replacing(/%(?![0-9A-Fa-f]{2})/, with: "%25")
        let split = trimmed.firstIndex(of: "?") ?? trimmed.endIndex
        let query = trimmed[split...].split(separator: "%", omittingEmptySubsequences: false)
            .map { $0.addingPercentEncoding(withAllowedCharacters: allowed) ?? "" }.joined(separator: "%")
        guard let url = URL(string: trimmed[..<split].replacing(" ", with: "%20") + query) else {
            throw notAnAddress(text)
        }
        return url
    }

    /// Any text that may be a URL, with the values of its secrets left out.
    static func withoutSecrets(_ text: String) -> String { URLSecrets(in: text).redacted }

    /// The scheme, the host and the port.
    var host: String { TokenHost.name(of: components) }
    var path: String { components.percentEncodedPath }
    var secrets: [String] { URLSecrets(in: components.string ?? "").values + [credentials].compactMap { $0 } }

    /// What a store may remember of the secret that it is fetched with, if there is one.
    func tokenHost(given options: ImportOptions) -> TokenHost? {
        guard let secret = options.token ?? secrets.first else { return nil }
        return TokenHost(host, token: credentials != nil || options.tokenIsPassword ? nil : secret)
    }

    /// What messages show and a store keeps.
    var shown: String { ArcGISAddress(self)?.shown ?? Self.withoutSecrets(components.string ?? "") }

    var stem: String {
        ArcGISAddress(self)?.serviceName
            ?? (components.path.count > 1
                ? SourceFile.stem(of: String(components.path.prefix { $0 != ";" })) : components.host ?? "")
    }

    /// The URL as it was given. A token takes the place of the first secret that was left out, or else is added.
    func url(token: String?) -> URL? {
        guard let token else { return components.url }
        var (components, items) = (components, components.percentEncodedQueryItems ?? [])
        let index = items.firstIndex {
            URLSecrets.isSecret(URLSecrets.decoded($0.name), value: "") && $0.value ?? "" == ""
        }
        if index == nil { items.append(URLQueryItem(name: "token", value: nil)) }
        items[index ?? items.count - 1].value = token.percentEncoded()
        components.percentEncodedQueryItems = items
        return components.url
    }

    /// Another URL on the same host.
    func url(path: String, query: String) -> URL? {
        var components = components
        (components.percentEncodedPath, components.percentEncodedQuery) = (path, query.isEmpty ? nil : query)
        return components.url
    }

    static func form(_ parameters: [(name: String, value: String)]) -> String {
        parameters.map { [$0, $1].map { $0.percentEncoded(but: "*,") }.joined(separator: "=") }.joined(separator: "&")
    }

    private static func notAnAddress(_ text: String) -> AmbitError {
        AmbitError(
            .invalidRequest,
            "\(withoutSecrets(text).quoted) is not an address that Ambit can fetch; expected http or https.")
    }
}

/// The address of an ArcGIS service, of one of its layers, or of a query on one.
struct ArcGISAddress {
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
