import AmbitCSQLite
import AmbitSupport
import Foundation

/// A prepared statement. Every way of running it resets it afterwards, so it never holds a transaction open.
final class Statement {
    private let handle: OpaquePointer
    private unowned let connection: Connection

    init(_ handle: OpaquePointer, on connection: Connection) {
        self.handle = handle
        self.connection = connection
    }

    deinit { sqlite3_finalize(handle) }

    func run(_ values: [FieldValue]) throws { try forEach(values) { _ in } }

    func forEach(_ values: [FieldValue], _ body: (Statement) throws -> Void) throws {
        try forEach(values) { (row: Statement, _: inout Bool) in try body(row) }
    }

    @inline(__always)
    func forEach(_ values: [FieldValue], until body: (Statement, _ stop: inout Bool) throws -> Void) throws {
        defer { sqlite3_reset(handle) }
        for index in values.indices { try bind(values[index], at: Int32(index + 1)) }
        var stop = false
        while !stop, try step() { try body(self, &stop) }
    }

    func all<Row>(_ values: [FieldValue], read: (Statement) throws -> Row) throws -> [Row] {
        var rows: [Row] = []
        try forEach(values) { rows.append(try read($0)) }
        return rows
    }

    func first<Row>(_ values: [FieldValue], read: (Statement) throws -> Row) throws -> Row? {
        var result: Row?
        try forEach(values) { row, stop in (result, stop) = (try read(row), true) }
        return result
    }

    /// Runs a statement that takes one id, without building an array for it.
    @inline(__always)
    func withRow(id: Int64, _ body: (Statement) throws -> Void) throws {
        defer { sqlite3_reset(handle) }
        sqlite3_bind_int64(handle, 1, id)
        if try step() { try body(self) }
    }

    /// Frees SQLite's copies of the bound values, which a cached statement would keep until it next runs.
    func clearBindings() { sqlite3_clear_bindings(handle) }

    func isNull(_ column: Int) -> Bool { sqlite3_column_type(handle, Int32(column)) == SQLITE_NULL }

    func isInteger(_ column: Int) -> Bool { sqlite3_column_type(handle, Int32(column)) == SQLITE_INTEGER }

    func integer(_ column: Int) -> Int64 { sqlite3_column_int64(handle, Int32(column)) }

    /// The column if it holds a finite number, or else NaN.
    func number(_ column: Int) -> Double {
        let cell = sqlite3_column_value(handle, Int32(column))
        guard sqlite3_value_type(cell) <= SQLITE_FLOAT else { return .nan }
        let value = sqlite3_value_double(cell)
        return value.isFinite ? value : .nan
    }

    /// The column as text. Numbers are spelled out, and blobs count as nothing.
    func text(_ column: Int) -> String? { withText(column) { $0.map { String(decoding: $0, as: UTF8.self) } } }

    /// Passes `body` the UTF-8 of ``text(_:)``, which SQLite owns and frees at the next step.
    @inline(__always)
    func withText<Output>(_ column: Int, _ body: (UnsafeRawBufferPointer?) -> Output) -> Output {
        let cell = sqlite3_column_value(handle, Int32(column))
        guard sqlite3_value_type(cell) <= SQLITE_TEXT, let start = sqlite3_value_text(cell) else { return body(nil) }
        return body(UnsafeRawBufferPointer(start: start, count: Int(sqlite3_value_bytes(cell))))
    }

    /// Passes `body` the column's bytes, which SQLite owns and frees at the next step.
    func withBytes<Output>(_ column: Int, _ body: (UnsafeRawBufferPointer) throws -> Output) rethrows -> Output {
        let start = sqlite3_column_blob(handle, Int32(column))
        return try body(UnsafeRawBufferPointer(start: start, count: Int(sqlite3_column_bytes(handle, Int32(column)))))
    }

    /// The column as SQLite holds it, which is never a boolean or a time.
    func value(_ column: Int) -> FieldValue {
        switch sqlite3_column_type(handle, Int32(column)) {
        case SQLITE_INTEGER: .integer(integer(column))
        case SQLITE_FLOAT: FieldValue(numeric: sqlite3_column_double(handle, Int32(column)))
        case SQLITE_TEXT: .text(text(column) ?? "")
        case SQLITE_BLOB: .data(withBytes(column) { Data($0) })
        default: .null
        }
    }

