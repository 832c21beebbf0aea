import AmbitGeometry

/// What is known of a block or a subtree without reading it: how many records it holds, and where.
package struct Extent: Sendable, BitwiseCopyable {
    package var count = 0
    /// How many of the records have a position.
    package var placed = 0
    /// How many fixes have no time.
    var untimed = 0
    var west = Double.infinity
    var south = Double.infinity
    var east = -Double.infinity
    var north = -Double.infinity
    package var low = GridPoint(x: .max, y: .max)
    package var high = GridPoint(x: 0, y: 0)
    package var sumX: UInt64 = 0
    package var sumY: UInt64 = 0
    /// The sums of the coarse positions, which are the upper 16 bits of x and y.
    package var coarseSumX: UInt64 = 0
    package var coarseSumY: UInt64 = 0
    package var firstID = Int64.max
    package var lastID = Int64.min

    /// The box from the least to the greatest position, which never crosses 180°.
    package var bounds: Bounds? { placed == 0 ? nil : Bounds(west: west, south: south, east: east, north: north) }

    /// The cell that holds all its records, if one does, on a grid on which the world is `1 << level` cells wide.
    package func onlyCell(at level: Int) -> (column: Int, row: Int)? {
        let shift = 32 - level
        let (column, row) = (Int(low.x) >> shift, Int(low.y) >> shift)
        return placed == count && Int(high.x) >> shift == column && Int(high.y) >> shift == row ? (column, row) : nil
    }

    mutating func add(_ other: Extent) {
        count += other.count
        placed += other.placed
        untimed += other.untimed
        (west, south) = (min(west, other.west), min(south, other.south))
        (east, north) = (max(east, other.east), max(north, other.north))
        low = GridPoint(x: min(low.x, other.low.x), y: min(low.y, other.low.y))
        high = GridPoint(x: max(high.x, other.high.x), y: max(high.y, other.high.y))
        sumX &+= other.sumX
        sumY &+= other.sumY
        coarseSumX &+= other.coarseSumX
        coarseSumY &+= other.coarseSumY
        (firstID, lastID) = (min(firstID, other.firstID), max(lastID, other.lastID))
    }
}

extension Extent {
    /// Summarises one block. The latitude and longitude columns need only hold the least and the greatest value.
    init(of columns: [ColumnKey: Column], kind: IndexKind) {
        func numbers(_ key: ColumnKey) -> [Double] { columns[key]?.numbers ?? [] }
        let (ids, xs, ys) = (columns[.id]?.ids ?? [], columns[.x]?.grid ?? [], columns[.y]?.grid ?? [])
        self.init(count: ids.count, firstID: ids.reduce(.max, min), lastID: ids.reduce(.min, max))
        guard numbers(.latitude).first?.isNaN == false else { return }
        placed = count
        if kind == .fixes { untimed = numbers(.time).count(where: \.isNaN) }
        (west, south) = (numbers(.longitude).min() ?? west, numbers(.latitude).min() ?? south)
        east = numbers(kind == .shapes ? .east : .longitude).max() ?? east
        north = numbers(kind == .shapes ? .north : .latitude).max() ?? north
        low = GridPoint(x: xs.reduce(.max, min), y: ys.reduce(.max, min))
        high = GridPoint(x: xs.reduce(0, max), y: ys.reduce(0, max))
        (coarseSumX, coarseSumY) = (xs.reduce(0) { $0 &+ UInt64($1 >> 16) }, ys.reduce(0) { $0 &+ UInt64($1 >> 16) })
        (sumX, sumY) = (xs.reduce(0) { $0 &+ UInt64($1) }, ys.reduce(0) { $0 &+ UInt64($1) })
    }
}

/// The count and position sums of a block's places in one cell of a 256 × 256 grid. A wide view adds these up instead
/// of reading the block's positions.
package struct CellSum: Sendable, BitwiseCopyable {
    /// The sums of the coarse positions.
    package var sumX: UInt32 = 0
    package var sumY: UInt32 = 0
    package var count: UInt16 = 0
    package let column: UInt8
    package let row: UInt8

    /// The world is `1 << level` of these cells wide.
    package static let level = 8

    /// The sums of a block's coarse positions, in row order. Empty if there are too many cells for them to save much.
    static func all(of coarse: [UInt32]) -> [CellSum] {
        var sums: [CellSum] = []
        for point in coarse {
            let (column, row) = (UInt8(point >> 24), UInt8(point >> 8 & 0xFF))
            if sums.last?.column != column || sums.last?.row != row { sums.append(CellSum(column: column, row: row)) }
            sums[sums.count - 1].sumX += point >> 16
            sums[sums.count - 1].sumY += point & 0xFFFF
            sums[sums.count - 1].count += 1
        }
        return sums.count <= max(256, coarse.count / 8) ? sums : []
    }
}
