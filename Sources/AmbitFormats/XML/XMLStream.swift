import AmbitCLibXML2
import AmbitStore

/// Hears an XML document's elements in order. Names come without their namespace.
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
    /// An error cannot be thrown through C, so it waits here.
    private var failure: (any Error)?

    private static let prepared: Void = xmlInitParser()

    private init(_ handler: any XMLHandler) { self.handler = handler }

    private var line: Int { Int(xmlSAX2GetLineNumber(parser)) + skippedLines }

    static func parse(_ source: TextStream, into handler: any XMLHandler) throws {
        prepared
        let stream = XMLStream(handler)
        var callbacks = makeCallbacks()
        // Some programs write spaces before the declaration, which XML forbids.
        var repair = XMLRepair()
        var chunk = try repair.next(from: source)
        let blank = chunk.prefix(while: \.isSpace)
        stream.skippedLines = blank.count { $0 == 10 }
        chunk.removeFirst(blank.count)
        guard let parser = xmlCreatePushParserCtxt(&callbacks, Unmanaged.passUnretained(stream).toOpaque(), nil, 0, nil)
        else {
            throw source.file.error("there is not enough memory to read it.")
        }
        defer { withExtendedLifetime(stream) { xmlFreeParserCtxt(parser) } }
        stream.parser = parser
        let options =
            [XML_PARSE_NONET, XML_PARSE_NOERROR, XML_PARSE_NOWARNING]
            + (source.isTranscoded ? [XML_PARSE_IGNORE_ENC] : [])
        xmlCtxtUseOptions(parser, Int32(options.reduce(0) { $0 | $1.rawValue }))
        while true {
            let code = chunk.withUnsafeBytes {
                xmlParseChunk(
                    parser, $0.baseAddress?.assumingMemoryBound(to: CChar.self), Int32($0.count), $0.isEmpty ? 1 : 0)
            }
            if let failure = stream.failure { throw failure }
            let line = "line \(stream.line)"
            if chunk.isEmpty, let name = stream.open.last {
                throw source.file.error(at: line, "the file ends early; expected </\(name.printable)>. Is it cut off?")
            }
            if parser.pointee.wellFormed == 0 || code != 0 && parser.pointee.disableSAX != 0 {
                let error = xmlCtxtGetLastError(parser)?.pointee
                let detail = error?.message.map { String(cString: $0).prefix { $0 != "\n" } } ?? "unknown error"
                throw source.file.error(
                    at: error.map { "line \(Int($0.line) + stream.skippedLines)" } ?? line,
                    "expected well-formed XML: \(String(detail).printable)")
            }
            guard stream.text.count <= ByteScanner.longestValue, stream.open.count <= 256 else {
                throw source.file.error(
                    at: line, "a value is longer than 64 MB or nested more than 256 deep, which is the limit.")
            }
            if chunk.isEmpty { return }
            chunk = try repair.next(from: source)
        }
    }

    /// The name of a document's outermost element, from its first bytes.
    static func rootName(in start: ArraySlice<UInt8>) -> String? {
        var rest = start
        while let open = rest.firstIndex(of: UInt8(ascii: "<")) {
            rest = rest[(open + 1)...]
            if rest.starts(with: "!--".utf8) {
                rest = rest.firstRange(of: "-->".utf8).map { rest[$0.upperBound...] } ?? []
            } else if let first = rest.first, first != UInt8(ascii: "?"), first != UInt8(ascii: "!") {
                let name = rest.prefix(100).prefix { !$0.isSpace && !"/>".utf8.contains($0) }
                return name.split(separator: UInt8(ascii: ":")).last.map { String(decoding: $0, as: UTF8.self) }
            }
        }
        return nil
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
