import AmbitStore

/// What an import did. Every record of its sources is in exactly one of the counts.
public struct ImportReport: Sendable {
    /// What went from one source into one layer.
    public struct Part: Sendable {
        /// The file's name.
        public let source: String
        /// The file's format, such as `CSV`.
        public let format: String
        /// The layer's name.
        public let layer: String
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
    /// How many were left out: fixes and shapes without a usable position, and records that were deleted here.
    public internal(set) var skipped = 0
    /// Each source's share, layer by layer.
    public internal(set) var parts: [Part] = []
    /// What a person should know, each naming the file and the place. Only the first 20 of a kind are spelled out.
    public internal(set) var warnings: [String] = []
}

/// Collects the warnings about one kind of fault, and only counts them once there are many.
struct WarningList {
    private var lines: [String] = []
    private var count = 0

    mutating func add(_ warning: @autoclosure () -> String) {
        count += 1
        if count <= 20 { lines.append(warning()) }
    }

    /// `rest` words the number that were only counted.
    func all(rest: (String) -> String) -> [String] {
        lines + (count > lines.count ? [rest((count - lines.count).grouped)] : [])
    }
}
