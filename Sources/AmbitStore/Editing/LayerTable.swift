import Foundation

/// Makes and alters one layer's table, inside a write transaction. The caller puts the triggers back afterwards.
struct LayerTable {
    private let connection: Connection
    private(set) var schema: LayerSchema

    /// SQLite allows 2,000 columns, and some are Ambit's own.
    static let fieldLimit = 1900

    /// Takes an existing table, and gives it any built-in columns that another program left out.
    init(_ schema: LayerSchema, on connection: Connection) throws {
        (self.schema, self.connection) = (schema, connection)
        for (name, declaration) in schema.kind.builtInColumns where schema.position(ofColumn: name) == nil {
            try connection.execute("ALTER TABLE \(schema.table) ADD COLUMN \(name) \(declaration)")
            try reload()
        }
    }

    init(creating name: String, kind: Layer.Kind, on connection: Connection) throws {
        try Self.claim(name, on: connection)
        try connection.run("INSERT INTO ambit_layers (name, kind) VALUES (?, ?)", .text(name), .text(kind.rawValue))
        let columns = kind.builtInColumns.map { "\($0.name) \($0.declaration)".trimmingCharacters(in: .whitespaces) }
        let lines = ["ambit_id INTEGER PRIMARY KEY AUTOINCREMENT"] + columns + [kind.constraint]
        try connection.execute("CREATE TABLE \(name.sqlName) (\n    \(lines.joined(separator: ",\n    ")))")
        self.connection = connection
        schema = try Catalogue.layer(named: name, connection)
    }

    /// Throws unless a layer can be given this name.
    static func claim(_ name: String, on connection: Connection) throws {
        guard isUsable(name: name) else {
            throw AmbitError(
                .invalidRequest, about: name,
                "A layer cannot be named \(name.quoted): a name must not be empty, or start with ambit_ or sqlite_.")
        }
        guard try !connection.exists("SELECT 1 FROM sqlite_schema WHERE name = ? COLLATE NOCASE", .text(name))
        else {
            throw AmbitError(
                .invalidRequest, about: name,
                "The store has a table \(name.quoted) that is not a layer. Choose another name.")
        }
        // An earlier layer of this name may have had its table dropped. Its number is not used again, so no record id is.
        if let old = try connection.integer("SELECT id FROM ambit_layers WHERE name = ?", .text(name)) {
            try forget(layer: Int(old), connection)
        }
    }

    /// Deletes all that Ambit's own tables hold about a layer.
    static func forget(layer: Int, _ connection: Connection) throws {
        try SavedIndex.discard(layer: layer, connection)
        let tables = try connection.texts(
            """
            SELECT s.name FROM sqlite_schema s, pragma_table_info(s.name) c
            WHERE s.type = 'table' AND s.name GLOB 'ambit_*' AND c.name = 'layer'
            """)
        for table in tables { try connection.run("DELETE FROM \(table.sqlName) WHERE layer = ?", FieldValue(layer)) }
        try connection.run("DELETE FROM ambit_settings WHERE name GLOB ?", .text("layer \(layer) *"))
        try connection.run("DELETE FROM ambit_layers WHERE id = ?", FieldValue(layer))
    }

    static func isUsable(name: String) -> Bool {
        !name.isEmpty && name.printable == name && !["ambit_", "sqlite_"].contains(where: name.lowercased().hasPrefix)
    }

    /// Finds or adds the column of a source's field, and returns its position.
    ///
    /// - Parameter builtIn: The built-in column that the field fills, such as `latitude` for `lat`.
    mutating func column(
        for name: String, type: FieldType?, builtIn: String? = nil,
        default start: FieldValue = .null
    ) throws -> Int {
        if let builtIn, let position = schema.position(ofColumn: builtIn) {
            if !schema.columns.contains(where: { $0.fieldNames.contains(name) }) {
                try self.name(position, name)
            }
            return position
        }
        if case let prefix = StoredValue.exactColumn(of: ""), name.hasPrefix(prefix),
            let owner = schema.position(ofField: String(name.dropFirst(prefix.count)))
        {
            return try exactColumn(of: schema.columns[owner].name)
        }
        let builtIns = Set(schema.kind.builtInColumns.map(\.name))
        let free = schema.valueColumns.filter { !builtIns.contains(schema.columns[$0].name) }
        if let known = free.first(where: {
            schema.columns[$0].fieldNames.contains(name) || schema.columns[$0].fieldName == name
        }) {
            return known
        }
        guard schema.columns.count < Self.fieldLimit else {
            throw AmbitError(
                .badSource, about: name,
                "The layer \(schema.name.quoted) would have more than \(Self.fieldLimit.grouped) fields.")
        }
        let column = unusedColumnName(like: name)
        let type = type ?? .text
        let clause =
            start == .null
            ? "" : " DEFAULT " + (try connection.all("SELECT quote(?)", start) { $0.text(0) ?? "NULL" }[0])
        try connection.execute("ALTER TABLE \(schema.table) ADD COLUMN \(column.sqlName) \(type.declaration)\(clause)")
        schema.columns.append(.init(name: column, type: type))
        try self.name(schema.columns.count - 1, name)
        return schema.columns.count - 1
    }

    /// Finds or adds the column that holds another's exact values, and returns its position.
    @discardableResult
    mutating func exactColumn(of column: String, default start: String? = nil) throws -> Int {
        let name = StoredValue.exactColumn(of: column)
        if let position = schema.position(ofColumn: name) { return position }
        let clause = start.map { " DEFAULT " + $0.sqlText } ?? ""
        try connection.execute("ALTER TABLE \(schema.table) ADD COLUMN \(name.sqlName) TEXT\(clause)")
        schema.columns.append(.init(name: name, type: .text))
        return schema.columns.count - 1
    }

