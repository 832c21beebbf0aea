import AmbitStore

/// Text in aligned columns.
struct Table {
    private let rows: [[String]]
    private let rightAligned: Set<Int>

    init(_ rows: [[String]], rightAligned: Set<Int> = []) {
        // Imported text must not be able to steer the terminal.
        self.rows = rows.map { $0.map(\.printable) }
        self.rightAligned = rightAligned
    }

    var text: String {
        let widths = (0..<(rows.map(\.count).max() ?? 0)).map { column in
            rows.map { column < $0.count ? Self.width(of: $0[column]) : 0 }.max() ?? 0
        }
        let lines = rows.map { row in
            var line = row.enumerated().map { column, cell in
                let padding = String(repeating: " ", count: widths[column] - Self.width(of: cell))
                return rightAligned.contains(column) ? padding + cell : cell + padding
            }.joined(separator: "  ")
            while line.last == " " { line.removeLast() }
            return line
        }
        return lines.joined(separator: "\n")
    }

    /// East Asian characters and emoji take two cells.
    private static func width(of text: String) -> Int {
        let wide: [ClosedRange<UInt32>] = [
            0x1100...0x115F, 0x2E80...0xA4CF, 0xAC00...0xD7A3, 0xF900...0xFAFF, 0xFF00...0xFF60, 0x1F300...0x1FAFF,
            0x20000...0x3FFFD,
        ]
        return text.reduce(0) { total, character in
            total + (wide.contains { $0.contains(character.unicodeScalars.first?.value ?? 0) } ? 2 : 1)
        }
    }
}
