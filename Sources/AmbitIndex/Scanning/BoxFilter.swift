import AmbitGeometry

/// Finds the records that lie in a box of degrees, edges included.
package final class BoxFilter {
    /// Gives the rows of a block that lie in a box which does not cross 180°.
    package typealias PointTest = (LayerIndex, _ block: Int, Bounds, GridBox) throws -> RowMask

    private let boxes: [Bounds]
    private let gridBoxes: [GridBox]
    private let kind: IndexKind
    private let points: PointTest

    /// A track passes its own test as `points`, since its strip trees decide most fixes without reading them.
    package init(_ bounds: Bounds, kind: IndexKind, points: PointTest? = nil) {
        (boxes, self.kind, self.points) = (bounds.splitAtAntimeridian, kind, points ?? Self.places)
        gridBoxes = boxes.flatMap { MapRect.covering($0) }.map(GridBox.init)
    }

    func match(_ extent: Extent) -> Match {
        guard extent.placed > 0 else { return .noRows }
        let match = match(west: extent.west, south: extent.south, east: extent.east, north: extent.north)
        return match == .allRows && extent.placed < extent.count ? .someRows : match
    }

    func rows(ofBlock position: Int, in index: LayerIndex) throws -> RowMask {
        let block = index.blocks[position]
        guard kind == .shapes else {
            var mask = RowMask(none: block.count)
            for (box, grid) in zip(boxes, gridBoxes) { try mask.formUnion(points(index, position, box, grid)) }
            return mask
        }
        let (wests, souths) = try (
            index.column(.longitude, of: block).numbers, index.column(.latitude, of: block).numbers
        )
        let (easts, norths) = try (index.column(.east, of: block).numbers, index.column(.north, of: block).numbers)
        let windows = boxes.map(MapRect.init(degreesOf:))
        return try RowMask(rowCount: block.count) { row in
            let match = match(west: wests[row], south: souths[row], east: easts[row], north: norths[row])
            guard match == .someRows else { return match == .allRows }
            return try windows.contains(where: index.geometry(at: row, of: block).touches)
        }
    }

    /// Tests grid positions, which take half the bytes of degrees. The degrees are read only if a place is too near an
    /// edge for the grid to decide.
    private static func places(in index: LayerIndex, block position: Int, box: Bounds, grid: GridBox) throws -> RowMask
    {
        let block = index.blocks[position]
        let (sure, possible) = try grid.rows(xs: index.column(.x, of: block).grid, ys: index.column(.y, of: block).grid)
        guard sure.words != possible.words else { return sure }
        var mask = try RowMask(index.column(.longitude, of: block).numbers, from: box.west, to: box.east)
        try mask.formIntersection(RowMask(index.column(.latitude, of: block).numbers, from: box.south, to: box.north))
        return mask
    }

    private func match(west: Double, south: Double, east: Double, north: Double) -> Match {
        // A shape this wide may cross 180° or circle a pole, and so reach beyond its vertices.
        let isWide = kind == .shapes && east - west > 180
        let (west, east) = isWide ? (-180, 180) : (west, east)
        let (south, north) = isWide ? (south < -50 ? -90 : south, north > 50 ? 90 : north) : (south, north)
        var match = Match.noRows
        for box in boxes where east >= box.west && west <= box.east && north >= box.south && south <= box.north {
            if west >= box.west && east <= box.east && south >= box.south && north <= box.north { return .allRows }
            match = .someRows
        }
        return match
    }
}

/// A few cells of one zoom's grid, such as those of a cluster.
package struct CellSet {
    /// The world is `1 << level` cells wide.
    package let level: Int
    package let members: [(column: Int, row: Int)]

    package init(level: Int, members: [(column: Int, row: Int)]) { (self.level, self.members) = (level, members) }

    package func contains(column: Int, row: Int) -> Bool { members.contains { $0 == (column, row) } }

    func contains(_ point: GridPoint) -> Bool {
        contains(column: Int(point.x) >> (32 - level), row: Int(point.y) >> (32 - level))
    }

    func match(on extent: Extent) -> Match {
        guard extent.placed > 0 else { return .noRows }
        let shift = 32 - level
        let (columns, rows) = (
            Int(extent.low.x) >> shift...Int(extent.high.x) >> shift,
            Int(extent.low.y) >> shift...Int(extent.high.y) >> shift
        )
        let covered = members.count { columns.contains($0.column) && rows.contains($0.row) }
        return covered == 0
            ? .noRows : covered == columns.count * rows.count && extent.placed == extent.count ? .allRows : .someRows
    }

    /// The same area on the next zoom's grid.
    package var subdivided: CellSet {
        CellSet(
            level: level + 1,
            members: members.flatMap { cell in (0..<4).map { (cell.column * 2 + $0 % 2, cell.row * 2 + $0 / 2) } })
    }
}
