import Foundation

extension Store {
    /// Saves what readers would otherwise work out at every launch: a long log, or an index that had to be rebuilt.
    ///
    /// It takes the write lock only if there is such work, and never waits for it.
    package func tidy() throws {
        let due = try read { snapshot in
            try snapshot.catalogue.layers.compactMap { schema -> (id: Int, isDamaged: Bool)? in
                let saved = try SavedIndex(of: schema, snapshot.connection)
                let isDamaged = snapshot.loader.distrusted.contains(saved.generation)
                let logged =
                    try snapshot.connection.integer(
                        "SELECT count(*) FROM ambit_log WHERE layer = ?", FieldValue(schema.id)) ?? 0
                let isVouchedFor = try saved.schemaVersion == snapshot.connection.integer("PRAGMA schema_version")
                return isDamaged || saved.fields == nil || !isVouchedFor || !schema.hasCurrentTriggers || logged > 2000
                    ? (schema.id, isDamaged) : nil
            }
        }
        for (id, isDamaged) in due {
            try writer.write(since: .distantPast) { connection in
                guard let schema = try Catalogue(reading: connection).layer(id: id) else { return }
                let indexWriter = IndexWriter(connection: connection, options: options)
                try indexWriter.fold(indexWriter.restore(schema, wasWatched: schema.isWatched && !isDamaged))
            }
        }
    }
}

/// Runs a store's upkeep once its writers have gone quiet.
///
/// The `sqlite3` shell fails at once on a locked file, so the write lock is left alone while anyone is writing.
final class UpkeepTimer: @unchecked Sendable {  // `lock` guards all mutable state.
    private static let quietSeconds = 5.0
    /// A writer that never rests, such as a recorder, must not put it off for ever.
    private static let longestDelay = 600.0

    private let lock = NSLock()
    private let queue = DispatchQueue(label: "Ambit.upkeep", qos: .utility)
    private weak var store: Store?
    private var changes: (first: Date, last: Date)?

    init(for store: Store) { self.store = store }

    func noteChange() {
        lock.withLock {
            if changes == nil { checkLater() }
            changes = (changes?.first ?? Date(), Date())
        }
    }

    private func checkLater() {
        queue.asyncAfter(deadline: .now() + Self.quietSeconds) { [weak self] in
            guard let self else { return }
            let isDue = lock.withLock {
                guard let changes else { return false }
                let isDue =
                    -changes.last.timeIntervalSinceNow >= Self.quietSeconds
                    || -changes.first.timeIntervalSinceNow >= Self.longestDelay
                if isDue { self.changes = nil } else { checkLater() }
                return isDue
            }
            // Frames are right without it, so a store that is busy or read-only can simply stay as it is.
            if isDue { try? store?.tidy() }
        }
    }
}
