import AmbitCLibXML2
import AmbitStore

/// Receives an XML document's elements in order. Names come without their namespace.
protocol XMLHandler: AnyObject {
    func start(_ name: String, attributes: [(name: String, value: ArraySlice<UInt8>)], line: Int) throws
    /// `text` is what the element holds, if it holds no other element.
    func end(_ name: String, text: ArraySlice<UInt8>?) throws
    /// Whether spaces around a text are part of it, as in an export. Otherwise they are taken for layout, and trimmed.
    var keepsSpaces: Bool { get }
}

extension XMLHandler {
    var keepsSpaces: Bool { false }
}

/// Closures that look for something near the start of a document. They end it with ``StopReading``.
final class XMLSearch: XMLHandler {

    let keepsSpaces = true
    private let onStart: (String, [ArraySlice<UInt8>]) throws -> Void
    private let onEnd: (String, ArraySlice<UInt8>?) throws -> Void

    init(
        onStart: @escaping (_ name: String, _ attributeValues: [ArraySlice<UInt8>]) throws -> Void = { _, _ in },
        onEnd: @escaping (_ name: String, _ text: ArraySlice<UInt8>?) throws -> Void = { _, _ in }
    ) {
        (self.onStart, self.onEnd) = (onStart, onEnd)
    }

    func run(on file: SourceFile) throws {
        do { try XMLStream.parse(TextStream(file), into: self) } catch is StopReading {}
    }

    func start(_ name: String, attributes: [(name: String, value: ArraySlice<UInt8>)], line: Int) throws {
        try onStart(name, attributes.map(\.value))
    }

    func end(_ name: String, text: ArraySlice<UInt8>?) throws { try onEnd(name, text) }
}

/// Streams XML through libxml2's SAX parser.
///
/// No handler for entities or DTDs is installed, so the parser expands none and fetches nothing. The pointers are
/// libxml2's, and are read only during the callback that lends them.
final class XMLStream {
    private let handler: any XMLHandler
    private var parser: xmlParserCtxtPtr?
    private var text: [UInt8] = []
    private var isLeaf = false
    private var skippedLines = 0
    private var open: [String] = []
    private var doctype: String?
    /// An error cannot be thrown through C, so it waits here.
    private var failure: (any Error)?

    private static let prepared: Void = xmlInitParser()

    private init(_ handler: any XMLHandler) { self.handler = handler }

    private var line: Int { Int(xmlSAX2GetLineNumber(parser)) + skippedLines }

    static func parse(_ source: TextStream, into handler: any XMLHandler) throws {
        try XMLStream(handler).parse(source.file, isTranscoded: source.isTranscoded, read: source.next)
    }

    /// `isTranscoded` means that `read` gives UTF-8, whatever encoding the document declares.
    private func parse(_ file: SourceFile, isTranscoded: Bool, read: () throws -> [UInt8]) throws {
        Self.prepared
        var callbacks = Self.makeCallbacks()
        // Some programs write spaces before the declaration, which XML forbids.
        var repair = XMLRepair()
        var chunk = try repair.next(from: read)
        let blank = chunk.prefix(while: \.isSpace)
        skippedLines = blank.count { $0 == 10 }
        chunk.removeFirst(blank.count)
        guard let parser = xmlCreatePushParserCtxt(&callbacks, Unmanaged.passUnretained(self).toOpaque(), nil, 0, nil)
        else {
            throw file.error("there is not enough memory to read it.")
        }
        defer { withExtendedLifetime(self) { xmlFreeParserCtxt(parser) } }
        self.parser = parser
        let options =
            [XML_PARSE_NONET, XML_PARSE_NOERROR, XML_PARSE_NOWARNING]
            + (isTranscoded ? [XML_PARSE_IGNORE_ENC] : [])
        xmlCtxtUseOptions(parser, Int32(options.reduce(0) { $0 | $1.rawValue }))
        while true {
            let code = chunk.withUnsafeBytes {
                xmlParseChunk(
                    parser, $0.baseAddress?.assumingMemoryBound(to: CChar.self), Int32($0.count), $0.isEmpty ? 1 : 0)
            }
            if let failure { throw failure }
            let line = "line \(self.line)"
            if chunk.isEmpty, let name = open.last {
                throw file.error(at: line, "the file ends early; expected </\(name.printable)>. Is it cut off?")
            }
            if parser.pointee.wellFormed == 0 || code != 0 && parser.pointee.disableSAX != 0 {
                let error = xmlCtxtGetLastError(parser)?.pointee
                let detail = error?.message.map { String(cString: $0).prefix { $0 != "\n" } } ?? "unknown error"
                throw file.error(
                    at: error.map { "line \(Int($0.line) + skippedLines)" } ?? line,
                    "expected well-formed XML: \(String(detail).printable)")
            }
            guard text.count <= ByteScanner.longestValue, open.count <= 256 else {
                throw file.error(
                    at: line, "a value is longer than 64 MB or nested more than 256 deep, which is the limit.")
            }
            if chunk.isEmpty { return }
            chunk = try repair.next(from: read)
        }
    }

