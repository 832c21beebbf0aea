import AmbitStore

/// A table's separator and the line of its header, worked out from its first rows.
struct CSVDialect {
    let separator: UInt8
    let headerLine: Int

    private struct Reading {
        let separator: UInt8
        let headerLine: Int
        let namesPosition: Bool
        /// The header's width, and how many of the rows below are as wide.
        let width: Int
        let agreement: Int

        var merit: (Int, Int, Int) { (namesPosition ? 1 : 0, width > 1 ? agreement + 1 : 0, width) }
    }

    init(sample: [UInt8], file: SourceFile, options: ImportOptions) throws {
        let readings = ",;\t|".utf8.compactMap { Self.read(sample, separator: $0, file: file, options: options) }
        guard let best = readings.max(by: { $0.merit < $1.merit }) else {
            // No row could be read at all, and reading it properly will say why.
            (separator, headerLine) = (UInt8(ascii: ","), 1)
            return
        }
        guard best.width > 1 || options.tableKind == .table else {
            throw file.error(at: "line 1", "no columns were found; expected CSV with a header row, GeoJSON or GPX.")
        }
        (separator, headerLine) = (best.separator, best.headerLine)
    }

    private static func read(_ sample: [UInt8], separator: UInt8, file: SourceFile, options: ImportOptions) -> Reading?
    {
        var reader = CSVRows(ByteScanner(sample: sample), separator: separator, file: file)
        var rows: [SourceRecord] = []
        var row = SourceRecord()
        while rows.count < 60, (try? reader.read(into: &row)) == true { if !row.isBlank { rows.append(row) } }
        let widths = rows.map { $0.cells.count { !$0.range.isEmpty } }
        let named = rows.prefix(40).firstIndex { row in
            PositionColumns(among: row.cells.map { String(guessingEncodingOf: row[$0].prefix(100)) }, options: options)
                != nil
        }
        // A title above a table fills fewer cells than its header does.
        let typical = widths.isEmpty ? 0 : widths.sorted()[widths.count / 2]
        guard let header = named ?? widths.firstIndex(where: { $0 >= min(typical, max(2, typical - 1)) }) else {
            return nil
        }
        let width = rows[header].cells.count
        return Reading(
            separator: separator, headerLine: rows[header].line, namesPosition: named != nil, width: width,
            agreement: rows[(header + 1)...].count { $0.cells.count == width })
    }
}
