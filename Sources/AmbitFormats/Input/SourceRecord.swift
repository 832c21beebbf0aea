import AmbitStore

/// One record as a reader finds it, before its fields have types.
struct SourceRecord {
    /// What the file says that it is. A table says nothing, so its rows' meaning is worked out from their columns.
    enum Form: Int, CaseIterable {
        case row, place, fix, shape
        /// A stay at a place, and a journey between two, as Google has worked them out.
        case visit, activity
    }

    enum Position {
        case missing
        /// As written, so perhaps out of range.
        case given(Coordinate)
        case unreadable(String)
    }

    struct Cell {
        enum Kind: Int16 {
            /// Text from a format without types, which may spell a number.
            case untyped
            case string, number, boolean
            /// Text that counts as it stands, even if it is empty.
            case verbatim
        }

        let field: Int
        let kind: Kind
        let range: Range<Int>
    }

    var form = Form.row
    var line = 0
    /// Which item of the file it is, such as feature 7, where a line number alone may not find it.
    var item: (noun: String, number: Int)?
    var position = Position.missing
    /// As written, so perhaps out of range.
    var geometry: Geometry?
    var recording: Recording?
    /// The text of every cell.
    var bytes: [UInt8] = []
    var cells: [Cell] = []

    /// Where it is in its file.
    var place: String { item.map { "\($0) \($1)\(line > 0 ? " (line \(line))" : "")" } ?? "line \(line)" }

    subscript(cell: Cell) -> ArraySlice<UInt8> { bytes[cell.range] }

    /// The text of one field, which is empty if the record lacks it.
    func text(ofField field: Int) -> ArraySlice<UInt8> {
        if field < cells.count, cells[field].field == field { return self[cells[field]] }
        return cells.first { $0.field == field }.map { self[$0] } ?? []
    }

    mutating func reset() {
        (position, geometry, recording) = (.missing, nil, nil)
        bytes.removeAll(keepingCapacity: true)
        cells.removeAll(keepingCapacity: true)
    }

    /// Removes the other cells, with their text.
    mutating func keepCells(where isKept: (Cell) -> Bool) {
        let whole = self
        (bytes, cells) = ([], [])
        for cell in whole.cells where isKept(cell) {
            cells.append(Cell(field: cell.field, kind: cell.kind, range: bytes.count..<bytes.count + cell.range.count))
            bytes += whole[cell]
        }
    }

    /// Makes a cell of the bytes from `start` on. A name that the record has already gets a number.
    mutating func addCell(named name: String, kind: Cell.Kind, from start: Int, in names: FieldNames) throws {
        var (field, copy) = (try names.number(of: name), 1)
        while cells.contains(where: { $0.field == field }) {
            copy += 1
            field = try names.number(of: "\(name)_\(copy)")
        }
        cells.append(Cell(field: field, kind: kind, range: start..<bytes.count))
    }

    /// Adds a cell, unless there is nothing to put in it.
    mutating func add(_ name: String, _ text: (some Collection<UInt8>)?, as kind: Cell.Kind, in names: FieldNames)
        throws
    {
        guard let text, !text.isEmpty else { return }
        let start = bytes.count
        bytes += text
        try addCell(named: name, kind: kind, from: start, in: names)
    }

    mutating func add(_ name: String, text: String?, in names: FieldNames) throws {
        try add(name, text?.utf8, as: .string, in: names)
    }

    mutating func add(_ name: String, number: Double?, in names: FieldNames) throws {
        try add(name, number?.isFinite == true ? number?.spelled.utf8 : nil, as: .number, in: names)
    }
}
