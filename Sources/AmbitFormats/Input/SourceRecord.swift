import AmbitStore

/// One record as a reader finds it, before its fields have types.
struct SourceRecord {
    /// What the file says that it is. A table says nothing, so its rows' meaning is worked out from their columns.
    enum Form: Int, CaseIterable {
        case row, place, fix, shape
    }

    enum Position {
        case missing
        /// As written, so perhaps out of range.
        case given(Coordinate)
        case unreadable(String)
    }

    struct Cell {
        enum Kind {
            /// Text from a format without types, which may spell a number.
            case untyped
            case string, number, boolean
        }

        let field: Int
        let kind: Kind
        let range: Range<Int>
    }

    var form = Form.row
    var line = 0
    /// Which feature of the file it is, where a line number alone may not find it.
    var featureNumber: Int?
    var position = Position.missing
    /// As written, so perhaps out of range.
    var geometry: Geometry?
    var recording: Recording?
    /// The text of every cell.
    var bytes: [UInt8] = []
    var cells: [Cell] = []

    /// Where it is in its file.
    var place: String { featureNumber.map { "feature \($0) (line \(line))" } ?? "line \(line)" }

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

    /// Makes a cell of the bytes from `start` on. A name that the record has already gets a number.
    mutating func addCell(named name: String, kind: Cell.Kind, from start: Int, in names: FieldNames) throws {
        var (field, copy) = (try names.number(of: name), 1)
        while cells.contains(where: { $0.field == field }) {
            copy += 1
            field = try names.number(of: "\(name)_\(copy)")
        }
        cells.append(Cell(field: field, kind: kind, range: start..<bytes.count))
    }
}

/// The names of a source's fields, numbered as they are met.
final class FieldNames {
    private(set) var all: [String] = []
    private var numbers: [String: Int] = [:]
    private let file: SourceFile

    private static let mostFields = 1800

    init(of file: SourceFile) { self.file = file }

    func existingNumber(of name: String) -> Int? { numbers[name] }

    func number(of name: String) throws -> Int {
        if let number = numbers[name] { return number }
        guard all.count < Self.mostFields else {
            throw file.error("it has more than \(Self.mostFields.grouped) fields, which is the limit.")
        }
        numbers[name] = all.count
        all.append(name)
        return all.count - 1
    }
}
