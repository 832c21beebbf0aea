import AmbitFormats
import AmbitStore
import AmbitSupport

extension Route {
    /// The routes of a layer's vector tiles, and of their description.
    static func vectorTiles(of store: Store) -> [Route] {
        @Sendable func read(_ name: String, for request: Request, _ body: (TileSet) throws -> [UInt8]) throws -> [UInt8]
        {
            let names = ["where", "search", "from", "to", "field"]
            let query = try ViewParameters(request.parameters, prefix: "", taking: names).query(in: store)
            let fields = request.parameters.filter { $0.name == "field" }.map(\.value)
            return try store.read { snapshot in
                let layer = try snapshot.layer(inPath: name)
                return try body(
                    TileSet(of: layer, matching: query, fields: layer.tileFields(named: fields), in: snapshot))
            }
        }
        return [
            Route("GET", "/tiles/{layer}/{z}/{x}/{y}.mvt") { request, name in
                let id = try request.tile(ending: ".mvt")
                let tile = try read(name, for: request) { try $0.tile(id).bytes }
                return Response(type: "application/vnd.mapbox-vector-tile", body: tile, revalidating: request)
            },
            Route("GET", "/tiles/{layer}") { request, file in
                guard file.hasSuffix(".json") else {
                    throw AmbitError(
                        .notFound,
                        "There is nothing at \(request.path.quoted); expected /tiles/LAYER.json or /tiles/LAYER/{z}/{x}/{y}.mvt."
                    )
                }
                let description = try read(String(file.dropLast(5)), for: request) { tiles in
                    let path = "/tiles/\(tiles.layer.name.percentEncoded())/{z}/{x}/{y}.mvt"
                    // Clients ask for no tile beyond the bounds, where a live layer may yet get records.
                    return try tiles.description(address: request.address(of: path, request.parameters), bounds: nil)
                }
                return Response(type: "application/json", body: description, revalidating: request)
            },
        ]
    }
}

extension Layer {
    /// The fields that a request names, in its order. With no names they are all, and an empty name chooses none.
    fileprivate func tileFields(named names: [String]) throws -> [Field] {
        let all = tileFields
        guard !names.isEmpty else { return all }
        return try names.filter { !$0.isEmpty }.map { name in
            guard
                let field = all.first(where: { $0.name == name }) ?? all.first(where: { $0.name.isSameName(as: name) })
            else { throw AmbitError.unknownField(name, among: all.map(\.name)) }
            return field
        }.uniqued()
    }
}
