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
        let total = counts.reduce(0) { $0 + Int($1) }
        return RasterTile(side: TileID.points / cellSize, cellWidth: cellSize * scale, count: total) {
            counts[$0] == 0 ? nil : color($0)
        }
    }
}

extension RasterTile {
    /// Draws a square of `side` by `side` cells, each `cellWidth` pixels wide. `color` gets a cell's position, counted row
    /// by row, and gives nil for an empty one.
    @inline(__always)
    package init(side: Int, cellWidth: Int, count: Int, color: (_ cell: Int) -> TileColor?) {
        let colors = (0..<side * side).map { color($0)?.word ?? 0 }
        self.init(size: side * cellWidth, count: count) { y, row in
            let first = y / cellWidth * side
            for column in 0..<side where colors[first + column] != 0 {
                for x in column * cellWidth..<(column + 1) * cellWidth { row[x] = colors[first + column] }
            }
        }
    }
}
