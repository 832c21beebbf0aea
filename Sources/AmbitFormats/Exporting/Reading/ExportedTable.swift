import AmbitStore

/// Reads a CSV file that an export has written with a schema. Its columns are known, so none is guessed at.
final class ExportedTable {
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
        var (row, segments) = (SourceRecord(), TrackSegments())
        var last: (recording: [UInt8], track: [UInt8]) = ([], [])
        while try readRow(into: &row) {
            func text(_ column: Int?) -> ArraySlice<UInt8> { column.map(row.text(ofField:)) ?? [] }
            let (outline, line) = (text(shape), text(recording))
            if !line.isEmpty, !line.elementsEqual(last.recording) {
                let name = text(recordingName).isEmpty ? nil : String(decoding: text(recordingName), as: UTF8.self)
                segments.start(
                    named: name, continuingTrack: !text(track).isEmpty && text(track).elementsEqual(last.track))
                last = (Array(line), Array(text(track)))
            }
            (row.form, row.position) = (.place, .init(latitude: text(latitude), longitude: text(longitude)))
            row.cells.removeAll { !isField[$0.field] }
            if !line.isEmpty {
                try segments.emit(&row, into: sink)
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
