import AmbitSupport
import Foundation

/// An import in progress. It is valid only inside the call that lent it.
package final class ImportSession {
    let connection: Connection
    let revision: RevisionWriter
    /// What each source has had, by its id.
    private(set) var coverage: [Int64: SourceCoverage] = [:]
    /// The layers whose triggers are off. They would double the time, and no other writer can get in meanwhile.
    private var suspended: Set<Int> = []
    /// The inserts use the connection too.
    private let inserts = SideQueue(label: "Ambit.inserts")

    /// For each layer, the rows that were there already and that a source still has.
    private var seenByLayer: [Int: SeenRows] = [:]

    /// Whether a record passes to any source that is found to have it, so that it goes only once none has.
    package var adoptsRecords = false

    private init(_ connection: Connection) { (self.connection, revision) = (connection, RevisionWriter(connection)) }

    /// The number of the revision that keeps what has been removed or overwritten so far, if anything has.
    package var revisionID: Int? { revision.id.map(Int.init) }

    package func remember(_ host: TokenHost) throws { try host.save(connection) }

    /// Does the work within an open transaction, and brings the indexes up to date.
    static func run<Output>(_ work: ImportWork<Output>, on connection: Connection, options: Store.Options) throws
        -> Output
    {
        try connection.interrupting(when: work.isCancelled) {
            let session = ImportSession(connection)
            // A reader that fails leaves inserts running, and the rollback must come after them.
            defer { try? session.inserts.finish() }
            let output = try work.load(session)
            try session.revision.finish()
            let ids = session.suspended.sorted()
            for case let schema? in try ids.map(Catalogue(reading: connection).layer(id:)) {
                try schema.installTriggers(connection)
            }
            for case (let done, let schema?) in try ids.map(Catalogue(reading: connection).layer(id:)).enumerated() {
                try IndexWriter(connection: connection, options: options).fold(schema) { share in
                    if work.isCancelled() { throw CancellationError() }
                    work.indexing((Double(done) + share) / Double(ids.count))
                }
            }
            if work.isCancelled() { throw CancellationError() }
            return output
        }
    }

    /// What an import needs to know of a layer that is there already.
    package struct ExistingLayer {
        package let kind: Layer.Kind
        /// Nil until it has held records, since any key will then do.
        package let keyFields: [String]?
        /// Whether the same source has been imported into it before.
        package let hasSource: Bool
        /// The field in which an app keeps its values' ids, if it is that app's layer.
        package let uniqueField: String?
        /// The options that its sources were imported with, as JSON.
        package let sourceOptions: [String]
    }

    package func layer(named name: String, importedFrom location: String) throws -> ExistingLayer? {
        try Catalogue(reading: connection, only: name).layer(named: name).map { schema in
            let source = try connection.integer(
                "SELECT id FROM ambit_sources WHERE layer = ? AND location = ?", FieldValue(schema.id), .text(location))
            let unique = try schema.idIndex(connection).flatMap {
                $0.isUnique ? schema.position(ofColumn: $0.column) : nil
            }
            let options = try connection.all(
                "SELECT DISTINCT options FROM ambit_sources WHERE layer = ?", FieldValue(schema.id)
            ) { $0.text(0) ?? "" }
            return ExistingLayer(
                kind: schema.kind, keyFields: try hasHeldRecords(schema) ? schema.keyFields : nil,
                hasSource: source != nil, uniqueField: unique.map { schema.columns[$0].fieldName },
                sourceOptions: options)
        }
    }

    /// The name of the layer that a plan's records would go into.
    package func name(for plan: LayerPlan) throws -> String { try target(of: plan).name }

    /// Creates or extends the plan's layer, and returns what loads records into it.
    package func loader(for plan: LayerPlan, from source: SourceDescriptor) throws -> LayerLoader {
        let (name, existing) = try target(of: plan)
        if let existing { try suspend(existing) }
        var table =
            try existing.map { try LayerTable($0, on: connection) }
            ?? LayerTable(creating: name, kind: plan.kind, on: connection)
        suspended.insert(table.schema.id)
        // Another file's key must not become that of the records which are there, or they would all be added again.
        let hadRecords = try hasHeldRecords(table.schema)
        let idIndex = try table.schema.idIndex(connection)
        if plan.isKeyChosen || !hadRecords { try table.setKeyFields(plan.keyFields) }

        var (columns, retyped): ([String], [String]) = ([], [])
        for field in plan.fields {
            let position = try table.column(for: field.name, type: field.type, builtIn: field.builtIn)
            for role in field.roles { try table.suggest(role, for: position) }
            for role in field.chosenRoles where try table.adoptChoice(of: role, for: position) {
                try SavedIndex.discard(layer: table.schema.id, connection)
            }
            if field.type != nil { try table.noteJSON(field.isJSON, ofField: field.name) }
            if let label = field.label { try table.setLabel(label, ofField: field.name) }
            let column = table.schema.columns[position]
            columns.append(column.name)
            guard field.builtIn == nil, let type = field.type, type != column.type else { continue }
            // An app could no longer find its values if their ids changed their type.
            if idIndex?.isUnique == true, idIndex?.column == column.name { continue }
            let isEmpty =
                try connection.integer("SELECT 1 FROM \(table.schema.table) WHERE \(column.name.sqlName) NOTNULL")
                == nil
            guard isEmpty || column.type != .text else { continue }
            try table.retype(column: column.name, as: isEmpty ? type : .text)
            if !isEmpty { retyped.append(field.name) }
            try SavedIndex.discard(layer: table.schema.id, connection)
        }
        let idField = plan.keyFields.count == 1 ? plan.fields.firstIndex { $0.name == plan.keyFields[0] } : nil
        let known = try connection.integer(
            "SELECT id FROM ambit_sources WHERE layer = ? AND location = ?", FieldValue(table.schema.id),
            .text(source.location))
        let (sourceID, earlierColumns) = try source.save(inLayer: table.schema.id, filling: columns, connection)
        let withdrawn = earlierColumns.filter { !columns.contains($0) && table.schema.position(ofColumn: $0) != nil }
        // Rows whose ids were only guessed at may have other keys than their ids.
        if plan.isKeyChosen, hadRecords, plan.kind != .track,
            let position = idField.flatMap({ table.schema.position(ofColumn: columns[$0]) }),
            try hasKeysThatAreNoIDs(table.schema, column: table.schema.columns[position].name)
        {
            try table.createIDIndex(on: position, unique: false)
        }
        let loader = try LayerLoader(
            table, plan: plan, fieldColumns: columns, withdrawnColumns: withdrawn, isFresh: !hadRecords,
            source: RowMerger.Source(
                id: sourceID, isNew: known == nil, isAmbiguous: source.isAmbiguous && !adoptsRecords,
                adoptsRecords: adoptsRecords,
                keyTrust: plan.keyTrust, idColumn: idField.map { columns[$0] }),
            seen: seenRows(in: table.schema), revision: revision, inserts: inserts, on: connection)
        loader.retyped = retyped
        coverage[sourceID] = loader.coverage
        return loader
    }

    private func hasKeysThatAreNoIDs(_ schema: LayerSchema, column: String) throws -> Bool {
        // One look is enough, however many files go into the layer.
        try seenByLayer[schema.id] == nil
            && connection.integer("SELECT 1 FROM \(schema.table) WHERE \(column.sqlName) IS NOT ambit_key") != nil
    }

    func suspend(_ schema: LayerSchema) throws {
        guard suspended.insert(schema.id).inserted else { return }
        // Putting the triggers back must not make an index that has missed changes look current.
        if !schema.isWatched { try SavedIndex.discard(layer: schema.id, connection) }
        try schema.dropTriggers(connection)
    }

    func seenRows(in schema: LayerSchema) throws -> SeenRows {
        if let known = seenByLayer[schema.id] { return known }
        let new = SeenRows(lastOldRow: try connection.integer("SELECT max(_rowid_) FROM \(schema.table)") ?? 0)
        seenByLayer[schema.id] = new
        return new
    }

    private func target(of plan: LayerPlan) throws -> (name: String, schema: LayerSchema?) {
        var name = plan.name
        while let layer = try Catalogue(reading: connection, only: name).layer(named: name) {
            if layer.kind == plan.kind { return (layer.name, layer) }
            name += "_\(plan.kind.rawValue)"
        }
        return (name, nil)
    }

    private func hasHeldRecords(_ schema: LayerSchema) throws -> Bool {
        try connection.integer("SELECT 1 FROM \(schema.table)") != nil
            || connection.integer("SELECT 1 FROM ambit_deletions WHERE layer = ?", FieldValue(schema.id)) != nil
            || !ErasedKeys(layer: schema.id, connection: connection).isEmpty
    }
}
