/// The reserved names under which an export writes its metadata. A record's field is renamed if it would clash with
/// one.
enum ReservedField {
    static let prefix = "ambit_"

    /// The ``ExportSchema``, as JSON.
    static let schema = "ambit_schema"
    /// 1 for a flagged fix, and 0 for one that has been vouched for.
    static let flag = "ambit_flag"
    /// An unplaced record's position as it was written.
    static let badPosition = "ambit_bad_position"
    /// A JSON object of the record's texts that are blank or have control characters, which formats or readers lose.
    static let verbatim = "ambit_verbatim"
    /// The heights of a shape's vertices, as ``Geometry3D/heightsText`` gives them.
    static let heights = "ambit_heights"
    /// A geometry as it is stored, where the format has made it take another form.
    static let geometry = "ambit_geometry"
    /// In GeoJSON, the numbers of the rings that have been turned round.
    static let reversedRings = "ambit_reversed"
    /// In GeoJSON, marks a track's vertices that are not fixes, but only where its line meets 180°.
    static let cut = "ambit_cut"
    /// Marks a piece of a long line in GeoJSON, and each route of a shape but the first in GPX.
    static let continues = "ambit_continues"
    /// In GeoJSON and KML, marks a line that is another segment of the track before it.
    static let segment = "ambit_segment"
    /// In CSV, the number of a fix's line, that line's name, and the number of the track that it is a segment of.
    static let (recording, recordingName, track) = ("ambit_recording", "ambit_recording_name", "ambit_track")

    /// The field name that a reader gives to one of the format's own elements. The export's schema maps it back to a
    /// field.
    static func element(_ name: String) -> String { elementPrefix + name }

    static let elementPrefix = "ambit_element_"
    /// The name under which the height of a position is an element, in every format.
    static let heightElement = "ele"
}

extension SourceRecord {
    /// The text of a field, which is empty if the record lacks it.
    func text(of name: String, in names: FieldNames) -> ArraySlice<UInt8> {
        names.existingNumber(of: name).map(text(ofField:)) ?? []
    }

    /// Adds the heights of a shape's vertices, if it has any and the record does not give them already.
    mutating func addHeights(of outline: Geometry3D, in names: FieldNames) throws {
        guard text(of: ReservedField.heights, in: names).isEmpty else { return }
        try add(ReservedField.heights, outline.heightsText, as: .string, in: names)
    }

    /// Leaves a fix out of lines and distances.
    mutating func flag(in names: FieldNames) throws { try add(ReservedField.flag, number: 1, in: names) }
}
