import AmbitGeometry
import AmbitIndex

extension BoxFilter {
    /// A box filter for a track, which uses its strip trees.
    package static func fixes(in bounds: Bounds) -> BoxFilter { BoxFilter(bounds, kind: .fixes, points: fixes) }

    /// The fixes of a block that lie in a box that does not cross 180°. Only runs that its edge cuts are read.
    private static func fixes(in index: LayerIndex, block position: Int, box: Bounds, grid: GridBox) throws -> RowMask {
        let (block, stripTree) = (index.blocks[position], try index.stripTree(ofBlock: position))
        var mask = RowMask(none: block.count)
        var (xs, ys) = ([UInt32](), [UInt32]())
        func contains(_ point: GridPoint, row: Int) throws -> Bool {
            let coverage = grid.coverage(from: point, to: point)
            guard coverage == .someRows else { return coverage == .allRows }
            let latitude = try index.column(.latitude, of: block).numbers[row]
            let longitude = try index.column(.longitude, of: block).numbers[row]
            return latitude >= box.south && latitude <= box.north && longitude >= box.west && longitude <= box.east
        }
        func visit(_ position: Int, _ first: Int, _ last: Int) throws {
            let node = stripTree.nodes[position]
            switch grid.coverage(from: node.low, to: node.high) {
            case .noRows: break
            case .allRows: mask.insert(first...last)
            case .someRows where node.right != 0:
                try visit(position + 1, first, Int(node.middleRow))
                try visit(Int(node.right), Int(node.middleRow), last)
            case .someRows:
                if xs.isEmpty { (xs, ys) = try (index.column(.x, of: block).grid, index.column(.y, of: block).grid) }
                for row in first...last where try contains(GridPoint(x: xs[row], y: ys[row]), row: row) {
                    mask[row] = true
                }
            }
        }
        for polyline in stripTree.polylines {
            try visit(Int(polyline.root), Int(polyline.firstRow), Int(polyline.lastRow))
        }
        for fix in stripTree.flagged { mask[Int(fix.row)] = try contains(fix.point, row: Int(fix.row)) }
        return mask
    }
}

extension Selection {
    /// Counts the selected fixes that are flagged, and gives up to `limit` of them, spread evenly over the map.
    package func flaggedFixes(limit: Int) throws -> (
        count: Int, shown: [(id: Int64, coordinate: Coordinate, flag: FixFlag)]
    ) {
        var (count, shift) = (0, UInt32(0))
        var kept: [(position: Int, fix: BlockStripTree.Flagged)] = []
        var cells = Set<UInt64>()
        func isFirstInCell(_ point: GridPoint) -> Bool {
            shift == 0 || cells.insert(UInt64(point.x >> shift) << 32 | UInt64(point.y >> shift)).inserted
        }
        for (position, info) in try index.trackIndex().blockInfo.enumerated() where info.hasFlags {
            let rows = try rows(ofBlock: position)
            for fix in try index.stripTree(ofBlock: position).flagged where rows[Int(fix.row)] {
                count += 1
                guard limit > 0, isFirstInCell(fix.point) else { continue }
                kept.append((position, fix))
                while kept.count > limit {
                    (shift, cells) = (shift + 1, [])
                    kept = kept.filter { isFirstInCell($0.fix.point) }
                }
            }
        }
        let shown = try kept.map { position, fix in
            let point = try index.points(ofBlock: position)(Int(fix.row))
            return (point.id, point.coordinate, FixFlag(rawValue: fix.flag) ?? .marked)
        }
        return (count, shown)
    }

    /// Points whose bounding box is that of the selected good fixes.
    package func cornersOfGoodFixes() throws -> [Coordinate] {
        var corners: [GridPoint] = []
        for position in blocks {
            let (stripTree, block) = (try index.stripTree(ofBlock: position), index.blocks[position])
            var rows = try rows(ofBlock: position)
            guard rows.count < block.count else {
                corners += stripTree.polylines.flatMap {
                    [stripTree.nodes[Int($0.root)].low, stripTree.nodes[Int($0.root)].high]
                }
                continue
            }
            for fix in stripTree.flagged { rows[Int(fix.row)] = false }
            let (xs, ys) = try (index.column(.x, of: block).grid, index.column(.y, of: block).grid)
            rows.forEachRow { corners.append(GridPoint(x: xs[$0], y: ys[$0])) }
        }
        return corners.map(\.mapPoint.roundedCoordinate)
    }
}

extension LayerIndex {
    /// Takes a block's flagged fixes out of a mask of its rows.
    package func removeFlagged(from rows: inout RowMask, ofBlock position: Int) throws {
        for fix in try stripTree(ofBlock: position).flagged { rows[Int(fix.row)] = false }
    }
}
