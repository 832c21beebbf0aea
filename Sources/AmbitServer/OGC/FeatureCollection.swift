import AmbitExplorer
import AmbitFormats
import AmbitStore
import AmbitSupport

/// A layer as a collection of OGC API Features. A feature's id is its row's `ambit_id`.
struct FeatureCollection {
    /// A page ends early once it has this many bytes.
    private static let pageSize = 16 << 20

    private let layer: Layer
    private let request: Request
    private let snapshot: StoreSnapshot

    init(_ layer: Layer, for request: Request, in snapshot: StoreSnapshot) {
        (self.layer, self.request, self.snapshot) = (layer, request, snapshot)
    }

    private var path: String { "/ogc/collections/\(layer.name.percentEncoded())" }

    var description: JSONObject {
        var extent: JSONObject = [:]
        if let box = layer.bounds {
            // A shape that crosses 180° reaches beyond its vertices.
            let isWide = layer.kind == .shapes && box.width > 180
            let edges = [isWide ? -180 : box.west, box.south, isWide ? 180 : box.east, box.north]
            extent.members.append(("spatial", ["bbox": [edges], "crs": ItemsRequest.crs] as JSONObject))
        }
        if let period = layer.period {
            extent.members.append(("temporal", ["interval": [[period.lowerBound, period.upperBound]]] as JSONObject))
        }
        let links = [
            Link("self", request.address(of: path)), Link("items", request.address(of: path + "/items"), .geoJSON),
            // Relations have no case, but GDAL 3.6 knows only this spelling.
            Link("describedBy", request.address(of: path + "/schema"), .schema),
            Link(
                "http://www.opengis.net/def/rel/ogc/1.0/queryables", request.address(of: path + "/queryables"), .schema),
        ]
        var json: JSONObject = [
            "id": layer.name, "title": layer.name, "itemType": "feature", "extent": extent, "links": links,
        ]
        if !layer.credits.isEmpty { json.members.append(("attribution", layer.credits.joined(separator: " · "))) }
        return json
    }

    /// What a filter may name, in JSON Schema.
    func queryables() throws -> Response {
        let properties = try properties().filter { $0.field.name != "geometry" }
        return schema(at: "/queryables") { json in
            json.member("additionalProperties", false)
            json.key("properties")
            json.object { json in
                json.key("geometry")
                json.object { $0.member("format", layer.kind == .shapes ? "geometry-any" : "geometry-point") }
                for property in properties {
                    property.describe(to: &json, as: property.greatestWhole == nil ? "number" : "integer")
                }
            }
        }
    }

    /// A feature in JSON Schema. Without it, GDAL would guess the fields' types from the first few features.
    func featureSchema() throws -> Response {
        // GDAL takes an integer to have 32 bits. It is left to guess those that no `Double` holds either.
        let properties = try properties().filter { $0.greatestWhole ?? 0 < 0x1p53 }
        return schema(at: "/schema") { json in
            json.key("properties")
            json.object { json in
                json.key("properties")
                json.object { json in
                    json.member("type", "object")
                    json.key("properties")
                    json.object { json in
                        for property in properties {
                            property.describe(
                                to: &json, as: property.greatestWhole ?? .infinity < 0x1p31 ? "integer" : "number")
                        }
                    }
                }
            }
        }
    }

    /// A page in the order of the ids, which starts after an id and not at a count. So it takes the same time anywhere in
    /// the layer, and no edit makes a later page repeat or skip a feature.
    func items(_ items: ItemsRequest) throws -> Response {
        let (plan, query, properties) = (Plan(in: snapshot), items.query(of: layer), try properties())
        let (selected, cursor) = (try plan.select(query), items.after.map { PageCursor(after: id(ofRow: $0)) })
        let (count, planned) = (plan.count(in: selected), try plan.page(query, after: cursor, in: selected))
        let (matched, page) = try (count.get(), planned.get())
        var (json, written) = (JSONWriter(), 0)
        try json.object { json in
            json.member("type", "FeatureCollection")
            json.member("numberMatched", matched)
            json.key("features")
            try json.array { json in
                for record in page.rows where json.bytes.count < Self.pageSize {
                    if layer.kind == .shapes { try snapshot.cancellation?.check() }
                    try json.object { try write(record, with: properties, to: &$0) }
                    written += 1
                }
            }
            json.member("numberReturned", written)
            var links = [Link("self", request.address(of: path + "/items", request.parameters), .geoJSON)]
            if written > 0, page.nextPage != nil || written < page.rows.count {
                let next =
                    request.parameters.filter { $0.name != "after" } + [
                        ("after", String(page.rows[written - 1].id.row))
                    ]
                links.append(Link("next", request.address(of: path + "/items", next), .geoJSON))
            }
            json.member("links", links)
        }
        return Response(type: MediaType.geoJSON.rawValue, body: json.bytes)
    }

    func item(_ name: Substring) throws -> Response {
        guard let record = try Int64(name).flatMap({ try snapshot.record(id(ofRow: $0)) }) else {
            throw AmbitError(.notFound, "The collection \(layer.name.quoted) has no feature \(String(name).quoted).")
        }
        var json = JSONWriter()
        try json.object { json in
            try write(record, with: properties(), to: &json)
            let own = request.address(of: "\(path)/items/\(record.id.row)")
            json.member("links", [Link("self", own, .geoJSON), Link("collection", request.address(of: path))])
        }
        return Response(type: MediaType.geoJSON.rawValue, body: json.bytes)
    }

    private func id(ofRow row: Int64) -> RecordID { RecordID(layer: layer.number, row: row) }

    private func properties() throws -> [Property] {
        let selected = try Plan(in: snapshot).select(Query(layers: [layer.name]))
        return try layer.sharedFields.map { field in
            Property(
                field: field,
                greatestWhole: field.type == .number ? try selected.first?.greatestWholeNumber(of: field.name) : nil)
        }
    }

    private func write(_ record: Record, with properties: [Property], to json: inout JSONWriter) throws {
        json.member("type", "Feature")
        json.member("id", FieldValue.integer(record.id.row))
        if layer.kind == .shapes {
            json.member("geometry", try snapshot.geometry(of: record.id)?.standardJSON())
        } else {
            json.member("geometry", point: record.coordinate)
        }
        json.key("properties")
        json.object { for property in properties { property.write(record.value(of: property.field), to: &$0) } }
    }

    private func schema(at ending: String, _ members: (inout JSONWriter) -> Void) -> Response {
        var json = JSONWriter()
        json.object { json in
            json.member("$schema", "https://json-schema.org/draft/2020-12/schema")
            json.member("$id", String(request.address(of: path + ending).prefix { $0 != "?" }))
            json.member("type", "object")
            json.member("title", layer.name)
            members(&json)
        }
        return Response(type: MediaType.schema.rawValue, body: json.bytes)
    }
}

/// A field of a collection.
private struct Property {
    let field: Layer.Field
    /// Nil unless all its values are whole numbers.
    let greatestWhole: Double?

    func describe(to json: inout JSONWriter, as numberType: String) {
        json.key(field.name)
        json.object { json in
            json.member("title", field.label)
            json.member("type", field.type == .number ? numberType : field.type == .boolean ? "boolean" : "string")
            if field.type == .time { json.member("format", "date-time") }
        }
    }

    func write(_ value: FieldValue, to json: inout JSONWriter) {
        json.key(field.name)
        // A client that has seen only 10 and 12 would take the field for one of integers, and cut a later 10.5 short.
        guard case .integer(let number) = value, field.type == .number, greatestWhole == nil else {
            return value.write(to: &json)
        }
        json.literal("\(number).0")
    }
}
