import AmbitSupport
import Foundation

/// Finds each of a source's records among those that a layer has, or had, and brings it up to date.
final class RowMerger {
    /// What it needs to know of the source.
    struct Source {
        let id: Int64
        /// Whether the layer has never had records from it.
        let isNew: Bool
        /// Whether a different file may have come from the same location before.
        let isAmbiguous: Bool
        /// Whether an existing record is reassigned to this source if the source contains it.
        let adoptsRecords: Bool
        let keyTrust: LayerPlan.KeyTrust
        /// The column that holds the ids, if they come from a single field.
        let idColumn: String?
    }

    var counts = LayerLoader.Counts()

    private let rows: ImportedRows
    let source: Source
    private let deleted: Tombstones
    /// The rows that this source has been found to have.
    private let claimed: SeenRows
    /// The records that can be matched only once all are known.
    private var changed: ChangedRecords?
    private var context = RecordPairing.Context()
    private var rowNumbers = RowNumberDetector()

    private let seen: SeenRows
    private let find: Statement
    /// The place of the ids among the columns.
    private let idColumn: Int?
    /// The place among the columns of each that Ambit keeps for itself, and that a later import may fill in.
    private let extraColumns: [Int]
    /// Whether an index finds a row by its id, whatever its key is.
    private let hasIDIndex: Bool
    /// For each other source that has been met, whether it fills none of the same fields but the id.
    private var isDisjoint: [Int64: Bool] = [:]

    init(_ rows: ImportedRows, source: Source, seen: SeenRows, lastOldRow: Int64) throws {
        let (schema, connection) = (rows.schema, rows.connection)
        (self.rows, self.source, self.seen) = (rows, source, seen)
        claimed = SeenRows(lastOldRow: lastOldRow)
        deleted = try Tombstones(layer: schema.id, connection)
        find = try connection.statement("SELECT _rowid_, ambit_source FROM \(schema.table) WHERE ambit_key = ?")
        extraColumns = ["ambit_flag", "ambit_heights"].compactMap(rows.columns.firstIndex)
        let indexed = try schema.idIndex(connection)?.column
        hasIDIndex = indexed != nil && indexed == source.idColumn
        idColumn = source.idColumn.flatMap(rows.columns.firstIndex)
    }

    /// Returns the key under which to add the record, or nil if it is known, or must wait for ``finish(isLog:adding:)``.
    ///
    /// `key` differs from the record's own key if that is a duplicate within this source.
    func merge(_ values: ArraySlice<FieldValue>, key: FieldValue, own: IncomingRecord.Key) throws -> FieldValue? {
        guard case .own(let ownKey) = own else { return try isKnown(content: key, values) ? nil : key }
        let values = values.map(\.asStored)
        guard let idColumn else {
            if let row = try rows.row(withKey: key) { return try update(row, to: values) }
            return try skipsDeleted(key) ? nil : key
        }
        let id = values[idColumn].asID
        guard source.keyTrust != .chosen, !hasIDIndex, !id.isGloballyUnique else {
            return try merge(values, trusting: id, key: key, isRepeat: key != ownKey)
        }
        rowNumbers.add(id)
        let digest = rows.digest(of: values)
        for key in Self.keys(key, ownKey, digest) {
            guard let row = try rows.row(withKey: key), !claimed.contains(row.id),
                rows.changes(to: row, in: values).isEmpty
            else { continue }
            context.unchangedCount += 1
            if let label = digest.label { context.unchangedLabels.append(label) }
            return try update(row, to: values)
        }
        // If some tombstone has only a key, even a new source's records are deferred: only the whole source shows
        // whether the deleted record is among them.
        if source.isNew, !deleted.hasUnknownRecords { return try mergeAcrossSources(values, key: key, ownKey: ownKey) }
        if changed == nil { changed = try ChangedRecords(width: values.count, rows.connection) }
        try changed?.add(values, key: key, ownKey: ownKey, as: entry(for: values))
        return nil
    }

