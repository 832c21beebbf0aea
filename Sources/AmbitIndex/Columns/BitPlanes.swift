import AmbitSupport

/// An unsigned integer code for each row of a block, stored one bit position at a time (a bit-sliced index).
///
/// A plane has one bit of every row, so one machine operation compares, adds or counts 64 rows, and the compiler widens
/// that to the vectors of x86 and ARM. The kernels use unsafe pointers because bounds checks would prevent the
/// widening. Each checks once that its mask has the block's rows, and every plane has as many words as that mask.
package struct BitPlanes: SavedPart {
    /// Plane after plane, the most significant first.
    private let words: [UInt64]
    let rowCount: Int
    private let planeCount: Int

    private var width: Int { (rowCount &+ 63) >> 6 }

    /// No code is greater than this.
    var greatestCode: UInt64 { .max >> (64 - planeCount) }

    init(_ codes: [UInt64]) {
        let (planeCount, width) = (max(1, 64 - codes.reduce(0, |).leadingZeroBitCount), (codes.count + 63) / 64)
        var words = [UInt64](repeating: 0, count: planeCount * width)
        var bytes = [UInt8](repeating: 0, count: width * 64)
        for lowest in stride(from: 0, to: planeCount, by: 8) {
            bytes.withUnsafeMutableBytes { bytes in
                for row in codes.indices { bytes[row] = UInt8(truncatingIfNeeded: codes[row] &>> UInt64(lowest)) }
                words.withUnsafeMutableBytes { planes in
                    for bit in lowest..<min(planeCount, lowest + 8) {
                        let (start, shift) = ((planeCount - 1 - bit) * width * 8, UInt64(bit - lowest))
                        for group in 0..<width * 8 {
                            // The multiplication gathers one bit from each of eight bytes into the top byte.
                            let eight = bytes.loadUnaligned(fromByteOffset: group &* 8, as: UInt64.self) &>> shift
                            planes[start &+ group] = UInt8(
                                ((eight & 0x0101_0101_0101_0101) &* 0x0102_0408_1020_4080) >> 56)
                        }
                    }
                }
            }
        }
        (self.words, rowCount, self.planeCount) = (words, codes.count, planeCount)
    }

    package init(from reader: inout ByteReader) throws {
        (rowCount, planeCount) = try (Int(reader.read(UInt16.self)), Int(reader.read(UInt8.self)))
        words = try reader.readArray()
        guard (1...64).contains(planeCount), words.count == planeCount * width else { throw DamagedIndex() }
    }

    package func write(to writer: inout ByteWriter) {
        writer.write(UInt16(rowCount))
        writer.write(UInt8(planeCount))
        writer.write(array: words)
    }

    package var byteCount: Int { words.count * 8 }

    @inline(__always)
    subscript(row: Int) -> UInt64 {
        precondition(row >= 0 && row < rowCount)
        return words.withUnsafeBufferPointer { words in
            var (code, index): (UInt64, Int) = (0, row >> 6)
            for _ in 0..<planeCount {
                code = code &<< 1 | words[index] &>> UInt64(row & 63) & 1
                index &+= width
            }
            return code
        }
    }

    /// Leaves in `rows` those whose code is at least `bound` or, with `atMost`, at most that.
    ///
    /// It stops at the first plane after which no row still ties with the bound, so low bits are seldom read.
    func narrow(_ rows: inout RowMask, to bound: UInt64, atMost: Bool) {
        guard bound != (atMost ? greatestCode : 0) else { return }
        precondition(rows.rowCount == rowCount && bound <= greatestCode)
        let (width, flip): (Int, UInt64) = (width, atMost ? .max : 0)
        // Flipping every bit of the codes and of the bound turns "at most" into "at least".
        let bound = bound ^ flip
        withScratch(masks: 1) { planes, tied in
            rows.withUnsafeMutableWords { kept in
                tied.update(from: kept, count: width)
                for plane in 0..<planeCount {
                    let bits = planes + plane &* width
                    var anyTied: UInt64 = 0
                    if bound &>> UInt64(planeCount &- 1 &- plane) & 1 == 1 {
                        for word in 0..<width {
                            let still = tied[word] & (bits[word] ^ flip)
                            kept[word] ^= tied[word] ^ still
                            tied[word] = still
                            anyTied |= still
                        }
                    } else {
                        for word in 0..<width {
                            tied[word] &= ~(bits[word] ^ flip)
                            anyTied |= tied[word]
                        }
                    }
                    if anyTied == 0 { break }
                }
            }
        }
    }

    /// The sum of the chosen rows' codes, which must be below 2⁵⁰. `count` is how many rows are chosen.
    package func sum(of rows: RowMask, count: Int) -> UInt64 {
        precondition(rows.rowCount == rowCount)
        var sum: UInt64 = 0
        guard count > width / 4 else {
            rows.forEachRow { sum &+= self[$0] }
            return sum
        }
        withScratch(masks: 0) { planes, _ in
            rows.withUnsafeWords { chosen in
                for plane in 0..<planeCount {
                    sum = sum &<< 1 &+ UInt64(countOfCommonBits(chosen, planes + plane &* width, words: width))
                }
            }
        }
        return sum
    }

    /// The least or the greatest code among the chosen rows, of which there must be some. It gives up, with nil, as
    /// soon as it is clear that the code would be worse than `limit`.
    func extreme(of rows: RowMask, greatest: Bool, reaching limit: UInt64) -> UInt64? {
        precondition(rows.rowCount == rowCount)
        // With every bit flipped, the least code is the greatest.
        let (width, flip): (Int, UInt64) = (width, greatest ? 0 : .max)
        let limit = (limit ^ flip) & greatestCode
        return withScratch(masks: 2) { planes, scratch in
            var (leading, next, code) = (scratch, scratch + width, UInt64(0))
            rows.withUnsafeWords { leading.update(from: $0, count: width) }
            for plane in 0..<planeCount {
                let bits = planes + plane &* width
                var any: UInt64 = 0
                for word in 0..<width {
                    next[word] = leading[word] & (bits[word] ^ flip)
                    any |= next[word]
                }
                code &<<= 1
                if any != 0 { (leading, next, code) = (next, leading, code | 1) }
                guard code >= limit &>> UInt64(planeCount &- 1 &- plane) else { return nil }
            }
            return (code ^ flip) & greatestCode
        }
    }

    /// The `rank`th least or greatest code among the chosen rows, counting from 1. There must be so many.
    func code(atRank rank: Int, of rows: RowMask, greatest: Bool) -> UInt64 {
        precondition(rows.rowCount == rowCount)
        let (width, flip): (Int, UInt64) = (width, greatest ? 0 : .max)
        return withScratch(masks: 2) { planes, scratch in
            var (tied, ahead, rank, code) = (scratch, scratch + width, rank, UInt64(0))
            rows.withUnsafeWords { tied.update(from: $0, count: width) }
            for plane in 0..<planeCount {
                for word in 0..<width { ahead[word] = tied[word] & (planes[plane &* width &+ word] ^ flip) }
                let count = countOfCommonBits(ahead, ahead, words: width)
                code &<<= 1
                if count >= rank {
                    (tied, ahead, code) = (ahead, tied, code | 1)
                } else {
                    for word in 0..<width { tied[word] ^= ahead[word] }
                    rank -= count
                }
            }
            return (code ^ flip) & greatestCode
        }
    }

    /// Adds to `counts` how many of the chosen rows have each code. `total` is how many are chosen.
    ///
    /// - Throws: `DamagedIndex` if a code has no place in `counts`.
    package func count(_ rows: RowMask, total: Int, into counts: inout [Int]) throws {
        precondition(rows.rowCount == rowCount)
        guard planeCount < 32 else { throw DamagedIndex() }
        let isValid = counts.withUnsafeMutableBufferPointer { counts in
            var counter = CodeCounter(counts: counts, width: width, planeCount: planeCount)
            // Splitting takes a pass over the mask for each code, so a few rows are quicker to read one by one.
            if total &* planeCount &* 2 < width &* min(counts.count, 1 &<< planeCount) {
                rows.forEachRow { counter.add(1, to: Int(self[$0])) }
            } else {
                withScratch(masks: planeCount) { planes, scratch in
                    rows.withUnsafeWords { counter.split($0, total, by: planes, scratch: scratch, code: 0, depth: 1) }
                }
            }
            return counter.isValid
        }
        guard isValid else { throw DamagedIndex() }
    }

    /// Lends the planes, and uninitialised room for some masks.
    @inline(__always)
    private func withScratch<Output>(
        masks: Int, _ body: (UnsafePointer<UInt64>, UnsafeMutablePointer<UInt64>) -> Output
    ) -> Output {
        words.withUnsafeBufferPointer { planes in
            withUnsafeTemporaryAllocation(of: UInt64.self, capacity: max(1, masks &* width)) { scratch in
                guard let planes = planes.baseAddress, let scratch = scratch.baseAddress else {
                    preconditionFailure("A block has at least one row.")
                }
                return body(planes, scratch)
            }
        }
    }
}

