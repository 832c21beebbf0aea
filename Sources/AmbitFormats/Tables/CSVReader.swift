import AmbitStore

/// Reads a table's header and streams its rows.
struct CSVReader {
    let dialect: CSVDialect

    func read(into sink: RecordSink) throws {
        let file = sink.file
        var rows = dialect.rows(of: ByteScanner(try sink.text()), in: file)
        var row = SourceRecord()
        rows.heedsQuotes = !sink.context.ignoresQuotes
        func readRow() throws -> Bool {
            let outcome = Result { try rows.read(into: &row) }
            guard rows.hasRunawayQuote, dialect.separator == 9, !sink.context.ignoresQuotes else {
                return try outcome.get()
            }
            sink.context.ignoresQuotes = true
            throw RestartRead()
        }
        if sink.context.ignoresQuotes {
            sink.note("a quote would have run several rows together, so quotes are read as part of the text.")
        }
        var hasTitle = false
        while try rows.read(into: &row), row.line < dialect.headerLine {
            hasTitle = hasTitle || !row.isBlank && !row.bytes.starts(with: "sep=".utf8) && !rows.startsWithHash
        }
        if hasTitle {
            sink.note(at: "line \(dialect.headerLine)", "this is taken as the header, and what is above it as a title.")
        }
        let width = dialect.header.count
        let namedWidth = min(width, (row.cells.lastIndex { !$0.range.isEmpty } ?? 0) + 1)
        var table = try TableRows(header: dialect.header, positions: dialect.positions, sink: sink)

        var short: (count: Int, line: Int) = (0, 0)
        if !dialect.hasHeader { try table.emit(&row) }
        while try readRow() {
            guard !row.isBlank else { continue }
            if rows.startsWithHash, isComment(row) {
                sink.skipEntry("comment")
                continue
            }
            if rows.hasRunawayQuote, joinsRows(row) {
                throw file.error(
                    at: row.place,
                    "a quote opens here and closes on a later line, which would join several rows into one value. Close it, or remove it."
                )
            }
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
            try table.emit(&row)
        }
        if short.count > 0 {
            let others = short.count > 1 ? ", as do \((short.count - 1).grouped) more" : ""
            sink.note(
                at: "line \(short.line)", "this row has fewer values than the header\(others). The rest count as empty."
            )
        }
    }

    /// A record may start with a # too, as in "#1 Bakery" or a colour.
    private func isComment(_ row: SourceRecord) -> Bool {
        guard row.cells.count == dialect.header.count else { return true }
        guard let column = dialect.positions?.mainColumn else { return false }
        let first = row[row.cells[0]]
        return first.starts(with: "# ".utf8) || dialect.separator == 32 && first.count == 1
            || column == 0
            || !row.text(ofField: column).isEmpty && !row.text(ofField: column).contains(where: \.isDigit)
    }

    /// Whether the first or the second line of a quoted value is a whole row, with a position of its own.
    private func joinsRows(_ row: SourceRecord) -> Bool {
        guard let columns = dialect.positions else { return false }
        let cells = row.cells.map { row[$0] }
        return cells.indices.contains { index in
            let lines = cells[index].split(separator: 10, maxSplits: 2, omittingEmptySubsequences: false)
            guard lines.count > 1 else { return false }
            let parts = lines.prefix(2).map { $0.split(separator: dialect.separator, omittingEmptySubsequences: false) }
            let readings = [
                (cells: Array(cells[..<index]) + parts[0], quoted: index..<index + parts[0].count),
                (cells: parts[1] + (lines.count == 2 ? Array(cells[(index + 1)...]) : []), quoted: 0..<parts[1].count),
            ]
            return readings.contains { cells, quoted in
                cells.count == dialect.header.count && quoted.contains(columns.mainColumn)
                    && (GeometryCell.looksLikeOne(cells[columns.mainColumn])
                        || columns.point?.position { cells[$0].trimmed }.coordinate != nil)
            }
        }
    }
}