    /// Matches a record that its own source has not had before, and returns a key for it if it is new to the layer.
    ///
    /// Any two files may number their rows from 1, so an equal id alone does not make it another source's record.
    private func mergeAcrossSources(_ values: [FieldValue], key: FieldValue, ownKey: FieldValue) throws -> FieldValue? {
        let digest = rows.digest(of: values)
        let isIdentifying = digest.position != nil || digest.label != nil
        for key in Self.keys(key, ownKey, digest) {
            if let row = try rows.row(withKey: key) {
                guard !claimed.contains(row.id), row.source != source.id, id(in: row.imported) == id(in: values) else {
                    continue
                }
                let theirs = rows.digest(of: row.imported)
                if digest.position == nil || theirs.position == nil, try addsOnlyFields(to: row) {
                    return try update(row, to: values, keepingSource: true)
                }
                if isIdentifying, theirs == digest { return try update(row, to: values) }
            } else if isIdentifying, try deleted.digest(of: key) == digest {
                counts.deleted += 1
                return nil
            }
        }
        return try unusedKey(like: key, digest)
    }

    private func entry(for values: [FieldValue]) -> RecordPairing.Entry {
        RecordPairing.Entry(
            id: id(in: values).stableHash, content: rows.content(of: values, without: idColumn ?? -1),
            digest: rows.digest(of: values))
    }

    private func id(in values: [FieldValue]) -> FieldValue { idColumn.map { values[$0].asID } ?? .null }

    /// Brings a row up to date. It returns nil, as there is then nothing to add.
    @discardableResult
    private func update(_ row: ImportedRows.Row, to values: [FieldValue], keepingSource: Bool = false) throws
        -> FieldValue?
    {
        let didUpdate = try rows.write(rows.changes(to: row, in: values), to: row)
        if didUpdate, let other = row.source, other != source.id, other != RecordedSource.none { counts.takenOver += 1 }
        try count(row.id, from: row.source, didUpdate: didUpdate, mayAdopt: !keepingSource)
        return nil
    }

    private func merge(_ values: [FieldValue], trusting id: FieldValue, key: FieldValue, isRepeat: Bool) throws
        -> FieldValue?
    {
        // A row keeps its key when its source renumbers it, so the key alone does not show its id.
        if let row = try rows.row(withKey: key), self.id(in: row.imported) == id { return try update(row, to: values) }
        if hasIDIndex, !isRepeat, let column = idColumn {
            let bytes = id.string.flatMap { Data(base64Encoded: $0) }.map(FieldValue.data)
            for case let value? in [values[column], bytes] {
                if let row = try rows.row(where: rows.columns[column], is: value) { return try update(row, to: values) }
            }
        }
        guard try !deleted.contains(id: id, key: key) else {
            counts.deleted += 1
            return nil
        }
        return try unusedKey(like: key, rows.digest(of: values))
    }

    private func isKnown(content key: FieldValue, _ values: ArraySlice<FieldValue>) throws -> Bool {
        let found = try find.first([key]) { (id: $0.integer(0), source: $0.isNull(1) ? nil : $0.integer(1)) }
        guard let found else {
            guard deleted.hasErasures, let other = ErasedKeys.key(of: rows.digest(of: values.map(\.asStored))) else {
                return try skipsDeleted(key)
            }
            return try skipsDeleted(key) || skipsDeleted(other)
        }
        let extras = extraColumns.map { (column: $0, value: values[values.startIndex + $0].asStored) }
            .filter { $0.value != .null }
        var didUpdate = false
        if !extras.isEmpty, let row = try rows.row(withKey: key) {
            didUpdate = try rows.write(extras.filter { row.stored[$0.column] == .null }, to: row)
        }
        try count(found.id, from: found.source, didUpdate: didUpdate, mayAdopt: true)
        return true
    }

    func hasOrHad(_ key: FieldValue) throws -> Bool {
        try find.first([key], read: { _ in true }) ?? deleted.contains(key)
    }

    /// Counts a record as deleted, if it is.
    func skipsDeleted(_ key: FieldValue) throws -> Bool {
        guard try deleted.contains(key) else { return false }
        counts.deleted += 1
        return true
    }

    private func count(_ row: Int64, from owner: Int64?, didUpdate: Bool, mayAdopt: Bool) throws {
        seen.insert(row)
        claimed.insert(row)
        if didUpdate { counts.updated += 1 } else { counts.unchanged += 1 }
        // A record that was added here belongs to no source, so that no refresh removes it.
        guard mayAdopt, let owner, owner != source.id, didUpdate || source.adoptsRecords else { return }
        try rows.schema.update(row: row, columns: ["ambit_source"], to: [.integer(source.id)], rows.connection)
    }

