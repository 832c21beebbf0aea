import AmbitQuery

/// Draws each cell of a tile in the colour of its count.
package struct DensityRenderer {
    private let cellSize: Int
    private let maximum: Int
    private let scale: Int

    package init(cellSize: Int, maximum: Int, scale: Int) throws {
        guard (1...64).contains(cellSize), cellSize.nonzeroBitCount == 1 else {
            throw AmbitError(.invalidRequest, "The tile's cell size is \(cellSize); expected 1, 2, 4, 8, 16, 32 or 64.")
        }
        guard maximum >= 2 else {
            throw AmbitError(.invalidRequest, "The tile's maximum count is \(maximum); expected at least 2.")
        }
        (self.cellSize, self.maximum, self.scale) = (cellSize, maximum, scale)
    }

    package func cells(of id: TileID) -> CellSquare {
        id.cells(level: TileID.pointLevel - cellSize.trailingZeroBitCount, margin: 0)
    }

    func tile(of counts: [UInt32]) -> RasterTile {
        tile(of: counts) { TileColor(count: Int(counts[$0]), maximum: maximum) }
    }

    /// Takes the colour of each cell that has a count from `color`, which gets its position among them.
    package func tile(of counts: [UInt32], color: (_ cell: Int) -> TileColor) -> RasterTile {
        let (side, width) = (TileID.points / cellSize, cellSize * scale)
        let colors = counts.indices.map { counts[$0] == 0 ? 0 : color($0).word }
        return RasterTile(size: TileID.points * scale, count: counts.reduce(0) { $0 + Int($1) }) { y, row in
            let first = y / width * side
            for column in 0..<side where colors[first + column] != 0 {
                for x in column * width..<(column + 1) * width { row[x] = colors[first + column] }
            }
        }
    }
}
