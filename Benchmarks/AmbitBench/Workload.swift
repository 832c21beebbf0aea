import Ambit
import Foundation

/// What to time, as the scripts describe it.
struct Workload: Decodable {
    struct Pass: Decodable {
        let name: String
        let views: [View]
    }

    let cacheMegabytes: Int?

    let passes: [Pass]

    func open(_ url: URL) throws -> Store {
        var options = Store.Options()
        if let cacheMegabytes { options.cacheSize = cacheMegabytes << 20 }
        return try Store(at: url, options: options)
    }
}

/// One stop of the camera path, in the terms of `GET /api/view`.
struct View: Decodable {
    let bbox: [Double]
    let zoom: Double
    let layer: String?
    let `where`: String?
    let search: String?
    let measure: String?
    let category: String?
    let facet: [String]?
    let density: Double?
    let markers: Int?
    let sort: String?
    let from: Date?
    /// If it is set, the page of the list from this row on is timed, and not the frame.
    let offset: Int?
    /// The z, x and y of a tile.
    let tile: [Int]?

    func query() throws -> Query<Record> {
        var query = Query(
            viewport: Viewport(
                bounds: Bounds(west: bbox[0], south: bbox[1], east: bbox[2], north: bbox[3]), zoom: zoom),
            layers: layer.map { [$0] }, where: try self.where.map(Filter.init(parsing:)))
        (query.search, query.from) = (search ?? "", from)
        (query.measure, query.category) = (measure.map { FieldName($0) }, category.map { FieldName($0) })
        query.facets = (facet ?? []).map { Facet(FieldName($0)) }
        query.density = density.map { Density(cellSize: $0) }
        query.markerBudget = markers ?? (density == nil ? query.markerBudget : 0)
        query.sort = sort.map { Sort(FieldName($0.replacing(":desc", with: "")), descending: $0.hasSuffix(":desc")) }
        return query
    }
}

extension ContinuousClock.Instant {
    var millisecondsAgo: Double { (.now - self) / .milliseconds(1) }
}
