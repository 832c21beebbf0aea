import AmbitSupport

/// A filter in the index's terms. It has no negation: a row that lacks a value fails every test but ``isMissing``.
package indirect enum Condition {
    /// Holds for every row if it is empty.
    case all([Condition])
    /// Holds for no row if it is empty.
    case any([Condition])
    /// The number lies in one of the ranges, which ascend and do not overlap.
    case number(ColumnKey, in: [ClosedRange<Double>])
    /// The number is one of many or, if `negated`, none of them.
    case among(ColumnKey, NumberSet, negated: Bool)
    /// Like ``number(_:in:)``, but `passes` must also accept the number together with the row's value in a second
    /// column, such as its remainder. That column is read only if some number lies in the ranges.
    case refined(ColumnKey, in: [ClosedRange<Double>], by: ColumnKey, passes: (Double, Double) -> Bool)
    case text(ColumnKey, TextTest)
    case word(WordTest)
    /// The array has one of these members or, if `negated`, none. They are spelt as ``JSONText/canonical``.
    case members(ColumnKey, Set<String>, negated: Bool)
    case isMissing(ColumnKey)
    case isPresent(ColumnKey)
    /// Compares two fields of one type. The flags say which outcomes pass.
    case fields(ColumnKey, ColumnKey, less: Bool, equal: Bool, greater: Bool)

    case hasPosition(Bool)
    case inBox(BoxFilter)
    case inRegion(RegionFilter)
    /// The place lies in one of the cells.
    case inCells(CellSet)

    package static var always: Condition { .all([]) }
    package static var never: Condition { .any([]) }

    /// Like ``all``, but two ranges of one field become one, which is quicker to test.
    package static func joining(_ parts: [Condition]) -> Condition {
        if parts.count == 2, case .number(let key, let one) = parts[0], case .number(key, let other) = parts[1],
            one.count == 1, other.count == 1
        {
            return .number(key, in: one[0].overlaps(other[0]) ? [one[0].clamped(to: other[0])] : [])
        }
        return parts.count == 1 ? parts[0] : .all(parts)
    }

    /// Holds where a word of one of the fields starts with a typed word or, if `isWhole`, is that word.
    package static func word(_ word: [UInt8], isWhole: Bool = false, in keys: [ColumnKey], of index: LayerIndex) throws
        -> Condition
    {
        let keys = try keys.filter { try index.summary(of: $0).numbers.count > 0 }
        guard !keys.isEmpty else { return .never }
        let length = Words.indexedLength(ofWordStarting: word[0])
        let test = WordTest(Array(word.prefix(length)), isWhole: isWhole, in: keys, carried: index.setup.fields)
        guard word.count > length else { return .word(test) }
        // The index finds the blocks in which the texts themselves are worth reading.
        return .all([.word(test), .any(keys.map { .text($0, TextTest { Words.text($0, hasWordStarting: word) }) })])
    }
}

/// A test of one text.
package struct TextTest {
    let passes: (String) -> Bool
    /// Whether any text from the first to the last can pass. It lets a query skip whole blocks.
    let mayPass: (ClosedRange<String>) -> Bool

    package init(_ passes: @escaping (String) -> Bool, mayPass: @escaping (ClosedRange<String>) -> Bool = { _ in true })
    {
        self.passes = passes
        self.mayPass = mayPass
    }

    /// The rows whose text passes. Each distinct text is tested once.
    func rows(of column: TextColumn) -> RowMask {
        let results = [Bool](count: column.strings.count + 1) { $0 > 0 && passes(column.strings[$0 - 1]) }
        guard results.contains(true) else { return RowMask(none: column.codes.count) }
        return RowMask(rowCount: column.codes.count) { results[Int(column.codes[$0])] }
    }
}

/// Numbers that a row is tested against in the same time however many they are.
package struct NumberSet {
    private let sorted: [Double]
    private var table: IntegerTable
    /// A bit for each number's hash. It rules most other numbers out with no branch that could be mispredicted.
    private var hashes: [UInt64]

    /// The numbers must ascend.
    package init(_ sorted: [Double]) {
        (self.sorted, table) = (sorted, IntegerTable(capacity: sorted.count))
        hashes = Array(repeating: 0, count: max(1024, 1 << (Int.bitWidth - sorted.count.leadingZeroBitCount)))
        for number in sorted {
            table.insert(0, for: (number + 0).bitPattern)
            let hash = hash(of: number)
            hashes[hash >> 6] |= 1 &<< UInt64(hash & 63)
        }
    }

    func hasAny(from low: Double, to high: Double) -> Bool {
        let first = sorted.indices.partitionPoint { sorted[$0] >= low }
        return first < sorted.count && sorted[first] <= high
    }

    func rows(of values: [Double]) -> RowMask {
        let candidates = RowMask(rowCount: values.count) { row in
            let hash = hash(of: values[row])
            return hashes[hash >> 6] &>> UInt64(hash & 63) & 1 == 1
        }
        var rows = candidates
        candidates.forEachRow { rows[$0] = table[(values[$0] + 0).bitPattern] != nil }
        return rows
    }

    @inline(__always)
    private func hash(of number: Double) -> Int {
        Int(truncatingIfNeeded: scrambled((number + 0).bitPattern)) & (hashes.count &* 64 &- 1)
    }
}
