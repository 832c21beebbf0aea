import AmbitSupport

/// Matches a source's changed records to its earlier ones, when their ids cannot be trusted.
///
/// An id may be just a row number, which moves to another record when a row is inserted. So matching goes in passes,
/// from the strongest evidence (equal values) to the weakest (equal ids), and doubtful pairs stay unmatched.
struct RecordPairing {
    struct Entry {
        /// A hash of its id.
        var id: UInt64?
        /// A hash of all its other values. They are not known for a deleted record.
        var content: UInt64?
        var digest: RecordDigest
        /// Whether someone has edited or deleted it here.
        var isTouched = false

        /// Whether only its id is known, as for a record that was deleted in format 1.
        var isUnknown: Bool { content == nil && digest.position == nil && digest.label == nil }
    }

    /// What is known of the source as a whole.
    struct Context {
        /// Whether the ids are just row numbers.
        var hasRowNumbers = false
        /// Whether the records are events in time, whose labels are their times.
        var isLog = false
        var isTrack = false
        /// Whether the old records may be a different file's, as with two that came through a pipe.
        var mayBeAnotherFile = false
        /// How many records have not changed at all, and their labels.
        var unchangedCount = 0
        var unchangedLabels: [Int64] = []
    }

    /// For each new entry, the index of the old entry that it matches.
    private(set) var matches: [Int?]
    /// Whether an id has passed from one record to another.
    private(set) var isRenumbered = false

    private let old: [Entry]
    private let new: [Entry]
    private let ids: (old: Set<UInt64>, new: Set<UInt64>)
    private var isTaken: [Bool]

    init(old: [Entry], new: [Entry], context: Context) {
        (self.old, self.new) = (old, new)
        ids = (Set(old.compactMap(\.id)), Set(new.compactMap(\.id)))
        (matches, isTaken) = (new.map { _ in nil }, old.map { _ in false })

        pair { $0.content }
        pair { entry in Self.place(of: entry).flatMap { Self.combined(entry.id, $0) } }
        pair(by: Self.place)
        let agreeing = context.unchangedCount + matches.count { $0 != nil }
        guard agreeing < context.unchangedCount + new.count, isTaken.contains(false) else { return }
        let isSameFile = !context.mayBeAnotherFile || agreeing * 2 >= context.unchangedCount + new.count

        // The remaining passes match on a single attribute, which is evidence only if no other record shares it.
        let labels = Self.repeated(in: old, new, \.digest.label).union(context.unchangedLabels)
        func ownLabel(_ entry: Entry) -> UInt64? {
            entry.digest.label.flatMap { labels.contains($0) ? nil : UInt64(bitPattern: $0) }
        }
        pair { Self.combined($0.id, ownLabel($0)) }
        guard isSameFile else { return }
        pair(by: ownLabel) { [ids] old, new in Self.isReused(old.id, new.id, among: ids) }
        guard !isRenumbered else { return }
        pair { Self.combined($0.id, $0.digest.label.map(UInt64.init(bitPattern:))) }
        let positions = Self.repeated(in: old, new, \.digest.position)
        pair(by: \.id) { old, new in
            if old.isUnknown { return true }
            guard !(context.isLog && context.isTrack) else { return false }
            guard context.hasRowNumbers else { return true }
            // A log that has started again may well have started in the same place.
            if context.isLog, agreeing == 0 || positions.contains(old.digest.position ?? 0) { return false }
            let (before, after) = (old.digest, new.digest)
            guard let position = before.position else { return !old.isTouched || before.label == after.label }
            if position == after.position { return true }
            return !old.isTouched && (before.label == nil || after.label == nil)
        }
    }

    /// Whether a deleted record that is known only by its id may be among the new records, under another id.
    var mayMissDeletion: Bool {
        isRenumbered && matches.contains(nil) && old.indices.contains { !isTaken[$0] && old[$0].isUnknown }
    }

