/// Reads one field's exact values, by combining its column with its remainders. Any thread may use it.
package final class FieldReader {
    /// One block's values.
    package struct Values {
        package let column: Column
        /// Empty if all are 0.
        package let remainders: [Double]

        package init(column: Column, remainders: [Double]) { (self.column, self.remainders) = (column, remainders) }

        package subscript(row: Int) -> IndexValue {
            switch column {
            case .numbers(let values):
                values[row].isNaN
                    ? .missing
                    : IndexValue(
                        ExactNumber(rounded: values[row] + 0, remainder: remainders.isEmpty ? 0 : remainders[row]))
            case .text(let values): values[row].map { .text($0) } ?? .missing
            default: .missing
            }
        }
    }

    package let key: ColumnKey
    /// The field's summary for each node of the tree.
    package let summaries: [FieldSummary]
    private let index: LayerIndex
    /// Empty for a field whose numbers all fit a `Double`, so that it costs nothing.
    private let remainderSummaries: [FieldSummary]

    /// If the index has not summarised the field yet, this reads it from the rows in one pass.
    package init(_ key: ColumnKey, of index: LayerIndex) throws {
        let (summaries, numbers) = try (index.summaries(of: key), index.summary(of: key).numbers)
        (self.key, self.index, self.summaries) = (key, index, summaries)
        let isLarge =
            numbers.minimum <= numbers.maximum
            && [numbers.minimum, numbers.maximum].contains(where: ExactNumber.mayBeRoundedInteger)
        remainderSummaries =
            isLarge || index.setup.storage.storesRemainders(of: key) ? try index.summaries(of: key.remainders) : []
    }

    package var isText: Bool { summaries.first?.textRange != nil }

    /// A lower bound on the numbers under a node or, with `greatest`, an upper bound.
    package func limit(at node: Int, greatest: Bool) -> ExactNumber {
        let (numbers, remainders) = (summaries[node].numbers, remainderRange(at: node))
        return greatest
            ? ExactNumber(rounded: numbers.maximum, remainder: remainders.upperBound)
            : ExactNumber(rounded: numbers.minimum, remainder: remainders.lowerBound)
    }

    /// Empty if all are 0.
    package func remainders(ofBlock position: Int) throws -> [Double] {
        guard remainderRange(at: index.tree.leaves[position]) != 0...0 else { return [] }
        return try index.column(key.remainders, of: index.blocks[position]).numbers
    }

    package func values(ofBlock position: Int) throws -> Values {
        try Values(column: index.column(key, of: index.blocks[position]), remainders: remainders(ofBlock: position))
    }

    /// Returns a function that gives the numbers of a block, NaN where there is none, for about `count` of its rows. A
    /// few are read from the planes, which are smaller and more often cached than the column.
    package func numbers(ofBlock position: Int, count: Int) throws -> (Int) -> Double {
        let block = index.blocks[position]
        guard count * 8 < block.count else {
            let values = try index.column(key, of: block).numbers
            return { values[$0] }
        }
        let planes = try index.numberPlanes(key, of: block)
        return { planes[$0] }
    }

    package var hasRemainders: Bool { !remainderSummaries.isEmpty }

    private func remainderRange(at node: Int) -> ClosedRange<Double> {
        guard !remainderSummaries.isEmpty, case let numbers = remainderSummaries[node].numbers, numbers.count > 0 else {
            return 0...0
        }
        return numbers.minimum...numbers.maximum
    }
}
