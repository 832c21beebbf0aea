// The triggers record every write, whichever program makes it. They use only plain SQL, so that they run in any client.
// They have no conflict clauses, since the statement that fires a trigger can override those.
extension LayerSchema {

    var hasCurrentTriggers: Bool { triggers.filter { !copyingNames.contains($0.key) } == allTriggers }

    /// Replaces the triggers that record edits and deletions, and leaves the logging triggers, on which the index
    /// depends.
    func renewHistoryTriggers(_ connection: Connection) throws {
        for (name, sql) in historyTriggers where triggers[name] != sql {
            try connection.execute("DROP TRIGGER IF EXISTS \(name.sqlName); \(sql)")
        }
    }

    /// SQLite fires the newest trigger first, so in this order a row is logged before it is copied.
    func install(_ wanted: [String: String], _ connection: Connection) throws {
        try dropTriggers(connection)
        for (_, sql) in wanted.sorted(by: { $0.key < $1.key }) { try connection.execute(sql) }
    }

    func dropTriggers(_ connection: Connection) throws {
        for name in Set(triggers.keys).union(allTriggers.keys).union(copyingNames) {
            try connection.execute("DROP TRIGGER IF EXISTS \(name.sqlName)")
        }
    }

    /// SQL that logs the rows which pass `condition` as about to change.
    func sqlToLogRows(where condition: String) -> String {
        "\(Self.log) SELECT \(id), _rowid_, 1, \(position(of: "")) FROM \(table) WHERE \(condition);"
    }

    fileprivate static let log = "INSERT INTO ambit_log (layer, record, existed, latitude, longitude)"

    private func position(of row: String) -> String {
        kind == .shapes ? "NULL, NULL" : "\(sql("latitude", of: row)), \(sql("longitude", of: row))"
    }

    private var copyingNames: [String] { ["ambit_\(id)_copy_insert", "ambit_\(id)_copy_update"] }

    var allTriggers: [String: String] { loggingTriggers.merging(historyTriggers) { first, _ in first } }

    var loggingTriggers: [String: String] {
        // REPLACE deletes the rows in its way without firing the delete trigger, so they are logged beforehand.
        let ownKey = position(ofColumn: "ambit_key") == nil ? [] : ["ambit_key = new.ambit_key"]
        let clashes =
            ownKey
            + uniqueKeys.map { key in
                key.map { "\($0.name.sqlName) = new.\($0.name.sqlName) COLLATE \($0.collation.sqlName)" }
                    .joined(separator: " AND ")
            }
        let logOld = "\(Self.log) VALUES (\(id), old._rowid_, 1, \(position(of: "old.")));"
        return definitions([
            ("replace", "BEFORE INSERT", nil, (["_rowid_ = new._rowid_"] + clashes).map(sqlToLogRows)),
            ("insert", "AFTER INSERT", nil, ["\(Self.log) VALUES (\(id), new._rowid_, 0, NULL, NULL);"]),
            (
                "update", "BEFORE UPDATE", nil,
                ["SELECT RAISE(ABORT, 'a record''s id never changes') WHERE new._rowid_ != old._rowid_;", logOld]
                    + clashes.map { sqlToLogRows(where: "\($0) AND _rowid_ != old._rowid_") }
            ),
            ("delete", "AFTER DELETE", nil, [logOld]),
        ])
    }

    /// The triggers that save the imported value of an edited cell and the key of a deleted row, so that a later import
    /// overwrites no edit and brings back no deleted record.
    private var historyTriggers: [String: String] {
        guard hasColumn("ambit_key"), hasColumn("ambit_source") else { return [:] }
        let edits = columns.filter { !$0.isSystem }.map { column in
            let (name, text) = (column.name.sqlName, column.name.sqlText)
            return
                "INSERT INTO ambit_edits SELECT \(id), old._rowid_, \(text), old.\(name) WHERE old.\(name) IS NOT new.\(name) "
                + "AND NOT EXISTS (SELECT 1 FROM ambit_edits WHERE layer = \(id) AND record = old._rowid_ AND column_name = \(text));"
        }
        func remember(_ rows: String) -> String {
            "INSERT INTO ambit_deletions (layer, key) SELECT \(id), gone FROM (\(rows)) WHERE gone NOTNULL "
                + "AND NOT EXISTS (SELECT 1 FROM ambit_deletions WHERE layer = \(id) AND key = gone);"
        }
        let replaced = "SELECT ambit_key AS gone FROM \(table) WHERE _rowid_ = new._rowid_ AND ambit_source NOTNULL"
        return definitions([
            ("keep_imported", "AFTER UPDATE", "old.ambit_source NOTNULL", edits),
            (
                "keep_deleted", "AFTER DELETE", "old.ambit_source NOTNULL",
                [remember("SELECT old.ambit_key AS gone")] + sqlToStoreDigest
            ),
            ("keep_replaced", "BEFORE INSERT", "new._rowid_ > 0", [remember(replaced)]),
        ])
    }

