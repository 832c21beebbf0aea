import AmbitStore

/// What an import or a refresh did. Every record of its sources is in exactly one of the counts.
public struct ImportReport: Sendable {
    /// What went from one source into one layer.
    public struct Part: Sendable {
        /// The file's name.
        public let source: String
        /// The file's format, such as `CSV`.
        public let format: String
        /// The layer's name.
        public let layer: String
        /// Whether the records are a table's, with no positions expected.
        package let isTable: Bool
        /// What the records were taken to be.
        public let kind: Layer.Kind
        /// How many records the source had for the layer.
        public let records: Int
        /// The columns that were taken as the latitude and the longitude, if the source is a table.
        public let positionFields: [String]
        /// The field that was taken as the time.
        public let timeField: String?
        /// The fields that identify a record. If there are none, its content does.
        public let keyFields: [String]
        /// The columns that were chosen for the position, the time, its zone and the mover, with the other candidates.
        public let choices: [ColumnChoice]
    }

    /// Something in a folder, an archive, a database or a service that was not imported.
    public struct SkippedFile: Hashable, Sendable {
        /// Its name, with that of what it is in.
        public let name: String
        /// Why, such as "this is a picture".
        public let reason: String
        /// The location under which a store would record it.
        let location: String
        /// Whether it is damaged or malformed, or its server failed, and so may hold records that are missing here.
        public internal(set) var isBroken = false
    }

    /// How many places with a position were added.
    public internal(set) var places = 0
    /// How many places without a usable position were added.
    public internal(set) var unplaced = 0
    /// How many fixes were added.
    public internal(set) var fixes = 0
    /// How many shapes were added.
    public internal(set) var shapes = 0
    /// How many records were there already, and have changed in their source.
    public internal(set) var updated = 0
    /// How many were there already, as they are.
    public internal(set) var unchanged = 0
    /// How many were left out: fixes and shapes without a usable position, which `Store.skippedRecords(limit:)` gives,
    /// entries such as Wi-Fi scans that are not records, and records that were deleted here.
    public internal(set) var skipped = 0
    /// How many records a refresh removed, because their source no longer has them.
    public internal(set) var removed = 0
    /// How many more their source no longer has, but which stay because they were edited here.
    public internal(set) var kept = 0
    /// The revision that keeps what was removed or overwritten, if anything was. `Store.restore(revision:)` takes it.
    public internal(set) var revision: Int?
    /// What was found beside the data, and passed over. Broken files come first.
    public internal(set) var skippedFiles: [SkippedFile] = []
    /// Each source's share, layer by layer.
    public internal(set) var parts: [Part] = []
    /// What a person should know, each naming the file and the place. Only the first 20 of a kind are spelled out.
    public internal(set) var warnings: [String] = []

    /// The counts in a sentence.
    package var summary: String {
        let added = [(places, "place"), (unplaced, "unplaced record"), (fixes, "fix"), (shapes, "shape")]
            .filter { $0.0 > 0 }.map { $0.counting($1) }
        let others = [
            (updated, "updated"), (removed, "removed"), (kept, "gone from their source, but kept for their edits"),
            (unchanged, "unchanged"), (skipped, "skipped"),
        ].filter { $0.0 > 0 }.map { "\($0.grouped) \($1)" }
        return (["Added " + (added.isEmpty ? "nothing" : added.joined(separator: ", "))] + others).joined(
            separator: "; ") + "."
    }
}

/// Collects the warnings about one kind of fault, and only counts them once there are many.
struct WarningList {
    private var lines: [String] = []
    private var count = 0

    mutating func add(_ warning: @autoclosure () -> String) {
        count += 1
        if count <= 20 { lines.append(warning()) }
    }

    /// `rest` makes the last line, from the number of warnings that were only counted.
    func all(rest: (String) -> String) -> [String] {
        lines + (count > lines.count ? [rest((count - lines.count).grouped)] : [])
    }
}

extension ImportReport.SkippedFile {
    init(broken file: SourceFile, _ error: AmbitError) {
        let reason = error.description.trimmingPrefix(file.name).drop { ",:/ ".contains($0) }
        self.init(
            name: file.name, reason: String(reason.hasSuffix(".") ? reason.dropLast() : reason),
            location: file.location,
            isBroken: true)
    }
}
