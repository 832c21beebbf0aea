import Foundation

/// Another program's SQLite database, which is only read.
package final class ForeignDatabase {
    package struct Column {
        package let name: String
        /// In capitals.
        package let declaredType: String
        package let isPrimaryKey: Bool
    }

    private let connection: Connection

    /// Opens a copy that is the caller's to change, since reading a WAL writes side files.
    package init(copyAt path: String) throws {
        connection = try Connection(path: path)
        try connection.execute("PRAGMA query_only = ON; PRAGMA trusted_schema = OFF")
    }

    /// Whether the file is an Ambit store.
    ///
    /// It asks SQLite, because closing any other descriptor on an open store would drop this process's locks on it.
    package static func isStore(_ path: String) -> Bool {
        (try? Connection(path: path, immutable: true).integer("PRAGMA application_id")) == StoreFile.applicationID
    }

    /// The ordinary tables, in the order that they were made.
    package func tables() throws -> [String] {
        try connection.texts(
            """
            SELECT s.name FROM sqlite_schema s JOIN pragma_table_list t ON t.name = s.name AND t.type = 'table'
            WHERE s.type = 'table' AND s.name NOT GLOB 'sqlite_*' ORDER BY s.rowid
            """
        )
    }

    package func columns(of table: String) throws -> [Column] {
        try connection.all("SELECT name, upper(type), pk FROM pragma_table_xinfo(?)", .text(table)) {
            Column(name: $0.text(0) ?? "", declaredType: $0.text(1) ?? "", isPrimaryKey: $0.integer(2) > 0)
        }
    }

    package func forEachRow(of table: String, columns: [String], _ body: ([FieldValue]) throws -> Void) throws {
        let sql = "SELECT \(columns.map(\.sqlName).joined(separator: ", ")) FROM \(table.sqlName) NOT INDEXED"
        try connection.statement(sql).forEach([]) { try body(columns.indices.map($0.value)) }
    }
}
