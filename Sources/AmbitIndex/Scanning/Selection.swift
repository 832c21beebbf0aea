import AmbitGeometry

/// The records of one layer that a query asks for: those that pass its filter and lie in its box.
package final class Selection {
    /// The layer's number, which goes into every ``RecordAddress``.
    let layer: Int
    let index: LayerIndex
    let matcher: Matcher
    /// Nil selects everywhere, records without a position included.
    let bounds: Bounds?
    private let boxes: [Bounds]
    private let gridBoxes: [GridBox]

    package init(layer: Int, index: LayerIndex, condition: Condition, bounds: Bounds?) throws {
        self.layer = layer
        self.index = index
        // Only a place is a record without a position. A fix or a shape without one is a damaged row.
        self.bounds = bounds ?? (index.setup.kind == .places ? nil : .world)
        matcher = try Matcher(condition, on: index)
        boxes = self.bounds?.plainParts ?? []
        if index.setup.kind == .fixes, index.course == nil { index.course = try Course(of: index) }
        gridBoxes = boxes.flatMap { MapRect.covering($0) }.map(GridBox.init)
    }

    package var kind: IndexKind { index.setup.kind }

    /// How many of the records in `extent` lie in the box.
    func coverage(of extent: Extent) -> Verdict {
        guard bounds != nil else { return .allDo }
        guard extent.placed > 0 else { return .noneDo }
        return coverage(
            west: extent.west, south: extent.south, east: extent.east, north: extent.north,
            ifCovered: extent.placed == extent.count ? .allDo : .someMay)
    }

    /// The rows of a block that pass the filter and lie in the box.
    func rows(ofBlock position: Int) throws -> RowMask {
        try rowsInBox(ofBlock: position, among: matcher.rows(ofBlock: position))
    }

    func rowsInBox(ofBlock position: Int, among candidates: RowMask) throws -> RowMask {
        let block = index.blocks[position]
        let coverage = coverage(of: block.outline.extent)
        guard coverage == .someMay, let bounds, !candidates.isEmpty else {
            return coverage == .noneDo ? RowMask(none: block.count) : candidates
        }
        guard kind == .shapes else {
            var mask = RowMask(none: block.count)
            for (box, grid) in zip(boxes, gridBoxes) {
                try mask.formUnion(
                    kind == .fixes
                        ? fixes(ofBlock: position, in: box, grid: grid) : places(of: block, in: box, grid: grid))
            }
            mask.formIntersection(candidates)
            return mask
        }
        let latitudes = try index.column(.latitude, of: block).numbers
        let longitudes = try index.column(.longitude, of: block).numbers
        let (norths, easts) = try (index.column(.north, of: block).numbers, index.column(.east, of: block).numbers)
        let windows = bounds.plainParts.map(MapRect.init(degreesOf:))
        return try RowMask(rowCount: block.count) { row in
            guard candidates[row] else { return false }
            let verdict = self.coverage(
                west: longitudes[row], south: latitudes[row], east: easts[row], north: norths[row], ifCovered: .allDo)
            guard verdict == .someMay else { return verdict == .allDo }
            return try windows.contains(where: index.geometry(at: row, of: block).touches)
        }
    }

    /// The grid is half of the bytes. The degrees are read only if a place is too near an edge for it to tell.
    private func places(of block: Block, in box: Bounds, grid: GridBox) throws -> RowMask {
        let (sure, possible) = try grid.rows(xs: index.column(.x, of: block).grid, ys: index.column(.y, of: block).grid)
        guard sure.words != possible.words else { return sure }
        var mask = try RowMask(index.column(.longitude, of: block).numbers, from: box.west, to: box.east)
        try mask.formIntersection(RowMask(index.column(.latitude, of: block).numbers, from: box.south, to: box.north))
        return mask
    }

    /// Calls `body` for each block that may hold a selected record, in order.
    func forEachBlock(_ body: (Int) throws -> Void) rethrows {
        var pending = index.blocks.isEmpty ? [] : [0]
        while let position = pending.popLast() {
            let node = index.tree.nodes[position]
            guard coverage(of: node.extent) != .noneDo, matcher.verdict(at: position) != .noneDo else { continue }
            if node.isLeaf { try body(node.block) } else { pending += [node.right, position + 1] }
        }
    }

    private func coverage(west: Double, south: Double, east: Double, north: Double, ifCovered: Verdict) -> Verdict {
        // A shape this wide may cross 180° or circle a pole, and so reach beyond its vertices.
        let isWide = kind == .shapes && east - west > 180
        let (west, east) = isWide ? (-180, 180) : (west, east)
        let (south, north) = isWide ? (south < -50 ? -90 : south, north > 50 ? 90 : north) : (south, north)
        var verdict = Verdict.noneDo
        for box in boxes where east >= box.west && west <= box.east && north >= box.south && south <= box.north {
            let isCovered = west >= box.west && east <= box.east && south >= box.south && north <= box.north
            verdict = max(verdict, isCovered ? ifCovered : .someMay)
        }
        return verdict
    }
}

/// A place and where it is.
package struct LocatedRecord: Sendable {
    package let address: RecordAddress
    package let coordinate: Coordinate
}

extension Selection {
    /// Every selected place that has a position, in the order that they were added, with its value of one field.
    package func places(with key: ColumnKey? = nil) throws -> [(place: LocatedRecord, value: Rank.Value)] {
        let field = try key.map { try FieldReader($0, of: index) }
        var places: [(place: LocatedRecord, value: Rank.Value)] = []
        try forEachBlock { position in
            let (block, rows) = (index.blocks[position], try rows(ofBlock: position))
            guard block.group != SortKey.unplaced, !rows.isEmpty else { return }
            let (place, values) = try (placeReader(ofBlock: position), field?.values(ofBlock: position))
            rows.forEachRow { places.append((place($0), values?[$0] ?? .missing)) }
        }
        return places.sorted { $0.place.address < $1.place.address }
    }

    func placeReader(ofBlock position: Int) throws -> (Int) -> LocatedRecord {
        let block = index.blocks[position]
        let ids = try index.column(.id, of: block).ids
        let latitudes = try index.column(.latitude, of: block).numbers
        let longitudes = try index.column(.longitude, of: block).numbers
        return { [layer] row in
            LocatedRecord(
                address: RecordAddress(layer: layer, id: ids[row]),
                coordinate: Coordinate(latitude: latitudes[row], longitude: longitudes[row]))
        }
    }
}
