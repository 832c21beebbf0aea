import AmbitExplorer
import AmbitFormats
import AmbitStore
import AmbitSupport
import AmbitTiles

/// The vector tiles of one layer under one filter, from one committed state.
///
/// Each place is in exactly one point of one tile of a zoom, and each point has a `point_count`. Lines and polygons reach a
/// little way into the tiles around them.
struct TileSet {
    struct Tile {
        var bytes: [UInt8] = []
        /// Whether some of its places are in clusters, which deeper tiles would open.
        var hasClusters = false
        /// Whether deeper tiles have nothing either. A small shape that reaches into this one may be a dot in the next.
        var isEmpty = true
    }

    /// One record, or several that are drawn as one.
    private struct Feature {
        let shape: VectorTileEncoder.Shape
        /// The value of the first of the ``ownKeys``, from which that of the second follows.
        var own = FieldValue.null
        /// The id and the ``fields`` of the record, if it is one.
        var record: (id: Int64, values: [FieldValue])?
    }

    static let maximumZoom = 22
    /// In bytes.
    static let sizeLimit = 200_000
    /// A tile with more places than this has clusters. Each place costs a read of its row.
    private static let placeLimit = 400
    /// Clusters are counted in 32 by 32 cells, which are 16 points wide where a tile is shown at 512.
    private static let gridLevel = 5
    /// What is tried until a tile fits: the most vertices, and the most bytes of a value. Without a number, there are none.
    private static let attempts: [(vertices: Int, valueSize: Int?)] = [
        (20_000, .max), (20_000, 200), (20_000, 40), (5000, 40), (5000, nil), (1000, nil),
    ]

    let layer: Layer
    private let fields: [Layer.Field]
    private let query: Query<Record>
    private let snapshot: StoreSnapshot

    /// The query's layers play no part, and its viewport only selects.
    init(of layer: Layer, matching query: Query<Record>, fields: [Layer.Field], in snapshot: StoreSnapshot) {
        var query = query
        if let box = query.viewport?.bounds {
            query.filter = Filter(allOf: [query.filter, Filter(within: Region(box))])
        }
        (query.layers, query.viewport) = ([layer.name], nil)
        (self.layer, self.fields, self.query, self.snapshot) = (layer, fields, query, snapshot)
    }

    /// The properties that are not a record's, with their types as TileJSON has them.
    private var ownKeys: [(name: String, type: String)] {
        layer.kind == .track ? [("kind", "String")] : [("point_count", "Number"), ("cluster", "Boolean")]
    }

    /// Every property. A field gives way if its name is taken.
    private var keys: [(name: String, type: String)] {
        let own = ownKeys
        return own
            + fields.map { field in
                let type = field.type == .number ? "Number" : field.type == .boolean ? "Boolean" : "String"
                return (own.contains { $0.name == field.name } ? "field_" + field.name : field.name, type)
            }
    }

    /// Describes the tiles in TileJSON 3.0.0. It throws if the query is wrong.
    func description(address: String, bounds: Bounds?, maximumZoom: Int = maximumZoom) throws -> [UInt8] {
        _ = try Plan(in: snapshot).select(query)
        let edge = MapPoint(x: 0, y: 0).coordinate.latitude
        var json = JSONWriter()
        json.object { json in
            json.member("tilejson", "3.0.0")
            json.member("name", layer.name)
            json.member("tiles", [address])
            json.member("minzoom", 0)
            json.member("maxzoom", maximumZoom)
            if let box = bounds {
                let (south, north) = (max(-edge, min(edge, box.south)), max(-edge, min(edge, box.north)))
                json.member("bounds", [box.west, south, box.east, north])
            }
            // Clients show this as HTML.
            let credit = layer.credits.joined(separator: " · ").replacing("&", with: "&amp;").replacing(
                "<", with: "&lt;")
            if !credit.isEmpty { json.member("attribution", credit) }
            json.objects("vector_layers", [layer]) { json, layer in
                json.member("id", layer.name)
                json.key("fields")
                json.object { for (name, type) in keys { $0.member(name, type) } }
            }
        }
        return json.bytes
    }

    func tile(_ id: TileID) throws -> Tile {
        var (tile, features, vertices) = (Tile(), [Feature](), 0)
        for attempt in Self.attempts {
            if vertices == 0 || attempt.vertices != vertices && layer.kind != .places {
                features = try layer.kind == .places ? places(in: id) : drawing(in: id, budget: attempt.vertices)
                vertices = attempt.vertices
            }
            tile.bytes = encode(features, valueSize: attempt.valueSize)
            if tile.bytes.count <= Self.sizeLimit { break }
        }
        tile.isEmpty = features.isEmpty
        tile.hasClusters = layer.kind == .places && features.contains { $0.record == nil }
        return tile
    }

    private func encode(_ features: [Feature], valueSize: Int?) -> [UInt8] {
        var encoder = VectorTileEncoder(layer: layer.name, keys: keys.map(\.name))
        var values: [FieldValue] = []
        for feature in features {
            values.removeAll(keepingCapacity: true)
            values.append(feature.own)
            if case .integer(2...) = feature.own { values.append(.boolean(true)) } else { values.append(.null) }
            if let record = feature.record, let valueSize {
                for value in record.values {
                    values.append(value.string?.utf8.count ?? 0 > valueSize ? .null : value)
                }
            }
            encoder.add(feature.shape, id: feature.record?.id, values: values)
        }
        return encoder.bytes
    }

