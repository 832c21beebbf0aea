import AmbitSupport

/// An inverted index of one block: terms, such as words, each with the rows that have it.
///
/// An entry is the term's length and field, its count of rows, its bytes, and then its rows: as a list or, if that
/// would be longer, as a mask. Entries are in no order. A directory after them has each one's first four bytes and its
/// offset, and is short enough to read through. All is read through unsafe buffers to avoid copying, and every entry is
/// checked against the end.
package struct Postings: SavedPart {
    /// The rows of one term. It borrows from the list, so it must not be kept.
    package struct Rows {
        fileprivate let bytes: UnsafeRawBufferPointer
        fileprivate let isMask: Bool

        @inline(__always)
        package func insert(into mask: inout RowMask) throws {
            guard !isMask else { return mask.formUnion(words: bytes) }
            for offset in stride(from: 0, to: bytes.count, by: 2) {
                let row = Int(bytes.loadUnaligned(fromByteOffset: offset, as: UInt16.self))
                guard row < mask.rowCount else { throw DamagedIndex() }
                mask[row] = true
            }
        }
    }

    fileprivate static let headerSize = 6

    private let bytes: [UInt8]
    private let entryCount: Int

    fileprivate init(bytes: [UInt8], entryCount: Int) { (self.bytes, self.entryCount) = (bytes, entryCount) }

    package init(from reader: inout ByteReader) throws {
        (entryCount, bytes) = try (reader.readCount(), reader.readArray())
        guard 8 * entryCount <= bytes.count else { throw DamagedIndex() }
    }

    package var byteCount: Int { bytes.count }

    package func write(to writer: inout ByteWriter) {
        writer.write(Int64(entryCount))
        writer.write(array: bytes)
    }

    /// Visits the entries whose terms start with the first four bytes of `prefix`. A term may have several entries.
    @inline(__always)
    package func forEach(
        startingLike prefix: [UInt8] = [], isWhole: Bool = false, rowCount: Int,
        _ body: (_ term: UnsafeRawBufferPointer, _ field: Int, Rows) throws -> Void
    ) throws {
        let (wanted, significant) = (Self.firstBytes(of: prefix), isWhole ? .max : ~(UInt32.max << (8 * prefix.count)))
        try bytes.withUnsafeBytes { bytes in
            let (maskSize, directory) = ((rowCount + 63) / 64 * 8, bytes.count - 8 * entryCount)
            for item in stride(from: directory, to: bytes.count, by: 8)
            where bytes.loadUnaligned(fromByteOffset: item, as: UInt32.self) & significant == wanted {
                let start = Int(bytes.loadUnaligned(fromByteOffset: item &+ 4, as: UInt32.self))
                guard start &+ Self.headerSize <= directory else { throw DamagedIndex() }
                let header = Int(bytes.loadUnaligned(fromByteOffset: start, as: UInt32.self))
                let listSize = 2 &* Int(bytes.loadUnaligned(fromByteOffset: start &+ 4, as: UInt16.self))
                let (term, rows) = (start &+ Self.headerSize, start &+ Self.headerSize &+ header >> 8)
                let end = rows &+ min(listSize, maskSize)
                guard end <= directory else { throw DamagedIndex() }
                try body(
                    UnsafeRawBufferPointer(rebasing: bytes[term..<rows]), header & 0xFF,
                    Rows(bytes: UnsafeRawBufferPointer(rebasing: bytes[rows..<end]), isMask: listSize >= maskSize))
            }
        }
    }

    @inline(__always)
    fileprivate static func firstBytes(of term: some Collection<UInt8>) -> UInt32 {
        term.prefix(4).enumerated().reduce(0) { $0 | UInt32($1.element) &<< UInt32(8 &* $1.offset) }
    }
}

/// Writes ``Postings``.
struct PostingsWriter {
    /// It grows in large steps, since appending each of an entry's few bytes would take most of an import's time for
    /// words.
    private var bytes: [UInt8] = []
    private var byteCount = 0
    private var directory: [SIMD2<UInt32>] = []

    var postings: Postings {
        Postings(
            bytes: directory.withUnsafeBytes { Array(bytes[..<byteCount]) + $0.assumingMemoryBound(to: UInt8.self) },
            entryCount: directory.count)
    }

