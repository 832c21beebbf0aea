/// A condition bound to one layer's summaries: it judges nodes without reading them, and finds a block's rows.
final class Matcher {
    private let index: LayerIndex
    private let condition: Condition
    /// For `all` and `any`, the parts. For `refined`, the test of its ranges.
    private var parts: [Matcher] = []
    /// For a test of one field, that field's summary per node.
    private var summaries: [FieldSummary] = []
    /// For a comparison of two fields, those fields.
    private var readers: [FieldReader] = []

    /// Whether numbers are tested by their ``ValueOrder``. Making one again costs far more than scanning its block.
    private let usesOrder: Bool
    private let onlyRange: (key: ColumnKey, range: ClosedRange<Double>)?

    convenience init(_ condition: Condition, on index: LayerIndex) throws {
        let bytes = condition.rangedKeys.count * index.extent.count * ValueOrder.bytesPerRow
        try self.init(condition, on: index, usesOrder: bytes <= index.setup.cache.limit / 5 * 4)
    }

    private init(_ condition: Condition, on index: LayerIndex, usesOrder: Bool) throws {
        (self.index, self.condition, self.usesOrder) = (index, condition, usesOrder)
        onlyRange =
            if case .number(let key, let ranges) = condition, ranges.count == 1 { (key, ranges[0]) } else { nil }
        switch condition {
        case .all(let conditions), .any(let conditions):
            parts = try conditions.map { try Matcher($0, on: index, usesOrder: usesOrder) }
        case .number(let key, _), .text(let key, _), .isMissing(let key), .isPresent(let key):
            summaries = try index.summaries(of: key)
        case .refined(let key, let ranges, let detail, _):
            parts = [try Matcher(.number(key, in: ranges), on: index, usesOrder: usesOrder)]
            // Only a track's blocks have neighbouring rows. For any other, one pass is quicker than reading each block.
            if index.setup.kind != .fixes, !index.blocks.isEmpty, parts[0].verdict(at: 0) != .noneDo {
                _ = try index.summaries(of: detail)
            }
        case .fields(let one, let other, _, _, _):
            readers = try [one, other].map { try FieldReader($0, of: index) }
            summaries = readers[0].summaries
        case .inCells: break
        }
    }

    /// The field and the range, if the condition is that one test and nothing else, and orders can answer it.
    var soleRange: (key: ColumnKey, range: ClosedRange<Double>)? { usesOrder ? onlyRange : nil }

    func verdict(at node: Int) -> Verdict {
        // The commonest case, without the counting of references that looking into `condition` takes.
        if let range = onlyRange?.range {
            return verdict(of: range, at: node)
        }
        switch condition {
        case .all:
            var verdict = Verdict.allDo
            for part in parts.indices where verdict != .noneDo { verdict = min(verdict, parts[part].verdict(at: node)) }
            return verdict
        case .any: return parts.reduce(.noneDo) { $0 == .allDo ? $0 : max($0, $1.verdict(at: node)) }
        case .refined: return min(parts[0].verdict(at: node), .someMay)
        case .inCells(let cells): return cells.verdict(on: index.tree.nodes[node].extent)
        default: break
        }
        let numbers = summaries[node].numbers
        let present: Verdict =
            numbers.count == 0 ? .noneDo : numbers.count == index.tree.nodes[node].extent.count ? .allDo : .someMay
        switch condition {
        case .isMissing: return present == .allDo ? .noneDo : present == .noneDo ? .allDo : .someMay
        case .isPresent: return present
        case .number(_, let ranges):
            let first = ranges.indices.partitionPoint { ranges[$0].upperBound >= numbers.minimum }
            return first < ranges.count ? verdict(of: ranges[first], at: node) : .noneDo
        case .text(_, let test):
            guard let words = summaries[node].words else { return .noneDo }
            if words.lowerBound == words.upperBound { return test.passes(words.lowerBound) ? present : .noneDo }
            return test.mayPass(words) ? .someMay : .noneDo
        default: return min(present, .someMay)
        }
    }

    @inline(__always)
    private func verdict(of range: ClosedRange<Double>, at node: Int) -> Verdict {
        let numbers = summaries[node].numbers
        guard numbers.count > 0, range.lowerBound <= numbers.maximum, range.upperBound >= numbers.minimum else {
            return .noneDo
        }
        let covers = range.lowerBound <= numbers.minimum && range.upperBound >= numbers.maximum
        return covers && numbers.count == index.tree.nodes[node].extent.count ? .allDo : .someMay
    }

    func rows(ofBlock position: Int) throws -> RowMask {
        let block = index.blocks[position]
        switch verdict(at: index.tree.leaves[position]) {
        case .noneDo: return RowMask(none: block.count)
        case .allDo: return RowMask(all: block.count)
        case .someMay: break
        }
        switch condition {
        case .all:
            var mask = try parts[0].rows(ofBlock: position)
            for part in parts.dropFirst() where !mask.isEmpty {
                try mask.formIntersection(part.rows(ofBlock: position))
            }
            return mask
        case .any:
            var mask = RowMask(none: block.count)
            for part in parts { try mask.formUnion(part.rows(ofBlock: position)) }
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
            let candidates = try parts[0].rows(ofBlock: position)
            guard !candidates.isEmpty else { return candidates }
            let (values, details) = try (index.column(key, of: block).numbers, index.column(detail, of: block).numbers)
            return RowMask(rowCount: block.count) { candidates[$0] && passes(values[$0], details[$0]) }
        case .text(let key, let test): return try index.column(key, of: block).text.rows(passing: test)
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
