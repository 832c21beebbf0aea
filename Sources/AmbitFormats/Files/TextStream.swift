import AmbitStore
import Foundation

#if !canImport(Darwin)
    import AmbitCUchardet
#endif

/// Reads a file in chunks of UTF-8, without a byte-order mark or NULs.
///
/// XML that declares another encoding is passed on as it is, for libxml2 to decode.
final class TextStream {
    let file: SourceFile
    /// Whether the text has been decoded from its start, so that an encoding which it declares no longer holds.
    private(set) var isTranscoded = false
    /// What the text so far has been read as. Nil where libxml2 decodes it.
    var encoding: String? { declaresEncoding ? nil : decoder?.encoding ?? "UTF-8" }
    /// Receives warnings about the encoding. If it is set, text in no known encoding is refused.
    var onNote: ((String) -> Void)?

    private let bytes: ByteFile
    private let chosenEncoding: String?
    private let didRead: (Int) throws -> Void
    private var offset = 0
    /// Nil while the text is ASCII, which says nothing about its encoding.
    private var decoder: TextDecoder?
    private var declaresEncoding = false
    private var hasNotedFault = false
    private var padding = NULPadding()

    private static let byteOrderMarks: [(bytes: [UInt8], encoding: String)] = [
        ([0xEF, 0xBB, 0xBF], "UTF-8"), ([0xFF, 0xFE, 0, 0], "UTF-32LE"), ([0, 0, 0xFE, 0xFF], "UTF-32BE"),
        ([0xFF, 0xFE], "UTF-16LE"), ([0xFE, 0xFF], "UTF-16BE"),
    ]

    /// `didRead` is called with the number of bytes read so far, and may throw to stop the reading.
    init(_ file: SourceFile, encoding: String? = nil, didRead: @escaping (Int) throws -> Void = { _ in }) throws {
        (self.file, self.didRead, chosenEncoding, bytes) = (file, didRead, encoding, try ByteFile(file))
        let head = try bytes.bytes(at: 0, count: 200)
        var stated = encoding
        if let mark = Self.byteOrderMarks.first(where: { head.starts(with: $0.bytes) }) {
            (stated, offset) = (mark.encoding, mark.bytes.count)
        } else if encoding == nil, head.count >= 8, case let zeros = head[..<8].map({ $0 == 0 }),
            zip(zeros, zeros.dropFirst()).allSatisfy(!=)
        {
            // uchardet knows UTF-16 only by its mark.
            stated = zeros[0] ? "UTF-16BE" : "UTF-16LE"
        }
        if let stated {
            decoder = TextDecoder(encoding: stated)
            guard decoder != nil else {
                throw AmbitError(
                    .invalidRequest, about: stated,
                    "--encoding is \(stated.quoted); expected a name such as utf-8, windows-1250 or shift_jis.")
            }
            isTranscoded = true
        } else if let name = String(utf8: head[...]).prefixMatch(of: /\s*<\?xml[^>]*encoding\s*=\s*["']([^"']+)/)?.1 {
            declaresEncoding = name.uppercased() != "UTF-8"
        }
    }

    /// The next chunk, which is empty only at the end.
    func next() throws -> [UInt8] {
        while true {
            let chunk = try bytes.bytes(at: offset)
            if decoder == nil, !declaresEncoding, chunk.reduce(0, |) >= 128 { try chooseDecoder() }
            offset += chunk.count
            try didRead(offset)
            let text = padding.removed(from: decoder?.decode(chunk) ?? chunk)
            try reportFault()
            if chunk.isEmpty, padding.takeCutRow() {
                onNote?(
                    "NUL bytes follow a row that has no line end, as after a loss of power. Its last value may be cut short."
                )
            }
            if !text.isEmpty || chunk.isEmpty { return text }
        }
    }

    /// Detects the encoding from the first lines that are not ASCII, wherever in the file they are.
    private func chooseDecoder() throws {
        decoder = TextDecoder(encoding: "UTF-8")
        let ahead = try bytes.bytes(at: offset, count: 4 * ByteFile.chunkSize)
        guard let trial = TextDecoder(encoding: "UTF-8"), case let decoded = trial.decode(ahead),
            trial.textBeforeFault != nil
        else { return }
        // UTF-8 with a few damaged bytes is still UTF-8, and another decoder would garble all the rest.
        let faults = (decoded.count - ahead.count) / 2
        guard decoded.count(where: { $0 >= 0xC2 }) - faults <= faults else { return }
        let lines = ahead.split(separator: 10).filter { $0.contains { $0 >= 128 } }
        let sample = Array(lines.joined(separator: [10]))
        guard let found = TextDecoder.detectEncoding(of: sample).flatMap(TextDecoder.init) else { return }
        decoder = found
        guard let onNote, let line = lines.first, let start = line.firstIndex(where: { $0 >= 128 }) else { return }
        let excerpt = Array(line[max(line.startIndex, start - 10)...].prefix(40))
        let example = String(utf8: (TextDecoder(encoding: found.encoding)?.decode(excerpt) ?? [])[...])
        onNote(
            "its text is read as \(found.encoding), as in \(example.quoted). If that is wrong, use --encoding.")
    }

    private func reportFault() throws {
        guard let onNote, !hasNotedFault, let decoder, let before = decoder.textBeforeFault else { return }
        let fault = "the bytes after \(before.quoted) are not \(decoder.encoding)"
        guard chosenEncoding != nil else {
            throw file.error(
                "\(fault), and the text's encoding cannot be told. Name it with --encoding, such as windows-1252.")
        }
        hasNotedFault = true
        onNote("\(fault). They, and any others, are read as \u{FFFD}.")
    }
}

/// Removes the NULs that fixed-width exports, and a loss of power, leave in text.
private struct NULPadding {
    private var runLength = 0
    private var previous: UInt8 = 10
    private var hasCutRow = false