    /// Pairs the entries that are left and have the same `key`, in their order.
    private mutating func pair(by key: (Entry) -> UInt64?, if isAllowed: (Entry, Entry) -> Bool = { _, _ in true }) {
        // A linked list for each key, since an array for each would take several times the memory.
        var (first, next) = ([UInt64: Int](), [Int?](repeating: nil, count: old.count))
        for index in old.indices.reversed() where !isTaken[index] {
            if let key = key(old[index]) { next[index] = first.updateValue(index, forKey: key) }
        }
        for index in new.indices where matches[index] == nil {
            guard let key = key(new[index]), let match = first[key], isAllowed(old[match], new[index]) else { continue }
            (first[key], matches[index], isTaken[match]) = (next[match], match, true)
            let (before, after) = (old[match].id, new[index].id)
            if before != after, Self.isReused(before, after, among: ids) { isRenumbered = true }
        }
    }

    /// Whether a record's new id was in use before, or its old id is still in use.
    private static func isReused(_ old: UInt64?, _ new: UInt64?, among ids: (old: Set<UInt64>, new: Set<UInt64>))
        -> Bool
    {
        new.map(ids.old.contains) == true || old.map(ids.new.contains) == true
    }

    /// The position and the label together, unless it has neither.
    private static func place(of entry: Entry) -> UInt64? {
        let (position, label) = (entry.digest.position, entry.digest.label)
        guard position != nil || label != nil else { return nil }
        return combined(UInt64(bitPattern: position ?? .max), UInt64(bitPattern: label ?? .max))
    }

    private static func combined(_ one: UInt64?, _ other: UInt64?) -> UInt64? {
        guard let one, let other else { return nil }
        return scrambled(one) &+ other
    }

    /// The values that several old entries have, or several new ones.
    private static func repeated(in old: [Entry], _ new: [Entry], _ value: (Entry) -> Int64?) -> Set<Int64> {
        var repeats = Set<Int64>()
        for entries in [old, new] {
            let sorted = entries.compactMap(value).sorted()
            for (one, other) in zip(sorted, sorted.dropFirst()) where one == other { repeats.insert(one) }
        }
        return repeats
    }
}

/// Incoming records that differ from the stored row with the same key. There may be millions, so their values wait in a
/// temporary table until they can be paired.
final class ChangedRecords {
    private(set) var entries: [RecordPairing.Entry] = []
    private let connection: Connection
    private let width: Int
    private let insert: Statement

    init(width: Int, _ connection: Connection) throws {
        (self.width, self.connection) = (width, connection)
        let columns = ["key", "own_key"] + (0..<width).map { "value_\($0)" }
        try connection.execute(
            "CREATE TEMP TABLE ambit_changed (\(columns.joined(separator: ", ")))")
        insert = try connection.statement(
            "INSERT INTO ambit_changed VALUES (\(columns.map { _ in "?" }.joined(separator: ", ")))")
    }

    func add(_ values: [FieldValue], key: FieldValue, ownKey: FieldValue, as entry: RecordPairing.Entry) throws {
        try insert.run([key, ownKey] + values)
        entries.appendGrowingFast(entry)
    }

    /// The hash of the id of each record whose key has one of these ``ErasedKeys`` digests.
    func ids(ofErasedKeys digests: Set<FieldValue>) throws -> [FieldValue: UInt64] {
        guard !digests.isEmpty else { return [:] }
        var ids: [FieldValue: UInt64] = [:]
        try connection.statement("SELECT key, rowid - 1 FROM ambit_changed ORDER BY rowid").forEach([]) { row in
            let digest = ErasedKeys.digest(of: row.value(0))
            if digests.contains(digest), ids[digest] == nil { ids[digest] = entries[Int(row.integer(1))].id ?? 0 }
        }
        return ids
    }

    /// Calls `body` with each record's index in `entries`, its values and its two keys, and then drops the table.
    func drain(_ body: (Int, [FieldValue], _ key: FieldValue, _ ownKey: FieldValue) throws -> Void) throws {
        var index = 0
        try connection.statement("SELECT * FROM ambit_changed ORDER BY rowid").forEach([]) { row in
            try body(index, (0..<width).map { row.value($0 + 2) }, row.value(0), row.value(1))
            index += 1
        }
        try connection.execute("DROP TABLE ambit_changed")
    }
}
