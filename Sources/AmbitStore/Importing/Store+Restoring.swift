import AmbitSupport
import Foundation

/// What one import or refresh removed and overwrote. The store keeps it until its trash is emptied.
public struct Revision: Hashable, Sendable, Identifiable {
    /// Its number, which rises from one to the next.
    public let id: Int
    /// When it was made.
    public let date: Date
    /// Whether it holds what restoring another revision displaced.
    public let isRestore: Bool
    /// The layers that it changed.
    public internal(set) var layers: [String] = []
    /// How many records it removed.
    public internal(set) var removed = 0
    /// How many records had values overwritten.
    public internal(set) var updated = 0
}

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
}

extension StoreSnapshot {
    package func revisions() throws -> [Revision] { try Revision.all(in: catalogue, connection) }
}

extension Revision {
    /// Those that still hold something of a layer that exists, newest first.
    static func all(in catalogue: Catalogue, _ connection: Connection) throws -> [Revision] {
        var revisions: [Revision] = []
        try connection.statement(
            """
            SELECT id, made_at, is_restore, layer, records, removed FROM ambit_revisions JOIN (
                SELECT revision, layer, count(DISTINCT record) AS records, sum(column_name = ?) AS removed
                FROM ambit_revision_cells GROUP BY revision, layer) ON revision = id ORDER BY id DESC, layer
            """
        ).forEach([.text(RevisionWriter.removalMark)]) { row in
            guard let layer = catalogue.layer(id: Int(row.integer(3))) else { return }
            if revisions.last?.id != Int(row.integer(0)) {
                let date = Date(timeIntervalSince1970: Double(row.integer(1)))
                revisions.append(Revision(id: Int(row.integer(0)), date: date, isRestore: row.integer(2) == 1))
            }
            revisions[revisions.count - 1].layers.append(layer.name)
            revisions[revisions.count - 1].removed += Int(row.integer(5))
            revisions[revisions.count - 1].updated += Int(row.integer(4) - row.integer(5))
        }
        return revisions
    }
}
