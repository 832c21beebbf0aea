import AmbitSupport

/// The rows that a mirror's layer has, which an update ticks off as its source gives them.
///
/// A source mostly gives its rows in the order that it did before, so the next few are tried first. Looking each one up
/// in a table of a million would take as long as reading it.
struct KnownRows {
    enum Visit {
        case new, repeated
        case found(row: Int64, digest: Int64)
    }

    private var rows: [(row: Int64, key: Int64?, digest: Int64, isVisited: Bool)] = []
    private var next = 0
    private var greatestKey = Int64.min
    /// Positions in `rows` by key. It is made when the order first fails.
    private var positions: IntegerTable?
    private var newKeys = IntegerTable()

    var isEmpty: Bool { rows.isEmpty }
    var unvisited: [Int64] { rows.compactMap { $0.isVisited ? nil : $0.row } }

    /// A row that another program has added has no key, so it is never visited.
    mutating func append(row: Int64, key: Int64?, digest: Int64) {
        rows.append((row, key, digest, false))
        greatestKey = max(greatestKey, key ?? .min)
    }

    mutating func visit(_ key: Int64) -> Visit {
        guard let position = position(of: key) else {
            return newKeys.insert(0, for: UInt64(bitPattern: key)) == nil ? .new : .repeated
        }
        if rows[position].isVisited { return .repeated }
        (rows[position].isVisited, next) = (true, position + 1)
        return .found(row: rows[position].row, digest: rows[position].digest)
    }

    private mutating func position(of key: Int64) -> Int? {
        guard key <= greatestKey else { return nil }
        for position in next..<min(rows.count, next + 4) where rows[position].key == key { return position }
        if positions == nil {
            var table = IntegerTable(capacity: rows.count)
            for position in rows.indices {
                if let key = rows[position].key { table.insert(position, for: UInt64(bitPattern: key)) }
            }
            positions = table
        }
        return positions?[UInt64(bitPattern: key)]
    }
}
