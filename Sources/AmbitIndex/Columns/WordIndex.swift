import AmbitSupport

/// The words of a block's texts, in partitions by their first two characters, so that a search reads only one.
///
/// The first letter that someone types has no second. So each initial has an entry of its own, with the rows of all the
/// words that start with it.
package struct WordIndex: SavedPart {
    static let partitionLimit = 64
    /// It follows an initial in its term, so that the initial is not taken for a whole word. UTF-8 never has this byte.
    private static let initialMark: UInt8 = 0xFF

    let partitions: [Postings]

    /// Takes each column with the number by which a search names it, which is below 64.
    init(of columns: [(field: Int, text: TextColumn)]) {
        // A partition is a row of the file, which is not worth having for much less than a kilobyte.
        let size = columns.reduce(0) { $0 + $1.text.strings.byteCount }
        var writers = Array(repeating: PostingsWriter(), count: min(Self.partitionLimit, 1 + size / 1024))
        var scratch: [UInt8] = []
        for (field, column) in columns where !column.strings.isEmpty {
            var (initials, known, rowCount) = ([(letter: [UInt8], rows: RowMask)](), IntegerTable(), column.codes.count)
            TokenRows(of: column) { Words.forEachToken(in: $0, $1) }.forEach { token, rows in
                Words.forEachWord(in: token, scratch: &scratch) { word in
                    writers[Self.partition(of: word, among: writers.count)].append(
                        word, field: field, rows: rows, rowCount: rowCount)
                    guard !Words.startsAnywhere(word[0]),
                        case let letter = word.prefix(Self.length(ofCharacter: word[0]))
                    else { return }
                    let number =
                        known.insert(initials.count, for: UInt64(Postings.firstBytes(of: letter))) ?? initials.count
                    if number == initials.count { initials.append((Array(letter), RowMask(none: rowCount))) }
                    for row in rows { initials[number].rows[Int(row)] = true }
                }
            }
            for (letter, mask) in initials {
                var rows: [UInt16] = []
                mask.forEachRow { rows.append(UInt16($0)) }
                let partition = letter.withUnsafeBytes { Self.partition(of: $0, among: writers.count) }
                (letter + [Self.initialMark]).withUnsafeBytes {
                    writers[partition].append($0, field: field, rows: rows[...], rowCount: rowCount)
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

    /// In a script without spaces, characters are so many that the first alone decides.
    static func partition(of word: UnsafeRawBufferPointer, among count: Int) -> Int {
        var end = length(ofCharacter: word[0])
        if end < word.count, !Words.startsAnywhere(word[0]) { end += length(ofCharacter: word[end]) }
        var key: UInt64 = 0
        for index in 0..<min(end, word.count) { key = key << 8 | UInt64(word[index]) }
        return Int(scrambled(key) % UInt64(count))
    }

    /// In bytes of UTF-8, by its first.
    private static func length(ofCharacter byte: UInt8) -> Int { max(1, (~byte).leadingZeroBitCount) }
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
        try postings.forEach(startingLike: word, rowCount: rows.rowCount) { term, field, found in
            guard isWhole ? term.count == word.count : term.count >= word.count, fields &>> UInt64(field) & 1 == 1,
                word.count <= 4 || word.indices.allSatisfy({ term[$0] == word[$0] })
            else { return }
            try found.insert(into: &rows)
        }
    }
}
