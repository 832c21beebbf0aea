import AmbitIndex
import AmbitSupport

/// Reads what the triggers have logged.
struct ChangeLog {
    let connections: ConnectionGroup

    /// The sequence number of the last entry.
    func end() throws -> Int64 { try connections.use { try $0.integer("SELECT max(sequence) FROM ambit_log") } ?? 0 }

    /// What has happened to the layer of `index` after the entry `sequence`, or nil if nothing has.
    func changes(to index: LayerIndex, of schema: LayerSchema, after sequence: Int64) throws -> RowChanges? {
        let first = try connections.use {
            try $0.integer("SELECT min(sequence) FROM ambit_log WHERE sequence > ?", .integer(sequence))
        }
        guard let first else { return nil }
        let (count, keys) = (try Int(end() - first) + 1, index.setup.rowKeys)
        func forEachEntry(in slice: Range<Int>, _ columns: [String], where test: String, _ body: (Statement) -> Void)
            throws
        {
            let sql =
                "SELECT \(columns.joined(separator: ", ")) FROM ambit_log "
                + "WHERE sequence BETWEEN ? AND ? AND layer = ? AND \(test)"
            let ends = [slice.lowerBound, slice.upperBound - 1].map { FieldValue.integer(first + Int64($0)) }
            try connections.use { try $0.statement(sql).forEach(ends + [FieldValue(schema.id)], body) }
        }

        let layout = CopyLayout(fields: index.setup.fields, of: schema)
        // The decoder wants the id first, and the values straight after it.
        let columns = ["record"] + (layout?.columns ?? []) + ["copy_mark"]
        let slices = try inSlices(of: count, inParallel: count > 2000) { slice in
            var changes: [(id: Int64, isCopied: Bool)] = []
            var decoder = RowDecoder(keys: keys, schema: schema, expecting: slice.count)
            try forEachEntry(in: slice, columns, where: "copy_mark IS NOT \(CopyLayout.repeatedMark)") { entry in
                let (id, isCopied) = (entry.integer(0), entry.integer(columns.count - 1) == layout?.mark)
                changes.append((id, isCopied))
                if isCopied { decoder.read(entry, id: id) }
            }
            return (changes: changes, copies: decoder.table)
        }
        let changes = Array(joining: slices.map(\.changes))
        guard !changes.isEmpty else { return nil }

        // With more changes than blocks, finding each one's block would spare few of them.
        var removals: [(id: Int64, position: Coordinate?)]? = count > index.blocks.count ? nil : []
        if removals != nil {
            try forEachEntry(in: 0..<count, ["record", "latitude", "longitude"], where: "existed") {
                removals?.append(($0.integer(0), $0.coordinate(1)))
            }
        }
        return RowChanges(changes, copies: slices.map(\.copies), removals: removals)
    }
}

/// How a changed place's indexed values are copied into its entry in the log.
///
/// Reading them from there is one short scan, where scattered rows would each cost a search and a page of the table.
/// A copy only saves time: a row whose last entry has none, or one in another layout, is read from the table.
struct CopyLayout {
    /// The log's columns for them: enough for a position and for the most fields that are saved with a block.
    private static let allColumns = (1...23).map { "copy_\($0)" }
    /// Marks an entry whose row the next entry names again, so that readers can pass over it.
    static let repeatedMark = -1

    /// The SQL of each value in the layer's table.
    let values: [String]
    /// Tells this layout from any other. It is above 0, which is what an entry without a copy reads as.
    let mark: Int64

    var columns: [String] { Array(Self.allColumns.prefix(values.count)) }

    /// Nil for fixes, which are seldom changed here and there, and for shapes, which are too large to copy. Nil too
    /// for a table whose index any change of the schema voids, as a change of these triggers would.
    init?(fields: [ColumnKey], of schema: LayerSchema) {
        values = RowDecoder(keys: schema.indexKind.rowKeys(with: fields), schema: schema, expecting: 0).values
        guard schema.kind == .places, schema.renumberingMark == nil, values.count <= Self.allColumns.count else {
            return nil
        }
        mark = Int64(StableHash(values.joined(separator: ",")).value >> 33 + 1)
    }
}
