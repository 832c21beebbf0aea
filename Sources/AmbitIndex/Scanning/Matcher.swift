import AmbitSupport

/// Evaluates a condition on one layer's index: for a node from its summary alone, and for a block row by row.
package final class Matcher {
    /// The commonest conditions, in a form that can be told apart without the reference counting of a switch over a
    /// ``Condition``.
    private enum Form {
        case range(low: Double, high: Double)
        case box, all, any, refined, other
    }

    private let index: LayerIndex
    private let condition: Condition
    private let form: Form
    private let box: BoxFilter?
    /// For `all` and `any`, the parts. For `refined`, the test of its ranges.
    private let parts: [Matcher]
    /// For a test of one field, that field's summary per node.
    private let summaries: [FieldSummary]
    /// For a comparison of two fields, those fields.
    private let readers: [FieldReader]
    private let maskName: MaskNames.Name?

    /// With a `maskName`, each block keeps its mask for the other parts of the frame, and for later queries.
    package init(_ condition: Condition, on index: LayerIndex, keepingMasksAs maskName: MaskNames.Name? = nil) throws {
        var (form, box) = (Form.other, BoxFilter?.none)
        var (parts, field, readers) = ([Condition](), ColumnKey?.none, [FieldReader]())
        switch condition {
        case .all(let conditions): (form, parts) = (.all, conditions)
        case .any(let conditions): (form, parts) = (.any, conditions)
        case .refined(let key, let ranges, _, _): (form, parts) = (.refined, [.number(key, in: ranges)])
        case .inBox(let filter): (form, box) = (.box, filter)
        case .number(let key, let ranges):
            field = key
            if ranges.count == 1 { form = .range(low: ranges[0].lowerBound, high: ranges[0].upperBound) }
        case .among(let key, _, _), .text(let key, _), .members(let key, _, _), .isMissing(let key),
            .isPresent(let key):
            field = key
        case .fields(let one, let other, _, _, _):
            (field, readers) = (one, try [one, other].map { try FieldReader($0, of: index) })
        case .word, .hasPosition, .inRegion, .inCells: break
        }
        (self.index, self.condition, self.form, self.box) = (index, condition, form, box)
        (self.readers, self.maskName) = (readers, maskName)
        self.parts = try parts.map { try Matcher($0, on: index) }
        summaries = try field.map(index.summaries(of:)) ?? []
    }

    /// How many of a node's records pass, as far as its summary tells.
    package func match(at node: Int) -> Match {
        switch form {
        case .range(let low, let high): return match(from: low, to: high, at: node)
        case .box: return box?.match(index.tree.nodes[node].extent) ?? .noRows
        case .refined: return min(.someRows, parts[0].match(at: node))
        case .all:
            var match = Match.allRows
            for part in parts where match != .noRows { match = min(match, part.match(at: node)) }
            return match
        case .any:
            var match = Match.noRows
            for part in parts where match != .allRows { match = max(match, part.match(at: node)) }
            return match
        case .other: break
        }
        switch condition {
        case .word: return .someRows
        case .inRegion(let region): return region.match(index.tree.nodes[node].extent)
        case .inCells(let cells): return cells.match(on: index.tree.nodes[node].extent)
        case .hasPosition(let wanted):
            // No block mixes records that have a position with ones that have none.
            let extent = index.tree.nodes[node].extent
            let count = wanted ? extent.placed : extent.count - extent.placed
            return count == 0 ? .noRows : count == extent.count ? .allRows : .someRows
        case .isMissing:
            return present(at: node) == .someRows ? .someRows : present(at: node) == .noRows ? .allRows : .noRows
        case .isPresent: return present(at: node)
        case .number(_, let ranges):
            return overlapping(ranges, at: node).first.map { match(from: $0.lowerBound, to: $0.upperBound, at: node) }
                ?? .noRows
        case .among(_, let set, let negated):
            let numbers = summaries[node].numbers
            guard set.hasAny(from: numbers.minimum, to: numbers.maximum) else {
                return negated ? present(at: node) : .noRows
            }
            return .someRows
        case .text(_, let test):
            guard let range = summaries[node].textRange else { return .noRows }
            if range.lowerBound == range.upperBound {
                return test.passes(range.lowerBound) ? present(at: node) : .noRows
            }
            return test.mayPass(range) ? .someRows : .noRows
        default: return min(present(at: node), .someRows)
        }
    }

    /// The rows of a block that pass. It throws if the query has been cancelled.
    package func rows(ofBlock position: Int) throws -> RowMask {
        guard let maskName else { return try scan(position) }
        let slot = index.blocks[position].slot
        if case .mask(let known, maskName.version) = index.setup.cache.item(maskName.key, in: slot) { return known }
        let mask = try scan(position)
        index.setup.cache.keep(
            .mask(mask, version: maskName.version), byteCount: mask.words.count * 8, as: maskName.key, in: slot)
        return mask
    }

    @inline(__always)
    private func present(at node: Int) -> Match {
        let count = summaries[node].numbers.count
        return count == 0 ? .noRows : count == index.tree.nodes[node].extent.count ? .allRows : .someRows
    }

    @inline(__always)
    private func match(from low: Double, to high: Double, at node: Int) -> Match {
        let numbers = summaries[node].numbers
        guard numbers.count > 0, low <= numbers.maximum, high >= numbers.minimum else { return .noRows }
        return low <= numbers.minimum && high >= numbers.maximum ? present(at: node) : .someRows
    }

    private func overlapping(_ ranges: [ClosedRange<Double>], at node: Int) -> ArraySlice<ClosedRange<Double>> {
        let numbers = summaries[node].numbers
        let first = ranges.indices.partitionPoint { ranges[$0].upperBound >= numbers.minimum }
        return ranges[first..<(first..<ranges.count).partitionPoint { ranges[$0].lowerBound > numbers.maximum }]
    }

    private func scan(_ position: Int) throws -> RowMask {
        let (block, node) = (index.blocks[position], index.tree.leaves[position])
        switch match(at: node) {
        case .noRows: return RowMask(none: block.count)
        case .allRows: return RowMask(all: block.count)
        case .someRows: break
        }
        switch condition {
        case .all:
            var mask = try parts[0].scan(position)
            for part in parts.dropFirst() where !mask.isEmpty {
                try index.setup.cancellation?.check()
                try mask.formIntersection(part.scan(position))
            }
            return mask
        case .any:
            var mask = try parts[0].scan(position)
            for part in parts.dropFirst() {
                try index.setup.cancellation?.check()
                try mask.formUnion(part.scan(position))
            }
            return mask
        case .number(let key, let ranges):
            let planes = try index.numberPlanes(key, of: block)
            var found: RowMask?
            for range in overlapping(ranges, at: node) {
                var rows = RowMask(all: block.count)
                planes.narrow(&rows, to: range)
                if found == nil { found = rows } else { found?.formUnion(rows) }
            }
            return found ?? RowMask(none: block.count)
        case .among(let key, let set, let negated):
            let values = try index.column(key, of: block).numbers
            return negated
                ? RowMask(values, from: -.infinity, to: .infinity).subtracting(set.rows(of: values))
                : set.rows(of: values)
        case .refined(let key, _, let detail, let passes):
            let candidates = try parts[0].scan(position)
            guard !candidates.isEmpty else { return candidates }
            let (values, details) = try (
                index.numberPlanes(key, of: block), index.lookUp(detail, of: block, at: candidates)
            )
            var mask = candidates
            candidates.forEachRow { mask[$0] = passes(values[$0], details($0)) }
            return mask
        case .text(let key, let test): return try rows(passing: test, key, of: block, at: node)
        case .word(let test): return try index.rows(passing: test, in: block)
        case .members(let key, let wanted, let negated):
            var mask = RowMask(none: block.count)
            try index.members(key, of: block).forEach(rowCount: block.count) { member, _, rows in
                if wanted.contains(String(decoding: member, as: UTF8.self)) { try rows.insert(into: &mask) }
            }
            return try negated ? rowsWithValues(key, of: block, at: node).subtracting(mask) : mask
        case .inBox(let box): return try box.rows(ofBlock: position, in: index)
        case .inRegion(let region): return try region.rows(of: block, in: index)
        case .hasPosition: throw DamagedIndex()
        case .inCells(let cells):
            let (xs, ys) = try (index.column(.x, of: block).grid, index.column(.y, of: block).grid)
            return RowMask(rowCount: block.count) { cells.contains(GridPoint(x: xs[$0], y: ys[$0])) }
        case .isMissing(let key):
            return try RowMask(all: block.count).subtracting(rowsWithValues(key, of: block, at: node))
        case .isPresent(let key): return try rowsWithValues(key, of: block, at: node)
        case .fields(_, _, let less, let equal, let greater):
            return try compareFields(ofBlock: position, less: less, equal: equal, greater: greater)
        }
    }

    private func rows(passing test: TextTest, _ key: ColumnKey, of block: Block, at node: Int) throws -> RowMask {
        guard summaries[node].mostDistinctTexts > CategoryPlanes.limit else {
            return try index.categoryPlanes(key, of: block).rows(where: test.passes)
        }
        // Checking takes a lock, so the quick scans leave it to their caller.
        try index.setup.cancellation?.check()
        return try test.rows(of: index.column(key, of: block).text)
    }

    private func rowsWithValues(_ key: ColumnKey, of block: Block, at node: Int) throws -> RowMask {
        var mask = RowMask(all: block.count)
        guard present(at: node) != .allRows else { return mask }
        guard summaries[node].textRange == nil else {
            return try rows(passing: TextTest { _ in true }, key, of: block, at: node)
        }
        try index.numberPlanes(key, of: block).dropMissing(from: &mask)
        return mask
    }

    private func compareFields(ofBlock position: Int, less: Bool, equal: Bool, greater: Bool) throws -> RowMask {
        func holds<Value: Comparable>(_ left: Value?, _ right: Value?) -> Bool {
            guard let left, let right else { return false }
            return less && left < right || equal && left == right || greater && left > right
        }
        try index.setup.cancellation?.check()
        let count = index.blocks[position].count
        let (left, right) = try (readers[0].values(ofBlock: position), readers[1].values(ofBlock: position))
        if case .text(let left) = left.column, case .text(let right) = right.column {
            return RowMask(rowCount: count) { holds(left[$0], right[$0]) }
        }
        guard left.remainders.isEmpty, right.remainders.isEmpty else {
            return RowMask(rowCount: count) { holds(left[$0].exactNumber, right[$0].exactNumber) }
        }
        let (lefts, rights) = (left.column.numbers, right.column.numbers)
        return RowMask(rowCount: count) { holds(lefts[$0], rights[$0]) }
    }
}
