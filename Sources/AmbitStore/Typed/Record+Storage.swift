import AmbitIndex

extension Record {
    /// What reading a record as a developer's type needs beside its fields.
    struct Storage: Hashable, Sendable {
        /// The property that its layer's positions stand for.
        var position: PositionPath?
        /// The digits of the fields whose cells have rounded them.
        var exact: [String: String] = [:]
        var isImported = false
        /// Of `name` and `time`, those that it has only because another field plays that role.
        var borrowed: Set<String> = []
    }
}

/// Reads a row's ``Record/Storage``.
struct StorageColumns {
    /// The expressions to select.
    let sql: [String]
    private let position: PositionPath?
    private let exactFields: [String]
    private let sharedRoles: [String]

    init(of schema: LayerSchema) {
        let exact = schema.columns.compactMap { column in schema.exactColumn(of: column).map { (column, $0) } }
        let shared = [FieldRole.name, .time].filter { schema.columns(playing: $0).count > 1 }.map(\.rawValue)
        sql = [schema.sql("ambit_source")] + exact.map(\.1.sqlName) + shared.map { schema.sql($0) }
        (position, exactFields, sharedRoles) = (schema.positionPath, exact.map(\.0.fieldName), shared)
    }

    func read(_ row: Statement, from first: Int) -> Record.Storage {
        var storage = Record.Storage(position: position, isImported: !row.isNull(first))
        for (column, field) in zip((first + 1)..., exactFields) { storage.exact[field] = row.text(column) }
        for (column, role) in zip((first + 1 + exactFields.count)..., sharedRoles) where row.isNull(column) {
            storage.borrowed.insert(role)
        }
        return storage
    }
}

extension LayerSchema {
    /// The name of the column that holds a column's exact values, if it has one.
    func exactColumn(of column: Column) -> String? {
        guard columns.contains(where: { $0.name.hasPrefix(StoredValue.exactColumn(of: "")) }) else { return nil }
        return position(ofColumn: StoredValue.exactColumn(of: column.name)).map { columns[$0].name }
    }

    /// The same column as the index knows it.
    func exactKey(of field: Field) -> ColumnKey? {
        position(ofField: field.name).flatMap { exactColumn(of: columns[$0]) }.flatMap(position(ofColumn:)).map(
            key(ofColumn:))
    }
}

// The note is kept among the layer's roles, so it goes when they do.
extension PositionPath {
    private static let roles = ["latitude_property", "longitude_property"]

    init?(notedFor layer: LayerSchema, _ connection: Connection) throws {
        let paths = try connection.all(
            "SELECT column_name FROM ambit_roles WHERE layer = ? AND role IN (?, ?) ORDER BY role",
            FieldValue(layer.id),
            .text(Self.roles[0]), .text(Self.roles[1])
        ) { $0.text(0) ?? "" }
        guard paths.count == 2 else { return nil }
        self.init(latitude: paths[0], longitude: paths[1])
    }

    func note(for layer: LayerSchema, _ connection: Connection) throws {
        for (role, path) in zip(Self.roles, [latitude, longitude]) {
            try connection.run(
                "DELETE FROM ambit_roles WHERE layer = ? AND role = ?", FieldValue(layer.id), .text(role))
            try connection.run(
                "INSERT INTO ambit_roles VALUES (?, ?, ?, 1)", FieldValue(layer.id), .text(role), .text(path))
        }
    }
}
