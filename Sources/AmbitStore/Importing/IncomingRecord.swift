import AmbitSupport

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
        /// Whether its text spells arrays or objects.
        package var isJSON = false

        package init(name: String, type: FieldType?) { (self.name, self.type) = (name, type) }
    }

    /// How far the same key shows that two records are the same.
    package enum KeyTrust {
        /// The field only looks like an id, and may hold row numbers.
        case guessed
        /// The source says that it is its id, but may renumber it, and another source may count alike.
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

    /// Takes any name, and mends one that a layer cannot have, as a file's may be.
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

    package init(key: UInt64, name: String?, track: UInt64? = nil) {
        (self.key, self.name, self.track) = (key, name, track ?? key)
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
    /// The key of a timed fix. It rises with time, so that a track's keys go into their index in order.
    package static func fix(at coordinate: Coordinate, seconds: Double, device: String?) -> IncomingRecord.Key {
        var hash = StableHash(device ?? "")
        for number in [coordinate.latitude, coordinate.longitude, seconds] { hash.add(number) }
        return .content(UInt64(bitPattern: firstOfFixes(at: seconds)) | hash.value >> 34)
    }

    /// The lowest key that a fix within this second can have, as it is stored.
    static func firstOfFixes(at seconds: Double) -> Int64 { Int64(seconds.rounded(.down)) << 30 }
}
