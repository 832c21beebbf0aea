/// Says what ``Store/erase(_:)`` removes for good. Each part adds to the others.
public struct Erasure: Hashable, Sendable {
    /// Selects records by its layers, filter, search, times and box, whether they are in a layer or in the trash.
    ///
    /// A query that narrows nothing selects every record. Nil selects none.
    public var query: Query<Record>?
    /// Single records, in a layer or in the trash.
    public var records: [RecordID]
    /// Whether all of the trash goes, with all that imports have removed, overwritten or skipped. If ``query`` names
    /// layers, it is theirs alone.
    public var trash: Bool
    /// Whether all of the trackers' kept messages go. Those that tell of what is selected go in any case.
    public var messages: Bool

    /// Creates an erasure.
    public init(_ query: Query<Record>? = nil, records: [RecordID] = [], trash: Bool = false, messages: Bool = false) {
        (self.query, self.records, self.trash, self.messages) = (query, records, trash, messages)
    }
}

/// How much an erasure has removed, or would.
public struct ErasureReport: Hashable, Sendable, CustomStringConvertible {
    /// Places, with a position or without.
    public internal(set) var places = 0
    /// Fixes of tracks.
    public internal(set) var fixes = 0
    /// Lines and polygons.
    public internal(set) var shapes = 0
    /// Records that had been deleted, or that an import had removed or skipped.
    public internal(set) var trashed = 0
    /// Earlier values of records that themselves stay, one for each edit or import that replaced some.
    public internal(set) var versions = 0
    /// Trackers' kept messages.
    public internal(set) var messages = 0
    /// Photos and other files that were attached to records.
    public internal(set) var attachments = 0
    /// Corrections of a location history that told of the erased places or times.
    public internal(set) var corrections = 0

    /// Whether there is nothing to erase.
    public var isEmpty: Bool { self == ErasureReport() }

    /// The counts in words, as in "2 places and 1 fix".
    public var description: String {
        let parts = [
            (places, "place", ""), (fixes, "fix", ""), (shapes, "shape", ""), (trashed, "record", " in the trash"),
            (versions, "earlier version", ""), (messages, "tracker message", ""), (attachments, "attachment", ""),
            (corrections, "correction", ""),
        ]
        let phrases = parts.filter { $0.0 > 0 }.map { $0.0.counting($0.1) + $0.2 }
        guard let last = phrases.last else { return "nothing" }
        return phrases.count == 1 ? last : phrases.dropLast().joined(separator: ", ") + " and " + last
    }
}
