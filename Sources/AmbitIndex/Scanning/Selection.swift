import AmbitGeometry

/// The records of one layer that a query asks for: those that pass its filters and lie in its box.
package final class Selection {
    /// The layer's number, with which its records' ids start.
    package let layer: Int
    package let index: LayerIndex
    package let filters: [Matcher]
    /// Nil selects everywhere, records without a position included.
    package let box: Matcher?

    package init(layer: Int, index: LayerIndex, filters: [Matcher], box: Matcher?) {
        (self.layer, self.index, self.filters, self.box) = (layer, index, filters, box)
        conditions = box.map { filters + [$0] } ?? filters
    }

    /// The filters, and then the box.
    package let conditions: [Matcher]

    /// The same filters, anywhere.
    package var withoutBox: Selection { Selection(layer: layer, index: index, filters: filters, box: nil) }

    package func match(at node: Int) -> Match {
        var match = box?.match(at: node) ?? .allRows
        for filter in filters where match != .noRows { match = min(match, filter.match(at: node)) }
        return match
    }

    package func rows(ofBlock position: Int) throws -> RowMask {
        try index.setup.cancellation?.check()
        let (node, count) = (index.tree.leaves[position], index.blocks[position].count)
        guard match(at: node) != .noRows else { return RowMask(none: count) }
        // A single condition's mask serves as it is, with no copy.
        var rows: RowMask?
        for matcher in conditions where matcher.match(at: node) != .allRows && rows?.isEmpty != true {
            let own = try matcher.rows(ofBlock: position)
            if rows == nil { rows = own } else { rows?.formIntersection(own) }
        }
        return rows ?? RowMask(all: count)
    }

    /// The blocks that may hold a selected record, in order.
    package var blocks: [Int] {
        var (found, pending) = ([Int](), index.blocks.isEmpty ? [] : [0])
        while let position = pending.popLast() {
            guard match(at: position) != .noRows, case let node = index.tree.nodes[position] else { continue }
            if node.isLeaf { found.append(node.block) } else { pending += [node.right, position + 1] }
        }
        return found
    }

    /// Calls `body` with each selected record's id, in the index's order, which for fixes is that of their lines.
    ///
    /// `follows` says whether the record comes straight after the last one, on the same line.
    package func forEachID(_ body: (_ id: Int64, _ follows: Bool) throws -> Void) throws {
        var next: (block: Int, row: Int, group: UInt64)?
        for position in blocks {
            let block = index.blocks[position]
            let ids = try index.column(.id, of: block, keeping: false).ids
            try rows(ofBlock: position).forEachRow { row in
                try body(ids[row], next.map { $0 == (position, row, block.group) } ?? false)
                next = row + 1 == ids.count ? (position + 1, 0, block.group) : (position, row + 1, block.group)
            }
        }
    }
}

extension LayerIndex {
    /// Returns a function that gives the id and the position of a block's row.
    package func points(ofBlock position: Int) throws -> (_ row: Int) -> (id: Int64, coordinate: Coordinate) {
        let block = blocks[position]
        let ids = try column(.id, of: block).ids
        let (latitudes, longitudes) = try (column(.latitude, of: block).numbers, column(.longitude, of: block).numbers)
        return { (ids[$0], Coordinate(latitude: latitudes[$0], longitude: longitudes[$0])) }
    }
}
