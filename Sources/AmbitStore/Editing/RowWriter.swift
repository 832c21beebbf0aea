import AmbitSupport
import Foundation

/// One thing that an edit did to a row, with what it takes to reverse it.
enum RowEdit: Sendable {
    case added(RecordID, Cells)
    /// The row's cells are in the trash.
    case deleted(RecordID)
    case changed(RecordID, from: Cells, to: Cells)
    /// An attachment was added or restored, or else removed. Its bytes stay in the file either way.
    case attachment(Int, isRemoved: Bool)
}

/// Writes rows inside one transaction, and keeps a journal of what it did. The triggers do the rest.
final class RowWriter {
    let connection: Connection
    let layers: SchemaEditor
    private(set) var journal: [RowEdit] = []
    /// Whether the journal becomes a step that can be undone.
    var isUndoable = true
    /// Whether it writes for a mirror, as nothing else may.
    var isMirroring = false

    init(_ connection: Connection, layers: SchemaEditor) { (self.connection, self.layers) = (connection, layers) }

    func insert(_ new: Cells, into schema: LayerSchema) throws -> RecordID {
        if !isMirroring { try schema.checkIsNotMirror() }
        let cells = new.sorted { $0.key < $1.key }
        try connection.statement(schema.sqlToInsert(rows: 1, into: cells.map(\.key))).run(cells.map(\.value))
        let target = RecordID(layer: schema.id, row: connection.lastInsertedID)
        journal.append(.added(target, new))
        return target
    }

    /// Writes the cells that differ. A write that changes nothing leaves no trace, and wakes no view.
    func update(_ row: Int64, in schema: LayerSchema, to cells: Cells) throws {
        let target = RecordID(layer: schema.id, row: row)
        guard let old = try self.cells(ofRow: row, in: schema) else { throw AmbitError.notFound(target) }
        let new = cells.mapValues(\.asStored).changes(from: old)
        guard !new.isEmpty else { return }
        if !isMirroring { try schema.checkIsNotMirror() }
        let sorted = new.sorted { $0.key < $1.key }
        try schema.update(row: row, columns: sorted.map(\.key), to: sorted.map(\.value), connection)
        for (column, value) in sorted where old["ambit_source"] != .null {
            // A cell that is back at its imported value follows its source again.
            try connection.run(
                "DELETE FROM ambit_edits WHERE layer = ? AND record = ? AND column_name = ? AND imported IS ?",
                FieldValue(schema.id), .integer(row),
                .text(column), value)
        }
        journal.append(.changed(target, from: old.filter { new[$0.key] != nil }, to: new))
    }

    /// Deletes a row, or returns false if there is none.
    func delete(_ target: RecordID, toTrash: Bool = true) throws -> Bool {
        guard let schema = try layers.layer(id: target.layer), let old = try cells(ofRow: target.row, in: schema)
        else { return false }
        let (layer, row) = (FieldValue(target.layer), FieldValue.integer(target.row))
        if !isMirroring { try schema.checkIsNotMirror() }
        try connection.run("DELETE FROM ambit_trash WHERE layer = ? AND record = ?", layer, row)
        for (column, value) in old where toTrash {
            try connection.run("INSERT INTO ambit_trash VALUES (?, ?, ?, ?)", layer, row, .text(column), value)
        }
        try connection.run("DELETE FROM \(schema.table) WHERE _rowid_ = ?", row)
        // The triggers remember only imported rows. A recorded fix must not come back with a resend or an export.
        if schema.kind == .track, let key = old["ambit_key"], key != .null {
            try connection.run("INSERT OR IGNORE INTO ambit_deletions VALUES (?, ?)", layer, key)
        }
        journal.append(.deleted(target))
        return true
    }

