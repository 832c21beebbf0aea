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

    fileprivate var layer: Int? {
        switch self {
        case .added(let id, _), .deleted(let id), .changed(let id, _, _): id.layer
        default: nil
        }
    }
    /// A correction or a private zone was added, or deleted.
    case addedSystemRow(table: String, id: Int)
    case deletedSystemRow(table: String, Cells)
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
    /// By layer number, what stands in for the triggers that are suspended.
    private var recorders: [Int: ChangeRecorder] = [:]

    init(_ connection: Connection, layers: SchemaEditor) { (self.connection, self.layers) = (connection, layers) }

    func note(_ edit: RowEdit) { journal.append(edit) }

    /// Runs `body`, which writes about `count` rows of a layer. If they are many, its triggers are suspended meanwhile.
    func inBulk<Output>(_ count: Int, in schema: LayerSchema, _ body: () throws -> Output) throws -> Output {
        guard count >= 1000, let recorder = try ChangeRecorder(of: schema, on: connection) else { return try body() }
        try schema.dropTriggers(connection)
        recorders[schema.id] = recorder
        let outcome = Result(catching: body)
        recorders[schema.id] = nil
        // A failure that has rolled the transaction back has brought the triggers back too.
        if connection.isInTransaction { try schema.install(schema.triggers, connection) }
        return try outcome.get()
    }

    func insert(_ new: Cells, into schema: LayerSchema) throws -> RecordID {
        if !isMirroring { try schema.checkIsNotMirror() }
        let cells = new.sorted { $0.key < $1.key }
        try connection.statement(schema.sqlToInsert(rows: 1, into: cells.map(\.key))).run(cells.map(\.value))
        let target = RecordID(layer: schema.id, row: connection.lastInsertedID)
        try recorders[schema.id]?.didInsert(target.row)
        journal.append(.added(target, new))
        return target
    }

    /// Writes the cells that differ. A write that changes nothing leaves no trace, and wakes no view.
    func update(_ row: Int64, in schema: LayerSchema, to cells: Cells) throws {
        guard try update([row], in: schema, to: cells) == 1 else {
            throw AmbitError.notFound(RecordID(layer: schema.id, row: row))
        }
    }

    /// Writes the same cells to several rows, and returns how many of those exist.
    func update(_ rows: some Sequence<Int64>, in schema: LayerSchema, to cells: Cells) throws -> Int {
        let (wanted, layer) = (cells.mapValues(\.asStored), FieldValue(schema.id))
        let (names, recorder) = (wanted.keys.sorted(), recorders[schema.id])
        let systemNames = names.filter { schema.column(named: $0)?.isSystem == true }
        let read = try connection.statement(
            "SELECT \((names + ["ambit_source"]).map { schema.sql($0) }.joined(separator: ", ")) FROM \(schema.table) WHERE _rowid_ = ?"
        )
        let forgetEdit = try connection.statement(
            "DELETE FROM ambit_edits WHERE layer = ? AND record = ? AND column_name = ? AND imported IS ?")
        return try rows.count { row in
            let found = try read.first([.integer(row)]) { found in
                (
                    cells: Cells(uniqueKeysWithValues: zip(names, names.indices.map(found.value))),
                    isImported: !found.isNull(names.count)
                )
            }
            guard let (old, isImported) = found else { return false }
            guard case let new = wanted.changes(from: old), !new.isEmpty else { return true }
            if !isMirroring { try schema.checkIsNotMirror() }
            let isWhole = new.count == wanted.count
            let columns = isWhole ? names : new.keys.sorted()
            let before = isWhole ? old : old.filter { new[$0.key] != nil }
            try recorder?.willUpdate(row, imported: isImported ? before.filter { !systemNames.contains($0.key) } : [:])
            try schema.update(row: row, columns: columns, to: columns.compactMap { new[$0] }, connection)
            // A cell that is back at its imported value follows its source again.
            for (column, value) in new where isImported {
                try forgetEdit.run([layer, .integer(row), .text(column), value])
            }
            journal.append(
                .changed(
                    RecordID(layer: schema.id, row: row), from: before,
                    to: isWhole ? wanted : new))
            return true
        }
    }

    /// Deletes a row, or returns false if there is none.
    func delete(_ target: RecordID, toTrash: Bool = true) throws -> Bool {
        try layers.layer(id: target.layer).map { try delete([target.row], in: $0, toTrash: toTrash) } == 1
    }

    /// Deletes several rows, and returns how many of them existed.
    func delete(_ rows: some Sequence<Int64>, in schema: LayerSchema, toTrash: Bool = true) throws -> Int {
        try checkColumnNames(of: schema)
        let (id, keyColumn) = (schema.id, schema.kind == .track ? schema.position(ofColumn: "ambit_key") : nil)
        let cells = schema.columns.enumerated().map { "(\(id), ?1, \($1.name.sqlText), ?\($0 + 2))" }
        let read = try connection.statement("SELECT * FROM \(schema.table) WHERE _rowid_ = ?")
        let clear = try connection.statement("DELETE FROM ambit_trash WHERE layer = \(id) AND record = ?")
        let keep = try connection.statement("INSERT INTO ambit_trash VALUES " + cells.joined(separator: ", "))
        let remove = try connection.statement("DELETE FROM \(schema.table) WHERE _rowid_ = ?")
        return try rows.count { number in
            let row = [FieldValue.integer(number)]
            guard let old = try read.first(row, read: { schema.columns.indices.map($0.value) }) else { return false }
            if !isMirroring { try schema.checkIsNotMirror() }
            try clear.run(row)
            if toTrash { try keep.run(row + old) }
            try recorders[id]?.willDelete(number)
            try remove.run(row)
            // The triggers remember only imported rows. A recorded fix must not come back with a resend or an export.
            if let key = keyColumn.map({ old[$0] }), key != .null {
                try connection.run("INSERT OR IGNORE INTO ambit_deletions VALUES (?, ?)", FieldValue(id), key)
            }
            journal.append(.deleted(RecordID(layer: id, row: number)))
            return true
        }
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
        guard let schema = try edits.first?.layer.flatMap(layers.layer(id:)) else { return try reverseEach(edits) }
        try inBulk(edits.count, in: schema) { try reverseEach(edits) }
    }

    private func reverseEach(_ edits: [RowEdit]) throws {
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
            case .addedSystemRow(let table, let id): try delete(id, fromSystemTable: table)
            case .deletedSystemRow(let table, let cells): try insert(cells, intoSystemTable: table)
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
        try checkColumnNames(of: schema)
        return try connection.statement("SELECT * FROM \(schema.table) WHERE _rowid_ = ?").first([.integer(row)]) {
            found in
            Cells(uniqueKeysWithValues: schema.columns.enumerated().map { ($1.name, found.value($0)) })
        }
    }

    /// SQLite tells apart two names that Swift takes for one, so a row that is restored would lose one of the cells.
    private func checkColumnNames(of schema: LayerSchema) throws {
        guard Set(schema.columns.map(\.name)).count < schema.columns.count else { return }
        throw AmbitError(
            .storage, about: schema.name,
            "Two columns of \(schema.name.quoted) have the same name in different Unicode forms. Rename one.")
    }
}

extension AmbitError {
    package static func notFound(_ id: String) -> AmbitError {
        AmbitError(.notFound, about: id, "There is no record \(id.quoted). It may have been deleted.")
    }

    static func notFound(_ target: RecordID) -> AmbitError { notFound(target.description) }
}
