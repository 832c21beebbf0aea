import Foundation

extension Store {
    /// Whether a source has been imported, as it is now, into a layer that still exists.
    package func hasImported(location: String, fingerprint: String) throws -> Bool {
        try reader.read { snapshot in
            let sql = "SELECT layer FROM ambit_sources WHERE location = ? AND fingerprint = ?"
            let layers = try snapshot.connection.all(sql, .text(location), .text(fingerprint)) { Int($0.integer(0)) }
            return !layers.isEmpty && layers.allSatisfy { snapshot.catalogue.layer(id: $0) != nil }
        }
    }

    /// Runs an import as one transaction, which ends with the indexes brought up to date. It lands whole or not at all.
    ///
    /// - Parameters:
    ///   - isCancelled: Asked now and then. Once it says so, this throws `CancellationError`.
    ///   - indexing: Told how far the indexing has come.
    ///   - body: Loads the records.
    package func importing<Output>(
        isCancelled: @escaping () -> Bool = { false }, indexing: (Double) -> Void = { _ in },
        _ body: (ImportSession) throws -> Output
    ) throws -> Output {
        try writer.write { connection in
            try connection.interrupting(when: isCancelled) {
                let session = ImportSession(connection)
                let output = try body(session)
                let ids = session.suspended.sorted()
                for case let schema? in try ids.map(Catalogue(reading: connection).layer(id:)) {
                    try schema.installTriggers(connection)
                }
                for case (let done, let schema?) in try ids.map(Catalogue(reading: connection).layer(id:)).enumerated()
                {
                    try IndexWriter(connection: connection, options: options).fold(schema) { share in
                        if isCancelled() { throw CancellationError() }
                        indexing((Double(done) + share) / Double(ids.count))
                    }
                }
                if isCancelled() { throw CancellationError() }
                return output
            }
        }
    }
}

/// An import in progress. It is valid only inside the call that lent it.
package final class ImportSession {
    private let connection: Connection
    /// The layers whose triggers are off. They would double the time, and no other writer can get in meanwhile.
    fileprivate var suspended: Set<Int> = []

    fileprivate init(_ connection: Connection) { self.connection = connection }

    /// What an import needs to know of a layer that is there already.
    package struct ExistingLayer {
        package let kind: Layer.Kind
        package let keyFields: [String]
        /// Whether the same source has been imported into it before.
        package let hasSource: Bool
    }

    package func layer(named name: String, importedFrom location: String) throws -> ExistingLayer? {
        try Catalogue(reading: connection).layer(named: name).map { schema in
            let source = try connection.integer(
                "SELECT id FROM ambit_sources WHERE layer = ? AND location = ?", FieldValue(schema.id), .text(location))
            return ExistingLayer(kind: schema.kind, keyFields: schema.keyFields, hasSource: source != nil)
        }
    }

    package func layer(for plan: LayerPlan, importedFrom location: String) throws -> ExistingLayer? {
        try layer(named: target(of: plan).name, importedFrom: location)
    }

    /// Creates or extends the plan's layer, and returns what loads records into it.
    package func loader(for plan: LayerPlan, from source: SourceNote) throws -> LayerLoader {
        let (name, existing) = try target(of: plan)
        if let existing, suspended.insert(existing.id).inserted {
            // Putting the triggers back must not make an index that has missed changes look current.
            if !existing.isWatched { try SavedIndex.discard(layer: existing.id, connection) }
            try existing.dropTriggers(connection)
        }
        var table =
            try existing.map { try LayerTable($0, on: connection) }
            ?? LayerTable(creating: name, kind: plan.kind, on: connection)
        suspended.insert(table.schema.id)
        if existing == nil || !plan.keyFields.isEmpty { try table.setKeyFields(plan.keyFields) }

        var (columns, retyped): ([String], [String]) = ([], [])
        for field in plan.fields {
            let position = try table.column(for: field.name, type: field.type, builtIn: field.builtIn, role: field.role)
            let column = table.schema.columns[position]
            columns.append(column.name)
            guard field.builtIn == nil, let type = field.type, type != column.type else { continue }
            let isEmpty =
                try connection.integer("SELECT 1 FROM \(table.schema.table) WHERE \(column.name.sqlName) NOTNULL")
                == nil
            guard isEmpty || column.type != .text else { continue }
            try table.retype(column: column.name, as: isEmpty ? type : .text)
            if !isEmpty { retyped.append(field.name) }
            try SavedIndex.discard(layer: table.schema.id, connection)
        }
        let sourceID = try connection.integer(
            """
            INSERT INTO ambit_sources (layer, location, format, credit, fingerprint, imported_at)
            VALUES (?, ?, ?, ?, ?, unixepoch())
            ON CONFLICT DO UPDATE SET format = excluded.format, credit = coalesce(excluded.credit, credit),
                fingerprint = excluded.fingerprint, imported_at = excluded.imported_at
            RETURNING id
            """, FieldValue(table.schema.id), .text(source.location), .text(source.format), FieldValue(source.credit),
            .text(source.fingerprint))
        let loader = try LayerLoader(
            table, fieldColumns: columns, hasPositions: plan.hasPositions, source: sourceID ?? 0, on: connection)
        loader.retyped = retyped
        return loader
    }

    private func target(of plan: LayerPlan) throws -> (name: String, schema: LayerSchema?) {
        let catalogue = try Catalogue(reading: connection)
        var name = plan.name
        while let other = catalogue.layer(named: name), other.kind != plan.kind { name += "_\(plan.kind.rawValue)" }
        return (name, catalogue.layer(named: name))
    }
}
