import AmbitStore

/// Reads a table's header and streams its rows.
struct CSVReader {
    let dialect: CSVDialect
    let names: FieldNames

    /// Returns notes on whatever was passed over or made up for.
    func read(_ stream: TextStream, body: (SourceRecord) throws -> Void) throws -> [String] {
        let file = stream.file
        var rows = CSVRows(ByteScanner(stream), separator: dialect.separator, file: file)
        var row = SourceRecord()
        var notes: [String] = []
        while try rows.read(into: &row), row.line < dialect.headerLine {
            if notes.isEmpty, !row.isBlank, !row.bytes.starts(with: "sep=".utf8) {
                notes.append(
                    file.note(
                        at: "line \(dialect.headerLine)",
                        "this is taken as the header, and what is above it as a title."))
            }
        }
        let width = row.cells.count
        let namedWidth = (row.cells.lastIndex { !$0.range.isEmpty } ?? 0) + 1
        try register(header: row)

        var short: (count: Int, line: Int) = (0, 0)
        while try rows.read(into: &row) {
            guard !row.isBlank else { continue }
            if row.cells.count > width {
                guard row.cells[width...].allSatisfy(\.range.isEmpty) else {
                    throw file.error(
                        at: row.place,
                        "found \(row.cells.count) values, but expected \(width), as in the header. A value that holds the separator needs quotes."
                    )
                }
                row.cells.removeLast(row.cells.count - width)
            } else if row.cells.count < namedWidth {
                guard rows.endedCleanly || short.count > 0 else {
                    throw file.error(
                        at: row.place,
                        "the file ends after \(row.cells.count.counting("value")), but expected \(width). Is it cut off?"
                    )
                }
                short = (short.count + 1, short.count == 0 ? row.line : short.line)
            }
            try body(row)
        }
        if short.count > 0 {
            let others = short.count > 1 ? ", as do \((short.count - 1).grouped) more" : ""
            notes.append(
                file.note(
                    at: "line \(short.line)",
                    "this row has fewer values than the header\(others). The rest count as empty."))
        }
        return notes
    }

    /// Gives each column a distinct name, so that its number among the fields is its position.
    private func register(header: SourceRecord) throws {
        var used = Set<String>()
        for cell in header.cells {
            var stem = String(guessingEncodingOf: header[cell].trimmed)
            if cell.field == 0, stem.hasPrefix("#"), stem.count > 1 {
                stem = String(stem.dropFirst().drop { $0 == " " })
            }
            if stem.isEmpty { stem = FieldNames.placeholder(forColumn: cell.field) }
            var (name, copy) = (stem, 1)
            while !used.insert(name).inserted {
                copy += 1
                name = "\(stem)_\(copy)"
            }
            _ = try names.number(of: name)
        }
    }
}

extension FieldNames {
    /// The name of a column whose header is empty.
    static func placeholder(forColumn column: Int) -> String { "column_\(column + 1)" }
}
