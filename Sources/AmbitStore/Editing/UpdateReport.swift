/// What replacing a layer's contents, or updating a mirror, has changed.
public struct UpdateReport: Hashable, Sendable {
    /// How many records are new.
    public internal(set) var added = 0
    /// How many records differed.
    public internal(set) var updated = 0
    /// How many records the source no longer has.
    public internal(set) var removed = 0
    /// The first 20 values that a mirror could not use, such as an impossible position, each with its row.
    public internal(set) var problems: [String] = []

    var isEmpty: Bool { added + updated + removed == 0 }

    mutating func count(_ edits: some Sequence<RowEdit>) {
        for edit in edits {
            switch edit {
            case .added: added += 1
            case .changed: updated += 1
            case .deleted: removed += 1
            case .attachment, .addedSystemRow, .deletedSystemRow: break
            }
        }
    }
}
