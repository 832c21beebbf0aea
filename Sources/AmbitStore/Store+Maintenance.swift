import AmbitSupport
import Foundation

extension Store {
    /// Copies one committed state of the store to a new file, which only its owner may read. Writers are not held up.
    ///
    /// The copy is a store of its own. It appears only once it is whole and on disk, and not at all if the task is
    /// cancelled.
    ///
    /// - Throws: ``AmbitError`` of kind `invalidRequest` if there is a file at `file` already.
    public func backUp(to file: URL) async throws {
        try await cancellably(as: "Ambit.backup") { try self.backUpNow(to: file, isCancelled: $0) }
    }

    package func backUpNow(to file: URL, isCancelled: () -> Bool) throws {
        let staged = StagingFile(for: file)
        if staged.conflictingSuffix == nil {
            try staged.write { try copy(into: $0, isCancelled: isCancelled) }
            if try staged.publish() { return }
        }
        let name = file.relativePath + (staged.conflictingSuffix ?? "")
        throw AmbitError(
            .invalidRequest, about: name, "\(name.printable) is there already; expected a new name for the backup.")
    }

    private func copy(into copy: Connection, isCancelled: () -> Bool) throws {
        let source = try connectToRead()
        let schemaVersion = try source.transaction(writes: false) {
            let version = try source.integer("PRAGMA schema_version") ?? 0
            try source.copyPages(into: copy, isCancelled: isCancelled)
            return version
        }
        // A backup resets `schema_version`, but the saved indexes are only valid at the original's value.
        try copy.execute("PRAGMA schema_version = \(schemaVersion); PRAGMA wal_checkpoint(TRUNCATE)")
    }

    /// Merges long change logs into the saved indexes, and saves any index that readers have had to rebuild, so that
    /// the next launch need not repeat that work.
    ///
    /// It takes the write lock only if there is such work, and never waits for it.
    package func compact() throws {
        for (name, isDamaged) in try read(layersToCompact) {
            try writer.write(since: .distantPast) { connection in
                guard let schema = try Catalogue(reading: connection, only: name).layers.first else { return }
                let indexWriter = IndexWriter(connection: connection, options: configuration)
                try indexWriter.mergeLog(
                    indexWriter.ensureIndex(schema, isLogComplete: schema.logsChanges && !isDamaged))
            }
        }
    }

    private func layersToCompact(in snapshot: StoreSnapshot) throws -> [(name: String, isDamaged: Bool)] {
        let (connection, layers) = (snapshot.connection, snapshot.catalogue.layers)
        let counts = try connection.all("SELECT layer, count(*) FROM ambit_log GROUP BY layer") {
            (Int($0.integer(0)), Int($0.integer(1)))
        }
        let logged = Dictionary(counts, uniquingKeysWith: +)
        // Many short logs slow a launch as much as one long one, so the layers also share a limit.
        let limit = logged.values.reduce(0, +) > 20_000 ? min(2000, 20_000 / logged.count) : 2000
        let schemaVersion = try connection.integer("PRAGMA schema_version")
        return try layers.compactMap { schema in
            let saved = try SavedIndex(of: schema, connection)
            let isDamaged = snapshot.loader.damagedGenerations.contains(saved.generation)
            let isOutdated = saved.fields == nil || saved.schemaVersion != schemaVersion || !schema.hasCurrentTriggers
            return isDamaged || isOutdated || logged[schema.id, default: 0] > limit ? (schema.name, isDamaged) : nil
        }
    }
}

/// Runs an action once no change has been reported for a while.
///
/// Compaction waits like this because the `sqlite3` shell fails at once on a locked file.
final class Debouncer: Sendable {
    /// A writer that never pauses, such as a recorder, must not postpone the action for ever.
    private static let longestDelay = 600.0

    private let delay: TimeInterval
    private let action: @Sendable () -> Void
    private let queue = DispatchQueue(label: "Ambit.compaction", qos: .utility)
    private let changes = Locked<(first: Date, last: Date)?>(nil)

    init(delay: TimeInterval, action: @escaping @Sendable () -> Void) { (self.delay, self.action) = (delay, action) }

    func trigger() {
        changes.withLock { changes in
            if changes == nil { checkLater() }
            changes = (changes?.first ?? Date(), Date())
        }
    }

    private func checkLater() {
        queue.asyncAfter(deadline: .now() + delay) { [weak self] in
            guard let self else { return }
            let isDue = changes.withLock { changes in
                guard let (first, last) = changes else { return false }
                let isDue = -last.timeIntervalSinceNow >= self.delay || -first.timeIntervalSinceNow >= Self.longestDelay
                if isDue { changes = nil } else { self.checkLater() }
                return isDue
            }
            if isDue { withAutoreleasePool(action) }
        }
    }
}
