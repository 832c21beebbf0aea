/// Finds, creates and alters layers for edits, and leaves each with its triggers and a usable index.
///
/// It lasts from one transaction to the next, since reading the catalogue would take longer than an edit does.
final class SchemaEditor {
    private let connection: Connection
    private let options: Store.Options
    private var known: (version: Int64?, catalogue: Catalogue)?
    /// The layers that are known to be ready for edits, and those that have an index on developers' ids.
    private var ready: Set<Int> = []
    private var idIndexed: Set<Int> = []

    init(_ connection: Connection, options: Store.Options) { (self.connection, self.options) = (connection, options) }

    /// Call it when a transaction starts, and when one has been rolled back.
    func refresh(afterRollback: Bool = false) throws {
        guard
            try afterRollback || known?.catalogue.dependsOnRows == true
                || known?.version != connection.integer("PRAGMA schema_version")
        else { return }
        (known, ready, idIndexed) = (nil, [], [])
    }

    var catalogue: Catalogue {
        get throws {
            if let known { return known.catalogue }
            let catalogue = try Catalogue(reading: connection)
            known = (try connection.integer("PRAGMA schema_version"), catalogue)
            return catalogue
        }
    }

    func layer(id: Int) throws -> LayerSchema? { try catalogue.layer(id: id).map(readied) }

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
        return try readied(schema)
    }

    func alter(_ schema: LayerSchema, _ change: (inout LayerTable) throws -> Void) throws -> LayerSchema {
        var table = try LayerTable(schema, on: connection)
        try change(&table)
        if schema.isWatched { try table.createKeyIndex() }
        try table.reload()
        try IndexWriter(connection: connection, options: options).restore(table.schema, wasWatched: schema.isWatched)
        known = nil
        ready.insert(schema.id)
        return try catalogue.existingLayer(named: schema.name)
    }

    func indexOwnIDs(of schema: LayerSchema) throws {
        guard let position = schema.position(ofField: "id"), idIndexed.insert(schema.id).inserted else { return }
        try LayerTable(schema, on: connection).createIDIndex(on: position, unique: false)
    }

    /// An outside writer may have altered the table or recreated it.
    private func readied(_ schema: LayerSchema) throws -> LayerSchema {
        guard ready.insert(schema.id).inserted else { return schema }
        let isWhole = schema.kind.builtInColumns.allSatisfy { schema.position(ofColumn: $0.name) != nil }
        return isWhole && schema.hasCurrentTriggers ? schema : try alter(schema) { _ in }
    }
}
