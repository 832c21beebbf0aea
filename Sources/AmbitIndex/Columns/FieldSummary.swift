import AmbitSupport

/// The count, range and sum of some numbers.
package struct NumberSummary: Sendable, BitwiseCopyable {
    package var count = 0
    package var minimum = Double.infinity
    package var maximum = -Double.infinity
    package var sum = PreciseSum()

    package init() {}

    @inline(__always)
    package mutating func add(_ value: Double) {
        count &+= 1
        minimum = value < minimum ? value : minimum
        maximum = value > maximum ? value : maximum
        sum.add(value)
    }

    package mutating func add(_ other: NumberSummary) {
        count += other.count
        (minimum, maximum) = (min(minimum, other.minimum), max(maximum, other.maximum))
        sum.add(other.sum)
    }
}

/// What is known of one field in a block or a subtree without reading it.
package struct FieldSummary: Sendable {
    /// For text, only the count is filled in.
    package var numbers = NumberSummary()
    /// Whether no number has a fraction.
    package var isWhole = true
    /// Whether each block's numbers are decimals, which its ``NumberPlanes`` can add up.
    package var isDecimal = true
    /// Whether all are whole days in seconds, as dates without a time of day are.
    package var isWholeDays = true
    /// Whether some text is a JSON array.
    package var hasArrays = false
    /// The most distinct texts that one block has.
    package var mostDistinctTexts: UInt16 = 0
    /// The first and last text in sorted order.
    var textRange: ClosedRange<String>?

    package init() {}

    /// Whether all the texts start as arrays do, and some are.
    package var hasOnlyArrays: Bool {
        hasArrays && textRange?.lowerBound.first == "[" && textRange?.upperBound.first == "["
    }

    init(of column: Column) {
        if case .text(let text) = column {
            numbers.count = text.codes.count { $0 != 0 }
            (textRange, mostDistinctTexts) = (text.strings.range, UInt16(text.strings.count))
            hasArrays = text.strings.indices.contains { string in
                text.strings.withBytes(of: string) {
                    $0.first == UInt8(ascii: "[") && JSONText(Array($0)[...]).members != nil
                }
            }
            return
        }
        let (values, scale) = (column.numbers, NumberPlanes.decimalScale(of: column.numbers))
        // Locals stay in registers.
        var (summary, scaledSum) = (NumberSummary(), Int64(0))
        for value in values where !value.isNaN {
            summary.add(value)
            scaledSum &+= NumberPlanes.nearestInteger(value * scale)
        }
        // Decimals are added as their planes add them, so that a total does not depend on which way it was reached.
        if scale != 0, values.count <= RowMask.greatestRowCount {
            summary.sum = PreciseSum()
            summary.sum.add(Double(scaledSum), dividedBy: scale)
        }
        (numbers, isDecimal) = (summary, scale != 0)
        isWholeDays = scale == 1 && values.allSatisfy { $0.isNaN || NumberPlanes.nearestInteger($0) % 86_400 == 0 }
        // Adding 2⁵² rounds a smaller number to a whole one.
        isWhole = isDecimal ? scale == 1 : !values.contains { abs($0) < 0x1p52 && abs($0) + 0x1p52 - 0x1p52 != abs($0) }
    }

    init(from reader: inout ByteReader) throws {
        (numbers, mostDistinctTexts) = try (reader.read(), reader.read())
        let flags = try reader.read(UInt8.self)
        (isWhole, isDecimal, hasArrays, isWholeDays) = (flags & 1 != 0, flags & 2 != 0, flags & 4 != 0, flags & 8 != 0)
        guard mostDistinctTexts > 0 else { return }
        let (first, last) = try (reader.readText(), reader.readText())
        textRange = first...max(first, last)
    }

    func write(to writer: inout ByteWriter) {
        writer.write(numbers)
        writer.write(mostDistinctTexts)
        writer.write([isWholeDays, hasArrays, isDecimal, isWhole].reduce(UInt8(0)) { $0 << 1 | ($1 ? 1 : 0) })
        guard let textRange else { return }
        writer.write(text: textRange.lowerBound)
        writer.write(text: textRange.upperBound)
    }

    package mutating func add(_ other: FieldSummary) {
        numbers.add(other.numbers)
        (isWhole, isDecimal) = (isWhole && other.isWhole, isDecimal && other.isDecimal)
        (hasArrays, mostDistinctTexts) = (hasArrays || other.hasArrays, max(mostDistinctTexts, other.mostDistinctTexts))
        isWholeDays = isWholeDays && other.isWholeDays
        guard let theirs = other.textRange else { return }
        textRange =
            textRange.map { min($0.lowerBound, theirs.lowerBound)...max($0.upperBound, theirs.upperBound) } ?? theirs
    }
}
