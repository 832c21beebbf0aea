/// The records of a source that differ from the rows under their keys. They may be millions, so they wait in a
/// temporary table.
final class ChangedRecords {
    private(set) var entries: [RecordPairing.Entry] = []
    private let connection: Connection
    private let width: Int
    private let insert: Statement

    init(width: Int, _ connection: Connection) throws {
        (self.width, self.connection) = (width, connection)
        let columns = ["key", "own_key"] + (0..<width).map { "value_\($0)" }
        try connection.execute(
            "CREATE TEMP TABLE ambit_changed (\(columns.joined(separator: ", ")))")
        insert = try connection.statement(
            "INSERT INTO ambit_changed VALUES (\(columns.map { _ in "?" }.joined(separator: ", ")))")
    }

    func add(_ values: [FieldValue], key: FieldValue, ownKey: FieldValue, as entry: RecordPairing.Entry) throws {
        try insert.run([key, ownKey] + values)
        entries.append(entry)
    }

    /// The hash of each record's id, by what would be left of its key if it had been erased.
    func idsByErasedKey() throws -> [FieldValue: UInt64] {
        let keys = try connection.all("SELECT key FROM ambit_changed ORDER BY rowid") {
            ErasedKeys.digest(of: $0.value(0))
        }
        return Dictionary(zip(keys, entries.map { $0.id ?? 0 })) { first, _ in first }
    }

    /// Hands over each record, with its place among the entries and its two keys, and then drops the table.
    func drain(_ body: (Int, [FieldValue], _ key: FieldValue, _ ownKey: FieldValue) throws -> Void) throws {
        var index = 0
        try connection.statement("SELECT * FROM ambit_changed ORDER BY rowid").forEach([]) { row in
            try body(index, (0..<width).map { row.value($0 + 2) }, row.value(0), row.value(1))
            index += 1
        }
        try connection.execute("DROP TABLE ambit_changed")
    }
}
