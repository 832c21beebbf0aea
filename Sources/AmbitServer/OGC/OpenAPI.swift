/// Describes the routes of OGC API Features in OpenAPI 3.0. QGIS reads the size of a page from it.
func openAPIDescription(title: String, server: String) -> JSONObject {
    let text: JSONObject = ["type": "string"]
    func choice(_ value: String) -> JSONObject { ["type": "string", "enum": [value], "default": value] }
    let limit: JSONObject = [
        "type": "integer", "minimum": 1, "maximum": ItemsRequest.maximumLimit, "default": ItemsRequest.defaultLimit,
    ]
    let box: JSONObject = ["type": "array", "minItems": 4, "maxItems": 6, "items": ["type": "number"]]
    let parameters: [(name: String, schema: JSONObject, description: String)] = [
        ("collectionId", text, "The name of a layer."),
        ("featureId", text, "The id of a feature."),
        ("f", choice("json"), "The format."),
        ("token", text, "The server's secret, if it has one."),
        ("limit", limit, "The most features of a page."),
        ("bbox", box, "West, south, east and north. Features without a geometry pass."),
        ("datetime", text, "A time, or START/END with .. for an open end. Features without a time pass."),
        ("filter", text, "A condition on the collection's queryables."),
        ("filter-lang", choice("cql2-text"), "The filter's language."),
        ("filter-crs", choice(ItemsRequest.crs), "The coordinate system of the filter's geometries."),
        ("after", ["type": "integer"], "Only features with a greater id. The link to the next page sets it."),
    ]
    let operations: [(path: String, id: String, type: MediaType, summary: String)] = [
        ("/", "getLandingPage", .json, "Links to the rest."),
        ("/api", "getAPI", .openAPI, "This description."),
        ("/conformance", "getConformance", .json, "The conformance classes that are met."),
        ("/collections", "getCollections", .json, "Every collection."),
        ("/collections/{collectionId}", "describeCollection", .json, "One collection."),
        ("/collections/{collectionId}/queryables", "getQueryables", .schema, "What a filter may name."),
        ("/collections/{collectionId}/schema", "getSchema", .schema, "The types of a feature's properties."),
        (
            "/collections/{collectionId}/items", "getFeatures", .geoJSON,
            "A page of features, in the order of their ids."
        ),
        ("/collections/{collectionId}/items/{featureId}", "getFeature", .geoJSON, "One feature."),
    ]
    func response(_ description: String, _ type: MediaType, _ schema: JSONObject) -> JSONObject {
        ["description": description, "content": [type.rawValue: ["schema": schema]]]
    }
    let exception: JSONObject = [
        "type": "object", "required": ["code"], "properties": ["code": text, "description": text],
    ]

    var (described, paths): (JSONObject, JSONObject) = ([:], [:])
    for (name, schema, description) in parameters {
        let isInPath = name.hasSuffix("Id")
        let parameter: JSONObject = [
            "name": name, "in": isInPath ? "path" : "query", "required": isInPath, "schema": schema,
            "description": description, "style": isInPath ? "simple" : "form", "explode": false,
        ]
        described.members.append((name, parameter))
    }
    for (path, id, type, summary) in operations {
        let names = parameters.map(\.name).filter {
            $0.hasSuffix("Id") ? path.contains($0) : $0 == "f" || $0 == "token" || path.hasSuffix("/items")
        }
        let operation: JSONObject = [
            "operationId": id, "summary": summary,
            "parameters": names.map { ["$ref": "#/components/parameters/\($0)"] },
            "responses": [
                "200": response(summary, type, ["type": "object"]), "default": response("An error.", .json, exception),
            ],
        ]
        paths.members.append((path, ["get": operation]))
    }
    return [
        "openapi": "3.0.3", "info": ["title": title, "version": "1.0.0"], "servers": [["url": server]], "paths": paths,
        "components": ["parameters": described],
    ]
}
