import AmbitSupport

/// How many of the records of a block or a subtree pass a test, as far as their summary tells.
@usableFromInline
package enum Match: Comparable, Sendable {
    case noRows
    /// Only reading the rows can tell which do, if any.
    case someRows
    case allRows
}

/// One bit for each row of a block. The bits past the last row are always clear.
@usableFromInline
package struct RowMask: Sendable {
    /// The most rows that a block has. The kernels' counters are sized for it.
    static let greatestRowCount = 16_384

    @usableFromInline package private(set) var words: [UInt64]
    package private(set) var rowCount: Int

    package init(none rowCount: Int) {
        self.rowCount = rowCount
        words = Array(repeating: 0, count: (rowCount + 63) / 64)
    }

    package init(all rowCount: Int) {
        (self.rowCount, words) = (rowCount, [])
        selectAll(of: rowCount)
    }

    /// Makes it a mask of all of so many rows, in the memory that it has.
    package mutating func selectAll(of rowCount: Int) {
        self.rowCount = rowCount
        words.removeAll(keepingCapacity: true)
        words += repeatElement(.max, count: (rowCount + 63) / 64)
        if rowCount % 64 != 0 { words[words.count - 1] = 1 << UInt64(rowCount % 64) - 1 }
    }

    @inline(__always)
    package init(rowCount: Int, where test: (Int) throws -> Bool) rethrows {
        self.init(none: rowCount)
        for index in words.indices {
            var word: UInt64 = 0
            for row in index * 64..<min(rowCount, index * 64 + 64) {
                word |= (try test(row) ? 1 : 0) &<< UInt64(row & 63)
            }
            words[index] = word
        }
    }

    /// The rows whose value is from `low` to `high`. NaN, which stands for no value, never is.
    ///
    /// Unsafe because the compiler vectorises neither comparisons nor checked subscripts. Only whole words of 64
    /// values are loaded as vectors, so no load passes the end.
    package init(_ values: [Double], from low: Double, to high: Double) {
        self.init(none: values.count)
        let whole = values.count / 64
        values.withUnsafeBytes { bytes in
            for index in 0..<whole {
                // Two lanes is the width of SSE2 and NEON. Wider types compile to slower code.
                var (bits, weights) = (SIMD2<Int64>.zero, SIMD2<Int64>(1, 2))
                for step in 0..<32 {
                    let lanes = bytes.loadUnaligned(fromByteOffset: index &* 512 &+ step &* 16, as: SIMD2<Double>.self)
                    bits |= SIMD2.zero.replacing(with: weights, where: lanes .>= low).replacing(
                        with: 0, where: .!(lanes .<= high))
                    weights &+= weights
                    weights &+= weights
                }
                words[index] = UInt64(bitPattern: bits[0] | bits[1])
            }
        }
        guard whole < words.count else { return }
        var word: UInt64 = 0
        for row in whole * 64..<values.count {
            let (above, below): (UInt64, UInt64) = (values[row] >= low ? 1 : 0, values[row] <= high ? 1 : 0)
            word |= (above & below) &<< UInt64(row & 63)
        }
        words[whole] = word
    }

    /// The rows whose grid coordinate is in `range`. Like the initializer above, it loads only whole vectors unsafely.
    init(_ steps: [UInt32], in range: ClosedRange<UInt32>) {
        self.init(none: steps.count)
        let (low, width, whole) = (range.lowerBound, range.upperBound - range.lowerBound, steps.count / 32)
        steps.withUnsafeBytes { bytes in
            for half in 0..<whole {
                var (bits, weights) = (SIMD4<UInt32>.zero, SIMD4<UInt32>(1, 2, 4, 8))
                for step in 0..<8 {
                    let lanes = bytes.loadUnaligned(fromByteOffset: half &* 128 &+ step &* 16, as: SIMD4<UInt32>.self)
                    bits |= SIMD4.zero.replacing(with: weights, where: lanes &- low .<= width)
                    weights &<<= 4
                }
                words[half / 2] |= UInt64(bits[0] | bits[1] | bits[2] | bits[3]) &<< (half % 2 * 32)
            }
        }
        for row in whole * 32..<steps.count { self[row] = range.contains(steps[row]) }
    }

    init(from reader: inout ByteReader, rowCount: Int) throws {
        (words, self.rowCount) = try (reader.readArray(), rowCount)
        guard words.count == (rowCount + 63) / 64 else { throw DamagedIndex() }
    }

    package var count: Int { withUnsafeWords { countOfCommonBits($0, $0, words: words.count) } }

    /// How many of a run of rows, which is not empty, are chosen.
    package func count(in rows: Range<Int>) -> Int {
        let (first, last) = (rows.lowerBound >> 6, (rows.upperBound - 1) >> 6)
        let (head, tail) = (UInt64.max &<< UInt64(rows.lowerBound & 63), UInt64.max &>> UInt64(-rows.upperBound & 63))
        guard first < last else { return (words[first] & head & tail).nonzeroBitCount }
        var count = (words[first] & head).nonzeroBitCount &+ (words[last] & tail).nonzeroBitCount
        for index in first + 1..<last { count &+= words[index].nonzeroBitCount }
        return count
    }

    package var first: Int? { words.firstIndex { $0 != 0 }.map { $0 * 64 + words[$0].trailingZeroBitCount } }
    package var isEmpty: Bool { words.allSatisfy { $0 == 0 } }

    @inline(__always)
    package subscript(row: Int) -> Bool {
        get { words[row >> 6] &>> UInt64(row & 63) & 1 == 1 }
        set { words[row >> 6] = words[row >> 6] & ~(1 &<< row) | (newValue ? 1 : 0) &<< row }
    }

    package mutating func insert(_ rows: ClosedRange<Int>) {
        for index in rows.lowerBound >> 6...rows.upperBound >> 6 {
            words[index] |=
                (.max &<< max(0, rows.lowerBound - index * 64)) & (.max &>> max(0, index * 64 + 63 - rows.upperBound))
        }
    }

    package mutating func removeAll() { combine(with: self) { _, _ in 0 } }
    package mutating func formIntersection(_ other: RowMask) { combine(with: other, &) }
    package mutating func formUnion(_ other: RowMask) { combine(with: other, |) }

    package func subtracting(_ other: RowMask) -> RowMask {
        var rest = self
        rest.combine(with: other) { $0 & ~$1 }
        return rest
    }

    /// Adds the rows of a mask that is borrowed from a buffer.
    mutating func formUnion(words other: UnsafeRawBufferPointer) {
        precondition(other.count == words.count * 8)
        for index in words.indices { words[index] |= other.loadUnaligned(fromByteOffset: index &* 8, as: UInt64.self) }
        if rowCount % 64 != 0 { words[words.count - 1] &= 1 << UInt64(rowCount % 64) - 1 }
    }

    /// Unsafe so that the loop is vectorised. Both masks have the same rows.
    @inline(__always)
    private mutating func combine(with other: RowMask, _ operation: (UInt64, UInt64) -> UInt64) {
        precondition(rowCount == other.rowCount)
        let count = words.count
        withUnsafeMutableWords { own in
            other.withUnsafeWords { for index in 0..<count { own[index] = operation(own[index], $0[index]) } }
        }
    }

    @inline(__always)
    func withUnsafeWords<Output>(_ body: (UnsafePointer<UInt64>) -> Output) -> Output { body(words) }

    /// `body` must leave the bits past the last row clear.
    @inline(__always)
    mutating func withUnsafeMutableWords(_ body: (UnsafeMutablePointer<UInt64>) -> Void) { body(&words) }

    @inlinable @inline(__always)
    package func forEachRow(_ body: (Int) throws -> Void) rethrows {
        var base = 0
        for var word in words {
            while word != 0 {
                try body(base &+ word.trailingZeroBitCount)
                word &= word &- 1
            }
            base &+= 64
        }
    }

    /// Visits the chosen rows among a run, which is not empty.
    @inlinable @inline(__always)
    package func forEachRow(in rows: Range<Int>, _ body: (Int) -> Void) {
        for index in rows.lowerBound >> 6...(rows.upperBound - 1) >> 6 {
            var word =
                words[index] & (UInt64.max << max(0, rows.lowerBound - index * 64))
            word &= UInt64.max >> max(0, index * 64 + 64 - rows.upperBound)
            while word != 0 {
                body(index &* 64 &+ word.trailingZeroBitCount)
                word &= word &- 1
            }
        }
    }
}
