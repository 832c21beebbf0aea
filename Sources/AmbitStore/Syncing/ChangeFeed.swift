import AmbitSupport

/// Numbers the changes of one layer, for those who ask what has changed since a token.
///
/// `ambit_feed` has an entry for each record with a hash of its row, and one for each deleted record with its id. A
/// scan renumbers the entries whose rows differ. It looks only at the rows in the change log, unless the log may have
/// missed some. So it needs no trigger of its own, and a layer that nobody asks about pays nothing.
struct ChangeFeed {
    struct Entry {
        let sequence: Int64
        let record: RecordID
        /// The `id` field, by which an app knows the record.
        let id: StoredValue
        let isDeleted: Bool
    }

    /// A row of `ambit_feed_scans`.
    private struct Scan {
        /// The last entry that it numbered.
        var sequence: Int64 = 0
        /// A token names its scan by this too. A store that is restored from a backup uses later sequence numbers
        /// again, for other changes, but never this.
        var nonce: Int64 = 0
        /// While this stays the same, the change log has every change after `logSequence`.
        var logIdentity: String?
        var logSequence: Int64 = 0
    }

    /// A token expires once this many later scans have found changes.
    private static let keptScans = 10_000

    private let schema: LayerSchema
    private let connection: Connection
    private let layer: FieldValue

    init(of schema: LayerSchema, on connection: Connection) {
        (self.schema, self.connection, layer) = (schema, connection, FieldValue(schema.id))
    }

    /// Whether a scan would find nothing.
    var isCurrent: Bool {
        get throws {
            guard let last = try lastScan(), let identity = try logIdentity(), identity == last.logIdentity else {
                return false
            }
            return try !connection.exists(
                "SELECT 1 FROM ambit_log WHERE sequence > ? AND layer = ?", .integer(last.logSequence), layer)
        }
    }

    /// Numbers the changes since the last scan, which have come from `peer` if that is given. It needs a write transaction.
    func scan(from peer: String? = nil) throws {
        let (last, identity) = try (lastScan(), logIdentity())
        var next = last ?? Scan()
        func isCandidate(_ id: String) -> String {
            identity == nil || identity != last?.logIdentity
                ? "?2 NOTNULL" : "\(id) IN (SELECT record FROM ambit_log WHERE sequence > ?2 AND layer = ?1)"
        }
        func renumber(_ sequence: Int64, digest: Int64?) throws {
            next.sequence += 1
            try connection.run(
                "UPDATE ambit_feed SET sequence = ?, digest = ?, peer = ? WHERE layer = ? AND sequence = ?",
                .integer(next.sequence),
                digest.map(FieldValue.integer) ?? .null, FieldValue(peer), layer, .integer(sequence))
        }
        let deleted = try connection.integers(
            """
            SELECT sequence FROM ambit_feed f WHERE layer = ?1 AND digest NOTNULL AND \(isCandidate("record"))
            AND NOT EXISTS (SELECT 1 FROM \(schema.table) WHERE _rowid_ = f.record)
            """, layer, .integer(next.logSequence))
        for sequence in deleted { try renumber(sequence, digest: nil) }
        for change in try changedRows(where: isCandidate("t._rowid_"), after: next.logSequence) {
            // A record that is given another id counts as deleted under the old one.
            if let old = change.sequence { try renumber(old, digest: change.keepsID ? change.digest : nil) }
            guard change.sequence == nil || !change.keepsID else { continue }
            next.sequence += 1
            try connection.run(
                "INSERT INTO ambit_feed SELECT ?, ?, _rowid_, \(idSQL.cell), \(idSQL.exact), ?, ? FROM \(schema.table) t WHERE _rowid_ = ?",
                layer, .integer(next.sequence), .integer(change.digest), FieldValue(peer), .integer(change.row))
        }
        if next.sequence != last?.sequence { next.nonce = .random(in: 0 ... .max) }
        try connection.run(
            "REPLACE INTO ambit_feed_scans VALUES (?, ?, ?, ?, (SELECT coalesce(max(sequence), 0) FROM ambit_log))",
            layer,
            .integer(next.sequence), .integer(next.nonce), FieldValue(identity))
        try connection.run(
            """
            DELETE FROM ambit_feed_scans WHERE layer = ?1 AND sequence <= (
                SELECT sequence FROM ambit_feed_scans WHERE layer = ?1 ORDER BY sequence DESC LIMIT 1 OFFSET ?2)
            """, layer, FieldValue(Self.keptScans))
    }

