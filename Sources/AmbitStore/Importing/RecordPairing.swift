import AmbitSupport

/// Works out which of a source's changed records are which of its earlier ones, where their ids cannot be trusted.
///
/// An id may be a mere row number, which passes to another record when a row is inserted. So what a record says counts
/// for more than its id, and two records that may be different ones are left apart.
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
        /// Whether the ids count the rows.
        var hasRowNumbers = false
        /// Whether each record is a moment, and its label that moment's time.
        var isLog = false
        var isTrack = false
        /// Whether the old records may be a different file's, as with two that came through a pipe.
        var mayBeAnotherFile = false
        /// How many records have not changed at all, and their labels.
        var unchangedCount = 0
        var unchangedLabels: [Int64] = []
    }

    /// For each new entry, the index of the old one that it is.
    private(set) var matches: [Int?]
    /// Whether an id has passed from one record to another.
    private(set) var isRenumbered = false

    private let old: [Entry]
    private let new: [Entry]
    private let ids: (old: Set<UInt64?>, new: Set<UInt64?>)
    private var isTaken: [Bool]

    init(old: [Entry], new: [Entry], context: Context) {
        (self.old, self.new) = (old, new)
        ids = (Set(old.map(\.id)), Set(new.map(\.id)))
        (matches, isTaken) = (new.map { _ in nil }, old.map { _ in false })

        pair { $0.content }
        pair { entry in Self.place(of: entry).flatMap { Self.combined(entry.id, $0) } }
        pair(by: Self.place)
        let agreeing = context.unchangedCount + matches.count { $0 != nil }
        guard agreeing < context.unchangedCount + new.count, isTaken.contains(false) else { return }
        let isSameFile = !context.mayBeAnotherFile || agreeing * 2 >= context.unchangedCount + new.count

        // From here on records agree in only one way, which means little if others agree in it too.
        let labels = Self.repeated(in: old, new, \.digest.label).union(context.unchangedLabels)
        func ownLabel(_ entry: Entry) -> UInt64? {
            entry.digest.label.flatMap { labels.contains($0) ? nil : UInt64(bitPattern: $0) }
        }
        pair { Self.combined($0.id, ownLabel($0)) }
        guard isSameFile else { return }
        pair(by: ownLabel) { [ids] old, new in ids.old.contains(new.id) || ids.new.contains(old.id) }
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

    /// Whether a deleted record of which nothing is known may be among the new ones, under another id.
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
            if before != after, ids.old.contains(after) || ids.new.contains(before) { isRenumbered = true }
        }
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
