/// Names one column of a layer's index.
package struct ColumnKey: Hashable, Sendable, Comparable {
    package let rawValue: Int

    package init(rawValue: Int) { self.rawValue = rawValue }

    package static let id = ColumnKey(rawValue: 0)
    /// Web Mercator on a grid of 2³² steps.
    package static let x = ColumnKey(rawValue: 1)
    package static let y = ColumnKey(rawValue: 2)
    /// A position, or the south-west corner of a shape. NaN where there is none.
    package static let latitude = ColumnKey(rawValue: 3)
    package static let longitude = ColumnKey(rawValue: 4)
    /// The north-east corner of a shape.
    package static let north = ColumnKey(rawValue: 5)
    package static let east = ColumnKey(rawValue: 6)
    /// The coarse position: the upper 16 bits of x and of y in one word. It is all that a wide view needs, in half the
    /// bytes.
    package static let coarse = ColumnKey(rawValue: 7)
    /// The line that a fix belongs to: a whole number above zero.
    package static let line = ColumnKey(rawValue: 8)
    /// Seconds since 1970.
    package static let time = ColumnKey(rawValue: 9)
    /// A fix's `FixQuality`, packed into one number.
    package static let quality = ColumnKey(rawValue: 10)
    /// For the parts that other modules derive from a block, numbered from 0 to 4.
    package static func derived(_ number: Int) -> ColumnKey { ColumnKey(rawValue: 11 + number) }

    /// A field, by a number that stays the same while the field does.
    package static func field(_ number: Int) -> ColumnKey { ColumnKey(rawValue: 16 + number) }

    /// A field that ``DerivedColumns`` defines.
    static func derivedField(_ number: Int) -> ColumnKey { ColumnKey(rawValue: 1 << 16 + number) }
    var derivedFieldNumber: Int? { owner.rawValue >= 1 << 16 ? owner.rawValue - 1 << 16 : nil }

    /// One saved partition of a block's ``WordIndex``.
    static func wordPartition(_ number: Int) -> ColumnKey {
        ColumnKey(rawValue: 4096 - WordIndex.partitionLimit + number)
    }

    /// One of the row masks that a block keeps.
    static func mask(_ number: Int) -> ColumnKey { ColumnKey(rawValue: number).part(24) }

    /// For a numeric field, each row's ``ExactNumber/remainder``. It is read from the rows, and never saved.
    package var remainders: ColumnKey { part(1) }
    /// For a field of times, the UTC offset in seconds with which each was written, or 0. It too is never saved.
    package var utcOffsets: ColumnKey { part(2) }

    // The parts that are derived from a column. Their numbers leave two bits clear, since the column may be one of
    // those.
    var topRows: ColumnKey { part(4) }
    var planes: ColumnKey { part(8) }
    var savedBins: ColumnKey { part(12) }
    var words: ColumnKey { part(16) }
    var members: ColumnKey { part(20) }

    /// A field's bin codes in one layout. The key is negative, so it clashes with no other kind.
    func bins(in layout: BinLayout) -> ColumnKey {
        ColumnKey(rawValue: Int(truncatingIfNeeded: layout.fingerprint &+ UInt64(rawValue)) | .min)
    }

    /// The field whose remainders, offsets or part this is. For any other key, that key itself.
    package var owner: ColumnKey { ColumnKey(rawValue: rawValue & (1 << 32 - 1)) }

    private func part(_ number: Int) -> ColumnKey { ColumnKey(rawValue: rawValue | number << 32) }

    package static func < (one: ColumnKey, other: ColumnKey) -> Bool { one.rawValue < other.rawValue }
}
