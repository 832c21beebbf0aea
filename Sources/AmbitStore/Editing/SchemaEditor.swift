/// Finds, creates and alters layers for edits, and leaves each with its triggers and a usable index.
///
/// It caches the catalogue between transactions, since reading that takes longer than an edit does.
final class SchemaEditor {
    private let connection: Connection
    let options: StoreConfiguration
    private var known: (version: Int64?, catalogue: Catalogue)?
    /// The layers that are known to be ready for edits, and those known to have an index on an app's ids.
    private var ready: Set<Int> = []
    private var idIndexed: Set<Int> = []

    init(_ connection: Connection, options: StoreConfiguration) {
        (self.connection, self.options) = (connection, options)
    }

    /// Call it when a transaction starts, and when one has been rolled back.
    func refresh(afterRollback: Bool = false) throws {
        guard
            try afterRollback || known?.catalogue.dependsOnRows == true
                || known?.version != connection.integer("PRAGMA schema_version")
        else { return }
        forgetCatalogue()
    }

    var catalogue: Catalogue {
        get throws {
            if let known { return known.catalogue }
            let catalogue = try Catalogue(reading: connection)
            known = (try connection.integer("PRAGMA schema_version"), catalogue)
            return catalogue
        }
    }

    func layer(id: Int) throws -> LayerSchema? { try catalogue.layer(id: id).map(prepared) }

    /// The layer, which is created if it is missing.
    func layer(named name: String, kind: Layer.Kind) throws -> LayerSchema {
        guard let schema = try catalogue.layer(named: name) else {
            return try alter(LayerTable(creating: name, kind: kind, on: connection).schema) { _ in }
        }
        guard schema.kind == kind else {
            throw AmbitError(
                .invalidRequest, about: name,
                "The layer \(name.quoted) is of the kind \(schema.kind); expected \(kind).")
        }
        return try prepared(schema)
    }

    func alter(_ schema: LayerSchema, _ change: (inout LayerTable) throws -> Void) throws -> LayerSchema {
        var table = try LayerTable(schema, on: connection)
        try change(&table)
        if schema.logsChanges { try table.schema.createKeyIndex(connection) }
        try table.reload()
        try IndexWriter(connection: connection, options: options).ensureIndex(
            table.schema, isLogComplete: schema.logsChanges)
        try known?.catalogue.reload(layerNamed: schema.name, connection)
        known?.version = try connection.integer("PRAGMA schema_version")
        ready.insert(schema.id)
        return try catalogue.existingLayer(named: schema.name)
    }

    func drop(_ schema: LayerSchema) throws {
        try connection.execute("DROP TABLE \(schema.table)")
        try LayerTable.forget(layer: schema.id, connection)
        forgetCatalogue()
    }

    func rename(_ old: LayerSchema, to name: String) throws {
        if let other = try catalogue.layer(named: name), other.id != old.id {
            throw AmbitError(.invalidRequest, about: name, "There is a layer \(other.name.quoted) already.")
        }
        if !name.isSameName(as: old.name) { try LayerTable.claim(name, on: connection) }
        // SQLite would quote the new name in the triggers in its own way, and it refuses to change only a name's case.
        try old.dropTriggers(connection)
        try connection.execute(
            "ALTER TABLE \(old.table) RENAME TO ambit_renamed; ALTER TABLE ambit_renamed RENAME TO \(name.sqlName)")
        try connection.run("UPDATE ambit_layers SET name = ? WHERE id = ?", .text(name), FieldValue(old.id))
        try connection.run(
            "UPDATE ambit_messages SET layer_name = ? WHERE layer_name = ? COLLATE NOCASE", .text(name), .text(old.name)
        )
        try IndexWriter(connection: connection, options: options).ensureIndex(
            Catalogue.layer(named: name, connection), isLogComplete: old.logsChanges)
        forgetCatalogue()
    }

    private func forgetCatalogue() { (known, ready, idIndexed) = (nil, [], []) }

    func indexValueIDs(of schema: LayerSchema) throws {
        guard let position = schema.position(ofField: "id"), idIndexed.insert(schema.id).inserted else { return }
        try LayerTable(schema, on: connection).createIDIndex(on: position, unique: false)
    }

    /// Restores any built-in columns and triggers that another program has removed from the table.
    private func prepared(_ schema: LayerSchema) throws -> LayerSchema {
        guard ready.insert(schema.id).inserted else { return schema }
        let isWhole = schema.kind.builtInColumns.allSatisfy { schema.hasColumn($0.name) }
        return isWhole && schema.hasCurrentTriggers ? schema : try alter(schema) { _ in }
    }
}
