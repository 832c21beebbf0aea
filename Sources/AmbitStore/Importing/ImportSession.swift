import AmbitSupport
import Foundation

/// An import that is ready to be written. It lands whole or not at all.
package struct ImportWork<Output> {
    /// Polled regularly. Once it returns true, the import throws `CancellationError`.
    let isCancelled: () -> Bool
    /// Receives the progress of indexing, from 0 to 1.
    let indexing: (Double) -> Void
    let load: (ImportSession) throws -> Output

    package init(
        isCancelled: @escaping () -> Bool, indexing: @escaping (Double) -> Void,
        load: @escaping (ImportSession) throws -> Output
    ) {
        (self.isCancelled, self.indexing, self.load) = (isCancelled, indexing, load)
    }

}

/// An import in progress. It is valid only inside the closure that receives it.
package final class ImportSession {
    let connection: Connection
    let revision: RevisionWriter
    private let appFolders: AppFolders
    /// What each source contained in this import, by the source's id.
    private var coverage: [Int64: SourceCoverage] = [:]
    /// The layers whose triggers have been dropped for the import. They would double its time, and the write lock keeps
    /// other writers out meanwhile.
    private var suspended: Set<Int> = []
    /// Runs inserts on a second core. They use the same connection, so finish them before any other use of it.
    private let inserts = SideQueue(label: "Ambit.inserts")

    /// For each layer, the rows that were there already and that a source still has.
    private var seenByLayer: [Int: SeenRows] = [:]

    /// Whether a record is reassigned to any source that is found to contain it, so that it is removed only once no
    /// source does.
    package var adoptsRecords = false

    private init(_ connection: Connection, appFolders: AppFolders) {
        (self.connection, revision, self.appFolders) = (connection, RevisionWriter(connection), appFolders)
    }

    /// The number of the revision that keeps what has been removed or overwritten so far, if anything has.
    package var revisionID: Int? { revision.id.map(Int.init) }

    package func remember(_ host: TokenHost) throws { try host.save(connection) }

    /// Does the work within an open transaction, and brings the indexes up to date.
    static func run<Output>(_ work: ImportWork<Output>, on connection: Connection, options: StoreConfiguration) throws
        -> Output
    {
        try connection.interrupting(when: work.isCancelled) {
            let session = ImportSession(connection, appFolders: options.appFolders)
            // If parsing throws, queued inserts may still be running, and they must end before the rollback.
            defer { try? session.inserts.finish() }
            let output = try work.load(session)
            try session.revision.finish()
            let ids = session.suspended.sorted()
            for case let schema? in try ids.map(Catalogue(reading: connection).layer(id:)) {
                try schema.installTriggers(connection)
            }
            for case (let done, let schema?) in try ids.map(Catalogue(reading: connection).layer(id:)).enumerated() {
                try IndexWriter(connection: connection, options: options).mergeLog(schema) { share in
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
        /// Nil if the layer has never held records, since any key fields can then be chosen.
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
                "SELECT id FROM ambit_sources WHERE layer = ? AND location = ?", FieldValue(schema.id),
                .text(appFolders.abbreviating(location)))
            let unique = try schema.idIndex(connection).flatMap {
                $0.isUnique ? schema.position(ofColumn: $0.column) : nil
            }
            let options = try connection.texts(
                "SELECT DISTINCT options FROM ambit_sources WHERE layer = ?", FieldValue(schema.id)
            )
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
        let source = source.mappingPaths(appFolders.abbreviating)
        let (name, existing) = try target(of: plan)
        try existing?.checkIsNotMirror()
        if let existing { try suspend(existing) }
        var table =
            try existing.map { try LayerTable($0, on: connection) }
            ?? LayerTable(creating: name, kind: plan.kind, on: connection)
        suspended.insert(table.schema.id)
        // A layer with records keeps its key fields. With new ones, a refresh would not recognise those records and
        // would add them again.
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
            if field.type != nil { try table.setIsJSON(field.isJSON, ofField: field.name) }
            if let label = field.label { try table.setLabel(label, ofField: field.name) }
            if !field.domain.isEmpty { try table.setDomain(field.domain, ofField: field.name) }
            let column = table.schema.columns[position]
            columns.append(column.name)
            guard field.builtIn == nil, let type = field.type, type != column.type else { continue }
            // An app could no longer find its values if their ids changed their type.
            if idIndex?.isUnique == true, idIndex?.column == column.name { continue }
            let isEmpty =
                try !connection.exists("SELECT 1 FROM \(table.schema.table) WHERE \(column.name.sqlName) NOTNULL")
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
        let withdrawn = earlierColumns.filter { !columns.contains($0) && table.schema.hasColumn($0) }
        // Rows that were imported with a guessed id field may have keys that differ from their ids, so they need an
        // index to be found by id.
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
        // This scans the table, so it is done only for the layer's first source.
        try seenByLayer[schema.id] == nil
            && connection.exists("SELECT 1 FROM \(schema.table) WHERE \(column.sqlName) IS NOT ambit_key")
    }

    func suspend(_ schema: LayerSchema) throws {
        guard suspended.insert(schema.id).inserted else { return }
        // An index that has missed changes would look current once the triggers are back, so it is discarded.
        if !schema.logsChanges { try SavedIndex.discard(layer: schema.id, connection) }
        try schema.dropTriggers(connection)
    }

    private func seenRows(in schema: LayerSchema) throws -> SeenRows {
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
        try connection.exists("SELECT 1 FROM \(schema.table)")
            || connection.exists("SELECT 1 FROM ambit_deletions WHERE layer = ?", FieldValue(schema.id))
            || !ErasedKeys(layer: schema.id, connection: connection).isEmpty
    }

    /// What became of the records that their sources no longer have.
    package struct Removals {
        package var removed = 0
        /// How many stay because they were edited here.
        package var edited = 0
        /// How many stay because they are history, by their source's location.
        package var history: [String: Int] = [:]
    }

    /// Removes the records of `sources` that this session has not seen in any source, unless they were edited here or
    /// are history. For a source that gave the layer no records this time, `isHistory` says whether all its old ones
    /// are history.
    package func removeUnseenRecords(of sources: [RecordedSource], isHistory: (RecordedSource) -> Bool) throws
        -> Removals
    {
        var removals = Removals()
        for (layer, sources) in Dictionary(grouping: sources, by: \.layerID) {
            guard let schema = try Catalogue(reading: connection, only: sources[0].layer).layer(id: layer),
                schema.hasColumn("ambit_source")
            else { continue }
            try suspend(schema)
            let (seen, isTrack) = (try seenRows(in: schema), schema.kind == .track)
            let owners = Dictionary(sources.map { ($0.id, $0) }) { first, _ in first }
            var (gone, history): ([Int64], [Int64]) = ([], [])
            try connection.statement("SELECT _rowid_, ambit_source, \(schema.sql(.time)) FROM \(schema.table)")
                .forEach([]) { row in
                    guard !seen.contains(row.integer(0)), let source = owners[row.integer(1)] else { return }
                    let stays =
                        coverage[source.id]?.hasAgedOut(from: row.seconds(2))
                        ?? (isTrack || isHistory(source))
                    guard stays else { return gone.append(row.integer(0)) }
                    history.append(row.integer(0))
                    removals.history[source.descriptor.location, default: 0] += 1
                }
            try schema.detachFromSource(history, connection)
            let removed = try revision.remove(gone, from: schema)
            (removals.removed, removals.edited) = (removals.removed + removed, removals.edited + gone.count - removed)
        }
        return removals
    }
}

extension LayerSchema {
    /// Detaches rows from their source, so that no later refresh removes them.
    func detachFromSource(_ rows: [Int64], _ connection: Connection) throws {
        let release = try connection.statement("UPDATE \(table) SET ambit_source = ? WHERE _rowid_ = ?")
        for row in rows { try release.run([.integer(RecordedSource.none), .integer(row)]) }
    }
}
