import AmbitIndex
import AmbitSupport
import AmbitTracks

/// Turns SQLite's rows into the index's columns.
struct RowDecoder {
    private enum Step {
        case position, corners, line, quality, number, time, text, remainder, timeRemainder, utcOffset
    }

    private static let blobBytes = Array(FieldValue.blobText.utf8)

    /// The SQL of the columns to select, and of selecting them from the table.
    let columns: String
    let select: String
    /// The same columns one by one, without the id that comes first.
    let values: [String]
    /// Each step with its first column in the statement, and for text its slot in `texts`.
    private var steps: [(step: Step, column: Int, slot: Int)] = []
    private var ids: [Int64] = []
    private var numberKeys: [ColumnKey] = []
    /// Row after row, each in the order of `numberKeys`.
    private var numbers: [Double] = []
    private var textKeys: [ColumnKey] = []
    private var texts: [TextPool] = []
    /// How many bytes of text have been read.
    private(set) var textSize = 0

    init(keys: [ColumnKey], schema: LayerSchema, expecting count: Int) {
        var expressions = ["\(schema.table)._rowid_"]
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
            case .quality:
                (step, sql, filled) = (
                    .quality, ["accuracy", "ambit_utc_offset", "ambit_flag"].map { schema.sql($0) }, [key]
                )
            case key.owner.remainders:
                let source = schema.source(of: key.owner) ?? ("NULL", .number)
                let exact = schema.exactSQL(of: key.owner) ?? "NULL"
                (step, sql, filled) = (source.type == .time ? .timeRemainder : .remainder, [source.sql, exact], [key])
            case key.owner.utcOffsets:
                let storedOffset = key.owner == .time ? schema.sql("ambit_utc_offset") : "NULL"
                (step, sql, filled) = (.utcOffset, [schema.source(of: key.owner)?.sql ?? "NULL", storedOffset], [key])
            default:
                let source = schema.source(of: key) ?? ("NULL", .number)
                (step, sql, filled) = (
                    source.type == .text ? .text : source.type == .time ? .time : .number, [source.sql], [key]
                )
            }
            steps.append((step, expressions.count, textKeys.count))
            expressions += sql
            if step == .text { textKeys += filled } else { numberKeys += filled }
        }
        ids.reserveCapacity(count)
        numbers.reserveCapacity(count * numberKeys.count)
        texts = textKeys.map { _ in TextPool() }
        values = Array(expressions.dropFirst())
        columns = expressions.joined(separator: ", ")
        select = "SELECT \(columns) FROM \(schema.table)"
    }

    var table: RowTable {
        let (numbers, width) = (numbers, numberKeys.count)
        let columns = numberKeys.enumerated().map { slot, key in
            (key, [Double](count: ids.count) { numbers[$0 * width + slot] })
        }
        return RowTable(
            ids: ids, numbers: Dictionary(columns) { first, _ in first },
            texts: Dictionary(zip(textKeys, texts)) { first, _ in first })
    }

    mutating func read(_ row: Statement, id: Int64) {
        ids.append(id)
        for (step, column, slot) in steps {
            switch step {
            case .number: numbers.append(row.number(column))
            case .time: numbers.append(row.seconds(column) ?? .nan)
            case .text:
                row.withText(column) { text in
                    textSize &+= text?.count ?? 0
                    guard text == nil, !row.isNull(column) else { return texts[slot].append(utf8: text) }
                    Self.blobBytes.withUnsafeBytes { texts[slot].append(utf8: $0) }
                }
            case .remainder, .timeRemainder:
                let cell = row.value(column, as: step == .timeRemainder ? .time : .number)
                numbers.append(StoredValue(cell: cell, exact: row.text(column + 1)).remainder)
            case .utcOffset:
                let written = row.value(column).string.flatMap { Timestamp(iso: $0)?.utcOffset }
                let offset = written.map { Double($0) } ?? row.number(column + 1)
                numbers.append(abs(offset) < 86_400 ? offset : 0)
            case .position:
                let position = row.coordinate(column)
                numbers.append(position?.latitude ?? .nan)
                numbers.append(position?.longitude ?? .nan)
            case .corners:
                let box = row.geometry(column)?.vertexBounds
                for edge in [box?.south, box?.west, box?.north, box?.east] { numbers.append(edge ?? .nan) }
            case .quality:
                let flag = row.number(column + 2)
                let mark: FixQuality.Mark = flag.isNaN ? .none : flag == 0 ? .good : .bad
                numbers.append(
                    FixQuality(accuracy: row.number(column), utcOffset: row.number(column + 1), mark: mark).packed)
            case .line:
                var hash = StableHash(row.text(column) ?? "")
                hash.add(UInt64(bitPattern: row.integer(column + 1)))
                // As many bits as a Double holds exactly.
                numbers.append(Double(hash.value >> 12 + 1))
            }
        }
    }
}
