import AmbitSupport

/// Everything that an erasure removes from one state of a store. Making it changes nothing.
struct ErasurePlan {
    /// What goes from one layer.
    struct Part {
        let schema: LayerSchema
        /// The ids of the records that are in its table.
        var rows: Set<Int64> = []
        /// The selected copies of records, and of their earlier values.
        var copies: Set<RecordCopy> = []
        /// The copies that are erased only because the layer's whole trash is.
        var otherCopies: Set<RecordCopy> = []
        /// The keys of rows in `ambit_skipped`.
        var skipped: [Int64] = []
        var emptiesTrash = false

        /// The ids of the records of which nothing is to remain.
        var records: Set<Int64> { rows.union(copies.union(otherCopies).filter(\.isWhole).map(\.record)) }
    }

    private(set) var parts: [Part]
    private(set) var messages: [Int] = []
    private var attachments: [Int] = []
    private var corrections: [Int] = []
    /// Whether the trash of dropped layers goes too.
    let emptiesAllTrash: Bool

    init(_ erasure: Erasure, on connection: Connection, options: StoreConfiguration) throws {
        let catalogue = try Catalogue(reading: connection)
        let named = try erasure.query?.layers?.map { try catalogue.existingLayer(named: $0).id }
        let emptiesTrash = erasure.trash || erasure.query?.selectsWholeLayers == true
        emptiesAllTrash = emptiesTrash && named == nil
        parts = catalogue.layers.map { Part(schema: $0, emptiesTrash: emptiesTrash && named?.contains($0.id) != false) }
        func select() throws -> [Int: [Int64]] {
            try erasure.query?.selectedIDs(in: catalogue, on: connection, options: options) ?? [:]
        }

        let live = try select()
        var copies: [[RecordCopy]] = []
        for (index, schema) in catalogue.layers.enumerated() {
            let all = try RecordCopy.all(of: schema, on: connection)
            let ids = Set(erasure.records.filter { $0.layer == schema.id }.map(\.row))
            let present = try ids.filter {
                try connection.exists("SELECT 1 FROM \(schema.table) WHERE _rowid_ = ?", .integer($0))
            }
            parts[index].rows = present.union(live[schema.id] ?? [])
            parts[index].copies = Set(all.filter { ids.contains($0.record) })
            // The imported values of edited cells are not trash: the next refresh needs them.
            if parts[index].emptiesTrash { parts[index].otherCopies = Set(all.filter { $0.place != .edits }) }
            copies.append(all)
        }
        if erasure.query != nil, copies.contains(where: { !$0.isEmpty }) {
            let isInScope = catalogue.layers.map { named?.contains($0.id) != false }
            let shown = zip(copies, isInScope).map { $1 ? $0 : [] }
            let selected = try RecordCopy.showing(shown, inPlaceOf: catalogue.layers, on: connection, select)
            for (index, schema) in catalogue.layers.enumerated() {
                parts[index].copies.formUnion((selected[schema.id] ?? []).map { shown[index][Int($0) - 1] })
            }
        }
        try selectTexts(erasure, among: named, on: connection)
        try selectAttachments(erasure, among: named, in: AttachmentTable(connection: connection, catalogue: catalogue))
        corrections = try StoreSnapshot(on: connection, catalogue: catalogue, options: options).run { [parts] in
            try CorrectionMatcher.select(with: parts, query: erasure.query, in: $0)
        }
    }

    var report: ErasureReport {
        var report = ErasureReport(
            messages: messages.count, attachments: attachments.count, corrections: corrections.count)
        for part in parts {
            switch part.schema.kind {
            case .places: report.places += part.rows.count
            case .track: report.fixes += part.rows.count
            case .shapes: report.shapes += part.rows.count
            }
            let records = part.records
            report.trashed += records.count - part.rows.count + part.skipped.count
            report.versions += part.copies.union(part.otherCopies).count { !records.contains($0.record) }
        }
        return report
    }

    private mutating func selectAttachments(_ erasure: Erasure, among named: [Int]?, in table: AttachmentTable) throws {
        let records = Dictionary(uniqueKeysWithValues: parts.map { ($0.schema.id, $0.records) })
        let (listed, emptiesTrash) = (Set(erasure.records), erasure.trash || erasure.query?.selectsWholeLayers == true)
        attachments = try table.statuses().filter { status in
            let (layer, row) = (status.record.layer, status.record.row)
            if records[layer]?.contains(row) == true || listed.contains(status.record) { return true }
            // Nothing is left of a record that another program has deleted, so no query can rule it out.
            return named?.contains(layer) != false
                && (emptiesTrash && status.isTrash || erasure.query != nil && status.owner == .gone)
        }.map(\.id)
    }

