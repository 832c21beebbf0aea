import AmbitIndex
import AmbitSupport

/// Reads what the triggers have logged.
struct ChangeLog {
    /// For a sequence number, the numbers of the later entries, grouped by layer.
    typealias EntriesByLayer = Memo<Int64, [Int: [Int64]]>

    let connections: ConnectionGroup
    /// Shared by all the layers of one state. If it is nil, each layer scans the log for itself.
    let entriesByLayer: EntriesByLayer?

    /// The log has no index by layer. A few layers can each scan all of it, but many must share one scan.
    static func entriesByLayer(layerCount: Int) -> EntriesByLayer? { layerCount > 16 ? Memo() : nil }

    /// The sequence number of the last entry.
    func end() throws -> Int64 { try connections.use { try $0.integer("SELECT max(sequence) FROM ambit_log") } ?? 0 }

    /// What has happened to the layer of `index` after the entry `sequence`, or nil if nothing has.
    func changes(to index: LayerIndex, of schema: LayerSchema, after sequence: Int64) throws -> RowChanges? {
        let listed = try entriesByLayer?.value(for: sequence, unless: nil) { try groupedEntries(after: sequence) }[
            schema.id, default: []]
        let first = try connections.use {
            try $0.integer("SELECT min(sequence) FROM ambit_log WHERE sequence > ?", .integer(sequence))
        }
        guard let first, listed?.isEmpty != true else { return nil }
        let (count, keys) = (try listed?.count ?? Int(end() - first) + 1, index.setup.rowKeys)
        func forEachEntry(in slice: Range<Int>, _ columns: [String], where test: String, _ body: (Statement) -> Void)
            throws
        {
            let wanted = listed == nil ? "BETWEEN ? AND ?" : "IN (SELECT value FROM json_each(?))"
            let sql =
                "SELECT \(columns.joined(separator: ", ")) FROM ambit_log WHERE sequence \(wanted) AND layer = ? AND \(test)"
            let ends = [slice.lowerBound, slice.upperBound - 1].map { FieldValue.integer(first + Int64($0)) }
            let values = listed.map { [FieldValue(listing: $0[slice])] } ?? ends
            try connections.use { try $0.statement(sql).forEach(values + [FieldValue(schema.id)], body) }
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

        // The old positions tell which blocks hold the removed rows. With more changes than blocks, nearly all blocks
        // are affected anyway.
        var removals: [(id: Int64, position: Coordinate?)]? = count > index.blocks.count ? nil : []
        if removals != nil {
            try forEachEntry(in: 0..<count, ["record", "latitude", "longitude"], where: "existed") {
                removals?.append(($0.integer(0), $0.coordinate(1)))
            }
        }
        return RowChanges(changes, copies: slices.map(\.copies), removals: removals)
    }

    private func groupedEntries(after sequence: Int64) throws -> [Int: [Int64]] {
        var entries: [Int: [Int64]] = [:]
        try connections.use {
            try $0.statement("SELECT layer, sequence FROM ambit_log WHERE sequence > ?").forEach([.integer(sequence)]) {
                entries[Int($0.integer(0)), default: []].append($0.integer(1))
            }
        }
        return entries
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
    /// A hash that identifies this layout. It is above 0, since an entry without a copy reads as 0.
    let mark: Int64

    var columns: [String] { Array(Self.allColumns.prefix(values.count)) }

    /// Returns nil for tracks, whose edits are seldom scattered, and for shapes, which are too large to copy. It is nil
    /// too for a table without stable row ids, since installing these triggers would invalidate its index.
    init?(fields: [ColumnKey], of schema: LayerSchema) {
        values = RowDecoder(keys: schema.indexKind.rowKeys(with: fields), schema: schema, expecting: 0).values
        guard schema.kind == .places, schema.unstableRowIDsVersion == nil, values.count <= Self.allColumns.count else {
            return nil
        }
        mark = Int64(StableHash(values.joined(separator: ",")).value >> 33 + 1)
    }
}

extension LayerSchema {
    func installTriggers(_ connection: Connection) throws {
        try install(allTriggers(copying: SavedIndex.chooseFields(of: self, connection)), connection)
    }

    /// Makes the triggers copy `fields` into the log from now on. The saved index and the log must be complete when
    /// this is called.
    func startCopying(_ fields: [ColumnKey], _ connection: Connection) throws {
        let wanted = allTriggers(copying: fields)
        if triggers != wanted { try install(wanted, connection) }
    }

    private func allTriggers(copying fields: [ColumnKey]) -> [String: String] {
        guard let layout = CopyLayout(fields: fields, of: self) else { return allTriggers }
        let ofRow = "layer = \(id) AND record = new._rowid_"
        let isLatest = "sequence = (SELECT max(sequence) FROM ambit_log) AND \(ofRow)"
        let (columns, values) = (layout.columns.joined(separator: ", "), layout.values.joined(separator: ", "))
        let statements = [
            // The values come from the table and not from `new`, since another trigger may have changed the row
            // meanwhile.
            "UPDATE ambit_log SET (copy_mark, \(columns)) = (SELECT \(layout.mark), \(values) FROM \(table) "
                + "WHERE _rowid_ = new._rowid_) WHERE \(isLatest);",
            // REPLACE and upsert log a row twice in succession, so the first entry is marked as redundant.
            "UPDATE ambit_log SET copy_mark = \(CopyLayout.repeatedMark) "
                + "WHERE sequence = (SELECT sequence - 1 FROM ambit_log WHERE \(isLatest)) AND \(ofRow);",
        ]
        return definitions([
            ("copy_insert", "AFTER INSERT", nil, statements), ("copy_update", "AFTER UPDATE", nil, statements),
        ]).merging(allTriggers) { first, _ in first }
    }

}