/// Counts rows per code by splitting a mask at each plane in turn. A part with no rows is not split further.
private struct CodeCounter {
    let counts: UnsafeMutableBufferPointer<Int>
    let width: Int
    let planeCount: Int
    var isValid = true

    @inline(__always)
    mutating func add(_ count: Int, to code: Int) {
        if code < counts.count { counts[code] &+= count } else if count > 0 { isValid = false }
    }

    mutating func split(
        _ rows: UnsafePointer<UInt64>, _ total: Int, by plane: UnsafePointer<UInt64>,
        scratch: UnsafeMutablePointer<UInt64>, code: Int, depth: Int
    ) {
        let width = width
        let ones = countOfCommonBits(rows, plane, words: width)
        guard depth < planeCount else {
            add(total &- ones, to: code &* 2)
            return add(ones, to: code &* 2 &+ 1)
        }
        let next = plane + width
        guard ones > 0, ones < total else {
            return split(rows, total, by: next, scratch: scratch, code: code &* 2 &+ min(ones, 1), depth: depth &+ 1)
        }
        for word in 0..<width { scratch[word] = rows[word] & plane[word] }
        split(scratch, ones, by: next, scratch: scratch + width, code: code &* 2 &+ 1, depth: depth &+ 1)
        for word in 0..<width { scratch[word] ^= rows[word] }
        split(scratch, total &- ones, by: next, scratch: scratch + width, code: code &* 2, depth: depth &+ 1)
    }
}

