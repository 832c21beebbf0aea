import AmbitUI

struct Listing: Storable {
    enum Kind: String, Codable, CaseIterable { case flat, house, loft }

    let id: Int
    var name: String
    var price: Int
    var kind: Kind
    var coordinate: Coordinate

    static let samples = (1...20_000).map { id in
        Listing(
            id: id, name: "\(id % 90 + 1) \(["Oak Road", "Rue Émile", "Mill Lane", "Oakleaf Way"][id % 4])",
            price: .random(in: 90...400) * .random(in: 8...30) * 100, kind: Kind.allCases[id % 3],
            coordinate: Coordinate(latitude: .random(in: 51.3...51.7), longitude: .random(in: -0.5...0.2)))
    }
}

struct ListingSearch {
    var prices: Range<Double>?
    var kinds: Set<Listing.Kind> = []
    var text = ""
    var area: [Coordinate] = []

    var query: Query<Listing> {
        var query = Query(Listing.self).sorted(by: \.price)
        query.filter = Filter(allOf: [
            prices.map { Filter(\.price, within: $0) }, kinds.isEmpty ? nil : Filter(\.kind, in: kinds),
            area.count < 3 ? nil : Filter(within: .polygon(area)),
        ])
        (query.search, query.sortsByRelevance) = (text, true)
        (query.facets, query.clusterFields) = ([Facet(\.price), Facet(\.kind)], [FieldName(\.price)])
        return query
    }
}
