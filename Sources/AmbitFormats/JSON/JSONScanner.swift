import AmbitStore

/// A streaming pull parser for JSON, so that a file of gigabytes takes little memory. Foundation's parsers need the
/// whole text at once.
struct JSONScanner {
    enum ValueKind {
        case object, array, string, number, boolean, null
    }

    private static let deepestNesting = 128

    private var scanner: ByteScanner
    private let file: SourceFile
    private var depth = 0
    private var scratch: [UInt8] = []
    /// The item being read, for messages.
    var item: (noun: String, number: Int)?

    init(_ stream: TextStream) { (scanner, file) = (ByteScanner(stream), stream.file) }

    /// Reads JSON that is in memory. Errors name `file`, and count lines from `line`.
    init(_ bytes: some Sequence<UInt8>, in file: SourceFile = .inMemory, line: Int = 1) {
        (scanner, self.file) = (ByteScanner(sample: Array(bytes)), file)
        scanner.line = line
    }

    var line: Int { scanner.line }

    func error(_ message: String) -> AmbitError {
        file.error(at: item.map { "\($0) \($1) (line \(line))" } ?? "line \(line)", message)
    }

    mutating func unexpected(_ expectation: String) throws -> AmbitError {
        guard try peek() != nil else { return error("the file ends early; expected \(expectation). Is it cut off?") }
        var found: [UInt8] = []
        while found.count < 20, let byte = try scanner.peek(), byte >= 32 || found.isEmpty {
            found.append(byte)
            scanner.advance()
        }
        return error("expected \(expectation), found \(String(decoding: found, as: UTF8.self).quoted).")
    }

    /// Steps to the next top-level value, past the record separators of a JSON text sequence.
    mutating func hasAnotherDocument() throws -> Bool {
        while try peek() == 0x1E { scanner.advance() }
        return try peek() != nil
    }

    mutating func nextKind() throws -> ValueKind {
        switch try peek() ?? 0 {
        case "{": return .object
        case "[": return .array
        case "\"": return .string
        case "t", "f": return .boolean
        case "n": return .null
        // Python writes NaN and Infinity, although JSON has neither.
        case "-", "N", "I", 48...57: return .number
        default: throw try unexpected("a value")
        }
    }

    /// Calls `member` with each key. It must read or skip that key's value.
    mutating func object(_ member: (inout JSONScanner, String) throws -> Void) throws {
        try list(from: "{", to: "}", name: "an object") { json in
            guard try json.peek() == UInt8(ascii: "\"") else { throw try json.unexpected("a name in double quotes") }
            let key = try json.string()
            guard try json.skip(":") else { throw try json.unexpected("a colon") }
            try member(&json, key)
        }
    }

    /// Calls `element` before each element. It must read or skip it.
    mutating func array(_ element: (inout JSONScanner) throws -> Void) throws {
        try list(from: "[", to: "]", name: "an array", item: element)
    }

    mutating func string() throws -> String {
        guard try nextKind() == .string else { throw try unexpected("text") }
        if let text = scanner.shortQuotedText() { return text }
        return try withScratch { json, bytes in
            try json.copyString(into: &bytes)
            return String(utf8: bytes[...])
        }
    }

    /// Reads a number, or text that spells one. Anything else, such as null, gives NaN.
    mutating func number() throws -> Double {
        if try peek() != nil, let number = scanner.wholeNumber() { return number }
        return try withScratch { json, bytes in
            try json.copyValue(into: &bytes)
            return NumberFormat.decimalPoint.lenientNumber(bytes[...]) ?? .nan
        }
    }

    mutating func skipValue() throws {
        switch try nextKind() {
        case .object: try object { json, _ in try json.skipValue() }
        case .array: try array { try $0.skipValue() }
        default: try withScratch { json, bytes in _ = try json.copyValue(into: &bytes) }
        }
    }

    /// Appends the next value's text: a string's content, or an object or array as compact JSON. Null adds nothing.
    @discardableResult
    mutating func copyValue(into bytes: inout [UInt8]) throws -> ValueKind {
        let kind = try nextKind()
        switch kind {
        case .string: try copyString(into: &bytes)
        case .null: try withScratch { json, word in try json.copyWord(into: &word) }
        case .number, .boolean: try copyWord(into: &bytes)
        case .object, .array:
            var writer = JSONWriter()
            try transcribe(to: &writer)
            bytes += writer.bytes
        }
        return kind
    }

