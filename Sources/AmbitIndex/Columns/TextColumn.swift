import AmbitSupport

/// One block's text, dictionary-encoded, so that a test runs once per distinct value and not once per row.
package struct TextColumn: Sendable {
    /// The distinct values, in the order of their first rows.
    package let strings: StringBuffer
    /// For each row, 0 if it has no value, or else one more than its value's index in `strings`.
    package let codes: [UInt16]

    package subscript(row: Int) -> String? { codes[row] == 0 ? nil : strings[Int(codes[row]) - 1] }

    func picking(_ rowMap: [Int32], extra: TextColumn) -> TextColumn {
        let entries = rowMap.map { pick -> Int32 in
            if pick >= 0 { return Int32(codes[Int(pick)]) - 1 }
            let code = Int32(extra.codes[Int(~pick)])
            return code == 0 ? -1 : Int32(strings.count) + code - 1
        }
        var pool = strings
        pool.append(contentsOf: extra.strings)
        return TextColumn(entries, of: pool)
    }
}

extension TextColumn {
    /// The column with each text replaced. `transform` runs once for each distinct text.
    package func map(_ transform: (String) -> String?) -> TextColumn {
        var pool = StringBuffer()
        let entries = strings.map { text -> Int32 in
            guard var new = transform(text) else { return -1 }
            new.withUTF8 { pool.append(UnsafeRawBufferPointer($0)) }
            return Int32(pool.count - 1)
        }
        return TextColumn(codes.map { $0 == 0 ? -1 : entries[Int($0) - 1] }, of: pool)
    }

    /// Takes each row's index into `pool`, or -1 for no value. The pool may repeat itself and hold unused values.
    init(_ entries: [Int32], of pool: StringBuffer = StringBuffer()) {
        var (strings, known) = (StringBuffer(), IntegerTable(capacity: min(entries.count, pool.count)))
        // A small direct-mapped cache from entry to code, so that a field with few values needs hardly any hashing.
        var recent = [(entry: Int32, code: UInt16)](repeating: (-1, 0), count: 64)
        let codes = [UInt16](count: entries.count) { row in
            let (entry, slot) = (entries[row], Int(entries[row] & 63))
            guard entry >= 0 else { return 0 }
            if recent[slot].entry != entry {
                let index = pool.withBytes(of: Int(entry)) { strings.index(adding: $0, known: &known) }
                recent[slot] = (entry, UInt16(index + 1))
            }
            return recent[slot].code
        }
        self.init(strings: strings, codes: codes)
    }

    init(from reader: inout ByteReader) throws {
        let (count, strings) = try (reader.read(UInt16.self), StringBuffer(from: &reader))
        self.init(
            strings: strings, codes: strings.isEmpty ? Array(repeating: 0, count: Int(count)) : try reader.readArray())
        guard codes.reduce(0, max) <= strings.count else { throw DamagedIndex() }
    }

    func write(to writer: inout ByteWriter) {
        writer.write(UInt16(codes.count))
        strings.write(to: &writer)
        if !strings.isEmpty { writer.write(array: codes) }
    }
}

/// Many strings in one UTF-8 buffer, so that loading or searching them creates no `String`.
///
/// It uses unsafe pointers only to lend a string's bytes. `ends` ascend and lie within `bytes`, which decoding checks.
package struct StringBuffer: RandomAccessCollection, Sendable {
    private var bytes: [UInt8] = []
    private var ends: [Int] = []

    package init() {}

    init(from reader: inout ByteReader) throws {
        (bytes, ends) = try (reader.readArray(), reader.readArray())
        var start = 0
        for end in ends {
            guard start <= end, end <= bytes.count else { throw DamagedIndex() }
            start = end
        }
    }

    func write(to writer: inout ByteWriter) {
        writer.write(array: bytes)
        writer.write(array: ends)
    }

    package var startIndex: Int { 0 }
    package var endIndex: Int { ends.count }
    var byteCount: Int { bytes.count + ends.count * 8 }

    package subscript(string: Int) -> String { withBytes(of: string) { String(decoding: $0, as: UTF8.self) } }

    @inline(__always)
    package func withBytes<Output>(of string: Int, _ body: (UnsafeRawBufferPointer) -> Output) -> Output {
        bytes.withUnsafeBytes {
            body(UnsafeRawBufferPointer(rebasing: $0[(string > 0 ? ends[string - 1] : 0)..<ends[string]]))
        }
    }

    /// The first and the last in sorted order.
    var range: ClosedRange<String>? {
        guard !isEmpty else { return nil }
        guard bytes.reduce(0, |) < 128 else { return self.min().flatMap { low in self.max().map { low...$0 } } }
        func precedes(_ one: Int, _ other: Int) -> Bool {
            withBytes(of: one) { one in withBytes(of: other) { one.lexicographicallyPrecedes($0) } }
        }
        return self[indices.min(by: precedes) ?? 0]...self[indices.max(by: precedes) ?? 0]
    }

    mutating func append(_ string: UnsafeRawBufferPointer) {
        bytes.append(contentsOf: string.assumingMemoryBound(to: UInt8.self))
        ends.append(bytes.count)
    }

    /// The string's index, after adding it if it is new. `known` has indices by a hash of the bytes.
    package mutating func index(adding string: UnsafeRawBufferPointer, known: inout IntegerTable) -> Int {
        var hash = StableHash()
        hash.add(raw: string)
        if let index = known.insert(count, for: hash.value), withBytes(of: index, { $0.elementsEqual(string) }) {
            return index
        }
        append(string)
        return count - 1
    }

    /// The strings at `entries`, in that order, with an empty one for each -1.
    func picking(_ entries: [Int32]) -> StringBuffer {
        let spans = [SIMD2<Int>](count: entries.count) { row in
            let string = Int(entries[row])
            return string < 0 ? .zero : SIMD2(string > 0 ? ends[string - 1] : 0, ends[string])
        }
        var picked = StringBuffer()
        picked.bytes.reserveCapacity(spans.reduce(0) { $0 + $1.y - $1.x })
        picked.ends.reserveCapacity(spans.count)
        bytes.withUnsafeBytes {
            for span in spans { picked.append(UnsafeRawBufferPointer(rebasing: $0[span.x..<span.y])) }
        }
        return picked
    }

    mutating func append(contentsOf other: StringBuffer) {
        ends += other.ends.map { $0 + bytes.count }
        bytes += other.bytes
    }
}
