import AmbitStore
import Foundation

/// Maps the records that a reader finds in an export back to the fields of one layer.
final class ExportRecordMapper {
    /// Thrown where a time is no longer ISO 8601, as after a spreadsheet has saved the file.
    struct ReformattedTime: Error {}

    /// What to do with the cells of one of the file's fields.
    private enum Use {
        /// `isElement` if the format's own element held it, which counts only where the record's data lacks it.
        case field(Int, isElement: Bool, isBoolean: Bool)
        case verbatim, badPosition, geometry, continuation, nothing
    }

    private let table: ExportSchema.Table?
    private let layerField: String?
    private let written: FieldNames
    private let sink: RecordSink
    /// By the number of the field in the file.
    private var uses: [Use?] = []
    private var restored = SourceRecord()
    private var hasNamedFields = false
    /// The numbers of the fields whose times are checked for having been respelled.
    private var checkedTimes: [Int] = []

    /// Without a `table`, the records belong to no layer of the schema, and their fields are typed as any file's are.
    init(_ table: ExportSchema.Table?, layerField: String?, from written: FieldNames, into sink: RecordSink) throws {
        (self.table, self.layerField, self.written, self.sink) = (table, layerField, written, sink)
        for field in table?.fields ?? [] { try sink.names.number(of: field.name) }
    }

    /// Tells the import the layer's fields and key, so that it guesses neither.
    func declareFields(checkingTimes: Bool) throws {
        guard let table else { return }
        checkedTimes = try table.fields.filter { checkingTimes && $0.type == .time }.map {
            try sink.names.number(of: $0.name)
        }
        sink.context.declared[table.recordType] = table.plannedFields
        if let keyFields = table.keyFields, keyFields.allSatisfy(table.fields.map(\.name).contains) {
            sink.context.keyFields[table.recordType] = keyFields
        }
    }

    func add(_ record: SourceRecord) throws {
        restored.reset()
        (restored.recordType, restored.line, restored.item) = (record.recordType, record.line, record.item)
        (restored.position, restored.geometry, restored.recording) = (
            record.position, record.geometry, record.recording
        )
        var elements: [(field: Int, cell: SourceRecord.Cell, isBoolean: Bool)] = []
        var verbatim: [String: String] = [:]
        for cell in record.cells where !cell.range.isEmpty {
            switch try use(of: cell.field) {
            case .field(let field, true, let isBoolean): elements.append((field, cell, isBoolean))
            case .field(let field, false, let isBoolean): add(record[cell], as: cell.kind, to: field, isBoolean)
            case .verbatim:
                verbatim = (try? JSONDecoder().decode([String: String].self, from: Data(record[cell]))) ?? [:]
            case .badPosition:
                guard case .missing = record.position else { continue }
                restored.position = .unreadable(String(decoding: record[cell], as: UTF8.self))
            case .geometry: restoreShape(from: record[cell])
            case .continuation: return
            case .nothing: break
            }
        }
        for (field, cell, isBoolean) in elements where !restored.cells.contains(where: { $0.field == field }) {
            add(record[cell], as: cell.kind, to: field, isBoolean)
        }
        for field in verbatim.isEmpty ? [] : table?.fields ?? [] where field.type == .text {
            if let text = verbatim[field.name] { try restore(text, of: sink.names.number(of: field.name)) }
        }
        for text in checkedTimes.map(restored.text(ofField:)) where !text.isEmpty && Timestamp(iso: text) == nil {
            if Timestamp(parsing: text, order: .dayFirst) ?? Timestamp(parsing: text, order: .monthFirst) != nil {
                throw ReformattedTime()
            }
        }
        if !hasNamedFields, let table, record.recordType == table.recordType { try nameEmptyFields(of: table) }
        try sink.emit(&restored)
    }

    private func add(_ text: ArraySlice<UInt8>, as kind: SourceRecord.Cell.Kind, to field: Int, _ isBoolean: Bool) {
        let start = restored.bytes.count
        if isBoolean, text.count == 1, let digit = text.first, "01".utf8.contains(digit) {
            // KML has true and false as digits.
            restored.bytes += String(digit == UInt8(ascii: "1")).utf8
        } else {
            restored.bytes += text
        }
        restored.cells.append(.init(field: field, kind: kind, range: start..<restored.bytes.count))
    }

    /// Puts back a text that the format has lost or mangled, unless someone has written another in its place since.
    private func restore(_ text: String, of field: Int) {
        func printable(_ text: String) -> [Unicode.Scalar] {
            text.unicodeScalars.filter { $0 > " " && $0 != "\u{FFFD}" }
        }
        guard printable(String(utf8: restored.text(ofField: field))) == printable(text) else { return }
        restored.cells.removeAll { $0.field == field }
        add(Array(text.utf8)[...], as: .verbatim, to: field, false)
    }

