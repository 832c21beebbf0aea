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

    /// Gives each marker of one place its values of these fields. They are read from the rows, since they are few.
    func addFields(_ names: [FieldName<some Any>], to markers: inout [PlaceMarker], in layers: [SelectedLayer]) throws {
        for layer in names.isEmpty ? [] : layers.of(.places) {
            let places = markers.indices.compactMap { position in
                markers[position].recordID.flatMap {
                    $0.layer == layer.schema.id ? (marker: position, row: $0.row) : nil
                }
            }.sorted { $0.row < $1.row }
            for name in names where !places.isEmpty {
                guard let field = layer.schema.field(name) else { continue }
                let values = try FieldReader.Values(
                    column: layer.index.read(field.key, ids: places.map(\.row)),
                    remainders: field.type == .number
                        ? layer.index.read(field.key.remainders, ids: places.map(\.row)).numbers : [])
                for (row, place) in places.enumerated() {
                    markers[place.marker].fields[name.name] = FieldValue(values[row], as: field.type)
                }
            }
        }
    }
}
