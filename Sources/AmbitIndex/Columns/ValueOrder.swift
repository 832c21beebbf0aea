import AmbitSupport

/// One block's numbers in sorted order, with each row's rank among them.
///
/// Scans are bound by memory, not arithmetic. With this, a range filter reads two bytes a row instead of eight, and
/// summing up the range's own values, or its places for a wide view, reads hardly anything.
package final class ValueOrder: Sendable {
    private static let chunk = 32
    static let bytesPerRow = 15

    private let sorted: [Double]
    /// Each row's index in `sorted`, in 16-bit lanes whose top bit is set. A row without a value has all bits set.
    ///
    /// Sixteen words hold 64 rows, with row `16 * lane + word` in each lane, so that ``rows(in:)`` needs no shuffle.
    private let ranks: [UInt64]
    /// The coarse positions, in the order of `sorted`.
    private let points: [UInt32]
    /// For each chunk of `sorted`: its first value, its sum, and the sums of all the positions before it.
    private let chunks: [(first: Double, sum: PreciseSum, pointsBefore: SIMD2<UInt32>)]
    private let rowCount: Int
    /// The last value and the sum of all positions. A range without an upper bound needs them, and this saves it two
    /// cache misses.
    private let (greatest, allPoints): (Double, SIMD2<UInt32>)

    init(_ values: [Double], at coarse: [UInt32]) {
        var order = [(key: UInt64, row: Int)](count: values.count) { (values[$0].sortKey, $0) }
        order.removeAll { $0.key == 0 }
        order.sort(byKey: { $0.key })
        var ranks = [UInt64](repeating: .max, count: (values.count + 63) / 64 * 16)
        for (rank, (_, row)) in order.enumerated() {
            ranks[row >> 6 * 16 + row & 15] ^= UInt64(0x7FFF ^ rank) &<< (row & 48)
        }
        let sorted = [Double](count: order.count) { values[order[$0].row] }
        let points = [UInt32](count: order.count) { coarse[order[$0].row] }
        var pointSum = SIMD2<UInt32>.zero
        chunks = stride(from: 0, to: sorted.count, by: Self.chunk).map { start in
            defer { pointSum &+= Self.sum(points, start..<min(points.count, start + Self.chunk)) }
            return (
                sorted[start], sorted[start...].prefix(Self.chunk).reduce(into: PreciseSum()) { $0.add($1) }, pointSum
            )
        }
        (self.sorted, self.ranks, self.points, rowCount) = (sorted, ranks, points, values.count)
        (greatest, allPoints) = (sorted.last ?? .nan, pointSum)
    }

    var byteCount: Int { sorted.count * 12 + ranks.count * 8 + chunks.count * 32 }

    /// The ranks of the values that lie in `range`.
    package func span(of range: ClosedRange<Double>) -> Range<Int> {
        let start = range.lowerBound == -.infinity ? 0 : firstRank { $0 >= range.lowerBound }
        return start..<(range.upperBound == .infinity ? sorted.count : firstRank { $0 > range.upperBound })
    }

    /// The rows whose rank is in `span`. One subtraction compares four ranks: a lane keeps its top bit unless its rank
    /// is below the bound.
    ///
    /// Unsafe so that the compiler can widen the loop to vectors. `ranks` has sixteen words for each of the mask's.
    func rows(in span: Range<Int>) -> RowMask {
        let lanes: UInt64 = 0x0001_0001_0001_0001
        let (low, high) = (UInt64(span.lowerBound) * lanes, UInt64(span.upperBound) * lanes)
        let words = ranks.withUnsafeBufferPointer { ranks in
            (0..<ranks.count / 16).map { index in
                var word: UInt64 = 0
                for step in 0..<16 {
                    let four = ranks[index &* 16 &+ step]
                    word |= ((four &- low) & ~(four &- high) & (lanes << 15)) &>> UInt64(15 &- step)
                }
                return word
            }
        }
        return RowMask(words: words, rowCount: rowCount)
    }

    package func summary(of span: Range<Int>) -> NumberSummary {
        var summary = NumberSummary()
        guard !span.isEmpty else { return summary }
        let first = min((span.lowerBound + Self.chunk - 1) / Self.chunk * Self.chunk, span.upperBound)
        let last =
            span.upperBound == sorted.count ? sorted.count : max(first, span.upperBound / Self.chunk * Self.chunk)
        var sum = PreciseSum()
        for rank in span.lowerBound..<first { sum.add(sorted[rank]) }
        for rank in stride(from: first, to: last, by: Self.chunk) { sum.add(chunks[rank / Self.chunk].sum) }
        for rank in last..<span.upperBound { sum.add(sorted[rank]) }
        (summary.count, summary.sum, summary.minimum) = (span.count, sum, sorted[span.lowerBound])
        summary.maximum = span.upperBound == sorted.count ? greatest : sorted[span.upperBound - 1]
        return summary
    }

    /// The sums of the coarse x and y of the rows in `span`.
    package func pointSum(of span: Range<Int>) -> SIMD2<UInt32> {
        @inline(__always)
        func sum(before rank: Int) -> SIMD2<UInt32> {
            guard rank < sorted.count else { return allPoints }
            return chunks[rank / Self.chunk].pointsBefore &+ Self.sum(points, rank / Self.chunk * Self.chunk..<rank)
        }
        return sum(before: span.upperBound) &- sum(before: span.lowerBound)
    }

    @inline(__always)
    private static func sum(_ points: [UInt32], _ ranks: Range<Int>) -> SIMD2<UInt32> {
        ranks.reduce(.zero) { $0 &+ SIMD2(points[$1] >> 16, points[$1] & 0xFFFF) }
    }

    /// A linear count, not a binary search: the memory is seldom in the processor's cache, and sequential reads are
    /// prefetched.
    @inline(__always)
    private func firstRank(where isPast: (Double) -> Bool) -> Int {
        let end = chunks.indices.reduce(0) { $0 &+ (isPast(chunks[$1].first) ? 0 : Self.chunk) }
        let ranks = max(0, end - Self.chunk)..<min(end, sorted.count)
        return ranks.reduce(ranks.lowerBound) { $0 &+ (isPast(sorted[$1]) ? 0 : 1) }
    }
}
