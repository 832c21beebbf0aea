import AmbitStore

// A CSV file has no place for a schema but a column of its own, which most tables can do without.
extension ExportLayer {
    private static let sampleSize = 100
    /// A field with one of these words in its name might be taken for a part of the position or the time.
    private static let suggestiveWords: Set = [
        "lat", "latitude", "lon", "lng", "long", "longitude", "x", "y", "easting", "northing", "coordinates", "wkt",
        "geometry", "time", "timestamp", "date", "datetime", "zone", "timezone", "tz", "offset",
    ]

    /// Whether an import would make the same layer of the rows alone. Where in doubt it says no.
    func readsBackWithoutSchema() throws -> Bool {
        let hasPlainFields = table.fields.allSatisfy { field in
            guard field.writtenAs == nil, field.label == nil, field.isJSON == nil, field.chosenRoles == nil else {
                return false
            }
            return field.column != nil
                || kind != .track && field.type != .time && !NameWords(field.name).mentions(Self.suggestiveWords)
        }
        let hasStandIns = [FieldRole.name, .time].contains { role in
            scan.fields(playing: role).contains { fields[$0].column == nil }
        }
        guard hasPlainFields, !hasStandIns, !scan.hasFragileText, try !scan.hasIrregularValues() else { return false }
        guard kind != .track, case let rows = try sample(), !rows.isEmpty else { return true }
        // Timed places could pass for fixes, unless each has a name of its own.
        let mayBeFixes = rows.contains { $0.time != nil } && Set(rows.compactMap(\.name)).count < rows.count
        guard kind != .places || !mayBeFixes && rows.contains(where: { $0.coordinate != nil }) else { return false }
        return fields.indices.filter { fields[$0].column == nil }.allSatisfy { index in
            let values = rows.map { $0.values[index] }.filter { $0 != .null }
            guard fields[index].type == .text, !values.isEmpty else { return !values.isEmpty }
            // An import takes a cell for text if it has been guarded from spreadsheets.
            let areAllGuarded =
                rows.count < Self.sampleSize && values.allSatisfy { FormulaGuard.isNeeded($0.spelled.utf8) }
            return areAllGuarded || values.contains(where: Self.isWords)
        }
    }

    private func sample() throws -> [LayerScan.Row] {
        struct Enough: Error {}
        var rows: [LayerScan.Row] = []
        do {
            try forEachRow { row in
                rows.append(row)
                if rows.count == Self.sampleSize { throw Enough() }
            }
        } catch is Enough {}
        return rows
    }

    /// Whether a value shows its field to be text.
    private static func isWords(_ value: FieldValue) -> Bool {
        // With both digits and spaces, it may be a date, an amount or a geometry.
        guard let text = value.string, text.first?.isLetter == true,
            !text.contains(where: \.isNumber) || !text.contains(where: { $0.isWhitespace || $0 == "(" })
        else { return false }
        let bytes = Array(text.utf8)[...].trimmed
        return truthValue(bytes) == nil && !isMissingMarker(bytes)
    }
}
