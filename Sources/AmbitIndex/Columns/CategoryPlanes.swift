import AmbitSupport

/// A block's ``TextColumn`` with its codes in ``BitPlanes``, for a field with so few values that they take under a
/// byte.
package struct CategoryPlanes: SavedPart {
    /// The most distinct texts for which a block has them.
    package static let limit = 63

    package let strings: StringBuffer
    /// 0 for a row without a value, or else one more than its value's index in `strings`.
    package let codes: BitPlanes

    init(_ column: TextColumn) {
        (strings, codes) = (column.strings, BitPlanes(Array(count: column.codes.count) { UInt64(column.codes[$0]) }))
    }

    package init(from reader: inout ByteReader) throws {
        (strings, codes) = try (StringBuffer(from: &reader), BitPlanes(from: &reader))
        guard strings.count <= codes.greatestCode else { throw DamagedIndex() }
    }

    package func write(to writer: inout ByteWriter) {
        strings.write(to: &writer)
        codes.write(to: &writer)
    }

    package var byteCount: Int { strings.byteCount + codes.byteCount }

    /// The rows whose text passes. Each run of passing codes is one range.
    func rows(where passes: (String) -> Bool) -> RowMask {
        var (found, first) = (RowMask(none: codes.rowCount), UInt64?.none)
        for index in 0...strings.count {
            if index < strings.count, passes(strings[index]) {
                first = first ?? UInt64(index + 1)
            } else if let start = first.take() {
                var rows = RowMask(all: codes.rowCount)
                codes.narrow(&rows, to: start, atMost: false)
                codes.narrow(&rows, to: UInt64(index), atMost: true)
                found.formUnion(rows)
            }
        }
        return found
    }
}