    private func places(in id: TileID) throws -> [Feature] {
        let plan = Plan(in: snapshot)
        let points = try plan.select(query).flatMap {
            try plan.points(of: $0, inTile: (id.z, id.x, id.y), gridLevel: Self.gridLevel, limit: Self.placeLimit)
        }
        var (features, singles) = ([Feature](), [RecordID]())
        features.reserveCapacity(points.count)
        for point in points {
            switch point {
            case .place(let record): singles.append(record)
            case .cluster(let count, let middle): features.append(dot(at: middle, in: id, count: count))
            }
        }
        // In the order of their ids, neighbours share pages of the table.
        for record in try snapshot.records(singles.sorted()) {
            guard let coordinate = record.coordinate else { continue }
            features.append(dot(at: MapPoint(coordinate), in: id, count: 1, record: record))
        }
        return features
    }

    private func drawing(in id: TileID, budget: Int) throws -> [Feature] {
        // A tile is shown 512 points wide, which is twice what a frame's zoom means.
        let viewport = Viewport(bounds: id.bounds, zoom: min(Viewport.maximumZoom, Double(id.z + 1)))
        var (query, plan) = (query, Plan(in: snapshot))
        query.viewport = viewport
        let drawn = try plan.drawing(of: plan.select(query), viewport: viewport, budget: budget).get()
        func steps(_ points: [MapPoint]) -> [VectorTileEncoder.Point] {
            points.map { VectorTileEncoder.Point(id.steps(to: $0), rounding: .toNearestOrEven) }
        }
        func path(_ coordinates: [Coordinate]) -> [VectorTileEncoder.Point] { steps(coordinates.map(MapPoint.init)) }
        // A frame of few fixes has every one of them.
        let tolerance = 0.25 / Viewport.worldWidth(at: viewport.zoom)
        var features = [TrackLine.Kind.track, .gap].compactMap { kind in
            let lines = drawn.lines.filter { $0.kind == kind }.map {
                steps(simplified($0.coordinates.map(MapPoint.init), tolerance: tolerance))
            }
            return lines.isEmpty ? nil : Feature(shape: .lines(lines), own: .text(kind.rawValue))
        }
        let records = try snapshot.records(drawn.shapes.filter { $0.count == 1 }.map(\.id))
        let byID = Dictionary(records.map { ($0.id, $0) }) { first, _ in first }
        for shape in drawn.shapes {
            if let position = shape.dot.map(MapPoint.init), id.contains(position) {
                features.append(dot(at: position, in: id, count: shape.count, record: byID[shape.id]))
                continue
            }
            // A feature has one type of geometry, so a shape with both becomes two. An empty one is not written.
            let parts: [VectorTileEncoder.Shape] = [
                .polygons(shape.geometry.polygons.map { $0.map(path) }), .lines(shape.geometry.lines.map(path)),
            ]
            features += parts.map { Feature(shape: $0, record: byID[shape.id].map(properties)) }
        }
        return features
    }

    private func properties(of record: Record) -> (id: Int64, values: [FieldValue]) {
        (record.id.row, fields.map(record.value))
    }

    private func dot(at position: MapPoint, in id: TileID, count: Int, record: Record? = nil) -> Feature {
        // Clients drop a point that rounding has put on the far edge.
        let steps = id.steps(to: position).rounded(.toNearestOrEven).clamped(
            lowerBound: .zero, upperBound: .init(repeating: Double(VectorTileEncoder.extent - 1)))
        return Feature(
            shape: .point(.init(Int(steps.x), Int(steps.y))), own: .integer(Int64(count)),
            record: record.map(properties))
    }
}

extension Layer {
    /// The fields that its tiles can have. A track's lines stand for many fixes, so they have none.
    var tileFields: [Field] { kind == .track ? [] : sharedFields }
}

extension TileID {
    /// A tile at the edge of the map also stands for all that lies beyond it.
    var bounds: Bounds {
        func corner(_ x: Int, _ y: Int) -> Coordinate {
            MapPoint(x: Double(x) / Double(1 << z), y: Double(y) / Double(1 << z)).coordinate
        }
        let (low, high) = (corner(x, y + 1), corner(x + 1, y))
        return Bounds(
            west: low.longitude, south: y + 1 == 1 << z ? -90 : low.latitude, east: high.longitude,
            north: y == 0 ? 90 : high.latitude)
    }

    /// Whether a point is in this tile, which on an edge is true of only one.
    fileprivate func contains(_ point: MapPoint) -> Bool {
        [point.x, point.y].map { min(1 << z - 1, Int($0 * Double(1 << z))) } == [x, y]
    }

    fileprivate func steps(to point: MapPoint) -> SIMD2<Double> {
        (SIMD2(point.x, point.y) * Double(1 << z) - SIMD2(Double(x), Double(y))) * Double(VectorTileEncoder.extent)
    }
}
