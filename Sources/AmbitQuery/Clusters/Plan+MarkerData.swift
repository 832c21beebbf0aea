import AmbitIndex

extension Plan {
    /// Sums up the query's cluster fields for each cell of a grid. The answer gives each marker the figures of its
    /// cluster.
    func clusterFigures(_ query: Query<some Any>, on grid: CellGrid, in layers: [SelectedLayer]) throws -> Planned<
        ([Cluster], inout [PlaceMarker]) -> Void
    > {
        let fields = try query.clusterFields.map { name in
            let parts = try layers.of(.places).compactMap { layer in
                try layer.schema.field(name).map { field in
                    let aggregator = try CellValuesAggregator(
                        of: FieldReader(field.key, of: layer.index), type: field.type, level: grid.level,
                        where: grid.touches)
                    return (type: field.type, cells: add(aggregator, over: layer.selection.withoutBox))
                }
            }
            return (name: name.name, parts: parts)
        }
        return answer {
            { clusters, markers in
                var owners: [UInt64: Int] = [:]
                for (number, cluster) in clusters.enumerated() {
                    for (column, row) in cluster.members { owners[Cell.key(column: column, row: row)] = number }
                }
                for (name, parts) in fields {
                    var sums = [CellValues](repeating: CellValues(), count: clusters.count)
                    for (column, row, values) in parts.lazy.flatMap(\.cells.result.pieces) {
                        if let owner = owners[Cell.key(column: column, row: row)] { sums[owner].add(values) }
                    }
                    for (marker, sum) in sums.enumerated() {
                        if parts.first?.type.isOrdered == true {
                            markers[marker].summaries[name] = Summary(sum.summary)
                        } else {
                            markers[marker].categories[name] = sum.counts.commonest(PlaceMarker.categoryLimit)
                        }
                    }
                }
            }
        }
    }

    /// Gives each marker of one place its values of these fields.
    func addFields(_ names: [FieldName<some Any>], to markers: inout [PlaceMarker], in layers: [SelectedLayer]) throws {
        let ids = names.isEmpty ? [] : markers.compactMap(\.recordID)
        for layer in layers.of(.places) {
            for name in names {
                let values = try layer.values(of: name, for: ids)
                for position in markers.indices {
                    if let value = markers[position].recordID.flatMap({ values[$0] }) {
                        markers[position].fields[name.name] = value
                    }
                }
            }
        }
    }
}

extension Plan.SelectedLayer {
    /// A field's value for each of these records that is in the layer. They are read from the rows, so should be few.
    package func values(of name: FieldName<some Any>, for ids: [RecordID]) throws -> [RecordID: FieldValue] {
        let rows = ids.filter { $0.layer == schema.id }.map(\.row).sorted()
        guard !rows.isEmpty, let field = schema.field(name) else { return [:] }
        let values = try FieldReader.Values(
            column: index.read(field.key, ids: rows),
            remainders: field.type == .number ? index.read(field.key.remainders, ids: rows).numbers : [])
        let pairs = rows.indices.map {
            (RecordID(layer: schema.id, row: rows[$0]), FieldValue(values[$0], as: field.type))
        }
        return Dictionary(pairs) { first, _ in first }
    }

    /// Whether every value of a field is an array, so that it is counted and filtered by its members.
    package func holdsArrays(in name: String) throws -> Bool {
        try schema.field(named: name).map { try $0.type == .text && index.summary(of: $0.key).hasOnlyArrays } ?? false
    }
}
