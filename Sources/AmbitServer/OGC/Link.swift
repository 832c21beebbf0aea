import AmbitFormats

enum MediaType: String, Encodable {
    case json = "application/json"
    case geoJSON = "application/geo+json"
    case schema = "application/schema+json"
    case openAPI = "application/vnd.oai.openapi+json;version=3.0"
}

/// A link from one resource of OGC API Features to another.
struct Link: Encodable, JSONValue {
    private let rel: String
    private let href: String
    private let type: MediaType

    init(_ relation: String, _ address: String, _ type: MediaType = .json) {
        (rel, href, self.type) = (relation, address, type)
    }

    func write(to json: inout JSONWriter) {
        json.object { json in
            json.member("rel", rel)
            json.member("href", href)
            json.member("type", type.rawValue)
        }
    }
}