    private mutating func transcribe(to writer: inout JSONWriter) throws {
        guard writer.bytes.count <= ByteScanner.longestValue else {
            throw error("a value is longer than 64 MB, which is the limit.")
        }
        switch try nextKind() {
        case .object:
            try writer.object { writer in
                try object { json, key in
                    writer.key(key)
                    try json.transcribe(to: &writer)
                }
            }
        case .array: try writer.array { writer in try array { try $0.transcribe(to: &writer) } }
        case .string: writer.value(try string())
        default:
            try withScratch { json, word in
                try json.copyWord(into: &word)
                writer.literal(String(decoding: word, as: UTF8.self))
            }
        }
    }

    @inline(__always)
    private mutating func withScratch<Output>(_ body: (inout JSONScanner, inout [UInt8]) throws -> Output) rethrows
        -> Output
    {
        var bytes: [UInt8] = []
        swap(&bytes, &scratch)
        defer { swap(&bytes, &scratch) }
        bytes.removeAll(keepingCapacity: true)
        return try body(&self, &bytes)
    }

    @inline(__always)
    private mutating func peek() throws -> UInt8? {
        try scanner.peekPastSpace()
    }

    @inline(__always)
    private mutating func skip(_ character: Unicode.Scalar) throws -> Bool {
        try peek() != nil && scanner.skip(UInt8(truncatingIfNeeded: character.value))
    }

    private mutating func list(
        from opening: Unicode.Scalar, to closing: Unicode.Scalar, name: String, item: (inout JSONScanner) throws -> Void
    ) throws {
        guard try skip(opening) else { throw try unexpected(name) }
        depth += 1
        defer { depth -= 1 }
        guard depth <= Self.deepestNesting else {
            throw error("it is nested more than \(Self.deepestNesting) deep, which is the limit.")
        }
        if try skip(closing) { return }
        repeat { try item(&self) } while try skip(",")
        guard try skip(closing) else { throw try unexpected("a comma or \(closing)") }
    }

    /// Copies a number, `true`, `false` or `null`.
    private mutating func copyWord(into bytes: inout [UInt8]) throws {
        let start = bytes.count
        let stop = try scanner.copy(into: &bytes) {
            !$0.isDigit && ($0 | 0x20) &- 97 >= 26 && $0 != 43 && $0 != 45 && $0 != 46
        }
        if stop == nil, depth > 0 { throw try unexpected("the rest of a value") }
        guard NumberFormat.decimalPoint.lenientNumber(bytes[start...]) == nil else { return }
        let word = String(decoding: bytes[start...], as: UTF8.self)
        guard word == "true" || word == "false" || word == "null" || Double(word) != nil else {
            throw error("expected a value, found \(word.quoted).")
        }
    }

    private mutating func copyString(into bytes: inout [UInt8]) throws {
        scanner.advance()
        var units: [UInt16] = []
        while true {
            // A run of \u escapes is decoded together, since two may make one character.
            if !units.isEmpty, try scanner.peek() != UInt8(ascii: "\\") { Self.flush(&units, into: &bytes) }
            guard let stop = try scanner.copy(into: &bytes, until: { $0 == 34 || $0 == 92 || $0 == 10 }) else {
                throw bytes.count > ByteScanner.longestValue
                    ? error("a value is longer than 64 MB, which is the limit.") : try unexpected("a closing \"")
            }
            guard stop != 10 else { throw error("the line ends inside text; expected a closing \".") }
            scanner.advance()
            if stop == 34 { return }
            guard let escape = try scanner.peek(), let index = "\"\\/bfnrtu".utf8.map({ $0 }).firstIndex(of: escape)
            else {
                throw try unexpected("one of \" \\ / b f n r t u after a backslash")
            }
            scanner.advance()
            units.append(index < 8 ? [34, 92, 47, 8, 12, 10, 13, 9][index] : try hexadecimalUnit())
        }
    }

    private mutating func hexadecimalUnit() throws -> UInt16 {
        var unit: UInt16 = 0
        for _ in 0..<4 {
            guard let digit = try scanner.peek().flatMap({ Character(Unicode.Scalar($0)).hexDigitValue }) else {
                throw try unexpected("four hexadecimal digits after \\u")
            }
            unit = unit << 4 | UInt16(digit)
            scanner.advance()
        }
        return unit
    }

    private static func flush(_ units: inout [UInt16], into bytes: inout [UInt8]) {
        bytes += String(decoding: units, as: UTF16.self).utf8
        units = []
    }
}