    /// The name of a document's root element, from its first bytes. Nil if the document is malformed before that.
    static func rootName(in start: ArraySlice<UInt8>) -> String? {
        var (rest, root) = (start, String?.none)
        let stream = XMLStream(
            XMLSearch(onStart: { name, _ in
                root = name
                throw StopReading()
            }))
        // Small pieces keep libxml2 from reading far past the root. Text that is not UTF-8 is no reason to stop.
        try? stream.parse(.inMemory, isTranscoded: true) {
            defer { rest = rest.dropFirst(1024) }
            return Array(String(utf8: rest.prefix(1024)).utf8)
        }
        // The DOCTYPE names the root too, which serves where the DTD after it is malformed.
        return root ?? stream.doctype
    }

    private static func makeCallbacks() -> xmlSAXHandler {
        var callbacks = xmlSAXHandler()
        callbacks.initialized = XML_SAX2_MAGIC
        callbacks.startElementNs = { context, name, _, _, _, _, count, _, attributes in
            XMLStream.with(context) { stream in
                // Five pointers describe an attribute: its name, prefix and namespace, and its value's two ends.
                let pairs = (0..<Int(count)).compactMap { index -> (String, ArraySlice<UInt8>)? in
                    guard let fields = attributes?.advanced(by: index * 5), let name = fields[0], let start = fields[3],
                        let end = fields[4]
                    else { return nil }
                    return (
                        String(cString: name),
                        XMLStream.unescaped(Array(UnsafeBufferPointer(start: start, count: end - start))).trimmed
                    )
                }
                var name = name.map { String(cString: $0) } ?? ""
                // libxml2 leaves on a prefix that was never declared.
                if let colon = name.utf8.firstIndex(of: UInt8(ascii: ":")) { name = String(name[colon...].dropFirst()) }
                stream.open.append(name)
                stream.text.removeAll(keepingCapacity: true)
                stream.isLeaf = true
                try stream.handler.start(name, attributes: pairs, line: stream.line)
            }
        }
        callbacks.endElementNs = { context, _, _, _ in
            XMLStream.with(context) { stream in
                let text = stream.handler.keepsSpaces ? stream.text[...] : stream.text[...].trimmed
                try stream.handler.end(stream.open.popLast() ?? "", text: stream.isLeaf ? text : nil)
                stream.isLeaf = false
            }
        }
        callbacks.characters = { context, start, count in
            XMLStream.with(context) { if $0.isLeaf { $0.text += UnsafeBufferPointer(start: start, count: Int(count)) } }
        }
        callbacks.internalSubset = { context, name, _, _ in
            XMLStream.with(context) { $0.doctype = name.map { String(cString: $0) } }
        }
        callbacks.cdataBlock = callbacks.characters
        callbacks.ignorableWhitespace = callbacks.characters
        return callbacks
    }

    private static func with(_ context: UnsafeMutableRawPointer?, _ body: (XMLStream) throws -> Void) {
        guard let stream = context.map({ Unmanaged<XMLStream>.fromOpaque($0).takeUnretainedValue() }),
            stream.failure == nil
        else { return }
        do { try body(stream) } catch { stream.failure = error }
    }

    /// With entities off, libxml2 leaves an attribute's ampersands escaped.
    private static func unescaped(_ value: [UInt8]) -> ArraySlice<UInt8> {
        value.contains(UInt8(ascii: "&"))
            ? ArraySlice(String(decoding: value, as: UTF8.self).replacing("&#38;", with: "&").utf8) : value[...]
    }
}

/// Repairs XML before it is parsed: it escapes bare ampersands, and turns CDATA sections into escaped text.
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

    /// The next repaired chunk, which is empty only at the end.
    mutating func next(from read: () throws -> [UInt8]) throws -> [UInt8] {
        while true {
            let chunk = try read()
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
