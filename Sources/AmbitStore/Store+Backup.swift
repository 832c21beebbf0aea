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
        let draft = DraftFile(for: file)
        if draft.obstacle == nil {
            try draft.write { try copy(into: $0, isCancelled: isCancelled) }
            if try draft.publish() { return }
        }
        let name = file.relativePath + (draft.obstacle ?? "")
        throw AmbitError(
            .invalidRequest, about: name, "\(name.printable) is there already; expected a new name for the backup.")
    }

    private func copy(into copy: Connection, isCancelled: () -> Bool) throws {
        let source = try StoreFile.connect(path: url.absoluteURL.path, writes: false, busyTimeout: options.busyTimeout)
        let schemaVersion = try source.transaction(writes: false) {
            let version = try source.integer("PRAGMA schema_version") ?? 0
            try source.copyPages(into: copy, isCancelled: isCancelled)
            return version
        }
        // SQLite starts the copy's count afresh, but the saved indexes refer to it.
        try copy.execute("PRAGMA schema_version = \(schemaVersion); PRAGMA wal_checkpoint(TRUNCATE)")
    }
}
