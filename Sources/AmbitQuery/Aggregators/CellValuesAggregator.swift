import AmbitIndex
import AmbitSupport

/// What one field holds in a cell of a grid, or in several.
struct CellValues {
    /// For a field of numbers or times.
    var summary = NumberSummary()
    /// For any other.
    var counts: [FieldValue: Int] = [:]

    mutating func add(_ other: CellValues) {
        summary.add(other.summary)
        counts.merge(other.counts, uniquingKeysWith: +)
    }
}

/// Sums up a field for each cell of a world-fixed grid, for the figures of clusters and of a density grid.
struct CellValuesAggregator: Aggregator {
    /// A cell may come in several pieces.
    private(set) var pieces: [(column: Int, row: Int, values: CellValues)] = []
    private let field: FieldReader
    private let type: FieldType
    private let level: Int
    private let isWanted: (Extent) -> Bool

    /// The world is `1 << level` cells wide. `isWanted` says whether a node has a cell that matters.
    init(
        of field: FieldReader, type: FieldType, level: Int,
        where isWanted: @escaping (Extent) -> Bool = { $0.placed > 0 }
    ) {
        (self.field, self.type, self.level, self.isWanted) = (field, type, level, isWanted)
    }

    func needs(node position: Int, of index: LayerIndex) -> Bool { isWanted(index.tree.nodes[position].extent) }

    mutating func add(node position: Int, of index: LayerIndex) -> Bool {
        guard type.isOrdered, let (column, row) = index.tree.nodes[position].extent.onlyCell(at: level) else {
            return false
        }
        pieces.append((column, row, CellValues(summary: field.summaries[position].numbers)))
        return true
    }

    mutating func add(_ block: SelectedBlock) throws {
        guard case let total = try block.count(), total > 0, field.summaries[block.node].numbers.count > 0 else {
            return
        }
        if type.isOrdered, let (column, row) = block.index.tree.nodes[block.node].extent.onlyCell(at: level) {
            var values = CellValues()
            try block.add(field, to: &values.summary)
            return pieces.append((column, row, values))
        }
        try block.index.setup.cancellation?.check()
        let rows = try block.rows()
        guard type == .text else {
            let number = try field.numbers(ofBlock: block.position, count: total)
            return try block.forEachCell(at: level) { column, row, run in
                var summary = NumberSummary()
                rows.forEachRow(in: run) { if case let value = number($0), !value.isNaN { summary.add(value) } }
                guard summary.count > 0 else { return }
                guard type == .boolean else { return pieces.append((column, row, CellValues(summary: summary))) }
                var trues = 0
                rows.forEachRow(in: run) { if abs(number($0)) > 0 { trues += 1 } }
                let counts: [FieldValue: Int] = [.boolean(true): trues, .boolean(false): summary.count - trues]
                pieces.append((column, row, CellValues(counts: counts.filter { $0.value > 0 })))
            }
        }
        let text = try block.column(field.key).text
        var (counts, seen) = ([Int](repeating: 0, count: text.strings.count + 1), [Int]())
        try block.forEachCell(at: level) { column, row, run in
            rows.forEachRow(in: run) { row in
                let code = Int(text.codes[row])
                if counts[code] == 0 { seen.append(code) }
                counts[code] += 1
            }
            var values = CellValues()
            while let code = seen.popLast() {
                if code > 0 {
                    values.counts[FieldValue(.text(text.strings[code - 1]), as: type), default: 0] += counts[code]
                }
                counts[code] = 0
            }
            if !values.counts.isEmpty { pieces.append((column, row, values)) }
        }
    }

    mutating func merge(_ other: CellValuesAggregator) { pieces += other.pieces }
}

extension SelectedBlock {
    /// Visits runs of rows that each lie in one cell of a grid, and that together hold all the selected rows.
    @inline(__always)
    func forEachCell(at level: Int, _ body: (_ column: Int, _ row: Int, _ rows: Range<Int>) -> Void) throws {
        if let (column, row) = index.tree.nodes[node].extent.onlyCell(at: level) {
            return body(column, row, 0..<rowCount)
        }
        var (cell, start) = ((column: -1, row: -1), 0)
        @inline(__always) func enter(_ column: Int, _ row: Int, at first: Int) {
            guard column != cell.column || row != cell.row else { return }
            if cell.column >= 0 { body(cell.column, cell.row, start..<first) }
            (cell, start) = ((column, row), first)
        }
        if level <= 16, case let runs = try index.cellRuns(of: index.blocks[position]), level <= runs[0].level {
            var first = 0
            for run in runs {
                let shift = Int(run.level) &- level
                enter(Int(run.column) &>> shift, Int(run.row) &>> shift, at: first)
                first = Int(run.end)
            }
        } else if level <= 16 {
            let (points, shift) = (try column(.coarse).grid, 16 - level)
            try rows().forEachRow { enter(Int(points[$0] >> 16) &>> shift, Int(points[$0] & 0xFFFF) &>> shift, at: $0) }
        } else {
            let (xs, ys, shift) = try (column(.x).grid, column(.y).grid, 32 - level)
            try rows().forEachRow { enter(Int(xs[$0]) &>> shift, Int(ys[$0]) &>> shift, at: $0) }
        }
        enter(-1, -1, at: rowCount)
    }
}

extension FieldType {
    /// Whether its values are charted in bins, and not one by one.
    var isOrdered: Bool { self == .number || self == .time }
}
