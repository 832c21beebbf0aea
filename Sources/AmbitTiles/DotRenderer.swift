import AmbitQuery

/// Draws a dot for each cell of a fine grid that has a record.
///
/// A pixel's opacity follows from its distance to the nearest dot's centre. That distance is found along the rows first
/// and then down the columns, so the time does not depend on the number of dots, or on how much they overlap.
struct DotRenderer {
    private let scale: Int
    /// Cells are a point wide at scale 1, and otherwise half a point.
    private let cellsPerPoint: Int
    private let dot: DotShape

    init(color: TileColor, radius: Double, scale: Int) throws {
        guard (0.5...16).contains(radius) else {
            throw AmbitError(.invalidRequest, "The dots' radius \(radius.asText) is outside 0.5...16 points.")
        }
        (self.scale, cellsPerPoint) = (scale, min(2, scale))
        dot = DotShape(color: color, radius: radius * Double(scale))
    }

    private var reach: Int { dot.reach }
    /// How many points beyond the tile a dot may lie and still show in it.
    private var margin: Int { (reach + scale - 1) / scale }
    private var size: Int { TileID.points * scale }
    /// The squared distance of a pixel that no dot reaches.
    private var far: Int16 { Int16(dot.colors.count - 1) }

    func cells(of id: TileID) -> CellSquare {
        id.cells(level: TileID.pointLevel + cellsPerPoint.trailingZeroBitCount, margin: margin * cellsPerPoint)
    }

    func tile(of counts: [UInt32]) -> RasterTile {
        let side = (TileID.points + 2 * margin) * cellsPerPoint
        let inside = margin * cellsPerPoint..<side - margin * cellsPerPoint
        // For each row of pixels that has a dot's centre, the margin's too, the squared distances along that row.
        var across = [[Int16]?](repeating: nil, count: size + 2 * margin * scale)
        var count = 0
        for row in 0..<side {
            let cells = counts[row * side..<(row + 1) * side]
            if inside.contains(row) { count += cells.dropFirst(inside.lowerBound).prefix(inside.count).total }
            across[pixel(ofCell: row)] = squaredDistances(along: cells)
        }
        var nearest = [Int16](repeating: far, count: size)
        return RasterTile(size: size, count: count) { y, row in
            var isNearDot = false
            for offset in -reach...reach {
                guard let distances = across[y + margin * scale + offset] else { continue }
                nearest.lower(to: distances, plus: Int16(offset * offset))
                isNearDot = true
            }
            guard isNearDot else { return }
            let (far, colors) = (far, dot.colors)
            for x in 0..<size { (row[x], nearest[x]) = (colors[Int(nearest[x])], far) }
        }
    }

    /// The pixel in the middle of a cell. Both are counted from the margin's edge.
    private func pixel(ofCell cell: Int) -> Int { cellsPerPoint == 1 ? cell : (2 * cell + 1) * scale / 4 }

    /// For each of the tile's columns of pixels, the squared distance to the nearest dot of one row. Nil if it has none.
    private func squaredDistances(along cells: ArraySlice<UInt32>) -> [Int16]? {
        guard cells.total > 0 else { return nil }
        var (distances, previous) = ([Int16](repeating: far, count: size), Int.min / 2)
        let (shift, last) = (margin * scale, size - 1)
        for (column, count) in cells.enumerated() where count > 0 {
            let centre = pixel(ofCell: column) - shift
            // Up to halfway from the previous dot, that one is nearer.
            let first = max(0, centre - reach, (previous + centre + 1) >> 1)
            for x in stride(from: first, through: min(last, centre + reach), by: 1) {
                distances[x] = Int16((x - centre) * (x - centre))
            }
            previous = centre
        }
        return distances
    }
}

extension ArraySlice<UInt32> {
    fileprivate var total: Int { reduce(0) { $0 &+ Int($1) } }
}

extension [Int16] {
    /// Lowers each element to the sum of `other`'s and `extra`. Unsafe so that the loop is vectorised.
    fileprivate mutating func lower(to other: [Int16], plus extra: Int16) {
        precondition(count == other.count)
        withUnsafeMutableBufferPointer { own in
            other.withUnsafeBufferPointer { for x in own.indices { own[x] = Swift.min(own[x], $0[x] &+ extra) } }
        }
    }
}
