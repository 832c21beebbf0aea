extension RowMerger {
    private enum Earlier {
        case row(Int64)
        case deleted(key: FieldValue)
    }

    /// Matches the records that have waited, and hands those that are new to `add`, with their keys.
    func finish(isLog: Bool, adding add: ([FieldValue], FieldValue) throws -> Void) throws {
        guard let changed = changed.take() else { return }
        var (earlier, entries): ([Earlier], [RecordPairing.Entry]) = ([], [])
        try rows.forEachRow(of: source.id, besides: claimed) { row in
            var entry = entry(for: row.imported)
            entry.isTouched = !row.edited.isEmpty
            earlier.append(.row(row.id))
            entries.append(entry)
        }
        let erasedIDs = try deleted.hasErasures ? changed.idsByErasedKey() : [:]
        for record in try deleted.records(of: source.id) {
            earlier.append(.deleted(key: record.key))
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
            switch pairing.matches[index].map({ earlier[$0] }) {
            case .row(let id):
                if let row = try rows.row(where: "_rowid_", is: .integer(id)), !claimed.contains(id) {
                    try update(row, to: values)
                }
            case .deleted(let key):
                counts.deleted += 1
                try deleted.note(id: id(in: values), changed.entries[index].digest, from: source.id, for: key)
            case nil:
                if let key = try mergeAcrossSources(values, key: key, ownKey: ownKey) { try add(values, key) }
            }
        }
    }
}