    /// Whether NULs have cut a row short anywhere. Call it at the end of the text. It resets the answer.
    mutating func takeCutRow() -> Bool {
        defer { (hasCutRow, runLength) = (false, 0) }
        return hasCutRow || isInRow
    }

    private var isInRow: Bool { runLength >= 8 && previous != 10 && previous != 13 }

    mutating func removed(from chunk: [UInt8]) -> [UInt8] {
        guard runLength > 0 || memchr(chunk, 0, chunk.count) != nil else {
            previous = chunk.last ?? previous
            return chunk
        }
        var text: [UInt8] = []
        for byte in chunk {
            guard byte != 0 else {
                runLength += 1
                continue
            }
            // A logger that starts again writes a new row, which must not be joined to one that was cut short.
            let startsRow = byte.isDigit || (byte | 0x20) &- 97 < 26
            if isInRow, startsRow {
                text.append(10)
                hasCutRow = true
            }
            text.append(byte)
            (runLength, previous) = (0, byte)
        }
        return text
    }
}

/// Turns text in one encoding into UTF-8 with iconv, a chunk at a time.
final class TextDecoder {
    let encoding: String
    /// The text just before the first bytes that are not a character. Each such byte becomes U+FFFD.
    private(set) var textBeforeFault: String?

    private let converter: iconv_t
    private let isUTF8: Bool
    /// The bytes of a character that the last chunk cut in two.
    private var carry: [UInt8] = []

    /// Files in these encodings are nearly always in Windows' extensions of them.
    private static let supersets = [
        "ISO-8859-1": "WINDOWS-1252", "ISO-8859-9": "WINDOWS-1254", "SHIFT_JIS": "CP932", "EUC-KR": "CP949",
        "ASCII": "WINDOWS-1252",
    ]

    private static let windowsCounterparts = [
        "ISO-8859-2": "WINDOWS-1250", "ISO-8859-16": "WINDOWS-1250", "ISO-8859-5": "WINDOWS-1251",
        "ISO-8859-15": "WINDOWS-1252", "ISO-8859-7": "WINDOWS-1253", "ISO-8859-3": "WINDOWS-1254",
        "ISO-8859-8": "WINDOWS-1255", "ISO-8859-6": "WINDOWS-1256", "ISO-8859-4": "WINDOWS-1257",
        "ISO-8859-13": "WINDOWS-1257",
    ]

