import AmbitSupport

/// One block's values for one key, in the block's order.
package enum Column: Sendable {
    case ids([Int64])
    case grid([UInt32])
    /// NaN stands for no value.
    case numbers([Double])
    case text(TextColumn)

    package var ids: [Int64] { if case .ids(let values) = self { values } else { [] } }
    package var grid: [UInt32] { if case .grid(let values) = self { values } else { [] } }
    package var numbers: [Double] { if case .numbers(let values) = self { values } else { [] } }
    package var text: TextColumn { if case .text(let values) = self { values } else { TextColumn([]) } }

    var count: Int {
        switch self {
        case .ids(let values): values.count
        case .grid(let values): values.count
        case .numbers(let values): values.count
        case .text(let values): values.codes.count
        }
    }

    package var byteCount: Int {
        switch self {
        case .ids, .numbers: count * 8
        case .grid: count * 4
        case .text(let values): count * 2 + values.strings.byteCount
        }
    }

    /// Picks rows by index from this column, or by the index's complement (`~index`) from `extra`.
    func picking(_ rowMap: [Int32], extra: Column) -> Column {
        // Unsafe pointers let the choice of source compile to a conditional move, and not an unpredictable branch.
        // Every read is still checked.
        func pick<Value: BitwiseCopyable>(_ main: [Value], _ extra: [Value]) -> [Value] {
            main.withUnsafeBufferPointer { main in
                extra.withUnsafeBufferPointer { extra in
                    Array(count: rowMap.count) { index in
                        let pick = Int(rowMap[index])
                        let (source, row) = (pick < 0 ? extra : main, pick ^ pick >> 63)
                        precondition(row < source.count)
                        return source[row]
                    }
                }
            }
        }
        switch self {
        case .ids(let values): return .ids(pick(values, extra.ids))
        case .grid(let values): return .grid(pick(values, extra.grid))
        case .numbers(let values): return .numbers(pick(values, extra.numbers))
        case .text(let values): return .text(values.picking(rowMap, extra: extra.text))
        }
    }
}

extension Column: SavedPart {
    package init(from reader: inout ByteReader) throws {
        switch try reader.read(UInt8.self) {
        case 0: self = try .ids(reader.readArray())
        case 1: self = try .grid(reader.readArray())
        case 2: self = try .numbers(reader.readArray())
        case 3: self = try .text(TextColumn(from: &reader))
        default: throw DamagedIndex()
        }
    }

    package func write(to writer: inout ByteWriter) {
        switch self {
        case .ids(let values):
            writer.write(UInt8(0))
            writer.write(array: values)
        case .grid(let values):
            writer.write(UInt8(1))
            writer.write(array: values)
        case .numbers(let values):
            writer.write(UInt8(2))
            writer.write(array: values)
        case .text(let values):
            writer.write(UInt8(3))
            values.write(to: &writer)
        }
    }
}

/// A column, or something derived from columns, that the file can hold and the cache can keep.
package protocol SavedPart: Sendable {
    init(from reader: inout ByteReader) throws
    func write(to writer: inout ByteWriter)
    /// The memory that it takes.
    var byteCount: Int { get }
}

extension SavedPart {
    package var encoded: [UInt8] { ByteWriter.bytes(write) }
}

/// A value for which any bit pattern is valid, so that arrays of it can be saved as they are in memory.
package protocol PlainData: BitwiseCopyable, Sendable {}

extension Double: PlainData {}

extension Array: SavedPart where Element: PlainData {
    package init(from reader: inout ByteReader) throws { self = try reader.readArray() }
    package func write(to writer: inout ByteWriter) { writer.write(array: self) }
    package var byteCount: Int { count * MemoryLayout<Element>.stride }
}
