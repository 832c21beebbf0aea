import AmbitIndex

/// The current columns, indexes and triggers of one layer's table, which any program may have altered.
struct LayerSchema: Equatable, SourceLayer {
    struct Column: Equatable {
        let name: String
        let type: FieldType
        /// The field names that sources use for it. The first is the one that is shown.
        var fieldNames: [String] = []
        /// What a source wants people to see in place of the name.
        var label: String?
        var roles: Set<FieldRole> = []
        /// Whether it is a built-in column that a source has filled, but whose role a user gave to another field.
        var isDisplaced = false

        /// The role of a built-in column (name, description or time) that this column also supplies.
        var role: FieldRole? { [.name, .description, .time].first(where: roles.contains) }

        var fieldName: String { fieldNames.first ?? name }
        var isSystem: Bool { name.utf8.lazy.map { $0 &- 65 < 26 ? $0 | 0x20 : $0 }.starts(with: "ambit_".utf8) }
    }

    let id: Int
    let name: String
    let kind: Layer.Kind
    let keyFields: [String]
    /// The table's root page. It changes when the table is replaced by a copy.
    let rootPage: Int64
    var columns: [Column] = []
    /// The columns of each unique index, with their collations. `REPLACE` deletes the rows that clash on one.
    var uniqueKeys: [[UniqueColumn]] = []
    /// Nil if the table has an integer primary key. Otherwise `VACUUM` may renumber its rows, so this is the
    /// `schema_version`, which makes any change of the schema invalidate the index.
    var unstableRowIDsVersion: Int64?
    /// For a layer of an app's own type, the property that is stored in the position columns.
    var positionPath: PositionPath?
    /// For such a layer of shapes, the property that is stored in the geometry column.
    var shapeProperty: String?
    /// The SQL of the triggers that Ambit has put on the table, by name.
    var triggers: [String: String] = [:]
    /// Whether the triggers that log changes are intact. If not, the saved index and the log may have missed some.
    var logsChanges = false
    /// Whether a unique index has only expressions. The triggers cannot find the rows that `REPLACE` evicts through it.
    var evictsUnlogged = false
    /// The column of the index that has the records' times. A ``Restriction`` that hides some of them names another.
    var timeKey = ColumnKey.time

    struct UniqueColumn: Equatable {
        let name: String
        let collation: String
    }

    /// The role under which `ambit_roles` has the ``shapeProperty``.
    static let shapeRole = "geometry_property"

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

    func hasColumn(_ name: String) -> Bool { position(ofColumn: name) != nil }
    func column(named name: String) -> Column? { position(ofColumn: name).map { columns[$0] } }
    func column(ofField name: String) -> Column? { position(ofField: name).map { columns[$0] } }

