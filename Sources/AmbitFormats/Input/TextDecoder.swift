import Foundation

#if !canImport(Darwin)
    import AmbitCUchardet
#endif

/// Turns text in one encoding into UTF-8 with iconv, a chunk at a time.
final class TextDecoder {
    let encoding: String
    /// The text just before the first bytes that are no character. Each such byte becomes U+FFFD.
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

extension String {
    /// Text from a ``TextStream``, or from a format that is always UTF-8.
    init(utf8 bytes: ArraySlice<UInt8>) { self.init(decoding: bytes, as: UTF8.self) }
}
