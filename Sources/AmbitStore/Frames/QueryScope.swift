import AmbitIndex

/// A query checked against one state of the store: its layers, and the records that it selects in each.
struct QueryScope {
    struct Part {
        let schema: LayerSchema
        let index: LayerIndex
        let selection: Selection
    }

    let parts: [Part]

    init(_ query: Query<Record>, in snapshot: Snapshot) throws {
        try Self.checkNumbers(of: query)
        let named = try query.layers.map { try Set($0.map { try snapshot.catalogue.existingLayer(named: $0).id }) }
        let schemas = snapshot.catalogue.layers.filter { named?.contains($0.id) ?? true }
        let names =
            (query.filter?.expression.fieldNames ?? [])
            + [query.measure?.name, query.sort?.field.name].compactMap { $0 }
        for name in names { try Self.requireField(name, in: schemas) }
        parts = try schemas.map { schema in
            var conditions =
                try query.filter.map { [try FilterCompiler(schema: schema).condition(for: $0.expression)] } ?? []
            if query.from != nil || query.to != nil {
                let first = query.from.map { Timestamp($0).seconds } ?? -.infinity
                let last = query.to.map { Timestamp($0).seconds.nextDown } ?? .infinity
                conditions.append(.number(.time, in: first <= last ? [first...last] : []))
            }
            let index = try snapshot.loader.index(of: schema)
            let selection = try Selection(
                layer: schema.id, index: index, condition: conditions.count == 1 ? conditions[0] : .all(conditions),
                bounds: query.viewport?.bounds)
            return Part(schema: schema, index: index, selection: selection)
        }
    }

    func parts(of kinds: Layer.Kind...) -> [Part] { parts.filter { kinds.contains($0.schema.kind) } }

    /// The layers whose records a list shows. Fixes would swamp places, so they are listed only on their own.
    var listedParts: [Part] { parts(of: .places, .shapes).isEmpty ? parts : parts(of: .places, .shapes) }

    static func requireField(_ name: String, in schemas: [LayerSchema]) throws {
        guard !schemas.contains(where: { $0.position(ofField: name) != nil }) else { return }
        var seen = Set<String>()
        let advice = suggestion(for: name, among: schemas.flatMap(\.fieldNames).filter { seen.insert($0).inserted })
        throw AmbitError(.unknownField, about: name, "There is no field \(name.quoted). \(advice)")
    }

    private static func checkNumbers(of query: Query<Record>) throws {
        func require(_ holds: Bool, _ message: @autoclosure () -> String) throws {
            if !holds { throw AmbitError(.invalidRequest, message()) }
        }
        if let viewport = query.viewport {
            let (box, zoom) = (viewport.bounds, viewport.zoom)
            try require(
                box.isValid,
                "The box \([box.west, box.south, box.east, box.north].map(\.spelled).joined(separator: ",")) is impossible; "
                    + "expected west, south, east, north, with south no greater than north.")
            try require(zoom >= 0 && zoom <= 30, "The zoom \(zoom.spelled) is outside 0...30.")
        }
        try require(query.limit >= 0 && query.dotLimit >= 0, "The limits on rows and dots cannot be negative.")
        try require(
            query.markerBudget >= 1 && query.vertexBudget >= 100,
            "A frame needs a budget of at least 1 marker and 100 vertices.")
    }
}
