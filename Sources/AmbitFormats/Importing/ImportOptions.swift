import AmbitStore

/// Choices for an import. Ambit works each one out from the data unless it is set.
public struct ImportOptions: Sendable {
    /// What a file's points are.
    public enum TableKind: String, Sendable, CaseIterable {
        /// Places, each with its own marker.
        case places
        /// The fixes of a track, joined into a line.
        case track
        /// Records that need no position, such as a price list.
        case table
    }

    /// The layer to import into. By default it is named after the file.
    public var layer: String?
    /// What the file's rows or points are. By default, timed rows in order with only a fix's fields are a track.
    public var tableKind: TableKind?
    /// The fields that together identify a record, so that a later import updates it.
    ///
    /// By default it is a field such as `id` whose values are all distinct, or else the record's whole content.
    public var keyFields: [String] = []
    /// The columns of a table that hold its positions.
    public var positionFields: (latitude: String, longitude: String)?
    /// How to read a date such as 03/09/2024, if no date in its column settles it.
    public var dateOrder: DateOrder?
    /// Whom to credit for the data. The map shows it.
    public var credit: String?

    /// Creates options that leave every choice to Ambit, but perhaps the layer's name.
    public init(layer: String? = nil) { self.layer = layer }
}

/// How far an import has come.
public struct ImportProgress: Sendable {
    /// What the import is doing, in a word or two.
    public let activity: String
    /// How many records the activity has handled.
    public let records: Int
    /// The share of the whole import that is done, from 0 to 1.
    public let fractionCompleted: Double
}
