import AmbitSupport
import Foundation

extension Store {
    /// Removes records for good, so that no byte of them is left in the file or beside it. It cannot be undone.
    ///
    /// No import, refresh or tracker brings them back. The steps that ``undo()`` could reverse are forgotten. Other
    /// processes may keep the store open, and their writes wait. Backups, exports and sources are not touched.
    ///
    /// - Returns: How much was erased.
    /// - Throws: ``AmbitError``. If the records are gone but old bytes may remain, as when another program keeps
    ///   reading, its message says so, and erasing again clears them.
    /// - Complexity: Grows with the size of the file, which is written anew and needs twice its size in free space.
    @discardableResult
    public func erase(_ erasure: Erasure) async throws -> ErasureReport {
        try await writer.queue.run { try self.eraseNow(erasure) }
    }

    /// Returns how much ``erase(_:)`` would remove, and changes nothing.
    public func previewErasure(_ erasure: Erasure) async throws -> ErasureReport {
        try await DispatchQueue.global(qos: .userInitiated).run { try self.eraseNow(erasure, isPreview: true) }
    }

    @discardableResult
    package func eraseNow(_ erasure: Erasure, isPreview: Bool = false) throws -> ErasureReport {
        if isPreview { return try plan(erasure).report }
        // Queued posts have been acknowledged, so they are stored first and the erasure can select them.
        try storeQueued(waiting: configuration.busyTimeout)
        let report = try writer.edit(since: Date()) { rows in
            // The write lock is held, so the plan's own connection sees the state that is about to be changed.
            let plan = try self.plan(erasure)
            try plan.apply(with: rows)
            return plan.report
        } committed: { _ in
            history.removeAll()
        }
        do { try purgeOldBytes() } catch {
            let kind = AmbitError(error).kind
            let cause =
                kind == .busy ? "another program is still reading or writing it" : "the disk is too full, or failing"
            throw AmbitError(
                kind, about: url.path,
                "Erased \(report), but old bytes may remain in \(url.relativePath.printable): \(cause). "
                    + "Erase again to clear them.")
        }
        return report
    }

    private func plan(_ erasure: Erasure) throws -> ErasurePlan {
        let connection = try connectToRead()
        // The plan makes temporary tables, which must not reach the disk.
        try connection.execute("PRAGMA query_only = OFF; PRAGMA temp_store = MEMORY")
        return try connection.transaction(writes: false) {
            try ErasurePlan(erasure, on: connection, options: configuration)
        }
    }

    /// Overwriting the deleted rows is not enough: earlier writes have left copies in free pages, in the unused parts
    /// of other pages, and in the WAL.
    private func purgeOldBytes() throws {
        try writer.withoutTransaction { try $0.execute("VACUUM") }
        try writer.write { connection in
            for schema in try Catalogue(reading: connection).layers {
                try IndexWriter(connection: connection, options: configuration).ensureIndex(
                    schema, isLogComplete: schema.logsChanges)
            }
        }

        try writer.withoutTransaction { try $0.truncateWAL() }
        try trackerQueue.removePartialFiles()
    }
}