/// How many bits are set in both of two runs of words.
///
/// x86 code that must run on any processor has no instruction that counts bits, and takes a dozen for each vector. So
/// carry-save adders (Harley and Seal's method) first reduce eight vectors to one.
@inline(__always)
func countOfCommonBits(_ one: UnsafePointer<UInt64>, _ other: UnsafePointer<UInt64>, words count: Int) -> Int {
    typealias Vector = SIMD2<UInt64>
    @inline(__always) func common(_ word: Int) -> Vector {
        UnsafeRawPointer(one + word).loadUnaligned(as: Vector.self)
            & UnsafeRawPointer(other + word).loadUnaligned(as: Vector.self)
    }
    /// Adds two vectors to `sum`, bit by bit, and returns the carries.
    @inline(__always) func carries(adding first: Vector, _ second: Vector, to sum: inout Vector) -> Vector {
        let (before, half) = (sum, sum ^ first)
        sum = half ^ second
        return before & first | half & second
    }
    /// The count of each byte's bits, in that byte.
    @inline(__always) func byteCounts(_ bits: Vector) -> Vector {
        let pairs = bits &- (bits &>> 1) & 0x5555_5555_5555_5555
        let nibbles = pairs & 0x3333_3333_3333_3333 &+ (pairs &>> 2) & 0x3333_3333_3333_3333
        return (nibbles &+ nibbles &>> 4) & 0x0F0F_0F0F_0F0F_0F0F
    }
    @inline(__always) func total(_ bytes: Vector) -> Int {
        let shorts = bytes & 0x00FF_00FF_00FF_00FF &+ (bytes &>> 8) & 0x00FF_00FF_00FF_00FF
        return Int(truncatingIfNeeded: ((shorts[0] &+ shorts[1]) &* 0x0001_0001_0001_0001) &>> 48)
    }
    // A byte of `eights` gains at most 8 in a round, so 31 rounds fit.
    precondition(count <= 31 * 16)
    var (ones, twos, fours, eights, word) = (Vector.zero, Vector.zero, Vector.zero, Vector.zero, 0)
    @inline(__always) func carriesOfFour(from word: Int) -> Vector {
        let first = carries(adding: common(word), common(word &+ 2), to: &ones)
        let second = carries(adding: common(word &+ 4), common(word &+ 6), to: &ones)
        return carries(adding: first, second, to: &twos)
    }
    while word &+ 16 <= count {
        let (first, second) = (carriesOfFour(from: word), carriesOfFour(from: word &+ 8))
        eights &+= byteCounts(carries(adding: first, second, to: &fours))
        word &+= 16
    }
    var rest = Vector.zero
    if word &+ 8 <= count {
        rest = byteCounts(carriesOfFour(from: word)) &<< 2
        word &+= 8
    }
    rest &+= byteCounts(ones) &+ byteCounts(twos) &<< 1 &+ byteCounts(fours) &<< 2
    while word &+ 2 <= count {
        rest &+= byteCounts(common(word))
        word &+= 2
    }
    if word < count { rest &+= byteCounts(Vector(one[word] & other[word], 0)) }
    return 8 &* total(eights) &+ total(rest)
}
