import AmbitStore
import AmbitSupport
import Foundation

/// Writes one table for all layers: the position, every layer's fields, a shape's text, and Ambit's own columns.
struct CSVWriter: ExportWriter {
    static let (latitude, longitude, shape) = ("latitude", "longitude", "WKT")

    let output: ExportOutput

    static func mapping(for kind: Layer.Kind) -> ExportLayer.FormatMapping {
        .init(reservedNames: [latitude, longitude, shape])
    }

    func write(_ layers: [ExportLayer]) throws {
        let fields = layers.flatMap(\.fields).map(\.key).uniqued()
        let kinds = Set(layers.map(\.kind))
        let position = kinds == [.shapes] ? [] : [Self.latitude, Self.longitude]
        let own = try Self.ownColumns(for: layers)
        let isPlain = try layers.count <= 1 && own.isEmpty && layers.allSatisfy { try $0.readsBackWithoutSchema() }
        let extras =
            (kinds.contains(.shapes) ? [Self.shape] : []) + (kinds.contains(.track) ? [ReservedField.recording] : [])
            + own + (isPlain ? [] : [ReservedField.schema])
        add((position + fields + extras).map { .text($0) })
        let numbers = Dictionary(uniqueKeysWithValues: zip(fields, position.count...))
        // In base 64, since some readers of CSV, such as GPSBabel, lose their place among JSON's quotes and commas.
        var schema = isPlain ? nil : try Data(ExportLayer.schema(of: layers).json().utf8).base64EncodedString()
        var (line, track): (Int64, Int64) = (0, 0)
        for layer in layers {
            let columns = layer.fields.map { numbers[$0.key] ?? 0 }
            try layer.forEachRow { row in
                var cells = [FieldValue](repeating: .null, count: position.count + fields.count)
                if let point = row.coordinate {
                    (cells[0], cells[1]) = (.number(point.latitude), .number(point.longitude))
                }
                for (column, value) in zip(columns, row.values) { cells[column] = value }
                if layer.kind == .track, !row.continuesLine {
                    (line, track) = (line + 1, track + (row.continuesTrack ? 0 : 1))
                }
                for column in extras {
                    switch column {
                    case Self.shape: cells.append(row.geometry.map { .text(WellKnownText.text(of: $0)) } ?? .null)
                    case ReservedField.recording: cells.append(layer.kind == .track ? .integer(line) : .null)
                    case ReservedField.track: cells.append(layer.kind == .track ? .integer(track) : .null)
                    case ReservedField.recordingName: cells.append(row.lineName.map(FieldValue.text) ?? .null)
                    case ReservedField.flag: cells.append(row.flag)
                    case ReservedField.badPosition: cells.append(row.badPosition.map(FieldValue.text) ?? .null)
                    case ReservedField.heights: cells.append(row.heights.map(FieldValue.text) ?? .null)
                    default: cells.append(schema.take().map(FieldValue.text) ?? .null)
                    }
                }
                add(cells)
                try output.endRecords()
            }
        }
    }

    /// Only those that would have values.
    private static func ownColumns(for layers: [ExportLayer]) throws -> [String] {
        let scans = layers.map(\.scan)
        let stored = try [ReservedField.flag, ReservedField.badPosition, ReservedField.heights].filter { column in
            try scans.contains { try $0.hasValues(in: column) }
        }
        return (scans.contains(where: \.hasNamedLines) ? [ReservedField.recordingName] : [])
            + (scans.contains(where: \.hasSegments) ? [ReservedField.track] : []) + stored
    }

    private func add(_ cells: [FieldValue]) {
        for (index, cell) in cells.enumerated() {
            if index > 0 { output.add(",") }
            guard cell.double == nil else {
                output.add(cell.asText)
                continue
            }
            let text = (FormulaEscape.isNeeded(cell.asText.utf8) ? "'" : "") + cell.asText
            // Also for the other separators, so that a spreadsheet set to one of them cannot start a cell within the text.
            let needsQuotes =
                text.utf8.contains { $0 < 32 || "\",;|".utf8.contains($0) } || text.first == " " || text.last == " "
            output.add(
                needsQuotes ? "\"\(text.replacingOccurrences(of: "\"", with: "\"\"", options: .literal))\"" : text)
        }
        output.add("\r\n")
    }
}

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
        guard hasPlainFields, !hasStandIns, !scan.needsVerbatimText, try !scan.hasIrregularValues() else {
            return false
        }
        guard kind != .track, case let rows = try sample(), !rows.isEmpty else { return true }
        // Timed places could pass for fixes, unless each has a name of its own.
        let mayBeFixes = rows.contains { $0.time != nil } && Set(rows.compactMap(\.name)).count < rows.count
        guard kind != .places || !mayBeFixes && rows.contains(where: { $0.coordinate != nil }) else { return false }
        return fields.indices.filter { fields[$0].column == nil }.allSatisfy { index in
            let values = rows.map { $0.values[index] }.filter { $0 != .null }
            guard fields[index].type == .text, !values.isEmpty else { return !values.isEmpty }
            // An import takes a cell for text if it has been guarded from spreadsheets.
            let areAllGuarded =
                rows.count < Self.sampleSize && values.allSatisfy { FormulaEscape.isNeeded($0.asText.utf8) }
            return areAllGuarded || values.contains(where: Self.isWords)
        }
    }

    private func sample() throws -> [LayerScan.Row] {
        var rows: [LayerScan.Row] = []
        do {
            try forEachRow { row in
                rows.append(row)
                if rows.count == Self.sampleSize { throw StopReading() }
            }
        } catch is StopReading {}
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