    /// Gives a column another type, keeping its values. It moves to the end, so positions change.
    mutating func retype(column name: String, as type: FieldType) throws {
        let (old, new) = (name.sqlName, "ambit_retyped")
        let wasBoolean = schema.column(named: name)?.type == .boolean
        let value = wasBoolean ? "CASE \(old) WHEN 1 THEN 'true' WHEN 0 THEN 'false' ELSE \(old) END" : old
        let mention =
            "SELECT name FROM sqlite_schema WHERE type != 'table' AND name NOT GLOB 'ambit_*' AND instr(sql, ?) AND instr(sql, ?)"
        let dependents = try connection.texts(mention, .text(schema.name), .text(name))
        do {
            try connection.execute(
                """
                ALTER TABLE \(schema.table) ADD COLUMN \(new) \(type.declaration);
                UPDATE \(schema.table) SET \(new) = \(value) WHERE \(old) NOTNULL;
                DROP INDEX IF EXISTS ambit_\(schema.id)_ids;
                ALTER TABLE \(schema.table) DROP COLUMN \(old);
                ALTER TABLE \(schema.table) RENAME COLUMN \(new) TO \(old)
                """)
        } catch let error as AmbitError where error.kind == .storage && !dependents.isEmpty {
            throw AmbitError(
                .badSource, about: name,
                "The field \(name.quoted) must change to \(type.noun) for the new values, but \(listing(dependents)) uses it. Drop that first."
            )
        }
        try reload()
    }

    /// Indexes the `id` property of an app's values. A unique index also lets other writers upsert by it.
    func createIDIndex(on position: Int, unique: Bool) throws {
        try connection.execute(
            "CREATE \(unique ? "UNIQUE " : "")INDEX IF NOT EXISTS ambit_\(schema.id)_ids ON \(schema.table) (\(schema.columns[position].name.sqlName))"
        )
    }

    func dropKeyIndex() throws { try connection.execute("DROP INDEX IF EXISTS ambit_\(schema.id)_keys") }

    mutating func setKeyFields(_ names: [String]) throws {
        let text = String(decoding: try JSONEncoder().encode(names), as: UTF8.self)
        try connection.run("UPDATE ambit_layers SET key_fields = ? WHERE id = ?", .text(text), FieldValue(schema.id))
    }

    mutating func reload() throws {
        schema = try Catalogue.layer(named: schema.name, connection)
    }

    /// Stores a guessed role, unless a user has chosen a field for it. An earlier guess wins too, except for the name,
    /// description and time, which several columns may supply.
    mutating func suggest(_ role: FieldRole, for position: Int) throws {
        let (layer, name) = (FieldValue(schema.id), FieldValue.text(role.rawValue))
        let isChosen = try connection.integer(
            "SELECT max(is_chosen) FROM ambit_roles WHERE layer = ? AND role = ?", layer, name)
        guard isChosen == nil || isChosen == 0 && role.hasColumn else { return }
        try connection.run(
            "REPLACE INTO ambit_roles VALUES (?, ?, ?, 0)", layer, name, .text(schema.columns[position].name))
        schema.columns[position].roles.insert(role)
    }

    /// Stores a choice of role that came with an exported file, unless one has been made in this store. Returns whether
    /// it did.
    mutating func adoptChoice(of role: FieldRole, for position: Int) throws -> Bool {
        let (layer, name) = (FieldValue(schema.id), FieldValue.text(role.rawValue))
        let chosen = "SELECT 1 FROM ambit_roles WHERE layer = ? AND role = ? AND is_chosen"
        guard try !connection.exists(chosen, layer, name) else { return false }
        try schema.choose(schema.columns[position].name, forRole: role.rawValue, connection)
        try reload()
        return true
    }

    /// Stores whether a source gave arrays or objects for a field. Once true, it stays true.
    func setIsJSON(_ isJSON: Bool, ofField name: String) throws {
        try connection.run(
            "UPDATE ambit_fields SET is_json = max(coalesce(is_json, 0), ?) WHERE layer = ? AND name = ?",
            .boolean(isJSON), FieldValue(schema.id), .text(name))
    }

    func setLabel(_ label: String, ofField name: String) throws {
        try connection.run(
            "UPDATE ambit_fields SET label = ? WHERE layer = ? AND name = ?", .text(label), FieldValue(schema.id),
            .text(name))
    }

    func setDomain(_ domain: [CodedValue], ofField name: String) throws {
        let key = LayerSetting.domain(field: name).key(inLayer: schema.id)
        try connection.saveSettings([key: String(decoding: JSONEncoder().encode(domain), as: UTF8.self)])
    }

    private mutating func name(_ position: Int, _ name: String) throws {
        try connection.run(
            "REPLACE INTO ambit_fields (layer, name, column_name) VALUES (?, ?, ?)", FieldValue(schema.id),
            .text(name), .text(schema.columns[position].name))
        for other in schema.columns.indices { schema.columns[other].fieldNames.removeAll { $0 == name } }
        schema.columns[position].fieldNames.append(name)
    }

    func unusedColumnName(like name: String) -> String {
        let isReserved = name.isEmpty || name.lowercased().hasPrefix("ambit_")
        let stem = (isReserved ? "field_" : "") + name.printable
        let candidates = (1...).lazy.map { $0 == 1 ? stem : "\(stem)_\($0)" }
        return candidates.first {
            schema.position(ofColumn: $0) == nil && !["rowid", "_rowid_", "oid"].contains($0.lowercased())
        } ?? stem
    }
}