    /// Whether this source only adds fields to the row's own, as a table of stock does to a file of shops.
    private func addsOnlyFields(to row: ImportedRows.Row) throws -> Bool {
        guard let other = row.source, other != RecordedSource.none else { return row.source == nil }
        if let known = isDisjoint[other] { return known }
        let theirs = try rows.connection.texts(
            "SELECT value FROM ambit_sources s, json_each(columns) WHERE s.id = ?", .integer(other)
        )
        let ours = rows.columns.indices.dropFirst(3).filter { $0 != idColumn }.map { rows.columns[$0] }
        isDisjoint[other] = Set(theirs).isDisjoint(with: ours)
        return isDisjoint[other] == true
    }

    /// Returns `key`, or a key derived from it if another record has that key or had it.
    private func unusedKey(like key: FieldValue, _ digest: RecordDigest) throws -> FieldValue {
        var candidate = key
        while try hasOrHad(candidate) {
            candidate = Self.alternative(to: candidate, digest)
        }
        return candidate
    }

    /// The keys that a record is likely to be stored under.
    private static func keys(_ key: FieldValue, _ ownKey: FieldValue, _ digest: RecordDigest) -> [FieldValue] {
        [key, alternative(to: ownKey, digest)] + (key == ownKey ? [] : [ownKey])
    }

    private static func alternative(to key: FieldValue, _ digest: RecordDigest) -> FieldValue {
        var hash = StableHash(key.asText)
        for part in [digest.position, digest.label] { hash.add(UInt64(bitPattern: part ?? .max)) }
        return .integer(Int64(bitPattern: hash.value))
    }

    /// Pairs the records that were deferred, and passes the new ones to `add`, with their keys.
    func finish(isLog: Bool, adding add: ([FieldValue], FieldValue) throws -> Void) throws {
        guard let changed = changed.take() else { return }
        // The entries describe the unmatched rows first, and then the deleted records.
        var (rowIDs, entries): ([Int64], [RecordPairing.Entry]) = ([], [])
        let attached = try AttachmentTable.rowsWithAttachments(inLayer: rows.schema.id, rows.connection)
        try rows.forEachRow(of: source.id, besides: claimed) { row in
            var entry = entry(for: row.imported)
            entry.isTouched = !row.edited.isEmpty || attached.contains(row.id)
            rowIDs.append(row.id)
            entries.appendGrowingFast(entry)
        }
        let tombstones = try deleted.records(of: source.id)
        let erasedIDs = try changed.ids(ofErasedKeys: Set(tombstones.filter { $0.id == nil }.map(\.key)))
        for record in tombstones {
            entries.append(
                .init(id: record.id?.stableHash ?? erasedIDs[record.key], digest: record.digest, isTouched: true))
        }
        context.hasRowNumbers = source.keyTrust == .guessed && rowNumbers.countsRows
        (context.isLog, context.isTrack) = (isLog, rows.schema.kind == .track)
        context.mayBeAnotherFile = source.isAmbiguous || source.isNew
        let pairing = RecordPairing(old: entries, new: changed.entries, context: context)
        guard !pairing.mayMissDeletion else {
            throw AmbitError(
                .badSource, about: rows.schema.name,
                "The source of \(rows.schema.name.quoted) has renumbered its rows, and a record that was deleted here is "
                    + "known only by its old number, so it might come back. Nothing was changed. Refresh once with the "
                    + "source as it was numbered before, and then renumber it. Or import it into a new layer.")
        }
        try changed.drain { index, values, key, ownKey in
            switch pairing.matches[index] {
            case let match? where match < rowIDs.count:
                let id = rowIDs[match]
                if let row = try rows.row(where: "_rowid_", is: .integer(id)), !claimed.contains(id) {
                    try update(row, to: values)
                }
            case let match?:
                let key = tombstones[match - rowIDs.count].key
                counts.deleted += 1
                try deleted.update(id: id(in: values), changed.entries[index].digest, from: source.id, for: key)
            case nil:
                if let key = try mergeAcrossSources(values, key: key, ownKey: ownKey) { try add(values, key) }
            }
        }
    }
}
