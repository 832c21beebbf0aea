/// A buffered cursor over a stream of bytes, which the CSV and JSON readers share.
struct ByteScanner {
    /// The longest value that a reader accepts. A longer one is nearly always a quote that was never closed.
    static let longestValue = 64 << 20

    private let refill: () throws -> [UInt8]
    private var chunk: [UInt8] = []
    private var index = 0
    /// The line of the next byte. Readers count line ends as they pass them.
    var line = 1

    init(_ stream: TextStream) { refill = stream.next }

    init(sample: [UInt8]) { (chunk, refill) = (sample, { [] }) }

    /// The next byte, or nil at the end.
    @inline(__always)
    mutating func peek() throws -> UInt8? { index < chunk.count ? chunk[index] : try loadAndPeek() }

    /// Steps over the byte that ``peek()`` returned.
    @inline(__always)
    mutating func advance() { index += 1 }

    @inline(__always)
    mutating func skip(_ byte: UInt8) throws -> Bool {
        guard try peek() == byte else { return false }
        index += 1
        return true
    }

    /// Appends bytes to `output` up to the first that `stops`, which it returns without passing it.
    ///
    /// It gives nil at the end, and also once `output` has passed ``longestValue``.
    @inline(__always)
    mutating func copy(into output: inout [UInt8], until stops: (UInt8) -> Bool) throws -> UInt8? {
        while try peek() != nil, output.count <= Self.longestValue {
            var end = index
            while end < chunk.count, !stops(chunk[end]) { end += 1 }
            // Appending a buffer is a plain copy, where appending a slice would retain and release the chunk.
            chunk.withUnsafeBufferPointer { output.append(contentsOf: UnsafeBufferPointer(rebasing: $0[index..<end])) }
            index = end
            if end < chunk.count { return chunk[end] }
        }
        return nil
    }

    /// Steps over white space, counting lines, and returns the byte after it.
    @inline(__always)
    mutating func peekPastSpace() throws -> UInt8? {
        while try peek() != nil {
            var (end, lines) = (index, 0)
            while end < chunk.count, chunk[end] <= 32, chunk[end].isSpace {
                (end, lines) = (end &+ 1, lines &+ (chunk[end] == 10 ? 1 : 0))
            }
            (index, line) = (end, line &+ lines)
            if end < chunk.count { return chunk[end] }
        }
        return nil
    }

    /// Steps over a quoted text that is short and plain ASCII, as nearly every key is. Otherwise it stays where it is.
    @inline(__always)
    mutating func shortQuotedText() -> String? {
        let (start, limit) = (index + 1, Swift.min(chunk.count, index + 17))
        var end = start
        while end < limit, chunk[end] &- 35 < 93, chunk[end] != 92 { end &+= 1 }
        guard end < limit, chunk[end] == 34 else { return nil }
        index = end + 1
        return chunk.withUnsafeBufferPointer {
            String(decoding: UnsafeBufferPointer(rebasing: $0[start..<end]), as: UTF8.self)
        }
    }

    /// Steps over a whole number of JSON that a `Double` holds exactly. Otherwise it stays where it is.
    @inline(__always)
    mutating func wholeNumber() -> Double? {
        guard index < chunk.count else { return nil }
        let start = index + (chunk[index] == UInt8(ascii: "-") ? 1 : 0)
        var (end, value) = (start, 0)
        while end < chunk.count, end - start < 15, chunk[end].isDigit {
            (end, value) = (end &+ 1, value &* 10 &+ Int(chunk[end] &- 48))
        }
        guard start < end, end < chunk.count, chunk[end] == UInt8(ascii: ",") || chunk[end].isSpace else { return nil }
        defer { index = end }
        return Double(start > index ? -value : value)
    }

    @inline(never)
    private mutating func loadAndPeek() throws -> UInt8? {
        (chunk, index) = (try refill(), 0)
        return chunk.first
    }
}