    mutating func append(_ term: UnsafeRawBufferPointer, field: Int, rows: ArraySlice<UInt16>, rowCount: Int) {
        let length = min(term.count, 1 << 24 - 1)
        let size = Postings.headerSize + length + min(2 * rows.count, (rowCount + 63) / 64 * 8)
        directory.append(SIMD2(Postings.firstBytes(of: term), UInt32(clamping: byteCount)))
        if byteCount + size > bytes.count { bytes += repeatElement(0, count: size + bytes.count) }
        bytes.withUnsafeMutableBytes { [byteCount] bytes in
            let entry = UnsafeMutableRawBufferPointer(rebasing: bytes[byteCount...])
            entry.storeBytes(of: UInt32(length << 8 | field), as: UInt32.self)
            entry.storeBytes(of: UInt16(rows.count), toByteOffset: 4, as: UInt16.self)
            for offset in 0..<length { entry[Postings.headerSize + offset] = term[offset] }
            let (start, isList) = (Postings.headerSize + length, 2 * rows.count < (rowCount + 63) / 64 * 8)
            for (number, row) in rows.enumerated() {
                if isList {
                    entry.storeBytes(of: row, toByteOffset: start + 2 * number, as: UInt16.self)
                } else {
                    entry[start + Int(row >> 3)] |= 1 << (row & 7)
                }
            }
        }
        byteCount += size
    }

}

extension Postings {
    /// The members of a column's JSON arrays, in their canonical spelling. Any other text is its own only member.
    init(membersOf column: TextColumn) {
        var writer = PostingsWriter()
        let tokens = TokenRows(of: column) { text, add in
            let members = JSONText(Array(text)[...]).members?.map(\.canonical).filter { $0 != "null" }
            for var member in members ?? ["\"" + String(decoding: text, as: UTF8.self).composed] {
                member.withUTF8 { add(UnsafeRawBufferPointer($0)) }
            }
        }
        tokens.forEachToken { writer.append($0, field: 0, rows: $1, rowCount: column.codes.count) }
        self = writer.postings
    }
}

/// The distinct tokens of a text column, each with its rows in ascending order.
struct TokenRows {
    private var tokens = StringBuffer()
    private var rows: [UInt16] = []
    /// Where each token's rows end.
    private var ends: [Int] = []

    /// `cut` gives the tokens of one text. It runs once for each distinct text.
    @inline(__always)
    init(of column: TextColumn, cut: (UnsafeRawBufferPointer, (UnsafeRawBufferPointer) -> Void) -> Void) {
        var known = IntegerTable(capacity: column.strings.count + 64)
        // The tokens of each text, one text after another, and for each token the last text that had it.
        var (listed, listEnds, lastText) = ([Int](), [0], [Int]())
        for text in column.strings.indices {
            column.strings.withBytes(of: text) { bytes in
                cut(bytes) { token in
                    let number = tokens.index(adding: token, known: &known)
                    if number == lastText.count { lastText.append(-1) }
                    guard lastText[number] != text else { return }
                    lastText[number] = text
                    listed.append(number)
                }
            }
            listEnds.append(listed.count)
        }
        // A counting sort of the rows by token.
        var starts = [Int](repeating: 0, count: tokens.count)
        for code in column.codes where code > 0 {
            for position in listEnds[Int(code) - 1]..<listEnds[Int(code)] { starts[listed[position]] += 1 }
        }
        var total = 0
        for token in starts.indices { (starts[token], total) = (total, total + starts[token]) }
        var rows = [UInt16](repeating: 0, count: total)
        for (row, code) in column.codes.enumerated() where code > 0 {
            for position in listEnds[Int(code) - 1]..<listEnds[Int(code)] {
                rows[starts[listed[position]]] = UInt16(row)
                starts[listed[position]] += 1
            }
        }
        (self.rows, ends) = (rows, starts)
    }

    @inline(__always)
    func forEachToken(_ body: (UnsafeRawBufferPointer, ArraySlice<UInt16>) -> Void) {
        for token in tokens.indices {
            tokens.withBytes(of: token) { body($0, rows[(token > 0 ? ends[token - 1] : 0)..<ends[token]]) }
        }
    }
}