    /// The name of each column of the result, and its declared type in capitals. An expression has none.
    var columns: [(name: String, declaredType: String)] {
        (0..<sqlite3_column_count(handle)).map { column in
            (
                sqlite3_column_name(handle, column).map { String(cString: $0) } ?? "",
                sqlite3_column_decltype(handle, column).map { String(cString: $0).uppercased() } ?? ""
            )
        }
    }

    /// Adds the column's type and value to a hash, without copying its bytes.
    @inline(__always)
    func add(_ column: Int, to hash: inout StableHash) {
        let cell = sqlite3_column_value(handle, Int32(column))
        let type = sqlite3_value_type(cell)
        hash.add(UInt64(type))
        switch type {
        case SQLITE_INTEGER: hash.add(UInt64(bitPattern: sqlite3_value_int64(cell)))
        case SQLITE_FLOAT: hash.add(sqlite3_value_double(cell))
        case SQLITE_NULL: break
        default:
            let start = sqlite3_value_blob(cell)
            hash.add(raw: UnsafeRawBufferPointer(start: start, count: Int(sqlite3_value_bytes(cell))))
        }
    }

    private func step() throws -> Bool {
        switch sqlite3_step(handle) {
        case SQLITE_ROW: return true
        case SQLITE_DONE: return false
        default: throw connection.error()
        }
    }

    private func bind(_ value: FieldValue, at index: Int32) throws {
        var code = SQLITE_OK
        switch value {
        case .null: code = sqlite3_bind_null(handle, index)
        case .boolean(let value): code = sqlite3_bind_int64(handle, index, value ? 1 : 0)
        case .integer(let value): code = sqlite3_bind_int64(handle, index, value)
        case .number(let value): code = sqlite3_bind_double(handle, index, value)
        case .time(let value): try bind(.text(Timestamp(value).iso), at: index)
        case .text(var text): code = text.withUTF8 { ambit_bind_text(handle, index, $0.baseAddress, UInt64($0.count)) }
        case .data(let data):
            code = data.withUnsafeBytes { ambit_bind_blob(handle, index, $0.baseAddress, UInt64($0.count)) }
        }
        guard code == SQLITE_OK else { throw connection.error() }
    }
}

extension FieldValue {
    init(_ number: Int?) { self = number.map { .integer(Int64($0)) } ?? .null }
    init(_ text: String?) { self = text.map { .text($0) } ?? .null }

    /// A JSON array, which passes any number of ids to one statement through `json_each`.
    init(listing ids: some Sequence<Int64>) {
        // Written backwards, digit by digit. Making a string of each id is several times slower.
        var text = [UInt8(ascii: "]")]
        for id in ids.reversed() {
            if text.count > 1 { text.append(UInt8(ascii: ",")) }
            var rest = id.magnitude
            repeat {
                text.append(UInt8(ascii: "0") + UInt8(rest % 10))
                rest /= 10
            } while rest > 0
            if id < 0 { text.append(UInt8(ascii: "-")) }
        }
        text.append(UInt8(ascii: "["))
        text.reverse()
        self = .text(String(decoding: text, as: UTF8.self))
    }

    /// The length of a text or a blob, and 0 for any other value.
    var payloadSize: Int {
        switch self {
        case .text(let text): text.utf8.count
        case .data(let data): data.count
        default: 0
        }
    }
}

// Typed reads of a column. They check the value, since any program may have written it.
extension Statement {
    /// The latitude in `column` and the longitude after it, if together they are a position.
    func coordinate(_ column: Int) -> Coordinate? {
        let coordinate = Coordinate(latitude: number(column), longitude: number(column + 1))
        return coordinate.isValid ? coordinate : nil
    }

    /// A time, whether it is held as seconds since 1970 or as ISO 8601.
    func seconds(_ column: Int) -> Double? {
        let number = number(column)
        guard number.isNaN else { return Timestamp.range.contains(number) ? number : nil }
        return text(column).flatMap {
            Timestamp(iso: $0)?.seconds ?? Double($0).flatMap { Timestamp.range.contains($0) ? $0 : nil }
        }
    }

    func geometry(_ column: Int) -> Geometry? { Geometry(wellKnownBinary: withBytes(column) { Array($0) }) }

    /// The column as its field's type. A value that is not of that type comes back as it is stored.
    func value(_ column: Int, as type: FieldType) -> FieldValue {
        switch (type, value(column)) {
        case (.boolean, .integer(let number)) where number == 0 || number == 1: .boolean(number == 1)
        case (.time, let stored): seconds(column).map { .time(Timestamp(seconds: $0).date) } ?? stored
        case (_, let stored): stored
        }
    }
}
