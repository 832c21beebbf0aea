import AmbitStore
import Foundation

/// Turns Gnumeric's output into CSV. It merges two exports of a sheet: its values, and the text that its cells show.
///
/// The value is used, since the shown text may be rounded or an ambiguous date. But where a format makes a number a
/// code, such as 02110 or 555-0100, the shown text is used.
package enum Spreadsheet {
    /// Both are CSV with the same cells. Returns whether the sheet has any.
    package static func merge(values: URL, shown: URL, into url: URL) throws -> Bool {
        var readers = try [values, shown].map { url in
            let file = try SourceFile(at: url, name: "the sheet", stem: "", location: "")
            return CSVRows(
                ByteScanner(try TextStream(file, encoding: "UTF-8")), separator: UInt8(ascii: ","), file: file)
        }
        let output = try OutputFile(creating: url)
        var (row, shownRow, text, hasCells) = (SourceRecord(), SourceRecord(), Array("\u{FEFF}".utf8), false)
        let quote = UInt8(ascii: "\"")
        while try readers[0].read(into: &row), try readers[1].read(into: &shownRow) {
            hasCells = hasCells || !row.isBlank
            for cell in row.cells {
                if cell.field > 0 { text.append(UInt8(ascii: ",")) }
                text.append(quote)
                for byte in Self.text(value: row[cell], shown: shownRow.text(ofField: cell.field)) {
                    if byte == quote { text.append(quote) }
                    text.append(byte)
                }
                text.append(quote)
            }
            text.append(10)
            guard text.count > ByteFile.chunkSize else { continue }
            try output.write(text)
            text = []
        }
        try output.write(text)
        return hasCells
    }

    /// The names of a workbook's sheets, which Gnumeric's XML format lists near its start.
    package static func sheetNames(inGnumericXML url: URL) throws -> [String] {
        var names: [String] = []
        try XMLSearch(onEnd: { element, text in
            if element == "SheetName" { names.append(String(utf8: text ?? [])) }
            if element == "SheetNameIndex" { throw StopReading() }
        }).run(on: SourceFile(at: url, name: "the workbook", stem: "", location: ""))
        return names
    }

    private static func text(value: ArraySlice<UInt8>, shown: ArraySlice<UInt8>) -> ArraySlice<UInt8> {
        guard value != shown, let number = NumberFormat.decimalPoint.lenientNumber(value) else { return value }
        // Gnumeric writes more digits than the file had.
        guard value.allSatisfy(\.isDigit) else { return Array(number.asText.utf8)[...] }
        let digits = shown.filter(\.isDigit)
        let isPadded = digits.count > value.count && digits.first == UInt8(ascii: "0")
        let isGrouped = shown.drop { !$0.isDigit }.contains(UInt8(ascii: "-"))
        let isSame = digits.drop { $0 == UInt8(ascii: "0") }.elementsEqual(value.drop { $0 == UInt8(ascii: "0") })
        return isSame && (isPadded || isGrouped) && !shown.contains { ".,%:".utf8.contains($0) } ? shown : value
    }
}