    /// SQL that stores a deleted row's ``RecordDigest``, by which the row is recognised if its source renumbers it.
    private var sqlToStoreDigest: [String] {
        guard let (sourceID, parts) = digestSQL else { return [] }
        return [
            "DELETE FROM ambit_deletion_digests WHERE layer = \(id) AND key = old.ambit_key;",
            "INSERT INTO ambit_deletion_digests SELECT \(id), old.ambit_key, old.ambit_source, "
                + "\(sourceID), \(RecordDigest.sql(for: kind)) FROM (SELECT \(parts)) WHERE old.ambit_key NOTNULL;",
        ]
    }

    /// For the row `old`, the id that its source gave it, and the three columns that its digest is made from.
    fileprivate var digestSQL: (sourceID: String, parts: String)? {
        guard keyFields.count == 1, let idColumn = position(ofField: keyFields[0]) else { return nil }
        func imported(_ column: String) -> String {
            "(SELECT CASE count(*) WHEN 0 THEN \(sql(column, of: "old.")) ELSE max(imported) END FROM ambit_edits "
                + "WHERE layer = \(id) AND record = old._rowid_ AND column_name = \(column.sqlText))"
        }
        let (first, second) =
            kind == .shapes ? (imported("geometry"), "NULL") : (imported("latitude"), imported("longitude"))
        let label = (RecordDigest.labelColumns(of: self).map(imported) + ["NULL", "NULL"]).joined(separator: ", ")
        return (imported(columns[idColumn].name), "\(first) AS a, \(second) AS b, coalesce(\(label)) AS c")
    }

    func definitions(_ parts: [(String, String, String?, [String])]) -> [String: String] {
        let named = parts.map { suffix, event, condition, statements in
            let name = "ambit_\(id)_\(suffix)"
            let head = "CREATE TRIGGER \(name) \(event) ON \(table)\(condition.map { " WHEN \($0)" } ?? "") BEGIN"
            return (name, ([head] + statements).joined(separator: "\n    ") + "\nEND")
        }
        return Dictionary(uniqueKeysWithValues: named)
    }
}

/// Statements that record a row's change as its layer's triggers would, in about a quarter of the time.
///
/// Without conflict clauses, a trigger must read the table that it writes, for which SQLite opens a temporary table each
/// time. These have such clauses. They serve while the triggers are suspended for a large edit.
struct ChangeRecorder {
    private let logOld: Statement
    private let logNew: Statement
    private let keepImported: Statement
    private let keepDeleted: [Statement]

    /// Nil if something else could change the table's rows meanwhile: another program's trigger, or a unique index.
    init?(of schema: LayerSchema, on connection: Connection) throws {
        let triggers = "SELECT count(*) FROM sqlite_schema WHERE type = 'trigger' AND tbl_name = ? COLLATE NOCASE"
        let indexes = #"SELECT 1 FROM pragma_index_list(?) WHERE "unique" AND name NOT GLOB 'ambit_*'"#
        guard schema.hasCurrentTriggers,
            try connection.integer(triggers, .text(schema.name)) == Int64(schema.triggers.count),
            try !connection.exists(indexes, .text(schema.name))
        else { return nil }
        let (id, imported) = (
            schema.id,
            "FROM \(schema.table) AS old WHERE old._rowid_ = ? AND old.ambit_source NOTNULL AND old.ambit_key NOTNULL"
        )
        logOld = try connection.statement(schema.sqlToLogRows(where: "_rowid_ = ?"))
        logNew = try connection.statement("\(LayerSchema.log) VALUES (\(id), ?, 0, NULL, NULL)")
        keepImported = try connection.statement("INSERT OR IGNORE INTO ambit_edits VALUES (\(id), ?, ?, ?)")
        // The offset keeps SQLite from working the digest's parts out again wherever they are used.
        let digest = schema.digestSQL.map { sourceID, parts in
            "REPLACE INTO ambit_deletion_digests SELECT \(id), key, source, id, \(RecordDigest.sql(for: schema.kind)) FROM "
                + "(SELECT old.ambit_key AS key, old.ambit_source AS source, \(sourceID) AS id, \(parts) \(imported) LIMIT 1 OFFSET 0)"
        }
        keepDeleted = try [
            "INSERT OR IGNORE INTO ambit_deletions (layer, key) SELECT \(id), old.ambit_key \(imported)", digest,
        ]
        .compactMap { try $0.map(connection.statement) }
    }

    func didInsert(_ row: Int64) throws { try logNew.run([.integer(row)]) }

    /// `imported` has the values that are about to be overwritten, if the row came from a source.
    func willUpdate(_ row: Int64, imported: [String: FieldValue]) throws {
        try logOld.run([.integer(row)])
        for (column, value) in imported { try keepImported.run([.integer(row), .text(column), value]) }
    }

    func willDelete(_ row: Int64) throws {
        for statement in [logOld] + keepDeleted { try statement.run([.integer(row)]) }
    }
}