    /// Finds the kept messages and the skipped records. They have no fields, so they are judged by their text.
    private mutating func selectTexts(_ erasure: Erasure, among named: [Int]?, on connection: Connection) throws {
        let any = "SELECT 1 FROM ambit_messages UNION ALL SELECT 1 FROM ambit_skipped"
        guard try connection.exists(any) else { return }
        let matcher = try TextMatcher(query: erasure.query, erasing: parts, on: connection)
        let names = parts.filter { named?.contains($0.schema.id) == true }.map { $0.schema.name.lowercased() }
        var found: [Int] = []
        try connection.statement("SELECT id, layer_name, received_at, body FROM ambit_messages").forEach([]) { row in
            let layer = (row.text(1) ?? "").lowercased()
            let isInScope = named == nil || names.contains(layer) || names.contains(layer + "_track")
            let text = row.withBytes(3) { String(decoding: $0, as: UTF8.self) }
            if erasure.messages || matcher.matches(text, time: row.seconds(2), isInScope: isInScope) {
                found.append(Int(row.integer(0)))
            }
        }
        messages = found
        for (index, part) in parts.enumerated() {
            let isInScope = named?.contains(part.schema.id) != false
            parts[index].skipped = try connection.all(
                "SELECT key, time, content FROM ambit_skipped WHERE layer = ?", FieldValue(part.schema.id)
            ) { row -> Int64? in
                part.emptiesTrash || matcher.matches(row.text(2) ?? "", time: row.seconds(1), isInScope: isInScope)
                    ? row.integer(0) : nil
            }.compactMap { $0 }
        }
    }
}

extension Query where Row == Record {
    fileprivate var selectsWholeLayers: Bool {
        viewport == nil && filter == nil && search.isEmpty && from == nil && to == nil
    }

    /// The ids of the selected rows, by the numbers of their layers.
    fileprivate func selectedIDs(in catalogue: Catalogue, on connection: Connection, options: StoreConfiguration) throws
        -> [Int: [Int64]]
    {
        try StoreSnapshot(on: connection, catalogue: catalogue, options: options).run { snapshot in
            var ids: [Int: [Int64]] = [:]
            for query in try [self] + queriesOfJourneys(in: catalogue) {
                for layer in try Plan(in: snapshot).select(query) {
                    try layer.selection.forEachID { id, _ in ids[layer.schema.id, default: []].append(id) }
                }
            }
            return ids
        }
    }

    /// Extra queries for Google Timeline's journeys. They have no position, so no box selects them, but their fields
    /// say where they start and end.
    private func queriesOfJourneys(in catalogue: Catalogue) throws -> [Query<Record>] {
        guard let box = viewport?.bounds else { return [] }
        let ends = ["start", "end"]
        let fields = ends.flatMap { ["\($0)_latitude", "\($0)_longitude"] }
        let named = try layers?.map { try catalogue.existingLayer(named: $0).id }
        let journeys = catalogue.layers.filter { layer in
            named?.contains(layer.id) != false && layer.name.hasSuffix("_activities")
                && fields.allSatisfy { layer.field(named: $0)?.type == .number }
                && fieldNames.allSatisfy { layer.field(named: $0) != nil }
        }
        guard !journeys.isEmpty else { return [] }
        let text = ends.map { end in
            "\(end)_latitude >= \(box.south) AND \(end)_latitude <= \(box.north) AND (\(end)_longitude >= \(box.west) "
                + "\(box.west <= box.east ? "AND" : "OR") \(end)_longitude <= \(box.east))"
        }
        let inBox = try Filter<Record>(parsing: text.joined(separator: " OR "))
        var query = self
        (query.viewport, query.layers) = (nil, journeys.map(\.name))
        query.filter = filter.map { $0 && inBox } ?? inBox
        return [query]
    }
}

extension ErasurePlan {
    /// Deletes all that the plan holds, and the saved index of each layer that could still show it.
    func apply(with rows: RowWriter) throws {
        let connection = rows.connection
        try connection.execute("PRAGMA secure_delete = ON")
        for part in parts { try part.apply(with: rows) }
        try rows.attachments.erase(attachments)
        for id in corrections { try rows.delete(id, fromSystemTable: CorrectionRow.table) }
        for id in messages { try MessageTable(connection: connection).erase(id) }
        if emptiesAllTrash {
            try Editor(rows: rows).emptyTrash()
            let layers = try connection.all("SELECT id FROM ambit_layers") { Int($0.integer(0)) }
            for dropped in Set(layers).subtracting(parts.map(\.schema.id)) {
                try SavedIndex.discard(layer: dropped, connection)
                for table in ["edits", "deletions", "deletion_digests", "recordings", "feed"] {
                    try connection.run("DELETE FROM ambit_\(table) WHERE layer = ?", FieldValue(dropped))
                }
            }
        }
        // The view that the explorer remembers has a position and the words of a search.
        try connection.saveSettings(["lastView": nil, "lastArea": nil])
        try connection.countErasure()
        // ANALYZE, if another program has run it, keeps samples of indexed values.
        if try connection.exists("SELECT 1 FROM sqlite_schema WHERE name = 'sqlite_stat4'") {
            try connection.run("DELETE FROM sqlite_stat4")
        }
    }
}

