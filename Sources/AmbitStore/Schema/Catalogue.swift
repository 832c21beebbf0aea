import AmbitSupport
import Foundation

/// The store's layers, in the order that they were made. A layer whose table has been dropped is left out.
struct Catalogue {
    private(set) var layers: [LayerSchema] = []
    /// Whether some column has no declared type. Its type is then inferred from its rows, so the catalogue must be read
    /// again after every commit.
    private(set) var dependsOnRows = false

    private var positionsByName: [[UInt8]: Int] = [:]

    init(_ layers: [LayerSchema] = []) { for layer in layers { put(layer) } }

    /// Reads every layer, or only the one with this `name`.
    init(reading connection: Connection, only name: String? = nil) throws {
        // `sqlite_schema` has no index, so it is scanned once and joined to the layers here.
        var (rootPages, triggers) = ([[UInt8]: Int64](), [[UInt8]: [String: String]]())
        let sql = """
            SELECT tbl_name, type = 'table', rootpage, name, sql FROM sqlite_schema
            WHERE (?1 ISNULL OR tbl_name = ?1 COLLATE NOCASE) AND (type = 'trigger' AND name GLOB 'ambit_*'
                OR type = 'table' AND name IN (
                    SELECT name FROM pragma_table_list WHERE schema = 'main' AND type = 'table' AND NOT wr))
            """
        try connection.statement(sql).forEach([FieldValue(name)]) { row in
            let table = Self.key(ofName: row.text(0) ?? "")
            if row.integer(1) == 1 {
                rootPages[table] = row.integer(2)
            } else {
                triggers[table, default: [:]][row.text(3) ?? ""] = row.text(4)
            }
        }
        let decoder = JSONDecoder()
        let listed = try connection.all(
            "SELECT id, name, kind, key_fields FROM ambit_layers WHERE ?1 ISNULL OR name = ?1 ORDER BY id",
            FieldValue(name)
        ) { row -> LayerSchema? in
            let name = row.text(1) ?? ""
            guard let kind = Layer.Kind(rawValue: row.text(2) ?? ""), let rootPage = rootPages[Self.key(ofName: name)]
            else { return nil }
            let keys = try? decoder.decode([String].self, from: Data((row.text(3) ?? "").utf8))
            return LayerSchema(
                id: Int(row.integer(0)), name: name, kind: kind, keyFields: keys ?? [], rootPage: rootPage)
        }
        for case var layer? in listed {
            layer.triggers = triggers[Self.key(ofName: layer.name)] ?? [:]
            try readColumns(of: &layer, connection)
            try readRoles(of: &layer, connection)

            try readUniqueKeys(of: &layer, connection)
            layer.logsChanges = layer.loggingTriggers.allSatisfy { layer.triggers[$0.key] == $0.value }
            put(layer)
        }
    }

    /// Reads one layer again after it has been created or altered, which is much quicker than reading them all.
    mutating func reload(layerNamed name: String, _ connection: Connection) throws {
        // The description of a table without stable row ids includes the version of the whole schema.
        guard layers.allSatisfy({ $0.unstableRowIDsVersion == nil }) else {
            self = try Catalogue(reading: connection)
            return
        }
        let part = try Catalogue(reading: connection, only: name)
        for layer in part.layers { put(layer) }
        dependsOnRows = dependsOnRows || part.dependsOnRows
    }

    /// A new layer has the highest id, so appending it keeps the order.
    private mutating func put(_ layer: LayerSchema) {
        let key = Self.key(ofName: layer.name)
        if let position = positionsByName[key] {
            layers[position] = layer
            return
        }
        positionsByName[key] = layers.count
        layers.append(layer)
    }

    /// SQLite compares names byte by byte, and ignores the case of ASCII letters only.
    private static func key(ofName name: String) -> [UInt8] { name.utf8.map { $0 &- 65 < 26 ? $0 | 0x20 : $0 } }

    func layer(id: Int) -> LayerSchema? {
        let position = layers.indices.partitionPoint { layers[$0].id >= id }
        return position < layers.count && layers[position].id == id ? layers[position] : nil
    }

    func layer(named name: String) -> LayerSchema? { positionsByName[Self.key(ofName: name)].map { layers[$0] } }

    func existingLayer(named name: String) throws -> LayerSchema {
        if let layer = layer(named: name) { return layer }
        throw AmbitError.unknownLayer(name, among: layers.map(\.name))
    }

    /// Nil unless the record is a shape.
    func geometry(of id: RecordID, _ connection: Connection) throws -> Geometry? {
        guard let schema = layer(id: id.layer), schema.kind == .shapes else { return nil }
        return try schema.geometry(ofRow: id.row, connection)
    }

    static func layer(named name: String, _ connection: Connection) throws -> LayerSchema {
        try Catalogue(reading: connection, only: name).existingLayer(named: name)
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
            layer.unstableRowIDsVersion = try connection.integer("PRAGMA schema_version")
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
        var paths: [String: String] = [:]
        try connection.statement(sql).forEach([FieldValue(layer.id)]) { row in
            if let role = row.text(0), PositionPath.roles.contains(role) { paths[role] = row.text(1) ?? "" }
            if row.text(0) == LayerSchema.shapeRole { layer.shapeProperty = row.text(1) }
            guard let role = row.text(0).flatMap(FieldRole.init(rawValue:)),
                let position = layer.position(ofColumn: row.text(1) ?? ""),
                role.requiredType ?? layer.columns[position].type == layer.columns[position].type
            else { return }
            layer.columns[position].roles.insert(role)
            if row.integer(2) == 1, role.hasColumn, let own = layer.position(ofColumn: role.rawValue), own != position {
                layer.columns[own].isDisplaced = !layer.columns[own].fieldNames.isEmpty
            }
        }
        if let latitude = paths[PositionPath.roles[0]], let longitude = paths[PositionPath.roles[1]] {
            layer.positionPath = PositionPath(latitude: latitude, longitude: longitude)
        }
    }

    private func readUniqueKeys(of layer: inout LayerSchema, _ connection: Connection) throws {
        let sql = "SELECT name FROM pragma_index_list(?) WHERE \"unique\" ORDER BY name"
        for index in try connection.all(sql, .text(layer.name), read: { $0.text(0) }) {
            // An indexed expression has no column name. Leaving it out only makes the trigger log some extra rows.
            let columns = try connection.all(
                "SELECT name, coll FROM pragma_index_xinfo(?) WHERE key AND name NOTNULL", FieldValue(index)
            ) { LayerSchema.UniqueColumn(name: $0.text(0) ?? "", collation: $0.text(1) ?? "BINARY") }
            if columns.isEmpty { layer.evictsUnlogged = true }
            if !columns.isEmpty, columns.map(\.name) != ["ambit_key"] { layer.uniqueKeys.append(columns) }
        }
    }
}

// A layer's position path is stored in `ambit_roles`, so it is deleted together with the layer's roles.
extension PositionPath {
    fileprivate static let roles = ["latitude_property", "longitude_property"]

    func save(for layer: LayerSchema, _ connection: Connection) throws {
        for (role, path) in zip(Self.roles, [latitude, longitude]) { try layer.choose(path, forRole: role, connection) }
    }
}
