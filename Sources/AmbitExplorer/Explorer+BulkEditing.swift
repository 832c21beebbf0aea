import AmbitStore
import Foundation

/// What to do to many records.
package enum BulkChange: Hashable, Sendable, Decodable {
    /// The text is as in a form, so an empty one clears the field.
    case set(field: String, text: String)
    case delete
}

// An edit of many records can take seconds, so it is not an action. It blocks its thread.
extension Explorer {
    /// Changes or deletes the records that the user has had counted, as one step to undo, and says what it did.
    ///
    /// `progress` hears how many are done. If it throws, nothing is changed.
    package func apply(
        _ change: BulkChange, to pending: PendingBulkEdit, timeZone: String, progress: (Int) throws -> Void = { _ in }
    ) throws -> String {
        let asked = ExplorerState(link: pending.link, size: ExplorerState().size, timeZone: timeZone)
        let (ids, fields) = try store.resolve(asked, cache: cache) { resolved -> ([RecordID], [String: FieldValue]?) in
            let ids = try records(of: pending, in: resolved)
            guard case .set(let field, let text) = change else { return (ids, nil) }
            guard var entry = pending.form.entries.first(where: { $0.field == field }) else {
                throw AmbitError(.unknownField, about: field, "The field \(field.quoted) cannot be changed here.")
            }
            entry.text = text
            return (ids, resolved.withCodes([field: try entry.value(zone: asked.zone)], in: pending.form.layer))
        }
        let count = try store.editNow { editor in
            try fields.map { try editor.update(ids, fields: $0, progress: progress) }
                ?? editor.delete(ids, progress: progress)
        }
        return "\(fields == nil ? "Deleted" : "Changed") \(count.counting("record"))."
    }

    /// It throws if they are no longer as many as the user agreed to.
    private func records(of pending: PendingBulkEdit, in resolved: ResolvedState) throws -> [RecordID] {
        let layer = resolved.activeLayer
        let listed = try resolved.select(resolved.listQuery(), in: layer)
        let count = pending.ids.isEmpty ? try resolved.plan.count(in: listed).get() : pending.ids.count
        guard layer?.name == pending.form.layer, count == pending.count, count <= PendingBulkEdit.mostRecords,
            pending.ids.allSatisfy({ $0.layer == layer?.number })
        else {
            throw AmbitError(
                .invalidRequest,
                "The records have changed since they were counted, and are now \(count.grouped). Nothing was changed. Close this and count them again."
            )
        }
        return pending.ids.isEmpty ? try resolved.plan.ids(in: listed) : pending.ids.sorted()
    }
}
