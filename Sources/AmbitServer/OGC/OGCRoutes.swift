import AmbitStore

extension Route {
    /// The conformance classes that are met in full. Filters can do more, such as polygons and two of the four functions
    /// of arrays.
    private static let conformance = [
        ("ogcapi-features-1", ["core", "geojson", "oas30"]),
        ("ogcapi-features-3", ["queryables", "filter", "features-filter"]),
        (
            "cql2",
            [
                "cql2-text", "basic-cql2", "advanced-comparison-operators", "case-insensitive-comparison",
                "accent-insensitive-comparison", "basic-spatial-functions",
            ]
        ),
    ].flatMap { standard, classes in classes.map { "http://www.opengis.net/spec/\(standard)/1.0/conf/\($0)" } }

    /// The routes of OGC API Features.
    static func features(of store: Store) -> [Route] {
        let title = store.url.deletingPathExtension().lastPathComponent
        func plain(_ path: String, _ respond: @escaping @Sendable (Request, String) throws -> Response) -> Route {
            Route("GET", path) { request, name in
                try request.ogcParameters()
                return try respond(request, name)
            }
        }
        @Sendable func read(_ name: String, _ request: Request, _ body: (FeatureCollection) throws -> Response) throws
            -> Response
        {
            try store.read { try body(FeatureCollection($0.layer(inPath: name), for: request, in: $0)) }
        }
        // A layer's name may have slashes, so the longer paths come first.
        return [
            plain("/ogc") { request, _ in
                let links = [
                    Link("self", request.address(of: "/ogc/")),
                    Link("service-desc", request.address(of: "/ogc/api"), .openAPI),
                    Link("conformance", request.address(of: "/ogc/conformance")),
                    Link("data", request.address(of: "/ogc/collections")),
                ]
                return Response(object: ["title": title, "links": links])
            },
            plain("/ogc/api") { request, _ in
                let server = String(request.address(of: "/ogc").prefix { $0 != "?" })
                return Response(
                    type: MediaType.openAPI.rawValue, body: openAPIDescription(title: title, server: server).bytes)
            },
            plain("/ogc/conformance") { _, _ in Response(object: ["conformsTo": conformance]) },
            plain("/ogc/collections") { request, _ in
                let collections = try store.read { snapshot in
                    try snapshot.layers().map { FeatureCollection($0, for: request, in: snapshot).description }
                }
                return Response(object: [
                    "collections": collections, "links": [Link("self", request.address(of: "/ogc/collections"))],
                ])
            },
            Route("GET", "/ogc/collections/{layer}/items") { request, name in
                try read(name, request) { try $0.items(ItemsRequest(request)) }
            },
            plain("/ogc/collections/{layer}/items/{id}") { request, name in
                try read(name, request) { try $0.item(request.segments.last ?? "") }
            },
            plain("/ogc/collections/{layer}/queryables") { request, name in
                try read(name, request) { try $0.queryables() }
            },
            plain("/ogc/collections/{layer}/schema") { request, name in
                try read(name, request) { try $0.featureSchema() }
            },
            plain("/ogc/collections/{layer}") { request, name in
                try read(name, request) { Response(object: $0.description) }
            },
        ]
    }
}

extension Response {
    /// Puts an error into the standard's form.
    mutating func restateAsOGCException() {
        guard let problem else { return }
        let code =
            status == 400
            ? "InvalidParameterValue" : problem.kind.split(separator: "_").map { String($0).asLabel }.joined()
        body = (["code": code, "description": problem.message] as JSONObject).bytes
    }
}
