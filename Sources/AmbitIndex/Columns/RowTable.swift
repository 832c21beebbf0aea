import AmbitGeometry
import AmbitSupport

/// Some of a layer's rows, as the store hands them to the index.
package struct RowTable {
    let ids: [Int64]
    /// Each row's position on the grid, if positions were read. A row without one has (0, 0).
    let points: [GridPoint]
    private var numbers: [ColumnKey: [Double]] = [:]
    private var texts: [ColumnKey: TextPool] = [:]

    package init(ids: [Int64], numbers: [ColumnKey: [Double]], texts: [ColumnKey: TextPool]) {
        (self.ids, self.numbers, self.texts) = (ids, numbers, texts)
        let (latitudes, longitudes) = (numbers[.latitude] ?? [], numbers[.longitude] ?? [])
        let slices = try? inSlices(of: min(latitudes.count, longitudes.count), inParallel: latitudes.count > 20_000) {
            $0.map { row in
                latitudes[row].isNaN
                    ? GridPoint(x: 0, y: 0)
                    : GridPoint(Coordinate(latitude: latitudes[row], longitude: longitudes[row]))
            }
        }
        points = Array(joining: slices ?? [])
    }

    /// Creates a table from a block's columns.
    init(columns: [(key: ColumnKey, column: Column)]) {
        func column(_ key: ColumnKey) -> Column { columns.first { $0.key == key }?.column ?? .ids([]) }
        (ids, points) = (column(.id).ids, zip(column(.x).grid, column(.y).grid).map { GridPoint(x: $0, y: $1) })
        for case (let key, .numbers(let values)) in columns { numbers[key] = values }
        for case (let key, .text(let values)) in columns { texts[key] = TextPool(values) }
    }

    init(joining tables: [RowTable]) {
        (ids, points) = (Array(joining: tables.map(\.ids)), Array(joining: tables.map(\.points)))
        for key in (tables.last?.numbers ?? [:]).keys { numbers[key] = Array(joining: tables.map { $0[key] }) }
        for table in tables { for (key, pool) in table.texts { texts[key, default: TextPool()].append(pool) } }
    }

    var textByteCount: Int { texts.values.reduce(0) { $0 + $1.strings.byteCount } }

    subscript(key: ColumnKey) -> [Double] {
        get { numbers[key] ?? [] }
        set { numbers[key] = newValue }
    }

    /// The chosen rows of every column but the ids and points.
    func columns(at rows: [Int]) -> [ColumnKey: Column] {
        var columns = numbers.mapValues { Column.numbers($0[rows]) }
        for (key, pool) in texts { columns[key] = .text(pool.column(at: rows)) }
        return columns
    }
}

/// A text column of any length, with dictionary encoding for as long as values repeat often enough for that to pay.
package struct TextPool {
    private(set) var strings = StringBuffer()
    /// Each row's index into `strings`, or -1 for no value.
    private(set) var entries: [Int32] = []
    /// Indices into `strings`, by a hash of the bytes.
    private var known = IntegerTable()

    package init() {}

    fileprivate init(_ column: TextColumn) { (strings, entries) = (column.strings, column.codes.map { Int32($0) - 1 }) }

    /// Takes borrowed UTF-8, so that no string is made for a value that has been seen.
    package mutating func append(utf8 bytes: UnsafeRawBufferPointer?) {
        guard let bytes else { return entries.append(-1) }
        // Once values are many or nearly all distinct, looking for repeats would only cost time.
        guard strings.count >= 20_000 || strings.count >= max(1000, entries.count / 10 * 9) else {
            return entries.append(Int32(strings.index(adding: bytes, known: &known)))
        }
        entries.append(Int32(strings.count))
        strings.append(bytes)
    }

    fileprivate func column(at rows: [Int]) -> TextColumn {
        let chosen = entries[rows]
        guard strings.count > entries.count / 2 else { return TextColumn(chosen, of: strings) }
        // The strings are scattered in memory. Gathering them in a loop of their own lets the cache misses overlap.
        return TextColumn(Array(count: rows.count) { chosen[$0] < 0 ? -1 : Int32($0) }, of: strings.picking(chosen))
    }

    fileprivate mutating func append(_ other: TextPool) {
        let offset = Int32(strings.count)
        entries += other.entries.map { $0 < 0 ? $0 : $0 + offset }
        strings.append(contentsOf: other.strings)
    }
}
