extension Layer.Kind {
    /// The fields that every layer of this kind has.
    package var builtInFields: [(name: String, type: FieldType)] {
        let position: [(String, FieldType)] = [("latitude", .number), ("longitude", .number)]
        let labels: [(String, FieldType)] = [("name", .text), ("description", .text)]
        return switch self {
        case .places: position + labels + [("time", .time)]
        case .shapes: labels + [("time", .time)]
        case .track:
            position + [
                ("time", .time), ("accuracy", .number), ("altitude", .number), ("speed", .number), ("device", .text),
            ]
        }
    }

    func isBuiltInField(_ name: String) -> Bool { builtInFields.contains { $0.name == name } }

    /// Every column of a new table but its id, with its declaration.
    var builtInColumns: [(name: String, declaration: String)] {
        let fields = builtInFields.map { name, type in
            (name, name == "time" ? "NUMERIC" : type == .number ? "REAL" : type.declaration)
        }
        let own: [(String, String)] =
            switch self {
            case .places: [("ambit_bad_position", "TEXT")]
            case .track: [("ambit_recording", "INTEGER"), ("ambit_flag", "INTEGER")]
            case .shapes: [("ambit_heights", "TEXT")]
            }
        return (self == .shapes ? [("geometry", "BLOB")] : []) + fields
            + [("ambit_utc_offset", "INTEGER"), ("ambit_source", "INTEGER"), ("ambit_key", "")] + own
    }

    /// The CHECK constraint that rejects a bad position from any writer. It tests types, because text and NULL would
    /// pass a plain comparison.
    var constraint: String {
        let placed = """
            typeof(latitude) = 'real' AND typeof(longitude) = 'real' \
            AND latitude BETWEEN -90 AND 90 AND longitude BETWEEN -180 AND 180
            """
        let rule = "latitude is a number in -90...90 and longitude a number in -180...180"
        return switch self {
        case .places:
            "CONSTRAINT \"\(rule), or both are NULL\" CHECK (latitude ISNULL AND longitude ISNULL OR \(placed))"
        case .track: "CONSTRAINT \"\(rule)\" CHECK (\(placed))"
        case .shapes: "CONSTRAINT \"geometry is a WKB blob\" CHECK (typeof(geometry) = 'blob')"
        }
    }
}

extension FieldType {
    /// The declared type of a column. `ISO_TIME_TEXT` has text affinity, so SQLite leaves its values alone.
    var declaration: String {
        switch self {
        case .number: "NUMERIC"
        case .text: "TEXT"
        case .boolean: "BOOLEAN"
        case .time: "ISO_TIME_TEXT"
        }
    }

    /// Infers the type from a column's declared type, or returns nil if that is empty or `ANY`.
    init?(declared: String) {
        func mentions(_ words: String...) -> Bool { words.contains { declared.contains($0) } }
        if declared.isEmpty || declared == "ANY" { return nil }
        self =
            mentions("TIME", "DATE")
            ? .time
            : mentions("BOOL") ? .boolean : mentions("INT", "REAL", "FLOA", "DOUB", "NUM", "DEC") ? .number : .text
    }
}
