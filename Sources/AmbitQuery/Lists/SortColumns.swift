import AmbitIndex
import AmbitSupport

/// One sort key's values in one layer. Any thread may use it.
protocol SortColumn {
    var descends: Bool { get }

    /// A key that no record under a node comes before or, unless `isBest`, after.
    func bound(at node: Int, isBest: Bool) throws -> Rank.Key

    /// Returns a function that gives the key of each of `rows`.
    func keys(ofBlock position: Int, at rows: RowMask) throws -> (Int) -> Rank.Key

    /// Finds those of `rows` that are surely beyond `key`, which is after it or, unless `after`, before it, and those
    /// that surely tie with it. It is only a short cut, so it need find none.
    func compare(_ rows: RowMask, ofBlock position: Int, with key: Rank.Key, after: Bool) throws -> (
        beyond: RowMask, tied: RowMask
    )

    func key(_ value: IndexValue) -> Rank.Key
}

extension SortColumn {
    func key(_ value: IndexValue) -> Rank.Key { Rank.Key(value, descends: descends) }

    fileprivate func unknownBound(isBest: Bool) -> Rank.Key { isBest ? .beforeAll(descends: descends) : key(.missing) }

    /// Compares the rows one by one. `order` says whether a row comes before the key, or gives nil for a tie.
    fileprivate func compare(_ rows: RowMask, after: Bool, by order: (Int) -> Bool?) -> (beyond: RowMask, tied: RowMask)
    {
        var (beyond, tied) = (RowMask(none: rows.rowCount), RowMask(none: rows.rowCount))
        rows.forEachRow { row in
            if let precedes = order(row) { beyond[row] = precedes != after } else { tied[row] = true }
        }
        return (beyond, tied)
    }
}

/// A field that the layer lacks, or no field at all.
struct MissingColumn: SortColumn {
    let descends: Bool

    func bound(at node: Int, isBest: Bool) -> Rank.Key { key(.missing) }
    func keys(ofBlock position: Int, at rows: RowMask) -> (Int) -> Rank.Key { { _ in key(.missing) } }

    func compare(_ rows: RowMask, ofBlock position: Int, with key: Rank.Key, after: Bool) -> (
        beyond: RowMask, tied: RowMask
    ) {
        let none = RowMask(none: rows.rowCount)
        return key.value == .missing ? (none, rows) : (after ? rows : none, none)
    }
}

struct NumberColumn: SortColumn {
    let field: FieldReader
    let index: LayerIndex
    let descends: Bool

    func bound(at node: Int, isBest: Bool) -> Rank.Key {
        let count = field.summaries[node].numbers.count
        guard isBest ? count > 0 : count == index.tree.nodes[node].extent.count else { return key(.missing) }
        return key(IndexValue(field.limit(at: node, greatest: isBest == descends)))
    }

    func keys(ofBlock position: Int, at rows: RowMask) throws -> (Int) -> Rank.Key {
        let (number, remainders) = try (
            field.numbers(ofBlock: position, count: rows.count), field.remainders(ofBlock: position)
        )
        return { [descends] row in
            let value = ExactNumber(rounded: number(row) + 0, remainder: remainders.isEmpty ? 0 : remainders[row])
            return Rank.Key(value.rounded.isNaN ? .missing : IndexValue(value), descends: descends)
        }
    }

    func compare(_ rows: RowMask, ofBlock position: Int, with key: Rank.Key, after: Bool) throws -> (
        beyond: RowMask, tied: RowMask
    ) {
        let (planes, none) = (
            try index.numberPlanes(field.key, of: index.blocks[position]), RowMask(none: rows.rowCount)
        )
        var present = rows
        planes.dropMissing(from: &present)
        guard let number = key.rounded else {
            // Another layer may have text for the same field, which comes after all numbers.
            guard key.value == .missing else { return (after ? rows.subtracting(present) : present, none) }
            return (after ? none : present, rows.subtracting(present))
        }
        var near = rows
        planes.narrow(&near, to: after == descends ? number...Double.infinity : -Double.infinity...number)
        var tied = field.hasRemainders || key.value != .number(number) ? none : near
        planes.narrow(&tied, to: number...number)
        return ((after ? rows : present).subtracting(near), tied)
    }
}

struct TextSortColumn: SortColumn {
    let field: FieldReader
    let index: LayerIndex
    let descends: Bool
    /// Only a list's first key is worth finding each block's top texts for.
    let usesTopTexts: Bool

    /// The tree's summaries order text as filters do and not by collation, so only a block has bounds.
    func bound(at position: Int, isBest: Bool) throws -> Rank.Key {
        let (count, node) = (field.summaries[position].numbers.count, index.tree.nodes[position])
        guard isBest ? count > 0 : count == node.extent.count else { return key(.missing) }
        guard usesTopTexts, node.isLeaf else { return unknownBound(isBest: isBest) }
        let top = try index.topTexts(field.key, of: index.blocks[node.block], descends: isBest == descends)
        return key(top.entries.first.map { .text($0.text) } ?? .missing)
    }

    func keys(ofBlock position: Int, at rows: RowMask) throws -> (Int) -> Rank.Key {
        let values = try field.values(ofBlock: position)
        return { key(values[$0]) }
    }

