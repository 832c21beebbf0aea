import AmbitSupport
import Foundation

/// The store's layers, in the order that they were made. A layer whose table has been dropped is left out.
struct Catalogue {
    private(set) var layers: [LayerSchema] = []
    /// Whether a column has no declared type, so that a mere change of rows can change what its type is taken to be.
    private(set) var dependsOnRows = false

    init() {}

    /// With a `name`, it has only that layer, which spares reading all the others.
    init(reading connection: Connection, only name: String? = nil) throws {
        let listed = try connection.all(
            """
            SELECT l.id, l.name, l.kind, l.key_fields, s.rootpage FROM ambit_layers l
            CROSS JOIN sqlite_schema s ON s.name = l.name COLLATE NOCASE AND s.type = 'table'
            CROSS JOIN pragma_table_list(s.name) t ON t.type = 'table' AND NOT t.wr
            WHERE ?1 ISNULL OR l.name = ?1 ORDER BY l.id
            """, FieldValue(name)
        ) { row in
            Layer.Kind(rawValue: row.text(2) ?? "").map {
                let keys = try? JSONDecoder().decode([String].self, from: Data((row.text(3) ?? "").utf8))
                return LayerSchema(
                    id: Int(row.integer(0)), name: row.text(1) ?? "", kind: $0, keyFields: keys ?? [],
                    rootPage: row.integer(4))
            }
        }
        var triggers: [String: [String: String]] = [:]
        let sql =
            "SELECT tbl_name, name, sql FROM sqlite_schema WHERE type = 'trigger' AND name GLOB 'ambit_*' "
            + "AND (?1 ISNULL OR tbl_name = ?1 COLLATE NOCASE)"
        try connection.statement(sql).forEach([FieldValue(name)]) {
            triggers[($0.text(0) ?? "").lowercased(), default: [:]][$0.text(1) ?? ""] = $0.text(2)
        }
        for case var layer? in listed {
            layer.triggers = triggers[layer.name.lowercased()] ?? [:]
            try readColumns(of: &layer, connection)
            try readRoles(of: &layer, connection)
            layer.positionPath = try PositionPath(notedFor: layer, connection)
            try readUniqueKeys(of: &layer, connection)
            layers.append(layer)
        }
    }

    func layer(id: Int) -> LayerSchema? {
        let position = layers.indices.partitionPoint { layers[$0].id >= id }
        return position < layers.count && layers[position].id == id ? layers[position] : nil
    }

    func layer(named name: String) -> LayerSchema? {
        layers.first { $0.name.isSameName(as: name) }
    }

    func existingLayer(named name: String) throws -> LayerSchema {
        if let layer = layer(named: name) { return layer }
        throw AmbitError.unknownLayer(name, among: layers.map(\.name))
    }

    private mutating func readColumns(of layer: inout LayerSchema, _ connection: Connection) throws {
        let declared = try connection.all("SELECT name, upper(type), pk FROM pragma_table_xinfo(?)", .text(layer.name))
        {
            (name: $0.text(0) ?? "", type: $0.text(1) ?? "", isKey: $0.integer(2) > 0)
        }
        let builtIn = Dictionary(uniqueKeysWithValues: layer.kind.builtInFields.map { ($0.name, $0.type) })
        for column in declared {
            if let type = builtIn[column.name.lowercased()] {
                layer.columns.append(.init(name: column.name.lowercased(), type: type))
            } else if let type = column.name.hasPrefix("ambit_") ? .text : FieldType(declared: column.type) {
                layer.columns.append(.init(name: column.name, type: type))
            } else {
                dependsOnRows = true
                let name = column.name.sqlName
                let sample =
                    "SELECT typeof(\(name)) IN ('integer', 'real') FROM \(layer.table) WHERE \(name) NOTNULL LIMIT 1"
                layer.columns.append(
                    .init(name: column.name, type: try connection.integer(sample) == 0 ? .text : .number))
            }
        }
        if declared.filter(\.isKey).map(\.type) != ["INTEGER"] {
            layer.renumberingMark = try connection.integer("PRAGMA schema_version")
        }
        let sql = "SELECT name, column_name, label FROM ambit_fields WHERE layer = ? ORDER BY rowid"
        try connection.statement(sql).forEach([FieldValue(layer.id)]) { row in
            guard let position = layer.position(ofColumn: row.text(1) ?? "") else { return }
            layer.columns[position].fieldNames.append(row.text(0) ?? "")
            layer.columns[position].label = layer.columns[position].label ?? row.text(2)
        }
    }

    private func readRoles(of layer: inout LayerSchema, _ connection: Connection) throws {
        let sql = "SELECT role, column_name, is_chosen FROM ambit_roles WHERE layer = ?"
        try connection.statement(sql).forEach([FieldValue(layer.id)]) { row in
            guard let role = row.text(0).flatMap(FieldRole.init(rawValue:)),
                let position = layer.position(ofColumn: row.text(1) ?? ""),
                role.requiredType ?? layer.columns[position].type == layer.columns[position].type
            else { return }
            layer.columns[position].roles.insert(role)
            if row.integer(2) == 1, role.hasColumn, let own = layer.position(ofColumn: role.rawValue), own != position {
                layer.columns[own].isDisplaced = !layer.columns[own].fieldNames.isEmpty
            }
        }
    }

    private func readUniqueKeys(of layer: inout LayerSchema, _ connection: Connection) throws {
        let sql = "SELECT name FROM pragma_index_list(?) WHERE \"unique\" ORDER BY name"
        for index in try connection.all(sql, .text(layer.name), read: { $0.text(0) }) {
            // An expression has no name. Leaving it out only makes the trigger log more rows than it need.
            let columns = try connection.all(
                "SELECT name, coll FROM pragma_index_xinfo(?) WHERE key AND name NOTNULL", FieldValue(index)
            ) { LayerSchema.UniqueColumn(name: $0.text(0) ?? "", collation: $0.text(1) ?? "BINARY") }
            if !columns.isEmpty, columns.map(\.name) != ["ambit_key"] { layer.uniqueKeys.append(columns) }
        }
    }
}

extension FieldType {
    /// The declared type of a column. `ISO_TIME_TEXT` has text affinity, so SQLite leaves its values alone.
    var declaration: String {
        switch self {
        case .number: "NUMERIC"
        case .text: "TEXT"
        case .boolean: "BOOLEAN"
        case .time: "ISO_TIME_TEXT"
        }
    }

    /// Reads a declared type, whoever wrote it, or gives nil if it says nothing.
    fileprivate init?(declared: String) {
        func mentions(_ words: String...) -> Bool { words.contains { declared.contains($0) } }
        if declared.isEmpty || declared == "ANY" { return nil }
        self =
            mentions("TIME", "DATE")
            ? .time
            : mentions("BOOL") ? .boolean : mentions("INT", "REAL", "FLOA", "DOUB", "NUM", "DEC") ? .number : .text
    }
}

// A layer's position path is kept among its roles, so it is deleted with them.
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