    /// The quoted column, or `NULL` if another program has recreated the table without it.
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
        columns.indices.filter { !columns[$0].isSystem && !(kind == .shapes && columns[$0].name == "geometry") }
    }

    var fieldColumns: [Column] { valueColumns.map { columns[$0] } }
    var fieldNames: [String] { fieldColumns.map(\.fieldName) }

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
        IndexedField(name: "time", key: timeKey, type: .time, storesRemainders: exactSQL(of: timeKey) != nil)
    }

    func searchedKeys(namesOnly: Bool) -> [ColumnKey] {
        let wanted = namesOnly ? columns(playing: .name) : columns
        return valueColumns.filter { columns[$0].type == .text && wanted.contains(columns[$0]) }.map(key(ofColumn:))
    }

    private var hasExactColumns: Bool {
        let prefix = StoredValue.exactColumn(of: "").utf8
        return columns.indices.contains { columns[$0].name.utf8.starts(with: prefix) }
    }

    /// The name of the companion column that holds the digits which `column` rounds away, if there is one.
    func exactColumn(of column: Column) -> String? {
        guard hasExactColumns else { return nil }
        return position(ofColumn: StoredValue.exactColumn(of: column.name)).map { columns[$0].name }
    }

    /// The SQL of a field's exact values, if it has a column of them.
    func exactSQL(of key: ColumnKey) -> String? {
        guard hasExactColumns else { return nil }
        let position = key.rawValue - ColumnKey.field(0).rawValue
        let sources =
            key == .time ? columns(playing: .time) : columns.indices.contains(position) ? [columns[position]] : []
        let names = sources.compactMap(exactColumn).map(\.sqlName)
        return names.count > 1 ? "coalesce(\(names.joined(separator: ", ")))" : names.first
    }

    func update(row: Int64, columns: [String], to values: [FieldValue], _ connection: Connection) throws {
        let assignments = columns.map { "\($0.sqlName) = ?" }.joined(separator: ", ")
        try connection.statement("UPDATE \(table) SET \(assignments) WHERE _rowid_ = ?").run(values + [.integer(row)])
    }

    func sqlToInsert(rows count: Int, into columns: [String]) -> String {
        let row = "(\(columns.map { _ in "?" }.joined(separator: ", ")))"
        return
            "INSERT INTO \(table) (\(columns.map(\.sqlName).joined(separator: ", "))) VALUES \(repeatElement(row, count: count).joined(separator: ", "))"
    }

    func geometry(ofRow row: Int64, _ connection: Connection) throws -> Geometry? {
        try connection.statement("SELECT \(sql("geometry")) FROM \(table) WHERE _rowid_ = ?").first([.integer(row)]) {
            $0.geometry(0)
        } ?? nil
    }

    func key(ofColumn position: Int) -> ColumnKey {
        columns[position].name == "time" && !columns[position].isDisplaced ? .time : .field(position)
    }

    /// The field that has each role. A built-in column counts only if a source has filled it or it was given the role.
    var roles: [FieldRole: String] {
        FieldRole.allCases.reduce(into: [:]) { roles, role in
            let players = columns(playing: role)
            roles[role] =
                (players.first { $0.roles.contains(role) && !$0.fieldNames.isEmpty }
                ?? players.first { $0.roles.contains(role) || !$0.fieldNames.isEmpty })?.fieldName
        }
    }

    func column(ofField field: String, toPlay role: FieldRole) throws -> String {
        guard let column = self.column(ofField: field) else {
            throw AmbitError.unknownField(field, among: self.fieldNames)
        }
        if let type = role.requiredType, type != column.type {
            throw AmbitError(
                .wrongType, about: field,
                "The field \(column.fieldName.quoted) holds \(column.type.noun), so it cannot be the \(role); expected \(type.noun)."
            )
        }
        guard kind != .track || role != .time || column.name == "time" else {
            throw AmbitError(.invalidRequest, about: field, "A track's time is always its own time field.")
        }
        return column.name
    }

    /// Stores a user's or an app's choice for a role, in place of any earlier choice or guess.
    func choose(_ column: String, forRole role: String, _ connection: Connection) throws {
        try connection.run("DELETE FROM ambit_roles WHERE layer = ? AND role = ?", FieldValue(id), .text(role))
        try connection.run("INSERT INTO ambit_roles VALUES (?, ?, ?, 1)", FieldValue(id), .text(role), .text(column))
    }

    /// The column in which a mirror keeps a hash of each row of its source.
    static let digestColumn = "ambit_digest"

    var isMirror: Bool { hasColumn(Self.digestColumn) }

    /// A mirror's next update would undo an edit without a word, so the edit is refused.
    func checkIsNotMirror() throws {
        guard isMirror else { return }
        throw AmbitError(
            .invalidRequest, about: name,
            "The layer \(name.quoted) mirrors data that is kept elsewhere, so it cannot be changed here. Change the original."
        )
    }

    /// Whether a source has decided its fields, and not an app's type. That is so for a mirror of a database too.
    func isImported(_ connection: Connection) throws -> Bool {
        try connection.exists(
            "SELECT 1 FROM ambit_sources WHERE layer = ?1 UNION ALL SELECT 1 FROM ambit_mirrors WHERE layer = ?1 AND definition NOTNULL",
            FieldValue(id))
    }

    /// Recreates the index on `ambit_key`. The triggers look rows up by key, so without it every write would scan the
    /// table.
    func renewKeyIndex(_ connection: Connection) throws {
        guard hasColumn("ambit_key") else { return }
        // The old index may belong to a renamed table. A copy of the table may have duplicate keys, and then the index
        // cannot be unique.
        let repeats =
            try connection.exists(
                "SELECT 1 FROM \(table) WHERE ambit_key NOTNULL GROUP BY ambit_key HAVING count(*) > 1")
        try connection.execute("DROP INDEX IF EXISTS ambit_\(id)_keys")
        try createKeyIndex(unique: !repeats, connection)
    }

    /// The index on the column by which an app finds its values.
    func idIndex(_ connection: Connection) throws -> (column: String, isUnique: Bool)? {
        try connection.statement(
            "SELECT c.name, i.\"unique\" FROM pragma_index_list(?) i, pragma_index_info(i.name) c WHERE i.name = ?"
        ).first([.text(name), .text("ambit_\(id)_ids")]) { ($0.text(0) ?? "", $0.integer(1) == 1) }
    }

    func createKeyIndex(unique: Bool = true, _ connection: Connection) throws {
        try connection.execute(
            "CREATE \(unique ? "UNIQUE " : "")INDEX IF NOT EXISTS ambit_\(id)_keys ON \(table) (ambit_key) WHERE ambit_key NOTNULL"
        )
    }
}
