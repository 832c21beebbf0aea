extension StoreFile {
    /// Brings a store in an earlier format up to date, unless it is read-only.
    ///
    /// `connection` only reads, as most stores need nothing.
    static func upgradeIfNeeded(_ connection: Connection, by migrations: Migrations = .released) throws {
        let (path, format) = (connection.path, try Migrations.format(of: connection))
        guard format < migrations.latestFormat, !FileState(of: path).isReadOnly else { return }
        let writer = try open(path: path, busyTimeout: connection.busyTimeout)
        try writer.execute("PRAGMA secure_delete = ON")
        // A store that has lost one of its tables must still open, or it could not be repaired.
        try writer.transaction(writes: true) { try OwnTables(of: writer).complete(on: writer) }
        let heldSecrets = try !Migrations.sourcesWithSecrets(writer).isEmpty
        try migrations.apply(to: writer)
        try writer.transaction(writes: true) {
            try SavedIndex.vouching(writer) {
                for schema in try Catalogue(reading: writer).layers where schema.isWatched {
                    try schema.renewHistoryTriggers(writer)
                }
            }
        }
        // Older copies of a secret may lie in free space. A disk that is too full for this must not bar the store.
        if heldSecrets { try? writer.execute("VACUUM; PRAGMA wal_checkpoint(TRUNCATE)") }
    }
}
