/// Mends XML on its way to the parser: it escapes bare ampersands, and turns CDATA sections into escaped text.
///
/// Many loggers write a name as it was typed, as in `Fish & Chips`. And libxml2 refuses a CDATA section of over 10 MB,
/// whereas it streams text of any length.
struct XMLRepair {
    private enum Context {
        case markup, comment, cdata
    }

    /// More bytes than any reference or delimiter has.
    private static let lookahead = 16
    private static let predefined = ["&amp;", "&lt;", "&gt;", "&quot;", "&apos;"]

    private var context = Context.markup
    /// If the document has entities of its own, a reference to one must fail and not pass for text.
    private var declaresEntities = false
    /// The end of the last chunk, which could not be judged without the start of the next.
    private var carry: [UInt8] = []

    /// The next mended chunk, which is empty only at the end.
    mutating func next(from source: TextStream) throws -> [UInt8] {
        while true {
            let chunk = try source.next()
            let mended = mend(carry + chunk, isLast: chunk.isEmpty)
            if chunk.isEmpty || !mended.isEmpty { return mended }
        }
    }

    private mutating func mend(_ bytes: [UInt8], isLast: Bool) -> [UInt8] {
        var output: [UInt8] = []
        var (index, copied) = (0, 0)
        func replace(_ count: Int, with text: String) {
            output += bytes[copied..<index]
            output += text.utf8
            copied = index + count
            index = copied - 1
        }
        let end = isLast ? bytes.count : bytes.count - Self.lookahead
        while index < end {
            switch (context, Unicode.Scalar(bytes[index])) {
            case (.markup, "<") where index + 1 < bytes.count && bytes[index + 1] == UInt8(ascii: "!"):
                if bytes.has("<![CDATA[", at: index) {
                    context = .cdata
                    replace(9, with: "")
                } else if bytes.has("<!--", at: index) {
                    context = .comment
                } else if bytes.has("<!ENTITY", at: index) {
                    declaresEntities = true
                }
            case (.markup, "&") where !declaresEntities && !Self.startsReference(bytes[index...]), (.cdata, "&"):
                replace(1, with: "&amp;")
            case (.comment, "-") where bytes.has("-->", at: index): context = .markup
            case (.cdata, "<"): replace(1, with: "&lt;")
            case (.cdata, ">"): replace(1, with: "&gt;")
            case (.cdata, "]") where bytes.has("]]>", at: index):
                context = .markup
                // The comment keeps what was inside the section from making "]]>" with what follows it.
                replace(3, with: "<!---->")
            default: break
            }
            index += 1
        }
        output += bytes[copied..<index]
        carry = Array(bytes[index...])
        return output
    }

    private static func startsReference(_ bytes: ArraySlice<UInt8>) -> Bool {
        guard bytes.starts(with: "&#".utf8) else { return predefined.contains { bytes.starts(with: $0.utf8) } }
        let body = bytes.prefix(lookahead).dropFirst(2)
        guard let end = body.firstIndex(of: UInt8(ascii: ";")) else { return false }
        let number = String(decoding: body[..<end], as: UTF8.self)
        return (number.hasPrefix("x") ? UInt32(number.dropFirst(), radix: 16) : UInt32(number)) != nil
    }
}
