import AmbitSupport

/// A filter in the index's terms. It has no negation: a row that lacks a value fails every test but ``isMissing``.
package indirect enum Condition {
    /// Holds for every row if it is empty.
    case all([Condition])
    /// Holds for no row if it is empty.
    case any([Condition])
    /// The number lies in one of the ranges, which ascend and do not overlap.
    case number(ColumnKey, in: [ClosedRange<Double>])
    /// Like ``number(_:in:)``, but `passes` must also accept the number together with the row's value in a second
    /// column, such as its remainder. That column is read only if some number lies in the ranges.
    case refined(ColumnKey, in: [ClosedRange<Double>], by: ColumnKey, passes: (Double, Double) -> Bool)
    case text(ColumnKey, TextTest)
    case isMissing(ColumnKey)
    case isPresent(ColumnKey)
    /// Compares two fields of one type. The flags say which outcomes pass.
    case fields(ColumnKey, ColumnKey, less: Bool, equal: Bool, greater: Bool)

    case hasPosition(Bool)
    case inBox(BoxFilter)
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

    var testsText: Bool {
        switch self {
        case .all(let parts), .any(let parts): parts.contains(where: \.testsText)
        case .text, .fields: true
        default: false
        }
    }

    /// The fields that it tests against ranges.
    package var rangedKeys: Set<ColumnKey> {
        switch self {
        case .all(let parts), .any(let parts): Set(parts.flatMap(\.rangedKeys))
        case .number(let key, _), .refined(let key, _, _, _): [key]
        default: []
        }
    }
}

/// A test of one text.
package struct TextTest {
    let passes: (String) -> Bool
    /// Whether any text from the first to the last can pass. It lets a query skip whole blocks.
    let mayPass: (ClosedRange<String>) -> Bool
    private var fastPath: FastPath?

    /// Tests many texts at once, given their UTF-8 and the offset at which each ends. It gives nil for each that it
    /// cannot decide, which then goes to `passes`.
    package typealias FastPath = (_ bytes: UnsafeRawBufferPointer, _ ends: [Int]) -> [Bool?]

    package init(_ passes: @escaping (String) -> Bool, mayPass: @escaping (ClosedRange<String>) -> Bool = { _ in true })
    {
        self.passes = passes
        self.mayPass = mayPass
    }

    /// A test whose fast path decides most texts without creating a `String`.
    package init(_ passes: @escaping (String) -> Bool, fastPath: @escaping FastPath) {
        self.init(passes)
        self.fastPath = fastPath
    }

    /// The rows whose text passes. Each distinct text is tested once.
    func rows(of column: TextColumn) -> RowMask {
        let known = fastPath.map { column.strings.withAllBytes($0) } ?? []
        let results = [Bool](count: column.strings.count + 1) { code in
            code > 0 && ((known.isEmpty ? nil : known[code - 1]) ?? passes(column.strings[code - 1]))
        }
        guard results.contains(true) else { return RowMask(none: column.codes.count) }
        return RowMask(rowCount: column.codes.count) { results[Int(column.codes[$0])] }
    }
}
