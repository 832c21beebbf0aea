import Foundation

/// How a file's `ambit_` tables differ from those of a new store in the same format.
struct SystemTables {
    private struct Entry {
        let name: String
        let sql: String
        let columns: String?
    }

    /// The file's format number. For a restored dump, which has none, it is the earliest format whose tables match.
    let format: Int64
    /// The tables and indexes that the file lacks, and the SQL that makes each.
    let missing: [(name: String, sql: String)]
    /// The tables that this version does not know, or knows with other columns.
    let unknown: [String]

    init(of connection: Connection) throws {
        let (found, marked) = try (Self.entries(of: connection), Migrations.format(of: connection))
        let latest = StoreFile.formatVersion
        let fits = try (marked == 0 ? Array(1...latest) : [min(marked, latest)]).map {
            try SystemTables(found: found, format: $0)
        }
        self = fits.first(where: \.unknown.isEmpty) ?? fits[fits.count - 1]
    }

    private init(found: [Entry], format: Int64) throws {
        let empty = try Connection(path: Connection.memoryPath)
        try Migrations(steps: Array(Migrations.released.steps.prefix(Int(format)))).apply(to: empty)
        let expected = try Self.entries(of: empty)
        self.format = format
        missing = expected.filter { entry in !found.contains { $0.name == entry.name } }.map { ($0.name, $0.sql) }
        unknown = found.filter { entry in
            entry.columns != nil && !expected.contains { $0.name == entry.name && $0.columns == entry.columns }
        }.map(\.name)
    }

    /// False if `ambit_layers` is missing, since nothing else says which tables are layers.
    var canBeCompleted: Bool { !missing.contains { $0.name == "ambit_layers" } }

    /// Creates the missing tables and indexes, empty.
    func complete(on connection: Connection) throws {
        guard canBeCompleted else { return }
        for (_, sql) in missing { try connection.execute(sql) }
    }

    private static func entries(of connection: Connection) throws -> [Entry] {
        try connection.all(
            """
            SELECT s.name, s.sql, (SELECT group_concat(name) FROM pragma_table_info(s.name, 'main')) FROM sqlite_schema s
            WHERE s.type IN ('table', 'index') AND s.name GLOB 'ambit_*' ORDER BY s.rowid
            """
        ) { Entry(name: $0.text(0) ?? "", sql: $0.text(1) ?? "", columns: $0.text(2)) }
    }
}