    /// The entries after a token, with the rest of a page of changes. The feed must be current.
    func entries(since token: String?, excluding peer: String?, limit: Int) throws -> (
        all: [Entry], token: String, hasMore: Bool, startsOver: Bool
    ) {
        let (last, parts) = (try lastScan() ?? Scan(), token?.split(separator: "-").compactMap { Int64($0) } ?? [])
        let isValid =
            try parts.count == 3
            && connection.exists(
                "SELECT 1 FROM ambit_feed_scans WHERE layer = ? AND sequence = ? AND nonce = ?", layer,
                .integer(parts[0]),
                .integer(parts[1]))
        let entries = try connection.all(
            """
            SELECT sequence, record, id, exact_id, digest ISNULL FROM ambit_feed
            WHERE layer = ? AND sequence > ? AND (? OR digest NOTNULL) AND (peer = ?) IS NOT 1 ORDER BY sequence LIMIT ?
            """, layer, .integer(isValid ? parts[2] : 0), .boolean(isValid), FieldValue(peer), FieldValue(limit)
        ) {
            Entry(
                sequence: $0.integer(0), record: RecordID(layer: schema.id, row: $0.integer(1)),
                id: StoredValue(cell: $0.value(2), exact: $0.text(3)), isDeleted: $0.integer(4) == 1)
        }
        let end = entries.count == limit ? entries[limit - 1].sequence : last.sequence
        return (entries, "\(last.sequence)-\(last.nonce)-\(end)", end < last.sequence, !isValid)
    }

    /// Makes every token expire, and deletes the ids of deleted records.
    static func forget(layer: Int, _ connection: Connection) throws {
        for table in ["ambit_feed", "ambit_feed_scans"] {
            try connection.run("DELETE FROM \(table) WHERE layer = ?", FieldValue(layer))
        }
    }

    private var idSQL: (cell: String, exact: String) {
        let column = schema.column(ofField: "id")
        return (
            column.map { "t." + $0.name.sqlName } ?? "NULL",
            column.flatMap(schema.exactColumn).map { "t." + $0.sqlName } ?? "NULL"
        )
    }

    private func changedRows(where condition: String, after logSequence: Int64) throws
        -> [(row: Int64, digest: Int64, sequence: Int64?, keepsID: Bool)]
    {
        let names = schema.columns.map { StableHash($0.name) }
        let sql = """
            SELECT t._rowid_, f.sequence, f.digest, f.id IS \(idSQL.cell) AND f.exact_id IS \(idSQL.exact), t.*
            FROM \(schema.table) t LEFT JOIN ambit_feed f INDEXED BY ambit_feed_by_record
                ON f.layer = ?1 AND f.record = t._rowid_ AND f.digest NOTNULL
            WHERE \(condition)
            """
        var changed: [(Int64, Int64, Int64?, Bool)] = []
        try connection.statement(sql).forEach([layer, .integer(logSequence)]) { row in
            // Nulls are left out, so a new column changes only the rows that have a value in it.
            var digest: Int64 = 0
            for column in names.indices where !row.isNull(4 + column) {
                var hash = names[column]
                row.add(4 + column, to: &hash)
                digest &+= Int64(bitPattern: hash.value)
            }
            guard row.isNull(1) || row.integer(2) != digest else { return }
            changed.append((row.integer(0), digest, row.isNull(1) ? nil : row.integer(1), row.integer(3) == 1))
        }
        return changed
    }

    private func lastScan() throws -> Scan? {
        try connection.statement(
            "SELECT sequence, nonce, log_identity, log_sequence FROM ambit_feed_scans WHERE layer = ? ORDER BY sequence DESC LIMIT 1"
        ).first([layer]) {
            Scan(sequence: $0.integer(0), nonce: $0.integer(1), logIdentity: $0.text(2), logSequence: $0.integer(3))
        }
    }

    /// Saving the index empties the log, and only a change of the schema lets a write pass the triggers. It is nil if
    /// the log is incomplete anyway.
    private func logIdentity() throws -> String? {
        guard schema.logsChanges, !schema.evictsUnlogged else { return nil }
        return try
            "\(SavedIndex(of: schema, connection).generation) \(connection.integer("PRAGMA schema_version") ?? 0)"
    }
}
