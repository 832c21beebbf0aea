extension Store {
    /// Runs the migrations that the store has not had, each in one transaction with the record of its name.
    ///
    /// It takes the write lock only if there are any, so a store that is up to date may be busy or read-only.
    func apply(_ migrations: [Migration], listedIn list: MigrationList) throws {
        for (index, migration) in migrations.enumerated().dropFirst(try readers.withConnection(list.appliedCount)) {
            try editNow(undoable: false) { editor in
                // Another process may have been quicker.
                guard try list.appliedCount(editor.rows.connection) == index else { return }
                do { try migration.body(Migrator(editor: editor)) } catch let error as AmbitError {
                    throw AmbitError(
                        error.kind, about: error.subject, "The migration \(migration.name.quoted) failed. \(error)")
                }
                try list.markApplied(migration.name, editor.rows.connection)
            }
        }
    }
}
