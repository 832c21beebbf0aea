import Foundation

extension Editor {
    /// Makes a layer hold exactly these values. It writes only those that differ, and the others keep their record ids.
    ///
    /// In an edit that can be undone, the records that it deletes go to the trash. In any other they are gone, so that
    /// a layer which is replaced every hour does not fill the file. One with an attachment goes to the trash either way.
    ///
    /// - Parameters:
    ///   - values: The values, of which no two may have the same id.
    ///   - layer: The layer, which is created if it is missing. By default it is named after the type.
    /// - Returns: How many records were added, updated and removed.
    @discardableResult
    public func replaceAll<Row: Codable & Identifiable & Sendable>(
        with values: some Sequence<Row>, in layer: String? = nil
    ) throws -> UpdateReport where Row.ID: Codable {
        var (kept, report) = (Set<Int64>(), UpdateReport())
        let start = rows.journal.count
        for value in values where try !kept.insert(save(value, in: layer).row).inserted {
            throw AmbitError(
                .invalidRequest, about: "\(value.id)",
                "Two of the values have the id \(value.id); expected each \(Row.self) once.")
        }
        report.count(rows.journal[start...])
        report.removed = try removeAll(but: kept, from: layer ?? "\(Row.self)")
        return report
    }

    /// Deletes the record with this id, as ``delete(_:)`` does.
    ///
    /// - Returns: The record's id, with which it can be restored, or nil if there was none.
    @discardableResult
    public func delete<Row: Codable & Identifiable & Sendable>(_ type: Row.Type, id: Row.ID, in layer: String? = nil)
        throws -> RecordID?
    where Row.ID: Codable {
        guard let target = try recordID(withValueID: id, in: layer ?? "\(type)") else { return nil }
        try delete(target)
        return target
    }

    func recordID(withValueID id: some Encodable, in layer: String) throws -> RecordID? {
        guard let schema = try rows.layers.catalogue.layer(named: layer) else { return nil }
        return try rows.connection.row(withValueID: StoredValue(encoding: id), in: schema).map {
            RecordID(layer: schema.id, row: $0)
        }
    }

    /// Returns how many records it has deleted.
    func removeAll(but kept: Set<Int64>, from layer: String) throws -> Int {
        guard let schema = try rows.layers.catalogue.layer(named: layer) else { return 0 }
        let others = try rows.connection.integers("SELECT _rowid_ FROM \(schema.table)").filter { !kept.contains($0) }
        let attached = try AttachmentTable.rowsWithAttachments(inLayer: schema.id, rows.connection)
        return try others.count {
            try rows.delete(RecordID(layer: schema.id, row: $0), toTrash: rows.isUndoable || attached.contains($0))
        }
    }
}
