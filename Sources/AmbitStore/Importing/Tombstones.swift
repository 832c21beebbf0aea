/// The tombstones of a layer's deleted and erased records, which keep an import from adding them again.
final class Tombstones {
    struct Record {
        let key: FieldValue
        /// Nil if it was erased.
        let id: FieldValue?
        let digest: RecordDigest
    }

    let hasErasures: Bool
    /// Whether only the key of some record is known, as in format 1.
    let hasUnknownRecords: Bool

    private let layer: FieldValue
    private let connection: Connection
    private let erased: ErasedKeys
    private let hasDeletions: Bool
    /// The latest id of each deleted record whose id is known, by its key, and all those ids.
    private var ids: (byKey: [FieldValue: FieldValue], all: Set<FieldValue>)?

    init(layer: Int, _ connection: Connection) throws {
        (self.layer, self.connection) = (FieldValue(layer), connection)
        erased = ErasedKeys(layer: layer, connection: connection)
        hasErasures = try !erased.isEmpty
        hasUnknownRecords =
            try connection.exists(
                "SELECT 1 FROM ambit_deletions LEFT JOIN ambit_deletion_digests USING (layer, key) WHERE layer = ? AND source ISNULL",
                FieldValue(layer))
        hasDeletions = try connection.exists("SELECT 1 FROM ambit_deletions WHERE layer = ?", FieldValue(layer))
    }

    var isEmpty: Bool { !hasDeletions && !hasErasures }

    func contains(_ key: FieldValue) throws -> Bool { try isDeleted(key) || hasErasures && erased.contains(key) }

    /// Whether the record with this id has been deleted. It may have been renumbered since it got its key.
    func contains(id: FieldValue, key: FieldValue) throws -> Bool {
        guard !isEmpty else { return false }
        if ids == nil {
            let sql =
                "SELECT key, id FROM ambit_deletion_digests JOIN ambit_deletions USING (layer, key) WHERE layer = ?"
            let pairs = try connection.all(sql, layer) { ($0.value(0), $0.value(1).asID) }
            ids = (Dictionary(pairs) { first, _ in first }, Set(pairs.map(\.1)))
        }
        if try contains(key), ids?.byKey[key] ?? id == id { return true }
        return key == id && ids?.all.contains(id) == true
    }

    /// The digest of the deleted or erased record that had this key.
    func digest(of key: FieldValue) throws -> RecordDigest? {
        guard try contains(key) else { return nil }
        return try connection.statement(
            "SELECT position, label FROM ambit_deletion_digests WHERE layer = ? AND key IN (?, ?)"
        ).first([layer, key, ErasedKeys.digest(of: key)]) { Self.digest(in: $0, at: 0) }
    }

    /// The tombstones of records from `source`, and those whose source is unknown.
    func records(of source: Int64) throws -> [Record] {
        guard !isEmpty else { return [] }
        return try connection.all(
            """
            SELECT key, coalesce(id, key), position, label FROM ambit_deletions
            LEFT JOIN ambit_deletion_digests USING (layer, key) WHERE layer = ?1 AND coalesce(source, ?2) = ?2
            UNION ALL
            SELECT e.digest, NULL, position, label FROM ambit_erasures e
            JOIN ambit_deletion_digests d ON d.layer = e.layer AND d.key = e.digest WHERE e.layer = ?1 AND source = ?2
            """, layer, .integer(source)
        ) { Record(key: $0.value(0), id: $0.isNull(1) ? nil : $0.value(1).asID, digest: Self.digest(in: $0, at: 2)) }
    }

    /// Updates a deleted record's tombstone after its source has changed the record. An erased record's is never
    /// updated.
    func update(id: FieldValue, _ digest: RecordDigest, from source: Int64, for key: FieldValue) throws {
        guard try isDeleted(key) else { return }
        try connection.run(
            "REPLACE INTO ambit_deletion_digests VALUES (?, ?, ?, ?, ?, ?)", layer, key, .integer(source), id,
            digest.position.map(FieldValue.integer) ?? .null, digest.label.map(FieldValue.integer) ?? .null)
    }

    private func isDeleted(_ key: FieldValue) throws -> Bool {
        try hasDeletions
            && connection.exists("SELECT 1 FROM ambit_deletions WHERE layer = ? AND key = ?", layer, key)
    }

    private static func digest(in row: Statement, at column: Int) -> RecordDigest {
        RecordDigest(
            position: row.isNull(column) ? nil : row.integer(column),
            label: row.isNull(column + 1) ? nil : row.integer(column + 1))
    }
}
