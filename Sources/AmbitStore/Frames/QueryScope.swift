import AmbitIndex
import Foundation

/// A query checked against one state of the store: its layers, and the records that it selects in each.
struct QueryScope {
    struct Part {
        let schema: LayerSchema
        let index: LayerIndex
        let selection: Selection
    }

    let parts: [Part]
    let records: RecordReader

    /// With `cells`, it selects only the places that lie in them.
    init<Row>(_ query: Query<Row>, in snapshot: Snapshot, placesIn cells: CellSet? = nil) throws {
        try Self.checkNumbers(of: query)
        let schemas = try Self.layers(of: query, in: snapshot.catalogue).filter { cells == nil || $0.kind == .places }
        let search = query.search.isEmpty ? nil : SearchText(query.search)
        records = RecordReader(snapshot.connection, layers: schemas)
        parts = try schemas.map { schema in
            var conditions = cells.map { [Condition.inCells($0)] } ?? []
            let index = try snapshot.loader.index(of: schema)
            if let filter = query.filter?.expression.resolvingDays(by: query.localMidnights[schema.id], in: schema) {
                conditions.append(try FilterCompiler(schema: schema, index: index).condition(for: filter))
            }
            if let ranges = query.timeRanges[schema.id] {
                conditions.append(.number(.time, in: ranges))
            } else if query.from != nil || query.to != nil {
                conditions.append(Self.condition(from: query.from, to: query.to, in: schema))
            }
            conditions += search?.conditions(for: schema, namesOnly: query.searchesNamesOnly) ?? []
            let selection = try Selection(
                layer: schema.id, index: index, condition: .joining(conditions), bounds: query.viewport?.bounds)
            return Part(schema: schema, index: index, selection: selection)
        }
    }

    func parts(of kinds: Layer.Kind...) -> [Part] { parts.filter { kinds.contains($0.schema.kind) } }

    /// The layers whose records a list shows. Fixes would swamp places, so they are listed only on their own.
    var listedParts: [Part] { parts(of: .places, .shapes).isEmpty ? parts : parts(of: .places, .shapes) }

    private static func condition(from: Date?, to: Date?, in schema: LayerSchema) -> Condition {
        let times = NumberFilter(LayerSchema.Field(name: "time", key: .time, type: .time), of: schema)
        let ends: [(Relation, Date?)] = [([.greater, .equal], from), (.less, to)]
        return .joining(
            ends.compactMap { relation, date in
                guard let date else { return nil }
                // Times are kept to the microsecond, but for those of a developer's type.
                let remainder = schema.storesRemainders(of: .time) ? (try? StoredValue(encoding: date))?.remainder : nil
                let seconds = ExactNumber(rounded: Timestamp(date).seconds, remainder: remainder ?? 0)
                return seconds.rounded.isNaN ? .never : times.condition(relation, .number(seconds))
            })
    }

    /// The query's layers, once it is sure that they, and the fields that it names, exist.
    private static func layers<Row>(of query: Query<Row>, in catalogue: Catalogue) throws -> [LayerSchema] {
        let isStrict = !query.rowType.isDevelopers
        let named = try query.layers?.compactMap {
            isStrict ? try catalogue.existingLayer(named: $0) : catalogue.layer(named: $0)
        }.map(\.id)
        let schemas = catalogue.layers.filter { named?.contains($0.id) ?? true }
        for name in isStrict ? query.fieldNames : []
        where !schemas.contains(where: { $0.position(ofField: name) != nil }) {
            throw AmbitError.unknownField(name, in: schemas)
        }
        return schemas
    }

    private static func checkNumbers<Row>(of query: Query<Row>) throws {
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
        try require(
            min(query.limit, query.dotLimit, query.flaggedLimit) >= 0,
            "The limits on rows, dots and flagged fixes cannot be negative.")
        try require(
            query.markerBudget >= 1 && query.vertexBudget >= 100,
            "A frame needs a budget of at least 1 marker and 100 vertices.")
    }
}

extension Query {
    /// The fields that it filters, sorts, measures or counts by.
    var fieldNames: [String] {
        (filter?.expression.fieldNames ?? []) + [measure, category, sort?.field].compactMap { $0?.name }
    }
}

extension AmbitError {
    static func unknownField(_ name: String, in schemas: [LayerSchema]) -> AmbitError {
        let advice = suggestion(for: name, among: schemas.flatMap(\.fieldNames).uniqued())
        return AmbitError(.unknownField, about: name, "There is no field \(name.quoted). \(advice)")
    }
}
