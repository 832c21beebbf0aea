import AmbitStore

/// A table's separator, its header and its columns of positions, worked out from its first rows.
struct CSVDialect {
    let separator: UInt8
    /// For space-separated text, whether a separator is two or more spaces.
    private let needsTwoSpaces: Bool
    /// The line of the header, or of the first row if there is none.
    private(set) var headerLine = 1
    private(set) var hasHeader = true
    private(set) var header: [String] = []
    private(set) var positions: PositionColumns?
    /// How many of the first rows are as wide as the header, and how many are not.
    private var (agreement, disagreement) = (0, 0)

    private var merit: (Int, Int, Int, Int) {
        (positions == nil ? 0 : 1, header.count > 1 ? agreement + 1 : 0, hasHeader ? 1 : 0, header.count)
    }

    init(sample: [UInt8], file: SourceFile, options: ImportOptions) throws {
        var separators = Array(",;\t|".utf8)
        // All the separators that the sample lacks would give the same reading.
        let absent = separators.filter { !sample.contains($0) }.dropFirst()
        separators.removeAll(where: absent.contains)
        // Excel's way of naming the separator.
        if let line = String(utf8: sample.prefix(10)).prefixMatch(of: /(?i)"?sep=([^\s"]|\t)/) {
            separators = Array(line.1.utf8.prefix(1))
        }
        var readings = separators.compactMap { CSVDialect(sample, separator: $0, file: file, options: options) }
        if !readings.contains(where: { $0.positions != nil && $0.header.count > 1 }) {
            // Prose has spaces too, so a space counts as the separator only if the rows clearly form columns.
            readings += [false, true].compactMap {
                CSVDialect(sample, separator: 32, needsTwoSpaces: $0, file: file, options: options)
            }.filter {
                $0.agreement > 2 * $0.disagreement && ($0.positions?.choice.columns.count == 2 || !$0.hasHeader)
            }
        }
        guard let best = readings.max(by: { $0.merit < $1.merit }) else {
            throw NoSpatialData(reason: "no row could be read", advice: "is a quote never closed?", place: "line 1")
        }
        guard best.header.count > 1 || best.positions != nil || options.tableKind == .table else {
            throw NoSpatialData(reason: "no columns were found", place: "line 1")
        }
        self = best
    }

    func rows(of scanner: ByteScanner, in file: SourceFile) -> CSVRows {
        var rows = CSVRows(scanner, separator: separator, file: file)
        rows.needsTwoSpaces = needsTwoSpaces
        return rows
    }

    private init?(
        _ sample: [UInt8], separator: UInt8, needsTwoSpaces: Bool = false, file: SourceFile, options: ImportOptions
    ) {
        (self.separator, self.needsTwoSpaces) = (separator, needsTwoSpaces)
        var reader = self.rows(of: ByteScanner(sample: sample), in: file)
        var (rows, row, hashLines) = ([SourceRecord](), SourceRecord(), Set<Int>())
        while rows.count < 500, (try? reader.read(into: &row)) == true {
            if separator == 32, row.cells.count > 1, row.cells.last?.range.isEmpty == true { row.cells.removeLast() }
            if reader.startsWithHash { hashLines.insert(row.line) }
            if !row.isBlank, !row.bytes.starts(with: "sep=".utf8) { rows.append(row) }
        }
        guard let index = headerIndex(among: rows, hashLines: hashLines, options: options) else { return nil }
        headerLine = rows[index].line
        let body = rows[(index + 1)...].filter { !hashLines.contains($0.line) }
        read(header: names(in: rows[index]), body: body, options: options)
        guard isRecord(rows[index]) else { return }
        hasHeader = false
        read(header: header.indices.map(FieldNames.placeholder), body: [rows[index]] + body, options: options)
    }

    /// The first row that names a position and is not a comment, or else the first that is as full as most are.
    private func headerIndex(among rows: [SourceRecord], hashLines: Set<Int>, options: ImportOptions) -> Int? {
        func width(_ row: SourceRecord) -> Int { row.cells.count { !$0.range.isEmpty } }
        let plain = rows.indices.filter { !hashLines.contains(rows[$0].line) }.prefix(60)
        let last = (plain.first ?? 0) + 40
        let isNamed = { (index: Int) in PositionColumns(among: names(in: rows[index]), options: options) != nil }
        if let named = plain.first(where: { $0 < last && isNamed($0) }) { return named }
        // A header may itself be written as a comment, the last above the rows.
        if let named = rows.indices.prefix(plain.first ?? 40).suffix(40).last(where: isNamed) { return named }
        let typical = plain.isEmpty ? 0 : plain.map { width(rows[$0]) }.sorted()[plain.count / 2]
        // A title above a table fills fewer cells than its header does.
        guard let full = plain.first(where: { width(rows[$0]) >= min(typical, max(2, typical - 1)) }) else {
            return rows.indices.first
        }
        let isBelowHeader =
            full > 0 && hashLines.contains(rows[full - 1].line)
            && rows[full].cells.contains { rows[full][$0].contains(where: \.isDigit) }
            && names(in: rows[full - 1]).count == rows[full].cells.count
        return isBelowHeader ? full - 1 : full
    }

    private mutating func read(header: [String], body: [SourceRecord], options: ImportOptions) {
        self.header = header
        agreement = body.prefix(60).count { $0.cells.count == header.count }
        disagreement = min(60, body.count) - agreement
        // With the wrong separator, the halves of a pair could look like a column of their own.
        let fitting = body.filter { $0.cells.count == header.count }
        positions = PositionColumns(
            among: header, sample: fitting.map { row in row.cells.map { row[$0] } }, options: options)
    }

    /// Whether what was taken as the header is the first record.
    private func isRecord(_ row: SourceRecord) -> Bool {
        if let column = positions?.mainColumn {
            let text = row.text(ofField: column)
            return GeometryCell.looksLikeOne(text) || PositionScorer.isPair(text, isNamed: false)
        }
        return row.cells.count { cell in
            NumberFormat.allCases.contains { $0.lenientNumber(row[cell]).map { $0 != $0.rounded() } == true }
        } >= 2
    }

    private func names(in row: SourceRecord) -> [String] {
        var names = row.cells.map { String(utf8: row[$0].trimmed.prefix(1000)) }
        if separator == 32, names.first == "#" {
            names.removeFirst()
        } else if let first = names.first, first.hasPrefix("#"), first.count > 1 {
            names[0] = String(first.dropFirst().drop { $0 == " " })
        }
        return FieldNames.distinct(names)
    }
}
