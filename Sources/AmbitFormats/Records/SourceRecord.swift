import AmbitStore

/// One record as a reader parsed it, before its fields have types.
struct SourceRecord {
    /// The type that the file gives the record. A table gives none, so what a `row` is must be inferred from the
    /// columns.
    enum RecordType: Int, CaseIterable {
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
            /// Text that is stored exactly as it is, even if it is empty.
            case verbatim
        }

        let field: Int
        let kind: Kind
        let range: Range<Int>
    }

    var recordType = RecordType.row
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

    /// Makes a cell of the bytes from `start` on. If the record has that name already, a numeric suffix is added.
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
        try add(name, number?.isFinite == true ? number?.asText.utf8 : nil, as: .number, in: names)
    }

    var isBlank: Bool { cells.allSatisfy { $0.range.isEmpty } }
}

/// A source's field names, numbered in order of first appearance, with any metadata that the source gives for them.
final class FieldNames {
    struct Hint {
        var label: String?
        var domain: [CodedValue] = []
        /// `latitude` or `longitude`, for a column that holds just that.
        var axis: String?
        /// Whether it holds the position in another form, such as a pair or projected metres. It then gets no role.
        var isPosition = false
        /// Whether the field is left out because its content is stored elsewhere, as WKT is in the geometry.
        var isDropped = false
        /// Set if the source declares the field to be an id. A lower rank means a more stable id.
        var idRank: Int?
        /// Whether the source shows it as a record's title.
        var isTitle = false
        /// Whether the source, or the user, says that it is the records' time.
        var isTime = false
        /// Whether it is the primary key of a table that GDAL converted. It is left out of a record's content hash.
        var isConvertedKey = false
    }

    @exclusivity(unchecked) private(set) var all: [String] = []
    /// The number of the last field looked up. Records mostly list their fields in one order, so trying the next number
    /// first saves a hash lookup.
    @exclusivity(unchecked) private var latest = 0
    var hints: [String: Hint] = [:]
    private var numbers: [String: Int] = [:]
    private let file: SourceFile

    private static let fieldLimit = 1800

    init(of file: SourceFile) { self.file = file }

    func existingNumber(of name: String) -> Int? { numbers[name] }

    @discardableResult
    func number(of name: String) throws -> Int {
        let next = latest + 1 < all.count ? latest + 1 : 0
        if let number = next < all.count && all[next] == name ? next : numbers[name] {
            latest = number
            return number
        }
        guard all.count < Self.fieldLimit else {
            throw file.error("it has more than \(Self.fieldLimit.grouped) fields, which is the limit.")
        }
        numbers[name] = all.count
        all.append(name)
        return all.count - 1
    }

    /// The name of a column whose header is empty.
    static func placeholder(forColumn column: Int) -> String { "column_\(column + 1)" }

    /// Makes a header's names unique, so that each column's field number equals its position.
    static func distinct(_ header: [String]) -> [String] {
        var used = Set<String>()
        return header.enumerated().map { column, written in
            let stem = written.isEmpty ? placeholder(forColumn: column) : written
            return (1...).lazy.map { $0 == 1 ? stem : "\(stem)_\($0)" }.first { used.insert($0).inserted } ?? stem
        }
    }
}

extension SourceRecord {
    /// Adds a cell even for null, so that the field exists.
    mutating func add(_ name: String, _ value: JSONNode, in names: FieldNames) throws {
        let start = bytes.count
        bytes += (value.text ?? "").utf8
        try addCell(named: name, kind: value.cellKind, from: start, in: names)
    }
}

extension SourceRecord.Cell.Kind {
    init(_ kind: JSONScanner.ValueKind) {
        self = kind == .number ? .number : kind == .boolean ? .boolean : .string
    }
}

extension JSONNode {
    var cellKind: SourceRecord.Cell.Kind {
        switch self {
        case .integer, .number: .number
        case .boolean: .boolean
        default: .string
        }
    }
}

extension JSONScanner {
    /// Like ``array(_:)``, but messages name the element, and null counts as empty. `element` gets a blank record.
    mutating func items(_ noun: String, _ element: (inout JSONScanner, inout SourceRecord) throws -> Void) throws {
        guard try nextKind() != .null else { return try skipValue() }
        var (record, number) = (SourceRecord(), 0)
        try array { json in
            number += 1
            json.item = (noun, number)
            _ = try json.nextKind()
            record.reset()
            (record.line, record.item) = (json.line, json.item)
            try element(&json, &record)
        }
        item = nil
    }
}
