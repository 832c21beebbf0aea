import AmbitIndex

/// One layer's table as it stands, whoever last altered it.
struct LayerSchema: Equatable, SourceLayer {
    struct Column: Equatable {
        let name: String
        let type: FieldType
        /// What the sources call it. The first is the name that it is shown under.
        var fieldNames: [String] = []
        /// What a source wants people to see in place of the name.
        var label: String?
        var roles: Set<FieldRole> = []
        /// Whether it is a built-in column that a source has filled, but whose role a user gave to another field.
        var isDisplaced = false

        /// The built-in column that it stands in for.
        var role: FieldRole? { [.name, .description, .time].first(where: roles.contains) }

        var fieldName: String { fieldNames.first ?? name }
        var isAmbitsOwn: Bool { name.lowercased().hasPrefix("ambit_") }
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
    /// The property of a developer's type that its positions stand for.
    var positionPath: PositionPath?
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
        columns.firstIndex { $0.name.isSameName(as: name) }
    }

    /// SQL for a column that an outside writer may have left out when recreating the table.
    func sql(_ column: String, of row: String = "") -> String {
        position(ofColumn: column) == nil ? "NULL" : row + column.sqlName
    }

    /// Two expressions: a shape's geometry and NULL, or else the latitude and the longitude.
    var positionSQL: [String] { kind == .shapes ? [sql("geometry"), "NULL"] : [sql("latitude"), sql("longitude")] }

    /// The columns that may give a record its name, description or time. The first that has a value does.
    func columns(playing role: FieldRole) -> [Column] {
        let own = columns.filter { role.hasColumn && $0.name == role.rawValue }
        let standIns = columns.filter { $0.roles.contains(role) && !own.contains($0) }
        return own.first?.isDisplaced == true ? standIns + own : own + standIns
    }

    func sql(_ role: FieldRole) -> String {
        let names = columns(playing: role).map(\.name.sqlName)
        return names.count > 1 ? "coalesce(\(names.joined(separator: ", ")))" : names.first ?? "NULL"
    }

    /// The SQL and type of a field of the index, or nil if the table no longer has it.
    func source(of key: ColumnKey) -> (sql: String, type: FieldType)? {
        if key == .time { return (sql(.time), .time) }
        let position = key.rawValue - ColumnKey.field(0).rawValue
        guard columns.indices.contains(position) else { return nil }
        let column = columns[position]
        let role = FieldRole(rawValue: column.name).flatMap { $0.hasColumn && !column.isDisplaced ? $0 : nil }
        return (role.map(sql) ?? column.name.sqlName, column.type)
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

    func field(named name: String) -> IndexedField? {
        position(ofField: name).map { position in
            let (column, key) = (columns[position], key(ofColumn: position))
            return IndexedField(
                name: column.fieldName, key: key, type: column.type, storesRemainders: exactSQL(of: key) != nil,
                exactKey: exactColumn(of: column).flatMap(self.position(ofColumn:)).map(self.key(ofColumn:)))
        }
    }

    func field(storing property: StoredProperty) -> IndexedField? { field(named: property.name) }

    var timeField: IndexedField {
        IndexedField(name: "time", key: .time, type: .time, storesRemainders: exactSQL(of: .time) != nil)
    }

    func searchedKeys(namesOnly: Bool) -> [ColumnKey] {
        let wanted = namesOnly ? columns(playing: .name) : columns
        return valueColumns.filter { columns[$0].type == .text && wanted.contains(columns[$0]) }.map(key(ofColumn:))
    }

    /// The name of the column that holds a column's exact values, if it has one.
    func exactColumn(of column: Column) -> String? {
        guard columns.contains(where: { $0.name.hasPrefix(StoredValue.exactColumn(of: "")) }) else { return nil }
        return position(ofColumn: StoredValue.exactColumn(of: column.name)).map { columns[$0].name }
    }

    /// The SQL of a field's exact values, if it has a column of them.
    func exactSQL(of key: ColumnKey) -> String? {
        let position = key.rawValue - ColumnKey.field(0).rawValue
        let sources =
            key == .time ? columns(playing: .time) : columns.indices.contains(position) ? [columns[position]] : []
        let names = sources.compactMap(exactColumn).map(\.sqlName)
        return names.count > 1 ? "coalesce(\(names.joined(separator: ", ")))" : names.first
    }

    func key(ofColumn position: Int) -> ColumnKey {
        columns[position].name == "time" && !columns[position].isDisplaced ? .time : .field(position)
    }
}
