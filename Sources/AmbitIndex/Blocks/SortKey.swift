import AmbitSupport

/// How a layer's records are laid out in its index.
package enum IndexKind: Sendable {
    /// Points along the Z-order curve.
    case places
    /// Fixes line by line, each line in the order that it is drawn.
    case fixes
    /// Shapes along the Z-order curve, by their south-west corner.
    case shapes

    /// The columns that determine a record's position and its ``SortKey``.
    package var placingKeys: [ColumnKey] {
        switch self {
        case .places: [.latitude, .longitude]
        case .fixes: [.latitude, .longitude, .line, .time]
        case .shapes: [.latitude, .longitude, .north, .east]
        }
    }

    /// All the columns to read from a row, for an index that stores these fields.
    package func rowKeys(with fields: [ColumnKey]) -> [ColumnKey] {
        placingKeys + (self == .fixes ? [.quality] : []) + fields.filter { !placingKeys.contains($0) }
    }
}

/// The key by which a layer's index is sorted and cut into blocks.
package struct SortKey: Comparable, Sendable, BitwiseCopyable {
    /// Records of different groups never share a block. Each line of a track is a group.
    package var group: UInt64
    /// The position along the Z-order curve or, for a fix, its time. A line with any untimed fix is ordered by id
    /// instead, so this is 0 for all of its fixes.
    package var order: UInt64
    var id: Int64

    /// The group of records that have no position.
    package static let unplaced: UInt64 = 0

    package static func < (one: SortKey, other: SortKey) -> Bool {
        (one.group, one.order, one.id) < (other.group, other.order, other.id)
    }

    /// The key of every row of `table`. A timed fix is ordered by its time: the caller resets that for a line that is
    /// ordered by id.
    static func keys(of table: RowTable, kind: IndexKind) -> [SortKey] {
        let (latitudes, lines, times) = (table[.latitude], table[.line], table[.time])
        return Array(count: table.ids.count) { row in
            let id = table.ids[row]
            guard !latitudes[row].isNaN else { return SortKey(group: unplaced, order: 0, id: id) }
            if kind == .fixes { return SortKey(group: UInt64(lines[row]), order: times[row].sortKey, id: id) }
            return SortKey(group: 1, order: table.points[row].curveOrder, id: id)
        }
    }
}
