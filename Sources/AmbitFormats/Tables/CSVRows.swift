import AmbitStore

/// Splits delimited text into rows of cells, as RFC 4180 has it, with any kind of line end.
struct CSVRows {
    private var scanner: ByteScanner
    private let separator: UInt8
    private let file: SourceFile
    /// Whether the last row ended with a line end, not with the end of the file.
    private(set) var endedCleanly = true

    /// Tab-separated text often has no quoting, so that a quote is just a character.
    var heedsQuotes = true
    /// Whether a quoted value of the last row has run over a line end and a separator.
    private(set) var hasRunawayQuote = false
    /// Whether a CR or CRLF within quotes is kept as it is written, and not turned into LF.
    var keepsLineEnds = false
    /// For space-separated text, whether a single space is part of a value.
    var needsTwoSpaces = false
    /// Whether the last row starts with a # that is not in quotes.
    private(set) var startsWithHash = false

    private static let quote = UInt8(ascii: "\"")

    init(_ scanner: ByteScanner, separator: UInt8, file: SourceFile) {
        (self.scanner, self.separator, self.file) = (scanner, separator, file)
    }

    /// Reads the next row into `row`, or returns false at the end. Cells lose the spaces around them, unless quoted.
    mutating func read(into row: inout SourceRecord) throws -> Bool {
        guard let first = try scanner.peek() else { return false }
        (startsWithHash, hasRunawayQuote) = (first == UInt8(ascii: "#"), false)
        row.reset()
        row.line = scanner.line
        // In space-separated text, tabs separate too, and a run of them is one separator.
        let (separator, other) = (separator, separator == 32 ? 9 : separator)
        while true {
            while try scanner.skip(32) || separator == 32 && scanner.skip(9) {}
            let start = row.bytes.count
            let isQuoted = try heedsQuotes && scanner.skip(Self.quote)
            if isQuoted { try readQuoted(into: &row.bytes) }
            let quotedEnd = row.bytes.count
            var stop: UInt8?
            repeat {
                if stop != nil { row.bytes.append(32) }
                stop = try scanner.copy(into: &row.bytes) {
                    $0 == separator || $0 <= 13 && ($0 == other || $0 == 10 || $0 == 13)
                }
                if stop != nil { scanner.advance() }
            } while try needsTwoSpaces && stop == 32 && scanner.peek()?.isSpace == false
            guard row.bytes.count <= ByteScanner.longestValue, row.cells.count < 20_000 else {
                throw file.error(
                    at: "line \(row.line)", "the row is longer than 64 MB or 20,000 cells, which is the limit.")
            }
            var end = row.bytes.count
            while end > quotedEnd, row.bytes[end - 1] <= 32 { end -= 1 }
            if isQuoted, end > quotedEnd {
                // With text after them, the quotes were part of the value.
                row.bytes.insert(Self.quote, at: quotedEnd)
                row.bytes.insert(Self.quote, at: start)
                end += 2
            }
            let isGuarded =
                start < end && row.bytes[start] == FormulaEscape.mark
                && FormulaEscape.isNeeded(row.bytes[start + 1..<end])
            row.cells.append(
                SourceRecord.Cell(
                    field: row.cells.count, kind: isGuarded ? .string : .untyped,
                    range: start + (isGuarded ? 1 : 0)..<end))
            endedCleanly = stop != nil
            guard let stop else { return true }
            guard stop == separator || stop == other else {
                try passLineEnd(stop)
                return true
            }
        }
    }

    private mutating func readQuoted(into bytes: inout [UInt8]) throws {
        let (line, start) = (scanner.line, bytes.count)
        defer { hasRunawayQuote = hasRunawayQuote || scanner.line > line && bytes[start...].contains(separator) }
        while let stop = try scanner.copy(into: &bytes, until: { $0 == Self.quote || $0 == 10 || $0 == 13 }) {
            scanner.advance()
            if stop != Self.quote {
                bytes.append(keepsLineEnds ? stop : 10)
                if keepsLineEnds, stop == 13, try scanner.peek() == 10 { bytes.append(10) }
                try passLineEnd(stop)
            } else if try scanner.skip(Self.quote) {
                bytes.append(Self.quote)
            } else {
                // Text straight after a quote that closes on a later line means that the opening one was a stray.
                if scanner.line == line { return }
                if try scanner.peek().map({ $0 == separator || $0.isSpace }) ?? true { return }
                break
            }
        }
        guard bytes.count <= ByteScanner.longestValue else {
            throw file.error(
                at: "line \(line)",
                "a quoted value is longer than 64 MB, which is the limit. Is its quote never closed?")
        }
        throw file.error(
            at: "line \(line)",
            "a quoted value starts here and is never closed; expected a closing \". Is the file cut off?")
    }

    private mutating func passLineEnd(_ byte: UInt8) throws {
        if byte == 13 { _ = try scanner.skip(10) }
        scanner.line += 1
    }
}

/// An apostrophe before a cell keeps a spreadsheet from running its text as a formula. An import takes it off again.
enum FormulaEscape {
    static let mark = UInt8(ascii: "'")

    /// Text that starts with apostrophes of its own gets one too, so that taking one off always gives it back.
    static func isNeeded(_ text: some Collection<UInt8>) -> Bool {
        let rest = text.drop { $0 == mark || $0 == 32 }
        guard let first = rest.first else { return false }
        // Spreadsheets in Japanese also run the full-width forms.
        return "=+-@\t\r\n".utf8.contains(first) || ["＝", "＋", "－", "＠"].contains { rest.starts(with: $0.utf8) }
    }
}