    /// Nil if iconv does not know the encoding.
    init?(encoding: String) {
        // After two slashes iconv takes options, such as one that drops what it cannot read.
        guard !encoding.isEmpty, !encoding.contains("/"), let converter = iconv_open("UTF-8", encoding),
            Int(bitPattern: converter) != -1
        else { return nil }
        (self.encoding, self.converter, isUTF8) = (encoding, converter, encoding == "UTF-8")
    }

    deinit { iconv_close(converter) }

    /// The name of the encoding that text which is not UTF-8 is most likely in.
    static func detectEncoding(of sample: [UInt8]) -> String? {
        #if canImport(Darwin)
            let found = NSString.stringEncoding(
                for: Data(sample), encodingOptions: [.allowLossyKey: false], convertedString: nil,
                usedLossyConversion: nil)
            guard found != 0,
                let name = CFStringConvertEncodingToIANACharSetName(CFStringConvertNSStringEncodingToEncoding(found))
                    as String?
            else { return nil }
        #else
            let detector = uchardet_new()
            defer { uchardet_delete(detector) }
            uchardet_handle_data(detector, sample.map { CChar(truncatingIfNeeded: $0) }, sample.count)
            uchardet_data_end(detector)
            let name = String(cString: uchardet_get_charset(detector))
        #endif
        guard case let encoding = name.uppercased(), !encoding.isEmpty else { return nil }
        // A few accents or quotation marks fit many encodings, and are no evidence for one that is hardly ever used.
        let isRare = encoding.wholeMatch(of: /MAC-CENTRALEUROPE|IBM852|VISCII|ISO-8859-(3|4|10|13|16)/) != nil
        if isRare, Set(sample.filter { $0 >= 128 }).count < 8 { return "WINDOWS-1252" }
        // ISO 8859 has only control characters where Windows has letters and punctuation.
        let hasWindowsBytes = sample.contains { (0x80...0x9F).contains($0) }
        return (hasWindowsBytes ? windowsCounterparts[encoding] : nil) ?? supersets[encoding] ?? encoding
    }

    /// An empty chunk ends the text.
    func decode(_ chunk: [UInt8]) -> [UInt8] {
        var input = carry.isEmpty ? chunk : carry + chunk
        carry = []
        if isUTF8, input.isValidUTF8 { return input }
        var output: [UInt8] = []
        var (start, buffer) = (0, [UInt8](repeating: 0, count: 1 << 16))
        while start < input.count {
            let (read, written, failure) = convert(&input, from: start, into: &buffer)
            start += read
            output += buffer[..<written]
            if failure == EINVAL, !chunk.isEmpty {
                carry = Array(input[start...])
                break
            } else if failure != 0, failure != E2BIG {
                textBeforeFault = textBeforeFault ?? String(utf8: output.suffix(40))
                output += "\u{FFFD}".utf8
                start += 1
            }
        }
        // Some converters hold a letter back, in case an accent follows it.
        if chunk.isEmpty { output += buffer.prefix(convert(&input, from: input.count, into: &buffer).written) }
        return output
    }

    /// iconv moves pointers through both buffers. With no input left, it gives what it has held back.
    private func convert(_ input: inout [UInt8], from start: Int, into output: inout [UInt8])
        -> (read: Int, written: Int, failure: Int32)
    {
        let (count, capacity) = (input.count - start, output.count)
        var (unread, room) = (count, capacity)
        let failure = input.withUnsafeMutableBytes { input in
            output.withUnsafeMutableBytes { output in
                var source =
                    count == 0 ? nil : input.baseAddress?.assumingMemoryBound(to: CChar.self).advanced(by: start)
                var target = output.baseAddress?.assumingMemoryBound(to: CChar.self)
                return iconv(converter, &source, &unread, &target, &room) == -1 ? errno : 0
            }
        }
        return (count - unread, capacity - room, failure)
    }
}

extension [UInt8] {
    var isValidUTF8: Bool {
        var text = String(decoding: self, as: UTF8.self)
        return isEmpty || text.withUTF8 { $0.count == count && $0.baseAddress.map { memcmp($0, self, count) } == 0 }
    }
}
