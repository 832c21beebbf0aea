import AmbitSupport

/// The words of a block's texts, in partitions by their first character. So a search reads only one, and the further
/// letters of a word need no other.
package struct WordIndex: SavedPart {
    /// With this many, each Latin letter and each digit has its own.
    static let partitionLimit = 36

    let partitions: [Postings]

    /// Takes each column with the number by which a search names it, which is below 64.
    init(of columns: [(field: Int, text: TextColumn)]) {
        // A partition is a row of the file, which is not worth having for much less than a kilobyte.
        let size = columns.reduce(0) { $0 + $1.text.strings.byteCount }
        var writers = Array(repeating: PostingsWriter(), count: min(Self.partitionLimit, 1 + size / 1024))
        var scratch: [UInt8] = []
        for (field, column) in columns where !column.strings.isEmpty {
            TokenRows(of: column) { Words.forEachToken(in: $0, $1) }.forEachToken { token, rows in
                Words.forEachWord(in: token, scratch: &scratch) { word in
                    writers[Self.partition(of: word, among: writers.count)]
                        .append(word, field: field, rows: rows, rowCount: column.codes.count)
                }
            }
        }
        partitions = writers.map(\.postings)
    }

    package init(from reader: inout ByteReader) throws {
        partitions = try (0..<reader.readCount()).map { _ in try Postings(from: &reader) }
    }

    package func write(to writer: inout ByteWriter) {
        writer.write(Int64(partitions.count))
        for partition in partitions { partition.write(to: &writer) }
    }

    package var byteCount: Int { partitions.reduce(0) { $0 + $1.byteCount + 32 } }

    /// The last byte of a word's first character tells an alphabet's letters apart. Digits are moved to follow "z".
    static func partition(of word: UnsafeRawBufferPointer, among count: Int) -> Int {
        let byte = Int(word[min(word.count, max(1, (~word[0]).leadingZeroBitCount)) - 1])
        return (byte < 58 ? byte + 75 : byte) % count
    }
}

/// A test that one of a record's words starts with, or is, a typed word.
package struct WordTest {
    private let word: [UInt8]
    private let isWhole: Bool
    /// A bit for each searched field that the blocks carry, by its position among those fields.
    let carriedFields: UInt64
    /// The searched fields that they do not carry.
    let otherKeys: [ColumnKey]

    /// `word` must be no longer than the index keeps it.
    init(_ word: [UInt8], isWhole: Bool, in keys: [ColumnKey], carried: [ColumnKey]) {
        (self.word, self.isWhole, otherKeys) = (word, isWhole, keys.filter { !carried.contains($0) })
        carriedFields = keys.compactMap(carried.firstIndex).reduce(0) { $0 | 1 << UInt64($1) }
    }

    func partition(among count: Int) -> Int { word.withUnsafeBytes { WordIndex.partition(of: $0, among: count) } }

    func insertMatches(in words: WordIndex, fields: UInt64, into rows: inout RowMask) throws {
        try insertMatches(in: words.partitions[partition(among: words.partitions.count)], fields: fields, into: &rows)
    }

    func insertMatches(in postings: Postings, fields: UInt64, into rows: inout RowMask) throws {
        let (word, isWhole) = (word, isWhole)
        try postings.forEach(startingLike: word, isWhole: isWhole, rowCount: rows.rowCount) { term, field, found in
            guard isWhole ? term.count == word.count : term.count >= word.count, fields &>> UInt64(field) & 1 == 1,
                word.count <= 4 || word.indices.allSatisfy({ term[$0] == word[$0] })
            else { return }
            try found.insert(into: &rows)
        }
    }
}
