import AmbitIndex

/// Collects the selected rows themselves, block by block. It gives up once there are more than `limit`.
struct RowsAggregator: Aggregator {
    private(set) var blocks: [(position: Int, rows: RowMask)] = []
    /// The number of selected rows. Past the limit, it is only a lower bound.
    private(set) var count = 0
    private let limit: Int

    init(limit: Int = .max) { self.limit = limit }

    func needs(node position: Int, of index: LayerIndex) -> Bool { count <= limit }

    mutating func add(node position: Int, of index: LayerIndex) -> Bool {
        guard case let size = index.tree.nodes[position].extent.count, size > limit else { return false }
        count += size
        return true
    }

    mutating func add(_ block: SelectedBlock) throws {
        guard count <= limit, case let rows = try block.rows(), !rows.isEmpty else { return }
        blocks.append((block.position, rows))
        count += rows.count
    }

    mutating func merge(_ other: RowsAggregator) { (blocks, count) = (blocks + other.blocks, count + other.count) }
}

/// One place, as a map draws it when there are few enough to show without clustering.
package struct PlaceDot {
    package let id: RecordID
    package let coordinate: Coordinate
    /// One for each field that was asked for, or nil where its layer has no such field.
    package let values: [FieldValue?]
}

extension Plan {
    /// The ids of all the selected records, in order.
    package func ids(in layers: [SelectedLayer]) throws -> [RecordID] {
        try layers.flatMap { layer in
            var rows: [Int64] = []
            try layer.selection.forEachID { row, _ in rows.append(row) }
            return rows.sorted().map { RecordID(layer: layer.schema.id, row: $0) }
        }
    }

    /// All of a query's places. It runs the plan straight away.
    package func dots(_ query: Query<Record>, with fields: [String] = []) throws -> [PlaceDot] {
        try dots(in: select(query), limit: .max, with: fields).get() ?? []
    }

    /// Each selected place that has a position, in the order of their ids. Nil if over `limit` places are selected.
    package func dots(in layers: [SelectedLayer], limit: Int, with fields: [String?] = []) -> Planned<[PlaceDot]?> {
        let parts = layers.of(.places).map { ($0, add(RowsAggregator(limit: limit), over: $0.selection)) }
        return answer {
            guard parts.reduce(0, { $0 + $1.1.result.count }) <= limit else { return nil }
            var dots: [PlaceDot] = []
            for (layer, part) in parts where part.result.count > 0 {
                let readers = try fields.map {
                    try $0.flatMap(layer.schema.field(named:)).map {
                        (try FieldReader($0.key, of: layer.index), $0.type)
                    }
                }
                for (position, rows) in part.result.blocks where layer.index.blocks[position].group != SortKey.unplaced
                {
                    try layer.index.setup.cancellation?.check()
                    let point = try layer.index.points(ofBlock: position)
                    let columns = try readers.map {
                        try $0.map { (values: try $0.values(ofBlock: position), type: $1) }
                    }
                    rows.forEachRow { row in
                        let (id, coordinate) = point(row)
                        let values = columns.map { $0.map { FieldValue($0.values[row], as: $0.type) } }
                        dots.append(
                            PlaceDot(
                                id: RecordID(layer: layer.schema.id, row: id), coordinate: coordinate, values: values))
                    }
                }
            }
            return dots.sorted { $0.id < $1.id }
        }
    }
}
