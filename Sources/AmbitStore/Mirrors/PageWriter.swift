/// Applies one update's pages of changes to a mirror of a developer's type, each in a transaction of its own.
struct PageWriter: Sendable {
    let layer: String
    /// The state that the last page left, or that the update began with.
    private(set) var state: MirrorState
    private(set) var report = UpdateReport()
    /// While all values are being listed, the rows that have come so far.
    private var listed: Set<Int64>?

    init(layer: String, state: MirrorState) {
        (self.layer, self.state, listed) = (layer, state, state.token == nil ? [] : nil)
    }

    /// Returns false, and writes nothing, if another update has come between. This page may then be older than the layer.
    mutating func apply<Row: Codable & Identifiable & Sendable>(_ page: Changes<Row>, with editor: Editor) throws
        -> Bool
    where Row.ID: Codable {
        let rows = editor.rows
        let existing = try rows.startMirroring(layer)
        guard try MirrorState(of: existing, rows.connection) == state else { return false }
        if page.startsOver { listed = [] }
        for id in page.deletedIDs {
            if let target = try editor.recordID(withValueID: id, in: layer) {
                _ = try rows.delete(target, toTrash: false)
            }
        }
        let erased = try existing.map { ErasedKeys(layer: $0.id, connection: rows.connection) }.flatMap {
            try $0.isEmpty ? nil : $0
        }
        for value in page.values where try erased?.contains(StoredValue(encoding: value.id).cell) != true {
            let row = try editor.save(value, in: layer).row
            listed?.insert(row)
        }
        if let listed, !page.hasMore { _ = try editor.removeAll(but: listed, from: layer) }
        report.count(rows.journal)
        // The first value decides what kind of layer it is, so until then there is none to keep a token with.
        guard let schema = try rows.layers.catalogue.layer(named: layer) else { return true }
        let old = state
        // The rows that have been listed are known only to this process, so a listing that is cut short starts again.
        (state.token, state.definition) = (listed != nil && page.hasMore ? nil : page.token, nil)
        try state.save(
            after: old, hasChangedRows: !rows.journal.isEmpty, of: rows.markAsMirror(schema), rows.connection)
        return true
    }
}
