import Foundation

extension Store {
    /// Gives a store that was restored from an SQL dump the marks that a dump leaves out. Any other file stays untouched.
    package static func markIfRestored(at url: URL, options: Options = Options()) throws {
        let path = url.absoluteURL.path
        guard !FileState(of: path).isEmpty, let peek = try? Connection(path: path, immutable: true),
            StoreFile.isRestoredDump(peek)
        else { return }
        // The format's number has gone too, so only the tables can show which it is.
        let tables = try OwnTables(of: peek)
        if let name = tables.unknown.first {
            throw AmbitError(
                .newerFormat, about: path,
                "\(path) has a table \(name.quoted) that is not as this version of Ambit makes it, so it was left "
                    + "untouched. Repair it with the version that it was dumped from.")
        }
        let connection = try StoreFile.open(path: path, busyTimeout: options.busyTimeout)
        try connection.transaction(writes: true) {
            try OwnTables(of: connection).complete(on: connection)
            // Some rows may not have survived, and the index would not know.
            try connection.execute("DELETE FROM ambit_indexes")
            try connection.execute(
                "PRAGMA application_id = \(StoreFile.applicationID); PRAGMA user_version = \(tables.format)")
        }
        StoreFile.makePrivate(path)
        // The marks must be in the main file, where they can be read without the WAL.
        try connection.execute("PRAGMA wal_checkpoint(TRUNCATE)")
    }

    /// Puts back Ambit's own tables and every layer's triggers, and rebuilds each index from the rows.
    package func repair() throws {
        try writer.write { connection in
            // Writing to damaged pages can destroy rows that could still be recovered. A bad value is no such damage.
            try connection.execute("PRAGMA ignore_check_constraints = ON")
            let damage = Result { try Self.damage(foundBy: "quick_check", connection) }
            try connection.execute("PRAGMA ignore_check_constraints = OFF")
            guard try damage.get().isEmpty else {
                throw AmbitError(
                    .storage, about: connection.path,
                    "\(connection.path) has damaged pages, so it was left untouched. \(Problem.recoveryAdvice)")
            }
            try OwnTables(of: connection).complete(on: connection)
            // Columns whose block has been lost would otherwise stay, and could be taken for a new block's.
            try connection.execute("DELETE FROM ambit_block_columns")
            for (id, name) in try connection.all(Self.renamedLayers, read: { ($0.value(0), $0.value(2)) }) {
                try connection.run("UPDATE ambit_layers SET name = ? WHERE id = ?", name, id)
            }
            for schema in try Catalogue(reading: connection).layers { try schema.installTriggers(connection) }
            for schema in try Catalogue(reading: connection).layers {
                try IndexWriter(connection: connection, options: options).rebuild(schema)
            }
        }
    }
}
