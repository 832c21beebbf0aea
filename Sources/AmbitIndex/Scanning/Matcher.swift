import AmbitSupport

/// Evaluates a condition on one layer's index: for a node from its summary alone, and for a block row by row.
package final class Matcher {
    private let index: LayerIndex
    private let condition: Condition
    /// For `all` and `any`, the parts. For `refined`, the test of its ranges.
    private var parts: [Matcher] = []
    /// For a test of one field, that field's summary per node.
    private var summaries: [FieldSummary] = []
    /// For a comparison of two fields, those fields.
    private var readers: [FieldReader] = []

    /// Whether ranges are tested through each block's ``ValueOrder``. That pays only if the orders stay cached, since
    /// sorting a block costs far more than scanning it.
    private let usesOrder: Bool
    private let onlyRange: (key: ColumnKey, range: ClosedRange<Double>)?

    private let box: BoxFilter?
    /// For `all` and `refined`, the most that a node can match. For `any`, the least. The parts decide the rest.
    private let limit: (match: Match, isUpper: Bool)?
    /// The masks computed so far, by block, so that a list and a walk share each scan. Only a test of text keeps them:
    /// for numbers, the lock and the memory cost more than scanning a few blocks twice.
    private let masks: Locked<[Int: RowMask]>?

    /// Whether the orders of these fields fit the cache. If not, their values are scanned.
    package static func ordersFit(_ keys: Set<ColumnKey>, of index: LayerIndex) -> Bool {
        keys.count * index.extent.count * ValueOrder.bytesPerRow <= index.setup.cache.limit / 5 * 4
    }

    package init(_ condition: Condition, on index: LayerIndex, usesOrder: Bool = false) throws {
        (self.index, self.condition, self.usesOrder) = (index, condition, usesOrder)
        onlyRange =
            if case .number(let key, let ranges) = condition, ranges.count == 1 { (key, ranges[0]) } else { nil }
        box = if case .inBox(let box) = condition { box } else { nil }
        masks = condition.testsText ? Locked([:]) : nil
        limit =
            switch condition {
            case .all: (.allRows, true)
            case .refined: (.someRows, true)
            case .any: (.noRows, false)
            default: nil
            }
        switch condition {
        case .all(let conditions), .any(let conditions):
            parts = try conditions.map { try Matcher($0, on: index, usesOrder: usesOrder) }
        case .number(let key, _), .text(let key, _), .isMissing(let key), .isPresent(let key):
            summaries = try index.summaries(of: key)
        case .refined(let key, let ranges, _, _):
            parts = [try Matcher(.number(key, in: ranges), on: index, usesOrder: usesOrder)]
        case .fields(let one, let other, _, _, _):
            readers = try [one, other].map { try FieldReader($0, of: index) }
            summaries = readers[0].summaries
        case .hasPosition, .inBox, .inCells: break
        }
    }

    /// The field and the range, if the condition is a single range that the blocks' orders can answer.
    package var soleRange: (key: ColumnKey, range: ClosedRange<Double>)? { usesOrder ? onlyRange : nil }

    /// How many of a node's records pass, as far as its summary tells.
    package func match(at node: Int) -> Match {
        // The commonest cases come first, to avoid the reference counting of a switch over `condition`.
        if let match = box?.match(index.tree.nodes[node].extent) { return match }
        if let range = onlyRange?.range {
            return match(of: range, at: node)
        }
        if let (start, isUpper) = limit {
            var match = start
            for part in parts.indices where match != (isUpper ? .noRows : .allRows) {
                let own = parts[part].match(at: node)
                match = isUpper ? min(match, own) : max(match, own)
            }
            return match
        }
        switch condition {
        case .inCells(let cells): return cells.match(on: index.tree.nodes[node].extent)
        case .hasPosition(let wanted):
            // No block mixes records that have a position with ones that have none.
            let extent = index.tree.nodes[node].extent
            let count = wanted ? extent.placed : extent.count - extent.placed
            return count == 0 ? .noRows : count == extent.count ? .allRows : .someRows
        default: break
        }
        let numbers = summaries[node].numbers
        let present: Match =
            numbers.count == 0 ? .noRows : numbers.count == index.tree.nodes[node].extent.count ? .allRows : .someRows
        switch condition {
        case .isMissing: return present == .allRows ? .noRows : present == .noRows ? .allRows : .someRows
        case .isPresent: return present
        case .number(_, let ranges):
            let first = ranges.indices.partitionPoint { ranges[$0].upperBound >= numbers.minimum }
            return first < ranges.count ? match(of: ranges[first], at: node) : .noRows
        case .text(_, let test):
            guard let range = summaries[node].textRange else { return .noRows }
            if range.lowerBound == range.upperBound { return test.passes(range.lowerBound) ? present : .noRows }
            return test.mayPass(range) ? .someRows : .noRows
        default: return min(present, .someRows)
        }
    }

    @inline(__always)
    private func match(of range: ClosedRange<Double>, at node: Int) -> Match {
        let numbers = summaries[node].numbers
        guard numbers.count > 0, range.lowerBound <= numbers.maximum, range.upperBound >= numbers.minimum else {
            return .noRows
        }
        let covers = range.lowerBound <= numbers.minimum && range.upperBound >= numbers.maximum
        return covers && numbers.count == index.tree.nodes[node].extent.count ? .allRows : .someRows
    }

    /// The rows of a block that pass. It throws if the query has been cancelled.
    package func rows(ofBlock position: Int) throws -> RowMask {
        if let known = masks?.withLock({ $0[position] }) { return known }
        let mask = try scan(position)
        masks?.withLock { $0[position] = mask }
        return mask
    }

    private func scan(_ position: Int) throws -> RowMask {
        let block = index.blocks[position]
        switch match(at: index.tree.leaves[position]) {
        case .noRows: return RowMask(none: block.count)
        case .allRows: return RowMask(all: block.count)
        // Checking takes a lock, so quick scans leave it to their caller.
        case .someRows: if masks != nil || parts.count > 8 { try index.setup.cancellation?.check() }
        }
        switch condition {
        case .all:
            var mask = try parts[0].scan(position)
            for part in parts.dropFirst() where !mask.isEmpty {
                try mask.formIntersection(part.scan(position))
            }
            return mask
        case .any:
            var mask = try parts[0].scan(position)
            for part in parts.dropFirst() { try mask.formUnion(part.scan(position)) }
            return mask
        case .number(let key, let ranges) where !usesOrder && ranges.count < 8:
            let values = try index.column(key, of: block).numbers
            var mask = RowMask(values, from: ranges[0].lowerBound, to: ranges[0].upperBound)
            for range in ranges.dropFirst() {
                mask.formUnion(RowMask(values, from: range.lowerBound, to: range.upperBound))
            }
            return mask
        case .number(let key, let ranges):
            let order = try index.order(key, of: block)
            var mask = order.rows(in: order.span(of: ranges[0]))
            for span in ranges.dropFirst().lazy.map(order.span) where !span.isEmpty {
                mask.formUnion(order.rows(in: span))
            }
            return mask
        case .refined(let key, _, let detail, let passes):
            let candidates = try parts[0].scan(position)
            guard !candidates.isEmpty else { return candidates }
            let (values, details) = try (
                index.column(key, of: block).numbers, index.numbers(detail, of: block, at: candidates)
            )
            var mask = candidates
            candidates.forEachRow { mask[$0] = passes(values[$0], details($0)) }
            return mask
        case .text(let key, let test): return try test.rows(of: index.column(key, of: block).text)
        case .inBox(let box): return try box.rows(ofBlock: position, in: index)
        case .hasPosition: throw DamagedIndex()
        case .inCells(let cells):
            let (xs, ys) = try (index.column(.x, of: block).grid, index.column(.y, of: block).grid)
            return RowMask(rowCount: block.count) { cells.contains(GridPoint(x: xs[$0], y: ys[$0])) }
        case .isMissing(let key): return try Self.rows(of: index.column(key, of: block), present: false)
        case .isPresent(let key): return try Self.rows(of: index.column(key, of: block), present: true)
        case .fields(_, _, let less, let equal, let greater):
            func holds<Value: Comparable>(_ left: Value?, _ right: Value?) -> Bool {
                guard let left, let right else { return false }
                return less && left < right || equal && left == right || greater && left > right
            }
            let (left, right) = try (readers[0].values(ofBlock: position), readers[1].values(ofBlock: position))
            if case .text(let left) = left.column, case .text(let right) = right.column {
                return RowMask(rowCount: block.count) { holds(left[$0], right[$0]) }
            }
            guard left.remainders.isEmpty, right.remainders.isEmpty else {
                return RowMask(rowCount: block.count) { holds(left[$0].exactNumber, right[$0].exactNumber) }
            }
            let (lefts, rights) = (left.column.numbers, right.column.numbers)
            return RowMask(rowCount: block.count) { holds(lefts[$0], rights[$0]) }
        }
    }

    private static func rows(of column: Column, present: Bool) -> RowMask {
        if case .text(let text) = column { return RowMask(rowCount: column.count) { (text.codes[$0] != 0) == present } }
        let values = column.numbers
        return RowMask(rowCount: values.count) { values[$0].isNaN != present }
    }
}
