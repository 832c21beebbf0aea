import AmbitIndex

/// A part that a field plays for its records.
package enum FieldRole: String, Sendable {
    case name, description, time
}

/// One layer's table as it stands, whoever last altered it.
struct LayerSchema: Equatable {
    struct Column: Equatable {
        let name: String
        let type: FieldType
        /// What the sources call it. The first is the name that it is shown under.
        var fieldNames: [String] = []
        var role: FieldRole?

        var fieldName: String { fieldNames.first ?? name }
        var isAmbitsOwn: Bool { name.lowercased().hasPrefix("ambit_") }
    }

    /// A field as the index knows it.
    struct Field: Equatable {
        let name: String
        let key: ColumnKey
        let type: FieldType
    }

    let id: Int
    let name: String
    let kind: Layer.Kind
    let keyFields: [String]
    /// The table's first page, which differs once a copy has taken its place.
    let rootPage: Int64
    var columns: [Column] = []
    /// The columns of each unique index, with their collations. `REPLACE` deletes the rows that clash on one.
    var uniqueKeys: [[UniqueColumn]] = []
    /// The schema's version if the table has no integer primary key, since `VACUUM` may then renumber its rows.
    var renumberingMark: Int64?
    /// The SQL of the triggers that Ambit has put on the table, by name.
    var triggers: [String: String] = [:]

    struct UniqueColumn: Equatable {
        let name: String
        let collation: String
    }

    var table: String { name.sqlName }

    var indexKind: IndexKind {
        switch kind {
        case .places: .places
        case .track: .fixes
        case .shapes: .shapes
        }
    }

    func position(ofColumn name: String) -> Int? {
        columns.firstIndex { $0.name.utf8.elementsEqual(name.utf8, by: sameIgnoringASCIICase) }
    }

    /// SQL for a column that an outside writer may have left out when recreating the table.
    func sql(_ column: String, of row: String = "") -> String {
        position(ofColumn: column) == nil ? "NULL" : row + column.sqlName
    }

    /// SQL for a record's name, description or time: the column of that name, or else a field that plays the part.
    func sql(_ role: FieldRole) -> String {
        let standIns = columns.filter { $0.role == role && $0.name != role.rawValue }.map(\.name.sqlName)
        return standIns.isEmpty
            ? sql(role.rawValue) : "coalesce(\(([sql(role.rawValue)] + standIns).joined(separator: ", ")))"
    }

    /// The SQL and type of a field of the index, or nil if the table no longer has it.
    func source(of key: ColumnKey) -> (sql: String, type: FieldType)? {
        if key == .time { return (sql(.time), .time) }
        let position = key.rawValue - ColumnKey.field(0).rawValue
        guard columns.indices.contains(position) else { return nil }
        let column = columns[position]
        return (FieldRole(rawValue: column.name).map(sql) ?? column.name.sqlName, column.type)
    }

    /// The positions of the columns that hold a record's values.
    var valueColumns: [Int] {
        columns.indices.filter { !columns[$0].isAmbitsOwn && !(kind == .shapes && columns[$0].name == "geometry") }
    }

    var fieldNames: [String] { valueColumns.map { columns[$0].fieldName } }

    /// Finds a field by a source's name for it, then by its column, then in any letter case.
    func position(ofField name: String) -> Int? {
        let (candidates, folded) = (valueColumns, name.lowercased())
        return candidates.first { columns[$0].fieldNames.contains(name) } ?? candidates.first {
            columns[$0].name == name
        }
            ?? candidates.first { (columns[$0].fieldNames + [columns[$0].name]).contains { $0.lowercased() == folded } }
    }

    func field(named name: String) -> Field? {
        position(ofField: name).map {
            Field(name: columns[$0].fieldName, key: key(ofColumn: $0), type: columns[$0].type)
        }
    }

    func key(ofColumn position: Int) -> ColumnKey { columns[position].name == "time" ? .time : .field(position) }
}

/// SQLite folds the case of ASCII letters only.
func sameIgnoringASCIICase(_ one: UInt8, _ other: UInt8) -> Bool {
    one == other || one ^ other == 0x20 && (one | 0x20) &- 97 < 26
}