    /// A field exists once any record names it, so the first one names them all.
    private func nameEmptyFields(of table: ExportSchema.Table) throws {
        hasNamedFields = true
        let filled = Set(restored.cells.map(\.field))
        for field in try Set(table.fields.map { try sink.names.number(of: $0.name) }).subtracting(filled).sorted() {
            add([], as: .untyped, to: field, false)
        }
    }

    /// Replaces a GPX route with the whole shape from its extension, unless the route has been edited since the export.
    private func restoreShape(from text: ArraySlice<UInt8>) {
        guard let shape = WellKnownText.geometry(text)?.shape, let route = restored.geometry?.lines.first,
            shape.paths.first?.map(GPXWriter.written) == route
        else { return }
        restored.geometry = shape
    }

    private func use(of number: Int) throws -> Use {
        while uses.count <= number { uses.append(nil) }
        let use = try uses[number] ?? use(named: written.all[number])
        uses[number] = use
        return use
    }

    private func use(named key: String) throws -> Use {
        switch key {
        case ReservedField.badPosition: return .badPosition
        case ReservedField.verbatim: return .verbatim
        case ReservedField.geometry: return .geometry
        case ReservedField.continues: return .continuation
        case layerField: return .nothing
        default: break
        }
        let isElement = key.hasPrefix(ReservedField.elementPrefix)
        let name = isElement ? String(key.dropFirst(ReservedField.elementPrefix.count)) : key
        if isElement, table?.repeatingElements?.contains(name) == true { return .nothing }
        let field = table?.fields.first { isElement ? $0.element == name : $0.key == name }
        return .field(
            try sink.names.number(of: field?.name ?? name), isElement: isElement, isBoolean: field?.type == .boolean)
    }
}

/// Reads a CSV file that an export has written with a schema. Its columns are known, so none is guessed at.
final class ExportedCSVReader {
    private let file: SourceFile
    private var rows: CSVRows
    private var header: [String] = []

    init(_ text: TextStream) throws {
        file = text.file
        rows = CSVRows(ByteScanner(text), separator: UInt8(ascii: ","), file: file)
        rows.keepsLineEnds = true
        var row = SourceRecord()
        guard try rows.read(into: &row) else { return }
        header = FieldNames.distinct(row.cells.map { String(decoding: row[$0], as: UTF8.self) })
    }

    /// It is in the first row, unless someone has sorted the table.
    func schemaText() throws -> [UInt8]? {
        guard let column = header.firstIndex(of: ReservedField.schema) else { return nil }
        var row = SourceRecord()
        while try rows.read(into: &row) {
            if case let text = row.text(ofField: column), !text.isEmpty { return Array(text) }
        }
        return nil
    }

    func read(into sink: RecordSink) throws {
        for name in header { try sink.names.number(of: name) }
        let (latitude, longitude) = (column(CSVWriter.latitude), column(CSVWriter.longitude))
        let (shape, recording) = (column(CSVWriter.shape), column(ReservedField.recording))
        let (recordingName, track) = (column(ReservedField.recordingName), column(ReservedField.track))
        let consumed = [latitude, longitude, shape, recording, recordingName, track, column(ReservedField.schema)]
        let isField = header.indices.map { !consumed.contains($0) }
        var row = SourceRecord()
        var last: (recording: [UInt8], track: [UInt8]) = ([], [])
        while try readRow(into: &row) {
            func text(_ column: Int?) -> ArraySlice<UInt8> { column.map(row.text(ofField:)) ?? [] }
            let (outline, line) = (text(shape), text(recording))
            if !line.isEmpty, !line.elementsEqual(last.recording) {
                let name = text(recordingName).isEmpty ? nil : String(decoding: text(recordingName), as: UTF8.self)
                sink.startRecording(
                    named: name, continuingTrack: !text(track).isEmpty && text(track).elementsEqual(last.track))
                last = (Array(line), Array(text(track)))
            }
            (row.recordType, row.position) = (.place, .init(latitude: text(latitude), longitude: text(longitude)))
            row.cells.removeAll { !isField[$0.field] }
            if !line.isEmpty {
                try sink.emit(fix: &row)
            } else if outline.isEmpty {
                try sink.emit(&row)
            } else if let geometry = WellKnownText.geometry(outline) {
                try sink.emit(&row, at: geometry)
            } else {
                row.position = .unreadable(String(decoding: outline, as: UTF8.self))
                try sink.emit(&row)
            }
        }
    }

    private func column(_ name: String) -> Int? { header.firstIndex(of: name) }

    /// Passes over empty lines. A row of empty cells is a record that has no values.
    private func readRow(into row: inout SourceRecord) throws -> Bool {
        repeat {
            guard try rows.read(into: &row) else { return false }
        } while row.cells.count == 1 && row.isBlank
        guard row.cells.count == header.count || row.cells.count < header.count && rows.endedCleanly else {
            let doubt =
                row.cells.count < header.count ? "Is the file cut off?" : "A value that holds a comma needs quotes."
            throw file.error(
                at: row.place,
                "found \(row.cells.count.counting("value")), but expected \(header.count), as in the header. \(doubt)")
        }
        return true
    }
}
