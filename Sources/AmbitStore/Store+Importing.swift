import AmbitSupport
import Foundation

extension Store {
    /// Returns the revisions that can be restored, newest first.
    public func revisions() async throws -> [Revision] { try await asyncRead { try $0.revisions() } }

    /// Brings back what an import or a refresh removed and overwrote, and takes away what it added to the same layers.
    ///
    /// Records and values that have been edited here stay as they are. Whatever it displaces becomes a revision in its
    /// turn, so nothing is lost by it.
    ///
    /// - Parameter revision: The revision's id. By default it is that of the latest import or refresh that has one.
    /// - Returns: The revision that was restored.
    /// - Throws: ``AmbitError`` of kind `notFound` if there is no such revision.
    @discardableResult
    public func restore(revision: Int? = nil) async throws -> Revision {
        try await writer.queue.run { try self.restoreNow(revision: revision) }
    }

    @discardableResult
    package func restoreNow(revision id: Int?) throws -> Revision {
        let work = ImportWork(isCancelled: { false }, indexing: { _ in }, load: { try $0.restore(revision: id) })
        return try work.run(in: self)
    }

    /// Returns the fixes and shapes that imports have skipped, oldest first. They are kept until the trash is emptied.
    public func skippedRecords(limit: Int = 1000) async throws -> [SkippedRecord] {
        try await asyncRead { try $0.skippedRecords(limit: limit) }
    }

    package func readSources() throws -> [RecordedSource] { try read { try $0.sources() } }
}

extension ImportWork {
    /// Runs as one transaction.
    package func run(in store: Store) throws -> Output {
        try store.writer.write { try ImportSession.run(self, on: $0, options: store.configuration) }
    }

    /// Imports into a new store, which appears only once it is complete. Returns nil if the name is taken, now or by
    /// then.
    ///
    /// Nobody can be reading it, so it needs no WAL, through which every page would be written twice.
    package func run(creating url: URL) throws -> Output? {
        try StoreFile.requireRecentSQLite()
        let staged = StagingFile(for: url)
        guard staged.conflictingSuffix == nil else { return nil }
        let output = try staged.write { connection in
            // A failed staging file is deleted, so it needs no journal. The format readers have already checked each
            // position.
            try connection.execute("PRAGMA journal_mode = OFF; PRAGMA ignore_check_constraints = ON")
            try StoreFile.createTables(connection)
            try connection.execute(StoreFile.writerSettings)
            let output = try connection.transaction(writes: true) {
                try SavedIndex.trackingSchemaChanges(connection) {
                    try ImportSession.run(self, on: connection, options: Store.Options().configuration)
                }
            }
            try connection.switchToWAL()
            return output
        }
        return try staged.publish() ? output : nil
    }
}

extension Store {
    /// Calls `body` with all that a query selects, from one committed state. It uses a separate cache, so that it
    /// evicts nothing that frames need. What touches a private zone is left out, unless `includingPrivateZones` is set.
    package func scanning<Output>(
        _ query: Query<some Any>, includingPrivateZones: Bool = false, _ body: ([LayerScan]) throws -> Output
    ) throws -> Output {
        try prepare(for: query, needsPosition: query.viewport != nil)
        let options = configuration.limitingCache(to: 32 << 20)
        var hasStarted = false
        return try ReaderPool(path: url.absoluteURL.path, options: options).read { snapshot in
            // A reader tries again when it meets a damaged index, but what has been written cannot be taken back.
            guard !hasStarted else {
                throw AmbitError(.storage, about: url.path, "The index is damaged. ambit check --repair rebuilds it.")
            }
            let (plan, shared) = (
                Plan(in: snapshot), try includingPrivateZones ? query : snapshot.leavingOutPrivateZones(query)
            )
            let scans = try zip(plan.select(shared), plan.select(query)).compactMap { layer, whole in
                try snapshot.catalogue.layer(id: layer.schema.id).map { schema in
                    var scan = try LayerScan(layer.selection, of: schema, on: snapshot.connection)
                    if shared != query {
                        scan.privateCount = try plan.count(in: [whole]).get() - plan.count(in: [layer]).get()
                    }
                    return scan
                }
            }
            hasStarted = true
            return try body(scans)
        }
    }
}
