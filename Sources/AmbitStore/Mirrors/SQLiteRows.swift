import AmbitSupport
import Foundation

/// A table or a `SELECT` of another program's database, in one read transaction.
struct SQLiteRows: RowSource {
    enum Selection {
        /// A table or a view, or the name of a Core Data entity.
        case table(String)
        case select(String, id: String)
    }

    let layout: MirrorLayout
    let identity = ""

    private let connection: Connection
    /// Selects the fields, and then the columns of the id.
    private let sql: String
    private let idCount: Int
    /// For a Core Data entity, whose history names its rows.
    private let hasHistory: Bool
    /// The Unix time from which numbers in a field of times count.
    private let epoch: Double

    init(_ selection: Selection, kind: Layer.Kind, position: PositionPath?, on connection: Connection) throws {
        let tables = try ForeignTable.all(on: connection)
        let source: ForeignTable
        switch selection {
        case .select(let sql, let id): source = try ForeignTable(select: sql, id: id, on: connection)
        case .table(let name):
            guard let table = tables.first(where: { $0.title.isSameName(as: name) || $0.name.isSameName(as: name) })
            else {
                throw AmbitError(
                    .badSource, about: name,
                    "\(connection.path) has no table \(name.quoted). \(suggestion(for: name, among: tables.map(\.title)))"
                )
            }
            source = try ForeignTable(table: table, on: connection)
        }
        let list = source.columns.map(\.sql) + source.id
        sql = "SELECT \(list.joined(separator: ", ")) FROM \(source.from)"
        let isCoreData = tables.contains(where: \.isEntity)
        hasHistory =
            try source.id == ["Z_PK"]
            && connection.exists("SELECT 1 FROM pragma_table_info('ACHANGE') WHERE name = 'ZENTITYPK'")
        (self.connection, idCount, epoch) = (
            connection, source.id.count, isCoreData ? Date.timeIntervalBetween1970AndReferenceDate : 0
        )
        let fields = try source.columns.map { column in
            try (column.name, Self.type(of: column, in: source.from, on: connection))
        }
        layout = try MirrorLayout(fields, kind: kind, position: position)
    }

    /// SQLite has no type for dates, so text that holds little else counts as one. An expression has no declared type.
    private static func type(of column: ForeignTable.Column, in from: String, on connection: Connection) throws
        -> FieldType
    {
        func declares(_ words: String...) -> Bool { words.contains { column.declaredType.contains($0) } }
        if declares("BOOL") { return .boolean }
        if declares("DATE", "TIME") { return .time }
        if declares("INT", "REAL", "FLOA", "DOUB", "NUM", "DEC") { return .number }
        if declares("BLOB") { return .text }
        let sample = try connection.all(
            "SELECT value FROM (SELECT \(column.sql) AS value FROM \(from) LIMIT 20000) WHERE value != '' LIMIT 100"
        ) { $0.value(0) }
        if sample.isEmpty { return .text }
        let dates = sample.count { $0.string.map { $0.utf8.count >= 10 && Timestamp(iso: $0) != nil } == true }
        if dates * 5 >= sample.count * 4 { return .time }
        return sample.allSatisfy { $0.double != nil } ? .number : .text
    }

    func historyToken(after earlier: String?) throws -> String? {
        try hasHistory ? String(connection.integer("SELECT max(Z_PK) FROM ACHANGE") ?? 0) : nil
    }

    /// A program such as the `sqlite3` shell writes no history, so this is never complete. If there is none, such a
    /// program must have made the change.
    func history(since token: String) throws -> RowHistory? {
        let ids = try connection.all(
            "SELECT ZENTITYPK FROM ACHANGE WHERE Z_PK > ? AND ZENTITYPK NOTNULL",
            Int64(token).map(FieldValue.integer) ?? .null
        ) { FieldValue.integer($0.integer(0)) }
        return ids.isEmpty ? nil : RowHistory(ids: ids, isComplete: false)
    }

    func read(_ ids: [FieldValue]?, into writer: MirrorWriter) throws {
        let (count, isTime) = (layout.fields.count, layout.fields.map { $0.type == .time })
        let listed = ids.map { FieldValue.text("[\($0.map(\.asText).joined(separator: ","))]") }
        let statement = try connection.statement(
            sql + (ids == nil ? "" : " WHERE Z_PK IN (SELECT value FROM json_each(?))"))
        try statement.forEach(listed.map { [$0] } ?? []) { row in
            guard idCount > 1 || !row.isNull(count) else {
                return writer.note("a row is left out, since its id is NULL.")
            }
            var digest = StableHash()
            for column in 0..<count { row.add(column, to: &digest) }
            try writer.put(
                key: key(of: row, from: count), digest: digest,
                id: (count..<count + idCount).map { value($0, of: row, isTime: false).asText }.joined(separator: ", ")
            ) {
                (0..<count).map { value($0, of: row, isTime: isTime[$0]) }
            }
        }
    }

    private func key(of row: Statement, from first: Int) -> Int64 {
        if idCount == 1, row.isInteger(first) { return row.integer(first) }
        var key = StableHash()
        for column in first..<first + idCount { row.add(column, to: &key) }
        return Int64(bitPattern: key.value)
    }

    private func value(_ column: Int, of row: Statement, isTime: Bool) -> FieldValue {
        let value = row.value(column)
        if case .data(let bytes) = value { return FieldValue(bytes.uuidText) }
        guard isTime, let number = value.double else { return value }
        // A count of seconds that is past the year 9999 is one of milliseconds.
        let seconds = [number + epoch, number / 1000].first(where: Timestamp.range.contains)
        return seconds.map { .time(Timestamp(seconds: $0).date) } ?? value
    }
}

extension Data {
    /// Core Data and GRDB store a UUID as its 16 bytes, and other blobs seldom have that length.
    ///
    /// On Linux, `UUID.uuidString` took a fifth of the time of mirroring a million rows.
    package var uuidText: String? {
        guard count == 16 else { return nil }
        // Unsafe so that the text is the only allocation. Sixteen bytes give exactly 36 characters.
        return withUnsafeBytes { bytes in
            String(unsafeUninitializedCapacity: 36) { text in
                text.initialize(repeating: UInt8(ascii: "-"))
                for digit in 0..<32 {
                    let value = bytes[digit / 2] >> (digit % 2 == 0 ? 4 : 0) & 15
                    text[digit + Swift.max(0, Swift.min(4, digit / 4 - 1))] = value + (value < 10 ? 48 : 55)
                }
                return 36
            }
        }
    }
}
