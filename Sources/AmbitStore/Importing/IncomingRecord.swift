/// What a source is about to put into one layer.
package struct LayerPlan {
    package struct Field {
        package var name: String
        /// Nil if the source has no value for it.
        package var type: FieldType?
        /// The built-in column that it fills, such as `altitude` for `ele`.
        package var builtIn: String?
        package var roles: [FieldRole] = []
        /// The roles that a user gave it in the store that it was exported from.
        package var chosenRoles: [FieldRole] = []
        package var label: String?
        /// The values that the source allows in it, if it says.
        package var domain: [CodedValue] = []
        /// Whether its text spells arrays or objects.
        package var isJSON = false

        package init(name: String, type: FieldType?) { (self.name, self.type) = (name, type) }
    }

    /// How reliably equal keys show that two records are the same.
    package enum KeyTrust {
        /// The field only looks like an id, and may hold row numbers.
        case guessed
        /// The source declares it as its id, but may renumber it, and another source may use the same numbers.
        case declared
        /// It identifies a record throughout the layer, as the user, an app or the format itself says.
        case chosen
    }

    /// The layer's name. If a layer of another kind has it, the kind is added to it.
    package var name: String
    package var kind: Layer.Kind
    package var fields: [Field] = []
    /// The fields that the records' keys come from. Later imports use the same ones.
    package var keyFields: [String] = []
    /// Whether the user named them.
    package var isKeyChosen = false
    package var keyTrust = KeyTrust.guessed
    /// Whether the source says where its records are. If not, an update leaves their positions alone.
    package var hasPositions = true

    /// Turns any name, such as a file's, into a valid name for a layer.
    package static func usableName(like name: String) -> String {
        (LayerTable.isUsable(name: name.printable) ? "" : "layer_") + name.printable
    }

    package init(name: String, kind: Layer.Kind) { (self.name, self.kind) = (name, kind) }
}

/// One unbroken run of a track, such as a GPX segment. Fixes of different recordings are never joined.
package struct Recording: Equatable {
    /// The same in every import of the same recording.
    package let key: UInt64
    package let name: String?
    /// The key of the first segment of its track.
    package let track: UInt64
    /// The sport that its file states, in the file's own words.
    package let sport: String?

    package init(key: UInt64, name: String?, track: UInt64? = nil, sport: String? = nil) {
        (self.key, self.name, self.track, self.sport) = (key, name, track ?? key, sport)
    }
}

/// One record on its way into a layer.
package struct IncomingRecord {
    /// What tells a later import that it has seen the record before.
    package enum Key {
        /// The source's own id. A record with the same id and other values is an update.
        case own(FieldValue)
        /// A hash of all that the record holds.
        case content(UInt64)
    }

    package var key = Key.content(0)
    /// The key that it would have got in format 1, if that may differ.
    package var format1Key: Key?
    package var coordinate: Coordinate?
    /// An impossible position as it was written, so that nothing is lost.
    package var badPosition: String?
    package var geometry: Geometry?
    package var utcOffset: Int?
    package var recording: Recording?
    /// One for each of the plan's fields, as it is stored. Those of the position are not read.
    package var values: [FieldValue] = []

    package init() {}
}

extension IncomingRecord.Key {
    /// The key of a timed fix, which is the same whether it is imported, appended or posted by a tracker.
    package static func fix(at coordinate: Coordinate, seconds: Double, device: String?) -> IncomingRecord.Key {
        .content(UInt64(bitPattern: Fix.key(at: coordinate, seconds: seconds, device: device)))
    }
}

/// A fix or a shape that an import left out because it has no usable position.
public struct SkippedRecord: Hashable, Sendable {
    /// The layer that it was meant for.
    public let layer: String
    /// The name of its file.
    public let source: String
    /// Where it is in that file, such as "line 12".
    public let place: String
    /// Why it was left out.
    public let reason: String
    /// All that it held, as a JSON object.
    public let content: String

    package init(layer: String, source: String, place: String, reason: String, content: String) {
        (self.layer, self.source, self.place, self.reason, self.content) = (layer, source, place, reason, content)
    }
}

extension StoreSnapshot {
    package func skippedRecords(limit: Int) throws -> [SkippedRecord] {
        try connection.all(
            """
            SELECT l.name, source, place, reason, content FROM ambit_skipped s JOIN ambit_layers l ON l.id = s.layer
            ORDER BY s.rowid LIMIT ?
            """, FieldValue(max(0, limit))
        ) {
            SkippedRecord(
                layer: $0.text(0) ?? "", source: $0.text(1) ?? "", place: $0.text(2) ?? "", reason: $0.text(3) ?? "",
                content: $0.text(4) ?? "")
        }
    }

    package func skippedCount() throws -> Int {
        Int(try connection.integer("SELECT count(*) FROM ambit_skipped") ?? 0)
    }
}
