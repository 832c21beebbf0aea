import AmbitIndex

/// Reads one layer's rows and saved blocks for its index. A value that a column should not hold reads as none.
final class TableStorage: LayerStorage {
    private let connection: Connection
    private let schema: LayerSchema

    init(_ schema: LayerSchema, on connection: Connection) { (self.schema, self.connection) = (schema, connection) }

    func savedColumn(_ key: ColumnKey, ofBlock id: Int64) throws -> Column {
        var column: Column?
        try connection.statement("SELECT data FROM ambit_block_columns WHERE id = ?")
            .withRow(id: SavedIndex.columnID(key, ofBlock: id)) { column = try $0.withBytes(0, Column.init(decoding:)) }
        guard let column else { throw DamagedIndex() }
        return column
    }

    func rows(_ keys: [ColumnKey], ids: [Int64]) throws -> RowTable {
        var decoder = RowDecoder(keys: keys, schema: schema)
        guard let first = ids.first, let last = ids.last else { return decoder.table }
        // Seeking the next row costs about as much as stepping past four.
        if Double(last) - Double(first) > Double(ids.count) * 4 {
            let seek = try connection.statement(
                "\(decoder.select) WHERE _rowid_ IN (SELECT value FROM json_each(?)) ORDER BY _rowid_")
            for start in stride(from: 0, to: ids.count, by: 1000) {
                let list = "[\(ids[start...].prefix(1000).map(String.init).joined(separator: ","))]"
                try seek.forEach([.text(list)]) { decoder.read($0, id: $0.integer(0)) }
            }
            return decoder.table
        }
        var next = 0
        try connection.statement("\(decoder.select) WHERE _rowid_ BETWEEN ? AND ? ORDER BY _rowid_")
            .forEach([.integer(first), .integer(last)]) { row in
                let id = row.integer(0)
                while ids[next] < id { next += 1 }
                if ids[next] == id { decoder.read(row, id: id) }
            }
        return decoder.table
    }

    func rows(_ keys: [ColumnKey], from first: Int64, limit: Int) throws -> RowTable {
        var decoder = RowDecoder(keys: keys, schema: schema)
        try connection.statement("\(decoder.select) WHERE _rowid_ >= ? ORDER BY _rowid_ LIMIT ?")
            .forEach([.integer(first), FieldValue(limit)]) { decoder.read($0, id: $0.integer(0)) }
        return decoder.table
    }

    func geometry(ofShape id: Int64) throws -> Geometry? {
        try connection.statement("SELECT \(schema.sql("geometry")) FROM \(schema.table) WHERE _rowid_ = ?")
            .first([.integer(id)]) { $0.geometry(0) } ?? nil
    }
}

/// Turns SQLite's rows into the index's columns.
private struct RowDecoder {
    private enum Step {
        case position, corners, line, number, time, text
    }

    let select: String
    /// Each step with its first column in the statement, and its first slot in `numbers` or `texts`.
    private var steps: [(step: Step, column: Int, slot: Int)] = []
    private var ids: [Int64] = []
    private var numberKeys: [ColumnKey] = []
    private var numbers: [[Double]] = []
    private var textKeys: [ColumnKey] = []
    private var texts: [TextPool] = []

    init(keys: [ColumnKey], schema: LayerSchema) {
        var expressions = ["_rowid_"]
        for key in keys {
            let (step, sql, filled): (Step, [String], [ColumnKey])
            switch key {
            case .longitude, .north, .east: continue  // They are read with the latitude.
            case .latitude where schema.kind == .shapes:
                (step, sql, filled) = (.corners, [schema.sql("geometry")], [.latitude, .longitude, .north, .east])
            case .latitude:
                (step, sql, filled) = (
                    .position, [schema.sql("latitude"), schema.sql("longitude")], [.latitude, .longitude]
                )
            case .line: (step, sql, filled) = (.line, [schema.sql("device"), schema.sql("ambit_recording")], [key])
            default:
                let source = schema.source(of: key) ?? ("NULL", .number)
                (step, sql, filled) = (
                    source.type == .text ? .text : source.type == .time ? .time : .number, [source.sql], [key]
                )
            }
            steps.append((step, expressions.count, step == .text ? textKeys.count : numberKeys.count))
            expressions += sql
            if step == .text { textKeys += filled } else { numberKeys += filled }
        }
        numbers = numberKeys.map { _ in [] }
        texts = textKeys.map { _ in TextPool() }
        select = "SELECT \(expressions.joined(separator: ", ")) FROM \(schema.table)"
    }

    var table: RowTable {
        var table = RowTable()
        table.ids = ids
        for (key, values) in zip(numberKeys, numbers) { table.numbers[key] = values }
        for (key, values) in zip(textKeys, texts) { table.texts[key] = values }
        return table
    }

    mutating func read(_ row: Statement, id: Int64) {
        ids.append(id)
        for (step, column, slot) in steps {
            switch step {
            case .number: numbers[slot].append(row.number(column))
            case .time: numbers[slot].append(row.seconds(column) ?? .nan)
            case .text: texts[slot].append(row.text(column))
            case .position:
                let position = row.coordinate(column)
                numbers[slot].append(position?.latitude ?? .nan)
                numbers[slot + 1].append(position?.longitude ?? .nan)
            case .corners:
                let box = row.geometry(column)?.plainBounds
                for (offset, edge) in [box?.south, box?.west, box?.north, box?.east].enumerated() {
                    numbers[slot + offset].append(edge ?? .nan)
                }
            case .line:
                var hash = StableHash(row.text(column) ?? "")
                hash.add(UInt64(bitPattern: row.integer(column + 1)))
                // As many bits as a Double holds exactly.
                numbers[slot].append(Double(hash.value >> 12 + 1))
            }
        }
    }
}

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
}
