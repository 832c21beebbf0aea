import AmbitSupport
import Foundation

/// The SQL that reads a table or a `SELECT` of another program's database. Core Data's tables get their names back.
struct ForeignTable {
    struct Name {
        let name: String
        /// Its Core Data entity's name, or else its own.
        let title: String
        let isEntity: Bool
    }

    struct Column {
        let name: String
        let sql: String
        let declaredType: String
    }

    let from: String
    private(set) var columns: [Column]
    /// The SQL of the columns that identify a row.
    private(set) var id: [String]

    /// The tables and views, without Core Data's own.
    static func all(on connection: Connection) throws -> [Name] {
        let names = try connection.texts(
            "SELECT name FROM sqlite_schema WHERE type IN ('table', 'view') AND name NOT GLOB 'sqlite_*' AND sql NOT LIKE 'CREATE VIRTUAL%'"
        )
        guard names.contains("Z_PRIMARYKEY") else { return names.map { Name(name: $0, title: $0, isEntity: false) } }
        let entities = try connection.texts("SELECT Z_NAME FROM Z_PRIMARYKEY")
        return names.filter { $0.hasPrefix("Z") && !$0.hasPrefix("Z_") }.map { name in
            Name(name: name, title: entities.first { "Z" + $0.uppercased() == name } ?? name, isEntity: true)
        }
    }

    init(select sql: String, id name: String, on connection: Connection) throws {
        // The line break ends a comment on the last line.
        from = "(\(sql.trimmingCharacters(in: .whitespacesAndNewlines.union([";"])))\n)"
        columns = try Self.columns(of: from, on: connection)
        guard let column = columns.first(where: { $0.name.isSameName(as: name) }) else {
            throw AmbitError(
                .badSource, about: name,
                "The mirror has no column \(name.quoted) for the ids of its rows. \(suggestion(for: name, among: columns.map(\.name)))"
            )
        }
        id = [column.sql]
    }

    init(table: Name, on connection: Connection) throws {
        guard try !connection.exists("SELECT 1 FROM sqlite_schema WHERE type = 'view' AND name = ?", .text(table.name))
        else {
            try self.init(select: "SELECT * FROM \(table.name.sqlName)", id: "id", on: connection)
            return
        }
        try self.init(ordinaryTable: table, on: connection)
    }

    private init(ordinaryTable table: Name, on connection: Connection) throws {
        from = table.name.sqlName
        columns = try Self.columns(of: from, on: connection)
        id = try connection.texts("SELECT name FROM pragma_table_info(?) WHERE pk ORDER BY pk", .text(table.name)).map(
            \.sqlName)
        if table.isEntity {
            try useCoreDataNames(of: table, on: connection)
        } else if id.isEmpty {
            id = ["_rowid_"]
            if !hasColumn("id") { columns.append(Column(name: "id", sql: "_rowid_", declaredType: "INTEGER")) }
        }
    }

    private func hasColumn(_ name: String) -> Bool { columns.contains { $0.name.isSameName(as: name) } }

    private static func columns(of from: String, on connection: Connection) throws -> [Column] {
        try connection.statement("SELECT * FROM \(from)").columns.map { name, type in
            // Only a blob of 16 bytes is kept, as a UUID. With this test, SQLite does not read a photo in order to skip it.
            let sql =
                type.contains("BLOB")
                ? "iif(length(\(name.sqlName)) = 16 OR typeof(\(name.sqlName)) != 'blob', \(name.sqlName), NULL)"
                : name.sqlName
            return Column(name: name, sql: sql, declaredType: type)
        }
    }

    private mutating func useCoreDataNames(of table: Name, on connection: Connection) throws {
        let attributes = columns.filter { !$0.name.hasPrefix("Z_") }
        columns = attributes.compactMap { column in
            // Sub-entities share their table, and those that each have a position get ZLATITUDE, ZLATITUDE1 and so on.
            let isAxis = ["ZLATITUDE", "ZLONGITUDE"].contains
            guard !isAxis(String(column.name.dropLast())) || column.name.last?.isNumber != true else { return nil }
            let twins = attributes.filter {
                isAxis(column.name) && $0.name.dropLast() == column.name && $0.name.last?.isNumber == true
            }
            return Column(
                name: column.name.hasPrefix("Z") ? column.name.dropFirst().lowercased() : column.name,
                sql: twins.isEmpty ? column.sql : "coalesce(\(([column] + twins).map(\.sql).joined(separator: ", ")))",
                declaredType: column.declaredType)
        }
        columns.insert(Column(name: hasColumn("id") ? "pk" : "id", sql: "Z_PK", declaredType: "INTEGER"), at: 0)
        id = ["Z_PK"]
        let children = "SELECT 1 FROM Z_PRIMARYKEY p JOIN Z_PRIMARYKEY c ON c.Z_SUPER = p.Z_ENT WHERE p.Z_NAME = ?"
        if try !hasColumn("entity") && connection.exists(children, .text(table.title)) {
            let sql = "(SELECT Z_NAME FROM Z_PRIMARYKEY p WHERE p.Z_ENT = \(from).Z_ENT)"
            columns.append(Column(name: "entity", sql: sql, declaredType: "TEXT"))
        }
    }
}
