import AmbitIndex

/// Turns comparisons with a field of numbers, times or booleans into conditions on the index.
///
/// The index holds one `Double` for each value, which nearly always decides a comparison. Where it cannot, a second
/// column does: the remainder that rounding has lost or, for a bare date, the UTC offset of each time.
struct NumberFilter {
    /// What a field is compared with.
    enum Operand: Hashable {
        case number(ExactNumber)
        /// A whole day in each record's own local time. The value is its midnight read as UTC, in seconds since 1970.
        case day(Double)
    }

    static let dayLength = 86_400.0

    private let key: ColumnKey
    private let storesRemainders: Bool

    init(_ field: IndexedField) { (key, storesRemainders) = (field.key, field.storesRemainders) }

    func condition(_ relation: Relation, _ operand: Operand) -> Condition {
        var extent = operand.extent
        if case .day(let midnight) = operand {
            // Most relations depend on only one end of the day, so fewer rows need their offsets read.
            if relation == .less || relation == [.greater, .equal] {
                extent = extent.lowerBound...(midnight + Self.dayLength)
            }
            if relation == .greater || relation == [.less, .equal] { extent = midnight...extent.upperBound }
        }
        let isDecidedByIndex = isDecidedByIndex(operand)
        let isClosed = isDecidedByIndex && relation.contains(.equal)
        var ranges: [ClosedRange<Double>] = []
        if relation.contains(.less) {
            ranges.append(-.infinity...(isClosed ? extent.upperBound : extent.lowerBound.nextDown))
        }
        if relation.contains(.greater) {
            ranges.append((isClosed ? extent.lowerBound : extent.upperBound.nextUp)...(.infinity))
        }
        if isDecidedByIndex { return .number(key, in: relation == .equal ? [extent] : ranges) }
        let near: Condition
        switch operand {
        case .number(let number):
            near = .refined(key, in: [extent], by: key.remainders) {
                relation.holds(ExactNumber(rounded: $0, remainder: $1), number)
            }
        case .day(let midnight):
            near = .refined(key, in: [extent], by: key.utcOffsets) {
                relation.holds(Self.midnight(before: $0 + $1), midnight)
            }
        }
        return .any([.number(key, in: ranges), near])
    }

    func condition(among operands: [Operand], negated: Bool) -> Condition {
        let all = Set(operands)
        let decided = Self.union(all.filter(isDecidedByIndex).map(\.extent))
        // Each range takes a pass over the planes, so all but a few numbers are looked up instead.
        var parts: [Condition] = [
            decided.count > 4
                ? .among(key, NumberSet(decided.map(\.lowerBound)), negated: negated)
                : .number(key, in: negated ? Self.gaps(between: decided) : decided)
        ]
        let numbers = all.filter { !$0.isDay && !isDecidedByIndex($0) }
        if !numbers.isEmpty {
            parts.append(
                test(near: numbers, by: key.remainders, negated: negated) {
                    .number(ExactNumber(rounded: $0, remainder: $1))
                })
        }
        if case let days = all.filter(\.isDay), !days.isEmpty {
            parts.append(
                test(near: days, by: key.utcOffsets, negated: negated) { .day(Self.midnight(before: $0 + $1)) })
        }
        return parts.count == 1 ? parts[0] : negated ? .all(parts) : .any(parts)
    }

    /// A condition that a row equals one of `operands`. `identify` makes the operand that a row equals, from its value
    /// and its second column.
    private func test(
        near operands: Set<Operand>, by secondKey: ColumnKey, negated: Bool,
        identify: @escaping (Double, Double) -> Operand
    ) -> Condition {
        let extents = Self.union(operands.map(\.extent))
        let near = Condition.refined(key, in: extents, by: secondKey) { operands.contains(identify($0, $1)) != negated }
        return negated ? .any([.number(key, in: Self.gaps(between: extents)), near]) : near
    }

    /// Whether the indexed value alone tells how any row compares with the operand.
    private func isDecidedByIndex(_ operand: Operand) -> Bool {
        guard case .number(let number) = operand else { return false }
        return number.rounded.isInfinite
            || number.remainder == 0 && !storesRemainders && !ExactNumber.mayBeRoundedInteger(number.rounded)
    }

    private static func midnight(before localTime: Double) -> Double {
        (localTime / dayLength).rounded(.down) * dayLength
    }

    /// The same values, as ranges that ascend and do not overlap.
    private static func union(_ ranges: [ClosedRange<Double>]) -> [ClosedRange<Double>] {
        var union: [ClosedRange<Double>] = []
        for range in ranges.sorted(by: { $0.lowerBound < $1.lowerBound }) {
            if let last = union.last, last.overlaps(range) {
                union[union.count - 1] = last.lowerBound...max(last.upperBound, range.upperBound)
            } else {
                union.append(range)
            }
        }
        return union
    }

    private static func gaps(between ranges: [ClosedRange<Double>]) -> [ClosedRange<Double>] {
        let starts: [Double] = [-.infinity] + ranges.map(\.upperBound.nextUp)
        let ends: [Double] = ranges.map(\.lowerBound.nextDown) + [.infinity]
        return zip(starts, ends).filter { $0 <= $1 }.map { $0...$1 }
    }
}

extension NumberFilter.Operand {
    /// Nil if a field of that type cannot be compared with the value.
    init?(_ value: FieldValue, as type: FieldType) {
        let read: FieldValue?
        switch (type, value) {
        case (.time, .time(let date)): read = .number(Timestamp(date).seconds)
        case (.time, .text(let text)):
            guard let time = Timestamp(iso: text) else { return nil }
            // A date alone has ten characters.
            self = text.count <= 10 ? .day(time.seconds) : .number(ExactNumber(rounded: time.seconds))
            return
        case (.boolean, .boolean(let truth)), (.number, .boolean(let truth)): read = .integer(truth ? 1 : 0)
        case (.boolean, .text(let text)): read = Bool(text.lowercased()).map { .integer($0 ? 1 : 0) }
        case (.number, .text(let text)):
            read = Int64(wholeNumber: text).map(FieldValue.integer) ?? Double(text).map(FieldValue.number)
        default: read = value
        }
        guard let number = read?.exactNumber, !number.rounded.isNaN else { return nil }
        self = .number(number)
    }

    fileprivate var isDay: Bool { if case .day = self { true } else { false } }

    /// The range of indexed values that may equal it. A day is widened by one on either side, which covers every UTC
    /// offset.
    fileprivate var extent: ClosedRange<Double> {
        switch self {
        case .number(let number): number.rounded...number.rounded
        case .day(let midnight): (midnight - NumberFilter.dayLength)...(midnight + 2 * NumberFilter.dayLength)
        }
    }
}

extension Int64 {
    /// Reads an integer, even one that is written with a fraction of zeros, without rounding it through a `Double`.
    init?(wholeNumber text: String) {
        let whole = text.prefix { $0 != "." }
        guard text.dropFirst(whole.count + 1).allSatisfy({ $0 == "0" }) else { return nil }
        self.init(whole)
    }
}
