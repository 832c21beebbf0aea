import AmbitSupport

/// Each row's code in a ``BinLayout``, as a byte.
///
/// Bit planes would take a pass over the block for each of some thirty bins. Bytes take one step for each selected row,
/// which was two to three times as quick.
package struct BinCodes: SavedPart {
    /// The most codes that a layout may have.
    package static let limit = 256

    private let codes: [UInt8]
    private let greatest: UInt8

    init(_ codes: [UInt16]) { self.init(bytes: Array(count: codes.count) { UInt8(truncatingIfNeeded: codes[$0]) }) }

    private init(bytes: [UInt8]) { (codes, greatest) = (bytes, bytes.withUnsafeBufferPointer { $0.reduce(0, max) }) }

    package init(from reader: inout ByteReader) throws { try self.init(bytes: reader.readArray()) }
    package func write(to writer: inout ByteWriter) { writer.write(array: codes) }
    package var byteCount: Int { codes.count }

    /// Adds `step` to the count of each listed row's code.
    ///
    /// Unsafe to keep bounds checks out of the hottest loop. The greatest code and the list's block are checked once.
    package func add(_ step: Int, for list: RowList, to counts: inout [Int]) throws {
        guard greatest < counts.count, list.rowCount == codes.count else { throw DamagedIndex() }
        codes.withUnsafeBufferPointer { codes in
            counts.withUnsafeMutableBufferPointer { counts in
                list.rows.withUnsafeBufferPointer { rows in
                    for index in 0..<list.count { counts[Int(codes[Int(rows[index])])] &+= step }
                }
            }
        }
    }
}

/// The rows of a mask, or all the others, as a list of their numbers (a selection vector).
package struct RowList {
    /// For each byte, the positions of its set bits, and how many they are.
    private static let positions = (0..<256).map { byte in
        SIMD8<UInt16>(
            ((0..<8).filter { byte >> $0 & 1 == 1 } + repeatElement(0, count: 8)).prefix(8).map { UInt16($0) })
    }
    private static let bitCounts = (0..<256).map { UInt8($0.nonzeroBitCount) }

    /// Only the first `count` are in the list.
    fileprivate var rows: [UInt16] = []
    fileprivate var count = 0
    fileprivate var rowCount = 0

    package init() {}

    /// Lists the `count` rows of a mask or, if `isInverted`, the `count` that it leaves out.
    ///
    /// Unsafe so that eight numbers can be stored at once, and then only the right ones kept, with no branch to
    /// mispredict. There is room for every bit of the mask, and eight more.
    package mutating func fill(with mask: RowMask, count: Int, isInverted: Bool) {
        (self.count, rowCount) = (count, mask.rowCount)
        if rows.count < mask.rowCount + 72 { rows = Array(repeating: 0, count: RowMask.greatestRowCount + 72) }
        precondition(mask.rowCount <= RowMask.greatestRowCount && count <= mask.rowCount)
        let (words, flip): ([UInt64], UInt64) = (mask.words, isInverted ? .max : 0)
        rows.withUnsafeMutableBytes { rows in
            var end = 0
            guard isInverted || count > words.count else {
                return mask.forEachRow { row in
                    rows.storeBytes(of: UInt16(truncatingIfNeeded: row), toByteOffset: end, as: UInt16.self)
                    end &+= 2
                }
            }
            Self.positions.withUnsafeBufferPointer { positions in
                Self.bitCounts.withUnsafeBufferPointer { bitCounts in
                    var base = SIMD8<UInt16>.zero
                    for word in words {
                        for shift in 0..<8 {
                            let byte = Int(UInt8(truncatingIfNeeded: (word ^ flip) &>> UInt64(shift &* 8)))
                            rows.storeBytes(of: positions[byte] &+ base, toByteOffset: end, as: SIMD8<UInt16>.self)
                            end &+= Int(bitCounts[byte]) &* 2
                            base &+= 8
                        }
                    }
                }
            }
        }
    }
}