    /// Collation is slow, so each distinct text is compared once, and most are ruled out by the block's top texts.
    func compare(_ rows: RowMask, ofBlock position: Int, with cutoff: Rank.Key, after: Bool) throws -> (
        beyond: RowMask, tied: RowMask
    ) {
        let values = try field.values(ofBlock: position)
        let codes = values.column.text.codes
        var orders = [Bool??](repeating: nil, count: values.column.text.strings.count + 1)
        if usesTopTexts, after,
            let reached = try index.topTexts(field.key, of: index.blocks[position], descends: descends).entries(while: {
                key(.text($0)).precedes(cutoff) != false
            })
        {
            orders = Array(repeating: .some(false), count: orders.count)
            for code in [0] + reached.map(\.code) { orders[Int(code)] = .none }
        }
        return compare(rows, after: after) { row in
            if let known = orders[Int(codes[row])] { return known }
            let order = key(values[row]).precedes(cutoff)
            orders[Int(codes[row])] = .some(order)
            return order
        }
    }
}

/// A property that is sorted by its type's own `<`. Every block must be read, and each distinct value decoded.
struct PropertyColumn: SortColumn {
    let property: StoredProperty
    let field: FieldReader
    let type: FieldType
    let descends: Bool
    private let decoded = Locked<[IndexValue: Rank.Key]>([:])

    init(_ property: StoredProperty, field: FieldReader, type: FieldType, descends: Bool) {
        (self.property, self.field, self.type, self.descends) = (property, field, type, descends)
    }

    func bound(at node: Int, isBest: Bool) -> Rank.Key { unknownBound(isBest: isBest) }

    func keys(ofBlock position: Int, at rows: RowMask) throws -> (Int) -> Rank.Key {
        let values = try field.values(ofBlock: position)
        return { key(values[$0]) }
    }

    func compare(_ rows: RowMask, ofBlock position: Int, with key: Rank.Key, after: Bool) -> (
        beyond: RowMask, tied: RowMask
    ) {
        (RowMask(none: rows.rowCount), RowMask(none: rows.rowCount))
    }

    /// A value that does not decode counts as missing.
    func key(_ value: IndexValue) -> Rank.Key {
        if let known = decoded.withLock({ $0[value] }) { return known }
        let own = value == .missing ? nil : property.value(of: StoredValue(indexed: value, as: type)) as? any Comparable
        var key = Rank.Key(own == nil ? .missing : value, descends: descends)
        key.decoded = own.map(Rank.DecodedValue.init)
        // The memory stays bounded where every value is distinct.
        decoded.withLock { if $0.count < 4096 { $0[value] = key } }
        return key
    }
}

/// The distance in metres from a point, to a place or to the nearest point of a shape.
struct DistanceColumn: SortColumn {
    let origin: Coordinate
    let index: LayerIndex
    let descends = false

    func bound(at node: Int, isBest: Bool) -> Rank.Key {
        let extent = index.tree.nodes[node].extent
        guard let bounds = extent.bounds, isBest || extent.placed == extent.count else { return key(.missing) }
        let metres = distances(to: bounds)
        return key(.number(isBest ? metres.lowerBound : metres.upperBound))
    }

    func keys(ofBlock position: Int, at rows: RowMask) throws -> (Int) -> Rank.Key {
        let block = index.blocks[position]
        guard block.header.extent.placed > 0 else { return { _ in key(.missing) } }
        guard index.setup.kind == .shapes else {
            let point = try index.points(ofBlock: position)
            return { key(.number(origin.distance(to: point($0).coordinate))) }
        }
        var metres = [Double](repeating: 0, count: block.count)
        try rows.forEachRow { metres[$0] = try origin.distance(to: index.geometry(at: $0, of: block)) }
        return { key(.number(metres[$0])) }
    }

    func compare(_ rows: RowMask, ofBlock position: Int, with key: Rank.Key, after: Bool) throws -> (
        beyond: RowMask, tied: RowMask
    ) {
        let block = index.blocks[position]
        var beyond = RowMask(none: rows.rowCount)
        guard let cutoff = key.rounded, block.header.extent.placed > 0 else { return (beyond, beyond) }
        let isShapes = index.setup.kind == .shapes
        let edges = try ([.longitude, .latitude] + (isShapes ? [ColumnKey.east, .north] : [])).map {
            try index.column($0, of: block).numbers
        }
        rows.forEachRow { row in
            let metres: ClosedRange<Double>
            if isShapes {
                metres = distances(
                    to: Bounds(west: edges[0][row], south: edges[1][row], east: edges[2][row], north: edges[3][row]))
            } else {
                metres = origin.roughDistance(to: Coordinate(latitude: edges[1][row], longitude: edges[0][row]))
            }
            beyond[row] = after ? metres.lowerBound > cutoff : metres.upperBound < cutoff
        }
        return (beyond, RowMask(none: rows.rowCount))
    }

    private func distances(to box: Bounds) -> ClosedRange<Double> {
        origin.distances(to: index.setup.kind.mayReachBeyond(box) ? .world : box)
    }
}
