import AmbitSupport

/// One block's numbers as order-keeping codes in ``BitPlanes``, from which ranges and sums are exact.
///
/// Most fields are decimals, such as prices. Their code is the count of their last decimal place above the block's
/// least value, which takes one to three bytes a row. For any other numbers it is their bits, which take up to eight.
package struct NumberPlanes: SavedPart {
    private let planes: BitPlanes
    /// The rows that have a value, unless all do.
    private let present: RowMask?
    /// The power of ten that makes the numbers whole, or 0 if there is none.
    private let scale: Double
    /// The key of the least number: its scaled value as a signed integer, or else its `sortKey`.
    private let base: UInt64
    private let greatestCode: UInt64

    init(_ values: [Double]) {
        let scale = Self.decimalScale(of: values)
        var (least, greatest, hasMissing) = (Double.infinity, -Double.infinity, false)
        for value in values {
            (least, greatest) = (value < least ? value : least, value > greatest ? value : greatest)
            hasMissing = hasMissing || value.isNaN
        }
        @inline(__always) func key(_ value: Double) -> UInt64 {
            scale == 0 ? value.sortKey : UInt64(bitPattern: Self.nearestInteger(value * scale))
        }
        let base = least <= greatest ? key(least) : 0
        planes = BitPlanes(Array(count: values.count) { values[$0].isNaN ? 0 : key(values[$0]) &- base })
        present = hasMissing ? RowMask(values, from: -.infinity, to: .infinity) : nil
        (self.scale, self.base, greatestCode) = (scale, base, least <= greatest ? key(greatest) &- base : 0)
    }

    package init(from reader: inout ByteReader) throws {
        (scale, base, greatestCode) = try (reader.read(), reader.read(), reader.read())
        planes = try BitPlanes(from: &reader)
        present = try reader.read(UInt8.self) == 1 ? RowMask(from: &reader, rowCount: planes.rowCount) : nil
        guard greatestCode <= planes.greatestCode, scale == 0 || (1...1e9).contains(scale) else { throw DamagedIndex() }
    }

    package func write(to writer: inout ByteWriter) {
        writer.write(scale)
        writer.write(base)
        writer.write(greatestCode)
        planes.write(to: &writer)
        writer.write(UInt8(present == nil ? 0 : 1))
        if let present { writer.write(array: present.words) }
    }

    /// Every row's value. It takes far longer than reading a saved column, but not as long as reading the rows.
    var column: Column { .numbers(Array(count: rowCount) { self[$0] }) }

    package var byteCount: Int { planes.byteCount + (present?.words.count ?? 0) * 8 }
    var rowCount: Int { planes.rowCount }

    /// NaN stands for no value.
    package subscript(row: Int) -> Double { present?[row] == false ? .nan : value(of: planes[row]) }

    /// Leaves in `rows` those that have a value.
    package func dropMissing(from rows: inout RowMask) { if let present { rows.formIntersection(present) } }

    /// Leaves in `rows` those whose value is in `range`.
    package func narrow(_ rows: inout RowMask, to range: ClosedRange<Double>) {
        guard let low = code(nearest: range.lowerBound, atMost: false),
            let high = code(nearest: range.upperBound, atMost: true), low <= high
        else { return rows.removeAll() }
        dropMissing(from: &rows)
        planes.narrow(&rows, to: low, atMost: false)
        if high < greatestCode { planes.narrow(&rows, to: high, atMost: true) }
    }

    /// The least or the greatest value of the chosen rows, if that is as good as `limit`. All must have a value, and
    /// there must be some.
    package func extreme(of rows: RowMask, greatest: Bool, reaching limit: Double) -> Double? {
        code(nearest: limit, atMost: !greatest).flatMap { planes.extreme(of: rows, greatest: greatest, reaching: $0) }
            .map(value)
    }

    /// Leaves in `rows` those with the `count` least or greatest values, and any that tie, if so many have a value.
    package func keepLeading(_ count: Int, of rows: inout RowMask, greatest: Bool) {
        var withValues = rows
        dropMissing(from: &withValues)
        guard withValues.count >= count else { return }
        rows = withValues
        planes.narrow(&rows, to: planes.code(atRank: count, of: withValues, greatest: greatest), atMost: !greatest)
    }

    /// Adds the chosen rows' values to `summary`. The numbers must be decimals.
    package func add(_ rows: RowMask, count: Int, to summary: inout NumberSummary) {
        var (rows, count) = (rows, count)
        if let present {
            rows.formIntersection(present)
            count = rows.count
        }
        guard count > 0 else { return }
        summary.count += count
        func add(codes sum: UInt64) {
            summary.sum.add(Double(Int64(bitPattern: sum &+ base &* UInt64(count))), dividedBy: scale)
        }
        guard count * 256 > rowCount else {
            // A few rows are quicker to read one by one.
            var (sum, least, greatest) = (UInt64(0), UInt64.max, UInt64(0))
            rows.forEachRow { row in
                let code = planes[row]
                (sum, least, greatest) = (sum &+ code, min(least, code), max(greatest, code))
            }
            (summary.minimum, summary.maximum) = (
                min(summary.minimum, value(of: least)), max(summary.maximum, value(of: greatest))
            )
            return add(codes: sum)
        }
        add(codes: planes.sum(of: rows, count: count))
        if let least = extreme(of: rows, greatest: false, reaching: summary.minimum.nextDown) {
            summary.minimum = least
        }
        if let greatest = extreme(of: rows, greatest: true, reaching: summary.maximum.nextUp) {
            summary.maximum = greatest
        }
    }

    /// How many of the chosen rows have each value. Nil if the block has more than 64 possible values.
    package func counts(of rows: RowMask) throws -> [(value: Double, count: Int)]? {
        guard greatestCode < 64 else { return nil }
        var (rows, counts) = (rows, [Int](repeating: 0, count: Int(greatestCode) + 1))
        dropMissing(from: &rows)
        try planes.count(rows, total: rows.count, into: &counts)
        return counts.indices.compactMap { counts[$0] == 0 ? nil : (value(of: UInt64($0)), counts[$0]) }
    }

    @inline(__always)
    private func value(of code: UInt64) -> Double {
        scale == 0 ? Double(sortKey: base &+ code) : Double(Int64(bitPattern: base &+ code)) / scale
    }

    /// The least code whose value is at least `bound` or, with `atMost`, the greatest whose value is at most that.
    @inline(__always)
    private func code(nearest bound: Double, atMost: Bool) -> UInt64? {
        guard bound >= value(of: 0) else { return atMost ? nil : 0 }
        guard bound <= value(of: greatestCode) else { return atMost ? greatestCode : nil }
        guard scale != 0 else { return bound.sortKey &- base }
        // Rounding to the nearest code misses the wanted one by a step at most.
        let code = UInt64(bitPattern: Self.nearestInteger(bound * scale)) &- base
        return atMost ? value(of: code) > bound ? code &- 1 : code : value(of: code) < bound ? code &+ 1 : code
    }

    /// The least power of ten, up to 10⁹, that makes each of the numbers a whole number below 2³⁹, so that a block's
    /// sum is exact in a `Double`. 0 if there is none.
    static func decimalScale(of values: [Double]) -> Double {
        var (scale, largest) = (1.0, 0.0)
        for value in values where !value.isNaN {
            largest = abs(value) > largest ? abs(value) : largest
            while largest * scale < 0x1p39, Double(nearestInteger(value * scale)) / scale != value {
                guard scale < 1e9 else { return 0 }
                scale *= 10
            }
            guard largest * scale < 0x1p39 else { return 0 }
        }
        return scale
    }

    /// For a number below 2⁵¹. Adding 1.5 × 2⁵² leaves the nearest integer in the low bits, without a call to the C
    /// library.
    @inline(__always)
    static func nearestInteger(_ number: Double) -> Int64 {
        Int64(bitPattern: (number + 0x1.8p52).bitPattern &- Double(0x1.8p52).bitPattern)
    }
}