    /// Takes a row out of the trash, or returns false if it is not there or another has taken its id or key.
    func restore(_ target: RecordID) throws -> Bool {
        guard let schema = try layers.layer(id: target.layer) else { return false }
        let (layer, row) = (FieldValue(target.layer), FieldValue.integer(target.row))
        let saved = try connection.all(
            "SELECT column_name, value FROM ambit_trash WHERE layer = ? AND record = ?", layer, row
        ) {
            ($0.text(0) ?? "", $0.value(1))
        }
        var cells = Cells(saved.filter { schema.hasColumn($0.0) }) { first, _ in first }
        let key = cells["ambit_key"] ?? .null
        guard !cells.isEmpty,
            try !connection.exists("SELECT 1 FROM \(schema.table) WHERE _rowid_ = ? OR ambit_key = ?", row, key)
        else {
            return false
        }
        cells["_rowid_"] = row
        do {
            _ = try insert(cells, into: schema)
        } catch let error as AmbitError where error.kind == .invalidRequest {
            return false
        }
        try connection.run("DELETE FROM ambit_trash WHERE layer = ? AND record = ?", layer, row)
        try connection.run("DELETE FROM ambit_deletions WHERE layer = ? AND key = ?", layer, key)
        return true
    }

    var attachments: AttachmentTable {
        get throws { try AttachmentTable(connection: connection, catalogue: layers.catalogue) }
    }

    func attach(_ data: Data, name: String, mediaType: String, to record: RecordID) throws -> Int {
        try layers.catalogue.layer(id: record.layer)?.checkIsNotMirror()
        let id = try attachments.insert(data, name: name, mediaType: mediaType, for: record)
        journal.append(.attachment(id, isRemoved: false))
        return id
    }

    /// Removes or restores an attachment, or returns false if there is none to do that to.
    func setAttachment(_ id: Int, isRemoved: Bool) throws -> Bool {
        guard try attachments.setRemoved(isRemoved, id) else { return false }
        journal.append(.attachment(id, isRemoved: isRemoved))
        return true
    }

    /// Reverses earlier edits. Whatever another writer has changed since is left as that writer left it.
    func reverse(_ edits: [RowEdit]) throws {
        for edit in edits.reversed() {
            switch edit {
            case .added(let target, let added):
                guard let schema = try layers.layer(id: target.layer),
                    let now = try cells(ofRow: target.row, in: schema),
                    added.allSatisfy({ now[$0] ?? $1.asStored == $1.asStored }),
                    added.contains(where: { now[$0.key] != nil })
                else { continue }
                // A new record's own attachments have been undone by now, so any that is left is another writer's.
                let wasRestored = added["_rowid_"] != nil
                if try wasRestored || attachments.attachments(of: target).isEmpty { _ = try delete(target) }
            case .attachment(let id, let isRemoved): _ = try setAttachment(id, isRemoved: !isRemoved)
            case .deleted(let target): _ = try restore(target)
            case .changed(let target, let old, let new):
                guard let schema = try layers.layer(id: target.layer),
                    let now = try cells(ofRow: target.row, in: schema)
                else { continue }
                let overwritten = new.changes(from: now)
                try update(target.row, in: schema, to: old.filter { overwritten[$0.key] == nil })
            }
        }
    }

    /// Returns a test of whether the layer has a record with a key, or had one that was deleted or erased.
    func knownKeyTest(for schema: LayerSchema) throws -> (FieldValue) throws -> Bool {
        let find = try connection.statement(
            "SELECT 1 FROM \(schema.table) WHERE ambit_key = ?1 "
                + "UNION ALL SELECT 1 FROM ambit_deletions WHERE layer = \(schema.id) AND key = ?1")
        let erased = ErasedKeys(layer: schema.id, connection: connection)
        let hasErasures = try !erased.isEmpty
        return { key in try find.first([key], read: { _ in true }) != nil || hasErasures && erased.contains(key) }
    }

    private func cells(ofRow row: Int64, in schema: LayerSchema) throws -> Cells? {
        try connection.statement("SELECT * FROM \(schema.table) WHERE _rowid_ = ?").first([.integer(row)]) { found in
            try Cells(schema.columns.enumerated().map { ($1.name, found.value($0)) }) { _, _ in
                throw AmbitError(
                    .storage, about: schema.name,
                    "Two columns of \(schema.name.quoted) have the same name in different Unicode forms. Rename one.")
            }
        }
    }
}

extension AmbitError {
    package static func notFound(_ id: String) -> AmbitError {
        AmbitError(.notFound, about: id, "There is no record \(id.quoted). It may have been deleted.")
    }

    static func notFound(_ target: RecordID) -> AmbitError { notFound(target.description) }
}