extension ErasurePlan.Part {
    fileprivate func apply(with writer: RowWriter) throws {
        let (connection, layer, records) = (writer.connection, FieldValue(schema.id), records)
        let allCopies = copies.union(otherCopies)
        // The log holds old values, and the saved index holds rows that the log says are gone.
        let isLogged = try connection.exists("SELECT 1 FROM ambit_log WHERE layer = ?", layer)
        guard
            emptiesTrash || isLogged || !schema.logsChanges || !records.isEmpty || !allCopies.isEmpty
                || !skipped.isEmpty,
            let schema = try writer.layers.layer(id: schema.id)
        else { return }

        try ChangeFeed.forget(layer: schema.id, connection)
        let keys = try self.keys(in: schema, on: connection)
        let (isListed, list) = ("IN (SELECT value FROM json_each(?))", FieldValue(listing: records))
        try connection.run("DELETE FROM \(schema.table) WHERE _rowid_ \(isListed)", list)
        for table in ["trash", "edits", "revision_cells"] {
            try connection.run("DELETE FROM ambit_\(table) WHERE layer = ? AND record \(isListed)", layer, list)
        }
        for copy in allCopies where !records.contains(copy.record) { try copy.erase(in: schema, on: connection) }
        try connection.run(
            "DELETE FROM ambit_skipped WHERE layer = ? AND key \(isListed)", layer, FieldValue(listing: skipped))
        let erased = ErasedKeys(layer: schema.id, connection: connection)
        for key in keys where key != .null { try erased.insert(key) }
        if schema.kind == .track { try eraseUnusedRecordings(of: schema, on: connection) }
        try SavedIndex.discard(layer: schema.id, connection)
    }

    /// The keys that no import may add again. Rows that only a refresh has removed are left out: if their source has
    /// them again one day, they are new records.
    private func keys(in schema: LayerSchema, on connection: Connection) throws -> [FieldValue] {
        var keys = try connection.all(
            "SELECT ambit_key FROM \(schema.table) WHERE _rowid_ IN (SELECT value FROM json_each(?))",
            FieldValue(listing: rows)
        ) { $0.value(0) }
        if schema.kind != .track {
            let label = (RecordDigest.labelColumns(of: schema).map(\.sqlName) + ["NULL", "NULL"]).joined(
                separator: ", ")
            keys += try connection.all(
                "SELECT \(schema.positionSQL.joined(separator: ", ")), coalesce(\(label)) FROM \(schema.table) "
                    + "WHERE \(schema.sql("ambit_source")) NOTNULL AND _rowid_ IN (SELECT value FROM json_each(?))",
                FieldValue(listing: rows)
            ) { ErasedKeys.key(of: RecordDigest(first: $0.value(0), second: $0.value(1), label: $0.value(2))) ?? .null }
        }
        keys += copies.filter { $0.place == .edits }.map { ErasedKeys.key(ofImportedValuesOf: $0.record) }
        for copy in copies.union(otherCopies.filter { $0.place == .trash }) where copy.isWhole {
            keys.append(try copy.cells(in: schema, on: connection)["ambit_key"] ?? .null)
        }
        if emptiesTrash {
            // Of a record that another program has deleted, the key is all that is left.
            keys += try connection.all("SELECT key FROM ambit_deletions WHERE layer = ?", FieldValue(schema.id)) {
                $0.value(0)
            }
        }
        return keys + skipped.map(FieldValue.integer)
    }

    private func eraseUnusedRecordings(of schema: LayerSchema, on connection: Connection) throws {
        let copied = ["trash", "revision_cells"].map {
            "SELECT value FROM ambit_\($0) WHERE layer = ?1 AND column_name = 'ambit_recording' AND value NOTNULL"
        }
        let used = ["SELECT ambit_recording FROM \(schema.table) WHERE ambit_recording NOTNULL"] + copied
        try connection.run(
            "DELETE FROM ambit_recordings WHERE layer = ?1 AND id NOT IN (\(used.joined(separator: " UNION ")))",
            FieldValue(schema.id))
    }
}
